"""`train`: runs one experiment."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from harness.commands.checking import checked
from harness.commands.results import Run
from harness.config.building import prepared
from harness.config.champion import Champion
from harness.config.experiment import EXPERIMENT_FILE, Experiment
from harness.config.functions import is_shipped
from harness.config.idle import refuse_idle_settings
from harness.config.loading import DEFAULT_EXPERIMENT, load_experiment, options_layer
from harness.config.start import RUN_FILE
from harness.core.seeds import fresh_seed
from harness.core.trainer import Observer
from harness.errors import InputError
from harness.files.writing import owning
from harness.runs import locations
from harness.runs.folder import read_run
from harness.runs.running import run_experiment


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
    watch: bool = False,
    save: bool = True,
    figures: bool = True,
    reporters: Sequence[object] = (),
    on_generation: Observer | None = None,
) -> Run:
    """Runs one experiment, and returns its history and champion.

    Args:
        experiment: A shipped name or a YAML file. The default is "paper".
        neat_config: A neat-python INI file.
        fitness: A function of one outcome, or its name as "file.py:function".
        from_: A champion or a run to start from. A run's settings are then the default.
        settings: Any other keys, as `--set` takes them.
        seed, generations, engine: Short for those settings.
        out: The run's folder. The default is a new one under runs/.
        resume: Go on with the run in `out`, or with the latest.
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
    files = {"neat_config": neat_config, "fitness": fitness, "from": from_}
    layer = options_layer(settings, seed=seed, generations=generations, engine=engine, **files)
    folder = Path(out) if out else locations.recall(locations.LATEST_RUN) if resume else None
    start = layer[0].get("from")
    earlier = folder if resume and folder and (folder / RUN_FILE).is_file() else None
    if earlier:
        chosen = _resumed(earlier, experiment, layer)
    elif resume and not (out and "seed" in layer[0]):  # with both, starting afresh is the same run
        raise InputError(f"there is no run to resume in {folder or locations.RUNS}; check --out")
    elif not experiment and isinstance(start, str) and Path(start, EXPERIMENT_FILE).is_file():
        chosen = load_experiment(Path(start, EXPERIMENT_FILE), layer)
        chosen = chosen if "seed" in layer[0] else chosen.planned(seed=None)
        _require_trust(chosen, layer[0], Path(start))
    else:
        chosen = load_experiment(experiment or DEFAULT_EXPERIMENT, layer)
    if chosen.plan.seed is None:
        chosen = chosen.planned(seed=fresh_seed())
    if not earlier:
        refuse_idle_settings(chosen)
    chosen = prepared(chosen)
    if not all(chosen.plan.is_neat and hasattr(each, "post_evaluate") for each in reporters):
        raise InputError("reporters must be neat-python's, and only NEAT calls them")
    with ExitStack() as stack:
        observers = [on_generation] if on_generation else []
        if watch:
            from harness.views.flock import TrainingWindow

            observers.append(window := stack.enter_context(TrainingWindow(chosen.game)))
        if save and not folder:
            folder = locations.new_folder(f"{chosen.name}-seed-{chosen.plan.seed}")
        result = run_experiment(chosen, folder, resume, observers, reporters=reporters, latest=True)
        run = Run(**vars(result))
        if folder:
            locations.remember(locations.LATEST_CHAMPION, folder)
        if folder and figures:
            from harness.views.figures import save_figures

            with owning(folder):
                save_figures(run.figures(), folder)
        if watch:
            window.finish(run)
    return run


def _resumed(
    folder: Path, named: str | Path | None, layer: tuple[dict[str, Any], Path]
) -> Experiment:
    """The folder's own experiment, unless the user names one. Opening the run compares them."""
    before, (options, _) = read_run(folder), layer
    own = folder / EXPERIMENT_FILE  # absent if the run was killed as it began
    chosen = load_experiment(named or (own if own.exists() else DEFAULT_EXPERIMENT), layer)
    if not named:
        _require_trust(chosen, options, folder)
    if chosen.plan.seed is None:
        chosen = chosen.planned(seed=before.settings.get("seed"))
    if "generations" not in options:
        asked = chosen.plan.generations if named or "networks" in options else 0
        chosen = chosen.planned(generations=max(asked, before.generations))
    return chosen


def _require_trust(chosen: Experiment, options: Mapping[str, object], folder: Path) -> None:
    """A folder may be someone else's, so its code runs only if the user names it."""
    for each in chosen.functions:
        if not is_shipped(str(each)) and not {each.role, f"{each.role}.function"} & {*options}:
            option = "--fitness" if each.role == "fitness" else f"--set {each.role}=..."
            raise InputError(
                f"going on from {folder} would run the {each.title}. "
                f"If you trust it, name it again with {option}"
            )
