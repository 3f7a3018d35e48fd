"""What a study is: arms that each run some seeds, tests for their champions, and measures."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from harness.config.experiment import Experiment
from harness.config.layers import top_key
from harness.config.recording import identity
from harness.config.sharing import used_settings
from harness.config.unused import no_effect, unused_keys
from harness.core.seeds import MAX_SEED
from harness.errors import InputError, abridged
from harness.studies.testing import Test, TestChanges, new_test

MAX_ARMS = 200
MAX_RUNS = 100_000
THRESHOLD_KEYS = {"fitness_threshold", "no_fitness_termination"}
THRESHOLD_NOTE = "In a study the budget ends a run, so the INI's fitness_threshold was not applied."
LISTED = "arm"  # the factor whose levels are the listed arms
GAME = "game"  # is among an arm's levels, but is not a factor: arms are compared within a game
Seeds = int | str | range


@dataclass(frozen=True)
class Arm:
    """One experiment of a study, which is run once for each seed."""

    name: str
    experiment: Experiment
    seeds: range
    levels: Mapping[str, str] = field(default_factory=dict)  # of each factor that it uses
    proofs: int = 0  # how many of the first seeds have their champion proved

    @property
    def game(self) -> str:
        """The study's name for the game that it plays."""
        return self.levels.get(GAME) or self.experiment.game.title


@dataclass(frozen=True)
class Design:
    """All that a study is to run and compare."""

    name: str  # for its folder
    arms: Sequence[Arm]
    tests: Sequence[TestChanges] = ({},)  # for every champion; proofs are on the first's game
    measure: str | None = None  # the key of the main one, if the user chose it
    measures: Sequence[str] = ()  # further ones to show
    full: bool = False  # whether runs use their whole budget even when nothing can change
    baselines: bool = False  # whether the games' untrained players take the tests too
    title: str = ""  # this and the notes are the user's own words
    notes: Sequence[str] = ()
    kind: str = "ablation"
    refusals: Sequence[str] = ()  # which apply to a new study, but not to one that is extended

    @cached_property
    def games(self) -> dict[str, list[Arm]]:
        """Each game's arms."""
        return by_game(self.arms)

    @property
    def factors(self) -> dict[str, list[str]]:
        """What it varies, each with its levels. Every later level is compared with the first."""
        levels: dict[str, dict[str, None]] = defaultdict(dict)
        for arm in self.arms:
            for factor, level in arm.levels.items():
                levels[factor][level] = None
        levels.pop(GAME, None)
        return {factor: list(found) for factor, found in levels.items() if len(found) > 1}

    def on_each_game(self, changes: TestChanges) -> dict[str, Test]:
        """One test, as the first arm of each game would play it."""
        return {
            game: new_test(arms[0].experiment.game, changes) for game, arms in self.games.items()
        }

    def full_name(self, arm: Arm) -> str:
        """An arm's name, with its game if there are several."""
        return f"{arm.name} on {arm.game}" if len(self.games) > 1 else arm.name


def by_game(arms: Sequence[Arm]) -> dict[str, list[Arm]]:
    games: dict[str, list[Arm]] = defaultdict(list)
    for arm in arms:
        games[arm.game].append(arm)
    return dict(games)


def seeds_text(seeds: range) -> str:
    """The seeds as `--seeds` takes them."""
    return f"{seeds[0]}..{seeds[-1]}" if seeds.start else str(len(seeds))


def seed_range(seeds: Seeds, option: str = "--seeds") -> range:
    """N means 0 to N-1, and "100..199" includes both ends."""
    given = seeds
    found = re.fullmatch(r"\s*(\d{1,18})\s*(?:\.\.\s*(\d{1,18})\s*)?", str(seeds))
    if found:
        first, last = found.groups()
        seeds = range(int(first), int(last) + 1) if last else range(int(first))
    if (
        not isinstance(seeds, range)
        or seeds.step != 1
        or not 0 <= seeds.start < seeds.stop <= min(seeds.start + MAX_RUNS, MAX_SEED)
    ):
        raise InputError(
            f"{option} is {given}; give a number from 1 to {MAX_RUNS:,}, or the first and last "
            "of so many, as in 100..199"
        )
    return seeds


def require_distinct(names: Sequence[str], kind: str) -> None:
    """Results are told apart by these names, so two that shared one would be pooled."""
    [(name, uses)] = Counter(names).most_common(1)
    if uses > 1:
        raise InputError(f"two {kind} are both {name!r}; remove or rename one")


def ending_by_budget(arms: Sequence[Arm]) -> list[Arm]:
    """The arms without their INI files' thresholds, unless those are all that they differ in."""
    differing = set()
    for first, *others in by_game(arms).values():
        for ini in (other.experiment.ini for other in others):
            differing |= {key for key in ini if ini[key] != first.experiment.ini.get(key)}
    if differing and differing <= THRESHOLD_KEYS:
        return list(arms)
    return [replace(arm, experiment=without_threshold(arm.experiment)) for arm in arms]


def without_threshold(experiment: Experiment) -> Experiment:
    """A run that an INI's threshold stops would count as never solving. The user's own stands."""
    if experiment.ini.get("no_fitness_termination", True) or experiment.given & THRESHOLD_KEYS:
        return experiment
    ini = {**experiment.ini, "no_fitness_termination": True}
    return replace(experiment, ini=ini, notes=[*experiment.notes, THRESHOLD_NOTE])


def require_comparable(arms: Sequence[Arm]) -> None:
    """Refuses arms that are to be compared, but share a name or do not share their games."""
    listed = {arm.levels.get(LISTED) for arm in arms}
    for game in dict.fromkeys(arm.levels.get(GAME) for arm in arms):
        first, *others = rivals = [arm for arm in arms if arm.levels.get(GAME) == game]
        absent = listed - {arm.levels.get(LISTED) for arm in rivals}
        if absent:
            name = min(map(str, absent))
            raise InputError(f"the arm {name} is missing on {first.game}; check the arms' levels")
        require_distinct([arm.name for arm in rivals], "arms")
        for other in others:
            if _game_of(other) != _game_of(first):
                raise InputError(
                    f"{first.name} and {other.name} play different games, so they share nothing "
                    "to compare. If two copies are one game, give both arms the same env. To ask "
                    "one question of several games, list those under games: in a study file"
                )


def needless_arms(arms: Sequence[Arm]) -> list[str]:
    """A refusal for each arm that differs from an earlier one only in keys that have no effect."""
    problems = []
    earlier: list[tuple[Arm, object, dict[str, object]]] = []
    for arm in arms:
        experiment = arm.experiment
        settings = identity(experiment) | {"generations": experiment.plan.generations}
        settings |= {key: left_out.value for key, left_out in experiment.left_out.items()}
        in_effect = (arm.game, experiment.codes, used_settings(experiment, settings))
        for other, their_effect, theirs in earlier:
            if in_effect == their_effect and settings != theirs:
                keys = [key for key in settings | theirs if settings.get(key) != theirs.get(key)]
                reasons = unused_keys(other.experiment) | unused_keys(experiment)
                reason = reasons.get(keys[0]) or reasons[top_key(keys[0])]
                problems.append(
                    f"{other.name} and {arm.name} would give the same runs, so remove one. They "
                    f"differ only in {abridged(keys)}, and {no_effect(keys[0], reason)}"
                )
        earlier.append((arm, in_effect, settings))
    return problems


def _game_of(arm: Arm) -> object:
    """Files of one name in two folders are two games, unless the study says that they are one."""
    code = None if GAME in arm.levels else arm.experiment.codes.get("env")
    return arm.experiment.game.title, code
