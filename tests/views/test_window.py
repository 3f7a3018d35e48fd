import math
import os
from pathlib import Path

import av
import pygame
import pytest
from PIL import Image, ImageChops

from harness import InputError, train, watch
from harness.core.stepping import play_out
from harness.games.flappy.flight import Flight
from harness.views.window.courses import Courses
from harness.views.window.display import SPEEDS, Window, open_window
from harness.views.window.flock import FlockScene
from harness.views.window.solo import Solo
from harness.views.window.stage import Stage
from tests.support import champion_file, cli, press, quick_run, reference, results_of

ENDING_FRAMES = 60  # two seconds


def solo(name="immortal", engine="fast", flight=None):
    flights = [flight or Flight(pipes=10**6, seed=seed) for seed in range(5)]
    return Solo(reference(name), Courses(flights[0], iter(flights), "caption"), engine)


def frames_in(name):
    with av.open(name) as video:
        return sum(1 for _ in video.decode())


def test_keys_pause_step_change_speed_and_course_and_quit(at_each_picture, engine):
    show, frames = solo(engine=engine), []
    keys = [pygame.K_SPACE, pygame.K_w, pygame.K_s, pygame.K_SPACE, pygame.K_RIGHT, pygame.K_RIGHT]
    keys += [pygame.K_LEFT, pygame.K_n, pygame.K_q, pygame.K_q]
    at_each_picture(lambda: (frames.append(show.episode.frames), press(keys.pop(0))))
    with open_window() as window:
        window.play(show)
    assert frames[:9] == [1, 1, 1, 2, 3, 5, 9, 11, 2]
    assert (window.closed, show.episode.flight.seed) == (True, 1)


def test_flat_out_still_stops_to_show_a_death(at_each_picture):
    show, seen = solo("printed", flight=Flight(gaps=(25, 25))), []
    at_each_picture(lambda: seen.append(show.episode.over))
    with open_window() as window:
        window.speed = SPEEDS.index(math.inf)
        window.play(show, frame_limit=77 + ENDING_FRAMES + 1)
    assert sum(seen) == ENDING_FRAMES + 1
    assert (show.episode.frames, show.episode.over) == (0, False)


def test_a_death_says_what_was_hit_and_where(engine):
    show = solo("printed", engine, Flight(gaps=(25, 25)))
    while show.step():
        pass
    assert (
        show.art.ending(show.episode) == "Hit the lower pipe at y 106 to 130; the gap was 25 to 125"
    )


def test_the_window_stays_on_the_frame_that_hit(engine):
    flight = Flight(gaps=(25, 25))
    show = Solo(reference("printed"), Courses(flight, iter([flight]), ""), engine)
    pictures = []
    while not show.episode.over:
        show.step()
        stage = Stage(show.art, zoom=0.3)
        stage.draw_episode(show.episode)
        pictures.append(stage.as_array())
    before_marks = Stage(show.art, zoom=0.3)
    before_marks.draw([*show.art.scenery(show.episode), *show.art.pieces(show.episode)])
    before_marks.scoreboard(show.art.scoreboard(show.episode))
    if engine == "fast":  # PLE draws its own picture
        assert (pictures[-1] != pictures[-2]).any()  # the box and the contact
        pictures[-1] = before_marks.as_array()
    assert (pictures[-1] == pictures[-2]).all()
    assert (pictures[-2] != pictures[-3]).any()
    assert show.art.pieces(show.episode)[0].y == (106 + 130) / 2


def test_a_bird_that_only_touches_is_told_that_this_counts():
    game = reference("printed").game
    endings = []
    for top in range(200, 260):
        episode = game.start(Flight(gaps=(top,), until="behind"))
        play_out(game, episode, lambda sensors: [sensors[0] > 280])
        if "upper" in game.art().ending(episode):
            endings.append((episode.last_sight.y == top, "touching" in game.art().ending(episode)))
    assert set(endings) == {(True, True), (False, False)}


