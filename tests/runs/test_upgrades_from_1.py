"""The folders in data/format-1 were written by release 0.1.0."""

import shutil
from pathlib import Path

import pytest

from harness import ablate, evaluate, report, train
from tests.support import DATA, recording_in, rows


def copy(name):
    return shutil.copytree(DATA / "format-1" / name, Path(name))


@pytest.mark.parametrize(
    ("name", "options"),
    [("run", {}), ("immortal-run", {}), ("novelty-run", {"fitness": "novelty-run/novelty.py"})],
)
def test_a_run_opens_and_goes_on_as_an_unbroken_one(name, options):
    run = copy(name)
    before = rows(run / "history.csv")
    assert evaluate(run, gaps=[25, 185, 25]).episodes[0].frames > 0
    assert len(recording_in(report(run))["generations"]) == len(before)
    train(run / "experiment.yaml", generations=7, out="whole")
    train(out=run, resume=True, generations=7, **options)
    after = [{key: row[key] for key in before[0]} for row in rows(run / "history.csv")]
    assert after[: len(before)] == before
    assert rows(run / "history.csv") == rows("whole/history.csv")  # with the networks played
    assert (run / "champion.json").read_bytes() == Path("whole/champion.json").read_bytes()


def test_a_study_opens_and_extends_into_what_a_new_one_would_be():
    assert "Difference from opening=100" in report(copy("study")).read_text()
    options = {"grid": {"opening": [100, 150], "generations": [6]}, "seeds": 3, "proofs": 0}
    for out in ("study", "new"):
        ablate(out=out, full=True, **options)
    assert rows("study") == rows("new")
    assert not list(Path("study").glob("*/*set-aside*"))
