"""What `ablate`, `compare` and `reproduce` return: a study's records, joined to their views."""

from abc import ABC, abstractmethod
from typing import Any

from matplotlib.figure import Figure

from harness.config import champion
from harness.config.champion import Champion
from harness.core.extras import Drawable
from harness.errors import InputError, unknown
from harness.files.table import Table
from harness.files.writing import json_data, write_file
from harness.runs import locations
from harness.runs.history import read_history
from harness.studies.comparison import ComparisonFile, arm_scores, baseline_scores, contrasts
from harness.studies.curves import curves
from harness.studies.measurement import UNSEEN
from harness.studies.reproduction import conclude_reproduction
from harness.studies.study import Study, tidy_rows, varying_settings
from harness.studies.summary import share_fitness, summarise
from harness.views import conclusions, reproduction
from harness.views.figures import save_figures
from harness.views.latex import as_latex
from harness.views.run_figures import run_figures
from harness.views.study_figures import AXES, arm_figures, difference_figure, seed_figures
from harness.views.study_tables import comparison_table
from harness.views.summary_tables import summary_tables
from harness.views.table import as_html, as_markdown


class StudyResult(ABC):
    """`folder` holds its files, and `record.failures` lists the runs that failed."""

    def __init__(self, study: Study) -> None:
        self.folder, self.record, self.results = study.folder, study.record, study.results

    @abstractmethod
    def conclusions(self) -> dict[str, Any]: ...

    @abstractmethod
    def tables(self) -> list[Table]: ...

    @property
    def rows(self) -> list[dict[str, object]]:
        """As in runs.csv, ready for `pandas.DataFrame`."""
        return tidy_rows(self.record)

    def figures(self, axis: str | None = None) -> dict[str, Figure]:
        """Curves are by "networks" where generations differ in size, or else by "generations"."""
        axis, first = self._axis(axis), self.results[0].arm
        same_fitness = all(share_fitness(each.arm, first) for each in self.results)
        return arm_figures([curves(each, axis) for each in self.results], axis, same_fitness)

    def _axis(self, given: str | None) -> str:
        if given and given not in AXES:
            raise InputError(unknown("axis", given, AXES))
        unlike = {"optimiser", "pop_size"} & varying_settings(self.record).keys()
        budget = self.results[0].arm.experiment.plan.networks
        return given or ("networks" if unlike or budget else "generations")

    def _repr_html_(self) -> str:
        return "".join(map(as_html, self.tables()))

    def as_data(self) -> dict[str, Any]:
        return {"out": str(self.folder), **self.conclusions()}

    def save(self) -> None:
        self.record.conclusions.update(self.conclusions())
        self.record.tables[:] = self.tables()
        write_file(self.folder / "summary.md", "\n".join(map(as_markdown, self.record.tables)))
        write_file(self.folder / "summary.tex", as_latex(self.record.tables))
        save_figures(self.figures(), self.folder)


class Ablation(StudyResult):
    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self.arms = summarise(self.results)
        self.tested_on = self.results[0].arm.holdouts[UNSEEN].as_data()

    def conclusions(self) -> dict[str, Any]:
        return {"arms": [each.as_data() for each in self.arms], "tested_on": self.tested_on}

    def tables(self) -> list[Table]:
        notes = dict.fromkeys(note for each in self.results for note in each.arm.experiment.notes)
        game = self.results[0].arm.experiment.game
        unit = game.art().score_noun if isinstance(game, Drawable) else "points"
        score = f"{unit} of {game.top_score:,}"
        tables = summary_tables(self.arms, self.tested_on, score, [*notes])
        return [conclusions.of_ablation(self.arms, varying_settings(self.record)), *tables]

    def figures(self, axis: str | None = None) -> dict[str, Figure]:
        differences = {"differences": difference_figure(self.arms)} if len(self.arms) > 1 else {}
        return differences | super().figures(axis)


class Comparison(StudyResult):
    def __init__(self, study: Study, plan: ComparisonFile) -> None:
        super().__init__(study)
        self.plan = plan
        self.arms = baseline_scores(study.extras)
        self.arms += [arm_scores(each, plan.conditions) for each in self.results]

    def conclusions(self) -> dict[str, Any]:
        return {"arms": json_data(self.arms)}

    def tables(self) -> list[Table]:
        table = comparison_table(self.plan, self.arms, self.results[0].arm.experiment.game.world)
        names = [each.arm.name for each in self.results]
        return [conclusions.of_comparison(names, contrasts(self.arms)), table]


class Reproduction(StudyResult):
    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self.found = conclude_reproduction(self.results[0])
        self.claims: list[dict[str, Any]] = json_data(self.found.claims)
        self.champion, self.best_run = self.folder / champion.FILE_NAME, self.found.run_dir

    def conclusions(self) -> dict[str, Any]:
        names = ("seed", "mean_score", "median_score")
        return {"claims": self.claims, **{name: getattr(self.found, name) for name in names}}

    def tables(self) -> list[Table]:
        return [reproduction.conclusion(self.found), reproduction.claims_table(self.found)]

    def figures(self, axis: str | None = None) -> dict[str, Figure]:
        axis = self._axis(axis)
        drawn = self.found.figures_dir
        own = run_figures(read_history(drawn), Champion.load(drawn))
        return own | seed_figures(curves(self.results[0], axis), axis)

    def as_data(self) -> dict[str, Any]:
        runs = [
            {"run_dir": str(folder), **run.model_dump()}
            | {"champion": None if run.error else str(folder / champion.FILE_NAME)}
            for run, folder in zip(self.results[0].runs, self.results[0].folders, strict=True)
        ]
        best = {f"champion_{key}": v for key, v in self.conclusions().items() if key != "claims"}
        paths = {"out": str(self.folder), "champion": str(self.champion)}
        return {
            **paths,
            **best,
            "breeding": self.found.breeding,
            "claims": self.claims,
            "all_at_once": json_data(self.found.all_at_once),
            "figures_seed": self.found.figures_seed,
            "runs": runs,
        }

    def train_command(self, seed: int) -> str:
        """The command that repeats this seed's run."""
        return reproduction.train_command(self.found, seed)

    def save(self) -> None:
        Champion.load(self.best_run).save(self.champion)
        super().save()
        locations.remember(locations.LATEST_CHAMPION, self.folder)
