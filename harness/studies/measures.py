"""Everything on which a study compares its arms. Each measure is declared here, once."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import ClassVar, Protocol, runtime_checkable

from harness.config.experiment import Experiment
from harness.config.recording import identity
from harness.core.art import Drawable
from harness.core.game import Game
from harness.core.proof import Provable
from harness.core.results import Stop
from harness.core.rollouts import has_chance
from harness.errors import InputError, unknown
from harness.games import world
from harness.studies.clocks import CLOCKS, Clock
from harness.studies.design import Design
from harness.studies.findings import Finding
from harness.studies.results import ArmResult
from harness.studies.testing import blank_summary, on_own_game

UNSEEN_SCORE = "unseen_score"  # the key for a test's `mean_score`


class Better(Enum):
    """Which way a measure is better."""

    HIGHER = "higher"
    LOWER = "lower"
    NEITHER = "neither"  # as far as we know


@runtime_checkable
class RanksItsSummary(Protocol):
    """A game whose `summarise` has figures of which more is not better."""

    better: ClassVar[Mapping[str, str]]  # "lower" or "neither", by the figure's key


@dataclass(frozen=True)
class Measure:
    """One number for each run, and the words for it."""

    key: str  # for `--measure` and `--json`
    name: str
    ahead: str  # what the arm that leads does, as in "A solves sooner than B"
    read: Callable[[Finding, ArmResult], float | None]  # None if a finished run has no value
    unit: str = ""
    better: Better = Better.HIGHER
    is_share: bool = False  # each run has it or not, and an arm has a share instead of a median
    is_of_training: bool = False  # or else it is of the champion
    # Arms are compared only where this is equal, so that the measure means the same in both.
    meaning: Callable[[Experiment], object] = lambda _: None
    clock: Clock | None = None  # for a time to solve
    summary_key: str = ""  # for a number that the game gives of a test
    test: int = 0  # that test's place
    test_name: str = ""  # where a study has several

    @property
    def title(self) -> str:
        return f"{self.name} on {self.test_name}" if self.test_name else self.name

    def merit(self, value: float) -> float:
        """The value, turned so that higher is better."""
        return -value if self.better is Better.LOWER else value

    def values(self, result: ArmResult) -> dict[int, float]:
        """An arm's values by seed. A failed run has the worst, so it cannot flatter its arm."""
        runs = result.runs[: result.arm.proofs] if self.key in PROOF_KEYS else result.runs
        values = {run.seed: self._worst if run.error else self.read(run, result) for run in runs}
        finished = [values[run.seed] for run in runs if not run.error]
        if finished and all(value is None for value in finished):
            return {}
        return {seed: float(value) for seed, value in values.items() if value is not None}

    @property
    def _worst(self) -> float | None:
        if self.is_share:
            return 0.0
        return None if self.better is Better.NEITHER else self.merit(-math.inf)

    def budget(self, result: ArmResult) -> float:
        """For a time: the longest that an unsolved run was watched before its budget ran out."""
        if not self.clock:
            return math.inf
        watched = []
        for run in (run for run in result.runs if run.ran_out):
            # A run stops before the generation that would pass its budget, so cannot solve by then.
            is_by_networks = self.clock.unit == "networks" and run.stop is Stop.NETWORKS
            networks = result.arm.experiment.plan.networks or 0
            watched.append(networks if is_by_networks else self.clock.spent(run))
        return max(watched, default=math.inf)


def goal_of(experiment: Experiment) -> object:
    """What "solved" means in an experiment."""
    if experiment.plan.counterexamples:
        return "a proof"
    if experiment.mean_goal:
        return experiment.planned(seed=0).mean_goal
    scenarios = experiment.goal or experiment.scenarios
    return experiment.game.passing, {
        scenario.model_copy(update={"weight": 1.0}) for scenario in scenarios
    }


def _goal_and_clock(experiment: Experiment) -> object:
    """A generation of learning by play is so many frames, which is no measure for evolution."""
    return goal_of(experiment), experiment.optimiser.learns_by_playing


def _fitness_of(experiment: Experiment) -> object:
    if experiment.plan.counterexamples:
        return object()  # each run has scenarios of its own
    keys = ("fitness.", "combine", "scenarios.")
    settings = {key: value for key, value in identity(experiment).items() if key.startswith(keys)}
    codes = [function.code for function in experiment.scoring_functions if function.code]
    return settings, [code.digest if code.given is None else code.given for code in codes]


