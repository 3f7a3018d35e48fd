"""`train --watch`: replays each generation after it has been scored, so it changes nothing."""

from contextlib import ExitStack, suppress

from harness.core.extras import FRAME_RATE
from harness.core.game import Game, play_frame
from harness.core.policy import reset
from harness.core.results import Generation
from harness.runs.running import RunResult
from harness.views.charts import draw_history
from harness.views.show import Show
from harness.views.solo import Solo, courses
from harness.views.stage import RING
from harness.views.window import PLAYBACK_KEYS, open_window

MAX_SHOWN = 50
MAX_FRAMES = 20 * FRAME_RATE
PANEL_WIDTH = 720
KEYS = (*PLAYBACK_KEYS, ("N", "next"), ("F", "full screen"), ("Q", "close"))


class TrainingWindow(ExitStack):
    """An observer. Once the viewer has closed it, training goes on unseen."""

    def __init__(self, game: Game) -> None:
        super().__init__()
        self.show = FlockShow(game)
        self.window = self.enter_context(open_window())

    def __call__(self, generation: Generation, planned: int) -> None:
        if not self.window.closed:
            self.show.begin(generation, planned)
            self.window.play(self.show)
        if self.window.closed:
            self.close()

    def finish(self, run: RunResult) -> None:
        """The result, and the champion on unseen courses, until the viewer has seen enough."""
        if self.window.closed:
            return
        when, (_, unseen) = run.solved_generation, courses(run.best.game, {}, 0)
        solved = f"Solved in generation {when}" if when else "Not solved"
        solo = Solo(run.best, unseen, "fast", f"{solved}; {run.ended}", KEYS)
        solo.title = f"The champion, from generation {run.champion_generation}"
        solo.size, solo.history, self.window.speed = self.show.size, run.history, 0
        with suppress(KeyboardInterrupt):
            self.window.play(solo)


class FlockShow(Show):
    """The fittest genomes together in the generation's last scenario, with the best ringed."""

    def __init__(self, game: Game) -> None:
        super().__init__(game, KEYS, PANEL_WIDTH)

    def begin(self, generation: Generation, planned: int) -> None:
        self.generation, self.planned, self.finished, self.frame = generation, planned, False, 0
        self.flock = [
            (generation.game.start(generation.scenarios[-1]), each.policy)
            for each in generation.ranked[:MAX_SHOWN]
        ]
        for _, policy in self.flock:
            reset(policy)

    def step(self) -> bool:
        self.frame += 1
        for episode, player in self.flock:
            if not episode.over:
                play_frame(episode, player)
        self.finished = self.frame >= MAX_FRAMES or all(episode.over for episode, _ in self.flock)
        return True

    def skip(self) -> None:
        self.finished = True

    def paint(self, status: str) -> None:
        present = [(one, player) for one, player in self.flock if one.frames == self.frame]
        leader, player = present[0]
        self.stage.draw(self.art.scenery(leader))
        for episode, _ in present[:0:-1]:
            self.stage.draw(self.art.pieces(episode), opacity=140)
        self.stage.draw(self.art.pieces(leader))
        if leader is self.flock[0][0]:
            self.stage.ring(self.art.pieces(leader)[0], RING)
        self.stage.scoreboard(self.art.scoreboard(leader))
        title = f"Generation {self.generation.record.generation} of {self.planned}"
        alive = f"{len(present)} of {len(self.flock)} {self.art.playing}"
        top = self.panel.begin(title, [f"{alive}. {status}"])
        self.panel.draw_policy(player, top, draw_history(self.panel, self.generation.history))
