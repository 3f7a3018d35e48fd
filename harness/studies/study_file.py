"""A study's YAML file: its keys, and the one that a study writes so that it can be repeated."""

import re
from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from harness.config.experiment import EXPERIMENT_FILE
from harness.config.recording import experiment_files, yaml_text
from harness.config.shipped import STUDY_FILE
from harness.naming import named
from harness.schema import Settings
from harness.studies.design import GAME, MAX_ARMS, MAX_RUNS, Arm, Design, seeds_text

DEFAULT_SEEDS = 50
Name = str | int | float


class Entry(Settings):
    """What an arm or a game of a study file changes."""

    name: Name | None = None
    experiment: str | None = None
    neat_config: str | None = None
    settings: dict[str, Any] = Field(default_factory=dict, alias="set")

    def label(self) -> str:
        """Its own name, or else one made of its settings."""
        if self.name not in (None, ""):
            return str(self.name)
        settings = [setting_label(key, value) for key, value in self.settings.items()]
        return ", ".join(filter(None, [self.experiment, self.neat_config, *settings]))

    def options(self) -> dict[str, Any]:
        """What it changes in its experiment."""
        if self.neat_config:
            return {**self.settings, "neat_config": self.neat_config}
        return dict(self.settings)


class ArmEntry(Entry):
    """An arm as a study file gives it."""

    seeds: int | str | None = None  # if not the study's
    levels: dict[str, Name] = Field(default_factory=dict)  # if it is a cell of a grid


def _as_list(given: object) -> list[object]:
    return given if isinstance(given, list) else [given]


def _game_entries(given: object) -> list[object]:
    """Reads `games`. A name with a version or a colon is an environment, and else an experiment."""
    entries: list[object] = []
    for game in _as_list(given):
        if not isinstance(game, str):
            entries.append(game)
        elif re.search(r":\w+$|-v\d+$", game):
            entries.append({"name": game, "set": {"env": game}})
        else:
            entries.append({"experiment": game})
    return entries


class StudyFile(Settings):
    """The keys of a study's YAML file."""

    title: Name | None = None
    notes: Annotated[list[str], BeforeValidator(_as_list)] = Field(default_factory=list)
    experiment: str | None = None
    seeds: int | str = DEFAULT_SEEDS
    measure: str | None = None
    measures: Annotated[list[str], BeforeValidator(_as_list)] = Field(default_factory=list)
    proofs: int | None = None
    full: bool = False
    baselines: bool = False
    settings: dict[str, Any] = Field(default_factory=dict, alias="set")
    games: Annotated[list[Entry], BeforeValidator(_game_entries)] = Field(
        default_factory=list, max_length=MAX_ARMS
    )
    arms: list[ArmEntry] = Field(default_factory=list, max_length=MAX_ARMS)
    grid: dict[str, Any] = Field(default_factory=dict)
    test: Annotated[list[dict[str, Any]], BeforeValidator(_as_list)] = Field([{}], min_length=1)


def setting_label(key: str, value: object) -> str:
    return f"{key}={named(value)}"


def study_files(design: Design, folders: Sequence[str]) -> dict[str, str | bytes]:
    """The files from which `ablate` makes this design again, given each arm's folder.

    Every arm has its experiment written out whole, so nothing outside the study is named.
    """
    files: dict[str, str | bytes] = {}
    for arm, folder in zip(design.arms, folders, strict=True):
        own = experiment_files(arm.experiment.planned(seed=None))
        files |= {f"{folder}/{name}": content for name, content in own.items()}
    keys = {
        "title": design.title,
        "notes": list(design.notes),
        "seeds": _seeds(design.arms[0]),
        "measure": design.measure,
        "measures": list(design.measures),
        "proofs": design.arms[0].proofs if design.arms[0].proofs < MAX_RUNS else None,
        "full": design.full,
        "baselines": design.baselines,
        "test": [dict(test) for test in design.tests] if any(design.tests) else None,
        "arms": [
            _entry(arm, folder, design) for arm, folder in zip(design.arms, folders, strict=True)
        ],
    }
    heading = "# To repeat this study, give this file to 'flappy-neat ablate'.\n"
    return files | {STUDY_FILE: heading + yaml_text({key: keys[key] for key in keys if keys[key]})}


def _entry(arm: Arm, folder: str, design: Design) -> dict[str, object]:
    entry: dict[str, object] = {
        "name": arm.name,
        "experiment": f"{folder}/{EXPERIMENT_FILE}",
        "levels": {GAME: arm.game, **arm.levels},
    }
    if arm.seeds != design.arms[0].seeds:
        entry["seeds"] = _seeds(arm)
    if not arm.experiment.ini.get("no_fitness_termination", True):  # which an INI alone cannot say
        entry["set"] = {"no_fitness_termination": False}
    return entry


def _seeds(arm: Arm) -> int | str:
    return seeds_text(arm.seeds) if arm.seeds.start else len(arm.seeds)
