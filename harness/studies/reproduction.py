"""The paper's experiment over many seeds, set beside the paper's claims."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.config.loading import load_experiment, options_layer
from harness.core.holdout import Holdout
from harness.errors import RunError
from harness.runs.history import read_history
from harness.studies.claims import (
    LONG_GAME,
    SeedResult,
    Tally,
    Verdict,
    is_like_the_papers_run,
    judge_claims,
    tally,
)
from harness.studies.design import Arm, Design, Seeds, seed_range, standard_holdouts
from harness.studies.study import ArmResult

TEST_COURSES = 20
AUTHORS_BREEDING = "0.92"


@dataclass(frozen=True)
class Reproduced:
    breeding: str
    engine: str
    claims: Sequence[Verdict]
    unsolved: Sequence[int]
    all_at_once: Tally  # of the seeds that are like the paper's single run
    figures_seed: int  # the first of those, or else the champion's
    figures_dir: Path
    seed: int  # this and the rest are the champion's
    run_dir: Path
    mean_score: float
    median_score: float


def design_reproduction(given: Seeds, engine: str | None, breeding: str | float) -> Design:
    paper = load_experiment("paper", options_layer({}, engine=engine, breeding=breeding))
    holdouts = standard_holdouts(paper.game, paper.game)
    holdouts["long"] = Holdout(paper.game, {}, TEST_COURSES, length=LONG_GAME + 1)
    seeds = seed_range(given)
    return Design("reproduction", "reproduce", [Arm("paper", paper, seeds, holdouts, len(seeds))])


def conclude_reproduction(result: ArmResult) -> Reproduced:
    if not result.done:
        raise RunError(f"every run failed: {result.runs[0].error}")
    plan = result.arm.experiment.plan
    folders = {run.seed: folder for run, folder in result.done}
    seeds = [
        SeedResult(run, read_history(folder), run.others["long"]["highest_score"])
        for run, folder in result.done
    ]
    best = max((seed.run for seed in seeds), key=lambda run: run.expectation or 0)
    drawn = next((seed.run for seed in seeds if is_like_the_papers_run(seed)), best)
    return Reproduced(
        breeding=str(plan.breeding),
        engine=plan.engine,
        claims=judge_claims(seeds, len(result.runs)),
        unsolved=[run.seed for run in result.runs if not run.solved_generation],
        all_at_once=tally(is_like_the_papers_run, seeds, len(result.runs)),
        figures_seed=drawn.seed,
        figures_dir=folders[drawn.seed],
        seed=best.seed,
        run_dir=folders[best.seed],
        mean_score=best.others["long"]["mean_score"],
        median_score=best.others["long"]["median_score"],
    )
