"""Checkpoints' share of a run, larger runs, and many runs on one core and on two."""

import sys
import time
from collections import Counter

from tests.benchmarks.measuring import timed_command, timed_run

# Paper genomes grow for as long as they evolve, which would be measured instead of the harness.
FIXED_SIZE = {"neat_config": "fixed-topology.ini", "compatibility_threshold": 100}


def own_seconds(**settings):
    runs = [timed_run(seed=seed, **FIXED_SIZE, **settings) for seed in range(5)]
    return sum(run["all"] - run["breeding"] for run in runs)


def main(runs=1000):
    timed_run(generations=2)  # compiles
    for generations, seeds in ((100, 20), (1000, 2)):
        wall = [timed_run(time.perf_counter, seed=s, generations=generations) for s in range(seeds)]
        total = sum(wall, Counter())
        share = total["saving"] / (total["all"] - total["saving"])
        print(f"saving adds {share:.1%} to {generations} generations")
    base = own_seconds()
    for larger in ({"pop_size": 300, "elitism": 180}, {"generations": 1000}):
        print(f"{larger}: {own_seconds(**larger) / base:.1f} times the harness's own time")
    for seeds, jobs in ((runs, 2), (runs // 10, 2), (runs // 10, 1)):
        seconds, peak = timed_command("ablate", "--seeds", seeds, "--jobs", jobs)
        print(f"{seeds} runs, {jobs} at once: {seconds:.0f} s, {peak:.0f} MB", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
