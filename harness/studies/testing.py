"""The tests on which a study scores its champions."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from harness.config.game_options import with_options
from harness.core.game import Game, Mark, Summary
from harness.core.holdout import MAX_EPISODES, STANDARD_EPISODES, Holdout
from harness.core.network import Network
from harness.errors import InputError, require_between
from harness.files.reading import plain
from harness.games import world

MAX_TESTS = 50

# All that is played: the game's keys, the scenarios' keys and `episodes`. It is plain data, so that
# each result can record it, and it says nothing of sensors, so that unlike players can share it.
Test = dict[str, Any]
TestChanges = Mapping[str, Any]  # to a game's standard test, as the user gives them


def new_test(game: Game, changes: TestChanges) -> Test:
    """The game's standard test with these changes."""
    keys = plain(changes)
    episodes = keys.pop("episodes", STANDARD_EPISODES)
    if type(episodes) is not int or not 1 <= episodes <= MAX_EPISODES:
        raise InputError(f"episodes is {episodes}; give from 1 to {MAX_EPISODES:,}")
    changed, options = with_options(game, keys)
    if changed.title != game.title:
        raise InputError(f"these networks play {game.title}, and not {changed.title}")
    wiring = {key: value for key, value in changes.items() if key in game.keys_marked(Mark.WIRING)}
    return _as_test(Holdout(changed, options, episodes)) | wiring


def _as_test(holdout: Holdout) -> Test:
    """All that tells one test from another, as keys of the game and of its scenarios."""
    kinds = holdout.game.unseen(holdout.options, holdout.length)
    first, *others = (kind.model_dump(mode="json", exclude_defaults=True) for kind in kinds)
    common = {
        key: value
        for key, value in first.items()
        if all(other.get(key) == value for other in others)
    }
    given = kinds[0].model_dump(mode="json", include=set(holdout.options))
    return {**world(holdout.game), **common, **given, "episodes": holdout.episodes}


def swept_tests(game: Game, sweeps: Sequence[Mapping[str, Any]]) -> list[TestChanges]:
    """The combinations of each sweep, in which a key has one value or a list of them to try."""
    tests: list[TestChanges] = []
    for sweep in sweeps:
        for key in sweep:
            if key in game.keys_marked(Mark.WIRING):
                raise InputError(f"test: {key} belongs to a network, not to the game; use --set")
        axes = {key: _alternatives(game, key, value) for key, value in sweep.items()}
        count = math.prod(map(len, axes.values()))
        require_between("the number of tests", count and len(tests) + count, 1, MAX_TESTS)
        tests += [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    return tests


def _alternatives(game: Game, key: str, given: object) -> list[object]:
    """A list is one value where the key takes just such a list, as a range's two ends are."""
    if not isinstance(given, list):
        return [given]
    try:
        new_test(game, {key: given})
    except InputError:
        return given
    return [given]


def holdout_of(test: Test, game: Game) -> Holdout:
    """The test for a player that is wired to `game`, and keeps its sensors."""
    changes = {key: value for key, value in test.items() if key != "episodes"}
    changed, options = with_options(game, plain(changes))
    return Holdout(changed, options, test["episodes"])


def on_own_game(test: Test, game: Game) -> Test:
    """The same test, but in the world that an arm trained in."""
    return test | world(game)


def blank_summary(test: Test, game: Game) -> Summary:
    """What a test reports, from one quick episode, so that a mistake shows before training."""
    blank = Network.blank(len(game.sensors), len(game.output_names))
    return replace(holdout_of(test, game), episodes=1).summary(blank)


def names_of(changes: Sequence[TestChanges], tests: Sequence[Test]) -> list[str]:
    """Each test by those of its changes that set it apart. A single test needs no name."""
    if len(tests) == 1:
        return [""]
    common = {key for key in tests[0] if all(test.get(key) == tests[0][key] for test in tests)}
    common |= {
        key for key in changes[0] if all(given.get(key) == changes[0][key] for given in changes)
    }
    names = []
    for given in changes:
        settings = [f"{key}={given[key]}".replace(" ", "") for key in given if key not in common]
        names.append(", ".join(settings) or "the standard test")
    return names
