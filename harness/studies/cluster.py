"""Runs on a Dask cluster. A run's files travel with it, so no disk need be shared."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from harness import champion
from harness.errors import InputError, import_extra
from harness.experiments.experiment import Experiment
from harness.files.writing import owning, write_file
from harness.runs.folder import CHECKPOINT_FILE, RUN_FILE
from harness.studies import finding
from harness.studies.finding import Finding, Job, Runner, complete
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

    def run(job: Job) -> Finding:
        with owning(job.folder):
            task = client.submit(_complete_here, job.experiment, _read(job.folder), pure=False)
            reply: tuple[Finding, dict[str, bytes]] = task.result()
            _write(job.folder, reply[1])
        return reply[0]

    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise InputError(f"--scheduler {address} has no workers; start some") from None
        # Twice the threads, so that none waits while files are on their way.
        yield run, jobs or 2 * sum(client.nthreads().values())


def _complete_here(experiment: Experiment, files: Mapping[str, bytes]) -> tuple[Finding, Any]:
    with tempfile.TemporaryDirectory() as name:
        _write(Path(name), files)
        return _workers.call(complete, Job(experiment, Path(name))), _read(Path(name))


def _read(folder: Path) -> dict[str, bytes]:
    own = (path for path in folder.iterdir() if path.is_file() and not path.name.startswith("."))
    return {path.name: path.read_bytes() for path in own}


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    # In the order that training writes them, so that a crash leaves a folder that can go on.
    rank = {RUN_FILE: -1, champion.FILE_NAME: 1, CHECKPOINT_FILE: 2, finding.FILE_NAME: 3}
    for name in sorted(files, key=lambda name: rank.get(name, 0)):
        write_file(folder / Path(name).name, files[name])
