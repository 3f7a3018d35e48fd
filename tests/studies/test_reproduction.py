from pathlib import Path

import pytest

from harness import evaluate, report, reproduce
from harness.learners.base import Record
from harness.studies.claims import Evidence, judge_claims
from harness.studies.finding import Finding
from tests.support import cli_json, results_of


def test_reproduce_gives_the_same_results_on_any_number_of_cores():
    printed = cli_json("reproduce", "--seeds", 4, "--jobs", 2, "--out", "two")
    result = reproduce(seeds=4, jobs=1, out="one")
    assert printed["claims"] == result.claims
    for theirs, ours in zip(printed["runs"], result.as_data()["runs"], strict=True):
        assert results_of(theirs["run_dir"]) == results_of(ours["run_dir"])
    assert [run["seed"] for run in printed["runs"]] == [0, 1, 2, 3]
    unsolved = [str(run["seed"]) for run in printed["runs"] if not run["solved_generation"]]
    assert f"scenarios: {', '.join(unsolved) or 'none'}." in Path("two/summary.md").read_text()
    assert len(list(Path("two").glob("*.png"))) == 6
    assert result.champion.read_bytes() == (result.best_run / "champion.json").read_bytes()
    assert evaluate(pipes=10_001).mean_score == printed["champion_mean_score"]

    page = report("one").read_text()
    assert page.index("claim by claim") < page.index('id="replay"') < page.index("<h2>Figures")
    assert len(page) < 3_000_000


@pytest.mark.parametrize(
    ("solved_in", "seeds", "verdict"),
    [
        ([5, 25, 10, None], 4, "reproduced"),
        ([5, 26, None, None], 4, "partly"),
        ([5, 5, 5], 5, "partly"),  # two more failed outright
        ([5, 90, 90, 90, None], 5, "not reproduced"),
    ],
)
def test_a_verdict_follows_the_share_of_all_seeds(solved_in, seeds, verdict):
    history = [Record(1, 1.5, 1.0, 3, 2, 0, 30, 1, 30, 0, "1:30")]
    evidence = [
        Evidence(Finding(seed=0, planned_generations=100, solved_generation=when), history, 0)
        for when in solved_in
    ]
    claims = {claim["claim"]: claim["verdict"] for claim in judge_claims(evidence, seeds)}
    assert claims["Converges in about 20 generations"] == verdict
    assert claims["Best fitness is 2.0 (text)"] == "not reproduced"
