"""`train --jobs`: shares the playing of a generation among processes.

Only play is shared, and it is deterministic. Fitness, breeding and all else stay in this process,
so the history is the same for any number of them.
"""

import math
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from itertools import chain

from harness.core.game import Game, Outcomes, Scenario, Traced
from harness.core.holdout import Holdout
from harness.core.network import Network
from harness.core.policy import Policy
from harness.core.scoring import PlayAll
from harness.workers import Workers

SWITCH_SECONDS = 0.0005  # how long this process may keep a worker waiting for its next share


@contextmanager
def shared_play(game: Game, engine: str, jobs: int) -> Iterator[PlayAll | None]:
    """What a `Scorer` needs in order to play in so many processes, which is nothing for one."""
    if jobs == 1:
        yield None
        return
    usual = sys.getswitchinterval()
    sys.setswitchinterval(SWITCH_SECONDS)
    pool = SharedPlay(game, engine, jobs)
    try:
        pool.start()
        yield pool
    finally:
        pool.close()
        sys.setswitchinterval(usual)


class SharedPlay:
    """Plays networks here and in `jobs - 1` workers, each of which takes a share when it is free.

    So nobody waits for a worker to start, and a generation that is quick is simply played here.
    """

    def __init__(self, game: Game, engine: str, jobs: int) -> None:
        self.game = game
        self.engine = engine
        self.jobs = jobs
        self.workers = Workers()
        self.changed = threading.Condition()  # guards the rest
        self.is_open = True
        self.scenarios: tuple[Scenario, ...] = ()
        self.waiting: dict[int, Policy] = {}  # by their places in the generation
        self.played: dict[int, Outcomes] = {}

    def start(self) -> None:
        for _ in range(self.jobs - 1):
            threading.Thread(target=self._feed_a_worker, daemon=True).start()

    def close(self) -> None:
        with self.changed:
            self.is_open = False
            self.changed.notify_all()
        self.workers.close()

    def __call__(self, scenarios: Sequence[Scenario], policies: Sequence[Policy]) -> list[Outcomes]:
        """Each policy's outcomes in these scenarios."""
        play = self.game.engine(scenarios, self.engine)
        with self.changed:
            self.scenarios = tuple(scenarios)
            self.waiting = dict(enumerate(policies))
            self.played = {}
            self.changed.notify_all()
        while True:
            with self.changed:
                self.changed.wait_for(lambda: self.waiting or len(self.played) == len(policies))
                if not self.waiting:
                    return [self.played[place] for place in range(len(policies))]
                place, policy = self.waiting.popitem()
            self._hand_in({place: play(policy)})

    def _feed_a_worker(self) -> None:
        """If a worker fails, its share is played here, where any fault gives its usual message."""
        share: dict[int, Policy] = {}
        try:
            self.workers.call(_get_ready, self.game, self.engine)
            while True:
                scenarios, share = self._take_a_share()
                if not share:
                    return
                results = self.workers.call(
                    _play, self.game, self.engine, scenarios, [*share.values()]
                )
                played = zip(share.items(), results, strict=True)
                self._hand_in(
                    {
                        place: self.game.traced(outcomes, scenarios, policy)
                        for (place, policy), outcomes in played
                    }
                )
        except Exception:
            with self.changed:
                self.waiting |= share
                self.changed.notify_all()

    def _take_a_share(self) -> tuple[tuple[Scenario, ...], dict[int, Policy]]:
        """Waits for one. Shares shrink as the generation does, so that all end together."""
        with self.changed:
            self.changed.wait_for(lambda: self.waiting or not self.is_open)
            size = math.ceil(len(self.waiting) / (2 * self.jobs)) if self.is_open else 0
            return self.scenarios, dict(self.waiting.popitem() for _ in range(size))

    def _hand_in(self, played: Mapping[int, Outcomes]) -> None:
        with self.changed:
            self.played |= played
            if not self.waiting:
                self.changed.notify_all()


_engine = lru_cache(2)(lambda game, scenarios, name: game.engine(scenarios, name))


def _play(
    game: Game, engine: str, scenarios: tuple[Scenario, ...], policies: Sequence[Policy]
) -> list[Outcomes]:
    """A worker's part. Its outcomes go back without the game and the policy that they refer to."""
    results = [_engine(game, scenarios, engine)(policy) for policy in policies]
    for outcome in chain(*results):
        if isinstance(outcome, Traced):
            del outcome.source
    return results


def _get_ready(game: Game, engine: str) -> None:
    """Has a worker import, compile and make all that it needs, before anyone waits for it."""
    blank = Network.blank(len(game.sensors), len(game.output_names))
    game.engine(Holdout(game, episodes=1, length=1).scenarios()[:1], engine)(blank)
