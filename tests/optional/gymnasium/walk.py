"""A tiny game for the tests: step towards a goal that the global `random` has placed."""

import random
import time

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, Text

SPACES = {"three": Discrete(3, start=-1), "box": Box(-3, 1, (1,)), "text": Text(2)}


class Walk(gymnasium.Env):
    observation_space = Dict({"goal": Box(-9, 9, ()), "my place": Box(-99, 99, ())})

    def __init__(self, actions="three", fault=None):
        self.action_space = SPACES[actions]
        self.fault = fault
        self.resets = 0

    def reset(self, seed=None, options=None):
        self.resets += 1
        self.goal = random.uniform(-5, 5) + np.random.random()
        self.goal += {"clock": time.perf_counter() % 1, "leak": self.resets}.get(self.fault, 0)
        self.place = 0.0
        self.steps = 0
        return self.observe(), {}

    def step(self, action):
        self.steps += 1
        self.place += float(np.sum(action))
        reward = -abs(self.goal - self.place) + random.random() / 10
        if self.steps == 250:  # later than any trial goes
            if self.fault == "raise":
                raise KeyError("oops")
            self.place = np.nan if self.fault == "nan place" else self.place
            return self.observe(), np.nan if self.fault == "nan reward" else 0, False, False, {}
        return self.observe(), reward, False, False, {}

    def observe(self):
        return {"goal": self.goal, "my place": self.place}

    def render(self):
        return np.full((20, 30, 3), self.steps, np.uint8)
