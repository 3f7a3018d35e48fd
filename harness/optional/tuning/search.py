"""A search over settings, through Optuna. tuning.json holds the trials, so it can go on."""

import math
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import fmean, median
from typing import Any

from harness.config.experiment import Experiment
from harness.config.recording import differences, experiment_files, identity
from harness.core.proof import Progress
from harness.core.seeds import Stream, derive
from harness.errors import ChangedError, InputError, RunError, import_extra, require_unchanged
from harness.files.writing import write_csv, write_file
from harness.naming import named
from harness.optional.tuning.objective import Answer, Objective
from harness.optional.tuning.space import Range, Space
from harness.optional.tuning.trials import Trial, TuningRecord, read_tuning
from harness.runs.formats import TUNING
from harness.studies.batch import run_all
from harness.studies.design import without_threshold
from harness.studies.jobs import Runner
from harness.studies.permutation import Match, chance_ahead
from harness.training.building import prepared

BATCH = 4  # trials proposed together. It is fixed, so that the search does not depend on --jobs
Point = dict[str, float]


@dataclass(frozen=True)
class Tuner:
    """One search. Each trial runs all of `seeds`, and `seed` is that of the search itself."""

    space: Space
    objective: Objective
    seeds: range
    seed: int

    def values(self, point: Mapping[str, float]) -> dict[str, object]:
        """The settings that a point stands for."""
        axes = [(key, self.space.axes[key]) for key in self.space.axes if key in point]
        return {
            key: point[key] if isinstance(axis, Range) else axis[int(point[key])]
            for key, axis in axes
        }

    def best(self, trials: Sequence[Trial]) -> int:
        """The number of the best trial. Of equals, it is the first."""
        sound = [number for number, trial in enumerate(trials) if not trial.error]
        if not sound:
            raise RunError(f"every trial failed: {trials[0].error}")
        return max(sound, key=lambda number: self._merit(trials[number]))

    def _merit(self, trial: Trial) -> tuple[bool, float, float]:
        """Its median tells apart trials that are as often ahead, such as those that always are."""
        return not trial.error, trial.ahead or 0, median(map(self.objective.merit, trial.results))

    def search(
        self, folder: Path, count: int, runner: Runner, progress: Progress | None
    ) -> list[Trial]:
        """Goes on from the trials in `folder`, which the caller has locked."""
        saved = TuningRecord(settings=self._settings(), trials=[])
        if TUNING.is_in(folder):
            before = read_tuning(folder)
            # Both ways, since a larger budget is a change here.
            for one, other in ((before, saved), (saved, before)):
                require_unchanged(folder, differences(one.settings, other.settings))
            saved = before
            self._require_repeats(saved, runner, folder)
        else:
            saved.save(folder)
        if not saved.original:
            self._begin(saved, runner)
            saved.save(folder)
        trials = saved.trials
        if len(trials) >= count:
            return trials[:count]
        runs = len(self.seeds)
        while len(trials) < count:
            report = partial(_report, progress, len(trials) * runs, count * runs)
            trials += self._try(self._next_points(trials, count), saved, runner, report)
            saved.save(folder)
        self._require_repeats(saved, runner, folder)
        return trials

    def _begin(self, saved: TuningRecord, runner: Runner) -> None:
        """Runs the original, and then any trials that were not measured against it."""
        [answers] = self._run([{}], self.objective, runner, None)
        saved.original = _trial({}, answers)
        if saved.original.error:
            raise RunError(f"the original settings failed: {saved.original.error}")
        # A run that takes longer than all the original's is ahead of none, so it need not go on.
        saved.limit = max(answer.played for answer in answers)
        saved.trials = self._try([trial.point for trial in saved.trials], saved, runner, None)

    def _next_points(self, trials: Sequence[Trial], count: int) -> list[Point]:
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
        header = ["trial", *self.space.axes, "ahead", f"median_{self.objective.name}", "error"]
        rows: list[Sequence[object]] = [header]
        for number, trial in enumerate(trials):
            values = self.values(trial.point).values()
            *_, middle = self._merit(trial)
            typical = self.objective.merit(middle) if math.isfinite(middle) else None
            rows.append([number, *values, trial.ahead, typical, trial.error])
        write_csv(folder / "trials.csv", rows)
        files = experiment_files(replace(tuned, name="tuned"), "tuned.yaml", "tuned.ini")
        for name, content in files.items():
            write_file(folder / name, content)
        saved.model_copy(update={"result": result}).save(folder)
        return tuned

    def importances(self, trials: Sequence[Trial]) -> dict[str, float]:
        """Each setting's share in what set the best trials apart, by PED-ANOVA."""
        if len({*map(self._merit, trials)}) < BATCH:
            return {}
        importance = import_extra("optuna.importance", "tune")
        with warnings.catch_warnings(action="ignore"):
            evaluator = importance.PedAnovaImportanceEvaluator()
            return dict(importance.get_param_importances(self._study(trials), evaluator=evaluator))

    def _try(
        self,
        points: Sequence[Point],
        saved: TuningRecord,
        runner: Runner,
        progress: Progress | None,
    ) -> list[Trial]:
        """A trial for each point, ranked against the original as the final comparison will be."""
        assert saved.original
        original = self._sample(saved.original)
        objective = self.objective._replace(limit=saved.limit)
        trials = []
        for point, answers in zip(
            points, self._run(points, objective, runner, progress), strict=True
        ):
            trial = _trial(point, answers)
            ahead = None if trial.error else chance_ahead([Match(self._sample(trial), original)])
            trials.append(trial.model_copy(update={"ahead": ahead}))
        return trials

    def _sample(self, trial: Trial) -> dict[int, float]:
        return dict(zip(self.seeds, map(self.objective.merit, trial.results), strict=True))

    def _run(
        self,
        points: Sequence[Point],
        objective: Objective,
        runner: Runner,
        progress: Progress | None,
    ) -> list[list[Answer]]:
        """Runs each point's settings on all the seeds."""
        jobs: list[Callable[[], Answer]] = []
        for point in points:
            try:
                chosen = prepared(self.space.experiment(self.values(point)).portable())
                runs = [without_threshold(chosen).planned(seed=seed) for seed in self.seeds]
                jobs += [partial(objective.ask, runner, run) for run in runs]
            except InputError as error:
                jobs += [partial(Answer, error=str(error))] * len(self.seeds)
        answers = iter(run_all(jobs, runner, progress))
        return [[*islice(answers, len(self.seeds))] for _ in points]

    def _require_repeats(self, saved: TuningRecord, runner: Runner, folder: Path) -> None:
        """Runs the first trial and the last again, if any of their code is not ours."""
        sound = [number for number, trial in enumerate(saved.trials) if trial.ahead is not None]
        for number in dict.fromkeys(sound[:1] + sound[-1:]):
            trial = saved.trials[number]
            if not self.space.experiment(self.values(trial.point)).codes:
                continue
            [again] = self._try([trial.point], saved, runner, None)
            if again != trial:
                raise ChangedError(
                    f"{folder} does not repeat: trial {number} now gets other numbers. Put back "
                    "the data or the library that has changed, or choose another --out"
                )

    def _study(self, trials: Sequence[Trial]) -> Any:
        """An Optuna study that has seen these trials, and is seeded by how many they are."""
        optuna = import_extra("optuna", "tune")
        shapes = self._distributions()
        seed = derive(Stream.OPTIMISER, self.seed, len(trials)) % 2**32
        verbosity = optuna.logging.get_verbosity()
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        with warnings.catch_warnings(action="ignore"):
            sampler = optuna.samplers.TPESampler(seed=seed, constant_liar=True)
        study = optuna.create_study(direction="maximize", sampler=sampler)
        optuna.logging.set_verbosity(verbosity)
        ranking = sorted(map(self._merit, trials))
        for trial in trials:
            value = ranking.index(self._merit(trial))  # the sampler heeds only their order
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
        return settings | {"objective": self.objective.name, "--seeds": seeds, "--seed": self.seed}


def _trial(point: Point, answers: Sequence[Answer]) -> Trial:
    return Trial(
        point=point,
        results=[answer.result for answer in answers],
        best_fitness=fmean(answer.best_fitness for answer in answers),
        error=next((answer.error for answer in answers if answer.error), None),
    )


def _report(progress: Progress | None, before: int, total: int, done: int, _: int) -> None:
    if progress:
        progress(before + done, total)
