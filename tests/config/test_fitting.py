import pytest

from harness import Champion, InputError, train, tune
from tests.support import DATA, champion_file, write

EXPORTED = DATA / "faults" / "own-winner" / "exported.json"


def quick(*arguments, **options):
    return train(*arguments, **{"generations": 1, "figures": False, **options})


def stock_bird():
    bird = Champion.load(champion_file("immortal"))
    return Champion(bird.game.changed({"course": "stock"}), bird.policy)


def test_a_runs_own_file_with_other_sensors_is_refused_with_the_remedy():
    path = quick(out="run").run_dir / "experiment.yaml"
    write(path, path.read_text().replace(", gap_centre]", "]"))
    with pytest.raises(InputError, match="--set num_inputs=2"):
        quick(path)
    assert quick(path, settings={"num_inputs": 2}).sensors == ["bird_y", "gap_bottom"]


def test_a_named_experiment_keeps_its_course_whatever_it_starts_from():
    assert quick(from_=stock_bird()).best.game.course == "stock"
    named = quick("paper", from_=stock_bird()).best.game
    assert named.course == "authors"
    assert named.inputs.labels[:3] == ["bird_y", "gap_bottom", "gap_centre"]


def test_a_named_tuning_does_too():
    options = {"space": {"from": stock_bird(), "elitism": "1..3", "generations": 1}, "trials": 1}
    for name, course in ((None, "stock"), ("paper", "authors")):
        found = tune(name, seeds="5..5", confirm=1, **options)
        assert found.results[0].arm.experiment.game.course == course


def test_an_export_keeps_its_own_wiring_under_a_named_experiment():
    wiring = '"metadata": {"sensors": ["offset", "speed", "height"], "threshold": 0.7, '
    path = write("net.json", EXPORTED.read_text().replace('"metadata": {', wiring, 1))
    game = quick("tutorial", from_=path).best.game
    assert (game.inputs.labels[3:], game.threshold) == (["offset", "speed", "height"], 0.7)


def test_what_a_start_brings_never_replaces_a_key_that_the_user_set():
    game = quick(from_=stock_bird(), settings={"course": "authors", "threshold": 0.25}).best.game
    assert (game.course, game.threshold) == ("authors", 0.25)
