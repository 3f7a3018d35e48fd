"""What `ablate` and `reproduce` return: a study's records, joined to their views."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from harness.commands.results import ShownInNotebooks
from harness.config.shipped import STUDY_FILE
from harness.files.shell import command
from harness.files.table import TextTable
from harness.files.writing import json_data, write_file
from harness.naming import GIVEN
from harness.runs import locations
from harness.runs.champion import CHAMPION_FILE, Champion
from harness.studies import measures
from harness.studies.analysis import analyse
from harness.studies.design import MAX_RUNS, seeds_text
from harness.studies.reproduction import conclude_reproduction
from harness.studies.results import Study, tidy_rows
from harness.studies.summaries import best_run, summarise
from harness.views.figures.study import study_figures
from harness.views.figures.style import Pictures, save_figures
from harness.views.text import conclusions, methods, reproduction
from harness.views.text.arm_tables import champion_table, training_table
from harness.views.text.effect_tables import answer_table, interaction_tables, secondary_tables
from harness.views.text.latex import as_latex
from harness.views.text.markdown import as_markdown_page
from harness.views.text.words import counted


class StudyResult(ShownInNotebooks):
    """A finished study. `folder` holds its files, and `record.failures` lists its failed runs."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.folder = study.folder
        self.record = study.record
        self.results = study.results

    @property
    @abstractmethod
    def title(self) -> str: ...

    @abstractmethod
    def conclusions(self) -> dict[str, Any]:
        """What it found, as data for study.json and `--json`."""

    @abstractmethod
    def tables(self) -> list[TextTable]:
        """What it found, for a reader. The conclusion comes first."""

    @abstractmethod
    def overview(self) -> list[TextTable]:
        """What a terminal shows. The conclusion comes last, so that it stays on the screen."""

    @property
    def rows(self) -> list[dict[str, object]]:
        """The rows of runs.csv, ready for `pandas.DataFrame`."""
        return tidy_rows(self.study)

    def figures(self, axis: str | None = None) -> Pictures:
        """Curves by "generations", "networks" or "steps". The default suits the main measure."""
        return study_figures(self.record, self.folder, axis)

    def __fspath__(self) -> str:
        """The study's folder, so that a study can be given wherever a folder can."""
        return str(self.folder)

    def _cell_tables(self) -> Sequence[TextTable]:
        return [TextTable(self.title, [], []), *self.record.tables]

    def as_data(self) -> dict[str, Any]:
        return {"out": str(self.folder), "title": self.title, **self.record.conclusions}

    def save(self) -> None:
        """Writes the summaries and figures, and adds the conclusions to the record."""
        record = self.record
        record.title = self.title
        record.conclusions = self.conclusions()
        record.tables = self.tables()
        write_file(self.folder / "summary.md", as_markdown_page(record.title, record.tables))
        write_file(self.folder / "summary.tex", as_latex(record.title, record.tables))
        figures = self.figures()
        save_figures(figures, self.folder)
        record.figures = list(figures)


