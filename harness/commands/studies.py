"""`ablate`, `compare` and `reproduce`: a design, its runs, and what they show."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TypeVar

from harness.commands.checking import checked
from harness.commands.repeating import Call
from harness.commands.study_results import Ablation, Comparison, Reproduction, StudyResult
from harness.core.proof import Progress
from harness.studies.ablation import DEFAULT_PROOFS, design_ablation
from harness.studies.comparison import design_comparison
from harness.studies.design import Design, Seeds
from harness.studies.reproduction import AUTHORS_BREEDING, design_reproduction
from harness.studies.study import Study, run_study

Concluded = TypeVar("Concluded", bound=StudyResult)


@checked
def ablate(
    *files: str | Path,
    experiment: str | Path | None = None,
    grid: Mapping[str, object] | None = None,
    test: Mapping[str, object] | None = None,
    measure: str | None = None,
    seeds: Seeds | None = None,
    proofs: int = DEFAULT_PROOFS,
    full: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    out: str | Path | None = None,
    progress: Progress | None = None,
) -> Ablation:
    """Runs several arms on the same seeds, and returns what difference each factor makes.

    Args:
        files: INI files or experiments, an arm each; or one study.
        experiment: What the INI files run. The default is "paper".
        grid: For each key, a value or a list of them to try. `fitness` takes functions.
        test: Changes to the first arm's game, on which every champion is tested. As in `grid`,
            a list is several to try.
        measure: The main one, such as "unseen_score". The default is the time to solve.
        seeds: How many from 0, a `range`, or the first and last as "100..199".
        proofs: How many of the first seeds have their champion proved.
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
    options = {
        "experiment": experiment,
        "set": grid,
        "test": test,
        "measure": measure,
        "proofs": None if proofs == DEFAULT_PROOFS else proofs,
        "full": full,
    }
    conclude = partial(Ablation, call=Call("ablate", files, options))
    return run_design(design, conclude, out, jobs, progress, scheduler)


@checked
def compare(
    comparison: str | Path,
    *,
    seeds: Seeds | None = None,
    generations: int | None = None,
    measure: str | None = None,
    jobs: int | None = None,
    out: str | Path | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Trains unlike players, and returns their scores beside the game's baselines.

    Args:
        comparison: A shipped name or a YAML file.
        seeds, generations: Replace every arm's own, for a quick look.
        measure: The main one, as a key of `columns`. The default is the first column's.
        jobs, out, progress: As for `ablate`, whose errors it also raises.
    """
    plan = design_comparison(comparison, seeds, generations, measure)
    call = Call("compare", [comparison], {"generations": generations, "measure": measure})
    return run_design(plan.design, partial(Comparison, plan=plan, call=call), out, jobs, progress)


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
