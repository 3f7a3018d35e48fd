"""How often a study's answer is right, over studies that are drawn from pools of real runs.

python -m tests.benchmarks.inference [STUDIES]

The pools stay in runs/inference, so a second call need not train them again.
"""

import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np

import harness
from harness.studies.ablation import design_ablation
from harness.studies.analysis import Choice, analyse, analyse_ablation, summarise
from harness.studies.measures import ablation_measures
from harness.studies.study import ArmResult

POOL = 400
EXAMPLE = ("paper.ini", "low-elitism.ini")
GRID = {
    "elitism": [18, 2],
    "node_add_prob": [0.7, 0],
    "weight_mutate_power": [0.5, 1.5],
    "generations": 25,
}
# Only their shapes count here: every arm is given runs of the same setting.
IDENTICAL = {
    "two arms": {"elitism": [18, 2]},
    "five arms": {"elitism": [18, 2, 3, 4, 5]},
    "2 x 2 x 2": GRID,
    "3 x 3": {"elitism": [18, 2, 3], "node_add_prob": [0.7, 0, 0.1]},
}


def results_of(design, runs_of_each_arm):
    pairs = zip(design.arms, runs_of_each_arm, strict=True)
    return [ArmResult(arm, runs, [Path()] * len(runs)) for arm, runs in pairs]


def main_analysis(design, runs_of_each_arm, key):
    """Without the secondary measures, which establish nothing."""
    main = [each for each in ablation_measures(design.arms, design.tests) if each.key == key]
    return analyse(design, results_of(design, runs_of_each_arm), main, main, Choice.ASKED)


def resampled(pool, seeds, generator):
    """A study of so many of the pool's seeds. Runs that share a seed stay together."""
    chosen = generator.integers(POOL, size=seeds)
    return [[result.runs[index] for index in chosen] for result in pool.results]


def false_findings(runs, grid, measure, seeds, studies):
    design = design_ablation(grid=grid, proofs=0)
    generator = np.random.default_rng(0)
    found = []
    for _ in range(studies):
        drawn = generator.integers(POOL, size=(len(design.arms), seeds))
        analysis = main_analysis(design, [[runs[at] for at in arm] for arm in drawn], measure)
        found.append(any(each.established for each in [*analysis.effects, *analysis.interactions]))
    return fmean(found)


def intervals(design, runs_of_each_arm):
    """Every interval that a study gives, under its kind and its place."""
    results = results_of(design, runs_of_each_arm)
    analysis = analyse_ablation(design, results, design.tests)
    # With no run marked as ended early, the summary reads no folder to count species.
    unsettled = [[run.model_copy(update={"stop": None}) for run in each.runs] for each in results]
    results = [replace(each, runs=runs) for each, runs in zip(results, unsettled, strict=True)]
    found = {}
    for arm in summarise(results, analysis):
        for key, estimate in arm.measures.items():
            found["an arm's median or share", arm.name, key] = estimate
            difference = arm.difference and getattr(arm.difference, key)
            if difference and np.isfinite(difference.value):
                found["a difference of those", arm.name, key] = difference
    for effect in [*analysis.effects, *analysis.secondary]:
        for contrast in effect.contrasts:
            found["ahead", contrast.level, effect.measure.key] = contrast.lead
    for effect in analysis.interactions:
        for each in effect.interactions:
            found["an interaction", each.before.level, each.other_level] = each.lead
    return found


def coverage(pool, seeds, studies):
    """For each kind of interval, how often the worst of that kind held the whole pool's value."""
    design = pool.study.design
    truth = intervals(design, [result.runs for result in pool.results])
    generator = np.random.default_rng(0)
    held = defaultdict(list)
    for _ in range(studies):
        for place, each in intervals(design, resampled(pool, seeds, generator)).items():
            if place in truth:
                held[place].append(each.low <= truth[place].value <= each.high)
    worst = {}
    for (kind, *_), answers in held.items():
        worst[kind] = min(worst.get(kind, 1), fmean(answers))
    return worst


def power(pool, seeds, studies):
    generator = np.random.default_rng(0)
    found = []
    for _ in range(studies):
        runs = resampled(pool, seeds, generator)
        analysis = main_analysis(pool.study.design, runs, pool.analysis.measure.key)
        [contrast] = analysis.effects[0].contrasts
        found.append(contrast.established and contrast.lead.value > 0)
    return fmean(found)


def main(studies):
    example = harness.ablate(*EXAMPLE, seeds=POOL, proofs=0, out="runs/inference/example")
    grid = harness.ablate(grid=GRID, seeds=POOL, proofs=0, out="runs/inference/grid")
    for seeds in (20, 50):
        print(f"With {seeds} seeds, in {studies:,} studies each (a tenth for coverage):")
        print(f"  the README's example is established in {power(example, seeds, studies):.2%}")
        for measure in ("generations_to_solve", "unseen_score"):
            for name, shape in IDENTICAL.items():
                rate = false_findings(example.results[0].runs, shape, measure, seeds, studies)
                print(f"  false findings on {measure}, {name}: {rate:.1%}", flush=True)
        for name, pool in (("the example", example), ("the grid", grid)):
            for kind, rate in coverage(pool, seeds, studies // 10).items():
                print(f"  lowest coverage in {name}, {kind}: {rate:.1%}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
