"""The heat map of a proof."""

import numpy as np
from matplotlib import colormaps

from harness.core.proof import HeatMap
from harness.views.figures.style import Picture, chart


def heat_map_figure(heat_map: HeatMap) -> Picture:
    """Shows which pairs of pipes can kill, and how surely."""
    shares, first, row_label, column_label = heat_map
    reached = np.count_nonzero(~np.isnan(shares))
    title = f"{np.count_nonzero(shares > 0):,} of {reached:,} pairs of pipes can kill"
    if reached < shares.size:
        title += ". Grey: no bird gets past the first of the pair"
    figure, axes = chart(title, f"{row_label}, pixels", f"{column_label}, pixels")
    figure.set_figheight(3.7)
    # Starts well away from white, so that a single rare pair can be seen.
    colours = colormaps["plasma_r"].with_extremes(under="white", bad="#c8ccd4")
    edges = (first - 0.5, first + len(shares) - 0.5) * 2
    picture = axes.imshow(shares, colours, interpolation="nearest", origin="lower", extent=edges)
    picture.set_clim(1e-9, 1)
    figure.colorbar(picture, label="Share of the bird's states that die")
    return figure
