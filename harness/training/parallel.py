"""Shares the playing of networks among processes, where a game is slow enough to gain by it.

Only play is shared, and it is deterministic. Fitness, breeding and all else stay in this process,
so the history is the same for any number of them.
"""

import math
import sys
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache, partial
from itertools import chain
from typing import NamedTuple

from harness.core.game import Game, Outcomes, Scenario
from harness.core.policy import Policy
from harness.core.rollouts import Players, in_this_process, traced
from harness.core.stepping import Traced
from harness.workers import Workers

USUAL_MOST_JOBS = 8  # each takes memory, and a usual population cannot keep more busy
SWITCH_SECONDS = 0.0005  # how long this process may keep a worker waiting for its next share
SLOW_EPISODE_SECONDS = 0.0003  # a quicker one is not worth sending
SECONDS_A_WORKER = 0.1  # one more is started whenever slow episodes have taken so long here
TASKS_A_PROCESS = 8  # with fewer networks than that, each episode is a task of its own


class _Task(NamedTuple):
    """One network's episodes, or one of them."""

    engine: str
    scenarios: tuple[Scenario, ...]
    policy: Policy


@contextmanager
def shared_play(game: Game, jobs: int) -> Iterator[Players | None]:
    """What `Rollouts` needs in order to play in up to so many processes: nothing for one."""
    if jobs == 1:
        yield None
        return
    usual = sys.getswitchinterval()
    pool = SharedPlay(game, jobs)
    try:
        yield pool
    finally:
        pool.close()
        sys.setswitchinterval(usual)


class SharedPlay:
    """Plays networks here and in up to `jobs - 1` workers, which take a share when they are free.

    So nobody waits for a worker to start, and a game that is quick never has one.
    """

    def __init__(self, game: Game, jobs: int) -> None:
        self.game = game
        self.jobs = jobs
        self.play_here = in_this_process(game)
        self.workers: list[Workers] = []  # of one process each
        self.is_slow: bool | None = None  # by the last episodes that were played here
        self.slow_seconds = 0.0
        self.changed = threading.Condition()  # guards the rest
        self.is_open = True
        self.waiting: dict[int, _Task] = {}  # by their places
        self.played: dict[int, Outcomes] = {}

    def close(self) -> None:
        with self.changed:
            self.is_open = False
            self.changed.notify_all()
        for worker in self.workers:
            worker.close()

    def __call__(
        self, engine: str, scenarios: Sequence[Scenario], policies: Sequence[Policy]
    ) -> Sequence[Outcomes]:
        """Each policy's outcomes in these scenarios."""
        if self.is_slow is None:  # the first network pays for loading compiled code
            first = self.play_here(engine, scenarios, policies[:1])
            self.is_slow = True
            return [*first, *self(engine, scenarios, policies[1:])]
        if not self.is_slow:
            return self._timed(engine, scenarios, policies)
        are_few = len(policies) < TASKS_A_PROCESS * self.jobs
        parts = [(scenario,) for scenario in scenarios] if are_few else [tuple(scenarios)]
        tasks = [_Task(engine, part, policy) for policy in policies for part in parts]
        played = self._shared(tasks)
        starts = range(0, len(tasks), len(parts))
        return [list(chain(*played[start : start + len(parts)])) for start in starts]

    def _timed(
        self, engine: str, scenarios: Sequence[Scenario], policies: Sequence[Policy]
    ) -> Sequence[Outcomes]:
        """Plays here, and starts a worker if that is now worth it."""
        began = time.perf_counter()
        played = self.play_here(engine, scenarios, policies)
        seconds = time.perf_counter() - began
        self.is_slow = seconds >= SLOW_EPISODE_SECONDS * len(scenarios) * len(policies)
        self.slow_seconds += seconds if self.is_slow else 0
        while len(self.workers) < min(self.jobs - 1, self.slow_seconds // SECONDS_A_WORKER):
            self.workers.append(Workers())
            sys.setswitchinterval(SWITCH_SECONDS)
            sample = _Task(engine, tuple(scenarios), policies[0])
            feed = partial(self._feed, self.workers[-1], sample, played[0])
            threading.Thread(target=feed, daemon=True).start()
        return played

    def _shared(self, tasks: Sequence[_Task]) -> list[Outcomes]:
        with self.changed:
            self.waiting = dict(enumerate(tasks))
            self.played = {}
            self.changed.notify_all()
        were_slow: list[bool] = []
        while True:
            with self.changed:
                self.changed.wait_for(lambda: self.waiting or len(self.played) == len(tasks))
                if not self.waiting:
                    self.is_slow = any(were_slow) or not were_slow
                    return [self.played[place] for place in range(len(tasks))]
                place, (engine, scenarios, policy) = self.waiting.popitem()
            [outcomes] = self._timed(engine, scenarios, [policy])
            were_slow.append(bool(self.is_slow))
            self._hand_in({place: outcomes})

    def _feed(self, worker: Workers, sample: _Task, expected: Outcomes) -> None:
        """Gives a worker shares, once it has played a sample as that went here.

        It may not, if the game's data has changed since we loaded it. If a worker fails, its share
        is played here, where any fault gives its usual message.
        """
        share: dict[int, _Task] = {}
        try:
            if worker.call(_play, self.game, [sample]) != [expected]:
                return
            for share in iter(self._take_a_share, {}):
                results = worker.call(_play, self.game, list(share.values()))
                for task, outcomes in zip(share.values(), results, strict=True):
                    traced(outcomes, self.game, task.scenarios, task.policy)
                self._hand_in(dict(zip(share, results, strict=True)))
        except Exception:
            with self.changed:
                self.waiting |= share
                self.changed.notify_all()

    def _take_a_share(self) -> dict[int, _Task]:
        """Waits for one. Shares shrink as the tasks run out, so that all end together."""
        with self.changed:
            self.changed.wait_for(lambda: self.waiting or not self.is_open)
            players = len(self.workers) + 1
            size = math.ceil(len(self.waiting) / (2 * players)) if self.is_open else 0
            return dict(self.waiting.popitem() for _ in range(size))

    def _hand_in(self, played: Mapping[int, Outcomes]) -> None:
        with self.changed:
            self.played |= played
            if not self.waiting:
                self.changed.notify_all()


_players_of = lru_cache(1)(in_this_process)


def _play(game: Game, tasks: Sequence[_Task]) -> list[Outcomes]:
    """A worker's part. Its outcomes go back without the game and the policy that they refer to."""
    players = _players_of(game)
    results = [players(engine, scenarios, [policy])[0] for engine, scenarios, policy in tasks]
    for outcome in chain(*results):
        if isinstance(outcome, Traced):
            del outcome.source
    return results
