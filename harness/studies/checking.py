"""Keeps a study from mixing two versions of the user's code, its data or a library."""

import math
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from harness.errors import ChangedError, DamagedError, InputError, as_damage
from harness.machine import one_thread
from harness.runs.champion import Champion
from harness.runs.formats import FINDING, RUN, read_history
from harness.studies.batch import run_all, set_aside
from harness.studies.findings import read_finding
from harness.studies.jobs import Job, Runner, require_same_settings
from harness.studies.testing import holdout_of
from harness.training.checking import REPLAY_SECONDS, not_repeated, require_repeats


def check_before_going_on(
    arms: Sequence[Sequence[Job]], concluded: Collection[Path], runner: Runner
) -> None:
    """Refuses a study unless its runs repeat. `concluded` are those that its last answer used.

    If only some newer runs fail, they were trained under a change that has since been undone.
    Those are set aside, to be trained again.
    """
    problems = _problems(arms, REPLAY_SECONDS, runner)
    for jobs in arms:
        found = {job.folder: problems[job.folder] for job in jobs if job.folder in problems}
        for folder, problem in found.items():
            if problem and (folder in concluded or all(found.values())):
                raise problem
    for folder, problem in problems.items():
        if problem:
            set_aside(folder)


def check_before_concluding(arms: Sequence[Sequence[Job]], runner: Runner) -> None:
    """Refuses a study unless all its runs repeat here and now, wherever they were trained."""
    for problem in _problems(arms, 0, runner).values():
        if problem:
            raise problem


def repeats(jobs: Sequence[Job], runner: Runner) -> bool:
    """Whether one arm's runs would all pass `check_before_going_on`."""
    return not any(_problems([jobs], REPLAY_SECONDS, runner).values())


def _problems(
    arms: Sequence[Sequence[Job]], seconds: float, runner: Runner
) -> dict[Path, ChangedError | None]:
    """For each run that there is to check. Only each arm's first is replayed for the `seconds`."""
    checks = {}
    for jobs in arms:
        begun = [job for job in jobs if job.experiment.codes and RUN.is_in(job.folder)]
        for job in begun:
            allowed = seconds if job is begun[0] else 0
            checks[job.folder] = partial(runner.local.call, _problem, job, allowed)
    return dict(zip(checks, run_all(list(checks.values()), runner.local, None), strict=True))


@one_thread()
def _problem(job: Job, seconds: float) -> ChangedError | None:
    """A damaged run has none, since it is redone anyway."""
    job = job.renewed()
    try:
        with suppress(DamagedError):
            require_same_settings(job)
            require_repeats(job.experiment, job.folder, seconds)
            _require_same_score(job)
    except ChangedError as error:
        return error
    except InputError as error:  # the code fails where it did not before
        return ChangedError(f"{job.folder} does not repeat: {error}")
    return None


def _require_same_score(job: Job) -> None:
    """The champion takes its first test again, if the game is not ours."""
    if "env" not in job.experiment.codes or not FINDING.is_in(job.folder):
        return
    with as_damage():
        finding = read_finding(job.folder)
        policy = Champion.load(job.folder).policy
    if finding.generations == len(read_history(job.folder)):
        score, *_ = finding.scores
        now = holdout_of(score.test, job.experiment.game).summary(policy)
        if not math.isclose(now["mean_score"], score.summary["mean_score"], rel_tol=1e-12):
            raise not_repeated(job.experiment, job.folder, "its champion")
