"""`reproduce`: the paper's experiment over many seeds, set beside the paper's claims."""

from pathlib import Path
from typing import Any

from harness import champion as champion_file
from harness.display.table import Table
from harness.errors import RunError
from harness.experiments.loading import load_experiment, options_layer
from harness.games.proof import Progress
from harness.games.trial import Trial
from harness.runs import places
from harness.runs.history import read_history
from harness.seeds import Stream
from harness.studies.claims import LONG_GAME, Evidence, claims_table, judge_claims
from harness.studies.design import standard_trials
from harness.studies.study import Arm, Study, conduct

KIND = "reproduction"
VALIDATION_COURSES, TEST_COURSES = 30, 20


class Reproduction(Study):
    @property
    def claims(self) -> list[dict[str, Any]]:
        return list(self.record.conclusions["claims"])

    @property
    def champion(self) -> Path:
        return self.folder / champion_file.FILE_NAME

    @property
    def best_run(self) -> Path:
        return self.record.arms[0].run_folder(self.folder, int(self.record.conclusions["seed"]))

    def table(self) -> Table:
        found, table = self.record.conclusions, claims_table(self.claims)
        unsolved = [run.seed for run in self.record.arms[0].findings if not run.solved_generation]
        notes = [
            f"Seeds that did not solve the scenarios: {', '.join(map(str, unsolved)) or 'none'}.",
            f"The champion is seed {found['seed']}'s, chosen on {VALIDATION_COURSES} validation "
            f"courses. On {TEST_COURSES} others, stopped after {LONG_GAME:,} pipes, it scores a "
            f"mean of {found['mean_score']:,.0f} and a median of {found['median_score']:,.0f}.",
        ]
        return table._replace(notes=[*table.notes, *notes])

    def as_data(self) -> dict[str, Any]:
        arm, runs = self.record.arms[0], []
        for finding in arm.findings:
            folder = arm.run_folder(self.folder, finding.seed)
            champion = None if finding.error else str(folder / champion_file.FILE_NAME)
            runs.append({"run_dir": str(folder), "champion": champion, **finding.model_dump()})
        scores = {f"champion_{key}": value for key, value in self.record.conclusions.items()}
        del scores["champion_claims"]
        paths = {"out": str(self.folder), "champion": str(self.champion)}
        return {**paths, **scores, "claims": self.claims, "runs": runs}


def reproduce(
    *,
    seeds: int = 20,
    jobs: int | None = None,
    engine: str | None = None,
    out: str | Path | None = None,
    progress: Progress | None = None,
) -> Reproduction:
    """Runs seeds 0 to `seeds` - 1. Given the same `out` again, it redoes only unfinished runs."""
    paper = load_experiment("paper", options_layer({}, engine=engine))
    trials = standard_trials(paper.game, paper.game) | {
        "long": Trial(paper.game, {"pipes": LONG_GAME + 1}, TEST_COURSES),
        "validation": Trial(
            paper.game, {"pipes": LONG_GAME}, VALIDATION_COURSES, Stream.VALIDATION
        ),
    }
    arm = Arm("paper", paper, seeds, trials, seeds)
    with conduct(KIND, "reproduce", [arm], out, jobs, progress) as (folder, record):
        done = [finding for finding in record.arms[0].findings if not finding.error]
        if not done:
            raise RunError(f"every run in {folder} failed: {record.failures[0][1].error}")
        runs = {each.seed: record.arms[0].run_folder(folder, each.seed) for each in done}
        evidence = [
            Evidence(each, read_history(runs[each.seed]), each.others["long"]["highest_score"])
            for each in done
        ]
        best = max(done, key=lambda each: each.others["validation"]["mean_score"])
        record.conclusions.update(
            claims=judge_claims(evidence, seeds),
            seed=best.seed,
            mean_score=best.others["long"]["mean_score"],
            median_score=best.others["long"]["median_score"],
        )
        result = Reproduction(folder, record)
        places.open_champion(runs[best.seed]).save(result.champion)
        record.tables.append(result.table())

        from harness.display.figures import save_figures
        from harness.display.run_figures import run_figures
        from harness.display.study_figures import seed_figures

        save_figures(run_figures(result.best_run) | seed_figures(folder, record), folder)
    places.remember(places.LATEST_CHAMPION, folder)
    return result
