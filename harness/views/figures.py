"""What all figures share. pyplot is not used, so no display is needed."""

from collections.abc import Mapping
from pathlib import Path

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from harness.files.writing import replacing

BEST, MEAN = "#d1495b", "#2b6cb0"


def chart(title: str, y_label: str, x_label: str = "Generation") -> tuple[Figure, Axes]:
    figure = Figure(figsize=(7, 4), dpi=120, layout="constrained")
    axes = figure.subplots()
    axes.set(title=plain(title), xlabel=x_label, ylabel=y_label)
    axes.spines[["top", "right"]].set_visible(False)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(alpha=0.25)
    axes.margins(x=0)
    return figure, axes


def plain(text: str) -> str:
    """Keeps matplotlib from reading `$` as mathematics or a leading `_` as "no legend"."""
    return (" " if text.startswith("_") else "") + text.replace("$", r"\$")


def save_figures(figures: Mapping[str, Figure], folder: Path) -> None:
    for name, figure in figures.items():
        for suffix in ("png", "pdf", "svg"):
            # Journals refuse matplotlib's usual Type 3 fonts.
            with replacing(folder / f"{name}.{suffix}") as draft, rc_context({"pdf.fonttype": 42}):
                figure.savefig(draft)
            figure.set_layout_engine("none")  # once is enough
