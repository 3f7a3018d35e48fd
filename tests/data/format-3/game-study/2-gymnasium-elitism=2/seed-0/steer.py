import random
from pathlib import Path

import gymnasium

from limits import STEPS

WIDTH = float(Path("width.txt").read_text())


class Steer(gymnasium.Env):
    observation_space = gymnasium.spaces.Box(-99, 99, (1,))
    action_space = gymnasium.spaces.Discrete(3)

    def reset(self, seed=None, options=None):
        self.offset, self.steps = random.uniform(-WIDTH, WIDTH), 0
        return [self.offset], {}

    def step(self, action):
        self.offset += action - 1
        self.steps += 1
        return [self.offset], -abs(self.offset), self.steps == STEPS, False, {}
