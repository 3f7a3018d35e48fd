"""The `fast` engine: the rules and the network in one compiled loop."""

from collections.abc import Iterator, Sequence

import numpy as np

from harness.games.flappy.flight import Flight, Outcome
from harness.games.flappy.rules import NOTHING, Course, State, look, start, step
from harness.games.flappy.sensors import Ints, flaps, sensor_codes
from harness.jit import compiled
from harness.networks.network import Network
from harness.networks.tape import Floats


class FastEngine:
    """Plays any number of networks through the same flights."""

    def __init__(
        self,
        flights: Sequence[Flight],
        course: Course,
        top_range: tuple[int, int],
        sensors: Sequence[str],
        threshold: float,
    ) -> None:
        self.flights, self.course, self.top_range = flights, course, top_range
        self.sensors, self.threshold = sensor_codes(sensors), threshold
        # Listed flights are short, so they share one call into compiled code.
        listed = [flight for flight in flights if flight.gaps]
        tops = [next(flight.tops(*top_range)) for flight in listed]
        self.tops = np.concatenate([np.empty(0, np.int64), *tops])
        self.starts = np.cumsum([0, *map(len, tops)])
        self.goals = np.array([flight.goal for flight in listed], np.int64).reshape(-1, 2)

    def play(self, network: Network) -> list[Outcome]:
        bird = (self.sensors, self.threshold, network.tape, network.blank_values())
        flights = (self.tops, self.starts, self.goals, *self.course)
        rows = _fly_each(*flights, *bird).tolist()
        listed = (
            Outcome(score, frames, hit != NOTHING, pipes, y, top, self.course.opening)
            for score, frames, hit, pipes, y, top in rows
        )
        return [
            next(listed) if flight.gaps else self._fly_random(network, flight)
            for flight in self.flights
        ]

    def _fly_random(self, network: Network, flight: Flight) -> Outcome:
        """Feeds tops a batch at a time, which keeps memory constant and Ctrl-C working."""
        batches: Iterator[Ints] = flight.tops(*self.top_range)
        tops = next(batches)
        state, frames = start(self.course, tuple(tops[:3].tolist())), 0
        bird = (self.sensors, self.threshold, network.tape, network.blank_values())
        tops = tops[3:]
        while True:
            state, flown, over = _fly(state, tops, flight.goal, self.course, *bird)
            frames += flown
            if over:
                break
            tops = next(batches)
        died, top = state.hit != NOTHING, look(state).top
        return Outcome(state.score, frames, died, flight.length, state.y, top, self.course.opening)


@compiled
def _fly(
    state: State,
    tops: Ints,
    goal: tuple[int, int],
    course: Course,
    sensors: Ints,
    threshold: float,
    tape: Floats,
    values: Floats,
) -> tuple[State, int, bool]:
    """Plays until the flight is over or `tops` is used up, and says which."""
    first, frames = state.placed, 0
    while state.placed - first < len(tops):
        flap = flaps(look(state), course.opening, sensors, threshold, tape, values)
        state = step(state, flap, course, tops[state.placed - first])
        frames += 1
        if state.hit != NOTHING or (state.score >= goal[0] and state.behind >= goal[1]):
            return state, frames, True
    return state, frames, False


@compiled
def _fly_each(
    tops: Ints,
    starts: Ints,
    goals: Ints,
    spacing: float,
    reuse_offset: float,
    opening: int,
    sensors: Ints,
    threshold: float,
    tape: Floats,
    values: Floats,
) -> Ints:
    course = Course(spacing, reuse_offset, opening)
    rows = np.empty((len(goals), 6), np.int64)
    for flight in range(len(goals)):
        own = tops[starts[flight] : starts[flight + 1]]
        goal = (goals[flight, 0], goals[flight, 1])
        values[:] = 0.0
        state = start(course, (own[0], own[1], own[2]))
        state, frames, _ = _fly(state, own[3:], goal, course, sensors, threshold, tape, values)
        row = (state.score, frames, state.hit, goal[0], state.y, look(state).top)
        for column in range(6):
            rows[flight, column] = row[column]
    return rows
