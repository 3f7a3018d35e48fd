"""A game's untrained players, on the tests that a study's champions take."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from harness.core.game import Game, Summary
from harness.errors import InputError
from harness.optional.baselines.players import has_players, players_of
from harness.studies.batch import run_all
from harness.studies.design import Design
from harness.studies.jobs import Runner
from harness.studies.results import BaselineResult
from harness.studies.testing import Test, holdout_of


def require_baselines(design: Design) -> None:
    """Refuses a study that asks for them, if none of its games has any."""
    if not any(has_players(arm.experiment.game) for arm in design.arms):
        raise InputError(f"baselines: {design.arms[0].game} has none; remove the key")


def score_baselines(
    design: Design, tests: Mapping[str, Sequence[Test]], runner: Runner
) -> list[BaselineResult]:
    """Each untrained player's scores. `tests` has each game's tests, by the game's name."""
    results = []
    for name, arms in design.games.items():
        game = arms[0].experiment.game
        work = [partial(runner.local.call, _score, game, test) for test in tests[name]]
        by_test = run_all(work, runner.local, None)
        for player in by_test[0]:
            summaries, notes = zip(*(scores[player] for scores in by_test), strict=True)
            results.append(BaselineResult(player, name, summaries, notes))
    return results


def _score(game: Game, test: Test) -> dict[str, tuple[Summary, str]]:
    holdout = holdout_of(test, game)
    return {
        player.name: (replace(holdout, game=player.game).summary(player.policy), player.note)
        for player in players_of(holdout.game)
    }
