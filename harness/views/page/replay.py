"""Plays each generation's flock again and records the positions that the page draws."""

import base64
import io
import zlib
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

import numpy as np
from PIL.Image import Image

from harness.core.extras import FRAME_RATE, Art, art_of
from harness.core.game import Game, Scenario
from harness.errors import RunError
from harness.games.canvas import DETAIL
from harness.runs.flocks import Flock, Member

FRAME_BUDGET = 3_000_000
SHORTEST_CUT, LONGEST_CUT = 10 * FRAME_RATE, 120 * FRAME_RATE
PRECISION = 10  # positions are stored in tenths of a pixel


def record_replay(flocks: Sequence[Flock]) -> dict[str, Any]:
    art = art_of(flocks[0].game)
    recorder = _Recorder(art, _frame_limit(flocks))
    generations = [
        {
            "number": flock.generation,
            "scenes": [recorder.scene(flock, index) for index in range(len(flock.scenarios))],
        }
        for flock in flocks
    ]
    return {
        "size": art.size,
        "frameRate": FRAME_RATE,
        "precision": PRECISION,
        "detail": DETAIL,
        "playerNoun": art.player_noun,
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
    frames = np.array(
        [
            *{
                (flock.game, scenario, member.key): result[1]
                for flock in flocks
                for member in flock.members
                for scenario, result in zip(flock.scenarios, member.results, strict=True)
            }.values()
        ]
    )
    cuts = range(SHORTEST_CUT, LONGEST_CUT)
    return cuts.start + bisect_left(cuts, FRAME_BUDGET, key=lambda cut: frames.clip(0, cut).sum())


class _Recorder:
    """Elites replay the same scenarios for many generations, and are recorded once."""

    def __init__(self, art: Art[Any], frame_limit: int) -> None:
        self.art, self.frame_limit = art, frame_limit
        self.tracks: list[dict[str, Any]] = []
        self.known: dict[tuple[Game, Scenario, int, bool], int] = {}

    def scene(self, flock: Flock, index: int) -> dict[str, Any]:
        longest = max(flock.members, key=lambda member: member.results[index][1])
        settings = flock.scenarios[index].model_dump(
            mode="json", exclude_defaults=True, exclude={"weight", "seed"}
        )
        return {
            "label": ", ".join(f"{key} {value}" for key, value in settings.items())[:60],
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
        episode, art = flock.game.start(flock.scenarios[index]), self.art
        rows = np.array(art.trajectory(episode, member.policy, self.frame_limit, scenery))
        score, frames = member.results[index]
        if episode.over and (episode.score, episode.frames) != (score, frames):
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
            "score": score,
            "lost": episode.over and not episode.outcome().passed,
            "ending": art.ending(episode)
            if episode.over
            else f"Shown: the first {len(rows) - 1:,} of {frames:,} frames",
            "changes": base64.b64encode(zlib.compress(changes.tobytes())).decode(),
        }
