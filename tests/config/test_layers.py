"""Who set a key is recorded, and never read off a name or a neighbouring file."""

import pytest

from harness import Champion, InputError, Task, train
from harness.config.layers import Author
from harness.config.loading import load_experiment
from tests.support import (
    PAPER_INI,
    experiment,
    results_of,
    write,
)

TWO_SENSORS = "extends: paper\nsensors: [bird_y, gap_top]"


def quick(*arguments, **options):
    return train(*arguments, **{"generations": 1, "figures": False, **options})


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
    assert Champion.load(run.run_dir).game.inputs.formulas == [formula]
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


@pytest.mark.parametrize("name", ["my.ini", "config.txt", "config-feedforward"])
def test_an_ini_in_an_experiments_place_is_run(name):
    write(name, "\ufeff" + PAPER_INI.replace("= 18", "= 3").replace("\n", "\r"))
    train(name, seed=0, generations=4, out="plain")
    train(neat_config=name, seed=0, generations=5, out="option")
    train(name, generations=5, out="plain", resume=True)
    assert results_of("plain") == results_of("option")
    assert load_experiment("plain/experiment.yaml").ini["elitism"] == 3
    with pytest.raises(InputError, match="both INI files; keep one"):
        train(name, neat_config="paper.ini")
    with pytest.raises(InputError, match="is an INI file"):
        Task(name)
