import shlex
from pathlib import Path

import pytest
from PIL import Image

from harness import InputError, evaluate, report, reproduce
from harness.core.history import HistoryRow
from harness.studies.claims import SeedResult, judge_claims
from harness.studies.findings import Finding, HoldoutScore
from harness.studies.reproduction import Reproduced
from harness.views.text.reproduction import claims_table
from tests.support import cli_json, command, quick_run, results_of

HOLDING = [3, 4, 0, 3, 3, 2, 0, 0]  # of seeds 0 to 3; the first six as on the real neat-python 0.92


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
    assert "median generation 9.5;" in result.claims[0]["measured"]

    page = report("one").read_text()
    assert page.index("claim by claim") < page.index('id="replay"') < page.index('id="descent"')
    assert page.index('id="descent"') < page.index("<h2>Figures")
    assert len(page) < 3_000_000


def test_one_champion_that_was_bred_is_drawn_and_watched():
    result = reproduce(seeds=7, out="study")
    data = result.as_data()
    solved_in = [run["solved_generation"] for run in data["runs"]]
    expected = [run["expected_score"] for run in data["runs"]]
    assert (solved_in[0], expected[0]) == (1, max(expected))  # the best player was never bred
    assert data["all_at_once"]["holds_in"] == 3  # 0, 4 and 6
    seed = max((4, 6), key=expected.__getitem__)
    assert data["champion_seed"] == seed
    assert result.best.origin["generation"] > 1
    for name in ("fitness", "score", "speciation", "topology"):
        assert f"seed {seed}" in Image.open(f"study/{name}.png").info["Title"]
    kept = Path(f"study/1-paper/seed-{seed}/champion.json")
    assert result.champion.read_bytes() == kept.read_bytes()
    unbred = f", {solved_in.count(1)} of them in generation 1, before any breeding"
    assert unbred in Path("study/summary.md").read_text()


def test_the_printed_train_command_repeats_the_run():
    printed = command("reproduce", "--seeds", "8..8", "--out", "study").stdout
    [line] = [line for line in printed.splitlines() if line.startswith("Repeat a run")]
    assert command(*shlex.split(line.split("flappy-neat")[1]), "--out", "again").returncode == 0
    assert results_of("again") == results_of("study/1-paper/seed-8")


def test_breeding_2_0_gives_the_runs_of_paper_and_a_folder_keeps_to_its_version():
    reproduce(seeds=1, breeding=2.0, out="study")
    quick_run("paper", generations=100)
    assert results_of("paper") == results_of("study/1-paper/seed-0")
    with pytest.raises(InputError, match=r"breeding was 2\.0 and is now 0\.92"):
        reproduce(seeds=2, out="study")


def seeds_solved_in(generations, **measured):
    history = [HistoryRow(best_fitness=1.5, mean_fitness=1.0, species=1)]
    runs = [
        Finding(seed=0, planned_generations=100, solved_generation=when, **measured)
        for when in generations
    ]
    return [SeedResult(run, HoldoutScore(test={}, summary={}), history, 0) for run in runs]


@pytest.mark.parametrize(
    ("holding", "seeds", "could_be"),
    [
        (10, 20, []),
        (15, 20, ["partly"]),
        (150, 170, []),
        (4, 20, ["partly"]),
        (2, 4, ["not reproduced", "reproduced"]),
    ],
)
def test_a_verdict_names_the_others_that_its_interval_allows(holding, seeds, could_be):
    assert judge_claims(seeds_solved_in([5] * holding), seeds)[0].could_be == could_be


def test_a_count_that_unsolved_seeds_lower_says_so():
    claims = judge_claims(seeds_solved_in([5, 5, None], hidden_nodes=0), 4)
    assert (claims[5].holds_in, claims[5].holds_unsolved) == (2, 1)
    tally = claims[0]
    found = Reproduced("0.92", "fast", claims, [], tally, 0, False, 0, Path(), 0, 0)
    assert claims_table(found).rows[5][3] == "2 of 4; 3 with the unsolved"
    assert claims_table(found).rows[0][3] == "2 of 4"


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
    evidence = seeds_solved_in(solved_in)
    claims = {claim.claim: claim.verdict for claim in judge_claims(evidence, seeds)}
    assert claims["Converges in about 20 generations"] == verdict
    assert claims["Best fitness is 2.0 (text)"] == "not reproduced"


@pytest.mark.parametrize("claim", range(8))
def test_every_claim_can_hold_and_fail_and_an_unsolved_seed_counts_against_it(claim):
    best = 2.0 if claim == 2 else 1 + 167 / 195

    def holds(solved, best, mean, species, hidden, verdict, longest):
        finding = Finding(
            seed=0,
            planned_generations=100,
            solved_generation=solved,
            hidden_nodes=hidden,
        )
        history = [HistoryRow(best_fitness=best, mean_fitness=mean, species=species)]
        proof = HoldoutScore(test={}, summary={}, verdict=verdict)
        return judge_claims([SeedResult(finding, proof, history, longest)], 1)[claim].holds_in

    assert holds(25, best, best * 2 / 3, 1, 0, "immortal", 10_001) == 1
    assert holds(None, best, best * 2 / 3, 1, 0, "immortal", 10_001) == 0
    assert holds(26, 1.8, 1.7, 2, 1, "mortal", 10_000) == 0
