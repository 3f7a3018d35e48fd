"""The `fast` engine: the rules and the network in one compiled loop."""

from collections.abc import Sequence

import numpy as np

from harness.core.formula import Program, Rows, sensor_count
from harness.core.jit import allow_interrupt, compiled
from harness.core.network import Network
from harness.core.tape import Floats, Ints, run_tape
from harness.games.flappy.flight import BATCH, SPARE_TOPS, Flight, Outcome, Tops
from harness.games.flappy.rules import NOTHING, Course, State, look, start, step
from harness.games.flappy.sensors import sense
from harness.games.flappy.stepping import flatten, unflatten

MAX_DRAWN = 1_000_000  # tops kept in memory at once


class FastEngine:
    """Plays any number of networks through the same flights."""

    def __init__(
        self,
        flights: Sequence[Flight],
        course: Course,
        top_range: tuple[int, int],
        sensors: Program,
        threshold: float,
    ) -> None:
        self.flights, self.course, self.top_range = flights, course, top_range
        self.sensors, self.threshold = sensors, threshold
        # Short flights have their tops drawn once, and share one call into compiled code.
        longest = min(BATCH - SPARE_TOPS, MAX_DRAWN // max(1, len(flights)))
        self.is_short = [bool(flight.gaps) or flight.length <= longest for flight in flights]
        short = [
            flight for flight, is_short in zip(flights, self.is_short, strict=True) if is_short
        ]
        tops = [Tops(each, *top_range).batch()[: each.length + SPARE_TOPS].copy() for each in short]
        self.tops = np.concatenate([np.empty(0, np.int64), *tops])
        self.starts = np.cumsum([0, *map(len, tops)])
        self.goals = np.array([flight.goal for flight in short], np.int64).reshape(-1, 2)
        self.rows = np.empty((len(short), 7), np.int64)

    def play(self, network: Network) -> list[Outcome]:
        bird = (
            self.sensors.rows,
            self.sensors.blank_work(),
            self.threshold,
            network.tape,
            network.blank_values(),
        )
        flights = (self.rows, self.tops, self.starts, self.goals, *self.course)
        _fly_each(*flights, *bird)
        short = (
            Outcome(score, frames, hit != NOTHING, pipes, y, top, self.course.opening, flaps)
            for score, frames, hit, pipes, y, top, flaps in self.rows.tolist()
        )
        return [
            next(short) if is_short else self._fly_long(network, flight)
            for flight, is_short in zip(self.flights, self.is_short, strict=True)
        ]

    def _fly_long(self, network: Network, flight: Flight) -> Outcome:
        """Feeds tops a batch at a time, which keeps memory constant."""
        source = Tops(flight, *self.top_range)
        tops = source.batch()
        packed = np.array(flatten(start(self.course, tuple(tops[:3].tolist()))))
        bird = (
            self.sensors.rows,
            self.sensors.blank_work(),
            self.threshold,
            network.tape,
            network.blank_values(),
        )
        frames, flaps, over, tops = 0, 0, False, tops[3:]
        while not over:
            part = (packed, tops, *flight.goal, *self.course)
            flown, flapped, over, died = _fly_on(*part, *bird)
            frames, flaps, tops = frames + flown, flaps + flapped, source.batch()
        state = unflatten(packed.tolist())
        place = (state.y, look(state).top, self.course.opening)
        return Outcome(state.score, frames, died, flight.length, *place, flaps)


@compiled
def _fly(
    state: State,
    tops: Ints,
    goal: tuple[int, int],
    course: Course,
    sensors: Rows,
    work: Floats,
    threshold: float,
    tape: Floats,
    values: Floats,
) -> tuple[State, int, int, bool]:
    """Plays until the flight is over or `tops` is used up, and says which. Not for Python."""
    first, frames, flaps, output = state.placed, 0, 0, sensor_count(sensors)
    while state.placed - first < len(tops):
        sense(look(state), sensors, work, values)
        run_tape(tape, values, 1)
        flap = values[output] >= threshold
        state = step(state, flap, course, tops[state.placed - first])
        frames, flaps = frames + 1, flaps + flap
        if state.hit != NOTHING or (state.score >= goal[0] and state.behind >= goal[1]):
            return state, frames, flaps, True
        if frames % 32 == 0:
            allow_interrupt()
    return state, frames, flaps, False


@compiled
def _fly_on(
    packed: Floats,
    tops: Ints,
    score: int,
    behind: int,
    spacing: float,
    reuse_offset: float,
    opening: int,
    sensors: Rows,
    work: Floats,
    threshold: float,
    tape: Floats,
    values: Floats,
) -> tuple[int, int, bool, bool]:
    course, goal = Course(spacing, reuse_offset, opening), (score, behind)
    state = unflatten(packed)
    state, frames, flaps, over = _fly(
        state, tops, goal, course, sensors, work, threshold, tape, values
    )
    for index, value in enumerate(flatten(state)):
        packed[index] = value
    return frames, flaps, over, state.hit != NOTHING


@compiled
def _fly_each(
    rows: Ints,
    tops: Ints,
    starts: Ints,
    goals: Ints,
    spacing: float,
    reuse_offset: float,
    opening: int,
    sensors: Rows,
    work: Floats,
    threshold: float,
    tape: Floats,
    values: Floats,
) -> None:
    course = Course(spacing, reuse_offset, opening)
    for flight in range(len(goals)):
        own = tops[starts[flight] : starts[flight + 1]]
        goal = (goals[flight, 0], goals[flight, 1])
        values[:] = 0.0
        state = start(course, (own[0], own[1], own[2]))
        state, frames, flaps, _ = _fly(
            state, own[3:], goal, course, sensors, work, threshold, tape, values
        )
        row = (state.score, frames, state.hit, goal[0], state.y, look(state).top, flaps)
        for column in range(7):
            rows[flight, column] = row[column]
