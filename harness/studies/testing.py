"""The tests on which a study scores its champions."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

from harness.core.game import Game, Summary
from harness.core.holdout import MAX_EPISODES, STANDARD_EPISODES, Holdout
from harness.core.network import Network
from harness.errors import InputError, require_between
from harness.files.reading import plain

MAX_TESTS = 50

# All that is played: the game's keys, the scenarios' keys and `episodes`. It is plain data, so that
# each result can record it, and it says nothing of sensors, so that unlike players can share it.
Test = dict[str, Any]


def new_test(
    game: Game,
    changes: Mapping[str, object],
    episodes: int = STANDARD_EPISODES,
    length: int | None = None,
) -> Test:
    """The game's standard test with these changes. `length` is a score at which play stops."""
    changed, options = game.with_options(plain(changes))
    if changed.title != game.title:
        raise InputError(f"these networks play {game.title}, and not {changed.title}")
    wiring = {key: value for key, value in changes.items() if key in game.network_keys}
    return Holdout(changed, options, episodes, length=length).as_data() | wiring


def swept_tests(game: Game, given: Mapping[str, Any]) -> list[Test]:
    """A test for each combination. A key has one value, or a list of them to try."""
    for key in given:
        if key in game.network_keys:
            raise InputError(f"test: {key} belongs to a network, not to the game; use --set")
    axes = {key: _alternatives(game, key, value) for key, value in given.items()}
    require_between("the number of tests", math.prod(map(len, axes.values())), 1, MAX_TESTS)
    tests: list[Test] = []
    for values in product(*axes.values()):
        changes = dict(zip(axes, values, strict=True))
        episodes = changes.pop("episodes", STANDARD_EPISODES)
        if type(episodes) is not int or not 1 <= episodes <= MAX_EPISODES:
            raise InputError(f"test: episodes is {episodes}; give from 1 to {MAX_EPISODES:,}")
        try:
            test = new_test(game, changes, episodes)
        except InputError as error:
            raise InputError(f"test: {error}") from None
        if test not in tests:
            tests.append(test)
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
    changed, options = game.with_options(plain(changes))
    return Holdout(changed, options, test["episodes"])


def on_own_game(test: Test, game: Game) -> Test:
    """The same test, but in the world that an arm trained in."""
    return test | game.world


def blank_summary(test: Test, game: Game) -> Summary:
    """What a test reports, from one quick episode, so that a mistake shows before training."""
    blank = Network.blank(len(game.sensors), len(game.output_names))
    return replace(holdout_of(test, game), episodes=1).summary(blank)


def names_of(tests: Sequence[Test]) -> list[str]:
    """Each test by the keys in which the tests differ. A single test needs no name."""
    keys = dict.fromkeys(key for test in tests for key in test)
    varying = [key for key in keys if any(test.get(key) != tests[0].get(key) for test in tests)]
    names = []
    for test in tests:
        settings = [f"{key}={_text(test.get(key))}" for key in varying]
        names.append(", ".join(settings))
    return names


def _text(value: object) -> str:
    return "default" if value is None else str(value).replace(" ", "")
