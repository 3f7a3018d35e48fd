import re
import shlex
import shutil
from pathlib import Path

import pytest

from harness import Task, evaluate
from harness.config.shipped import NEAT_CONFIGS
from harness.views.window.display import Window
from tests.support import DATA, DOCS, command, rows


def test_the_tutorials_fitness():
    task = Task("tutorial", seed=0)
    for policy, crash in (
        (lambda _: 0, -1),
        (lambda seen: seen[1] > 0 and seen[2] < seen[1] - 30, 0),
    ):
        [outcome] = task.play(policy)
        assert task.fitness(policy) == pytest.approx(
            outcome.frames / 10 + 5 * outcome.score + crash
        )


def test_a_run_that_its_threshold_ends_says_how_to_go_on():
    early = ["--set", "no_fitness_termination=false", "--set", "fitness_threshold=100"]
    said = command("train", "tutorial", *early, "--seed", 1, "--out", "run").stdout
    assert evaluate("run", pipes=1000).mean_score >= 300
    advice = shlex.split(said.split("To go on past the threshold: ")[1].splitlines()[0])
    length = len(rows("run/history.csv")) + 2
    assert command(*advice[1:], "--generations", length).returncode == 0
    command("train", "tutorial", "--seed", 1, "--generations", length, "--out", "whole")
    assert rows("run/history.csv") == rows("whole/history.csv")


def test_the_pages_commands_run_as_written(monkeypatch):
    shown = []
    monkeypatch.setattr(Window, "play", lambda _, show, *__: shown.append(type(show).__name__))
    text = (NEAT_CONFIGS / "tutorial.ini").read_text().replace("= 1000", "= 100")
    Path("config.txt").write_text(text.replace("no_fitness_termination = True", "seed = 0"))
    shutil.copy(DATA / "faults" / "own-winner" / "exported.json", "winner.json")
    for line in re.findall(r"(?m)^flappy-neat (.*)", (DOCS / "guide/winners.md").read_text()):
        assert command(*shlex.split(line)).returncode == 0, line
    assert shown[-4:] == ["Solo", "Solo", "Race", "Race"]
