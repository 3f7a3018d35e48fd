"""Runs on a Dask cluster. A run's files travel with it, so no disk need be shared."""

import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from harness.config import champion
from harness.config.start import CHECKPOINT_FILE
from harness.errors import InputError, RunError, import_extra
from harness.files.writing import owning, write_file
from harness.runs.folder import RUN_FILE
from harness.studies import measurement
from harness.studies.measurement import Job, Reply, Runner, complete
from harness.studies.workers import Workers

CONNECT_SECONDS = 10
WORKER_SECONDS = 60
_workers = Workers()  # each Dask worker gets its own, when it imports this module


@contextmanager
def cluster_runner(address: str, jobs: int | None) -> Iterator[Runner]:
    distributed: Any = import_extra("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"--scheduler {address}: cannot connect ({error})") from None

    def run(job: Job) -> Reply:
        with owning(job.folder):
            task = client.submit(_complete_here, job, _read(job.folder), pure=False)
            answer: tuple[Reply, dict[str, bytes]] = task.result()
            _write(job.folder, answer[1])
        return answer[0]

    def call(*arguments: object) -> object:
        return client.submit(_call_here, *arguments, pure=False).result()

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
        yield Runner(run, call, capacity)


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
    rank = {RUN_FILE: -1, champion.FILE_NAME: 1, CHECKPOINT_FILE: 2, measurement.FILE_NAME: 3}
    for name in sorted(files, key=lambda name: rank.get(name, 0)):
        if (folder / name).resolve().is_relative_to(folder.resolve()):
            write_file(folder / name, files[name])
