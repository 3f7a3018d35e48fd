"""`watch`: a champion plays, in a window or into a recording."""

import math
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from harness.champion import Champion
from harness.display.recording import FORMATS, record_show
from harness.display.show import Show
from harness.display.stage import ALARM
from harness.display.window import PLAYBACK_KEYS, open_window
from harness.errors import require_between
from harness.evaluation import apply_options
from harness.files.writing import output_file
from harness.games.base import FRAME_RATE, Scenario
from harness.runs import places
from harness.seeds import MAX_SEED, Stream

BUNDLED_CHAMPION = Path(__file__).with_name("bundled_champion.json")
RECORDED_FRAMES = 300
MAX_FRAMES = 10**9
ENDING_FRAMES = 2 * FRAME_RATE


def watch(
    champion: str | Path | Champion | None = None,
    *,
    seed: int | None = None,
    engine: str = "fast",
    record: str | Path | None = None,
    overwrite: bool = False,
    frames: int | None = None,
    settings: Mapping[str, Any] | None = None,
    **options: Any,
) -> None:
    """`options` are those of `evaluate`, and the same `seed` gives the same courses."""
    chosen = places.open_champion(
        champion or places.recall(places.LATEST_CHAMPION) or BUNDLED_CHAMPION
    )
    game, options = apply_options(chosen.game, settings, options)
    game.check_engine(engine)
    if record is not None:
        output_file("--record", record, [*FORMATS], overwrite)
    first_seed = secrets.randbelow(10**6) if seed is None else seed
    require_between("--seed", first_seed, 0, MAX_SEED)
    if frames is not None:
        require_between("--frames", frames, 1, MAX_FRAMES)
    template = game.trial(options, endless=True)
    scenarios = (template.drawn(Stream.TEST, first_seed, episode) for episode in count())
    caption = game.caption() + ("" if template.is_fixed else f", seed {first_seed}")
    chosen = Champion(game, chosen.policy, chosen.origin)

    if record is None:
        keys = [*PLAYBACK_KEYS, ("N", "new course"), ("Q", "quit"), *game.keys_for_people]
        with suppress(KeyboardInterrupt), open_window() as window:
            window.play(Solo(chosen, scenarios, engine, caption, keys), frames or math.inf)
    elif template.is_fixed and frames is None:
        record_show(Solo(chosen, iter([template]), engine, caption), Path(record), math.inf)
    else:
        show = Solo(chosen, scenarios, engine, caption)
        record_show(show, Path(record), frames or RECORDED_FRAMES)


class Solo(Show):
    """One player. When an episode ends it shows why, and then starts the next."""

    def __init__(
        self,
        champion: Champion,
        scenarios: Iterator[Scenario],
        engine: str,
        caption: str,
        keys: Sequence[tuple[str, str]] = (),
    ) -> None:
        super().__init__(champion.game, keys)
        self.champion, self.scenarios = champion, scenarios
        self.engine, self.caption = engine, caption
        self.skip()

    def skip(self) -> None:
        scenario = next(self.scenarios, None)
        self.finished = scenario is None
        if scenario:
            self.episode = self.champion.game.start(scenario, self.engine)
            self.player, self.lingering = self.champion.policy.start(), ENDING_FRAMES

    def steer(self, direction: int) -> None:
        self.episode.steer(direction)

    def step(self) -> bool:
        if not self.episode.over:
            self.episode.act(self.player(self.episode))
        elif self.lingering:
            self.lingering -= 1
        else:
            self.skip()
        return not self.episode.over

    def paint(self, status: str) -> None:
        self.stage.draw_episode(self.episode)
        self.stage.scoreboard(self.episode.scoreboard())
        if self.episode.over:
            if not self.episode.outcome().passed:
                self.stage.ring(self.episode.pieces()[0], ALARM)
            self.stage.banner(self.episode.ending())
        title = str(self.champion.origin.get("experiment", "Champion"))
        self.panel.draw(title, self.caption, status, self.player)
