"""`train`: runs one experiment."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from harness.commands.checking import checked
from harness.commands.results import Run
from harness.config.experiment import EXPERIMENT_FILE, Experiment
from harness.config.layers import Author, ExperimentFile, Layer, is_ini_argument, options_layer
from harness.config.loading import conflicts, load_experiment
from harness.config.unused import refusals, with_notes
from harness.core.history import first_solved
from harness.core.results import Ending
from harness.core.seeds import fresh_seed
from harness.core.trainer import Observer, Trainer
from harness.errors import InputError, require_between
from harness.files.writing import owning
from harness.machine import usable_cores
from harness.runs import locations
from harness.runs.champion import Champion
from harness.runs.formats import RUN, read_run
from harness.training.building import prepared
from harness.training.parallel import USUAL_MOST_JOBS, shared_play
from harness.training.running import run_experiment
from harness.training.saving import champion_of
from harness.workers import MAX_JOBS


@checked
def train(
    experiment: str | Path | None = None,
    *,
    neat_config: str | Path | None = None,
    fitness: str | Path | Callable[..., float] | None = None,
    from_: str | Path | Champion | None = None,
    settings: Mapping[str, object] | None = None,
    seed: int | None = None,
    generations: int | None = None,
    engine: str | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    jobs: int | None = None,
    watch: bool = False,
    save: bool = True,
    figures: bool = True,
    reporters: Sequence[object] = (),
    on_generation: Observer | None = None,
) -> Run:
    """Runs one experiment, and returns its history and champion.

    Args:
        experiment: A shipped name or a YAML file. The default is "paper", which is also what runs
            an INI file that is given here.
        neat_config: A neat-python INI file.
        fitness: A function of one outcome, or its name as "file.py:function".
        from_: A champion or a run to start from. A run's settings are then the default.
        settings: Any other keys, as `--set` takes them.
        seed, generations, engine: Short for those settings.
        out: The run's folder. The default is a new one under runs/.
        resume: Go on with the run in `out`, or with the latest.
        jobs: The most processes that play, which never changes the result. The default is one a
            core, up to 8.
        watch: Show each generation in a window, and then the champion until it is closed.
        save, figures: False writes no folder, or no figures in it.
        reporters: neat-python reporters, such as `neat.StdOutReporter(True)`.
        on_generation: Called with each generation and the number planned. True stops the run.

    Raises:
        InputError: An argument, a file or the fitness function is wrong.
        RunError: The run cannot go on, or a file cannot be written.
    """
    if not save and (out or resume):
        raise InputError("save=False makes no folder, so it takes neither out nor resume")
    if is_ini_argument(experiment, neat_config or (settings or {}).get("neat_config")):
        neat_config = experiment
        experiment = None
    given = {"neat_config": neat_config, "fitness": fitness, "from": from_}
    options = options_layer(settings, seed=seed, generations=generations, engine=engine, **given)
    folder = Path(out) if out else None
    if resume:
        folder = folder or locations.recall(locations.LATEST_RUN)
    if resume and folder and RUN.is_in(folder):
        chosen = _resumed(folder, experiment, options)
    elif resume and not (out and "seed" in options.values):  # with both, afresh is the same run
        raise InputError(f"there is no run to resume in {folder or locations.RUNS}; check --out")
    else:
        chosen = _new(experiment, options)
    if jobs is not None:
        require_between("--jobs", jobs, 1, MAX_JOBS)
    if chosen.optimiser.learns_by_playing:
        if jobs not in (None, 1):
            raise InputError(f"{chosen.plan.optimiser} has no generation to share; remove --jobs")
        jobs = 1
    [chosen] = with_notes([prepared(chosen)])
    are_reporters = all(hasattr(reporter, "post_evaluate") for reporter in reporters)
    if reporters and not (are_reporters and chosen.optimiser.calls_reporters):
        raise InputError("reporters must be neat-python's, and only NEAT calls them")

    with ExitStack() as stack:
        observers = [on_generation] if on_generation else []
        if watch:
            from harness.views.window.flock import TrainingWindow

            window = stack.enter_context(TrainingWindow(chosen.game))
            observers.append(window)
        if save and not folder:
            folder = locations.new_folder(f"{chosen.name}-seed-{chosen.seed}")
        jobs = jobs or min(usable_cores(), USUAL_MOST_JOBS)
        with shared_play(chosen.game, jobs) as players:
            trainer, ending = run_experiment(
                chosen,
                folder,
                resume,
                observers,
                reporters=reporters,
                latest=True,
                players=players,
            )
        run = run_of(chosen, folder, trainer, ending)
        if folder:
            locations.remember(locations.LATEST_CHAMPION, folder)
        if folder and figures:
            from harness.views.figures.style import save_figures

            with owning(folder):
                save_figures(run.figures(), folder)
        if watch:
            window.finish(run.best, run.history, run.ended)
    return run


def run_of(experiment: Experiment, folder: Path | None, trainer: Trainer, ending: Ending) -> Run:
    """The result of a trainer that has stopped."""
    rule = trainer.selection.description.format(experiment.game.scenario_type.noun)
    if first_solved(trainer.history) and experiment.solving.rule in ("goal", "mean"):
        rule += ", among those that solve"  # which the fittest need not
    return Run(
        experiment=experiment,
        run_dir=folder,
        history=trainer.history,
        best=champion_of(experiment, trainer),
        champion_rule=rule,
        ended=ending.text,
        stop=ending.stop,
    )


def _new(named: str | Path | None, options: Layer) -> Experiment:
    """The experiment of a new run. If none is named, that of a run that it starts from serves."""
    start = options.values.get("from")
    if not named and isinstance(start, str) and Path(start, EXPERIMENT_FILE).is_file():
        chosen = _experiment_of(Path(start), options)
        if "seed" not in chosen.given:
            chosen = chosen.planned(seed=None)
    else:
        chosen = load_experiment(named, options)
    problems = refusals([chosen]) + conflicts(chosen)
    if problems:
        raise InputError(problems[0])
    return chosen.planned(seed=fresh_seed()) if chosen.plan.seed is None else chosen


def _resumed(folder: Path, named: str | Path | None, options: Layer) -> Experiment:
    """The folder's own experiment, unless the user names one. Opening the run compares them."""
    before = read_run(folder)
    if named or not (folder / EXPERIMENT_FILE).exists():  # as when it was killed as it began
        chosen = load_experiment(named, options)
    else:
        chosen = _experiment_of(folder, options)
    problems = refusals([chosen], has_begun=True)
    if problems:
        raise InputError(problems[0])
    if chosen.plan.seed is None:
        chosen = chosen.planned(seed=before.settings.get("seed"))
    if "generations" in options.values:
        return chosen
    asked = chosen.plan.generations if named or "networks" in options.values else 0
    return chosen.planned(generations=max(asked, before.generations))


def _experiment_of(folder: Path, options: Layer) -> Experiment:
    """A run's own experiment. It may be someone else's, so it does not count as naming code."""
    return load_experiment(ExperimentFile(folder / EXPERIMENT_FILE, Author.EARLIER_RUN), options)
