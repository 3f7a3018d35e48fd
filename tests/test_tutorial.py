import shlex

import pytest

from harness import Task, evaluate
from tests.support import command, rows


def test_the_tutorials_fitness():
    task = Task("tutorial")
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
    assert command(*advice[1:], "--generations", 2, "--out", "more").returncode == 0
    assert len(rows("more/history.csv")) == 2
