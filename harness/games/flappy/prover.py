"""Verdicts from the search, and odds from its Markov chain."""

from typing import TYPE_CHECKING

import numpy as np

from harness.core.network import Network
from harness.core.policy import Policy
from harness.core.proof import NoProofError, Progress, Proof
from harness.core.tape import Ints
from harness.games.flappy.search import Search

if TYPE_CHECKING:
    from harness.games.flappy.game import Flappy

MAX_WORK = 20_000  # connections, which at this size take minutes


def find_killer(game: "Flappy", policy: Policy, choice: int) -> list[int] | None:
    """Any killer will do, so it first searches among a few tops, which is far quicker."""
    tops, generator = _tops(game), np.random.default_rng(choice)
    for size in (6, 16, 48, len(tops)):
        some = np.union1d(tops[[0, -1]], generator.permutation(tops)[:size])
        search = _search(game, policy, some)
        for layer in search.layers():
            if killer := search.killer(layer, choice):
                return killer
    return None


def prove(game: "Flappy", policy: Policy, progress: Progress | None) -> Proof:
    search = _search(game, policy, _tops(game))
    layers = []
    for layer in search.layers():
        layers.append(layer)
        if progress:
            progress(layer.first + len(layer.successors), len(search.origins))
    assumptions = {"course": game.course, "opening": game.opening, "tops": list(game.top_range)}
    killer = next(filter(None, map(search.killer, layers)), None)
    if killer is None:
        return Proof(assumptions, len(search.origins))

    from harness.games.flappy.chain import Chain

    chain = Chain(np.concatenate([layer.successors for layer in layers]), game.top_range[0])
    return Proof(assumptions, len(search.origins), killer, chain)


def _tops(game: "Flappy") -> Ints:
    return np.arange(game.top_range[0], game.top_range[1] + 1)


def _search(game: "Flappy", policy: Policy, tops: Ints) -> Search:
    if not isinstance(policy, Network):
        raise NoProofError(
            "it needs a network of the usual nodes, not a function or one that sees past frames"
        )
    if policy.recurrent:
        raise NoProofError("a recurrent network has a memory, so its states cannot be listed")
    for sensor, label in zip(game.sensors, game.labels, strict=True):
        if "following_top" in game.model_copy(update={"sensors": (sensor,)}).program.reads:
            raise NoProofError(f"the sensor {label} sees beyond the next pipe")
    if (work := policy.work) > MAX_WORK:
        raise NoProofError(
            f"the network costs as much as {work:,} connections, over the limit of {MAX_WORK:,}"
        )
    return Search(policy, game.layout, tops, game.program, game.threshold)
