import pygame

from harness import play
from harness.games.flappy.flight import Flight
from harness.optional.play.race import GRACE_FRAMES, Race
from harness.views.window.display import Window
from tests.support import champion_file, press, quick_run


def test_a_person_races_the_champion_under_the_same_rules(at_each_picture, monkeypatch):
    shows, seen = [], []
    monkeypatch.setattr(
        Race, "paint", lambda show, _, paint=Race.paint: (shows.append(show), paint(show, ""))
    )

    def act():
        person, rival = shows[0].person, shows[0].rival
        seen.append((person.frames, rival.frames, person.sight.y, person.over))
        if len(seen) == 3 or (person.over and len(seen) < 70):
            press(pygame.K_SPACE)
        elif len(seen) == 10:
            pygame.event.post(pygame.event.Event(pygame.MOUSEBUTTONDOWN, button=1))
        elif len(seen) == 70:
            press(pygame.K_q)

    at_each_picture(act)
    play(champion_file("immortal"), gaps=[25, 192], level="easy")
    episode, heights = shows[0].game.start(Flight(gaps=(25, 192))), []
    while not episode.over:
        episode.play(episode.frames in (0, 7))
        heights.append(episode.sight.y)
    assert seen[:3] == [(0, 0, 256, False)] * 3
    assert [sprite[:3] for sprite in seen[3 : 3 + len(heights)]] == [
        (n, n, y) for n, y in enumerate(heights, 1)
    ]
    assert sum(generation[3] for generation in seen) == GRACE_FRAMES + 1
    assert (seen[-1][0], shows[0].game.opening) == (0, 160)


def test_play_seats_a_person_at_pong_at_once(monkeypatch):
    shows = []
    monkeypatch.setattr(Window, "play", lambda _, show: shows.append(show))
    play(quick_run("run", "pong-minimal", generations=1).champion)
    shows[0].skip()
    assert shows[0].episode.steering == 0
