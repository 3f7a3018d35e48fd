"""Completes many runs, on this machine's cores or on a cluster."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from harness.errors import require_between
from harness.studies.cluster import cluster_runner
from harness.studies.finding import Finding, Job, Runner, complete, failure, finished
from harness.studies.workers import Workers

MAX_JOBS = 1024
Progress = Callable[[int, int], None]  # runs done, runs in all


@contextmanager
def runner(jobs: int | None, scheduler: str | None) -> Iterator[Runner]:
    if jobs is not None:
        require_between("--jobs", jobs, 1, MAX_JOBS)
    if scheduler:
        with cluster_runner(scheduler, jobs) as remote:
            yield remote
        return
    usable = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
    jobs = jobs or (len(usable) if usable else os.cpu_count() or 1)
    workers = Workers()
    try:
        yield (lambda job: workers.call(complete, job)), jobs
    finally:
        workers.close()


def run_batch(jobs: Sequence[Job], how: Runner, progress: Progress | None) -> list[Finding]:
    """One finding a job, in order. Runs that an earlier attempt finished are only read."""
    run, at_once = how

    def attempt(job: Job) -> Finding:
        try:
            return finished(job) or run(job)
        except Exception as error:
            return failure(job, error)

    findings: list[Finding] = []
    threads = ThreadPoolExecutor(at_once)
    try:
        if progress:
            progress(0, len(jobs))
        for finding in threads.map(attempt, jobs):
            findings.append(finding)
            if progress:
                progress(len(findings), len(jobs))
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
    return findings
