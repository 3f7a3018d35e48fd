"""What `ablate`, `compare` and `reproduce` return: a study's records, joined to their views."""

from abc import ABC, abstractmethod
from typing import Any

from harness.commands.repeating import Call
from harness.errors import InputError, unknown
from harness.files.table import TextTable
from harness.files.writing import json_data, write_file
from harness.runs import locations
from harness.runs.champion import CHAMPION_FILE, Champion
from harness.runs.history import read_history
from harness.studies import measures
from harness.studies.analysis import Analysis, Choice, analyse, analyse_ablation, summarise
from harness.studies.comparison import ComparisonPlan, arm_scores, baseline_scores
from harness.studies.curves import curves
from harness.studies.measures import Measure, can_solve
from harness.studies.reproduction import conclude_reproduction
from harness.studies.study import Study, tidy_rows
from harness.views.figures.curves import arm_figures, seed_figures
from harness.views.figures.effects import effect_figures
from harness.views.figures.run import run_figures
from harness.views.figures.style import Pictures, remove_figures, save_figures
from harness.views.notebook import cell_html
from harness.views.text import conclusions, reproduction
from harness.views.text.arm_tables import champion_table, solving_table
from harness.views.text.comparison import comparison_table
from harness.views.text.conclusions import Rerun
from harness.views.text.effect_tables import SECONDARY_TITLE, main_tables, secondary_tables
from harness.views.text.latex import as_latex
from harness.views.text.tables import as_markdown
from harness.views.text.words import listed

_CLOCKS = {
    "generations": measures.GENERATIONS,
    "networks": measures.NETWORKS,
    "steps": measures.STEPS,
}
_OPTIONAL_FIGURES = {"differences", "secondary", "validation-score"}


class StudyResult(ABC):
    """`folder` holds its files, and `record.failures` lists the runs that failed."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.folder = study.folder
        self.record = study.record
        self.results = study.results

    @abstractmethod
    def conclusions(self) -> dict[str, Any]:
        """What it found, as data for study.json and `--json`."""

    @abstractmethod
    def tables(self) -> list[TextTable]:
        """What it found, for a reader. The conclusion comes first."""

    def overview(self) -> list[TextTable]:
        """The tables that a terminal shows before the conclusion."""
        _, *others = self.record.tables
        return [table for table in others if table.title != SECONDARY_TITLE]

    @property
    def rows(self) -> list[dict[str, object]]:
        """As in runs.csv, ready for `pandas.DataFrame`."""
        return tidy_rows(self.study)

    def figures(self, axis: str | None = None) -> Pictures:
        """Curves by "generations", "networks" or "steps". The default suits the arms."""
        clock = self._clock(axis)
        same_fitness = measures.is_shared(measures.BEST_FITNESS, self.study.design.arms)
        solves = can_solve(self.study.design.arms)
        return Pictures(arm_figures(curves(self.results, clock), clock, same_fitness, solves))

    def _findings(self, analysis: Analysis, rerun: Rerun) -> list[str]:
        if not any(result.done for result in self.results):
            return ["Every run failed, so nothing is concluded."]
        return conclusions.findings(analysis, None if self.record.failures else rerun)

    def _clock(self, axis: str | None) -> Measure:
        if axis and axis not in _CLOCKS:
            raise InputError(unknown("axis", axis, _CLOCKS))
        if axis:
            return _CLOCKS[axis]
        design = self.study.design
        return (
            measures.STEPS if design.measure == measures.STEPS.key else measures.clock(design.arms)
        )

    def __fspath__(self) -> str:
        """So that a study can be given wherever its folder can."""
        return str(self.folder)

    def _repr_html_(self) -> str:
        return cell_html(*self.tables())

    def as_data(self) -> dict[str, Any]:
        return {"out": str(self.folder), **self.conclusions()}

    def save(self) -> None:
        """Writes the summaries and figures, and adds the conclusions to the record."""
        self.record.conclusions.update(self.conclusions())
        self.record.tables[:] = self.tables()
        write_file(self.folder / "summary.md", "\n".join(map(as_markdown, self.record.tables)))
        write_file(self.folder / "summary.tex", as_latex(self.record.tables))
        figures = self.figures()
        save_figures(figures, self.folder)
        # One that is left from before the study was extended would contradict the rest.
        remove_figures(_OPTIONAL_FIGURES - figures.keys(), self.folder)
        self.record.figures[:] = figures


class Ablation(StudyResult):
    """`analysis` has the main measure's effects, and `arms` a summary of each arm."""

    def __init__(self, study: Study, call: Call) -> None:
        super().__init__(study)
        self.call = call
        self.analysis = analyse_ablation(study.design, self.results, self.record.tests)
        self.arms = summarise(self.results, self.analysis)
        self.tested_on = self.record.tests[0]

    def conclusions(self) -> dict[str, Any]:
        return {
            **self.analysis.as_data(),
            "arms": [each.as_data() for each in self.arms],
            "tested_on": self.tested_on,
            "tests": self.record.tests,
        }

    def tables(self) -> list[TextTable]:
        arms = self.study.design.arms
        notes = [*dict.fromkeys(note for arm in arms for note in arm.experiment.notes)]
        return [
            TextTable("Conclusion", [], [], self._sentences()),
            *main_tables(self.analysis),
            solving_table(self.arms, self.analysis.standings, notes),
            champion_table(self.arms, self.analysis.standings, self.tested_on),
            *secondary_tables(self.analysis),
        ]

    def _sentences(self) -> list[str]:
        arms = self.study.design.arms
        lines = conclusions.failures(self.results)
        if can_solve(arms):
            solving = [conclusions.what_solved_means(arms), conclusions.solve_counts(self.results)]
            lines.insert(0, " ".join(solving))
        if len(self.arms) == 1:
            return lines or ["There is only one arm, so nothing is compared."]
        varied = conclusions.what_differs(self.record.varying_settings)
        return [varied, *lines, *self._findings(self.analysis, self._rerun)]

    def _rerun(self, seeds: int) -> str:
        first = self.results[0].arm.seeds.start
        return self.call.with_seeds(range(first, first + seeds), self.folder)

    def figures(self, axis: str | None = None) -> Pictures:
        effects = effect_figures(self.analysis)
        first = {"differences": effects.pop("differences")} if "differences" in effects else {}
        return Pictures(first | super().figures(axis) | effects)


