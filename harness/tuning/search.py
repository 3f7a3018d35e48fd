"""A search over settings, through Optuna. tuning.json holds the trials, so it can go on."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from harness.config.experiment import Experiment
from harness.config.identity import differences, identity
from harness.config.writing import experiment_files
from harness.core.holdout import Holdout
from harness.core.proof import Progress
from harness.core.results import Generation, first_solved
from harness.core.seeds import Stream, derive
from harness.errors import ChangedError, InputError, RunError, import_extra, require_unchanged
from harness.files.writing import write_csv, write_file
from harness.naming import named
from harness.runs.formats import TUNING
from harness.studies.batch import run_all
from harness.studies.design import without_threshold
from harness.studies.jobs import Runner
from harness.training.building import prepared
from harness.training.running import run_experiment
from harness.tuning.space import Range, Space
from harness.tuning.trials import Trial, TuningRecord, read_tuning

OBJECTIVES = ("networks", "score")
World = Mapping[str, object]  # the keys of the game in which every champion is scored
BATCH = 4  # trials proposed together. It is fixed, so that the search does not depend on --jobs


class _Answer(NamedTuple):
    """One run of a trial."""

    value: float
    solved: bool
    error: str | None = None
    best_fitness: float = 0.0


@dataclass(frozen=True)
class Tuner:
    """One search. Each trial runs all of `seeds`, and `seed` is that of the search itself."""

    space: Space
    objective: str
    seeds: range
    seed: int

    def values(self, point: Mapping[str, float]) -> dict[str, object]:
        """The settings that a point stands for."""
        axes = self.space.axes.items()
        return {
            key: point[key] if isinstance(axis, Range) else axis[int(point[key])]
            for key, axis in axes
        }

    def best(self, trials: Sequence[Trial]) -> int:
        """The number of the best trial. Of equals, it is the first."""
        sound = [number for number, trial in enumerate(trials) if not trial.error]
        if not sound:
            raise RunError(f"every trial failed: {trials[0].error}")
        pick = min if self.objective == "networks" else max
        return pick(sound, key=lambda number: trials[number].value)

    def search(
        self, folder: Path, count: int, how: Runner, progress: Progress | None
    ) -> list[Trial]:
        """Goes on from the trials in `folder`, which the caller has locked."""
        saved = TuningRecord(settings=self._settings(), trials=[])
        if TUNING.is_in(folder):
            before = read_tuning(folder)
            # Both ways, since a larger budget is a change here.
            for one, other in ((before, saved), (saved, before)):
                require_unchanged(folder, differences(one.settings, other.settings))
            saved = saved if before.is_outdated else before
        trials = saved.trials
        runs = len(self.seeds)
        self._require_repeats(trials, how, folder)
        saved.save(folder)
        if len(trials) >= count:
            return trials[:count]
        while len(trials) < count:
            report = partial(_report, progress, len(trials) * runs, count * runs)
            trials += self._try(self._next_points(trials, count), how, report)
            saved.save(folder)
        self._require_repeats(trials, how, folder)
        return trials

    def _next_points(self, trials: Sequence[Trial], count: int) -> list[dict[str, float]]:
        """The rest of the batch in hand. One that was cut short is proposed again as a whole."""
        begun = len(trials) % BATCH
        first = len(trials) - begun
        study = self._study(trials[:first])
        size = min(BATCH, count - first)
        points = [study.ask(self._distributions()).params for _ in range(size)]
        return points[begun:]

    def write(self, folder: Path, trials: Sequence[Trial], result: str) -> Experiment:
        """Saves the trials as a table, and the best as an experiment, which it returns.

        `result` names the folder in which that will be compared with the original.
        """
        saved = read_tuning(folder)
        saved.model_copy(update={"result": None}).save(folder)  # while the files are in between
        best = trials[self.best(trials)]
        tuned = prepared(self.space.experiment(self.values(best.point)))
        rows: list[list[object]] = [["trial", *self.space.axes, self.objective, "solved", "error"]]
        for number, trial in enumerate(trials):
            values = self.values(trial.point).values()
            rows.append([number, *values, trial.value, trial.solved, trial.error])
        write_csv(folder / "trials.csv", rows)
        files = experiment_files(replace(tuned, name="tuned"), "tuned.yaml", "tuned.ini")
        for name, content in files.items():
            write_file(folder / name, content)
        saved.model_copy(update={"result": result}).save(folder)
        return tuned

    def importances(self, trials: Sequence[Trial]) -> dict[str, float]:
        """Each setting's share in what set the best trials apart, by PED-ANOVA."""
        if len({trial.value for trial in trials}) < BATCH:
            return {}
        importance = import_extra("optuna.importance", "tune")
        with warnings.catch_warnings(action="ignore"):
            evaluator = importance.PedAnovaImportanceEvaluator()
            return dict(importance.get_param_importances(self._study(trials), evaluator=evaluator))

    def _try(
        self, points: Sequence[dict[str, float]], how: Runner, progress: Progress | None
    ) -> list[Trial]:
        original = self.space.experiment({})
        by_score = self.objective == "score"
        # An unsolved run costs the same in every trial, however few networks it played.
        budget = original.plan.networks or original.plan.generations * original.pop_size
        worst = 0.0 if by_score else 2.0 * budget
        jobs: list[Callable[[], _Answer]] = []
        for point in points:
            try:
                chosen = prepared(self.space.experiment(self.values(point)).portable())
                chosen = without_threshold(chosen)
                world = original.game.world if by_score else None
                jobs += [
                    partial(_ask, how, chosen.planned(seed=n), worst, world) for n in self.seeds
                ]
            except InputError as error:
                jobs += [partial(_Answer, worst, False, str(error))] * len(self.seeds)
        answers = iter(run_all(jobs, how, progress))
        return [_trial(point, [*islice(answers, len(self.seeds))]) for point in points]

    def _require_repeats(self, trials: Sequence[Trial], how: Runner, folder: Path) -> None:
        """Runs the first trial and the last again, if any of their code is not ours."""
        sound = [number for number, trial in enumerate(trials) if not trial.error]
        for number in dict.fromkeys(sound[:1] + sound[-1:]):
            trial = trials[number]
            if not self.space.experiment(self.values(trial.point)).codes:
                continue
            [again] = self._try([trial.point], how, None)
            if not trial.model_dump(exclude_none=True).items() <= again.model_dump().items():
                raise ChangedError(
                    f"{folder} does not repeat: trial {number} now gets other numbers. Put back "
                    "the data or the library that has changed, or choose another --out"
                )

    def _study(self, trials: Sequence[Trial]) -> Any:
        """An Optuna study that has seen these trials, and is seeded by how many they are."""
        optuna = import_extra("optuna", "tune")
        shapes = self._distributions()
        seed = derive(Stream.OPTIMISER, self.seed, len(trials)) % 2**32
        direction = "minimize" if self.objective == "networks" else "maximize"
        verbosity = optuna.logging.get_verbosity()
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        with warnings.catch_warnings(action="ignore"):
            sampler = optuna.samplers.TPESampler(seed=seed, constant_liar=True)
        study = optuna.create_study(direction=direction, sampler=sampler)
        optuna.logging.set_verbosity(verbosity)
        lowest = min([0.0, *(trial.value for trial in trials)])  # scores may be negative
        for trial in trials:
            value = lowest if trial.error and self.objective == "score" else trial.value
            study.add_trial(
                optuna.create_trial(params=trial.point, distributions=shapes, value=value)
            )
        return study

    def _distributions(self) -> dict[str, Any]:
        kinds = import_extra("optuna.distributions", "tune")
        distributions = {}
        for key, axis in self.space.axes.items():
            if isinstance(axis, Range):
                kind = kinds.IntDistribution if axis.is_whole else kinds.FloatDistribution
                distributions[key] = kind(axis.low, axis.high, log=axis.is_logarithmic)
            else:
                distributions[key] = kinds.CategoricalDistribution(range(len(axis)))
        return distributions

    def _settings(self) -> dict[str, Any]:
        original = prepared(self.space.experiment({}))
        settings = {**identity(original), "generations": original.plan.generations}
        for key, axis in self.space.axes.items():
            settings[f"the search of {key}"] = str([*map(named, axis)])
        seeds = f"{self.seeds[0]}..{self.seeds[-1]}"
        return settings | {"objective": self.objective, "--seeds": seeds, "--seed": self.seed}


