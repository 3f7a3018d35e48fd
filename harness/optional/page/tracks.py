"""Plays one episode again, and records the positions that the page draws."""

import base64
import zlib
from typing import Any

import numpy as np

from harness.core.art import Art
from harness.core.game import Episode, Outcome
from harness.core.rollouts import outcomes_of
from harness.core.tape import Floats
from harness.errors import RunError
from harness.runs.flocks import Flock, Player

PRECISION = 10  # positions are stored in tenths of a pixel


def record_track(
    art: Art[Any], flock: Flock, index: int, player: Player, frames: int, scenery: bool
) -> dict[str, Any]:
    """Up to so many frames of the player's pieces in one scenario, or of its scenery."""
    scenario = flock.scenarios[index]
    episode = flock.game.start(scenario)
    rows = np.asarray(art.trajectory(flock.game, episode, player.policy, frames, scenery))
    outcome = _checked_outcome(flock, index, player, episode)
    if not scenery:  # that goes on for a frame, for any player who outlives this one
        rows = rows[: art.shown_frame(episode) + 1]
    track = {
        "names": [sprite.name for sprite in (art.scenery if scenery else art.pieces)(episode)],
        "frames": len(rows) - 1,
        "scores": len(art.scores(episode)),
        "lost": episode.over and not outcome.passed,
        "changes": _changes(rows),
    }
    if episode.over:
        return track | {"ending": art.ending(episode), "marks": art.marks(episode)}
    cut = f"Only the first {episode.frames:,} of its {outcome.frames:,} frames are shown."
    return track | {"ending": f"In the end it {art.result(outcome)}", "cut": cut}


def first_point(art: Art[Any], flock: Flock, index: int, player: Player, frames: int) -> int:
    """The frame on which the scoreboard first changes, or 0 if it does not within so many."""
    episode = flock.game.start(flock.scenarios[index])
    rows = np.asarray(art.trajectory(flock.game, episode, player.policy, frames, scenery=False))
    scores = rows[:, : len(art.scores(episode))]
    return int((scores != scores[0]).any(axis=1).argmax())


def packed(content: bytes) -> str:
    """Compressed, in letters that are safe anywhere in a page."""
    return base64.b64encode(zlib.compress(content)).decode()


def _checked_outcome(flock: Flock, index: int, player: Player, episode: Episode) -> Outcome:
    """How the whole episode goes, which must be as it went in training."""
    if episode.over:
        outcome = episode.outcome()
    else:
        [outcome] = outcomes_of(flock.game, [flock.scenarios[index]], player.policy)
    if (outcome.score, outcome.frames) != player.results[index]:
        raise RunError(
            f"generation {flock.generation} no longer plays as it did in training; "
            "have the rules or sensors been edited since?"
        )
    return outcome


def _changes(rows: Floats) -> str:
    """Column by column and as differences, which is what makes a track compress."""
    columns = np.rint(rows.T * PRECISION).astype("<i4")
    columns[:, 1:] -= columns[:, :-1].copy()
    return packed(columns.tobytes())