def _time(unit: str, name: str, ahead: str, meaning: Callable[[Experiment], object]) -> Measure:
    clock = CLOCKS[unit]
    return Measure(
        f"{unit}_to_solve",
        name,
        ahead,
        read=lambda run, _: clock.time_to_solve(run),
        unit=unit,
        better=Better.LOWER,
        is_of_training=True,
        meaning=meaning,
        clock=clock,
    )


def _cost(key: str, name: str, ahead: str, is_of_training: bool = False) -> Measure:
    """A field of the finding, of which less is better."""
    return Measure(
        key,
        name,
        ahead,
        read=lambda run, _: getattr(run, key),
        better=Better.LOWER,
        is_of_training=is_of_training,
    )


GENERATIONS = _time("generations", "generations to solve", "solves sooner", _goal_and_clock)
NETWORKS = _time("networks", "networks to solve", "needs fewer networks to solve", _goal_and_clock)
STEPS = _time("steps", "steps to solve", "needs fewer steps to solve", goal_of)
SOLVE_RATE = Measure(
    "solve_rate",
    "solve rate",
    ahead="solves more often",
    read=lambda run, _: run.solved_generation is not None,
    is_share=True,
    is_of_training=True,
    meaning=goal_of,
)
BEST_FITNESS = Measure(
    "best_fitness",
    "best fitness",
    ahead="reaches a higher fitness",
    read=lambda run, _: run.best_fitness,
    is_of_training=True,
    meaning=_fitness_of,
)
SPECIES = Measure(
    "species",
    "species",
    ahead="has more species",
    read=lambda run, _: run.species,
    better=Better.NEITHER,
    is_of_training=True,
)
# Where a run may end once it has solved, all are counted up to there.
_EARLY_SPECIES = replace(
    SPECIES, name="species until solved", read=lambda run, _: run.species_until_solved
)
OWN_GAME = Measure(
    "own_game_score",
    "score on its own game",
    ahead="scores higher on its own game",
    read=lambda run, result: run.on(result.own_test).summary["mean_score"],
    meaning=lambda experiment: world(experiment.game),
)
EXPECTED_SCORE = Measure(
    "expected_score",
    "expected score",
    ahead="has a higher expected score",
    read=lambda run, result: run.on(result.tests[0]).expectation,
)
IMMORTAL_RATE = Measure(
    "immortal_rate",
    "share immortal",
    ahead="is immortal more often",
    read=lambda run, result: run.on(result.tests[0]).is_immortal,
    is_share=True,
)
PROOF_KEYS = (EXPECTED_SCORE.key, IMMORTAL_RATE.key)
_OF_SOLVING = (SOLVE_RATE, GENERATIONS, NETWORKS)
_SIZES = (
    _cost("hidden_nodes", "hidden nodes", "has fewer hidden nodes"),
    _cost("connections", "connections", "has fewer connections"),
)
_ON_REQUEST = (
    STEPS,
    _cost("frames", "frames of training", "trains on fewer frames", is_of_training=True),
    _cost("cpu_seconds", "CPU-seconds", "takes less CPU time", is_of_training=True),
)
_OURS = (*_OF_SOLVING, BEST_FITNESS, SPECIES, OWN_GAME, EXPECTED_SCORE, IMMORTAL_RATE, *_SIZES)
_OUR_KEYS = {UNSEEN_SCORE, *(measure.key for measure in (*_OURS, *_ON_REQUEST))}


def asked_keys(design: Design) -> list[str]:
    return [*dict.fromkeys(filter(None, [design.measure, *design.measures]))]


def summary_keys(design: Design) -> list[str]:
    """The measures that the study asks for from the games' own summaries of a test."""
    return [key for key in asked_keys(design) if key not in _OUR_KEYS]


