"""The sub-commands of the optional parts. Each loads its part only when it is run."""

from typing import Annotated

from typer import Argument, Option

import harness
from harness.cli import options
from harness.cli.terminal import progress_bar, show_study
from harness.files.shell import command


def report(
    run: Annotated[
        str | None, Argument(help="The folder of a run or a study. Default: the latest champion's.")
    ] = None,
    out: Annotated[str | None, Option(metavar="FILE", help="Default: RUN/report.html.")] = None,
    overwrite: options.Overwrite = False,
) -> None:
    """Write one HTML page for a run or a study, and its figures as PDF and SVG."""
    print(harness.report(run, out=out, overwrite=overwrite))


def export(
    out: Annotated[str, Option(metavar="FILE", help="A .py function, or neat-python's .json.")],
    champion: options.ChampionPath = None,
    overwrite: options.Overwrite = False,
    settings: options.GameSet = None,
) -> None:
    """Write a champion as a Python function for your own game."""
    path = harness.export(
        champion, out=out, overwrite=overwrite, settings=options.settings(settings)
    )
    print(f"Wrote {path}")


def play(
    champion: options.ChampionPath = None,
    course: options.Course = None,
    level: options.Level = None,
    seed: options.CourseSeed = None,
    gaps: options.Gaps = None,
    settings: options.ScenarioSet = None,
) -> None:
    """Fly beside a champion, with Space or a click."""
    harness.play(
        champion,
        seed=seed,
        settings=options.settings(settings),
        course=course,
        level=level,
        gaps=options.numbers(gaps, "--gaps"),
    )


def tune(
    experiment: options.ExperimentPath = None,
    space: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=LOW..HIGH", help="A range, choices as A,B, or a fixed value."),
    ] = None,
    objective: Annotated[
        str | None, Option(help="networks played to solve (the default), or score.")
    ] = None,
    trials: Annotated[int, Option(help="How many settings to try.")] = 50,
    seeds: Annotated[str, Option(metavar="N or A..B", help="What each trial runs.")] = "1000..1019",
    confirm: Annotated[
        str | None, Option(metavar="N or A..B", help="Default: 100 other seeds.")
    ] = None,
    seed: Annotated[int, Option(help="Of the search itself.")] = 0,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    out: options.Out = None,
    as_json: options.Json = False,
) -> None:
    """Search for better settings, and test them on fresh seeds."""
    with progress_bar("runs", "run the same command with its folder as --out") as update:
        found = harness.tune(
            experiment,
            space=options.alternatives(space),
            objective=objective,
            trials=trials,
            seeds=seeds,
            confirm=confirm,
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
            out=out,
            progress=update,
        )
    tuned = found.folder.with_name("tuned.yaml")
    show_study(as_json, found, f"Train with it: {command('train', tuned)}")


COMMANDS = (report, export, play, tune)