@pytest.mark.parametrize("event", ["close", "interrupt"])
def test_closing_the_window_or_ctrl_c_ends_quietly(at_each_picture, event):
    def act():
        if event == "interrupt":
            raise KeyboardInterrupt
        pygame.event.post(pygame.event.Event(pygame.QUIT))

    at_each_picture(act)
    watch()  # nothing has been trained here, so this is the bundled champion
    assert not pygame.display.get_init()


@pytest.mark.skipif(not Path("/proc").exists(), reason="only Linux can be without a display")
@pytest.mark.parametrize("command", [["watch"], ["train", "--watch"]])
def test_without_a_display_it_points_to_recording(command):
    hidden = ("DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR", "SDL_VIDEODRIVER")
    result = cli(*command, env={key: os.environ[key] for key in os.environ if key not in hidden})
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "--record" in result.stderr


def test_watching_the_flock_does_not_change_the_run(at_each_picture, monkeypatch, engine):
    shown, begin = [], FlockScene.begin
    monkeypatch.setattr(FlockScene, "begin", lambda *given: (shown.append(1), begin(*given)))
    keys = [pygame.K_RIGHT] * 6 + [pygame.K_n]
    at_each_picture(lambda: press(pygame.K_q if len(shown) == 3 else keys.pop(0) if keys else 0))
    train(seed=0, generations=5, watch=True, out="watched", engine=engine)
    quick_run("plain", generations=5)
    assert len(shown) == 3
    assert results_of("watched") == results_of("plain")


def test_the_frame_limit_is_exact_at_any_speed(at_each_picture):
    at_each_picture(lambda: None)
    show, window = solo(), Window()
    window.speed = SPEEDS.index(16)
    with open_window():
        window.play(show, frame_limit=21)
    assert show.episode.frames == 21


def test_recordings_hold_the_frames_asked_for(monkeypatch):
    monkeypatch.delenv("SDL_VIDEODRIVER")
    for name in ("a:b.gif", "-bird.MP4"):
        watch(champion_file("immortal"), record=name, frames=20, seed=0)
    assert frames_in("-bird.MP4") == 20
    with Image.open("a:b.gif") as gif:
        first = gif.convert("RGB")
        gif.seek(19)
        assert gif.n_frames == 20
        assert ImageChops.difference(first, gif.convert("RGB")).getbbox()


def test_a_recording_of_listed_gaps_runs_to_their_end():
    watch(champion_file("printed"), record="death.mp4", gaps=[25, 25])
    assert frames_in("death.mp4") == 77 + ENDING_FRAMES + 1


@pytest.mark.parametrize(("name", "message"), [("a.avi", ".gif or .mp4"), ("no/a.gif", "folder")])
def test_a_bad_recording_name_is_refused(name, message):
    with pytest.raises(InputError, match=message):
        watch(record=name)


def test_a_larger_window_is_drawn_larger_and_f_fills_the_screen(at_each_picture):
    show, sizes, keys = solo(), [], [pygame.K_f, pygame.K_ESCAPE, pygame.K_q, pygame.K_q]
    at_each_picture(
        lambda: (sizes.append(pygame.display.get_surface().get_size()), press(keys.pop(0)))
    )
    with open_window() as window:
        window.play(show)
        assert sizes[:3] == [show.size, pygame.display.get_desktop_sizes()[0], show.size]
    show.draw(pygame.Surface((1920, 1280)))
    assert (show.stage.surface.get_size(), show.panel.surface.get_width()) == ((720, 1280), 1200)


def test_a_watched_run_is_saved_and_then_stays_on_its_champion(monkeypatch):
    shown = []

    def show_once(_, show):
        show.step()
        show.draw(pygame.Surface(show.size))
        shown.append((show, Path("run/fitness.png").exists()))

    monkeypatch.setattr(Window, "play", show_once)
    run = train("tutorial", seed=0, generations=2, watch=True, out="run")
    last, was_saved = shown[-1]
    assert (len(shown), was_saved, last.champion, last.history) == (3, True, run.best, run.history)
