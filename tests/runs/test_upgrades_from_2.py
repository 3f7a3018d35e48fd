"""The folders in data/format-2 were written by release 0.2.0, and have lost only their figures."""

import os
import shutil
from functools import partial
from pathlib import Path

import pytest

from harness import ablate, report, train, tune
from harness.games.flappy.fitness import survival
from harness.studies.findings import read_finding
from harness.studies.record import read_study
from tests.support import DATA, results_of, rows, write

OLD = DATA / "format-2"
COMPARISON = """
title: Mine
arms: [{experiment: paper, set: {generations: 2, pop_size: 6, elitism: 1}}]
baselines: true
full: true
test: {episodes: 2, pipes: 50}
"""


def copy(name):
    return Path(shutil.copytree(OLD / name, name))


def test_a_study_opens_whole():
    study = copy("study")
    assert "Difference from opening=100" in report(study).read_text()
    finding = read_finding(study / "1-opening=100/seed-0")
    assert read_study(study).arms[0].findings == [finding]
    common, own = finding.scores
    assert (common.test["opening"], common.summary["mean_score"]) == (120, 1000)
    assert (common.verdict, round(common.expected_score)) == ("mortal", 375_637)
    assert (own.test["opening"], own.summary["mean_score"]) == (100, 885.65)


def test_a_study_extends_and_keeps_its_test():
    copy("study")
    options = {"grid": {"opening": [100, 150], "generations": 4}, "seeds": 2, "proofs": 1}
    for out in ("study", "new"):
        ablate(out=out, test={"opening": 120}, full=True, **options)
    assert rows("study") == rows("new")
    assert not list(Path("study").glob("*/*set-aside*"))
    assert ablate(out="study", **options).rows[0]["mean_score on opening=120"] == 1000


def test_a_comparison_opens_and_extends():
    assert "Mine" in report(copy("comparison")).read_text()
    for out in ("comparison", "new"):
        ablate(write("mine.yaml", COMPARISON), seeds=2, out=out)
    for extended, new in zip(rows("comparison"), rows("new"), strict=True):
        assert new.items() < extended.items()  # which has the earlier standard test too


def test_a_tuning_opens_at_the_study_of_its_tuned_file_and_goes_on():
    tuning = copy("tuning")
    os.utime(tuning / "trial-1-seeds-0-0", (0, 0))  # as a copy might leave it
    assert "The 4 trials saw only" in report(tuning).read_text()
    space = {"elitism": "1..5", "weight_init_stdev": "0.1..3", "pop_size": 20, "generations": 2}
    options = {"objective": "score", "trials": 5, "seeds": "1000..1000", "confirm": 1, "seed": 1}
    for out in ("tuning", "new"):
        tune(space=space, out=out, **options)
    assert rows("tuning/trials.csv") == rows("new/trials.csv")
    assert "The search ran 5 trials" in report(tuning).read_text()


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("memory-run", {"combine": "memory-run/visits.py"}),
        ("set-run", {"combine": "set-run/archive.py"}),
        ("object-run", {"fitness": partial(survival, gamma=0.5)}),
    ],
)
def test_a_run_with_its_own_code_goes_on_as_an_unbroken_one(name, settings):
    options = {"settings": settings, "generations": 20}
    train(out=copy(name), resume=True, **options)
    train(f"{name}/experiment.yaml", out="whole", **options)
    assert results_of(name) == results_of("whole")
