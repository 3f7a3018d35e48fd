"""Everything on which a study compares its arms. Each measure is declared here, once."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum

from harness.config.experiment import Experiment
from harness.config.identity import identity
from harness.core.art import Drawable
from harness.core.game import Game
from harness.core.results import Stop
from harness.errors import InputError, unknown
from harness.studies.design import Arm
from harness.studies.findings import Finding
from harness.studies.study import ArmResult
from harness.studies.testing import Test, names_of, on_own_game

UNSEEN_SCORE = "unseen_score"  # the key for a test's `mean_score`


class Better(Enum):
    """Which way a measure is better."""

    HIGHER = "higher"
    LOWER = "lower"
    NEITHER = "neither"  # as far as we know


@dataclass(frozen=True)
class Measure:
    """One number for each run, and the words for it."""

    key: str  # for `--measure` and `--json`
    name: str
    ahead: str  # what the arm that leads does, as in "A solves sooner than B"
    read: Callable[[Finding, Experiment], float | None]  # None if a finished run has no value
    unit: str = ""
    better: Better = Better.HIGHER
    is_share: bool = False  # each run has it or not, and an arm has a share instead of a median
    needs_proof: bool = False
    is_of_training: bool = False  # or else it is of the champion
    test: str = ""  # its name, where a study has several
    # Arms are compared only where this is equal, so that the measure means the same in both.
    meaning: Callable[[Experiment], object] = lambda _: None
    # For a time: how long a run was watched before its budget ran out.
    watched: Callable[[Finding, Experiment], float] | None = None
    column: str = ""  # for a time: the one of history.csv that counts it

    @property
    def title(self) -> str:
        return f"{self.name} on {self.test}" if self.test else self.name

    def values(self, result: ArmResult) -> list[float | None]:
        """One for each seed. A failed run has the worst there is, so it cannot flatter its arm."""
        runs = result.runs[: result.arm.proofs] if self.needs_proof else result.runs
        values = [None if run.error else self.read(run, result.arm.experiment) for run in runs]
        is_missing = all(value is None for value in values) and not all(run.error for run in runs)
        if not is_missing:
            pairs = zip(runs, values, strict=True)
            values = [self._worst if run.error else value for run, value in pairs]
        return values + [None] * (len(result.runs) - len(runs))

    @property
    def _worst(self) -> float | None:
        if self.is_share:
            return 0.0
        return {Better.HIGHER: -math.inf, Better.LOWER: math.inf}.get(self.better)

    def budget(self, result: ArmResult) -> float:
        """For a time: the longest that an unsolved run was watched before its budget ran out."""
        stopped = [run for run in result.runs if run.stop in (Stop.GENERATIONS, Stop.NETWORKS)]
        unsolved = [run for run in stopped if run.solved_generation is None]
        if not self.watched or not unsolved:
            return math.inf
        return max(self.watched(run, result.arm.experiment) for run in unsolved)


def goal_of(experiment: Experiment) -> object:
    """What "solved" means in an experiment."""
    if experiment.plan.counterexamples:
        return "a proof"
    if experiment.mean_goal:
        return experiment.planned(seed=0).mean_goal
    scenarios = experiment.goal or experiment.scenarios
    return experiment.game.passing, {each.model_copy(update={"weight": 1.0}) for each in scenarios}


def _goal_and_clock(experiment: Experiment) -> object:
    """A generation of learning by play is so many frames, which is no measure for evolution."""
    return goal_of(experiment), experiment.optimiser.learns_by_playing


def _fitness_of(experiment: Experiment) -> object:
    if experiment.plan.counterexamples:
        return object()  # each run has scenarios of its own
    keys = ("fitness.", "combine", "scenarios.")
    settings = {key: value for key, value in identity(experiment).items() if key.startswith(keys)}
    return settings, [function.code for function in experiment.functions]


def _networks_watched(run: Finding, experiment: Experiment) -> float:
    """A run stops before the generation that would pass its budget, so it cannot solve by then."""
    return (experiment.plan.networks if run.stop is Stop.NETWORKS else run.played) or 0


GENERATIONS = Measure(
    "generations_to_solve",
    "generations to solve",
    ahead="solves sooner",
    read=lambda run, _: run.solved_generation or math.inf,
    unit="generations",
    better=Better.LOWER,
    meaning=_goal_and_clock,
    watched=lambda run, _: run.generations or 0,
    column="generation",
    is_of_training=True,
)
NETWORKS = Measure(
    "networks_to_solve",
    "networks played to solve",
    ahead="needs fewer networks to solve",
    read=lambda run, _: run.solved_played or math.inf,
    unit="networks",
    better=Better.LOWER,
    meaning=_goal_and_clock,
    watched=_networks_watched,
    column="played",
    is_of_training=True,
)
STEPS = Measure(
    "steps_to_solve",
    "steps played to solve",
    ahead="needs fewer steps to solve",
    read=lambda run, _: None if run.steps is None else run.solved_steps or math.inf,
    unit="steps",
    better=Better.LOWER,
    meaning=goal_of,
    watched=lambda run, _: run.steps or 0,
    column="steps",
    is_of_training=True,
)
SOLVE_RATE = Measure(
    "solve_rate",
    "solve rate",
    ahead="solves more often",
    read=lambda run, _: run.solved_generation is not None,
    is_share=True,
    meaning=goal_of,
    is_of_training=True,
)
BEST_FITNESS = Measure(
    "best_fitness",
    "best fitness",
    ahead="reaches a higher fitness",
    read=lambda run, _: run.best_fitness,
    meaning=_fitness_of,
    is_of_training=True,
)


def ablation_measures(
    arms: Sequence[Arm], tests: Sequence[Test], asked: Sequence[str] = ()
) -> list[Measure]:
    """All that an ablation measures. `asked` adds steps, or other keys of the game's summary."""
    game = arms[0].experiment.game
    measures = [GENERATIONS, NETWORKS, SOLVE_RATE] if can_solve(arms) else []
    if measures and STEPS.key in asked:
        measures.append(STEPS)
    measures.append(BEST_FITNESS)
    reported = [key for key in asked if key != STEPS.key]
    for key in (UNSEEN_SCORE, *reported):
        for test, name in zip(tests, names_of(tests), strict=True):
            measures.append(summary_measure(key, test, name, game))
    if any(on_own_game(tests[0], arm.experiment.game) != tests[0] for arm in arms):
        measures.append(_own_game_measure(tests[0], game))
    return measures + _proof_measures(tests[0], game)


