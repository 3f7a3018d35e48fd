"""Paper runs on `fast`, beside the same runs on `ple` with every genome replayed."""

import sys
from collections import Counter
from unittest.mock import patch

from harness.core.scoring import Scorer
from tests.benchmarks.measuring import timed_run


def forgetful(task, *arguments, score=Scorer.score):
    task._played = {}
    return score(task, *arguments)


def main(seeds=1):
    timed_run(generations=2)  # compiles
    totals = Counter()
    for seed in range(seeds):
        with patch.object(Scorer, "score", forgetful):
            slow = timed_run(seed=seed, engine="ple")["all"]
        fast = sorted((timed_run(seed=seed) for _ in range(5)), key=lambda run: run["all"])[2]
        totals.update(fast, ple=slow)
        print(f"{seed=}: ple {slow:.0f}, fast {fast['all']:.3f}, breeding {fast['breeding']:.3f} s")
    print(f"fast is {totals['ple'] / totals['all']:.0f} times quicker than ple")
    print(f"a run takes {totals['all'] / totals['breeding']:.2f} times its breeding")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
