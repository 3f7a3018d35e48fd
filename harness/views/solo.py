"""One champion at play."""

from collections.abc import Iterator, Sequence
from itertools import count

from harness.config.champion import Champion
from harness.core.extras import FRAME_RATE, art_of
from harness.core.game import Game, Scenario, play_frame
from harness.core.policy import reset
from harness.core.results import Record
from harness.core.seeds import Stream
from harness.views.charts import draw_history
from harness.views.show import Show
from harness.views.stage import ALARM
from harness.views.window import PLAYBACK_KEYS, WINDOW_KEYS

ENDING_FRAMES = 2 * FRAME_RATE
ENDLESS = 10**12
WATCHING_KEYS = (*PLAYBACK_KEYS, ("N", "new course"), *WINDOW_KEYS)
SEATED_KEYS = (("Space", "pause"), ("N", "new match"), *WINDOW_KEYS)


def courses(game: Game, keys: dict[str, object], seed: int) -> tuple[Scenario, Iterator[Scenario]]:
    """A kind of unseen course, of middling difficulty, and draws of it without end."""
    kinds = game.unseen(keys, ENDLESS)
    kind = kinds[(len(kinds) - 1) // 2]
    return kind, (kind.drawn(Stream.TEST, seed, each) for each in count())


class Solo(Show):
    """One player. When an episode ends it shows why, and then starts the next."""

    def __init__(
        self,
        champion: Champion,
        scenarios: Iterator[Scenario],
        engine: str,
        caption: str,
        keys: Sequence[tuple[str, str]] = (),
        seated: bool = False,
    ) -> None:
        super().__init__(champion.game, keys and [*keys, *art_of(champion.game).keys_for_people])
        self.champion, self.scenarios = champion, scenarios
        self.engine, self.lines, self.seated = engine, [caption], seated
        self.title = str(champion.origin.get("experiment", "Champion"))
        self.history: Sequence[Record] = ()
        self.skip()

    def skip(self) -> None:
        scenario = next(self.scenarios, None)
        self.finished = scenario is None
        if scenario:
            self.episode = self.champion.game.start(scenario, self.engine)
            self.lingering = ENDING_FRAMES
            reset(self.champion.policy)
            self.steer(0)

    def steer(self, direction: int) -> None:
        self.art.steer(self.episode, direction, self.seated)

    def step(self) -> bool:
        if not self.episode.over:
            play_frame(self.episode, self.champion.policy)
        elif self.lingering:
            self.lingering -= 1
        else:
            self.skip()
        return not self.episode.over

    def paint(self, status: str) -> None:
        self.stage.draw_episode(self.episode)
        if self.episode.over:
            if not self.episode.outcome().passed:
                self.stage.ring(self.art.pieces(self.episode)[0], ALARM)
            self.stage.banner(self.art.ending(self.episode))
        top = self.panel.begin(self.title, [*self.lines, status])
        bottom = draw_history(self.panel, self.history) if self.history else self.panel.footer
        self.panel.draw_policy(self.champion.policy, top, bottom)
