"""The sub-commands. Their names, options and `--json` keys are public."""

from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

import harness
from harness.cli import optional, options
from harness.cli.terminal import progress_bar, show, show_study
from harness.files.shell import command
from harness.files.table import TextTable

if TYPE_CHECKING:
    from harness.core.history import Generation

app = Typer(
    help="Study neuroevolution on Flappy Bird. Start with 'flappy-neat reproduce'.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
_RERUN = "run the same command again"


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        print(f"flappy-neat {version('flappy-neat')}")
        raise Exit


@app.callback()
def _general(
    version: Annotated[
        bool, Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """The options that stand before any sub-command."""


@app.command()
def reproduce(
    seeds: Annotated[str, Option(metavar="N or A..B", help="Seeds 0 to N-1, or A to B.")] = "20",
    breeding: Annotated[
        str, Option(metavar="VERSION", help="Of neat-python: the authors' 0.92, or 2.0.")
    ] = "0.92",
    jobs: options.Jobs = None,
    engine: options.Engine = None,
    out: options.Out = None,
    as_json: options.Json = False,
) -> None:
    """Rerun the paper of Cordeiro and others, and check its claims."""
    with progress_bar("runs", _RERUN) as update:
        result = harness.reproduce(
            seeds=seeds, breeding=breeding, jobs=jobs, engine=engine, out=out, progress=update
        )
    show_study(
        as_json,
        result,
        f"Repeat a run, by its seed: {result.train_command(result.found.seed)}",
        f"Watch the champion: {command('watch', result.folder)}",
        f"Make the title true, with the paper's own method: {command('train', 'indefinitely')}",
    )


@app.command()
def train(
    experiment: options.ExperimentPath = None,
    neat_config: Annotated[str | None, Option(metavar="INI", help="A neat-python file.")] = None,
    fitness: Annotated[str | None, Option(help="module:function or file.py:function.")] = None,
    from_: Annotated[
        str | None, Option("--from", metavar="CHAMPION or RUN", help="Start from it.")
    ] = None,
    settings: options.Set = None,
    seed: Annotated[int | None, Option(help="Default: drawn and recorded.")] = None,
    generations: Annotated[int | None, Option(help="Default: the experiment's.")] = None,
    engine: options.Engine = None,
    out: options.Out = None,
    resume: Annotated[
        bool, Option("--resume", help="Go on with the run in --out, or with the latest one.")
    ] = False,
    jobs: Annotated[
        int | None, Option(help="The most processes that play. Default: one a core, up to 8.")
    ] = None,
    watch: Annotated[bool, Option("--watch", help="Show each generation's flock.")] = False,
    as_json: options.Json = False,
) -> None:
    """Run one experiment."""
    with progress_bar("generations", "run the same command with --resume") as update:

        def advance(generation: "Generation", planned: int) -> None:
            record = generation.record
            update(record.generation, planned, f"its fittest: {record.best_fitness:.4f}")

        run = harness.train(
            experiment,
            neat_config=neat_config,
            fitness=fitness,
            from_=from_,
            settings=options.settings(settings),
            seed=seed,
            generations=generations,
            engine=engine,
            out=out,
            resume=resume,
            jobs=jobs,
            watch=watch,
            on_generation=advance,
        )
    next_steps = [
        f"Watch the champion: {command('watch', run.run_dir)}",
        f"Replay the run:     {command('report', run.run_dir)}",
    ]
    if run.best.is_network:
        exporting = command("export", run.run_dir, "--out", "champion.py")
        next_steps.append(f"Take it with you:   {exporting}")
    show(as_json, run.as_data(), run.table(), "", *next_steps)


@app.command()
def ablate(
    files: Annotated[
        list[str] | None,
        Argument(help="INI files or experiments, each compared with the first; or one study."),
    ] = None,
    experiment: Annotated[str | None, Option(help="What the INIs run. Default: paper.")] = None,
    seeds: Annotated[
        str | None, Option(metavar="N or A..B", help="Default: the study's, or 50.")
    ] = None,
    grid: Annotated[
        list[str] | None,
        Option("--set", metavar="KEY=A,B", help="An arm for each value, or a game for each env."),
    ] = None,
    test: Annotated[
        list[str] | None,
        Option(metavar="KEY=A,B", help="Test every champion on each value, or on one."),
    ] = None,
    measure: Annotated[
        str | None, Option(help="The main one, such as unseen_score. Default: time to solve.")
    ] = None,
    full: Annotated[bool, Option("--full", help="Go on training after a run has solved.")] = False,
    jobs: options.Jobs = None,
    proofs: Annotated[
        int | None,
        Option(metavar="N", help="Prove the first N seeds' champions. Default: as measures need."),
    ] = None,
    scheduler: options.Scheduler = None,
    out: options.Out = None,
    as_json: options.Json = False,
) -> None:
    """Compare settings over the same seeds."""
    with progress_bar("runs", _RERUN) as update:
        study = harness.ablate(
            *(files or []),
            experiment=experiment,
            grid=options.alternatives(grid),
            test=options.alternatives(test, "--test"),
            measure=measure,
            seeds=seeds,
            proofs=proofs,
            full=full,
            jobs=jobs,
            scheduler=scheduler,
            out=out,
            progress=update,
        )
    show_study(as_json, study)


@app.command()
def watch(
    champion: options.ChampionPath = None,
    course: options.Course = None,
    level: options.Level = None,
    seed: options.CourseSeed = None,
    gaps: options.Gaps = None,
    engine: options.Engine = None,
    record: Annotated[
        str | None, Option(metavar="FILE", help="Write a .gif or .mp4 instead of opening a window.")
    ] = None,
    frames: Annotated[
        int | None, Option(metavar="N", help="Stop after N frames. A recording's default: 300.")
    ] = None,
    overwrite: options.Overwrite = False,
    settings: options.ScenarioSet = None,
) -> None:
    """Watch a champion play, with its network beside it."""
    harness.watch(
        champion,
        seed=seed,
        engine=engine or "fast",
        record=record,
        overwrite=overwrite,
        frames=frames,
        settings=options.settings(settings),
        course=course,
        level=level,
        gaps=options.numbers(gaps, "--gaps"),
    )
    if record:
        print(f"Recorded {record}")


@app.command("list")
def list_shipped(
    everything: Annotated[
        bool, Option("--all", help="Also other games, DQN and more. --json always has them.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """List the experiments, studies and INI files that are shipped."""
    shipped = harness.shipped()
    files = [file for file in shipped if file.is_featured or everything or as_json]
    data = {}
    parts: list[TextTable | str] = []
    for kind, group in groupby(files, key=attrgetter("kind")):
        summaries = {file.name: file.summary for file in group}
        data[kind.plural.lower().replace(" ", "_")] = summaries
        title = f"{kind.plural}, for '{command(kind.command, 'NAME')}':"
        parts += [TextTable(title, [], [*summaries.items()]), ""]
    if len(files) < len(shipped):
        more = f"{len(shipped) - len(files)} more, with other games and DQN"
        parts.append(f"For {more}: {command('list', '--all')}")
    show(as_json, data, *parts, f"To edit a copy of one: {command('init', 'NAME', 'DIR')}")


@app.command()
def init(
    name: Annotated[str, Argument(help="A name that 'list' gives.")],
    folder: Annotated[str, Argument(metavar="DIR", help="Where to write the copy.")],
) -> None:
    """Write a copy of a shipped file, for you to edit."""
    copy = harness.init(name, folder)
    show(False, {}, *(f"Wrote {path}" for path in copy.files), f"Run it: {copy.command}")


@app.command()
def evaluate(
    champion: options.ChampionPath = None,
    course: options.Course = None,
    level: options.Level = None,
    episodes: Annotated[int, Option(help="How many random courses.")] = 20,
    pipes: options.Pipes = None,
    seed: Annotated[int, Option(help="Chooses the courses.")] = 0,
    engine: options.Engine = None,
    gaps: options.Gaps = None,
    settings: options.ScenarioSet = None,
    as_json: options.Json = False,
) -> None:
    """Score a champion on courses that it has not seen."""
    result = harness.evaluate(
        champion,
        episodes=episodes,
        seed=seed,
        engine=engine or "fast",
        settings=options.settings(settings),
        course=course,
        level=level,
        pipes=pipes,
        gaps=options.numbers(gaps, "--gaps"),
    )
    show(as_json, result.as_data(), result.table())


@app.command()
def prove(
    champion: options.ChampionPath = None,
    course: options.Course = None,
    level: options.Level = None,
    tops: options.Tops = None,
    heat_map: Annotated[
        str | None, Option(metavar="PNG", help="Default: in a new folder under runs/.")
    ] = None,
    overwrite: options.Overwrite = False,
    settings: options.GameSet = None,
    as_json: options.Json = False,
) -> None:
    """Settle whether any sequence of pipes can kill a champion."""
    from harness.runs.locations import champion_path

    path = champion_path(champion)
    with progress_bar("states", _RERUN, after=2) as update:
        proof = harness.prove(
            path,
            heat_map=heat_map or True,
            overwrite=overwrite,
            progress=update,
            settings=options.settings(settings),
            course=course,
            level=level,
            tops=options.numbers(tops, "--tops"),
        )
    after = []
    if heat_map and not proof.heat_map_file:
        after.append("There is no heat map, as no pipe after the first can kill it.")
    watch = None
    if proof.defeat:
        changes = [word for setting in settings or [] for word in ("--set", setting)]
        if level:
            changes += ["--level", level]
        watch = command("watch", path, *changes, *proof.defeat.options)
        after.append(f"See it die: {watch}")
    picture = str(proof.heat_map_file) if proof.heat_map_file else None
    data = proof.as_data() | {"heat_map": picture, "watch": watch}
    show(as_json, data, proof.table(), *after)


for optional_command in optional.COMMANDS:
    app.command()(optional_command)
