"""Verdicts from the search, and odds from its Markov chain."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from harness.core.network import Network
from harness.core.policy import Policy
from harness.core.proof import Defeat, NoProofError, Progress, Proof
from harness.core.tape import Ints
from harness.games.flappy.rules import Course, start, step
from harness.games.flappy.search import Search

if TYPE_CHECKING:
    from harness.games.flappy.game import Flappy

MAX_WORK = 20_000  # connections, which at this size take minutes
MAX_SPOKEN_TOPS = 30


def find_killer(game: "Flappy", policy: Policy, choice: int) -> list[int] | None:
    """Some tops that kill the bird, picked by `choice`. None proves that there are none.

    Any killer will do, so it first searches among a few tops, which is far quicker.
    """
    tops = _tops(game)
    generator = np.random.default_rng(choice)
    for size in (6, 16, 48, len(tops)):
        some = np.union1d(tops[[0, -1]], generator.permutation(tops)[:size])
        search = _search(game, policy, some)
        for wave in search.waves():
            killer = search.killer(wave, choice)
            if killer:
                return killer
    return None


def prove(game: "Flappy", policy: Policy, progress: Progress | None) -> Proof:
    """Searches every state that the bird can reach, and gives a mortal one its odds."""
    search = _search(game, policy, _tops(game))
    waves = []
    for wave in search.waves():
        waves.append(wave)
        if progress:
            progress(wave.first + len(wave.successors), len(search.origins))
    assumptions = {"course": game.course, "opening": game.opening, "tops": list(game.top_range)}
    stored = game.as_data()  # which has these two only if they have been changed
    assumptions |= {key: stored[key] for key in ("gravity", "flap_power") if key in stored}
    proof = Proof(assumptions, len(search.origins), conditions=_conditions(game, assumptions))
    killer = next(filter(None, map(search.killer, waves)), None)
    if killer is None:
        return proof

    from harness.games.flappy.chain import Chain

    first_top, _ = game.top_range
    chain = Chain(np.concatenate([wave.successors for wave in waves]), first_top)
    return replace(proof, killer=killer, defeat=_defeat(game, killer), odds=chain)


def _conditions(game: "Flappy", assumptions: Mapping[str, object]) -> str:
    low, high = game.top_range
    words = (
        f"pipes {_spacing(game.layout)} pixels apart, with openings {game.opening} pixels high "
        f"that start {low} to {high} pixels below the top of the screen"
    )
    if assumptions.keys() & {"gravity", "flap_power"}:
        words += f", a gravity of {game.gravity} and a flap power of {game.flap_power}"
    return words


@cache
def _spacing(course: Course) -> str:
    """PLE puts a pipe back at a fixed place, so later ones are not as far apart as the first."""
    state = start(course, (0, 0, 0))
    distances = set()
    while state.placed < 30:
        state = step(state, False, course, 0)
        distances |= {right - left for left, right in pairwise(state.xs)}
    return f"{min(distances):.0f} to {max(distances):.0f}"


def _defeat(game: "Flappy", killer: Sequence[int]) -> Defeat:
    tops = [str(top) for top in killer]
    spoken = ", ".join(tops[:MAX_SPOKEN_TOPS])
    if len(tops) > MAX_SPOKEN_TOPS:
        spoken += ", …"
    opening = f"Its shortest killer is {len(tops)} pipes whose gaps start"
    if len(tops) == 1:
        opening = "The very first pipe kills it, if that pipe's gap starts"
    return Defeat(
        scenario={"gaps": killer},
        options=["--course", game.course, "--gaps", ",".join(tops)],
        phrase=f"gaps with their tops at {', '.join(tops)} pixels",
        sentence=f"{opening} {spoken} pixels from the top of the screen.",
    )


def _tops(game: "Flappy") -> Ints:
    low, high = game.top_range
    return np.arange(low, high + 1)


def _search(game: "Flappy", policy: Policy, tops: Ints) -> Search:
    """A search that has not begun. A policy that the method does not cover is refused."""
    if not isinstance(policy, Network):
        raise NoProofError(
            "it needs a network of the usual nodes, not a function or one that sees past frames"
        )
    if policy.recurrent:
        raise NoProofError("a recurrent network has a memory, so its states cannot be listed")
    for sensor, label in zip(game.sensors, game.labels, strict=True):
        if "following_top" in game.model_copy(update={"sensors": (sensor,)}).program.reads:
            raise NoProofError(f"the sensor {label} sees beyond the next pipe")
    work = policy.work
    if work > MAX_WORK:
        raise NoProofError(
            f"the network costs as much as {work:,} connections, over the limit of {MAX_WORK:,}"
        )
    return Search(policy, game.layout, tops, game.program, game.rule, game.threshold)