def _trial(point: dict[str, float], answers: Sequence[_Answer]) -> Trial:
    return Trial(
        point=point,
        value=fmean(each.value for each in answers),
        solved=sum(each.solved for each in answers),
        best_fitness=fmean(each.best_fitness for each in answers),
        error=next((each.error for each in answers if each.error), None),
    )


def _report(progress: Progress | None, before: int, total: int, done: int, _: int) -> None:
    if progress:
        progress(before + done, total)


def _ask(how: Runner, experiment: Experiment, worst: float, world: World | None) -> _Answer:
    try:
        answer: _Answer = how.call(_objective, experiment, worst, world)
    except RunError as error:  # its worker died
        return _Answer(worst, False, str(error))
    return answer


def _objective(experiment: Experiment, worst: float, world: World | None) -> _Answer:
    """One run's score in this `world`, or without one the networks that it played until solving."""

    def is_known(generation: Generation, _: int) -> bool:
        return generation.record.solvers > 0 or generation.record.played >= worst

    try:
        run = run_experiment(experiment, None, observers=[is_known] if world is None else [])
        game = experiment.game.changed(world or {})
    except ChangedError:
        raise
    except (InputError, RunError) as error:
        return _Answer(worst, False, str(error))
    solved = first_solved(run.history)
    if world is not None:
        test = Holdout(game, stream=Stream.VALIDATION, seed=1)
        value = test.summary(run.best.policy)["mean_score"]
    else:
        value = min(solved.played, worst) if solved else worst
    return _Answer(value, bool(solved), best_fitness=run.best_fitness)
