"""One run of a study: trained, then measured in the same way as every other."""

import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from pydantic import Field

from harness.config.champion import Champion
from harness.config.experiment import Experiment
from harness.config.start import CHECKPOINT_FILE
from harness.core.extras import provable
from harness.core.game import Game, Policy, Summary
from harness.core.holdout import Holdout
from harness.core.network import Network
from harness.core.proof import NoProofError
from harness.core.results import first_solved
from harness.errors import DamagedError, InputError, RunError, as_damage
from harness.files.reading import read_versioned
from harness.files.writing import write_json
from harness.runs.flocks import FILE_NAME as FLOCKS_FILE
from harness.runs.folder import read_run
from harness.runs.history import read_history
from harness.runs.running import run_experiment
from harness.schema import Settings, validate

FORMAT = 2
FILE_NAME = "finding.json"
NOT_PROVABLE = "not provable"
UNSEEN, OWN_GAME = "unseen", "own game"  # names of holdouts


class Job(NamedTuple):
    experiment: Experiment
    folder: Path
    holdouts: Mapping[str, Holdout]  # the champion is proved on the game of the one called UNSEEN
    prove: bool

    def holdouts_as_data(self) -> dict[str, Any]:
        return {name: holdout.as_data() for name, holdout in self.holdouts.items()}


class Measurement(Settings):
    """A failed run has only its seed, its planned generations and its cause."""

    seed: int
    planned_generations: int
    error: str | None = None
    ended: str | None = None
    generations: int | None = None
    evaluations: int | None = None
    played: int | None = None
    frames: int | None = None
    solved_generation: int | None = None
    solved_evaluations: int | None = None
    solved_played: int | None = None
    best_fitness: float | None = None
    species: float | None = None  # mean over the generations
    peak_population: int | None = None
    hidden_nodes: int | None = None
    connections: int | None = None
    verdict: str | None = None  # immortal, mortal or NOT_PROVABLE, if a proof was asked for
    expected_score: float | None = None  # None where it is infinite, or unknown
    odds_unknown: bool | None = None
    unseen: dict[str, Any] = Field(default_factory=dict)  # the game's summary of that holdout
    others: dict[str, dict[str, Any]] = Field(default_factory=dict)  # and of the other holdouts
    holdouts: dict[str, Any] = Field(default_factory=dict)  # what each of them was

    @property
    def expectation(self) -> float | None:
        """The expected score, infinite ones included, where a proof gave it."""
        if self.verdict in (None, NOT_PROVABLE) or self.odds_unknown:
            return None
        return math.inf if self.expected_score is None else self.expected_score


Reply = Measurement | DamagedError


class Runner(NamedTuple):
    run: Callable[[Job], Reply]
    call: Callable[..., Any]  # any function of ours, with its arguments, in a worker
    capacity: Callable[[], int]  # how many runs at once, just now


def failure(job: Job, error: BaseException) -> Measurement:
    cause = str(error) if isinstance(error, InputError | RunError) else repr(error)
    plan, cause = job.experiment.plan, cause.encode(errors="replace").decode()
    return Measurement(seed=plan.seed or 0, planned_generations=plan.generations, error=cause)


def finished(job: Job) -> Measurement | None:
    """What an earlier attempt found, if it got to the end and its folder is still whole."""
    path = job.folder / FILE_NAME
    try:
        with as_damage():
            measurement = validate(Measurement, read_versioned(path, FORMAT)[1], path)
            info = read_run(job.folder)
            length = len(read_history(job.folder))
            keeps_flocks = isinstance(Champion.load(job.folder).policy, Network)
    except DamagedError:
        return None
    others = [*job.experiment.files(), CHECKPOINT_FILE, *[FLOCKS_FILE] * keeps_flocks]
    paths = [job.folder / name for name in others if not name.endswith("__init__.py")]
    is_current = (
        {measurement.planned_generations, info.generations} == {job.experiment.plan.generations}
        and info.settings.get("networks") == job.experiment.plan.networks
        and length == measurement.generations
        and measurement.holdouts == job.holdouts_as_data()
        and (measurement.verdict or not job.prove)
        and all(path.is_file() and path.stat().st_size for path in paths)
    )
    return measurement if is_current else None


def complete(job: Job) -> Reply:
    """Starts or resumes the run. Whatever goes wrong, a damaged folder apart, is recorded."""
    try:
        measurement = _measure(job)
        write_json(job.folder / FILE_NAME, {"format": FORMAT, **measurement.model_dump()})
    except DamagedError as error:
        return error
    except Exception as error:
        return failure(job, error)
    return measurement


def _measure(job: Job) -> Measurement:
    result = run_experiment(job.experiment, job.folder, True, recount=True)
    records, policy = result.history, result.best.policy
    solved, last = first_solved(records), records[-1]
    network = policy if isinstance(policy, Network) else None
    summaries: dict[str, Summary] = {}
    for name, holdout in job.holdouts.items():
        same = next((other for other in summaries if job.holdouts[other] == holdout), None)
        summaries[name] = summaries[same] if same else holdout.summary(policy)
    return Measurement(
        seed=result.seed,
        planned_generations=job.experiment.plan.generations,
        ended=result.ended,
        generations=result.generations,
        evaluations=last.evaluations,
        played=last.played or last.evaluations,
        frames=last.frames,
        solved_generation=result.solved_generation,
        solved_evaluations=solved.evaluations if solved else None,
        solved_played=solved.played or solved.evaluations if solved else None,
        best_fitness=result.best_fitness,
        species=sum(record.species for record in records) / len(records),
        peak_population=result.peak_population,
        hidden_nodes=network.hidden_nodes if network else None,
        connections=network.live_connections if network else None,
        unseen=summaries.pop(UNSEEN),
        others=summaries,
        holdouts=job.holdouts_as_data(),
        **(_proved(job.holdouts[UNSEEN].game, policy) if job.prove else {}),
    )


def _proved(game: Game, policy: Policy) -> dict[str, Any]:
    try:
        proof = provable(game).prove(policy)
    except NoProofError:
        return {"verdict": NOT_PROVABLE}
    if math.isnan(proof.expected_score or 0):
        return {"verdict": proof.verdict, "odds_unknown": True}
    return {"verdict": proof.verdict, "expected_score": proof.expected_score}