def study_measures(design: Design, test_names: Sequence[str] = ("",)) -> list[Measure]:
    """All that a study measures: the usual ones that suit its arms, and those that it asks for."""
    measures = [*_OF_SOLVING] if can_solve(design) else []
    asked = [measure for measure in _ON_REQUEST if measure.key in asked_keys(design)]
    measures += [measure for measure in asked if can_solve(design) or not measure.clock]
    measures += [BEST_FITNESS, _EARLY_SPECIES if can_solve(design) and not design.full else SPECIES]
    for key in ("mean_score", *summary_keys(design)):
        for place, name in enumerate(test_names):
            measures.append(replace(_summary_measure(key, place, design), test_name=name))
    tests = design.on_each_game(design.tests[0])
    for arm in design.arms:
        if on_own_game(tests[arm.game], arm.experiment.game) != tests[arm.game]:
            measures.append(replace(OWN_GAME, unit=_score_unit(design)))
            break
    if any(arm.proofs for arm in design.arms):
        measures += [replace(EXPECTED_SCORE, unit=_score_unit(design)), IMMORTAL_RATE]
    return [*measures, *_SIZES]


def _summary_measure(key: str, test: int, design: Design) -> Measure:
    """One of the numbers in the game's summary of a test."""
    games = [arm.experiment.game for arm in design.arms]
    ways = games[0].better if isinstance(games[0], RanksItsSummary) else {}
    better = Better(ways.get(key, "higher"))
    name = key.replace("_", " ")
    measure = Measure(
        key,
        name,
        ahead=f"is {'lower' if better is Better.LOWER else 'higher'} in {name}",
        read=lambda run, result: run.on(result.tests[test]).summary[key],
        better=better,
        summary_key=key,
        test=test,
    )
    if key != "mean_score":
        return measure
    name = "unseen score" if all(has_chance(game) for game in games) else "score"
    unit = _score_unit(design)
    return replace(measure, key=UNSEEN_SCORE, name=name, ahead=f"has a higher {name}", unit=unit)


def _score_unit(design: Design) -> str:
    """The unit of the study's scores. A study of several games has none."""
    return "" if len(design.games) > 1 else score_unit(design.arms[0].experiment.game)


def score_unit(game: Game) -> str:
    return game.art().score_noun if isinstance(game, Drawable) else "points"


def usual_time(design: Design) -> Measure:
    """The time in which a study counts: networks played where generations differ in size."""
    for arms in design.games.values():
        kinds = {(arm.experiment.plan.optimiser, arm.experiment.pop_size) for arm in arms}
        if len(kinds) > 1 or any(arm.experiment.plan.networks for arm in arms):
            return NETWORKS
    return GENERATIONS


def can_solve(design: Design) -> bool:
    """Whether every arm's game says what passing is. If not, nothing is said of solving."""
    return all(arm.experiment.game.passing for arm in design.arms)


def is_shared(measure: Measure, design: Design) -> bool:
    """Whether it means the same in all the arms of each game."""
    for arms in design.games.values():
        first, *others = (measure.meaning(arm.experiment) for arm in arms)
        if any(other != first for other in others):
            return False
    return True


def require_usable(design: Design) -> None:
    """Refuses a measure that the study does not have, and a main one that it cannot compare."""
    measures = {measure.key: measure for measure in study_measures(design)}
    for key in asked_keys(design):
        if key in PROOF_KEYS:
            _require_proofs(key, design)
        elif key in summary_keys(design) or key not in measures:
            _require_in_summaries(key, design)
    if design.measure and not is_shared(measures[design.measure], design):
        raise InputError(
            f"{design.measure} does not mean the same in every arm, so it cannot be the main "
            f"measure; choose another, such as {UNSEEN_SCORE}"
        )


def _require_proofs(key: str, design: Design) -> None:
    for arm in design.arms:
        if not isinstance(arm.experiment.game, Provable):
            raise InputError(f"{key} comes from proofs, and {arm.game} has none")
        if not arm.proofs:
            raise InputError(f"{key} comes from proofs; raise --proofs, or choose another measure")


def _require_in_summaries(key: str, design: Design) -> None:
    on_request = [measure.key for measure in _ON_REQUEST]
    usual = study_measures(replace(design, measure=None, measures=on_request))
    for changes in design.tests:
        for name, test in design.on_each_game(changes).items():
            reported = blank_summary(test, design.games[name][0].experiment.game)
            if key not in reported:
                valid = {*reported, *(measure.key for measure in usual)} - {"mean_score"}
                raise InputError(f"{name}: {unknown('measure', key, valid)}")
