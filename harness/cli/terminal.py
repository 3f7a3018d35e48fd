"""Progress on stderr, and results on stdout."""

import json
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, redirect_stdout
from typing import TYPE_CHECKING, Any

from typer import Exit

from harness.errors import RunError, WriteError
from harness.files.table import TextTable

if TYPE_CHECKING:
    from harness.commands.study_results import StudyResult

INTERRUPTED = 130
COMMAND = ": flappy-neat "


@contextmanager
def progress_bar(unit: str, how_to_resume: str, after: float = 0) -> Iterator[Callable[..., None]]:
    """Yields `update(done, total, note)`. Meanwhile, whatever is printed goes to stderr."""
    from rich import progress
    from rich.console import Console

    bar = progress.Progress(
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn(unit),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
    )
    task = bar.add_task("")
    due = time.monotonic() + after

    def update(done: int, total: int, note: str = "") -> None:
        bar.update(task, completed=done, total=total, description=note)
        if time.monotonic() >= due:
            bar.start()  # not before there is progress, so that bad input gets one message alone

    try:
        with redirect_stdout(sys.stderr), ExitStack() as stack:
            stack.callback(lambda: bar.stop() if bar.live.is_started else None)
            yield update
    except WriteError as error:
        raise WriteError(f"{error}. Once that is mended, {how_to_resume}") from None
    except KeyboardInterrupt:
        print(f"Ended: interrupted. To go on, {how_to_resume}.", file=sys.stderr)
        raise Exit(INTERRUPTED) from None


def show(as_json: bool, data: Mapping[str, Any], *parts: TextTable | str) -> None:
    """Prints a result: `data` for a program, or else the parts for a reader."""
    if as_json:
        print(json.dumps(data, allow_nan=False))
        return
    for part in parts:
        if isinstance(part, str):
            print(part)
        else:
            _print_table(part)


def show_study(as_json: bool, study: "StudyResult", *next_steps: str) -> None:
    """Prints a study. If any of its runs failed, it then lists them and raises `RunError`."""
    place = f"Tables, figures and runs are in {study.folder}"
    show(as_json, study.as_data(), *study.record.tables, place, *next_steps)
    failures = study.record.failures
    for arm, run in failures[:10]:
        print(f"failed: {arm}, seed {run.seed}: {run.error}", file=sys.stderr)
    if failures:
        raise RunError(f"{len(failures)} of the runs failed; the same command tries them again")


def _print_table(table: TextTable) -> None:
    from rich import box
    from rich import table as rich_table
    from rich.console import Console

    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = max(console.width, 160)
    columns = [rich_table.Column(name, overflow="fold") for name in table.header]
    grid = rich_table.Table(*columns, title=table.title, box=box.SIMPLE_HEAD, pad_edge=False)
    for row in table.rows:
        grid.add_row(*row)
    console.print(grid if table.rows else table.title)
    for note in table.notes:
        console.print(note, soft_wrap=COMMAND in note)  # a command must paste as one line
    if table.notes:
        console.print()
