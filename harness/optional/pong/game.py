"""Pong's settings, and its side of the `Game` contract."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from harness.core.art import Art
from harness.core.decision import Amounts, Decision
from harness.core.game import CompiledEngine, Game, Mark, Scenario, Summary
from harness.core.network import Connection, Network, Node
from harness.core.sensors import Inputs
from harness.optional.baselines.players import Baseline
from harness.optional.pong.episode import PongEpisode
from harness.optional.pong.fast import play_match
from harness.optional.pong.match import DIFFICULTIES, Match, Outcome, outcome_of
from harness.optional.pong.rules import DEAD_ZONE, HEIGHT, PADDLE_SPEED, Table
from harness.optional.pong.sensors import QUANTITIES, QUANTITY_NOTES, SENSORS


class Pong(Game):
    """Pong against a paddle that follows the ball. docs/reference/pong.md has its keys."""

    name = "pong"
    scenario_type = Match
    passing = "winning, or never missing a ball"
    better: ClassVar[Mapping[str, str]] = dict.fromkeys(
        ["paddle_travel", "shaking", "edge_hugging"], "lower"
    )

    ball: int = Field(60, ge=4, le=200)
    paddle: int = Field(150, ge=20, le=HEIGHT)
    predicts: Annotated[bool, Mark.WIRING] = False  # two more outputs guess the ball's next place

    @property
    def title(self) -> str:
        return "Pong"

    @property
    def inputs(self) -> Inputs:
        constants = {"ball_size": self.ball, "paddle_size": self.paddle}
        return Inputs(self.sensors, QUANTITIES, SENSORS, constants, notes=QUANTITY_NOTES)

    @property
    def output_names(self) -> Sequence[str]:
        return ("move", "next x", "next y") if self.predicts else ("move",)

    def decision(self) -> Decision:
        move = f"{PADDLE_SPEED} * {{clamp}}({{output}}, -1.0, 1.0)"
        return Amounts(
            f"{move} if {{abs}}({{output}}) > {DEAD_ZONE} else 0.0",
            f"moves down by {PADDLE_SPEED:g} pixels times the output called move, which is kept "
            f"between -1 and 1; within {DEAD_ZONE:g} of 0, it stays still",
        )

    def start(self, scenario: Match, engine: str = "fast") -> PongEpisode:
        return PongEpisode(scenario, self._table(scenario), self.inputs.program)

    def compiled_engine(self, scenarios: Sequence[Match]) -> CompiledEngine:
        matches = [(match, self._table(match), match.serves()) for match in scenarios]
        sensors = self.inputs.program

        def play(network: Network) -> list[Outcome]:
            return [
                outcome_of(match, *play_match(table, serves, sensors, network))
                for match, table, serves in matches
            ]

        return lambda networks: [*map(play, networks)]

    def unseen(self, options: Mapping[str, object], length: int | None = None) -> list[Scenario]:
        """A match at each difficulty, unless the options name one."""
        usual = {} if "serve" in options else {"towards": "either"}
        levels = [options["difficulty"]] if "difficulty" in options else DIFFICULTIES
        source = f"options for {self.name}"
        return [
            self.scenario({**usual, **options, "difficulty": level}, source) for level in levels
        ]

    def summarise(self, outcomes: Sequence[Outcome]) -> Summary:
        total = dict(zip(Outcome._fields, np.sum(outcomes, axis=0).tolist(), strict=True))
        summary = super().summarise(outcomes) | {
            "hit_rate": total["hits"] / max(1, total["hits"] + total["misses"]),
            "paddle_travel": total["paddle_travel"] / total["frames"],
            "shaking": total["reversals"] / total["frames"],
            "edge_hugging": total["wall_frames"] / total["frames"],
        }
        for level in sorted({outcome.difficulty for outcome in outcomes}):
            won = [outcome.won for outcome in outcomes if outcome.difficulty == level]
            summary[f"win_rate_{level}"] = fmean(won)
        return summary

    def baselines(self) -> Sequence[Baseline]:
        def chasing(name: str, target: str, gain: float) -> Baseline:
            game = self.changed({"sensors": ["paddle_y", target], "predicts": False})
            move = Node(0, bias=0.0, activation="clamped")
            links = [Connection((-1, move.id), -gain), Connection((-2, move.id), gain)]
            return Baseline(name, game, Network(2, 1, [move], links))

        exact = HEIGHT / 2 / 10  # the gain at which a move just reaches the target
        return [
            chasing("still paddle", "ball_y", 0.0),
            chasing("ball follower", "ball_y", exact),
            chasing("interceptor", "landing", exact),
        ]

    def art(self) -> Art[PongEpisode]:
        from harness.optional.pong.art import PongArt

        return PongArt(self.ball, self.paddle)

    def _table(self, match: Match) -> Table:
        speed = 2.0 * match.difficulty
        return Table(self.ball / 2, self.paddle / 2, speed, match.rally_cap, match.serve_cap)
