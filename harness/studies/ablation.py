"""`ablate`: several arms on the same seeds, compared with the first."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from harness.errors import require_between
from harness.games.proof import Progress
from harness.learners import prepared
from harness.studies.design import Grid, design_study
from harness.studies.finding import UNSEEN
from harness.studies.study import DEFAULT_PROOFS, MAX_RUNS, Study, conduct
from harness.studies.summary import Sample, share_fitness, summarise
from harness.studies.summary_tables import summary_tables


def ablate(
    *files: str | Path,
    experiment: str | None = None,
    grid: Grid | None = None,
    test: Mapping[str, Any] | None = None,
    seeds: int | None = None,
    proofs: int = DEFAULT_PROOFS,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | Path | None = None,
    progress: Progress | None = None,
) -> Study:
    """`grid` holds what `--set` would: for each key, the list of values to try."""
    title, arms = design_study(files, experiment, grid or {}, seeds, test or {})
    require_between("--proofs", proofs, 0, MAX_RUNS)
    arms = [replace(arm, proofs=proofs, experiment=prepared(arm.experiment)) for arm in arms]
    with conduct("ablation", title, arms, out, jobs, progress, scheduler) as (folder, record):
        samples = [Sample(arm, each.findings) for arm, each in zip(arms, record.arms, strict=True)]
        summaries = [summarise(sample, samples[0]) for sample in samples]
        tested_on = arms[0].trials[UNSEEN].as_data()
        record.conclusions.update(arms=[each.as_data() for each in summaries], tested_on=tested_on)
        notes = dict.fromkeys(note for arm in arms for note in arm.experiment.notes)
        record.tables.extend(summary_tables(summaries, tested_on, [*notes]))

        from harness.display.figures import save_figures
        from harness.display.study_figures import arm_figures

        same_fitness = all(share_fitness(arm, arms[0]) for arm in arms)
        save_figures(arm_figures(folder, record, same_fitness), folder)
    return Study(folder, record)
