import pytest

from harness import InputError, train
from harness.config.loading import load_experiment
from harness.config.recording import experiment_files
from harness.config.shipped import SCENARIOS
from tests.support import PAPER_INI, experiment, write

PAPER = (SCENARIOS / "paper.yaml").read_text()
BOMB = "a: &a [1,1,1,1,1,1,1,1,1]\n" + "".join(
    f"{new}: &{new} [{','.join([f'*{old}'] * 9)}]\n"
    for old, new in zip("abcdefgh", "bcdefghi", strict=True)
)


@pytest.mark.parametrize("name", sorted(path.stem for path in SCENARIOS.glob("*.yaml")))
def test_a_shipped_experiment_loads_again_from_its_resolved_files(name, request):
    if name == "lunar-lander":
        pytest.importorskip("Box2D")
    if name == "pixelcopter":
        request.getfixturevalue("real_ple")
    original = load_experiment(name)
    for file, content in experiment_files(original).items():
        write(f"run/{file}", content)
    assert load_experiment("run/experiment.yaml") == original


def test_set_reaches_the_experiment_the_game_and_the_ini():
    settings = {"fitness.gamma": 0, "scenarios.2.weight": 3, "course": "stock", "ELITISM": 2}
    chosen = experiment(**settings, **{"DefaultGenome.num_hidden": 1})
    assert chosen.fitness.parameters == {"alpha": 1, "beta": 1, "gamma": 0, "td_max": 195}
    assert [scenario.weight for scenario in chosen.scenarios] == [1, 2, 3]
    assert chosen.game.course == "stock"
    assert (chosen.ini["elitism"], chosen.ini["num_hidden"]) == (2, 1)


def test_keys_that_the_file_leaves_out_can_be_set_and_ini_keys_can_stand_in_the_yaml():
    chosen = experiment(write("mine.yaml", "extends: paper\nelitism: 3"), opening=120)
    assert (chosen.game.opening, chosen.ini["elitism"]) == (120, 3)
    assert experiment(level="easy").game.top_range == (101, 101)


def test_setting_one_scenario_leaves_its_alias_alone():
    path = write("mine.yaml", "extends: paper\nscenarios: [&one {gaps: [25]}, *one]")
    chosen = experiment(path, **{"scenarios.0.weight": 4})
    assert [scenario.weight for scenario in chosen.scenarios] == [4, 1]


def test_extending_keeps_the_rest_and_finds_files_beside_the_yaml():
    write("lab/mine.ini", PAPER_INI.replace("= 18", "= 3"))
    text = "extends: paper\nneat_config: mine.ini\nfitness: {gamma: 1e-3}\ngenerations: 010\n"
    chosen = load_experiment(write("lab/mine.yaml", text))
    assert (chosen.name, chosen.ini["elitism"], chosen.plan.generations) == ("mine", 3, 10)
    assert chosen.fitness.parameters == {"alpha": 1, "beta": 1, "gamma": 0.001, "td_max": 195}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_windows_files_read_the_same(encoding):
    path = write("paper.yaml", f"# 5%\n---\n{PAPER}".replace("\n", "\r\n").encode(encoding))
    assert load_experiment(path) == load_experiment("paper")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PAPER + "generations: 5\n", "duplicate key 'generations' on line"),
        (PAPER.replace("generations", "generatons"), "did you mean 'generations'"),
        (PAPER.replace("gap_centre", "gap_center"), "did you mean 'gap_centre'"),
        (PAPER.replace("weight: 6", "wieght: 6"), "scenarios.2.*did you mean 'weight'"),
        (PAPER.replace("weight: 6", "weight: -1"), "weight.*greater than 0"),
        (PAPER.replace("generations: 100", "generations: true"), "generations: true and false"),
        (PAPER.replace("0.4", "0,4"), "threshold"),
        (PAPER + "---\n" + PAPER, "2 YAML documents"),
        ("sensors: [offset]", "scenarios is missing"),
        ("extends: bad.yaml", "circle"),
        ("a: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("a: [1", "line 1: not valid YAML"),
        ("a: " + "[" * 5000, "nested more than"),
        ("a: &a [*a]", "nested more than"),
        (BOMB, "more than 50,000 values"),
        ("", "is empty"),
    ],
    ids=lambda value: "" if len(value) > 45 else None,
)
def test_a_fault_is_refused_by_name(text, message):
    with pytest.raises(InputError, match=f"bad.yaml.*{message}"):
        load_experiment(write("bad.yaml", text))


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("papr", {}, "did you mean 'paper'"),
        ("gone.yaml", {}, "cannot read gone.yaml"),
        ("paper", {"neat_config": "gone.ini"}, "cannot read gone.ini"),
        ("paper", {"elitsm": 2}, "did you mean 'elitism'"),
        ("paper", {"scenarios.7.weight": 2}, "no such place"),
    ],
)
def test_bad_names_and_settings(name, settings, message):
    with pytest.raises(InputError, match=message):
        experiment(name, **settings)


@pytest.mark.parametrize("value", ["", "''"])
def test_an_empty_name_is_the_files(value):
    run = train(write("mine.yaml", f"extends: paper\nname: {value}"), seed=0, generations=1)
    assert run.run_dir.name == "mine-seed-0"
