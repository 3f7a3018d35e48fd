"""Flappy Bird one frame at a time, for windows, replays and other engines."""

from collections.abc import Sequence

import numpy as np

from harness.games.flappy import rules
from harness.games.flappy.deciding import flaps
from harness.games.flappy.flight import Conditions, Flight, Outcome, Tops
from harness.games.flappy.sensors import sense
from harness.games.flappy.stepping import (
    Moment,
    Seen,
    advance,
    flatten,
    store,
    unflatten,
)


class FlappyEpisode:
    """One flight. Another engine subclasses it, and replaces `_begin`, `_advance` and `pipes`."""

    def __init__(self, conditions: Conditions, flight: Flight) -> None:
        self.conditions = conditions
        self.flight = flight
        self.course = conditions.course
        self.rule = conditions.rule
        self.threshold = conditions.threshold
        self.goal = flight.goal
        self.tops = Tops(flight, *conditions.top_range)
        program = conditions.inputs.program
        self.readings = np.zeros(program.sensors)  # the sensors' values in this frame
        self.sensors = (program.rows, program.blank_work(), self.readings)
        self.over = False
        self.died = False
        self.score = 0
        self.behind = 0
        self.frames = 0
        self.flaps = 0
        # These are the fields of a `Sight`. Naming them in every frame would be slower than it.
        self.seen = self._begin()
        self.seen_before = self.seen

    @property
    def sight(self) -> rules.Sight:
        """What the bird sees now."""
        return rules.Sight(*self.seen)

    @property
    def last_sight(self) -> rules.Sight:
        """What it saw before its last move."""
        return rules.Sight(*self.seen_before)

    def play(self, flap: bool) -> None:
        """Plays one frame."""
        self.seen_before = self.seen
        self.seen, self.score, self.behind, self.died = self._advance(flap)
        self.frames += 1
        self.flaps += bool(flap)
        self.over = self.died or self.goal.is_met(self.score, self.behind)

    def reach(self, before: rules.State, after: rules.State, outcome: Outcome) -> None:
        """Takes on the last two states of a flight that was played elsewhere, and ends there."""
        store(after, self.packed)
        self.seen_before = rules.look(before)
        self.seen = rules.look(after)
        self.score = after.score
        self.behind = after.behind
        self.died = outcome.died
        self.frames = outcome.frames
        self.flaps = outcome.flaps
        self.over = self.died or self.goal.is_met(self.score, self.behind)

    def pipes(self) -> list[tuple[float, int]]:
        """The x of each pipe's centre, and the top of its gap."""
        state = unflatten(self.packed.tolist())
        return list(zip(state.xs, state.tops, strict=True))

    def quantities(self) -> Sequence[float]:
        return self.seen

    def act(self, outputs: Sequence[float]) -> None:
        self.play(flaps(self.rule, self.threshold, outputs[0], outputs[-1]))

    def outcome(self) -> Outcome:
        return Outcome(
            score=self.score,
            frames=self.frames,
            died=self.died,
            pipes=self.flight.length,
            y=self.sight.y,
            gap_top=self.sight.top,
            opening=self.course.opening,
            flaps=self.flaps,
        )

    def _begin(self) -> Seen:
        """Sets up the first frame, and updates `readings`."""
        state = rules.start(self.course, (next(self.tops), next(self.tops), next(self.tops)))
        self.packed = np.array([*flatten(state), *self.course])
        self.new_top = next(self.tops)
        return self._read(rules.look(state))

    def _advance(self, flap: bool) -> Moment:
        """Plays a frame, and updates `readings`."""
        moment, used_top = advance(self.packed, flap, self.new_top, *self.sensors)
        if used_top:
            self.new_top = next(self.tops)
        return moment

    def _read(self, sight: rules.Sight) -> Seen:
        with np.errstate(all="ignore"):
            sense(sight, *self.sensors)
        return sight
