"""Completes many runs, on this machine's cores or on a cluster."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from itertools import count
from pathlib import Path
from typing import TypeVar

from harness.core.proof import Progress
from harness.errors import ChangedError, DamagedError, WrongWorkerError, require_between
from harness.files.writing import is_unused
from harness.machine import usable_cores
from harness.runs.formats import RUN
from harness.studies.findings import Finding
from harness.studies.jobs import Job, Runner, complete, failure, finished
from harness.workers import MAX_JOBS, Workers

Answer = TypeVar("Answer")


@contextmanager
def open_runner(jobs: int | None, scheduler: str | None) -> Iterator[Runner]:
    """Workers for so many runs at once, here or at a Dask scheduler's address."""
    if jobs is not None:
        require_between("--jobs", jobs, 1, MAX_JOBS)
    at_once = usable_cores() if scheduler else jobs or usable_cores()
    with closing(Workers()) as workers:
        local = Runner(lambda job: workers.call(complete, job), workers.call, lambda: at_once)
        if not scheduler:
            yield local
            return
        from harness.optional.cluster.runner import cluster_runner

        with cluster_runner(scheduler, jobs, local) as cluster:
            yield cluster


def run_all(
    calls: Sequence[Callable[[], Answer]], runner: Runner, progress: Progress | None
) -> list[Answer]:
    """Returns the calls' results in their order. Each waits on a worker, so needs only a thread."""
    futures: list[Future[Answer]] = []
    running: set[Future[Answer]] = set()
    threads = ThreadPoolExecutor(MAX_JOBS)
    try:
        while True:
            if progress:
                progress(len(futures) - len(running), len(calls))
            if len(futures) == len(calls) and not running:
                return [future.result() for future in futures]
            free = max(0, runner.capacity() - len(running))
            for call in calls[len(futures) : len(futures) + free]:
                futures.append(threads.submit(call))
                running.add(futures[-1])
            done, running = wait(running, timeout=1, return_when=FIRST_COMPLETED)
            for future in done:
                future.result()  # what a call raises stops the rest at once
    finally:
        threads.shutdown(wait=False, cancel_futures=True)


def attempt(job: Job, runner: Runner) -> Finding:
    """Completes a run, or records why it failed. One that was finished before is only read."""
    try:
        reply = finished(job) or runner.run(job)
        if isinstance(reply, DamagedError) or _has_lost_its_run_file(job.folder):
            set_aside(job.folder)
            reply = runner.run(job)
        if isinstance(reply, ChangedError):
            raise reply
        return reply if isinstance(reply, Finding) else failure(job, reply)
    except (WrongWorkerError, ChangedError):
        raise
    except Exception as error:
        return failure(job, error)


def _has_lost_its_run_file(folder: Path) -> bool:
    return not is_unused(folder) and not (folder / RUN.name).exists()


def set_aside(folder: Path) -> None:
    """Renames a run, so that it is trained again and nothing is lost."""
    names = (folder.with_name(f"{folder.name}-set-aside-{number}") for number in count(1))
    folder.rename(next(name for name in names if not name.exists()))
