"""The `fast` engine: the rules and the network in one compiled loop."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from harness.core.formula import Program, Rows, sensor_count
from harness.core.jit import allow_interrupt, compiled
from harness.core.network import Network
from harness.core.tape import Floats, Ints, run_tape
from harness.games.flappy.deciding import flaps, outputs_for
from harness.games.flappy.flight import BATCH, SPARE_TOPS, Conditions, Flight, Outcome, Tops
from harness.games.flappy.rules import NOTHING, Course, look, start, step
from harness.games.flappy.sensors import sense
from harness.games.flappy.stepping import FLAT_SIZE, store, unflatten

MAX_DRAWN = 1_000_000  # tops kept in memory at once
NO_TRAIL = np.empty((0, FLAT_SIZE))
# Compiled code fills in a row for each flight, and these are its columns.
SCORE, FRAMES, HIT, PIPES, Y, GAP_TOP, OPENING, FLAPS, OVER = range(9)
# A network at its sensors: their rows and work array, how it decides, its tape and values.
Bird = tuple[Rows, Floats, int, float, Floats, Floats]


class FastEngine:
    """Plays any number of networks through the same flights."""

    def __init__(self, conditions: Conditions, flights: Sequence[Flight]) -> None:
        self.conditions = conditions
        self.flights = flights
        self.sensors = conditions.inputs.program
        self.course = conditions.course[:]  # compiled code takes a plain tuple more quickly
        self.paused = np.empty(FLAT_SIZE)  # the state of a long flight, between batches
        # Short flights have their tops drawn once, and share one call into compiled code.
        longest = min(BATCH - SPARE_TOPS, MAX_DRAWN // max(1, len(flights)))
        self.is_short = [bool(flight.gaps) or flight.length <= longest for flight in flights]
        short = [*compress(flights, self.is_short)]
        batches = (
            Tops(flight, *conditions.top_range).batch()[: flight.length + SPARE_TOPS]
            for flight in short
        )
        tops = [batch.copy() for batch in batches]
        self.tops = np.concatenate([np.empty(0, np.int64), *tops])
        self.ends = np.cumsum([*map(len, tops)], dtype=np.int64)
        self.goals = np.array([flight.goal for flight in short], np.int64).reshape(-1, 2)

    def __call__(self, networks: Sequence[Network]) -> list[list[Outcome]]:
        return [self._play(network) for network in networks]

    def _play(self, network: Network) -> list[Outcome]:
        bird = _bird(self.conditions, self.sensors, network)
        rows = np.zeros((len(self.goals), OVER + 1), np.int64)
        _fly(rows, self.paused, self.tops, self.ends, self.goals, self.course, bird, NO_TRAIL)
        short = iter(rows.tolist())
        flown = [
            next(short) if is_short else self._fly_long(flight, bird)
            for flight, is_short in zip(self.flights, self.is_short, strict=True)
        ]
        return _outcomes(flown)

    def _fly_long(self, flight: Flight, bird: Bird) -> list[int]:
        """Feeds tops a batch at a time, which keeps memory constant."""
        source = Tops(flight, *self.conditions.top_range)
        row = np.zeros((1, OVER + 1), np.int64)
        ends = np.array([BATCH], np.int64)
        goals = np.array([flight.goal], np.int64)
        while not row[0, OVER]:
            _fly(row, self.paused, source.batch(), ends, goals, self.course, bird, NO_TRAIL)
        return [*row[0].tolist()]


def follow(
    conditions: Conditions, flight: Flight, network: Network, frames: int
) -> tuple[Floats, Outcome]:
    """Plays for up to so many frames, within one batch of tops. Returns every flat state too."""
    row = np.zeros((1, OVER + 1), np.int64)
    tops = Tops(flight, *conditions.top_range).batch()
    ends = np.array([len(tops)], np.int64)
    goals = np.array([flight.goal], np.int64)
    trail = np.empty((frames + 1, FLAT_SIZE))
    bird = _bird(conditions, conditions.inputs.program, network)
    _fly(row, np.empty(FLAT_SIZE), tops, ends, goals, conditions.course[:], bird, trail)
    [outcome] = _outcomes(row.tolist())
    return trail[: outcome.frames + 1], outcome


def _bird(conditions: Conditions, sensors: Program, network: Network) -> Bird:
    work = sensors.blank_work()
    return (
        sensors.rows,
        work,
        conditions.rule,
        conditions.threshold,
        network.tape,
        network.blank_values(),
    )


def _outcomes(rows: Sequence[Sequence[int]]) -> list[Outcome]:
    return [Outcome(row[SCORE], row[FRAMES], row[HIT] != NOTHING, *row[PIPES:OVER]) for row in rows]


@compiled
def _fly(
    rows: Ints,
    paused: Floats,
    tops: Ints,
    ends: Ints,
    goals: Ints,
    layout: tuple[float, float, int, int, int],
    bird: Bird,
    trail: Floats,
) -> None:
    """Plays each flight until it is over or out of tops. One already begun is in `paused`.

    With a `trail`, it notes each frame's state there, and plays only until that is full.
    """
    sensors, work, rule, threshold, tape, values = bird
    course = Course(*layout)
    output = sensor_count(sensors)
    last_output = output + outputs_for(rule) - 1
    for flight, (score, behind) in enumerate(goals):
        own = tops[ends[flight - 1] if flight else 0 : ends[flight]]
        frames = rows[flight, FRAMES]
        flap_count = rows[flight, FLAPS]
        over = False
        state = unflatten(paused) if frames else start(course, (own[0], own[1], own[2]))
        first = state.placed if frames else 0
        if not frames:
            values[:] = 0.0
        while not over and state.placed - first < len(own):
            if len(trail):
                if frames == len(trail) - 1:
                    break
                store(state, trail[frames])
            sense(look(state), sensors, work, values)
            run_tape(tape, values, 1)
            flap = flaps(rule, threshold, values[output], values[last_output])
            state = step(state, flap, course, own[state.placed - first])
            frames = frames + 1
            flap_count = flap_count + flap
            over = state.hit != NOTHING or (state.score >= score and state.behind >= behind)
            if frames % 32 == 0:
                allow_interrupt()
        place = state.y, look(state).top, course.opening
        for column, count in enumerate((state.score, frames, state.hit, score, *place, flap_count)):
            rows[flight, column] = count
        rows[flight, OVER] = over
        store(state, trail[frames] if len(trail) else paused)
