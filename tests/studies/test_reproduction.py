from pathlib import Path

import pytest

from harness import evaluate, report, reproduce
from harness.core.results import Record
from harness.studies.claims import SeedResult, judge_claims
from harness.studies.measurement import Measurement
from tests.support import cli_json, results_of

HOLDING = [2, 3, 0, 1, 1, 3, 1, 0]  # of seeds 0 to 3, claim by claim; 3 never solves


def test_reproduce_gives_the_same_results_on_any_number_of_cores(workers):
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

    holding = [claim["holds_in"] for claim in result.claims]
    assert holding == HOLDING
    assert "median generation 22.5;" in result.claims[0]["measured"]
    expected = [run["expected_score"] for run in printed["runs"]]
    assert printed["champion_seed"] == expected.index(max(expected))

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
        SeedResult(Measurement(seed=0, planned_generations=100, solved_generation=when), history, 0)
        for when in solved_in
    ]
    claims = {claim.claim: claim.verdict for claim in judge_claims(evidence, seeds)}
    assert claims["Converges in about 20 generations"] == verdict
    assert claims["Best fitness is 2.0 (text)"] == "not reproduced"


@pytest.mark.parametrize("claim", range(8))
def test_every_claim_can_hold_and_fail_and_an_unsolved_seed_counts_against_it(claim):
    best = 2.0 if claim == 2 else 1 + 167 / 195

    def holds(solved, best, mean, species, hidden, verdict, longest):
        finding = Measurement(
            seed=0,
            planned_generations=100,
            solved_generation=solved,
            hidden_nodes=hidden,
            verdict=verdict,
        )
        history = [Record(1, best, mean, 3, 2, 0, 30, species, 30, 0, "1:30")]
        return judge_claims([SeedResult(finding, history, longest)], 1)[claim].holds_in

    assert holds(25, best, best * 2 / 3, 1, 0, "immortal", 10_001) == 1
    assert holds(None, best, best * 2 / 3, 1, 0, "immortal", 10_001) == 0
    assert holds(26, 1.8, 1.7, 2, 1, "mortal", 10_000) == 0
