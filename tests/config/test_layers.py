"""Who set a key is recorded, and never read off a name or a neighbouring file."""

import shutil

import pytest

from harness import Champion, InputError, train, tune
from harness.config.layers import Author
from tests.support import DATA, champion_file, experiment, results_of, write

TWO_SENSORS = "extends: paper\nsensors: [bird_y, gap_top]"
EXPORTED = DATA / "faults" / "own-winner" / "exported.json"


def quick(*arguments, **options):
    return train(*arguments, **{"generations": 1, "figures": False, **options})


def stock_bird():
    bird = Champion.load(champion_file("immortal"))
    return Champion(bird.game.changed({"course": "stock"}), bird.policy)


def test_each_key_has_its_author():
    chosen = experiment(write("mine.yaml", TWO_SENSORS), elitism=2)
    authors = {key: chosen.set_by[key] for key in ("course", "sensors", "elitism", "num_inputs")}
    assert authors == {
        "course": Author.SHIPPED,
        "sensors": Author.USERS_FILE,
        "elitism": Author.OPTIONS,
        "num_inputs": Author.FITTING,
    }


@pytest.mark.parametrize("name", ["mine.yaml", "experiment.yaml"])
def test_a_file_in_a_runs_folder_is_the_users(name):
    quick(out="run")
    assert quick(write(f"run/{name}", TWO_SENSORS)).sensors == ["bird_y", "gap_top"]


def test_a_runs_own_file_with_other_sensors_is_refused_with_the_remedy():
    path = quick(out="run").run_dir / "experiment.yaml"
    write(path, path.read_text().replace(", gap_centre]", "]"))
    with pytest.raises(InputError, match="--set num_inputs=2"):
        quick(path)
    assert quick(path, settings={"num_inputs": 2}).sensors == ["bird_y", "gap_bottom"]


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("pong-minimal", {}),
        ("endless", {"pop_size": 10, "elitism": 1}),
        ("authors-code", {"optimiser": "cma"}),
    ],
)
def test_a_runs_file_repeats_it_although_it_inherited_a_key_to_no_effect(name, settings):
    quick(name, settings=settings, out="run")
    quick(shutil.copytree("run", "copy") + "/experiment.yaml", out="again")
    assert results_of("again") == results_of("run")


def test_a_named_experiment_keeps_its_course_whatever_it_starts_from():
    assert quick(from_=stock_bird()).best.game.course == "stock"
    named = quick("paper", from_=stock_bird()).best.game
    assert named.course == "authors"
    assert named.labels[:3] == ["bird_y", "gap_bottom", "gap_centre"]


def test_a_named_tuning_does_too():
    options = {"space": {"from": stock_bird(), "elitism": "1..3", "generations": 1}, "trials": 1}
    for name, course in ((None, "stock"), ("paper", "authors")):
        found = tune(name, seeds="5..5", confirm=1, **options)
        assert found.results[0].arm.experiment.game.course == course


def test_an_export_keeps_its_own_wiring_under_a_named_experiment():
    wiring = '"metadata": {"sensors": ["offset", "speed", "height"], "threshold": 0.7, '
    path = write("net.json", EXPORTED.read_text().replace('"metadata": {', wiring, 1))
    game = quick("tutorial", from_=path).best.game
    assert (game.labels[3:], game.threshold) == (["offset", "speed", "height"], 0.7)


def test_a_level_replaces_the_opening_and_tops_of_earlier_layers():
    quick(settings={"opening": 120, "tops": [30, 90]}, out="run")
    for options in ({"from_": "run"}, {"experiment": "run/experiment.yaml"}):
        game = quick(settings={"level": "easy"}, **options).best.game
        assert (game.opening, game.tops) == (160, (101, 101))
    wider = experiment(write("easy.yaml", "extends: paper\nlevel: easy"), opening=170).game
    assert (wider.opening, wider.tops) == (170, (101, 101))
    with pytest.raises(InputError, match="not both"):
        experiment(level="easy", opening=170)


def test_a_long_formula_needs_no_label_but_a_long_label_is_refused():
    formula = " + ".join(["bird_y / 512"] * 9)
    run = quick(settings={"sensors": [{"formula": formula}]})
    assert Champion.load(run.run_dir).game.formulas == [formula]
    with pytest.raises(InputError, match="label: give at most 60"):
        experiment(sensors=[{"formula": "bird_y", "label": formula}])


def test_only_a_circle_of_extends_is_called_one():
    write("0.yaml", "extends: paper\nopening: 111")
    for number in range(1, 40):
        write(f"{number}.yaml", f"extends: {number - 1}.yaml")
    assert experiment("39.yaml").game.opening == 111
    write("0.yaml", "extends: ./39.yaml")
    with pytest.raises(InputError, match="circle"):
        experiment("39.yaml")