class Ablation(StudyResult):
    """What `ablate` returns. `analysis` has the effects, and `arms` a summary of each arm."""

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self.analysis = analyse(study.design, self.results, study.test_names)
        self.arms = summarise(self.results, self.analysis)
        self.baselines = study.baselines
        self.tested_on = self.results[0].tests[0]
        self.best_runs = [best_run([result], self.analysis.measure) for result in self.results]

    @property
    def title(self) -> str:
        return methods.title(self.study)

    def conclusions(self) -> dict[str, Any]:
        design = self.study.design
        drawn = [measures.SOLVE_RATE] if measures.can_solve(design) else []
        if measures.is_shared(measures.BEST_FITNESS, design):
            drawn.append(measures.BEST_FITNESS)
        main = self.analysis.measure
        return {
            **self.analysis.as_data(),
            "arms": [arm.as_data() for arm in self.arms],
            "baselines": json_data(self.baselines),
            "tested_on": self.tested_on,
            "tests": self.results[0].tests,
            "axis": (main if main.clock else measures.usual_time(design)).unit,
            "curves": [measure.key for measure in drawn],
        }

    def tables(self) -> list[TextTable]:
        study = self.study
        analysis = self.analysis
        return [
            TextTable("Conclusion", [], [], self._findings()),
            answer_table(study, analysis),
            *interaction_tables(analysis.interactions),
            methods.methods(study, analysis),
            *methods.settings_tables(study),
            training_table(study, analysis),
            champion_table(study, analysis),
            *secondary_tables(analysis),
            methods.runs_table(study, self.best_runs),
        ]

    def overview(self) -> list[TextTable]:
        conclusion, answer, *_ = self.record.tables
        notes = [*conclusion.notes, *self._how_to_narrow()]
        ran = TextTable("", [], [], [self.title, *methods.what_ran(self.study)])
        return [ran, answer, conclusion._replace(notes=notes)]

    def _findings(self) -> list[str]:
        return [*conclusions.failures(self.study), *conclusions.findings(self.study, self.analysis)]

    def _how_to_narrow(self) -> list[str]:
        """More seeds would not help while runs fail."""
        if self.record.failures or not conclusions.is_open(self.analysis):
            return []
        ranges = [arm.seeds for arm in self.study.design.arms]
        first = min(seeds.start for seeds in ranges)
        end = max(first + 4 * min(map(len, ranges)), *(seeds.stop for seeds in ranges))
        if (end - first) * len(ranges) > MAX_RUNS:
            return []
        return [f"Four times the seeds would halve the intervals: {self._rerun(range(first, end))}"]

    def _rerun(self, seeds: range) -> str:
        codes = [code for arm in self.study.design.arms for code in arm.experiment.codes.values()]
        if any(code.name.startswith(GIVEN) for code in codes):  # which only Python can pass
            return f"call it as before, with seeds={seeds}, out={str(self.folder)!r}"
        file = self.folder / STUDY_FILE
        return command("ablate", file, "--seeds", seeds_text(seeds), "--out", self.folder)

    def save(self) -> None:
        """Copies each arm's best champion to its folder, and with one game the study's too."""
        folders = [arm.own_folder(self.folder) for arm in self.record.arms]
        best = dict(zip(folders, self.best_runs, strict=True))
        if len(self.study.design.games) == 1:
            best[self.folder] = best_run(self.results, self.analysis.measure)
        for folder, run in best.items():
            if run:
                copy_champion(run, folder)
        super().save()


def copy_champion(source: Path, folder: Path) -> None:
    write_file(folder / CHAMPION_FILE, (source / CHAMPION_FILE).read_bytes())


class Reproduction(StudyResult):
    """What `reproduce` returns: a verdict on each of the `claims`, and one seed's `champion`."""

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self.found = conclude_reproduction(study)
        self.claims: list[dict[str, Any]] = json_data(self.found.claims)
        self.champion = self.folder / CHAMPION_FILE
        self.best = Champion.load(self.found.run_dir)
        self.best_run = self.found.run_dir

    @property
    def title(self) -> str:
        seeds = counted(len(self.results[0].runs), "seed")
        return f"Cordeiro et al. 2019 on {seeds}, bred as in neat-python {self.found.breeding}"

    def conclusions(self) -> dict[str, Any]:
        return {
            "claims": self.claims,
            "seed": self.found.seed,
            "mean_score": self.found.mean_score,
            "median_score": self.found.median_score,
            "axis": measures.GENERATIONS.unit,
        }

    def tables(self) -> list[TextTable]:
        conclusion = reproduction.conclusion(self.found)
        notes = [*conclusions.failures(self.study), *conclusion.notes]
        born = f"seed {self.found.seed}, generation {self.best.origin['generation']}"
        notes.append(f"The champion ({born}) {self.best.rule}.")
        return [
            conclusion._replace(notes=notes),
            reproduction.claims_table(self.found),
            methods.methods(self.study, None),
        ]

    def overview(self) -> list[TextTable]:
        conclusion, *_ = self.record.tables
        return [reproduction.verdicts_table(self.found), conclusion]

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
            "solved_unbred": self.found.solved_unbred,
            "runs": self._runs(),
        }

    def _runs(self) -> list[dict[str, Any]]:
        [result] = self.results
        runs = []
        for run, folder in zip(result.runs, result.folders, strict=True):
            score = run.on(result.tests[0])
            runs.append(
                {
                    "run_dir": str(folder),
                    "champion": None if run.error else str(folder / CHAMPION_FILE),
                    **run.model_dump(mode="json", exclude={"cpu_seconds"}),
                    **score.model_dump(exclude={"test", "summary"}),
                    "unseen": score.summary,
                }
            )
        return runs

    def train_command(self, seed: int) -> str:
        """The command that repeats this seed's run."""
        return reproduction.train_command(self.found, seed)

    def save(self) -> None:
        for folder in (self.folder, self.record.arms[0].own_folder(self.folder)):
            copy_champion(self.best_run, folder)
        super().save()
        locations.remember(locations.LATEST_CHAMPION, self.folder)
