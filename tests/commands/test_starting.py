import re
import shlex
from pathlib import Path

import pytest

from harness import InputError, init, shipped
from harness.config.loading import load_experiment
from harness.config.shipped import EXPERIMENT, FEATURED, INI
from harness.config.unused import refusals
from harness.studies.ablation import design_ablation
from tests.support import (
    DATA,
    cli_json,
    command,
    experiment,
    snapshot,
    write,
)


def test_list_fits_one_screen_and_with_all_gives_each_file_a_line(small_terminal):
    screen = command("list").stdout.splitlines()
    assert len(screen) < 24
    assert screen[1].startswith("paper ")
    assert "flappy-neat list --all" in screen[-2]
    assert set(FEATURED) <= {line.partition(" ")[0] for line in screen}
    lines = command("list", "--all").stdout.splitlines()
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
        assert not refusals([load_experiment(copy.path)])
    elif file.kind is INI:
        name = arguments[0] if len(arguments) > 1 else "paper"
        assert experiment(name, neat_config=copy.path) == experiment(name, neat_config=file.name)
    elif file.path.name == "study.yaml":  # whose code now lies elsewhere
        for path in file.path.parent.glob("*.*"):
            assert Path("my folder", path.name).read_bytes() == path.read_bytes()
    else:
        design = design_ablation([file.name])
        assert design_ablation([copy.path]).arms == design.arms
        assert not design.refusals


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
    ("ini", "arguments"),
    [
        ("paper.ini", "paper.ini"),
        ("low-elitism.ini", "low-elitism.ini"),
        ("gymnasium.ini", "gymnasium --neat-config gymnasium.ini"),
        ("pong.ini", "pong-trial-1 --neat-config pong.ini"),
    ],
)
def test_a_copied_ini_is_run_by_the_experiment_that_names_it(ini, arguments):
    assert init(ini, ".").command == f"flappy-neat train {arguments}"
