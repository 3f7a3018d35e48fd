"""The paper's experiment over many seeds, set beside the paper's claims."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from harness.config.loading import load_experiment, options_layer
from harness.core.holdout import Holdout
from harness.errors import RunError
from harness.runs.history import read_history
from harness.studies.claims import LONG_GAME, SeedResult, Verdict, judge_claims
from harness.studies.design import Arm, Design, Seeds, seed_range, standard_holdouts
from harness.studies.study import ArmResult

TEST_COURSES = 20


@dataclass(frozen=True)
class Reproduced:
    claims: Sequence[Verdict]
    unsolved: Sequence[int]
    seed: int  # this and the rest are the champion's
    run_dir: Path
    mean_score: float
    median_score: float


def design_reproduction(given: Seeds, engine: str | None) -> Design:
    paper = load_experiment("paper", options_layer({}, engine=engine))
    holdouts = standard_holdouts(paper.game, paper.game)
    holdouts["long"] = Holdout(paper.game, {}, TEST_COURSES, length=LONG_GAME + 1)
    seeds = seed_range(given)
    return Design("reproduction", "reproduce", [Arm("paper", paper, seeds, holdouts, len(seeds))])


def conclude_reproduction(result: ArmResult) -> Reproduced:
    if not result.done:
        raise RunError(f"every run failed: {result.runs[0].error}")
    seeds = [
        SeedResult(run, read_history(folder), run.others["long"]["highest_score"])
        for run, folder in result.done
    ]
    best, folder = max(result.done, key=lambda each: each[0].expectation or 0)
    return Reproduced(
        claims=judge_claims(seeds, len(result.runs)),
        unsolved=[run.seed for run in result.runs if not run.solved_generation],
        seed=best.seed,
        run_dir=folder,
        mean_score=best.others["long"]["mean_score"],
        median_score=best.others["long"]["median_score"],
    )
