"""The data of the page's replay: every generation's players, with their tracks and networks."""

import io
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from PIL.Image import Image
from pydantic_core import to_json

from harness.core.art import FRAME_RATE, Art, art_of
from harness.core.game import Game, Scenario
from harness.games.canvas import DETAIL
from harness.optional.markup import data_url
from harness.optional.page.diagrams import Diagrams
from harness.optional.page.tracks import PRECISION, first_point, record_track
from harness.runs.flocks import Flock, Player
from harness.views.text.words import counted

FRAME_BUDGET = 3_000_000
SHORTEST_CUT = 10 * FRAME_RATE
LONGEST_CUT = 120 * FRAME_RATE
LONGEST_WAIT = 20 * 60 * FRAME_RATE  # for the champion's first point, or for its death
UNCOUNTED = "This run kept at most the last three scenarios of each generation."


class Replay(NamedTuple):
    """What the page can play."""

    flocks: Sequence[Flock]
    champion: int = -1  # its key among the players
    born: int = 0  # its generation
    killer: Flock | None = None  # the champion alone, on a proof's shortest killer


def record_replay(replay: Replay) -> dict[str, Any]:
    """The data from which replay.js draws: the art, and a track for each episode."""
    art = art_of(replay.flocks[0].game)
    tracker = _Tracker(art, _frame_limit(replay.flocks), (replay.born, replay.champion))
    added = added_scenarios(replay.flocks)
    generations = [
        tracker.generation(flock, replay.champion, added.get(flock.generation, 0))
        for flock in replay.flocks
    ]
    tracker.frame_limit = LONGEST_WAIT  # a killer is no use without its end
    return {
        "killer": replay.killer and tracker.generation(replay.killer, replay.killer.players[0].key),
        "born": replay.born,
        "scrolling": art.scrolling,
        "isRace": art.person != "opposes",
        "ringed": art.ringed,
        "size": art.size,
        "frameRate": FRAME_RATE,
        "precision": PRECISION,
        "detail": DETAIL,
        "playing": art.playing,
        "scoreNoun": art.score_noun,
        "art": {name: [*map(_data_url, poses)] for name, poses in art.sprites.items()},
        "tracks": tracker.tracks,
        "generations": generations,
        **tracker.diagrams.as_data(),
    }


def added_scenarios(flocks: Sequence[Flock]) -> dict[int, int]:
    """How many each generation had that the last did not. A new draw of one is not counted."""
    added = {}
    for before, flock in pairwise(flocks):
        if flock.scenarios == before.scenarios:
            continue
        new = _kinds(flock) - _kinds(before)
        count = max(len(new), (flock.scenario_count or 0) - (before.scenario_count or 0))
        if count:
            added[flock.generation] = count
    return added


def _kinds(flock: Flock) -> set[Scenario]:
    return {scenario.model_copy(update={"seed": None}) for scenario in flock.scenarios}


def _data_url(image: Image) -> str:
    buffer = io.BytesIO()
    image.save(buffer, "png")
    return data_url(buffer.getvalue())


def _frame_limit(flocks: Sequence[Flock]) -> int:
    """The longest that an episode may be shown for, if the whole is to stay within budget."""
    episodes = {
        (flock.game, scenario, player.key): frames
        for flock in flocks
        for player in flock.players
        for scenario, (_, frames) in zip(flock.scenarios, player.results, strict=True)
    }
    frames = np.array([*episodes.values()])
    cuts = range(SHORTEST_CUT, LONGEST_CUT)
    return cuts.start + bisect_left(cuts, FRAME_BUDGET, key=lambda cut: frames.clip(0, cut).sum())


def _note(flock: Flock, added: int) -> str:
    """Tells the reader of new scenarios, and of any that cannot be shown."""
    notes = [f"This generation has {counted(added, 'new scenario')}."] if added else []
    kept = len(flock.scenarios)
    if flock.scenario_count is None:
        notes.append(UNCOUNTED)
    elif flock.scenario_count != kept:
        notes.append(f"Only the last {kept} of its {flock.scenario_count} scenarios were kept.")
    return " ".join(notes)


class _Tracker:
    """Makes the tracks. Elites play the same scenarios for many generations, and need only one."""

    def __init__(self, art: Art[Any], frame_limit: int, champion: tuple[int, int]) -> None:
        self.art = art
        self.champion = champion  # its generation and its key
        self.frame_limit = frame_limit
        self.diagrams = Diagrams()
        self.tracks: list[dict[str, Any]] = []
        self.numbers: dict[bytes, int] = {}  # by content, as many players fly exactly alike
        self.known: dict[tuple[Game, Scenario, int, bool, int], int] = {}

    def generation(self, flock: Flock, champion: int, added: int = 0) -> dict[str, Any]:
        keys = [player.key for player in flock.players]
        return {
            "number": flock.generation,
            "champion": keys.index(champion) if champion in keys else None,
            "note": _note(flock, added),
            "fitness": [f"{player.fitness:.5g}" for player in flock.players],
            "networks": [
                self.diagrams.number_of(player.key, player.policy, flock.game)
                for player in flock.players
            ],
            "scenes": [self._scene(flock, index) for index in range(len(flock.scenarios))],
        }

    def _scene(self, flock: Flock, index: int) -> dict[str, Any]:
        """One scenario. Its scenery is recorded once, from the player who lasts longest."""
        longest = max(flock.players, key=lambda player: player.results[index].frames)
        left_out = (flock.scenario_count or len(flock.scenarios)) - len(flock.scenarios)
        return {
            "number": left_out + index + 1,
            "label": self.art.label(flock.scenarios[index]),
            "scenery": self._track(flock, index, longest, scenery=True),
            "players": [
                self._track(flock, index, player, scenery=False) for player in flock.players
            ],
        }

    def _track(self, flock: Flock, index: int, player: Player, scenery: bool) -> int:
        """The number of the track of this player's pieces, or of the scenery that it sees."""
        frames = self.frame_limit
        if (flock.generation, player.key) == self.champion:
            frames = max(frames, first_point(self.art, flock, index, player, LONGEST_WAIT))
        key = (flock.game, flock.scenarios[index], player.key, scenery, frames)
        if key not in self.known:
            track = record_track(self.art, flock, index, player, frames, scenery)
            number = self.numbers.setdefault(to_json(track), len(self.tracks))
            if number == len(self.tracks):
                self.tracks.append(track)
            self.known[key] = number
        return self.known[key]
