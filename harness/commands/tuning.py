"""`tune`: searches settings, then tests the best on seeds that the search never saw."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from harness.commands.checking import checked
from harness.commands.studies import run_design
from harness.commands.study_results import Ablation
from harness.config.building import prepared
from harness.config.loading import DEFAULT_EXPERIMENT
from harness.config.pickling import named
from harness.core.proof import Progress
from harness.core.seeds import MAX_SEED
from harness.errors import InputError, import_extra, require_between, unknown
from harness.files.table import Table
from harness.files.writing import owning
from harness.runs.locations import new_folder
from harness.studies.batch import runner
from harness.studies.design import MAX_RUNS, Arm, Design, Seeds, seed_range, standard_holdouts
from harness.studies.space import read_space
from harness.studies.study import Study
from harness.studies.tuning import FILE_NAME, OBJECTIVES, Trial, Tuner
from harness.views.study_tables import tuning_table


class Tuning(Ablation):
    """The comparison of the tuned setting with the original. `best` holds the tuned values."""

    def __init__(self, study: Study, tuner: Tuner, trials: Sequence[Trial]) -> None:
        super().__init__(study)
        self.tuner, self.trials, self.importances = tuner, trials, tuner.importances(trials)
        self.best = tuner.values(trials[tuner.best(trials)].point)

    def conclusions(self) -> dict[str, Any]:
        best = {key: named(v) for key, v in self.best.items()}
        return {**super().conclusions(), "best": best, "importances": self.importances}

    def tables(self) -> list[Table]:
        conclusion, *others = super().tables()
        arm = self.results[0].arm
        fresh, used = (f"{each[0]} to {each[-1]}" for each in (arm.seeds, self.tuner.seeds))
        first = f"This result is from seeds {fresh}. The {len(self.trials)} trials saw only {used}."
        best = self.conclusions()["best"]
        settings = tuning_table(arm.experiment.identity(), best, self.importances)
        return [conclusion._replace(notes=[first, *conclusion.notes]), *others, settings]


@checked
def tune(
    experiment: str | Path = DEFAULT_EXPERIMENT,
    *,
    space: Mapping[str, object] | None = None,
    objective: str = "networks",
    trials: int = 50,
    seeds: Seeds = "1000..1019",
    confirm: Seeds | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | Path | None = None,
    progress: Progress | None = None,
) -> Tuning:
    """Searches for better settings, and returns how the best compare with the original.

    Args:
        experiment: A shipped name or a YAML file.
        space: For each key, a range such as "1..18", a list of choices, or one fixed value.
        objective: "networks" played until solving, or the champion's validation "score".
        trials, seeds: How many settings to try, and the seeds that each runs.
        confirm: The seeds of the final comparison. The default is 100 others.
        seed: Of the search itself.
        jobs, scheduler, out, progress: As for `ablate`, whose errors it also raises.
    """
    import_extra("optuna", "tune")
    if objective not in OBJECTIVES:
        raise InputError(unknown("objective", objective, OBJECTIVES))
    used = seed_range(seeds)
    require_between("--trials", trials, 1, max(1, MAX_RUNS // len(used)))
    require_between("--seed", seed, 0, MAX_SEED)
    usual = range(100) if used.start >= 100 else range(used.stop, used.stop + 100)
    fresh = usual if confirm is None else seed_range(confirm, "--confirm")
    if max(used.start, fresh.start) < min(used.stop, fresh.stop):
        raise InputError("--confirm must share no seed with --seeds, or it confirms nothing")
    tuner = Tuner(read_space(experiment, space or {}), objective, used, seed)
    original = prepared(tuner.space.experiment({}))
    with runner(jobs, scheduler) as how:
        folder = Path(out or new_folder(f"tune-{original.name}"))
        with owning(folder, FILE_NAME):
            tried = tuner.search(folder, trials, how, progress)
            tuned = tuner.write(folder, tried)
    arms = [
        Arm(name, each, fresh, standard_holdouts(each.game, original.game), 0)
        for name, each in (("original", original), ("tuned", tuned))
    ]
    design = Design("ablation", f"{original.name}, tuned", arms)
    folder /= f"trial-{tuner.best(tried)}-seeds-{fresh[0]}-{fresh[-1]}"
    conclude = partial(Tuning, tuner=tuner, trials=tried)
    return run_design(design, conclude, folder, jobs, progress, scheduler)
