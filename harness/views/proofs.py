"""A proof in words, and its heat map."""

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from harness.core.proof import HeatMap, Proof
from harness.views.figures import chart
from harness.views.table import number


def proof_facts(proof: Proof) -> dict[str, str]:
    facts = {
        "Verdict": proof.verdict,
        "Holds for": ", ".join(f"{key} {value}" for key, value in proof.assumptions.items()),
        "States covered": f"{proof.states:,}, each against every possible next pipe",
    }
    if proof.killer:
        facts["Shortest killer"] = ", ".join(map(str, proof.killer))
        facts["Expected score"] = number(proof.expected_score, "infinite, as it may never die")
        if proof.expected_score is None:
            facts["Chance of dying"] = f"{proof.death_chance:.3g}".replace("nan", "unknown")
        facts["Chance of 10,000"] = f"{proof.chance_of_10000:.3g}"
    return facts


def heat_map_figure(heat_map: HeatMap) -> Figure:
    shares, first, row_label, column_label = heat_map
    title = f"{np.count_nonzero(shares > 0):,} of {shares.size:,} pairs can kill"
    figure, axes = chart(title, row_label, column_label)
    figure.set_size_inches(5.4, 4.4)
    # Starts well away from white, so that a single rare pair can be seen.
    colours = colormaps["plasma_r"].with_extremes(under="white", bad="#c8ccd4")
    edges = (first - 0.5, first + len(shares) - 0.5)
    picture = axes.imshow(
        shares,
        colours,
        vmin=1e-9,
        vmax=1,
        origin="lower",
        extent=(*edges, *edges),
        interpolation="nearest",
    )
    figure.colorbar(picture, label="Share of the bird's possible states that die")
    return figure