def _own_game_measure(test: Test, game: Game) -> Measure:
    def read(run: Finding, experiment: Experiment) -> float:
        score: float = run.on(on_own_game(test, experiment.game)).summary["mean_score"]
        return score

    return Measure(
        "own_game_score",
        "score on its own game",
        ahead="scores higher on its own game",
        read=read,
        unit=_score_unit(game),
        meaning=lambda experiment: experiment.game.world,
    )


def _proof_measures(test: Test, game: Game) -> list[Measure]:
    expected = Measure(
        "expected_score",
        "expected score",
        ahead="has a higher expected score",
        read=lambda run, _: run.on(test).expectation,
        unit=_score_unit(game),
        needs_proof=True,
    )
    immortal = Measure(
        "immortal_rate",
        "share immortal",
        ahead="is immortal more often",
        read=lambda run, _: run.on(test).is_immortal,
        is_share=True,
        needs_proof=True,
    )
    return [expected, immortal]


def summary_measure(key: str, test: Test, test_name: str, game: Game) -> Measure:
    """One of the numbers in the game's summary of a test."""
    if key in ("mean_score", UNSEEN_SCORE):
        name = "unseen score" if game.has_chance else "score"
        return Measure(
            UNSEEN_SCORE,
            name,
            ahead=f"has a higher {name}",
            read=lambda run, _: run.on(test).summary["mean_score"],
            unit=_score_unit(game),
            test=test_name,
        )
    name = key.replace("_", " ")
    return Measure(
        key,
        name,
        ahead=f"is higher in {name}",
        read=lambda run, _: run.on(test).summary[key],
        better=Better.NEITHER,
        test=test_name,
    )


def _score_unit(game: Game) -> str:
    return game.art().score_noun if isinstance(game, Drawable) else "points"


def clock(arms: Sequence[Arm]) -> Measure:
    """The time in which a study counts: networks played where generations differ in size."""
    experiments = [arm.experiment for arm in arms]
    optimisers = {each.plan.optimiser for each in experiments}
    sizes = {each.pop_size for each in experiments}
    has_budget = any(each.plan.networks for each in experiments)
    return NETWORKS if has_budget or len(optimisers) > 1 or len(sizes) > 1 else GENERATIONS


def can_solve(arms: Sequence[Arm]) -> bool:
    """Whether every arm's game says what passing is. If not, nothing is said of solving."""
    return all(arm.experiment.game.passing for arm in arms)


def is_shared(measure: Measure, arms: Sequence[Arm]) -> bool:
    """Whether it means the same in every arm."""
    first, *others = (measure.meaning(arm.experiment) for arm in arms)
    return all(each == first for each in others)


def require_usable(key: str, measures: Sequence[Measure], arms: Sequence[Arm]) -> None:
    """Refuses a main measure that the study could not compare."""
    measure = next((each for each in measures if each.key == key), None)
    if measure is None:
        raise InputError(unknown("measure", key, {each.key for each in measures}))
    if not is_shared(measure, arms):
        raise InputError(
            f"{key} does not mean the same in every arm, so it cannot be the main measure; "
            f"choose another, such as {UNSEEN_SCORE}"
        )
    if measure.needs_proof and not arms[0].proofs:
        raise InputError(f"{key} comes from proofs; raise --proofs, or choose another measure")
