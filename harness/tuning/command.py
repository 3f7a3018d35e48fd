"""`tune`: searches settings, then tests the best on seeds that the search never saw."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from harness.commands.checking import checked
from harness.commands.repeating import Call
from harness.commands.studies import run_design
from harness.commands.study_results import Ablation
from harness.config.identity import identity
from harness.config.layers import is_ini_argument
from harness.core.proof import Progress
from harness.core.seeds import MAX_SEED
from harness.errors import InputError, import_extra, require_between, unknown
from harness.files.table import TextTable
from harness.files.writing import owning
from harness.naming import named
from harness.runs.formats import TUNING
from harness.runs.locations import new_folder
from harness.studies.batch import runner
from harness.studies.design import MAX_RUNS, Arm, Design, Grid, Seeds, ending_by_budget, seed_range
from harness.studies.measures import NETWORKS, UNSEEN_SCORE, is_shared
from harness.studies.record import seeds_text
from harness.studies.study import Study
from harness.studies.testing import new_test
from harness.training.building import prepared
from harness.tuning.search import OBJECTIVES, Tuner
from harness.tuning.space import read_space
from harness.tuning.text import search_sentences, settings_table
from harness.tuning.trials import Trial


class Tuning(Ablation):
    """The comparison of the tuned setting with the original. `best` holds the tuned values."""

    def __init__(self, study: Study, call: Call, tuner: Tuner, trials: Sequence[Trial]) -> None:
        super().__init__(study, call)
        self.tuner = tuner
        self.trials = trials
        self.importances = tuner.importances(trials)
        self.best = tuner.values(trials[tuner.best(trials)].point)

    def conclusions(self) -> dict[str, Any]:
        best = {key: named(value) for key, value in self.best.items()}
        return {**super().conclusions(), "best": best, "importances": self.importances}

    def tables(self) -> list[TextTable]:
        conclusion, *others = super().tables()
        original, tuned = self.study.design.arms
        best = self.conclusions()["best"]
        files = "tuned.ini and tuned.yaml" if tuned.experiment.ini else "tuned.yaml"
        search = search_sentences(self.tuner, self.trials, best, original.seeds, files)
        settings = settings_table(identity(original.experiment), best, self.importances)
        return [conclusion._replace(notes=[*search, *conclusion.notes]), settings, *others]

    def _rerun(self, seeds: int) -> str:
        first = self.results[0].arm.seeds.start
        if _overlap(range(first, first + seeds), self.tuner.seeds):
            first = self.tuner.seeds.stop
        return self.call.with_seeds(range(first, first + seeds), self.folder.parent)


@checked
def tune(
    experiment: str | Path | None = None,
    *,
    space: Mapping[str, object] | None = None,
    objective: str | None = None,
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
        experiment: As for `train`.
        space: For each key, a range such as "1..18", a list of choices, or one fixed value.
        objective: "networks" played until solving, or the champion's validation "score". The
            default is the first, unless nothing counts as solving the game.
        trials, seeds: How many settings to try, and the seeds that each runs.
        confirm: The seeds of the final comparison. The default is 100 others.
        seed: Of the search itself.
        jobs, scheduler, out, progress: As for `ablate`, whose errors it also raises.
    """
    import_extra("optuna", "tune")
    if objective and objective not in OBJECTIVES:
        raise InputError(unknown("objective", objective, OBJECTIVES))
    used = seed_range(seeds)
    require_between("--trials", trials, 1, max(1, MAX_RUNS // len(used)))
    require_between("--seed", seed, 0, MAX_SEED)
    usual = range(100) if used.start >= 100 else range(used.stop, used.stop + 100)
    fresh = usual if confirm is None else seed_range(confirm, "--confirm")
    if _overlap(used, fresh):
        raise InputError(
            "--confirm must share no seed with --seeds, or it confirms nothing; give a range, "
            f"such as {used.stop}..{used.stop + len(fresh) - 1}"
        )
    if is_ini_argument(experiment, (space or {}).get("neat_config")):
        space = {**(space or {}), "neat_config": experiment}
        experiment = None
    searched = read_space(experiment, space or {})
    original = prepared(searched.experiment({}))
    objective = objective or ("networks" if original.game.passing else "score")
    if objective == "networks" and not original.game.passing:
        raise InputError(f"nothing counts as solving {original.game.title}; use --objective score")
    tuner = Tuner(searched, objective, used, seed)
    with runner(jobs, scheduler) as how:
        folder = Path(out or new_folder(f"tune-{original.name}"))
        with owning(folder, TUNING.name):
            tried = tuner.search(folder, trials, how, progress)
            result = f"trial-{tuner.best(tried)}-seeds-{fresh[0]}-{fresh[-1]}"
            tuned = tuner.write(folder, tried, result)
    arms = ending_by_budget([Arm("original", original, fresh), Arm("tuned", tuned, fresh)])
    by_networks = objective == "networks" and is_shared(NETWORKS, arms)
    design = Design(
        kind="ablation",
        title=f"{original.name}, tuned",
        arms=arms,
        tests=[new_test(original.game, {})],
        grid=Grid.of(arms),
        measure=NETWORKS.key if by_networks else UNSEEN_SCORE,
    )
    options = {
        "set": space,
        "objective": objective,
        "trials": trials,
        "seeds": seeds_text(used),
        "seed": seed,
    }
    call = Call("tune", [experiment] if experiment else [], options, seeds_option="confirm")
    conclude = partial(Tuning, call=call, tuner=tuner, trials=tried)
    return run_design(design, conclude, folder / result, jobs, progress, scheduler)


def _overlap(one: range, other: range) -> bool:
    return max(one.start, other.start) < min(one.stop, other.stop)
