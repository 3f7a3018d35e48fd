"""Verdicts from the search, and odds from its Markov chain."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np

from harness.core.network import Network
from harness.core.policy import Policy
from harness.core.proof import Defeat, NoProofError, Progress, Proof
from harness.core.tape import Ints
from harness.games.flappy.flight import Conditions
from harness.games.flappy.rules import Course, start, step
from harness.games.flappy.search import Search

MAX_WORK = 20_000  # connections, which at this size take minutes
MAX_SPOKEN_TOPS = 30


def find_killer(conditions: Conditions, policy: Policy, choice: int) -> list[int] | None:
    """Some tops that kill the bird, picked by `choice`. None proves that there are none.

    Any killer will do, so it first searches among a few tops, which is far quicker.
    """
    tops = _tops(conditions)
    generator = np.random.default_rng(choice)
    for size in (6, 16, 48, len(tops)):
        some = np.union1d(tops[[0, -1]], generator.permutation(tops)[:size])
        search = _search(conditions, policy, some)
        for wave in search.waves():
            killer = search.killer(wave, choice)
            if killer:
                return killer
    return None


def prove(
    conditions: Conditions,
    assumptions: Mapping[str, object],
    policy: Policy,
    progress: Progress | None,
) -> Proof:
    """Searches every state that the bird can reach, and gives a mortal one its odds.

    `assumptions` are the keys of the game that the proof rests on.
    """
    search = _search(conditions, policy, _tops(conditions))
    waves = []
    for wave in search.waves():
        waves.append(wave)
        if progress:
            progress(wave.first + len(wave.successors), len(search.origins))
    proof = Proof(assumptions, len(search.origins), conditions=_in_words(conditions, assumptions))
    killer = next(filter(None, map(search.killer, waves)), None)
    if killer is None:
        return proof

    from harness.games.flappy.chain import Chain

    first_top, _ = conditions.top_range
    chain = Chain(np.concatenate([wave.successors for wave in waves]), first_top)
    return replace(
        proof, killer=killer, defeat=_defeat(str(assumptions["course"]), killer), odds=chain
    )


def _in_words(conditions: Conditions, assumptions: Mapping[str, object]) -> str:
    course = conditions.course
    low, high = conditions.top_range
    words = (
        f"pipes {_spacing(course)} pixels apart, with openings {course.opening} pixels high "
        f"that start {low} to {high} pixels below the top of the screen"
    )
    if assumptions.keys() & {"gravity", "flap_power"}:
        words += f", a gravity of {course.gravity} and a flap power of {course.flap_power}"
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


def _defeat(course: str, killer: Sequence[int]) -> Defeat:
    tops = [str(top) for top in killer]
    spoken = ", ".join(tops[:MAX_SPOKEN_TOPS])
    if len(tops) > MAX_SPOKEN_TOPS:
        spoken += ", …"
    opening = f"Its shortest killer is {len(tops)} pipes whose gaps start"
    if len(tops) == 1:
        opening = "The very first pipe kills it, if that pipe's gap starts"
    return Defeat(
        scenario={"gaps": killer},
        options=["--course", course, "--gaps", ",".join(tops)],
        phrase=f"gaps with their tops at {', '.join(tops)} pixels",
        sentence=f"{opening} {spoken} pixels from the top of the screen.",
    )


def _tops(conditions: Conditions) -> Ints:
    low, high = conditions.top_range
    return np.arange(low, high + 1)


def _search(conditions: Conditions, policy: Policy, tops: Ints) -> Search:
    """A search that has not begun. A policy that the method does not cover is refused."""
    if not isinstance(policy, Network):
        raise NoProofError(
            "it needs a network of the usual nodes, not a function or one that sees past frames"
        )
    if policy.recurrent:
        raise NoProofError("a recurrent network has a memory, so its states cannot be listed")
    inputs = conditions.inputs
    for sensor, label in zip(inputs.sensors, inputs.labels, strict=True):
        if "following_top" in replace(inputs, sensors=(sensor,)).program.reads:
            raise NoProofError(f"the sensor {label} sees beyond the next pipe")
    work = policy.work
    if work > MAX_WORK:
        raise NoProofError(
            f"the network costs as much as {work:,} connections, over the limit of {MAX_WORK:,}"
        )
    return Search(
        policy, conditions.course, tops, inputs.program, conditions.rule, conditions.threshold
    )
