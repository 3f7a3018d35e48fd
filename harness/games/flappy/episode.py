"""Flappy Bird one frame at a time, for windows, replays and other engines."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from harness.games.flappy import rules
from harness.games.flappy.flight import Flight, Outcome, Tops
from harness.games.flappy.sensors import sense
from harness.games.flappy.silhouette import silhouette
from harness.games.flappy.stepping import Moment, advance, flatten, unflatten

if TYPE_CHECKING:
    from harness.games.flappy.game import Flappy


class FlappyEpisode:
    def __init__(self, game: "Flappy", flight: Flight) -> None:
        self.flight, self.course, self.threshold = flight, game.layout, game.threshold
        self.readings = np.zeros(len(game.sensors))
        self.sensors = game.program.rows, game.program.blank_work(), self.readings
        self.goal = flight.goal
        self.tops = Tops(flight, *game.top_range)
        self.over = self.died = False
        self.score = self.frames = self.flaps = 0
        self.now = self.before = self._begin()

    def _begin(self) -> Moment:
        state = rules.start(self.course, (next(self.tops), next(self.tops), next(self.tops)))
        self.packed, self.new_top = np.array([*flatten(state), *self.course]), next(self.tops)
        return self._read(rules.look(state), 0, 0, False)

    def _advance(self, flap: bool) -> Moment:
        """Plays a frame and updates `readings`."""
        moment, used = advance(self.packed, flap, self.new_top, *self.sensors)
        if used:
            self.new_top = next(self.tops)
        return moment

    def _read(self, sight: rules.Sight, score: int, behind: int, died: bool) -> Moment:
        with np.errstate(all="ignore"):
            sense(sight, *self.sensors)
        return (*sight, score, behind, died)

    def pipes(self) -> list[tuple[float, int]]:
        state = unflatten(self.packed.tolist())
        return list(zip(state.xs, state.tops, strict=True))

    @property
    def sight(self) -> rules.Sight:
        return rules.Sight(*self.now[:6])

    def play(self, flap: bool) -> None:
        self.before, self.now = self.now, self._advance(flap)
        self.score, behind, self.died = self.now[6:]
        self.frames, self.flaps = self.frames + 1, self.flaps + bool(flap)
        self.over = self.died or (self.score >= self.goal[0] and behind >= self.goal[1])

    def quantities(self) -> Sequence[float]:
        return self.now[:6]

    def observe(self) -> list[float]:
        readings: list[float] = self.readings.tolist()
        return readings

    def act(self, outputs: Sequence[float]) -> None:
        self.play(outputs[0] >= self.threshold)

    def picture(self, side: int) -> NDArray[np.uint8]:
        return silhouette(side, self.sight.y, self.pipes(), self.course.opening)

    def outcome(self) -> Outcome:
        place = (self.sight.y, self.sight.top, self.course.opening)
        return Outcome(self.score, self.frames, self.died, self.flight.length, *place, self.flaps)
