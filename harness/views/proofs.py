"""A proof in words, and its heat map."""

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure

from harness.core.proof import HeatMap, Proof
from harness.views.figures import chart
from harness.views.table import describe, number


def proof_facts(proof: Proof) -> dict[str, str]:
    facts = {
        "Verdict": proof.verdict,
        "Holds for": describe(proof.assumptions),
        "States covered": f"{proof.states:,}, each against every possible next pipe",
    }
    if proof.killer:
        tops = ", ".join(map(str, proof.killer))
        facts["Shortest killer"] = f"gaps with their tops at {tops} pixels"
        facts["Expected score"] = number(proof.expected_score, "infinite, as it may never die")
        if proof.expected_score is None:
            facts["Chance of dying"] = f"{proof.death_chance:.3g}".replace("nan", "unknown")
        facts["Chance of 10,000"] = f"{proof.chance_of_10000:.3g}"
    return facts


def proof_sentences(proof: Proof) -> list[str]:
    where = describe(proof.assumptions)
    method = (
        f"A search tried every possible next pipe from all {proof.states:,} states that the "
        f"champion can reach ({where})."
    )
    if not proof.killer:
        return ["The champion is immortal: no sequence of pipes can kill it.", method]
    tops = ", ".join(map(str, proof.killer[:30])) + ", …" * (len(proof.killer) > 30)
    killer = f"Its shortest killer is {len(proof.killer)} pipes whose gaps start {tops} pixels"
    if len(proof.killer) == 1:
        killer = f"The very first pipe kills it, if that pipe's gap starts {tops} pixels"
    odds = f"it scores {number(proof.expected_score)} pipes on average"
    if proof.expected_score is None:
        odds = f"its chance of ever dying is {proof.death_chance:.3g}"
    return [
        f"The champion is mortal. {killer} from the top of the screen. On random pipes {odds}.",
        method,
    ]


def heat_map_figure(heat_map: HeatMap) -> Figure:
    shares, first, row_label, column_label = heat_map
    reached = np.count_nonzero(~np.isnan(shares))
    title = f"{np.count_nonzero(shares > 0):,} of {reached:,} pairs of pipes can kill"
    title += ". Grey: no bird gets past the first of the pair" * bool(reached < shares.size)
    figure, axes = chart(title, f"{row_label}, pixels", f"{column_label}, pixels")
    figure.set_figheight(3.7)
    # Starts well away from white, so that a single rare pair can be seen.
    colours = colormaps["plasma_r"].with_extremes(under="white", bad="#c8ccd4")
    edges = (first - 0.5, first + len(shares) - 0.5) * 2
    picture = axes.imshow(shares, colours, interpolation="nearest", origin="lower", extent=edges)
    picture.set_clim(1e-9, 1)
    figure.colorbar(picture, label="Share of the bird's states that die")
    return figure
