"""One run of a study: trained, then measured in the same way as every other."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field

from harness.champion import Champion
from harness.errors import InputError, RunError
from harness.evaluation import assess
from harness.experiments.experiment import Experiment
from harness.files.reading import read_versioned
from harness.files.schema import Settings, validate
from harness.files.writing import write_json
from harness.games.base import NoProofError
from harness.networks.network import Network
from harness.runs.folder import read_run
from harness.runs.history import first_solved, read_history
from harness.training import run_experiment

FORMAT = 1
FILE_NAME = "finding.json"
NOT_PROVABLE = "not provable"


class Job(NamedTuple):
    experiment: Experiment
    folder: Path
    prove: bool = False


class Finding(Settings):
    """A failed run has only its seed, its planned generations and its cause."""

    seed: int
    planned_generations: int
    error: str | None = None
    ended: str | None = None
    generations: int | None = None
    evaluations: int | None = None
    frames: int | None = None
    solved_generation: int | None = None
    solved_evaluations: int | None = None
    best_fitness: float | None = None
    species: float | None = None  # mean over the generations
    hidden_nodes: int | None = None
    connections: int | None = None
    verdict: str | None = None  # immortal, mortal or NOT_PROVABLE, if a proof was asked for
    expected_score: float | None = None  # None for a mortal bird that may never die
    unseen: dict[str, Any] = Field(default_factory=dict)  # the game's summary

    @property
    def expectation(self) -> float | None:
        """The expected score, infinite ones included, where a proof gave it."""
        if self.verdict in (None, NOT_PROVABLE):
            return None
        return math.inf if self.expected_score is None else self.expected_score


Runner = tuple[Callable[[Job], Finding], int]  # how to complete a run, and how many at once


def failure(job: Job, error: BaseException) -> Finding:
    cause = str(error) if isinstance(error, InputError | RunError) else repr(error)
    plan = job.experiment.plan
    return Finding(seed=plan.seed or 0, planned_generations=plan.generations, error=cause)


def finished(job: Job) -> Finding | None:
    """What an earlier attempt found, if it got to the end."""
    path = job.folder / FILE_NAME
    if not path.is_file():
        return None
    finding = validate(Finding, read_versioned(path, FORMAT), path)
    if job.prove and not finding.verdict:
        return None
    planned = (finding.planned_generations, read_run(job.folder).generations)
    return finding if set(planned) == {job.experiment.plan.generations} else None


def complete(job: Job) -> Finding:
    """Starts or resumes the run. Whatever goes wrong becomes its finding."""
    try:
        finding = _measure(job)
        write_json(job.folder / FILE_NAME, {"format": FORMAT, **finding.model_dump()})
    except Exception as error:
        return failure(job, error)
    return finding


def _measure(job: Job) -> Finding:
    result = run_experiment(job.experiment, job.folder, True)
    records, champion = read_history(job.folder), Champion.load(result.champion)
    solved = first_solved(records)
    network = champion.policy if isinstance(champion.policy, Network) else None
    return Finding(
        seed=result.seed,
        planned_generations=job.experiment.plan.generations,
        ended=result.ended,
        generations=result.generations,
        evaluations=records[-1].evaluations,
        frames=records[-1].frames,
        solved_generation=result.solved_generation,
        solved_evaluations=solved.evaluations if solved else None,
        best_fitness=result.best_fitness,
        species=sum(record.species for record in records) / len(records),
        hidden_nodes=network.hidden_nodes if network else None,
        connections=network.live_connections if network else None,
        unseen=assess(champion.game, champion.policy),
        **(_proved(champion) if job.prove else {}),
    )


def _proved(champion: Champion) -> dict[str, Any]:
    try:
        proof = champion.game.prove(champion.policy)
    except NoProofError:
        return {"verdict": NOT_PROVABLE}
    return {"verdict": proof.verdict, "expected_score": proof.expected_score}
