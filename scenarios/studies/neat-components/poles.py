"""Two poles on one cart, as in Stanley and Miikkulainen 2002. It is a Gymnasium environment."""

import math
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from numba import njit
from numpy.typing import NDArray

Floats = NDArray[np.float64]

GRAVITY = 9.8
CART_MASS = 1.0
POLE_MASSES = (0.1, 0.01)
POLE_LENGTHS = (1.0, 0.1)
HINGE_FRICTION = 0.000002
MAX_FORCE = 10.0
TRACK_END = 2.4  # metres from the middle
FALLEN = math.radians(36)
START_ANGLE = math.radians(1)  # of the long pole
TICK = 0.01  # seconds; the force changes at every second one
# The state is the cart's position and speed, and then each pole's angle and spin.
# Dividing by these brings it to about -1..1.
SCALES = np.array([TRACK_END, 2.0, FALLEN, 2.0, FALLEN, 2.0])
# numba's cache serves one module name. This is not the one that flappy-neat gives the file.
IS_CACHED = __name__ not in ("poles", "__main__")


@njit(cache=IS_CACHED)
def rates_of_change(state: Floats, force: float) -> Floats:
    """Wieland's equations, in which each pole adds a force and a mass to the cart's."""
    mass = CART_MASS
    pulls = np.empty(2)  # on each pole, from gravity less friction
    for pole in range(2):
        angle, spin = state[2 + 2 * pole], state[3 + 2 * pole]
        moment = POLE_MASSES[pole] * POLE_LENGTHS[pole] / 2
        pulls[pole] = GRAVITY * math.sin(angle) - HINGE_FRICTION * spin / moment
        force += moment * spin**2 * math.sin(angle)
        force -= 0.75 * POLE_MASSES[pole] * math.cos(angle) * pulls[pole]
        mass += POLE_MASSES[pole] * (1 - 0.75 * math.cos(angle) ** 2)
    rates = np.empty(6)
    rates[0::2] = state[1::2]
    rates[1] = force / mass
    for pole in range(2):
        pull = pulls[pole] - rates[1] * math.cos(state[2 + 2 * pole])
        rates[3 + 2 * pole] = 1.5 * pull / POLE_LENGTHS[pole]
    return rates


@njit(cache=IS_CACHED)
def advance(state: Floats, force: float, seen: Floats) -> bool:
    """Takes two steps of the Runge-Kutta method, and returns whether the balance is lost."""
    for _ in range(2):
        first = rates_of_change(state, force)
        second = rates_of_change(state + TICK / 2 * first, force)
        third = rates_of_change(state + TICK / 2 * second, force)
        fourth = rates_of_change(state + TICK * third, force)
        state += TICK / 6 * (first + 2 * second + 2 * third + fourth)
    seen[:] = state / SCALES
    return bool(abs(state[0]) > TRACK_END or max(abs(state[2]), abs(state[4])) > FALLEN)


class DoublePole(gymnasium.Env[Floats, Floats]):
    """Each step with both poles up and the cart on its track earns 1. There is no chance in it."""

    metadata = {"render_modes": ["rgb_array"], "render_fps": 50}  # noqa: RUF012
    observation_space = Box(-np.inf, np.inf, (6,), np.float64)
    action_space = Box(-MAX_FORCE, MAX_FORCE, (1,), np.float64)

    def __init__(self, render_mode: str | None = None) -> None:
        self.render_mode = render_mode
        self.state = np.zeros(6)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        self.state = np.array([0, 0, START_ANGLE, 0, 0, 0], np.float64)
        return self.state / SCALES, {}

    def step(self, action: Floats) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        seen = np.empty(6)
        has_failed = advance(self.state, action.item(), seen)
        return seen, 0.0 if has_failed else 1.0, has_failed, False, {}

    def render(self) -> Any:
        import pygame

        metre = 110  # pixels
        picture = pygame.Surface((600, 260))
        picture.fill("white")
        middle = pygame.Vector2(300, 220)
        half_track = pygame.Vector2(TRACK_END * metre, 0)
        pygame.draw.line(picture, "grey", middle - half_track, middle + half_track, 3)
        cart = middle + pygame.Vector2(self.state[0] * metre, 0)
        pygame.draw.rect(picture, "navy", (cart.x - 30, cart.y - 10, 60, 20), border_radius=4)
        for pole, (offset, colour) in enumerate([(-15, "sienna"), (15, "crimson")]):
            hinge = cart + pygame.Vector2(offset, -10)
            upright = pygame.Vector2(0, -POLE_LENGTHS[pole] * metre)
            tip = hinge + upright.rotate_rad(self.state[2 + 2 * pole])
            pygame.draw.line(picture, colour, hinge, tip, 5)
        return pygame.surfarray.array3d(picture).swapaxes(0, 1)
