"""One champion at play."""

from collections.abc import Sequence

from harness.core.art import art_of
from harness.core.history import HistoryRow
from harness.core.policy import reset
from harness.core.stepping import play_frame
from harness.runs.champion import Champion
from harness.views.window.charts import draw_history
from harness.views.window.courses import Courses
from harness.views.window.display import PLAYBACK_KEYS, WINDOW_KEYS
from harness.views.window.scene import Scene, panel_width_for
from harness.views.window.stage import ALARM

ENDING_SECONDS = 2
WATCHING_KEYS = (*PLAYBACK_KEYS, ("N", "new course"), *WINDOW_KEYS)


class Solo(Scene):
    """One player. When an episode ends it shows why, and then starts the next."""

    def __init__(
        self,
        champion: Champion,
        courses: Courses,
        engine: str,
        keys: Sequence[tuple[str, str]] = (),
        seated: bool = False,
    ) -> None:
        if keys:  # a recording lists none
            keys = [*keys, *art_of(champion.game).keys_for_people]
        super().__init__(champion.game, keys, panel_width_for(champion.policy))
        self.champion = champion
        self.courses = courses
        self.engine = engine
        self.seated = seated
        self.title = str(champion.origin.get("experiment", "Champion"))
        self.history: Sequence[HistoryRow] = ()
        self.skip()

    def skip(self) -> None:
        scenario = next(self.courses.draws, None)
        self.finished = scenario is None
        if scenario:
            self.episode = self.art.start(self.game, scenario, self.engine)
            self.lingering = ENDING_SECONDS * self.art.frame_rate
            reset(self.champion.policy)
            self.steer(0)

    def steer(self, direction: int) -> None:
        self.art.steer(self.episode, direction, self.seated)

    def step(self) -> bool:
        if not self.episode.over:
            play_frame(self.game, self.episode, self.champion.policy)
        elif self.lingering:
            self.lingering -= 1
        else:
            self.skip()
        return not self.episode.over

    def paint(self, status: str) -> None:
        self.stage.draw_episode(self.episode)
        if self.episode.over:
            if not (self.episode.outcome().passed or self.art.draws_itself):
                self.stage.ring(self.art.pieces(self.episode)[0], ALARM)
            self.stage.banner(self.art.ending(self.episode))
        top = self.panel.begin(self.title, [self.courses.caption, status])
        bottom = draw_history(self.panel, self.history) if self.history else self.panel.footer
        self.panel.draw_policy(self.champion.policy, top, bottom)
