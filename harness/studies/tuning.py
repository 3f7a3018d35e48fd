"""A search over settings, through Optuna. tuning.json holds the trials, so it can go on."""

import csv
import warnings
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from harness.config.building import prepared, user_code
from harness.config.experiment import Experiment, differences
from harness.config.functions import homes_of
from harness.core.holdout import Holdout
from harness.core.proof import Progress
from harness.core.results import Generation, first_solved
from harness.core.seeds import Stream, derive
from harness.errors import InputError, RunError, import_extra, require_unchanged
from harness.files.reading import read_versioned
from harness.files.writing import write_csv, write_file, write_json
from harness.runs.locations import slug
from harness.runs.running import run_experiment
from harness.schema import Settings, validate
from harness.studies.batch import run_all
from harness.studies.jobs import Runner
from harness.studies.space import Range, Space
from harness.usercode.pickling import named
from harness.usercode.reads import Digests, Reads

FORMAT = 2
FILE_NAME = "tuning.json"
OBJECTIVES = ("networks", "score")
BATCH = 4  # trials proposed together. It is fixed, so that the search does not depend on --jobs


class Trial(Settings):
    point: dict[str, int | float]  # a value in each range, or the index of a choice
    value: float
    solved: int = 0
    error: str | None = None  # its settings were refused, or a run failed
    files_read: dict[str, str] = {}  # noqa: RUF012 (by the user's code)


class _Answer(NamedTuple):
    """One run of a trial."""

    value: float
    solved: bool
    error: str | None = None
    files_read: Digests = {}  # noqa: RUF012 (it is only read)


class _Saved(Settings):
    settings: dict[str, Any]
    trials: list[Trial]
    result: str | None = None  # the folder of the study that tests what tuned.ini now holds

    def save(self, folder: Path) -> None:
        write_json(folder / FILE_NAME, {"format": FORMAT, **self.model_dump()})


def _read(folder: Path) -> _Saved:
    path = folder / FILE_NAME
    version, data = read_versioned(path, FORMAT)
    saved = validate(_Saved, data, path)
    if version == 1:
        return saved.model_copy(update={"result": _result_of_format_1(folder, saved)})
    return saved


def _result_of_format_1(folder: Path, saved: _Saved) -> str | None:
    """It was not recorded. But tuned.ini holds the best of as many trials as trials.csv lists."""
    try:
        with (folder / "trials.csv").open(encoding="utf-8-sig", newline="") as file:
            count = len(list(csv.DictReader(file)))
        best = best_trial(saved.trials[:count], saved.settings["objective"])
    except (OSError, KeyError, RunError):
        return None
    studies = sorted(folder.glob(f"trial-{best}-seeds-*/"))
    most_seeds = max(studies, key=lambda each: len(list(each.glob("*/seed-*"))), default=None)
    return most_seeds.name if most_seeds else None


def result_folder(folder: Path) -> Path:
    """The study that compares a tuning's tuned.ini with the original."""
    result = _read(folder).result
    if not result or not (folder / slug(result)).is_dir():
        raise InputError(f"{folder} is unfinished; run the command that started it again")
    return folder / slug(result)


