"""FlappyNeat-v0 beside flappy-bird-gymnasium, which the `benchmark` extra installs."""

import time

import flappy_bird_gymnasium  # noqa: F401
import gymnasium

import harness.gym  # noqa: F401

STEPS = 100_000


def steps_a_second(environment):
    environment.reset(seed=0)
    began = time.process_time()
    for step in range(STEPS):
        _, _, terminated, truncated, _ = environment.step(int(step % 18 == 0))
        if terminated or truncated:
            environment.reset()
    return STEPS / (time.process_time() - began)


def main():
    environments = gymnasium.make("FlappyNeat-v0"), gymnasium.make("FlappyBird-v0", use_lidar=False)
    rounds = [[steps_a_second(environment) for environment in environments] for _ in range(5)]
    ours, theirs = (sorted(column)[2] for column in zip(*rounds, strict=True))
    print(f"ours {ours:,.0f}, theirs {theirs:,.0f} steps a second: {ours / theirs:.1f} times")


if __name__ == "__main__":
    main()
