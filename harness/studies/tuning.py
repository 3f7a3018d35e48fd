"""A search over settings, through Optuna. tuning.json holds the trials, so it can go on."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from harness.config.building import prepared
from harness.config.experiment import Experiment, differences
from harness.config.pickling import name_of
from harness.core.holdout import Holdout
from harness.core.proof import Progress
from harness.core.results import Generation, first_solved
from harness.core.seeds import Stream, derive
from harness.errors import InputError, RunError, import_extra
from harness.files.reading import read_versioned
from harness.files.writing import is_unused, write_json
from harness.runs.running import run_experiment
from harness.schema import Settings, validate
from harness.studies.batch import run_all
from harness.studies.measurement import Runner
from harness.studies.space import Range, Space

FORMAT = 1
FILE_NAME = "tuning.json"
OBJECTIVES = ("networks", "score")
BATCH = 4  # trials proposed together. It is fixed, so that the search does not depend on --jobs


class Trial(Settings):
    point: dict[str, int | float]  # a value in each range, or the index of a choice
    value: float
    solved: int = 0
    error: str | None = None  # its settings were refused, or a run failed


class _Saved(Settings):
    settings: dict[str, Any]
    trials: list[Trial]


@dataclass(frozen=True)
class Tuner:
    space: Space
    objective: str
    seeds: range
    seed: int

    def values(self, point: Mapping[str, float]) -> dict[str, object]:
        axes = self.space.axes.items()
        return {
            key: point[key] if isinstance(axis, Range) else axis[int(point[key])]
            for key, axis in axes
        }

    def best(self, trials: Sequence[Trial]) -> int:
        sound = [index for index, trial in enumerate(trials) if not trial.error]
        if not sound:
            raise RunError(f"every trial failed: {trials[0].error}")
        return (min if self.objective == "networks" else max)(
            sound, key=lambda at: trials[at].value
        )

    def search(
        self, folder: Path, count: int, how: Runner, progress: Progress | None
    ) -> list[Trial]:
        settings, path = self._settings(), folder / FILE_NAME
        trials = self._reopen(path, settings)
        while len(trials) < count:
            write_json(
                path, {"format": FORMAT, **_Saved(settings=settings, trials=trials).model_dump()}
            )
            first, runs = len(trials) - len(trials) % BATCH, len(self.seeds)
            study = self._study(trials[:first])
            points = [
                study.ask(self._distributions()).params for _ in range(min(BATCH, count - first))
            ]
            report = partial(_report, progress, len(trials) * runs, count * runs)
            trials += self._try(points[len(trials) - first :], how, report)
        write_json(
            path, {"format": FORMAT, **_Saved(settings=settings, trials=trials).model_dump()}
        )
        return trials[:count]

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
        # An unsolved run costs the same in every trial, however few networks it played.
        budget = original.plan.networks or original.plan.generations * original.neat.get(
            "pop_size", 1
        )
        worst = 2.0 * budget if self.objective == "networks" else 0.0
        jobs: list[Callable[[], tuple[float, bool] | str]] = []
        for point in points:
            try:
                chosen = prepared(self.space.experiment(self.values(point)).portable())
                test = Holdout(
                    chosen.game.changed(original.game.world), stream=Stream.VALIDATION, seed=1
                )
                goal = (worst, None if self.objective == "networks" else test)
                jobs += [
                    partial(_ask, how, chosen.planned(seed=seed), *goal) for seed in self.seeds
                ]
            except InputError as error:
                jobs += [partial(str, error)] * len(self.seeds)
        answers, trials = iter(run_all(jobs, how, progress)), []
        for point in points:
            own = [next(answers) for _ in self.seeds]
            pairs = [(worst, False) if isinstance(each, str) else each for each in own]
            failure = next((each for each in own if isinstance(each, str)), None)
            value, solved = fmean(v for v, _ in pairs), sum(done for _, done in pairs)
            trials.append(Trial(point=point, value=value, solved=solved, error=failure))
        return trials

    def _study(self, trials: Sequence[Trial]) -> Any:
        optuna = import_extra("optuna", "tune")
        verbosity, seed = (
            optuna.logging.get_verbosity(),
            derive(Stream.OPTIMISER, self.seed, len(trials)),
        )
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        with warnings.catch_warnings(action="ignore"):
            sampler = optuna.samplers.TPESampler(seed=seed % 2**32, constant_liar=True)
        study = optuna.create_study(
            direction="minimize" if self.objective == "networks" else "maximize", sampler=sampler
        )
        optuna.logging.set_verbosity(verbosity)
        shapes = self._distributions()
        study.add_trials(
            [
                optuna.create_trial(params=t.point, distributions=shapes, value=t.value)
                for t in trials
            ]
        )
        return study

    def _distributions(self) -> dict[str, Any]:
        kinds = import_extra("optuna.distributions", "tune")
        return {
            key: (kinds.IntDistribution if axis.is_whole else kinds.FloatDistribution)(
                axis.low, axis.high, axis.is_logarithmic
            )
            if isinstance(axis, Range)
            else kinds.CategoricalDistribution(range(len(axis)))
            for key, axis in self.space.axes.items()
        }

    def _settings(self) -> dict[str, Any]:
        original = prepared(self.space.experiment({}))
        axes = {
            f"the search of {key}": str(
                [name_of(each) if callable(each) else each for each in axis]
            )
            for key, axis in self.space.axes.items()
        }
        own = {
            "objective": self.objective,
            "--seeds": f"{self.seeds[0]}..{self.seeds[-1]}",
            "--seed": self.seed,
        }
        return {**original.identity(), "generations": original.plan.generations, **axes, **own}

    def _reopen(self, path: Path, settings: Mapping[str, Any]) -> list[Trial]:
        if not path.is_file():
            if not is_unused(path.parent):
                raise InputError(
                    f"{path.parent} exists and is never overwritten; choose another --out"
                )
            return []
        saved = validate(_Saved, read_versioned(path, FORMAT)[1], path)
        if changes := differences(saved.settings, settings) or differences(
            settings, saved.settings
        ):
            raise InputError(
                f"{path.parent} was started with other settings: {changes}. "
                "Use the same ones, or choose another --out"
            )
        return saved.trials


def _report(progress: Progress | None, before: int, total: int, done: int, _: int) -> None:
    if progress:
        progress(before + done, total)


def _ask(how: Runner, *arguments: object) -> tuple[float, bool] | str:
    try:
        answer: tuple[float, bool] | str = how.call(_objective, *arguments)
    except RunError as error:
        return str(error)
    return answer


def _objective(
    experiment: Experiment, worst: float, test: Holdout | None
) -> tuple[float, bool] | str:
    """One run's value and whether it solved, or else why it failed."""

    def is_known(generation: Generation, _: int) -> bool:
        return not test and (
            generation.record.solvers > 0 or (generation.record.played or 0) >= worst
        )

    try:
        run = run_experiment(experiment, None, observers=[is_known])
    except (InputError, RunError) as error:
        return str(error)
    solved = first_solved(run.history)
    if test:
        return test.summary(run.best.policy)["mean_score"], bool(solved)
    return min(solved.played or worst, worst) if solved else worst, bool(solved)
