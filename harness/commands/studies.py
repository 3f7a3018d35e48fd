"""`ablate` and `reproduce`: a design, its runs, and what they show."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from harness.commands.checking import checked
from harness.commands.study_results import Ablation, Reproduction, StudyResult
from harness.core.proof import Progress
from harness.studies.ablation import design_ablation
from harness.studies.design import Design, Seeds
from harness.studies.reproduction import AUTHORS_BREEDING, design_reproduction
from harness.studies.results import Study
from harness.studies.study import run_study

Concluded = TypeVar("Concluded", bound=StudyResult)


@checked
def ablate(
    *files: str | Path,
    experiment: str | Path | None = None,
    grid: Mapping[str, object] | None = None,
    test: Mapping[str, object] | None = None,
    measure: str | None = None,
    seeds: Seeds | None = None,
    proofs: int | None = None,
    full: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | Path | None = None,
    progress: Progress | None = None,
) -> Ablation:
    """Runs several arms on the same seeds, and returns what difference each factor makes.

    Args:
        files: INI files or experiments, an arm each; or one study, by its name, file or folder.
        experiment: What the INI files run. The default is "paper".
        grid: For each key, a value or a list of them to try. `fitness` takes functions.
            Several values of `env` are games, on each of which all the arms run.
        test: Changes to the first arm's game, on which every champion is tested. As in `grid`,
            a list is several to try.
        measure: The main one, such as "unseen_score". The default is the time to solve.
        seeds: How many from 0, a `range`, or the first and last as "100..199".
        proofs: How many of the first seeds have their champion proved. The default is all if a
            measure needs that, and otherwise none.
        full: Run the whole budget, even after nothing that is compared can change.
        jobs, scheduler: Runs at once, and the address of a Dask cluster for them.
        out: The study's folder. Given again, only what is unfinished is run.
        progress: Called with the runs done and the runs in all.

    Raises:
        InputError: An argument or a file is wrong. A run that fails is recorded, not raised.
        RunError: A file cannot be written, or the cluster has gone.
    """
    design = design_ablation(
        files,
        experiment=experiment,
        grid=grid,
        test=test,
        measure=measure,
        seeds=seeds,
        proofs=proofs,
        full=full,
    )
    return run_design(design, Ablation, out, jobs, progress, scheduler)


@checked
def reproduce(
    *,
    seeds: Seeds = 20,
    breeding: str | float | int = AUTHORS_BREEDING,
    jobs: int | None = None,
    engine: str | None = None,
    out: str | Path | None = None,
    progress: Progress | None = None,
) -> Reproduction:
    """Runs the experiment of Cordeiro et al., and returns a verdict on each claim and a champion.

    Args:
        breeding: The version of neat-python to breed as: "0.92", as the authors did, or "2.0".
        engine: "fast" or "ple".
        seeds, jobs, out, progress: As for `ablate`, whose errors it also raises.
    """
    design = design_reproduction(seeds, engine, breeding)
    return run_design(design, Reproduction, out, jobs, progress)


def run_design(
    design: Design,
    conclude: Callable[[Study], Concluded],
    out: str | Path | None,
    jobs: int | None,
    progress: Progress | None,
    scheduler: str | None = None,
) -> Concluded:
    """Runs a design, and saves what `conclude` makes of it while the folder is still locked."""
    with run_study(design, out, jobs, scheduler, progress) as study:
        result = conclude(study)
        result.save()
    return result
