"""One run of a study: trained, then measured in the same way as every other."""

import math
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from harness.config.experiment import Experiment
from harness.config.recording import differences, experiment_files, identity
from harness.core.game import Game
from harness.core.history import first_solved
from harness.core.network import Network
from harness.core.policy import Policy
from harness.core.proof import NoProofError, provable
from harness.core.results import Ending, Stop
from harness.core.trainer import Trainer
from harness.errors import ChangedError, DamagedError, InputError, RunError, as_damage
from harness.files.reading import printable
from harness.runs import upgrades
from harness.runs.champion import Champion
from harness.runs.flocks import FLOCKS_FILE
from harness.runs.formats import CHECKPOINT, RUN, read_history, read_run
from harness.studies.findings import NOT_PROVABLE, Finding, HoldoutScore, read_finding
from harness.studies.testing import Test, holdout_of
from harness.training.running import run_experiment


class Job(NamedTuple):
    """One run to train and test."""

    experiment: Experiment
    folder: Path
    tests: Sequence[Test]
    keys: Collection[str]  # that each test's summary must have
    prove: bool  # on the game of the first test
    full: bool  # run the whole budget, even when nothing can change

    def renewed(self) -> "Job":
        """The same job, with a game that remembers nothing of the worker's last one."""
        return self._replace(experiment=self.experiment.with_code(lambda code: code.renewed()))


Reply = Finding | DamagedError | ChangedError


class Runner(NamedTuple):
    """Where jobs are done: on this machine's cores, or on a cluster."""

    run: Callable[[Job], Reply]
    call: Callable[..., Any]  # a function of ours, and its arguments: an experiment first
    capacity: Callable[[], int]  # how many runs at once, just now
    beside: "Runner | None" = None  # this machine's cores, if it is a cluster

    @property
    def local(self) -> "Runner":
        return self.beside or self


def failure(job: Job, error: BaseException) -> Finding:
    """The finding of a run that failed."""
    cause = str(error) if isinstance(error, InputError | RunError) else repr(error)
    generations = job.experiment.plan.generations
    return Finding(
        seed=job.experiment.seed, planned_generations=generations, error=printable(cause)
    )


def finished(job: Job) -> Finding | None:
    """What an earlier attempt found, if that is all that the job asks and its folder is whole."""
    try:
        with as_damage():
            finding = read_finding(job.folder)
            info = read_run(job.folder)
            length = len(read_history(job.folder))
            keeps_flocks = isinstance(Champion.load(job.folder).policy, Network)
    except DamagedError:
        return None
    plan = job.experiment.plan
    is_trained = (
        finding.planned_generations == info.generations == plan.generations
        and info.settings.get("networks") == plan.networks
        and length == finding.generations
        and not (job.full and finding.stop is Stop.SETTLED)
    )
    is_measured = finding.model_fields_set >= Finding.model_fields.keys()
    is_tested = all(_has_keys(finding.on(test), job) for test in job.tests)
    lacks_proof = job.prove and not finding.on(job.tests[0]).verdict
    is_done = is_trained and is_measured and is_tested and not lacks_proof
    return finding if is_done and _has_all_files(job, keeps_flocks) else None


def _has_keys(score: HoldoutScore, job: Job) -> bool:
    return {"mean_score", *job.keys} <= score.summary.keys()


def _has_all_files(job: Job, keeps_flocks: bool) -> bool:
    names = [*experiment_files(job.experiment), CHECKPOINT.name]
    if keeps_flocks:
        names.append(FLOCKS_FILE)
    paths = [job.folder / name for name in names if not name.endswith("__init__.py")]
    return all(path.is_file() and path.stat().st_size for path in paths)


def complete(job: Job) -> Reply:
    """Starts or resumes the run. What goes wrong in the run itself is recorded as a failure."""
    job = job.renewed()
    try:
        require_same_settings(job)
        trainer, ending = run_experiment(job.experiment, job.folder, resume=True, full=job.full)
        finding = _measure(job, trainer, ending)
        finding.save(job.folder)
    except (DamagedError, ChangedError) as error:
        return error
    except Exception as error:
        return failure(job, error)
    return finding


def require_same_settings(job: Job) -> None:
    """The study's settings were checked, so a run with others is left from an abandoned attempt."""
    if RUN.is_in(job.folder):
        change = differences(read_run(job.folder).settings, identity(job.experiment))
        if change:
            raise DamagedError(f"{job.folder} was started with other settings: {change}")


def _measure(job: Job, trainer: Trainer, ending: Ending) -> Finding:
    assert trainer.champion
    history = trainer.history
    policy = trainer.champion.policy
    network = policy if isinstance(policy, Network) else None
    solved = first_solved(history)
    solved_generation = solved.generation if solved else None
    last = history[-1]
    species = [record.species for record in history]  # 0 where an optimiser has none
    return Finding(
        seed=job.experiment.seed,
        planned_generations=job.experiment.plan.generations,
        ended=ending.text,
        stop=ending.stop,
        generations=len(history),
        evaluations=last.evaluations,
        played=last.played,
        frames=last.frames,
        steps=last.steps,
        solved_generation=solved_generation,
        solved_evaluations=solved.evaluations if solved else None,
        solved_played=solved.played if solved else None,
        solved_steps=solved.steps if solved else None,
        best_fitness=max(row.best_fitness for row in history),
        cpu_seconds=read_run(job.folder).cpu_seconds,
        species=fmean(species) or None,
        species_until_solved=fmean(species[:solved_generation]) or None,
        peak_population=max(row.population for row in history),
        hidden_nodes=network.hidden_nodes if network else None,
        connections=network.live_connections if network else None,
        scores=_scores(job, policy, len(history)),
    )


def _scores(job: Job, policy: Policy, generations: int) -> list[HoldoutScore]:
    """Those that this champion has already, and then those that the job asks for besides."""
    scores = _earlier_scores(job, generations)
    for test in job.tests:
        if all(score.test != test for score in scores):
            scores.append(HoldoutScore(test=test, summary={}))
    for index, score in enumerate(scores):
        if score.test in job.tests and not _has_keys(score, job):
            summary = holdout_of(score.test, job.experiment.game).summary(policy)
            scores[index] = score.model_copy(update={"summary": summary})
        if job.prove and score.test == job.tests[0] and not score.verdict:
            game = holdout_of(score.test, job.experiment.game).game
            scores[index] = scores[index].model_copy(update=_proved(game, policy))
    return scores


def _earlier_scores(job: Job, generations: int) -> list[HoldoutScore]:
    """Those in its last finding, unless the run has gone on since and may have another champion."""
    with suppress(DamagedError), as_damage():
        earlier = read_finding(job.folder)
        has_gone_on = earlier.generations != generations
        if not has_gone_on and upgrades.keeps_champion(earlier.steps, job.experiment.game):
            return list(earlier.scores)
    return []


def _proved(game: Game, policy: Policy) -> dict[str, Any]:
    try:
        proof = provable(game).prove(policy)
    except NoProofError:
        return {"verdict": NOT_PROVABLE}
    if math.isnan(proof.expected_score or 0):
        return {"verdict": proof.verdict, "odds_unknown": True}
    return {"verdict": proof.verdict, "expected_score": proof.expected_score}
