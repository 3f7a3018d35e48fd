"""`tune`: searches settings, then tests the best on seeds that the search never saw."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from harness.commands.checking import checked
from harness.commands.studies import run_design
from harness.commands.study_results import Ablation, copy_champion
from harness.config.layers import is_ini_argument
from harness.config.recording import identity
from harness.config.unused import with_notes
from harness.core.proof import Progress
from harness.core.seeds import MAX_SEED
from harness.errors import InputError, import_extra, require_between, unknown
from harness.files.table import TextTable
from harness.files.writing import owning
from harness.games import world
from harness.naming import named
from harness.optional.tuning.objective import OBJECTIVES, Objective
from harness.optional.tuning.search import Tuner
from harness.optional.tuning.space import Space, read_space
from harness.optional.tuning.text import search_sentences, settings_table
from harness.optional.tuning.trials import Trial
from harness.runs.derived import remove_derived
from harness.runs.formats import TUNING
from harness.runs.locations import new_folder
from harness.studies.batch import open_runner
from harness.studies.design import (
    LISTED,
    MAX_RUNS,
    Arm,
    Design,
    Seeds,
    ending_by_budget,
    seed_range,
)
from harness.studies.measures import NETWORKS, UNSEEN_SCORE
from harness.studies.results import Study
from harness.training.building import prepared
from harness.views.text.words import counted


class Tuning(Ablation):
    """The comparison of the tuned setting with the original. `best` holds the tuned values."""

    def __init__(self, study: Study, tuner: Tuner, trials: Sequence[Trial]) -> None:
        super().__init__(study)
        self.tuner = tuner
        self.trials = trials
        self.importances = tuner.importances(trials)
        self.best = tuner.values(trials[tuner.best(trials)].point)

    def conclusions(self) -> dict[str, Any]:
        return {**super().conclusions(), "best": self._named_best, "importances": self.importances}

    @property
    def _named_best(self) -> dict[str, object]:
        return {key: named(value) for key, value in self.best.items()}

    def tables(self) -> list[TextTable]:
        conclusion, answer, *others = super().tables()
        original, tuned = self.study.design.arms
        files = "tuned.ini and tuned.yaml" if tuned.experiment.ini else "tuned.yaml"
        search = search_sentences(self.tuner, self.trials, self._named_best, files)
        settings = settings_table(identity(original.experiment), self._named_best, self.importances)
        return [conclusion._replace(notes=[*search, *conclusion.notes]), answer, settings, *others]

    def _how_to_narrow(self) -> list[str]:
        """The study's own command might run into the seeds of the search."""
        return (
            ["For a narrower interval, give --confirm more seeds."]
            if super()._how_to_narrow()
            else []
        )

    def save(self) -> None:
        """The tuning's own folder gets the best champion of the tuned settings."""
        super().save()
        _, tuned = self.best_runs
        if tuned:
            copy_champion(tuned, self.folder.parent)
        remove_derived(self.folder.parent, figures=())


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
            default is the first, unless the trials cannot be compared on solving.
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
    objective = _objective(objective, searched)
    tuner = Tuner(searched, Objective(objective, world(original.game)), used, seed)
    with open_runner(jobs, scheduler) as runner:
        folder = Path(out or new_folder(f"tune-{original.name}"))
        with owning(folder, TUNING.name):
            tried = tuner.search(folder, trials, runner, progress)
            result = f"trial-{tuner.best(tried)}-seeds-{fresh[0]}-{fresh[-1]}"
            tuned = tuner.write(folder, tried, result)
    original, tuned = with_notes([original, tuned])
    experiments = {"original": original, "tuned": tuned}
    arms = [Arm(name, chosen, fresh, {LISTED: name}) for name, chosen in experiments.items()]
    design = Design(
        name=f"{original.name}, tuned",
        arms=ending_by_budget(arms),
        measure=NETWORKS.key if objective == "networks" else UNSEEN_SCORE,
        title=f"{original.name}, tuned in {counted(len(tried), 'trial')} from search seed {seed}",
    )
    conclude = partial(Tuning, tuner=tuner, trials=tried)
    return run_design(design, conclude, folder / result, jobs, progress, scheduler)


def _objective(asked: str | None, space: Space) -> str:
    """The networks played to solve, wherever every trial can be compared on those."""
    original, *others = space.extremes
    problem = None
    if not original.game.passing:
        problem = f"nothing counts as solving {original.game.title}"
    elif any(NETWORKS.meaning(other) != NETWORKS.meaning(original) for other in others):
        problem = "the search changes what counts as solving"
    if problem and asked == "networks":
        raise InputError(f"{problem}; use --objective score")
    return asked or ("score" if problem else "networks")


def _overlap(one: range, other: range) -> bool:
    return max(one.start, other.start) < min(one.stop, other.stop)
