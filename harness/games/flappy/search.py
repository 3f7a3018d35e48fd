"""Every state that a memoryless network can reach, under every sequence of pipes.

Only the next pipe can hurt the bird or be seen by it. So when a pipe is left behind, the future
depends on the bird's y, velocity and thrust and on where the pipes stand, and all of these take
finitely many values. From each such state, the search plays every possible next pipe.
"""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from harness.core.formula import Program, Rows, run_program_in_lanes, sensor_count
from harness.core.jit import allow_interrupt, compiled, shared
from harness.core.network import Network
from harness.core.tape import Floats, Ints, run_tape
from harness.games.flappy.deciding import flaps, outputs_for
from harness.games.flappy.rules import (
    GROUND,
    NOTHING,
    Course,
    State,
    look,
    next_pipe,
    start,
    step,
    velocities,
)
from harness.games.flappy.sensors import quantities

DIED = -1
DIED_AFTER_POINT = -2


class Cells(NamedTuple):
    """Numbers each y, velocity and thrust that a live bird can have on one course."""

    rise: int  # the most that it can in a frame, and so overshoot the ceiling by
    bits: int  # the lowest so many hold its velocity and thrust; a division would be slower
    total: int

    @classmethod
    def of(cls, course: Course) -> "Cells":
        lowest, highest = velocities(course)
        bits = (highest - lowest).bit_length() + 1
        heights = int(GROUND) + highest - lowest
        return cls(-lowest, bits, heights << bits)


@shared
def cell_of(state: State, grid: Cells) -> int:
    """The bird's y, velocity and thrust as one number."""
    motion = (state.velocity + grid.rise) * 2 + state.thrusting
    return ((state.y + grid.rise) << grid.bits) + motion


@shared
def state_in(cell: int, grid: Cells, phase: State, top: int) -> State:
    """The state of a bird in this cell, among the pipes of `phase`, which all have this top."""
    height = cell >> grid.bits
    motion = cell - (height << grid.bits)
    y = height - grid.rise
    velocity = motion // 2 - grid.rise
    tops = (top, top, top)
    return State(y, velocity, cell % 2 == 1, phase.flap_pending, phase.xs, tops, 0, 0, 0, NOTHING)


@cache
def phases(course: Course) -> tuple[list[State], int]:
    """Where the pipes stand at the start and as each is left behind, and which phase recurs."""
    state = start(course, (0, 0, 0))
    found = [state]
    while True:
        while state.behind < len(found):
            state = step(state, False, course, 0)
        for index, earlier in enumerate(found):
            if earlier.xs == state.xs:
                return found, index
        found.append(state)


class Wave(NamedTuple):
    """The states first reached after a given number of pipes."""

    first: int  # states are numbered in order of discovery
    successors: Ints  # for each state and top: the next state, DIED or DIED_AFTER_POINT


class Blindness(NamedTuple):
    """What the sensors do not read. Birds that differ only in that decide alike."""

    to_motion: bool
    to_distance: bool


class Search:
    """Numbers the states in which a bird can leave a pipe, and finds where each top leads."""

    def __init__(
        self,
        network: Network,
        course: Course,
        tops: Ints,
        sensors: Program,
        rule: int,
        threshold: float,
    ) -> None:
        self.course = course
        self.grid = Cells.of(course)
        self.cell_type = np.min_scalar_type(-self.grid.total)  # deaths are negative
        self.tops = tops
        slots = len(network.wiring.slots)
        self.bird = sensors.rows, sensors.start, rule, threshold, network.tape, slots
        self.blind = Blindness(
            to_motion=not {"bird_velocity", "thrusting"} & sensors.reads,
            to_distance="pipe_distance" not in sensors.reads,
        )
        self.phases, self.recurring = phases(course)
        self.crossed: dict[tuple[float, bool], tuple[NDArray[Any], NDArray[Any]]] = {}
        self.origins = [-1]  # for each state, a move that led to it: state * len(tops) + top

    def waves(self) -> Iterator[Wave]:
        """Breadth first, so the first wave with a death holds the shortest killers."""
        numbers = np.full((len(self.phases), self.grid.total + 2), -1, np.int32)
        numbers[:, [DIED, DIED_AFTER_POINT]] = DIED, DIED_AFTER_POINT
        cells = np.array([cell_of(self.phases[0], self.grid)])
        phase = 0
        first = 0
        while len(cells):
            exits = self._exits(cells, self.phases[phase])
            phase = phase + 1 if phase + 1 < len(self.phases) else self.recurring
            moves = np.full(self.grid.total + 2, -1)
            _note_moves(moves, exits, first)
            cells = np.flatnonzero(
                (moves[: self.grid.total] >= 0) & (numbers[phase, : self.grid.total] < 0)
            )
            numbers[phase, cells] = len(self.origins) + np.arange(len(cells))
            self.origins += moves[cells].tolist()
            yield Wave(first, numbers[phase].take(exits))
            first += len(exits)

    def _exits(self, cells: Ints, phase: State) -> Ints:
        """For each of these cells and each top, the cell in which the bird leaves that pipe."""
        # Phases in which the next pipe is equally far away share their crossings.
        x, _, _ = next_pipe(phase)
        key = (x, phase.flap_pending)
        if key not in self.crossed:
            self.crossed[key] = (
                np.zeros(self.grid.total, bool),
                np.empty((self.grid.total, len(self.tops)), self.cell_type),
            )
        known, exits = self.crossed[key]
        new = cells[~known[cells]]
        crossings = np.empty((len(self.tops), len(new)), self.cell_type)
        _cross(crossings, new, phase, self.tops, self.course, self.grid, self.blind, *self.bird)
        known[new] = True
        exits[new] = crossings.T
        found: Ints = exits[cells]
        return found

    def killer(self, wave: Wave, choice: int = 0) -> list[int] | None:
        """One of the sequences that end in a death in this wave."""
        fatal = np.flatnonzero(wave.successors < 0)
        if not len(fatal):
            return None
        move = wave.first * len(self.tops) + int(fatal[choice % len(fatal)])
        tops = []
        while move >= 0:
            state, top = divmod(move, len(self.tops))
            tops.append(int(self.tops[top]))
            move = self.origins[state]
        return tops[::-1]


