"""Plays each generation's flock again and records the positions that the page draws."""

import base64
import io
import zlib
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from PIL.Image import Image

from harness.core.art import FRAME_RATE, Art, art_of
from harness.core.game import Game, Scenario
from harness.errors import RunError
from harness.games.canvas import DETAIL
from harness.runs.flocks import Flock, Player

FRAME_BUDGET = 3_000_000
SHORTEST_CUT = 10 * FRAME_RATE
LONGEST_CUT = 120 * FRAME_RATE
UNCOUNTED = "This run kept at most the last three scenarios of each generation."
PRECISION = 10  # positions are stored in tenths of a pixel


class Replay(NamedTuple):
    """What the page can play."""

    flocks: Sequence[Flock]
    champion: int = -1  # its key among the players
    born: int = 0  # its generation
    killer: Flock | None = None  # the champion alone, on a proof's shortest killer


def record_replay(replay: Replay) -> dict[str, Any]:
    """The data from which replay.js draws: the art, and a track for each episode."""
    art = art_of(replay.flocks[0].game)
    tracker = _Tracker(art, _frame_limit(replay.flocks))
    generations = [tracker.generation(flock, replay.champion) for flock in replay.flocks]
    tracker.frame_limit = 10 * LONGEST_CUT  # a killer is no use without its end
    return {
        "killer": replay.killer and tracker.generation(replay.killer, -1),
        "born": replay.born,
        "scrolling": art.scrolling,
        "isRace": art.person != "opposes",
        "size": art.size,
        "frameRate": FRAME_RATE,
        "precision": PRECISION,
        "detail": DETAIL,
        "playing": art.playing,
        "scoreNoun": art.score_noun,
        "art": {name: [*map(_data_url, poses)] for name, poses in art.sprites.items()},
        "tracks": tracker.tracks,
        "generations": generations,
    }


def png_url(png: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(png).decode()


def _data_url(image: Image) -> str:
    buffer = io.BytesIO()
    image.save(buffer, "png")
    return png_url(buffer.getvalue())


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


def _note(flock: Flock) -> str:
    """Tells the reader if the generation played more scenarios than can be shown."""
    kept = len(flock.scenarios)
    if flock.scenario_count is None:
        return UNCOUNTED
    if flock.scenario_count == kept:
        return ""
    return f"Only the last {kept} of this generation's {flock.scenario_count} scenarios were kept."


class _Tracker:
    """Makes the tracks. Elites play the same scenarios for many generations, and need only one."""

    def __init__(self, art: Art[Any], frame_limit: int) -> None:
        self.art = art
        self.frame_limit = frame_limit
        self.tracks: list[dict[str, Any]] = []
        self.known: dict[tuple[Game, Scenario, int, bool], int] = {}

    def generation(self, flock: Flock, champion: int) -> dict[str, Any]:
        keys = [player.key for player in flock.players]
        return {
            "number": flock.generation,
            "champion": keys.index(champion) if champion in keys else None,
            "note": _note(flock),
            "scenes": [self._scene(flock, index) for index in range(len(flock.scenarios))],
        }

    def _scene(self, flock: Flock, index: int) -> dict[str, Any]:
        """One scenario. Its scenery is recorded once, from the player who lasts longest."""
        longest = max(flock.players, key=lambda player: player.results[index].frames)
        label = self.art.label(flock.scenarios[index])
        if flock.scenario_count:
            left_out = flock.scenario_count - len(flock.scenarios)
            label = f"{left_out + index + 1}: {label}"
        return {
            "label": label,
            "scenery": self._track(flock, index, longest, scenery=True),
            "players": [self._track(flock, index, each, scenery=False) for each in flock.players],
        }

    def _track(self, flock: Flock, index: int, player: Player, scenery: bool) -> int:
        """The number of the track of this player's pieces, or of the scenery that it sees."""
        key = (flock.game, flock.scenarios[index], player.key, scenery)
        if key not in self.known:
            self.known[key] = len(self.tracks)
            self.tracks.append(self._record(flock, index, player, scenery))
        return self.known[key]

    def _record(self, flock: Flock, index: int, player: Player, scenery: bool) -> dict[str, Any]:
        scenario = flock.scenarios[index]
        art = self.art
        episode = flock.game.start(scenario)
        play = flock.game.engine
        rows = np.array(
            art.trajectory(flock.game, episode, player.policy, self.frame_limit, scenery)
        )
        score, frames = player.results[index]
        cut = f"Only the first {episode.frames:,} of {frames:,} frames are shown. In the end it"
        outcome = episode.outcome() if episode.over else play([scenario])(player.policy)[0]
        if (outcome.score, outcome.frames) != (score, frames):
            raise RunError(
                f"generation {flock.generation} no longer plays as it did in training; "
                "have the rules or sensors been edited since?"
            )
        # Column by column and as differences, which is what makes it compress.
        columns = np.rint(rows.T * PRECISION).astype("<i4")
        changes = np.diff(columns, prepend=np.zeros((len(columns), 1), "<i4"))
        return {
            "names": [sprite.name for sprite in (art.scenery if scenery else art.pieces)(episode)],
            "frames": episode.frames,
            "scores": len(art.scores(episode)),
            "lost": episode.over and not outcome.passed,
            "ending": art.ending(episode) if episode.over else f"{cut} {art.result(outcome)}",
            "changes": base64.b64encode(zlib.compress(changes.tobytes())).decode(),
        }
