"""Text and tables fitted to a terminal's width, without ever splitting a word."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from textwrap import wrap

from rich.cells import cell_len

from harness.files.table import TextTable

GAP = "  "  # between columns
_GLUE = "\0"  # stands for a space at which no line may end
# A count, a short bracket such as an interval, an option with its value, and a p-value.
_PHRASES = re.compile(r"\d of \d|\([^()]{1,16}\)|--[\w-]+ (?:'[^']*'|\S*=\S+)|\bp [<=] |^< ")
_COMMAND = re.compile(r"(?<=:) +(?=flappy-neat )")


def fitted_text(text: str, width: int) -> str:
    """Wraps the prose. Indented code and commands stay on one line, so that they can be pasted."""
    lines = []
    for line in text.split("\n"):
        if len(line) <= width or line.startswith(" "):
            lines.append(line)
            continue
        prose, *command = _COMMAND.split(line, maxsplit=1)
        lines += _wrapped(prose, width)
        lines += [GAP + word for word in command]
    return "\n".join(lines)


def fitted_table(table: TextTable, width: int) -> str:
    """Its title, rows and notes. One that is too wide goes on its side, if that is shorter."""
    rows = [table.header, *table.rows] if table.header else table.rows
    lines = []
    if table.rows:
        columns = list(zip(*rows, strict=True))
        lines = _stacked(columns, width, has_header=bool(table.header))
        if table.header and len(lines) > len(rows) + 1:
            lines = min(lines, _stacked(rows, width, has_header=True), key=len)
    title = [table.title] if table.title else []
    return "\n".join([*title, *lines, *(fitted_text(note, width) for note in table.notes)])


def _stacked(columns: Sequence[Sequence[str]], width: int, has_header: bool) -> list[str]:
    """Columns that do not fit go below, beside the first again."""
    lines = []
    for group in _groups(columns, width):
        lines += ["", *_grid(group, width, has_header)]
    return lines[1:]


def _glued(text: str) -> str:
    return _PHRASES.sub(lambda found: found[0].replace(" ", _GLUE), text)


def _wrapped(text: str, width: int) -> list[str]:
    lines = wrap(_glued(text), max(1, width), break_long_words=False, break_on_hyphens=False)
    return [line.replace(_GLUE, " ") for line in lines]


def _narrowest(column: Sequence[str]) -> int:
    return max((cell_len(line) for cell in column for line in _wrapped(cell, 1)), default=0)


def _total(widths: Sequence[int]) -> int:
    return sum(widths) + len(GAP) * (len(widths) - 1)


def _groups(columns: Sequence[Sequence[str]], width: int) -> Iterator[list[Sequence[str]]]:
    first, *others = columns
    group = [first]
    for column in others:
        if len(group) > 1 and _total([*map(_narrowest, [*group, column])]) > width:
            yield group
            group = [first]
        group.append(column)
    yield group


def _widths(columns: Sequence[Sequence[str]], width: int) -> list[int]:
    """Takes from whichever column has the most to spare, until all fit."""
    floors = [*map(_narrowest, columns)]
    widths = [max(map(cell_len, column)) for column in columns]
    while _total(widths) > width and widths != floors:
        spare = [now - floor for now, floor in zip(widths, floors, strict=True)]
        widths[spare.index(max(spare))] -= 1
    return widths


def _grid(columns: Sequence[Sequence[str]], width: int, has_header: bool) -> list[str]:
    widths = _widths(columns, width)
    lines = []
    for index, row in enumerate(zip(*columns, strict=True)):
        cells = [_wrapped(cell, room) for cell, room in zip(row, widths, strict=True)]
        for parts in zip_longest(*cells, fillvalue=""):
            padded = [
                part + " " * (room - cell_len(part))
                for part, room in zip(parts, widths, strict=True)
            ]
            lines.append(GAP.join(padded).rstrip())
        if has_header and index == 0:
            lines.append(GAP.join("-" * room for room in widths))
    return lines