class Comparison(StudyResult):
    """`arms` has the scores of the game's baselines, and then those of each trained player."""

    def __init__(self, study: Study, plan: ComparisonPlan, call: Call) -> None:
        super().__init__(study)
        self.plan = plan
        self.call = call
        columns = plan.measures
        main = [each for each in columns if each.key == study.design.measure]
        self.analysis = analyse(study.design, self.results, columns, main, Choice.ASKED)
        self.arms = baseline_scores(study.extras)
        self.arms += [arm_scores(each, plan.columns) for each in self.results]

    def conclusions(self) -> dict[str, Any]:
        return {**self.analysis.as_data(), "arms": json_data(self.arms)}

    def tables(self) -> list[TextTable]:
        arms = self.study.design.arms
        lines = [f"This trains {listed([arm.name for arm in arms])}."]
        lines += dict.fromkeys(note for arm in arms for note in arm.experiment.notes)
        lines += conclusions.failures(self.results)
        if len(arms) > 1:
            lines += self._findings(self.analysis, self._rerun)
        return [
            TextTable("Conclusion", [], [], lines),
            comparison_table(self.plan, self.arms, arms[0].experiment.game.world),
            *main_tables(self.analysis),
            *secondary_tables(self.analysis),
        ]

    def _rerun(self, seeds: int) -> str:
        """`--seeds` is for every arm, and must keep all that any has run."""
        ranges = [arm.seeds for arm in self.study.design.arms]
        first = min(each.start for each in ranges)
        end = max(first + seeds, *(each.stop for each in ranges))
        return self.call.with_seeds(range(first, end), self.folder)


class Reproduction(StudyResult):
    """`claims` has a verdict on each of the paper's, and `champion` is the best seed's file."""

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self.found = conclude_reproduction(study)
        self.claims: list[dict[str, Any]] = json_data(self.found.claims)
        self.champion = self.folder / CHAMPION_FILE
        self.best = Champion.load(self.found.run_dir)
        self.best_run = self.found.run_dir

    def conclusions(self) -> dict[str, Any]:
        return {
            "claims": self.claims,
            "seed": self.found.seed,
            "mean_score": self.found.mean_score,
            "median_score": self.found.median_score,
        }

    def tables(self) -> list[TextTable]:
        conclusion = reproduction.conclusion(self.found)
        notes = [*conclusions.failures(self.results), *conclusion.notes]
        born = f"seed {self.found.seed}, generation {self.best.origin['generation']}"
        notes.append(f"The champion ({born}) {self.best.rule}.")
        return [conclusion._replace(notes=notes), reproduction.claims_table(self.found)]

    def overview(self) -> list[TextTable]:
        return [reproduction.verdicts_table(self.found)]

    def figures(self, axis: str | None = None) -> Pictures:
        clock = self._clock(axis)
        drawn = self.found.figures_dir
        own = run_figures(read_history(drawn), Champion.load(drawn))
        [across_seeds] = curves(self.results, clock)
        return Pictures(own | seed_figures(across_seeds, clock))

    def as_data(self) -> dict[str, Any]:
        return {
            "out": str(self.folder),
            "champion": str(self.champion),
            "rule": self.best.rule,
            "champion_seed": self.found.seed,
            "champion_mean_score": self.found.mean_score,
            "champion_median_score": self.found.median_score,
            "breeding": self.found.breeding,
            "claims": self.claims,
            "all_at_once": json_data(self.found.all_at_once),
            "figures_seed": self.found.figures_seed,
            "runs": self._runs(),
        }

    def _runs(self) -> list[dict[str, Any]]:
        [result] = self.results
        runs = []
        for run, folder in zip(result.runs, result.folders, strict=True):
            score = run.on(self.record.tests[0])
            runs.append(
                {
                    "run_dir": str(folder),
                    "champion": None if run.error else str(folder / CHAMPION_FILE),
                    **run.model_dump(mode="json"),
                    **score.model_dump(exclude={"test", "summary"}),
                    "unseen": score.summary,
                }
            )
        return runs

    def train_command(self, seed: int) -> str:
        """The command that repeats this seed's run."""
        return reproduction.train_command(self.found, seed)

    def save(self) -> None:
        self.best.save(self.champion)
        super().save()
        locations.remember(locations.LATEST_CHAMPION, self.folder)
