"""Progress on stderr, and results on stdout."""

import json
import shutil
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, redirect_stdout
from typing import TYPE_CHECKING, Any, TextIO

from typer import Exit

from harness.errors import RunError, WriteError
from harness.files.shell import command
from harness.files.table import TextTable
from harness.views.text.plain import fitted_table, fitted_text

if TYPE_CHECKING:
    from harness.commands.study_results import StudyResult

INTERRUPTED = 130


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
            print(fitted(part, sys.stdout))
        else:
            print(fitted_table(part, _width(sys.stdout)))


def fitted(text: str, stream: TextIO) -> str:
    """A terminal would break a long line in the middle of a word."""
    return fitted_text(text, _width(stream))


def show_study(as_json: bool, study: "StudyResult", *next_steps: str) -> None:
    """Prints a study. If any of its runs failed, it then lists them and raises `RunError`."""
    parts: list[TextTable | str] = []
    for table in study.overview():
        parts += [table, ""]
    whole = f"Every table and figure: {command('report', study.folder)}"
    show(as_json, study.as_data(), *parts, whole, *next_steps)
    failures = study.record.failures
    for arm, run in failures[:10]:
        print(f"failed: {arm}, seed {run.seed}: {run.error}", file=sys.stderr)
    if failures:
        raise RunError(f"{len(failures)} of the runs failed; the same command tries them again")


def _width(stream: TextIO) -> int:
    """A file or a pipe has no width, and gets each sentence and each row on one line."""
    return shutil.get_terminal_size().columns if stream.isatty() else sys.maxsize
