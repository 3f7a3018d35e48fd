"""Flappy Bird one frame at a time, for windows, replays and other engines."""

from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from harness.games.base import Episode, Sprite
from harness.games.flappy import rules
from harness.games.flappy.flight import Flight, Outcome
from harness.games.flappy.rules import BIRD_HEIGHT, BIRD_WIDTH, BIRD_X, GROUND, HEIGHT, WIDTH
from harness.games.flappy.sensors import SENSORS, sense
from harness.games.flappy.silhouette import silhouette

if TYPE_CHECKING:
    from harness.games.flappy.game import Flappy

OBSTACLES = {
    rules.UPPER_PIPE: "the upper pipe",
    rules.LOWER_PIPE: "the lower pipe",
    rules.CEILING: "the ceiling",
    rules.FLOOR: "the ground",
}


class FlappyEpisode(Episode):
    def __init__(self, game: "Flappy", flight: Flight) -> None:
        self.flight, self.course, self.threshold = flight, game.layout, game.threshold
        self.sensors = [SENSORS.index(name) for name in game.sensors]
        self.goal = flight.goal
        self.tops = chain.from_iterable(batch.tolist() for batch in flight.tops(*game.top_range))
        self.over = self.died = False
        self.score = self.frames = self.behind = 0
        self.sight = self.last_sight = self._begin()

    def _begin(self) -> rules.Sight:
        self.state = rules.start(self.course, (next(self.tops), next(self.tops), next(self.tops)))
        self.new_top = next(self.tops)
        return rules.look(self.state)

    def _advance(self, flap: bool) -> rules.Sight:
        """Plays a frame and updates `score`, `behind` and `died`."""
        state = rules.step(self.state, flap, self.course, self.new_top)
        if state.placed > self.state.placed:
            self.new_top = next(self.tops)
        self.state, self.score, self.behind = state, state.score, state.behind
        self.died = state.hit != rules.NOTHING
        return rules.look(state)

    def _pipes(self) -> list[tuple[float, int]]:
        return list(zip(self.state.xs, self.state.tops, strict=True))

    def play(self, flap: bool) -> None:
        self.last_sight, self.sight = self.sight, self._advance(flap)
        self.frames += 1
        self.over = self.died or (self.score >= self.goal[0] and self.behind >= self.goal[1])

    def observe(self) -> list[float]:
        return [sense(sensor, self.sight, self.course.opening) for sensor in self.sensors]

    def act(self, outputs: Sequence[float]) -> None:
        self.play(outputs[0] >= self.threshold)

    def picture(self, side: int) -> NDArray[np.uint8]:
        return silhouette(side, self.sight.y, self._pipes(), self.course.opening)

    def outcome(self) -> Outcome:
        place = (self.sight.y, self.sight.top, self.course.opening)
        return Outcome(self.score, self.frames, self.died, self.flight.length, *place)

    def ending(self) -> str:
        if not self.died:
            return f"Cleared the course: {self.score} of {self.flight.length} pipes"
        y, top, opening = self.last_sight.y, self.last_sight.top, self.course.opening
        hit = rules.collision(y, self.last_sight.distance + rules.BEHIND_X, top, opening)
        place = f"y {y} to {y + BIRD_HEIGHT}; the gap was {top} to {top + opening}"
        return f"Hit {OBSTACLES[hit]} at {place}"

    def scenery(self) -> list[Sprite]:
        travelled = self.frames * rules.PIPE_SPEED
        return [
            Sprite("sky", WIDTH / 2, HEIGHT / 2),
            Sprite("hills", WIDTH - travelled // 4 % WIDTH, GROUND - 80),
            *(Sprite("pipe", x, top + self.course.opening / 2) for x, top in self._pipes()),
            Sprite("ground", WIDTH - travelled % WIDTH, GROUND + 54),
        ]

    def pieces(self) -> list[Sprite]:
        y, velocity = self.sight.y, self.sight.velocity
        wing = 2 if velocity < -5 else 1 if velocity < 1 else 0
        return [Sprite("bird", BIRD_X + BIRD_WIDTH / 2, y + BIRD_HEIGHT / 2, 3 * velocity, wing)]
