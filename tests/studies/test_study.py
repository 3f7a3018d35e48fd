"""Studies in which something other than the settings could decide the answer."""

import shlex
from pathlib import Path

import numpy as np
import pytest

from harness import ablate, evaluate, report
from tests.support import DATA, cli_json, command, rows, write

FAULTS = DATA / "faults"
FRAGILE = """
import random
LUCK = random.random()  # follows the seed
def fitness(outcome, fragile=False):
    if fragile and LUCK < 0.85:
        raise RuntimeError("out of order")
    return outcome.frames
"""


def test_an_arm_that_cannot_be_proved_is_not_compared_on_immortality():
    study = ablate(FAULTS / "unprovable.yaml", seeds=2, measure="immortal_rate")
    plain, looks_ahead = study.arms
    assert plain.measures["immortal_rate"].value == 1
    assert "immortal_rate" not in looks_ahead.measures
    assert (looks_ahead.difference.immortal_rate, study.as_data()["effects"]) == (None, [])
    assert "No two arms both have a value of share immortal to compare." in study.tables()[0].notes


def test_a_lone_survivor_does_not_stand_for_its_arm():
    write("f.py", FRAGILE)
    grid = {"fitness": "f.py", "fitness.fragile": [False, True], "generations": 3}
    study = ablate(grid=grid, seeds=4, proofs=0, out="out")
    sound, fragile = study.arms
    assert (sound.failed, fragile.failed) == (0, 3)
    assert fragile.measures["unseen_score"].value == -np.inf < sound.measures["unseen_score"].value
    conclusion = " ".join(study.tables()[0].notes)
    assert "Some runs failed: 3 of 4 in fitness.fragile=True." in conclusion
    assert "RuntimeError: out of order (f.py, line 6)" in conclusion
    assert "seeds" not in study.overview()[-1].notes[-1]
    [champions] = [table for table in study.tables() if table.title == "Champions"]
    assert champions.rows[1][1:] == ["failed"] * 3
    drawn, failed = study.figures()["best-score"].axes[0].lines
    assert np.isfinite(drawn.get_ydata()).all()
    assert np.isnan(failed.get_ydata()).all()
    assert failed.get_label().endswith("(3 of 4 failed)")


def test_going_back_to_a_smaller_budget_after_an_interruption_keeps_the_findings():
    def study(networks, **options):
        return ablate(grid={"networks": networks}, seeds=4, proofs=0, jobs=1, out="out", **options)

    def interrupt(done, _):
        if done == 3:
            raise KeyboardInterrupt

    before = study(150).rows
    with pytest.raises(KeyboardInterrupt):
        study(600, progress=interrupt)
    assert study(150).rows == before
    assert {row["error"] for row in before} == {None}


def test_the_best_fitness_curve_ends_at_the_tables_value():
    grid = {"optimiser": ["neat", "random"], "networks": 240}
    study = ablate(grid=grid, seeds=3, proofs=0, full=True)
    lines = study.figures()["best-fitness"].axes[0].lines
    for line, arm in zip(lines, study.arms, strict=True):
        curve = line.get_ydata()[np.isfinite(line.get_ydata())]
        assert curve[-1] == pytest.approx(arm.measures["best_fitness"].value)
        assert (np.diff(curve) >= 0).all()


def test_a_test_sweeps_and_a_later_one_replaces_no_score():
    options = ["ablate", "--set", "generations=3", "--seeds", 2, "--proofs", 0, "--out", "out"]
    first = cli_json(*options, "--test", "opening=90,110", "--test", "pipes=50")
    assert [(test["opening"], test["pipes"]) for test in first["tests"]] == [(90, 50), (110, 50)]
    second = cli_json(*options, "--test", "tops=30,170", "--test", "episodes=3", "--seeds", 3)
    assert (second["tested_on"]["tops"], second["tests"][1:]) == ([30, 170], first["tests"])
    for row in rows("out"):
        run = Path("out", row["folder"])
        latest = evaluate(run, tops=[30, 170], episodes=3, pipes=1000)
        assert float(row["unseen_mean_score"]) == latest.mean_score
        assert '"tops": [30, 170]' in row["test"]
        for opening in (90, 110):
            [score] = [
                row[key] for key in row if key.startswith(f"mean_score on opening={opening}")
            ]
            assert float(score) == evaluate(run, opening=opening, pipes=50).mean_score
    assert "Unseen score, pipes, on opening=90" in report("out").read_text()


def test_a_later_test_keeps_an_earlier_ones_proof():
    for opening in (90, 110):
        study = ablate(
            grid={"generations": 2}, test={"opening": opening}, seeds=1, proofs=1, out="out"
        )
    scores = study.record.arms[0].findings[0].scores
    assert {score.test["opening"] for score in scores if score.verdict} == {90, 110}


def test_the_command_that_would_narrow_a_studys_answer_extends_it():
    write("my file.ini", Path(DATA.parents[1], "neat_configs", "low-elitism.ini").read_text())
    sensors = "sensors=[bird_y,gap_bottom,'gap_top + 50']"
    arguments = ["paper.ini", "my file.ini", "--set", "generations=4", "--set", sensors]
    arguments += ["--test", "pipes=20", "--measure", "unseen_score", "--proofs", 0]
    printed = command("ablate", *arguments, "--seeds", "3..5", "--out", "a b").stdout
    [line] = [line for line in printed.splitlines() if "halve" in line]
    words = shlex.split(line.split(": flappy-neat ")[1])
    assert words[words.index("--seeds") + 1].startswith("3..")
    words[words.index("--seeds") + 1] = "3..6"
    found = cli_json(*words)
    assert (found["out"], found["measure"], found["arms"][1]["runs"]) == ("a b", "unseen_score", 4)
    assert len(found["tests"]) == 1


def test_a_study_of_functions_says_how_to_call_it_again():
    grid = {"fitness": [lambda o: o.frames, lambda o: -o.frames], "generations": 3}
    study = ablate(grid=grid, seeds=3, proofs=0, out="out")
    assert "call it as before, with seeds=range(0, 12)" in study.overview()[-1].notes[-1]


def test_report_gives_a_studys_run_its_figures():
    ablate(grid={"generations": 2}, seeds=1, proofs=0, out="out")
    run = Path("out/1-paper/seed-0")
    assert not list(run.glob("*.png"))
    report(run)
    assert {path.stem for path in run.glob("*.pdf")} == {
        "fitness",
        "score",
        "speciation",
        "topology",
    }


def test_a_study_in_which_every_run_fails_concludes_nothing():
    write("f.py", "def fitness(outcome): raise KeyError")
    study = ablate(grid={"fitness": "f.py", "elitism": [1, 2]}, seeds=1)
    assert study.tables()[0].notes[-1] == "Every run failed, so nothing is concluded."
