"""Runs on a Dask cluster. A run's files travel with it, so no disk need be shared."""

import pickle
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import cloudpickle

from harness.errors import InputError, RunError, WrongWorkerError, import_extra
from harness.files.writing import owning, write_file
from harness.runs.champion import CHAMPION_FILE
from harness.runs.formats import CHECKPOINT, FINDING, RUN
from harness.studies import versions
from harness.studies.jobs import Job, Reply, Runner, complete
from harness.workers import Workers

CONNECT_SECONDS = 10
WORKER_SECONDS = 60
_workers = Workers()  # each Dask worker gets its own, when it imports this module


@contextmanager
def cluster_runner(address: str, jobs: int | None) -> Iterator[Runner]:
    """Connects to a scheduler, and checks that its workers run the same code as we do."""
    distributed: Any = import_extra("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"--scheduler {address}: cannot connect ({error})") from None

    cloudpickle.register_pickle_by_value(versions)
    ours = versions.installed()

    def checked(request: Callable[[], Any]) -> Callable[[], tuple[str, Any]]:
        """Workers may join at any time, so every call checks the one that takes it."""
        pickled = pickle.dumps(request)
        call_if_same = versions.call_if_same
        return lambda: call_if_same(ours, pickled)

    def result_of(answer: tuple[str, Any]) -> Any:
        theirs, result = answer
        if theirs != ours:
            raise WrongWorkerError(
                f"--scheduler {address}: a worker has {theirs}, but this machine has {ours}. "
                "Install the same on every worker, and run the same command again"
            )
        return result

    def submit(function: Callable[..., Any], *arguments: object) -> Any:
        task = client.submit(checked(partial(function, *arguments)), pure=False)
        return result_of(task.result())

    def run(job: Job) -> Reply:
        with owning(job.folder):
            answer: tuple[Reply, dict[str, bytes]] = submit(_complete_here, job, _read(job.folder))
            reply, files = answer
            _write(job.folder, files)
        return reply

    last_seen = time.monotonic()

    def capacity() -> int:
        """Workers come and go. Twice their threads, so that none waits while files travel."""
        nonlocal last_seen
        try:
            threads = sum(client.nthreads().values())
        except (OSError, RuntimeError):
            raise RunError(f"lost the scheduler at {address}; run the same command again") from None
        if threads:
            last_seen = time.monotonic()
        elif time.monotonic() - last_seen > WORKER_SECONDS:
            raise RunError(
                f"--scheduler {address} has had no workers for {WORKER_SECONDS} seconds; "
                "start some, and run the same command again"
            )
        return jobs or max(1, 2 * threads)

    with client:
        for answer in client.run(checked(bool)).values():  # those here now, before any work
            result_of(answer)
        yield Runner(run, partial(submit, _call_here), capacity)


def _call_here(function: Callable[..., object], *arguments: object) -> object:
    return _workers.call(function, *arguments)


def _complete_here(job: Job, files: Mapping[str, bytes]) -> tuple[Reply, dict[str, bytes]]:
    with tempfile.TemporaryDirectory() as name:
        _write(Path(name), files)
        return _workers.call(complete, job._replace(folder=Path(name))), _read(Path(name))


def _read(folder: Path) -> dict[str, bytes]:
    own = (path for path in folder.rglob("*") if path.is_file() and not path.name.startswith("."))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in own}


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    # In the order that training writes them, so that a crash leaves a folder that can go on.
    rank = {RUN.name: -1, CHAMPION_FILE: 1, CHECKPOINT.name: 2, FINDING.name: 3}
    for name in sorted(files, key=lambda name: rank.get(name, 0)):
        if (folder / name).resolve().is_relative_to(folder.resolve()):
            write_file(folder / name, files[name])
