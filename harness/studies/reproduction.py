"""The paper's experiment over many seeds, set beside the paper's claims."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.config.layers import options_layer
from harness.config.loading import load_experiment
from harness.errors import RunError
from harness.runs.formats import read_history
from harness.studies.claims import (
    LONG_GAME,
    SeedCount,
    SeedResult,
    Verdict,
    is_like_the_papers_run,
    judge_claims,
    tally,
)
from harness.studies.design import Arm, Design, Seeds, seed_range
from harness.studies.results import Study

TEST_COURSES = 20
AUTHORS_BREEDING = "0.92"


@dataclass(frozen=True)
class Reproduced:
    """What `reproduce` found."""

    breeding: str
    engine: str
    claims: Sequence[Verdict]
    unsolved: Sequence[int]
    all_at_once: SeedCount  # of the seeds that are like the paper's single run
    solved_unbred: int  # seeds that solve in generation 1
    is_like_the_paper: bool  # this and the rest are of the champion's run
    seed: int
    run_dir: Path
    mean_score: float
    median_score: float


def design_reproduction(given: Seeds, engine: str | None, breeding: str | float) -> Design:
    """One arm, whose champions are all proved, and tested in a game long enough for the claims."""
    paper = load_experiment("paper", options_layer({}, engine=engine, breeding=breeding))
    seeds = seed_range(given)
    arms = [Arm("paper", paper, seeds, proofs=len(seeds))]
    tests = [{}, {"episodes": TEST_COURSES, "pipes": LONG_GAME + 1}]
    return Design("reproduce", arms, tests, full=True, kind="reproduction")


def conclude_reproduction(study: Study) -> Reproduced:
    """Judges the claims, and picks the champion, whose run is the one that is drawn."""
    [result] = study.results
    standard, long, *_ = result.tests
    if not result.done:
        raise RunError(f"every run failed: {result.runs[0].error}")
    plan = result.arm.experiment.plan
    folders = {run.seed: folder for run, folder in result.done}
    seeds = [
        SeedResult(
            run, run.on(standard), read_history(folder), run.on(long).summary["highest_score"]
        )
        for run, folder in result.done
    ]
    chosen = max(seeds, key=_claim_to_be_champion)
    best = chosen.run
    return Reproduced(
        breeding=result.arm.experiment.as_data()["breeding"],
        engine=plan.engine,
        claims=judge_claims(seeds, len(result.runs)),
        unsolved=[run.seed for run in result.runs if not run.solved_generation],
        all_at_once=tally(is_like_the_papers_run, seeds, len(result.runs)),
        solved_unbred=sum(seed.solved_by == 1 for seed in seeds),
        is_like_the_paper=is_like_the_papers_run(chosen),
        seed=best.seed,
        run_dir=folders[best.seed],
        mean_score=best.on(long).summary["mean_score"],
        median_score=best.on(long).summary["median_score"],
    )


def _claim_to_be_champion(seed: SeedResult) -> tuple[bool, bool, bool, float]:
    """Ranks a seed by whether it solved, was bred and is like the paper's, and then by its play."""
    is_bred = seed.solved_by > 1  # a run's first solver stays its champion
    return seed.solved, is_bred, is_like_the_papers_run(seed), seed.proof.expectation or 0
