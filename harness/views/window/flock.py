"""`train --watch`: replays each generation after it has been scored, so it changes nothing."""

from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import NamedTuple

from harness.core.game import Episode, Game
from harness.core.history import Generation, HistoryRow, first_solved
from harness.core.policy import Policy, reset
from harness.core.stepping import play_frame
from harness.runs.champion import Champion
from harness.views.window.charts import draw_history
from harness.views.window.courses import unseen_courses
from harness.views.window.display import PLAYBACK_KEYS, open_window
from harness.views.window.scene import Scene
from harness.views.window.solo import Solo
from harness.views.window.stage import RING

MAX_SHOWN = 50
MAX_SECONDS = 20
PANEL_WIDTH = 720
KEYS = (*PLAYBACK_KEYS, ("N", "next"), ("F", "full screen"), ("Q", "close"))


class TrainingWindow(ExitStack):
    """An observer. Once the viewer has closed it, training goes on unseen."""

    def __init__(self, game: Game) -> None:
        super().__init__()
        self.scene = FlockScene(game)
        self.window = self.enter_context(open_window())

    def __call__(self, generation: Generation, planned: int) -> None:
        if not self.window.closed:
            self.scene.begin(generation, planned)
            self.window.play(self.scene)
        if self.window.closed:
            self.close()

    def finish(self, champion: Champion, history: Sequence[HistoryRow], ended: str) -> None:
        """The result, and the champion on unseen courses, until the viewer has seen enough."""
        if self.window.closed:
            return
        first = first_solved(history)
        solved = f"Solved in generation {first.generation}" if first else "Not solved"
        caption = f"{solved}; {ended}" if champion.game.passing else f"Ended: {ended}"
        courses = unseen_courses(champion.game, {}, seed=0)
        solo = Solo(champion, courses._replace(caption=caption), "fast", KEYS)
        solo.title = f"The champion, from generation {champion.origin['generation']}"
        solo.size = self.scene.size
        solo.history = history
        self.window.speed = 0
        with suppress(KeyboardInterrupt):
            self.window.play(solo)


class _Flyer(NamedTuple):
    episode: Episode
    policy: Policy


class FlockScene(Scene):
    """The fittest genomes together in the generation's last scenario, with the best ringed."""

    def __init__(self, game: Game) -> None:
        super().__init__(game, KEYS, PANEL_WIDTH)

    def begin(self, generation: Generation, planned: int) -> None:
        """Starts to show this generation, of so many that are planned."""
        self.generation = generation
        self.planned = planned
        self.finished = False
        self.frame = 0
        self.flock = [
            _Flyer(self.art.start(self.game, generation.scenarios[-1]), network.policy)
            for network in generation.ranked[: 1 if self.art.draws_itself else MAX_SHOWN]
        ]
        for _, policy in self.flock:
            reset(policy)

    def step(self) -> bool:
        self.frame += 1
        for episode, player in self.flock:
            if not episode.over:
                play_frame(self.game, episode, player)
        is_time_up = self.frame >= MAX_SECONDS * self.art.frame_rate
        self.finished = is_time_up or all(episode.over for episode, _ in self.flock)
        return True

    def skip(self) -> None:
        self.finished = True

    def paint(self, status: str) -> None:
        frame = max(self.art.shown_frame(episode) for episode, _ in self.flock)
        present = [flyer for flyer in self.flock if self.art.shown_frame(flyer.episode) == frame]
        leader, player = present[0]
        if self.art.draws_itself:
            self.stage.draw_episode(leader)
            who = "Its fittest"
        else:
            self._paint_flock([flyer.episode for flyer in present])
            who = f"{len(present)} of {len(self.flock)} {self.art.playing}"
        title = f"Generation {self.generation.record.generation} of {self.planned}"
        top = self.panel.begin(title, [f"{who}. {status}"])
        self.panel.draw_policy(player, top, draw_history(self.panel, self.generation.history))

    def _paint_flock(self, episodes: Sequence[Episode]) -> None:
        leader, *others = episodes
        self.stage.draw(self.art.scenery(leader))
        for other in reversed(others):
            self.stage.draw(self.art.pieces(other), opacity=140)
        self.stage.draw([*self.art.pieces(leader), *self.art.marks(leader)])
        if leader is self.flock[0].episode:
            for index in self.art.ringed:
                self.stage.ring(self.art.pieces(leader)[index], RING)
        self.stage.scoreboard(self.art.scoreboard(leader))
