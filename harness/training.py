"""`train`: runs one experiment into a run folder."""

import secrets
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

from harness.errors import BusyError, InputError, RunError
from harness.experiments.experiment import EXPERIMENT_FILE, Experiment
from harness.experiments.fitness import UserCode, is_shipped
from harness.experiments.loading import (
    DEFAULT_EXPERIMENT,
    load_experiment,
    options_layer,
    refuse_idle_settings,
)
from harness.files.writing import owning
from harness.learners import make_learner, prepared
from harness.learners.base import Generation, Learner
from harness.runs import places
from harness.runs.folder import RUN_FILE, RunResult, RunWriter, read_run, require_free

CHECKPOINT_SECONDS = 1.0
CHECKPOINT_SHARE = 0.04  # slow saves are spaced out so as to take no more of the run than this

Observer = Callable[[Generation, int], None]  # also gets the number of generations planned


def train(
    experiment: str | Path | None = None,
    *,
    neat_config: str | Path | None = None,
    fitness: str | None = None,
    settings: Mapping[str, Any] | None = None,
    seed: int | None = None,
    generations: int | None = None,
    engine: str | None = None,
    out: str | Path | None = None,
    resume: bool = False,
    watch: bool = False,
    on_generation: Observer | None = None,
) -> RunResult:
    """Trains a shipped experiment or a YAML file. `settings` holds what `--set` would."""
    layer = options_layer(
        settings,
        neat_config=neat_config,
        fitness=fitness,
        seed=seed,
        generations=generations,
        engine=engine,
    )
    folder = Path(out) if out else places.recall(places.LATEST_RUN) if resume else None
    if resume and folder and (folder / RUN_FILE).is_file():
        chosen = _resumed(folder, experiment, layer)
    elif resume and not (out and "seed" in layer[0]):  # with both, starting afresh is the same run
        raise InputError(f"there is no run to resume in {folder or places.RUNS}; check --out")
    else:
        chosen = load_experiment(experiment or DEFAULT_EXPERIMENT, layer)
    if chosen.plan.seed is None:
        chosen = chosen.planned(seed=secrets.randbelow(10**9))
    if not (resume and folder and (folder / RUN_FILE).is_file()):
        refuse_idle_settings(chosen)
    chosen = prepared(chosen)
    with ExitStack() as stack:
        observers = [on_generation] if on_generation else []
        if watch:
            from harness.display.flock import watching_flocks

            observers.append(stack.enter_context(watching_flocks(chosen.game)))
        folder = folder or places.new_folder(f"{chosen.name}-seed-{chosen.plan.seed}")
        result = run_experiment(chosen, folder, resume, *observers, latest=True)
    places.remember(places.LATEST_CHAMPION, folder)

    from harness.display.figures import save_figures
    from harness.display.run_figures import run_figures

    with owning(folder):
        save_figures(run_figures(folder), folder)
    return result


def run_experiment(
    experiment: Experiment,
    folder: Path,
    resume: bool = False,
    *observers: Observer,
    latest: bool = False,
    recount: bool = False,
) -> RunResult:
    """The training loop itself. The experiment has its seed, and is `prepared`."""
    require_free(folder, resume)
    with owning(folder):
        require_free(folder, resume)  # another process may have got here first
        run = RunWriter(folder, experiment, recount)
        if latest:
            places.remember(places.LATEST_RUN, folder)
        homes = [each.home for each in [experiment.fitness] if each and each.home]
        code = UserCode(experiment.code, homes, experiment.plan.seed or 0)
        try:
            with code.running(0):
                learner = make_learner(experiment)
            run.restore(learner)
            _learn(learner, code, run, observers)
        except (InputError, RunError):
            run.discard()
            raise
    assert learner.champion
    return run.result(learner.champion)


def _learn(
    learner: Learner, code: UserCode, run: RunWriter, observers: tuple[Observer, ...]
) -> None:
    planned = run.experiment.plan.generations
    due, cpu = time.monotonic() + CHECKPOINT_SECONDS, time.process_time()
    while len(run.records) < planned and not learner.ended:
        with code.running(len(run.records) + 1):
            generation = learner.advance()
        run.add(generation)
        for observer in observers:
            observer(generation, planned)
        if (began := time.monotonic()) >= due or len(run.records) == 1:
            with suppress(BusyError):  # the next save may get through
                run.save(learner, code, time.process_time() - cpu)
            now, cpu = time.monotonic(), time.process_time()
            due = now + max(CHECKPOINT_SECONDS, (now - began) / CHECKPOINT_SHARE)
    ended = learner.ended or f"ran all {planned} generations"
    run.save(learner, code, time.process_time() - cpu, ended)


def _resumed(
    folder: Path, named: str | Path | None, layer: tuple[dict[str, Any], Path]
) -> Experiment:
    """The folder's own experiment, unless the user names one. Opening the run compares them."""
    before, (options, _) = read_run(folder), layer
    own = folder / EXPERIMENT_FILE  # absent if the run was killed as it began
    chosen = load_experiment(named or (own if own.exists() else DEFAULT_EXPERIMENT), layer)
    vouched = named or "fitness" in options or "fitness.function" in options
    if chosen.fitness and not is_shipped(str(chosen.fitness)) and not vouched:
        raise InputError(
            f"resuming {folder} would run the fitness function {chosen.fitness}. "
            "If you trust it, name it again with --fitness"
        )
    if chosen.plan.seed is None:
        chosen = chosen.planned(seed=before.settings.get("seed"))
    if "generations" not in options:
        asked = chosen.plan.generations if named else 0
        chosen = chosen.planned(generations=max(asked, before.generations))
    return chosen