def best_trial(trials: Sequence[Trial], objective: str) -> int:
    sound = [index for index, trial in enumerate(trials) if not trial.error]
    if not sound:
        raise RunError(f"every trial failed: {trials[0].error if trials else 'there are none'}")
    pick = min if objective == "networks" else max
    return pick(sound, key=lambda at: trials[at].value)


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
        return best_trial(trials, self.objective)

    def search(
        self, folder: Path, count: int, how: Runner, progress: Progress | None
    ) -> list[Trial]:
        """Goes on from the trials in `folder`, which the caller has locked."""
        saved = _Saved(settings=self._settings(), trials=[])
        if (folder / FILE_NAME).is_file():
            before = _read(folder)
            # Both ways, since a larger budget is a change here.
            for one, other in ((before, saved), (saved, before)):
                require_unchanged(folder, differences(one.settings, other.settings))
            saved = before
        trials = saved.trials
        runs = len(self.seeds)
        while True:
            for trial in trials:
                self._require_same_files(trial.point, trial.files_read, folder)
            saved.save(folder)
            if len(trials) >= count:
                return trials[:count]
            first = len(trials) - len(trials) % BATCH
            study, size = self._study(trials[:first]), min(BATCH, count - first)
            points = [study.ask(self._distributions()).params for _ in range(size)]
            report = partial(_report, progress, len(trials) * runs, count * runs)
            trials += self._try(points[len(trials) - first :], how, report, folder)

    def write(self, folder: Path, trials: Sequence[Trial], result: str) -> Experiment:
        """Saves the trials as a table, and the best as an experiment, which it returns.

        `result` names the folder in which that will be compared with the original.
        """
        saved = _read(folder)
        saved.model_copy(update={"result": None}).save(folder)  # while the files are in between
        best = trials[self.best(trials)]
        tuned = prepared(self.space.experiment(self.values(best.point)))
        rows: list[list[object]] = [["trial", *self.space.axes, self.objective, "solved", "error"]]
        for at, each in enumerate(trials):
            rows.append(
                [at, *self.values(each.point).values(), each.value, each.solved, each.error]
            )
        write_csv(folder / "trials.csv", rows)
        for name, content in replace(tuned, name="tuned").files("tuned.yaml", "tuned.ini").items():
            write_file(folder / name, content)
        Reads(homes_of(tuned.functions), best.files_read).copy_into(folder)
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
        self,
        points: Sequence[dict[str, float]],
        how: Runner,
        progress: Progress | None,
        folder: Path,
    ) -> list[Trial]:
        original = self.space.experiment({})
        # An unsolved run costs the same in every trial, however few networks it played.
        plan, size = original.plan, original.neat.get("pop_size", 1)
        by_score = self.objective == "score"
        worst = 0.0 if by_score else 2.0 * (plan.networks or plan.generations * size)
        jobs: list[Callable[[], _Answer]] = []
        for point in points:
            try:
                chosen = prepared(self.space.experiment(self.values(point)).portable())
                game = chosen.game.changed(original.game.world)
                test = Holdout(game, stream=Stream.VALIDATION, seed=1) if by_score else None
                jobs += [
                    partial(_ask, how, chosen.planned(seed=n), worst, test) for n in self.seeds
                ]
            except InputError as error:
                jobs += [partial(_Answer, worst, False, str(error))] * len(self.seeds)
        answers = iter(run_all(jobs, how, progress))
        return [self._trial(point, [*islice(answers, len(self.seeds))], folder) for point in points]

    def _trial(self, point: dict[str, float], answers: Sequence[_Answer], folder: Path) -> Trial:
        files_read: dict[str, str] = {}
        for answer in answers:
            if not answer.files_read.items() <= files_read.items():
                self._require_same_files(point, answer.files_read, folder)
                files_read |= answer.files_read
        return Trial(
            point=point,
            value=fmean(each.value for each in answers),
            solved=sum(each.solved for each in answers),
            error=next((each.error for each in answers if each.error), None),
            files_read=files_read,
        )

    def _require_same_files(self, point: Mapping[str, float], read: Digests, folder: Path) -> None:
        if read:
            experiment = self.space.experiment(self.values(point))
            user_code(experiment).reads.require_same(read, folder)

    def _study(self, trials: Sequence[Trial]) -> Any:
        optuna, shapes = import_extra("optuna", "tune"), self._distributions()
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
        settings = {**original.identity(), "generations": original.plan.generations}
        for key, axis in self.space.axes.items():
            settings[f"the search of {key}"] = str([*map(named, axis)])
        seeds = f"{self.seeds[0]}..{self.seeds[-1]}"
        return settings | {"objective": self.objective, "--seeds": seeds, "--seed": self.seed}


def _report(progress: Progress | None, before: int, total: int, done: int, _: int) -> None:
    if progress:
        progress(before + done, total)


def _ask(how: Runner, experiment: Experiment, worst: float, test: Holdout | None) -> _Answer:
    try:
        answer: _Answer = how.call(_objective, experiment, worst, test)
    except RunError as error:  # its worker died
        return _Answer(worst, False, str(error))
    return answer


def _objective(experiment: Experiment, worst: float, test: Holdout | None) -> _Answer:
    def is_known(generation: Generation, _: int) -> bool:
        return generation.record.solvers > 0 or (generation.record.played or 0) >= worst

    try:
        run = run_experiment(experiment, None, observers=[] if test else [is_known])
    except (InputError, RunError) as error:
        return _Answer(worst, False, str(error))
    solved = first_solved(run.history)
    if test:
        value = test.summary(run.best.policy)["mean_score"]
    else:
        value = min(solved.played or worst, worst) if solved else worst
    return _Answer(value, bool(solved), files_read=run.files_read)
