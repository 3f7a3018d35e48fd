"""The general game beside the usual neat-python script, and beside the bare environment."""

import sys
import time
from functools import cache

import gymnasium
import neat
import numpy as np

import harness
from harness.config.layers import Layer
from harness.config.loading import load_experiment
from harness.core.rollouts import engine_for
from harness.optional.gymnasium.episode import Reset

GAMES = {
    "CartPole-v1": {},
    "flappy_bird_gymnasium:FlappyBird-v0": {"use_lidar": False},
    "LunarLander-v3": {},
}
SEEDS = range(3)
STEPS = 1000


def quickest(*functions):
    """They take turns, so that a busy moment costs them all alike."""
    times = [[] for _ in functions]
    for _ in range(5):
        for function, taken in zip(functions, times, strict=True):
            began = time.perf_counter()
            function()
            taken.append(time.perf_counter() - began)
    return [min(taken) for taken in times]


def usual_episode(env, network, seed, actions):
    observation, _ = env.reset(seed=seed)
    total = 0.0
    for _ in range(STEPS):
        actions.append(int(np.argmax(network.activate(observation))))
        observation, reward, terminated, truncated, _ = env.step(actions[-1])
        total += reward
        if terminated or truncated:
            break
    return total


def steps_a_second(name, options, generations):
    """On the last generation of a run, whose networks have one output a choice."""
    settings = {"env": name, "env_options": options, "one_output": False}
    seen = []
    run = harness.train(
        "gymnasium",
        settings=settings,
        seed=0,
        generations=generations,
        save=False,
        on_generation=lambda generation, _: seen.append(generation),
    )
    game = run.best.game
    networks = [network.policy for network in seen[-1].ranked]
    theirs = [harness.Champion(game, network).to_network() for network in networks]
    env = gymnasium.make(name, **options)
    play = engine_for(
        game, [Reset(seed=seed, steps=min(STEPS, game.interface.steps)) for seed in SEEDS]
    )
    played = []

    def usual():
        played.clear()
        for network in theirs:
            for seed in SEEDS:
                played.append((seed, []))
                usual_episode(env, network, *played[-1])

    def bare():
        for seed, actions in played:
            env.reset(seed=seed)
            for action in actions:
                env.step(action)

    usual_time, bare_time, our_time = quickest(usual, bare, lambda: play(networks))
    their_steps = sum(len(actions) for _, actions in played)
    our_steps = sum(outcome.frames for outcomes in play(networks) for outcome in outcomes)
    ours = our_steps / our_time
    print(
        f"{name}, generation {generations}: {ours:,.0f} steps a second, "
        f"{ours / (their_steps / usual_time):.2f} times the "
        f"usual script's, in {their_steps / bare_time / ours:.2f} times the bare environment's "
        f"time ({our_steps:,} steps against {their_steps:,})"
    )


@cache
def lander():
    return gymnasium.make("LunarLander-v3")


def eval_genome(genome, config):
    network = neat.nn.FeedForwardNetwork.create(genome, config)
    return float(np.mean([usual_episode(lander(), network, seed, []) for seed in SEEDS]))


def on_two_cores(generations=20):
    """Both breed the same genomes from the same seed, on the same three episodes."""
    settings = {"env": "LunarLander-v3", "scenarios": [{"seed": seed} for seed in SEEDS]}
    for jobs in (1, 2):
        began = time.perf_counter()
        harness.train(
            "gymnasium", settings=settings, seed=0, generations=generations, jobs=jobs, save=False
        )
        print(f"--jobs {jobs}: {time.perf_counter() - began:.1f} s")
    config = load_experiment("gymnasium", Layer(settings)).setup().config
    began = time.perf_counter()
    with neat.ParallelEvaluator(2, eval_genome) as pool:
        neat.Population(config, seed=0).run(pool.evaluate, generations)
    print(f"ParallelEvaluator(2): {time.perf_counter() - began:.1f} s")


if __name__ == "__main__":
    for name, options in GAMES.items():
        for generations in (10, 40):
            steps_a_second(name, options, generations)
    if "--steps" not in sys.argv:
        on_two_cores()
