"""The paper's perceptrons as lines: a bird flaps when its y is on one side of a line in the top.

python docs/scripts/lines.py            shows that every such bird can be killed
python docs/scripts/lines.py plane.png  draws their expected scores too
"""

import json
import sys
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

import harness

HIGH, LOW = 25, 192  # the tops of the highest gap and the lowest
HEIGHTS = range(-10, 401)  # a bird is never outside these, so lines beyond them act alike


def bird(at_high: float, at_low: float, side: int = 1) -> harness.Champion:
    """Flaps from these heights down (or up, if `side` is -1) before those two gaps."""
    slope = (at_low - at_high) / (LOW - HIGH)
    bias, weights = -(at_high - 0.5 - slope * HIGH), {-1: 1, -2: -slope}
    champion = {
        "format": 1,
        "sensors": ["bird_y", "gap_top"],
        "threshold": 0,
        "nodes": [{"id": 0, "bias": side * bias, "activation": "identity"}],
        "connections": [{"from": key, "to": 0, "weight": side * w} for key, w in weights.items()],
    }
    with TemporaryDirectory() as folder:
        Path(folder, "champion.json").write_text(json.dumps(champion))
        return harness.Champion.load(folder)


def dies(champion: harness.Champion, gaps: tuple[int, ...], until: str = "behind") -> bool:
    return harness.evaluate(champion, gaps=gaps, until=until).episodes[0].died


def settle() -> None:
    """Kills every line with those two tops alone."""
    fit = {
        (top, side): [y for y in HEIGHTS if not dies(bird(y, y, side), (top,) * 4)]
        for top, side in product((HIGH, LOW), (1, -1))
    }
    assert not fit[HIGH, -1], "a bird that flaps when it is too high has survived"
    highs, lows = fit[HIGH, 1], fit[LOW, 1]
    print(
        f"Level pipes leave {highs[0]} to {highs[-1]} at {HIGH}, {lows[0]} to {lows[-1]} at {LOW}."
    )
    left = [bird(*heights) for heights in product(highs, lows)]
    print(f"That is {len(left)} kinds of bird.")
    for gaps in (gaps for length in range(2, 8) for gaps in product((LOW, HIGH), repeat=length)):
        survivors = [line for line in left if not dies(line, gaps)]
        if len(survivors) < len(left):
            print(f"{gaps} kills {len(left) - len(survivors)} more.")
        left = survivors
    print(f"{len(left)} survive.")


def line_of(champion: harness.Champion) -> list[float]:
    """Where one of the paper's perceptrons starts to flap, before the two gaps."""
    genome = champion.to_genome()
    genes = (genome.connections.get((source, 0)) for source in (-1, -2, -3))
    y, bottom, centre = (gene.weight if gene and gene.enabled else 0 for gene in genes)
    level = np.log(0.4 / 0.6) / 5 - genome.nodes[0].bias  # where its sigmoid gives 0.4
    return [(level - bottom * (top + 100) - centre * (top + 50)) / y + 0.5 for top in (HIGH, LOW)]


def draw(path: str, highs: range, lows: range, seeds: int = 50) -> None:
    birds = [[bird(high, low) for high in highs] for low in lows]
    scores = np.array([[harness.prove(cell).expected_score for cell in row] for row in birds])
    passes = [
        [not any(dies(cell, (25, top, 25), "point") for top in (25, 105, 185)) for cell in row]
        for row in birds
    ]
    runs = [harness.train(seed=seed, save=False) for seed in range(seeds)]
    evolved = [
        run.best for run in runs if run.solved_generation and not run.best.policy.hidden_nodes
    ]
    low, high = np.unravel_index(scores.argmax(), scores.shape)
    print(f"The best line, at {highs[high]} and {lows[low]}, expects {scores.max():,.0f} pipes.")

    figure = Figure((6.4, 5.4), dpi=130, layout="constrained")
    axes = figure.subplots()
    picture = axes.pcolormesh(highs, lows, scores, norm=LogNorm(vmin=1), cmap="viridis")
    figure.colorbar(picture, label="Expected score, pipes")
    axes.contour(highs, lows, passes, [0.5], colors="#ff9f1c", linewidths=2.5)
    axes.plot([], [], color="#ff9f1c", linewidth=2.5, label="passes the three scenarios")
    points = np.array([line_of(line) for line in evolved]).reshape(-1, 2).T
    axes.plot(
        *points,
        "o",
        color="#e5484d",
        mec="white",
        label=f"evolved perceptrons, seeds 0 to {seeds - 1}",
    )
    axes.set_xlabel(f"The y from which it flaps when the gap's top is {HIGH}")
    axes.set_ylabel(f"And when the top is {LOW}")
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    figure.savefig(path)


if __name__ == "__main__":
    settle()
    for name in sys.argv[1:]:
        draw(name, range(61, 104, 2), range(223, 272, 2))
