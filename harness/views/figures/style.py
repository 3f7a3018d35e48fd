"""What all figures share. pyplot is not used, so no display is needed."""

import io
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from textwrap import fill

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from harness.files.writing import replacing

BEST = "#d1495b"
MEAN = "#2b6cb0"
WIDTH = 4.4  # inches: small, so that its text can be read on a phone or in a journal's column
DPI = 190
NOTEBOOK_DPI = 100


class Picture(Figure):
    """A figure that a notebook shows, although pyplot has never been started."""

    def png(self, dpi: float = DPI) -> bytes:
        buffer = io.BytesIO()
        self.savefig(buffer, format="png", dpi=dpi, metadata={"Title": self.get_label()})
        return buffer.getvalue()

    def _repr_png_(self) -> bytes:
        return self.png(NOTEBOOK_DPI)


class Pictures(dict[str, Picture]):
    """Figures by name, which a notebook shows side by side."""

    def _repr_html_(self) -> str:
        from harness.optional.notebook import pictures_html

        return pictures_html(self)


def chart(
    title: str, y_label: str, x_label: str = "Generation", about: str = ""
) -> tuple[Picture, Axes]:
    """An empty chart. `about` describes it to a reader who cannot see it."""
    figure = Picture(figsize=(WIDTH, 3.1), dpi=DPI, layout="constrained")
    figure.set_label(about or f"{title}. A chart of {y_label.lower()} against {x_label.lower()}.")
    figure.suptitle(wrapped(title, 48), size=11)
    axes = figure.subplots()
    axes.set(xlabel=x_label, ylabel=y_label)
    tidy(axes)
    return figure, axes


def tidy(axes: Axes) -> None:
    """Gives axes the look of a chart against time."""
    axes.spines[["top", "right"]].set_visible(False)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
    axes.grid(alpha=0.25)
    axes.margins(x=0)


def settle_axes(axes: Axes) -> None:
    """Left to itself, matplotlib magnifies a single generation or a flat line into nonsense."""
    (left, bottom), (right, top) = axes.dataLim.get_points()
    if left == right:
        axes.set_xlim(left - 0.5, left + 0.5)
    if bottom == top:
        reach = abs(top) or 1
        axes.set_ylim(min(0, top) - 0.05 * reach, max(0, top) + (0.1 if top else 1) * reach)


def wrapped(text: str, width: int) -> str:
    """A label in lines, broken only at spaces, that matplotlib shows as it is.

    Left alone, it would read `$` as mathematics and a leading `_` as "no legend".
    """
    lines = fill(text, width, break_long_words=False, break_on_hyphens=False)
    return (" " if lines.startswith("_") else "") + lines.replace("$", r"\$")


def longest_word(labels: Iterable[str]) -> int:
    """A figure must be wide enough for this, since it is never broken."""
    return max((len(word) for label in labels for word in label.split()), default=0)


def save_figures(
    figures: Mapping[str, Figure], folder: Path, suffixes: Sequence[str] = ("png",)
) -> None:
    """Writes each figure under its name, in each of these formats."""
    for name, figure in figures.items():
        layout = figure.get_layout_engine()
        if layout:  # left to savefig, it doubles every drawing
            layout.execute(figure)
            figure.set_layout_engine(None)
        for suffix in suffixes:
            # Journals refuse matplotlib's usual Type 3 fonts. 42 is TrueType.
            with replacing(folder / f"{name}.{suffix}") as draft, rc_context({"pdf.fonttype": 42}):
                figure.savefig(draft, metadata={"Title": figure.get_label()})
