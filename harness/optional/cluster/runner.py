"""Runs on a Dask cluster. A run's files travel with it, so no disk need be shared."""

import pickle
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import cloudpickle

from harness.config.experiment import Experiment
from harness.errors import ChangedError, InputError, RunError, WrongWorkerError, import_extra
from harness.files.writing import owning, write_file
from harness.optional.cluster import versions
from harness.runs.champion import CHAMPION_FILE
from harness.runs.derived import remove_derived
from harness.runs.formats import CHECKPOINT, FINDING, RUN
from harness.studies.jobs import Job, Reply, Runner, complete
from harness.training.running import run_experiment
from harness.workers import Workers

CONNECT_SECONDS = 10
WORKER_SECONDS = 60
_Completed = tuple[Reply, dict[str, bytes]]  # with the files of its folder


@contextmanager
def cluster_runner(address: str, jobs: int | None, local: Runner) -> Iterator[Runner]:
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

    samples = _Samples(local.call)

    def call(function: Callable[..., Any], experiment: Experiment, *arguments: object) -> Any:
        return submit(_call_here, samples.of(experiment), function, experiment, *arguments)

    def run(job: Job) -> Reply:
        sample = samples.of(job.experiment)
        with owning(job.folder):
            remove_derived(job.folder)
            answer: _Completed = submit(_complete_here, sample, job, _read(job.folder))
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
        yield Runner(run, call, capacity, local)


class _Samples:
    """What one machine makes of each experiment whose code is not all ours: a first generation."""

    def __init__(self, call: Callable[..., str]) -> None:
        self.call = call
        self.known: dict[tuple[str, ...], str] = {(): ""}
        self.lock = threading.Lock()

    def of(self, experiment: Experiment) -> str:
        sessions = tuple(code.session for code in experiment.codes.values())  # an arm's own
        with self.lock:
            if sessions not in self.known:
                self.known[sessions] = self.call(_first_generation, experiment)
        return self.known[sessions]


def _first_generation(experiment: Experiment) -> str:
    try:
        trainer, _ = run_experiment(experiment.planned(seed=0, generations=1), None)
    except ChangedError:
        raise
    except InputError as error:
        return f"the error '{error}'"
    [record] = trainer.history
    return f"a mean fitness of {record.mean_fitness!r} and a mean score of {record.mean_score!r}"


# Each Dask worker gets its own of these two, when it imports this module.
_workers = Workers()
_samples = _Samples(_workers.call)


@contextmanager
def _placed(experiment: Experiment, sample: str) -> Iterator[Experiment]:
    """The experiment with its code on this worker, once that has played as it does at home."""
    with tempfile.TemporaryDirectory() as spare:
        placed = experiment.with_code(lambda code: code.on_this_machine(Path(spare)))
        found = _samples.of(placed)
        if found != sample:
            raise WrongWorkerError(
                f"a first generation gives {sample} on this machine, but {found} on a worker. "
                "Give every worker the same data and libraries, and run the same command again"
            )
        yield placed


def _call_here(
    sample: str, function: Callable[..., object], experiment: Experiment, *arguments: object
) -> object:
    with _placed(experiment, sample) as placed:
        return _workers.call(function, placed, *arguments)


def _complete_here(sample: str, job: Job, files: Mapping[str, bytes]) -> _Completed:
    with tempfile.TemporaryDirectory() as name, _placed(job.experiment, sample) as placed:
        _write(Path(name), files)
        reply = _workers.call(complete, job._replace(experiment=placed, folder=Path(name)))
        return reply, _read(Path(name))


def _read(folder: Path) -> dict[str, bytes]:
    own = (path for path in folder.rglob("*") if path.is_file() and not path.name.startswith("."))
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in own}


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    # In the order that training writes them, so that a crash leaves a folder that can go on.
    rank = {RUN.name: -1, CHAMPION_FILE: 1, CHECKPOINT.name: 2, FINDING.name: 3}
    for name in sorted(files, key=lambda name: rank.get(name, 0)):
        if (folder / name).resolve().is_relative_to(folder.resolve()):
            write_file(folder / name, files[name])
