"""`train --watch`: replays each generation after it has been scored, so it changes nothing."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from harness.core.extras import FRAME_RATE
from harness.core.game import Game, play_frame, reset
from harness.core.results import Generation
from harness.views.show import Show
from harness.views.stage import RING
from harness.views.window import PLAYBACK_KEYS, open_window

MAX_SHOWN = 50
MAX_FRAMES = 20 * FRAME_RATE
KEYS = (*PLAYBACK_KEYS, ("N", "next generation"), ("Q", "close, train on"))


@contextmanager
def watching_flocks(game: Game) -> Iterator[Callable[[Generation, int], None]]:
    with ExitStack() as stack:
        window, show = stack.enter_context(open_window()), FlockShow(game)

        def observe(generation: Generation, planned: int) -> None:
            if not window.closed:
                show.begin(generation, planned)
                window.play(show)
            if window.closed:
                stack.close()

        yield observe


class FlockShow(Show):
    """The fittest genomes together in the generation's last scenario, with the best ringed."""

    def __init__(self, game: Game) -> None:
        super().__init__(game, KEYS)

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

    def steer(self, direction: int) -> None:
        """A replay takes no input."""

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
        record, noun = self.generation.record, self.art.player_noun
        title = f"Generation {record.generation} of {self.planned}"
        caption = (
            f"{len(present)} of {len(self.flock)} {noun}, best fitness {record.best_fitness:.3f}"
        )
        self.panel.draw(title, caption, status, player)
