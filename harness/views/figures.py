"""What all figures share. pyplot is not used, so no display is needed."""

from collections.abc import Mapping
from pathlib import Path
from textwrap import fill

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from harness.files.writing import replacing

BEST, MEAN = "#d1495b", "#2b6cb0"


WIDTH, DPI = 4.4, 190  # small, so that its text can be read on a phone or in a journal's column


def chart(
    title: str, y_label: str, x_label: str = "Generation", about: str = ""
) -> tuple[Figure, Axes]:
    """`about` describes it to a reader who cannot see it."""
    figure = Figure(figsize=(WIDTH, 3.1), dpi=DPI, layout="constrained")
    figure.set_label(about or f"{title}. A chart of {y_label.lower()} against {x_label.lower()}.")
    figure.suptitle(plain(fill(title, 48)), size=11)
    axes = figure.subplots()
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.spines[["top", "right"]].set_visible(False)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    axes.grid(alpha=0.25)
    axes.margins(x=0)
    return figure, axes


def settle_axes(axes: Axes) -> None:
    """Left to itself, matplotlib magnifies a single generation or a flat line into nonsense."""
    (left, bottom), (right, top) = axes.dataLim.get_points()
    if left == right:
        axes.set_xlim(left - 0.5, left + 0.5)
    if bottom == top:
        reach = abs(top) or 1
        axes.set_ylim(min(0, top) - 0.05 * reach, max(0, top) + (0.1 if top else 1) * reach)


def plain(text: str) -> str:
    """Keeps matplotlib from reading `$` as mathematics or a leading `_` as "no legend"."""
    return (" " if text.startswith("_") else "") + text.replace("$", r"\$")


def save_figures(figures: Mapping[str, Figure], folder: Path) -> None:
    for name, figure in figures.items():
        if layout := figure.get_layout_engine():  # left to savefig, it doubles every drawing
            layout.execute(figure)
            figure.set_layout_engine(None)
        for suffix in ("png", "pdf", "svg"):
            with replacing(folder / f"{name}.{suffix}") as draft:
                figure.savefig(draft, metadata={"Title": figure.get_label()})
