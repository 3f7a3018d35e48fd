"""Finding the shipped files, reading a small terminal, and being told the remedy."""

import os
import pickle
import re
import shlex
import textwrap
from importlib.metadata import version
from pathlib import Path

import neat
import pytest
from neat.export import export_network_json

from harness import Champion, InputError, Task, ablate, evaluate, init, report, shipped, train, tune
from harness.config.idle import refuse_idle_settings
from harness.config.loading import load_experiment
from harness.config.shipped import EXPERIMENT, INI
from harness.files.table import TextTable
from harness.studies.ablation import design_ablation
from harness.views.text.plain import fitted_table, fitted_text
from tests.support import (
    DATA,
    PAPER_INI,
    cli_json,
    command,
    experiment,
    neat_config,
    network_from,
    results_of,
    snapshot,
    write,
)


@pytest.fixture
def small_terminal(monkeypatch):
    monkeypatch.setattr("harness.cli.terminal._width", lambda _: 80)


def test_version():
    assert command("--version").stdout == f"flappy-neat {version('flappy-neat')}\n"


def test_list_gives_each_file_one_line_with_the_papers_first(small_terminal):
    lines = command("list").stdout.splitlines()
    for file in shipped():
        assert len([line for line in lines if line.startswith(f"{file.name} ")]) == 1
        assert any(line.endswith(f"  {file.summary}") for line in lines)
        assert file.path.read_text(encoding="utf-8").startswith("# ")
        assert file.summary[-1] in ".?"
    listed = cli_json("list")
    assert [next(iter(listed[key])) for key in ("experiments", "ini_files")] == [
        "paper",
        "paper.ini",
    ]
    root = DATA.parents[1]
    patterns = ("scenarios/*.yaml", "scenarios/studies/*.yaml", "scenarios/studies/*/study.yaml")
    files = [path for pattern in (*patterns, "neat_configs/*.ini") for path in root.glob(pattern)]
    assert sum(map(len, listed.values())) == len(files)


def needs_of(name, request):
    if "pixelcopter" in name:
        request.getfixturevalue("real_ple")
    if "lunar" in name:
        pytest.importorskip("Box2D")


@pytest.mark.parametrize("file", shipped(), ids=lambda file: file.name)
def test_a_copy_has_its_comments_and_is_the_same_as_the_original(file, request):
    needs_of(file.name, request)
    copy = init(file.name, "my folder")
    comments = re.findall("#.*", file.path.read_text(encoding="utf-8"))
    assert re.findall("#.*", copy.path.read_text(encoding="utf-8")) == comments
    _, verb, *arguments = shlex.split(copy.command)
    assert (verb, arguments[-1]) == (file.kind.command, str(copy.path))
    if file.kind is EXPERIMENT:
        assert load_experiment(copy.path) == load_experiment(file.name)
        refuse_idle_settings(load_experiment(copy.path))
    elif file.kind is INI:
        name = arguments[0] if len(arguments) > 1 else "paper"
        assert experiment(name, neat_config=copy.path) == experiment(name, neat_config=file.name)
    elif file.path.name == "study.yaml":  # whose code now lies elsewhere
        for path in file.path.parent.glob("*.*"):
            assert Path("my folder", path.name).read_bytes() == path.read_bytes()
    else:
        assert design_ablation([copy.path]).arms == design_ablation([file.name]).arms


def test_edits_to_any_copied_file_count_and_are_never_overwritten():
    said = command("init", "stock", "mine").stdout
    init("indefinitely", "mine")  # which shares paper.yaml
    for name, old, new in [("paper.ini", "= 18", "= 3"), ("paper.yaml", "0.4", "0.3")]:
        write(f"mine/{name}", Path("mine", name).read_text().replace(old, new))
    run = cli_json(*shlex.split(said.split("flappy-neat ")[1]), "--generations", 1)
    chosen = load_experiment(Path(run["run_dir"], "experiment.yaml"))
    assert (chosen.ini["elitism"], chosen.game.threshold, chosen.game.course) == (3, 0.3, "stock")
    before = snapshot("mine")
    with pytest.raises(InputError, match=r"paper\.yaml exists"):
        init("immortal", "mine")
    assert snapshot("mine") == before


@pytest.mark.parametrize(
    "arguments",
    [
        ["reproduce", "--seeds", 3],
        ["ablate", "paper.ini", "low-elitism.ini", "--seeds", 7, "--proofs", 0],
    ],
)
def test_a_studys_last_screen_has_its_whole_conclusion(arguments, small_terminal):
    lines = command(*arguments, "--out", "out").stdout.splitlines()
    assert "Conclusion" in lines[-23:]
    assert "Every table and figure: flappy-neat report out" in lines[-5:]
    assert all(len(line) <= 80 for line in lines if not line.startswith("  flappy-neat "))
    known = set(re.findall(r"\w[\w.-]*", Path("out/summary.md").read_text().replace("\\", "")))
    tables = "\n".join(lines[: lines.index("Conclusion")])
    assert set(re.findall(r"\w[\w.-]*", tables)) <= known  # so no word was split