@compiled
def _note_moves(moves: Ints, exits: Ints, first: int) -> None:
    """For each cell, notes one of the moves that lead to it."""
    for state in range(len(exits)):
        for top, cell in enumerate(exits[state]):
            moves[cell] = (first + state) * exits.shape[1] + top


@shared
def _view(cell: Any, grid: Cells, by_height: bool) -> Any:
    """What the sensors can tell of a cell: all of it, or only the height."""
    return np.uint32(cell >> grid.bits if by_height else cell)


@compiled
def _cross(
    exits: NDArray[Any],
    cells: Ints,
    phase: State,
    tops: Ints,
    course: Course,
    grid: Cells,
    blind: Blindness,
    sensors: Rows,
    constants: Floats,
    rule: int,
    threshold: float,
    tape: Floats,
    slots: int,
) -> None:
    """For each top and cell, the cell in which the bird leaves that pipe, or how it died.

    All the birds fly a pipe together. Most soon coincide with another, and then only follow it.
    Birds that look the same to the sensors are asked for their decision only once.
    """
    output = sensor_count(sensors)
    last_output = output + outputs_for(rule) - 1
    birds = len(cells)
    leader = np.empty(birds, np.uint32)  # for each bird, the one that it has come to follow
    flying = np.empty(birds, np.uint32)  # the first `count` of these still fly by themselves
    now = np.empty(birds, np.uint32)  # and these are their cells
    # A tick is a frame. Entries are stamped with it, so that no array ever needs clearing.
    tick = 0
    occupant = np.zeros(grid.total, np.uint32)  # the first bird to reach each cell
    occupied_at = np.zeros(grid.total, np.uint32)
    decisions = np.zeros(grid.total, np.bool_)  # the decision for each view
    decided_at = np.zeros(grid.total, np.uint32)
    asking = np.empty(birds, np.uint32)  # the views that are put to the network in this frame
    values = np.zeros(slots * birds)
    work = np.empty((len(constants), birds))
    for slot, value in enumerate(constants):
        work[slot] = value
    for column, top in enumerate(tops):
        for bird in range(birds):
            leader[bird] = bird
            flying[bird] = bird
            now[bird] = cells[bird]
        count = birds
        pipes = phase
        scored = False
        first_tick = tick + 1
        while count:
            allow_interrupt()
            tick = tick + 1
            asked = 0
            valid_from = first_tick if blind.to_distance else tick
            for index in range(count):
                view = _view(now[index], grid, blind.to_motion)
                if decided_at[view] < valid_from:
                    decided_at[view] = tick
                    asking[asked] = view
                    sight = look(state_in(now[index], grid, pipes, top))
                    for slot, value in enumerate(quantities(sight)):
                        work[slot, asked] = value
                    asked += 1
            run_program_in_lanes(sensors, work, values, asked)
            run_tape(tape, values, asked)
            for index in range(asked):
                first = values[output * asked + index]
                last = values[last_output * asked + index]
                decisions[asking[index]] = flaps(rule, threshold, first, last)
            kept = 0
            ahead = pipes
            point = False
            for index in range(count):
                bird = flying[index]
                flap = decisions[_view(now[index], grid, blind.to_motion)]
                ahead = step(state_in(now[index], grid, pipes, top), flap, course, top)
                if ahead.hit != NOTHING:
                    exits[column, bird] = DIED_AFTER_POINT if scored else DIED
                    continue
                cell = np.uint32(cell_of(ahead, grid))
                point = ahead.score > 0
                if occupied_at[cell] == tick:
                    leader[bird] = occupant[cell]
                else:
                    occupied_at[cell] = tick
                    occupant[cell] = bird
                    exits[column, bird] = cell
                    flying[kept] = bird
                    now[kept] = cell
                    kept += 1
            count = 0 if ahead.behind else kept
            pipes = ahead
            scored = scored or point
        for bird in range(birds):  # a leader always comes before its followers
            exits[column, bird] = exits[column, leader[bird]]
