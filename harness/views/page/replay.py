"""Plays each generation's flock again and records the positions that the page draws."""

import base64
import io
import zlib
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from PIL.Image import Image

from harness.core.extras import FRAME_RATE, Art, art_of
from harness.core.game import Game, Scenario
from harness.errors import RunError
from harness.games.canvas import DETAIL
from harness.runs.flocks import Flock, Member

FRAME_BUDGET = 3_000_000
SHORTEST_CUT, LONGEST_CUT = 10 * FRAME_RATE, 120 * FRAME_RATE
OLDER = "This run kept at most the last three scenarios of each generation."
PRECISION = 10  # positions are stored in tenths of a pixel


class Replay(NamedTuple):
    flocks: Sequence[Flock]
    champion: int = -1  # its key among the members
    born: int = 0  # its generation
    killer: Flock | None = None  # the champion alone, on a proof's shortest killer


def record_replay(replay: Replay) -> dict[str, Any]:
    art = art_of(replay.flocks[0].game)
    recorder = _Recorder(art, _frame_limit(replay.flocks))
    generations = [recorder.generation(flock, replay.champion) for flock in replay.flocks]
    recorder.frame_limit = 10 * LONGEST_CUT  # a killer is no use without its end
    return {
        "killer": replay.killer and recorder.generation(replay.killer, -1),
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
        "tracks": recorder.tracks,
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
        (flock.game, scenario, member.key): frames
        for flock in flocks
        for member in flock.members
        for scenario, (_, frames) in zip(flock.scenarios, member.results, strict=True)
    }
    frames = np.array([*episodes.values()])
    cuts = range(SHORTEST_CUT, LONGEST_CUT)
    return cuts.start + bisect_left(cuts, FRAME_BUDGET, key=lambda cut: frames.clip(0, cut).sum())


class _Recorder:
    """Elites replay the same scenarios for many generations, and are recorded once."""

    def __init__(self, art: Art[Any], frame_limit: int) -> None:
        self.art, self.frame_limit = art, frame_limit
        self.tracks: list[dict[str, Any]] = []
        self.known: dict[tuple[Game, Scenario, int, bool], int] = {}

    def generation(self, flock: Flock, champion: int) -> dict[str, Any]:
        keys, kept = [member.key for member in flock.members], len(flock.scenarios)
        left_out = f"Only the last {kept} of this generation's {flock.played} scenarios were kept."
        return {
            "number": flock.generation,
            "champion": keys.index(champion) if champion in keys else None,
            "note": OLDER if flock.played is None else left_out * (flock.played > kept),
            "scenes": [self._scene(flock, index) for index in range(kept)],
        }

    def _scene(self, flock: Flock, index: int) -> dict[str, Any]:
        longest = max(flock.members, key=lambda member: member.results[index][1])
        number = f"{flock.played - len(flock.scenarios) + index + 1}: " if flock.played else ""
        return {
            "label": number + self.art.label(flock.scenarios[index]),
            "scenery": self._track(flock, index, longest, scenery=True),
            "players": [self._track(flock, index, member, False) for member in flock.members],
        }

    def _track(self, flock: Flock, index: int, member: Member, scenery: bool) -> int:
        key = (flock.game, flock.scenarios[index], member.key, scenery)
        if key not in self.known:
            self.known[key] = len(self.tracks)
            self.tracks.append(self._record(flock, index, member, scenery))
        return self.known[key]

    def _record(self, flock: Flock, index: int, member: Member, scenery: bool) -> dict[str, Any]:
        scenario, art = flock.scenarios[index], self.art
        episode, play = flock.game.start(scenario), flock.game.engine
        rows = np.array(art.trajectory(episode, member.policy, self.frame_limit, scenery))
        score, frames = member.results[index]
        cut = f"Only the first {episode.frames:,} of {frames:,} frames are shown. In the end it"
        outcome = episode.outcome() if episode.over else play([scenario])(member.policy)[0]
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
