"""A game's untrained players, on the tests that a study's champions take."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

from harness.core.extras import HasBaselines
from harness.core.game import Game, Summary
from harness.studies.batch import run_all
from harness.studies.design import Design
from harness.studies.jobs import Runner
from harness.studies.testing import Test, holdout_of


@dataclass(frozen=True)
class BaselineResult:
    """One player's summary of each test, and the game's note on how it played each."""

    name: str
    game: str
    summaries: Sequence[Summary]
    notes: Sequence[str]


def score_baselines(
    design: Design, tests: Mapping[str, Sequence[Test]], runner: Runner
) -> list[BaselineResult]:
    """`tests` are each game's."""
    results = []
    for name, arms in design.games.items() if design.baselines else ():
        game = arms[0].experiment.game
        work = [partial(runner.local.call, _score, game, test) for test in tests[name]]
        by_test = run_all(work, runner.local, None)
        for player in by_test[0]:
            summaries, notes = zip(*(scores[player] for scores in by_test), strict=True)
            results.append(BaselineResult(player, name, summaries, notes))
    return results


def _score(game: Game, test: Test) -> dict[str, tuple[Summary, str]]:
    holdout = holdout_of(test, game)
    if not isinstance(holdout.game, HasBaselines):
        return {}
    return {
        player.name: (replace(holdout, game=player.game).summary(player.policy), player.note)
        for player in holdout.game.baselines()
    }
