"""How often a study's answer is right, over studies that are drawn from pools of real runs.

python -m tests.benchmarks.inference [STUDIES]

The pools stay in runs/inference, so a second call need not train them again.
"""

import sys
from collections import defaultdict
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import fmean

import numpy as np

import harness
from harness.studies.analysis import tested_effects
from harness.studies.design import GAME, Arm, Design
from harness.studies.effects import is_established
from harness.studies.measures import study_measures
from harness.studies.results import ArmResult
from harness.studies.samples import MeasureSamples

POOL = 400
FOLDER = Path("runs/inference")
MEASURES = ("generations_to_solve", "networks_to_solve", "unseen_score", "solve_rate")
GRID = {"elitism": [18, 2], "node_add_prob": [0.7, 0], "generations": 25}
GAMES = """
games:
  - {experiment: paper, name: usual}
  - {experiment: paper, name: narrow, set: {opening: 80}}
  - {experiment: pong-minimal, set: {pop_size: 30}}
grid: {elitism: [18, 2]}
set: {generations: 25}
test: {episodes: 2}
"""
# Each factor's number of levels, and the last arm's share of the seeds.
IDENTICAL = {
    "two arms": ({"a": 2}, 1),
    "five arms": ({"a": 5}, 1),
    "a 2 x 2 x 2 grid": ({"a": 2, "b": 2, "c": 2}, 1),
    "a 3 x 3 grid": ({"a": 3, "b": 3}, 1),
    "two arms on three games": ({GAME: 3, "a": 2}, 1),
    "two arms, one with a quarter of the seeds": ({"a": 2}, 0.25),
}


def drawn(result, arm, places):
    """An arm with these of the pool's runs, as seeds from 0."""
    runs = [result.runs[at].model_copy(update={"seed": seed}) for seed, at in enumerate(places)]
    return ArmResult(arm, runs, [Path()] * len(runs), result.tests)


class Analyst:
    """Analyses many studies of one design, on one main measure."""

    def __init__(self, design, key):
        self.design = design
        [self.measure] = [measure for measure in study_measures(design) if measure.key == key]

    def __call__(self, results):
        samples = MeasureSamples(self.measure, results)
        return samples, tested_effects([samples], self.design)


def false_findings(games, shape, key, seeds, studies):
    """Every arm of a game gets runs of the same setting."""
    sizes, last_share = shape
    sources = [results[0] for results in games.study.games.values()]
    arms = []
    for cell in product(*map(range, sizes.values())):
        levels = dict(zip(sizes, map(str, cell), strict=True))
        source = sources[int(levels.get(GAME, 0))]
        arms.append((source, Arm(str(cell), source.arm.experiment, range(seeds), levels)))
    analyse = Analyst(Design("", [arm for _, arm in arms], games.study.design.tests), key)
    counts = [seeds] * (len(arms) - 1) + [round(seeds * last_share)]
    generator = np.random.default_rng(0)
    found = []
    for _ in range(studies):
        places = [generator.integers(POOL, size=count) for count in counts]
        _, effects = analyse([drawn(*arm, own) for arm, own in zip(arms, places, strict=True)])
        found.append(any(map(is_established, effects)))
    return fmean(found)


def resampled(pool, seeds, generator, last_share=1):
    """A study of so many of the pool's seeds. Runs that share a seed stay together."""
    places = generator.integers(POOL, size=seeds)
    results = [drawn(result, result.arm, places) for result in pool.results]
    last = results[-1]
    return [*results[:-1], replace(last, runs=last.runs[: round(seeds * last_share)])]


def intervals(samples, effects):
    """Every value that a study gives with an interval, under its kind and its place."""
    found = {}
    for arm in range(len(samples.values)):
        estimate = samples.estimate([arm])
        found["a median or a share", arm] = estimate.value, (estimate.low, estimate.high)
    for contrast in (contrast for effect in effects for contrast in effect.contrasts):
        for game, result in {"": contrast.ahead, **contrast.games}.items():
            kind = "ahead on one game" if game else "ahead"
            found[kind, contrast.level, game] = result.value, result.interval
    return found


def coverage(pool, seeds, studies, last_share):
    """For each kind of interval, how often the worst of that kind held the whole pool's value.

    Also the number of intervals that were at odds with their p.
    """
    held = defaultdict(list)
    contradictions = 0
    for key in MEASURES:
        analyse = Analyst(pool.study.design, key)
        truth = intervals(*analyse(pool.results))
        generator = np.random.default_rng(0)
        for _ in range(studies):
            samples, effects = analyse(resampled(pool, seeds, generator, last_share))
            for place, (_, ends) in intervals(samples, effects).items():
                if ends:
                    held[key, *place].append(ends[0] <= truth[place][0] <= ends[1])
            for result in (part.ahead for effect in effects for part in effect.contrasts):
                if result.interval:
                    low, high = result.interval
                    contradictions += (low <= 0.5 <= high) == is_established(result)
    worst = {}
    for (key, kind, *_), answers in held.items():
        worst[kind] = min(worst.get(kind, (2,)), (fmean(answers), key))
    return worst, contradictions


def power(pool, seeds, studies):
    analyse = Analyst(pool.study.design, pool.analysis.measure.key)
    generator = np.random.default_rng(0)
    found = []
    for _ in range(studies):
        _, [effect] = analyse(resampled(pool, seeds, generator))
        found.append(is_established(effect) and effect.contrasts[0].ahead.value > 0.5)
    return fmean(found)


def main(studies):
    FOLDER.mkdir(parents=True, exist_ok=True)
    (FOLDER / "games.yaml").write_text(GAMES)
    example = harness.ablate("paper.ini", "low-elitism.ini", seeds=POOL, out=FOLDER / "example")
    grid = harness.ablate(grid=GRID, seeds=POOL, out=FOLDER / "grid")
    games = harness.ablate(FOLDER / "games.yaml", seeds=POOL, out=FOLDER / "games")
    pools = {
        "the example": (example, 1),
        "the example with half the seeds in one arm": (example, 0.5),
        "the grid": (grid, 1),
        "three games": (games, 1),
    }
    for seeds in (20, 50):
        print(f"With {seeds} seeds, in {studies:,} studies each (a tenth for coverage):")
        print(f"  the README's example is established in {power(example, seeds, studies):.1%}")
        for name, (pool, last_share) in pools.items():
            worst, contradictions = coverage(pool, seeds, studies // 10, last_share)
            print(f"  in {name}, {contradictions} intervals are against their p")
            for kind, (rate, key) in worst.items():
                print(f"    lowest coverage of {kind}: {rate:.1%}, in {key}", flush=True)
        for name, shape in IDENTICAL.items():
            keys = ("generations_to_solve", "unseen_score")
            rates = [f"{false_findings(games, shape, key, seeds, studies):.1%}" for key in keys]
            print(f"  false findings in {name}: {' and '.join(rates)}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5_000)