@pytest.mark.parametrize("width", [30, 80])
@pytest.mark.parametrize(("rows", "columns"), [(2, 12), (12, 12), (12, 3)])
def test_a_table_of_any_shape_keeps_every_cell_and_fits(rows, columns, width):
    header = [f"heading-{column} of words" for column in range(columns)]
    cells = [[f"r{row}c{at}-鳥 (1 to 2)" for at in range(columns)] for row in range(rows)]
    text = fitted_table(TextTable("", header, cells), width)
    assert max(len(line) + line.count("鳥") for line in text.splitlines()) <= width
    assert {cell.split()[0] for row in [header, *cells] for cell in row} <= set(text.split())
    assert text.count("(1 to 2)") >= rows * columns


def test_a_command_is_never_broken():
    pasted = "flappy-neat ablate 'a  file.ini' " + "--set elitism=2 " * 9 + "--full"
    assert fitted_text(f"More seeds would settle it: {pasted}", 80).endswith(f"\n  {pasted}")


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


def test_tune_takes_an_ini_too():
    space = {"elitism": [3, 4], "generations": 1}
    found = tune("low-elitism.ini", space=space, trials=1, seeds="9..9", confirm=1)
    assert found.study.design.arms[0].experiment.ini["elitism"] == 2


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["ablate", "paper.ini", "low-elitsm.ini"], "did you mean low-elitism.ini?"),
        (["ablate", "paper.ini", "low-elitism"], "did you mean 'low-elitism.ini'?"),
        (["train", "--neat-config", "low-elitism"], "did you mean low-elitism.ini?"),
        (["train", "work/mien.ini"], f"did you mean work{os.sep}mine.ini?"),
        (["train", "evolution"], "is a study; run: flappy-neat ablate evolution"),
        (["train", "pong-small"], "run: flappy-neat ablate pong-small"),
        (["ablate", "paper", "fitness"], "give it alone"),
        (["init", "papre", "here"], "did you mean 'paper'?"),
        (["train", "low-elitism"], "run: flappy-neat train low-elitism.ini"),
        (["train", "work"], f"name a YAML file in it: work{os.sep}mine.yaml"),
        (["train", "winner"], "train paper --from winner"),
        (["train", DATA / "faults" / "homemade.json"], "train paper --from "),
        (["train", "--set", "elitism=2,18"], "'ablate' compares several"),
        (["watch", "paper"], "train one first: flappy-neat train paper"),
        (["evaluate", "work/mine.yaml"], "train one first"),
        (["evaluate", "work"], "name a run's folder"),
        (["evaluate", DATA / "faults" / "homemade.json"], "export_network_json(network"),
    ],
)
def test_a_mistake_is_told_its_remedy(arguments, remedy):
    write("work/mine.ini", PAPER_INI)
    write("work/mine.yaml", "extends: paper")
    write("winner", pickle.dumps({}))
    result = command(*arguments)
    assert (result.returncode, '"format"' in result.stderr) == (2, False)
    assert remedy in result.stderr


def test_a_run_or_a_study_stands_for_its_folder_and_report_takes_the_latest():
    run = train(seed=0, generations=1)
    assert evaluate(run, pipes=5).summary == evaluate(run.best, pipes=5).summary
    assert report(run) == report() == run.run_dir / "report.html"
    study = ablate(grid={"generations": 1}, seeds=1, proofs=0)
    assert report(study).parent == study.folder
    with pytest.raises(InputError, match=r"run\.best"):
        evaluate(train(generations=1, save=False))


def test_a_study_without_a_champion_names_one_that_can_be_evaluated():
    ablate(grid={"elitism": [2, 3], "generations": 1}, seeds=1, proofs=0, out="my study")
    Path("my study/champion.json").unlink()  # as in an older one
    [named] = shlex.split(command("evaluate", "my study").stderr.split("such as ")[1])
    assert command("evaluate", named, "--pipes", 1).returncode == 0


@pytest.mark.parametrize("file", ["neat-checkpoint-2", "it's a winner.pkl"])
def test_the_advice_for_a_pickle_or_a_checkpoint_works(file):
    config = neat_config(elitism=0)
    eval_genomes = Task("paper").eval_genomes
    population = neat.Population(config, seed=0)
    population.add_reporter(neat.Checkpointer(1))
    write("it's a winner.pkl", pickle.dumps(population.run(eval_genomes, 2)))
    _, advice = command("evaluate", file).stderr.split("genome:\n")
    names = {"neat": neat, "pickle": pickle, "config": config, "eval_genomes": eval_genomes}
    exec(textwrap.dedent(advice), names)
    assert train("paper", from_="winner.json", generations=1).experiment.start


def test_a_winner_with_other_inputs_is_told_how_to_name_them():
    network = network_from(2, 1, [(0, 0.0, 1.0, "tanh", "sum")], [((-2, 0), 1.0, True)])
    export_network_json(Champion(None, network).to_network(), "winner.json")
    start = ["train", "tutorial", "--from", "winner.json", "--generations", 1]
    refusal = command(*start).stderr
    assert "inputs number 2" in refusal
    assert "--set 'sensors=[...]'" in refusal
    assert "gap_top" in refusal
    assert cli_json(*start, "--set", "sensors=[bird_y, gap_top]")["sensors"] == [
        "bird_y",
        "gap_top",
    ]
