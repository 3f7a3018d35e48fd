import pickle
import subprocess
import sys
import warnings
from copy import deepcopy

import gymnasium
import numpy as np
import pygame
import pytest
from gymnasium.utils.env_checker import check_env

import harness.gym  # noqa: F401
from harness.games.flappy.flight import Flight
from harness.games.flappy.sensors import SENSORS
from harness.optional.environment.silhouette import silhouette
from tests.support import reference, traces


def make(**arguments):
    return gymnasium.make("FlappyNeat-v0", **arguments)


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"sensors": [*SENSORS, "abs(offset) / speed"], "course": "stock"},
        {"pixels": True},
        {"render_mode": "rgb_array"},
    ],
)
def test_it_passes_gymnasiums_checker_without_warnings(arguments):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        check_env(make(**arguments).unwrapped)
    assert [str(warning.message) for warning in caught] == []


@pytest.mark.parametrize("course", ["authors", "stock"])
def test_info_follows_the_traces_and_observations_stay_in_their_space(course):
    for trace in traces(course)[::3]:
        environment = make(
            course=course,
            opening=trace["opening"],
            sensors=[*SENSORS, "abs(offset) * min(speed, -height)"],
        )
        environment.reset(options={"gaps": trace["gaps"]})
        for frame, flap in enumerate(trace["flap"]):
            observation, _, terminated, _, info = environment.step(flap)
            assert observation in environment.observation_space
            assert info == {key: trace[key][frame] for key in info}
        assert (len(info), terminated) == (5, trace["died"])


@pytest.mark.parametrize(("options", "frames"), [(None, 168), ({"gaps": [25, 185, 25]}, 180)])
def test_a_cap_or_the_last_gap_truncates_and_rewards_add_up(options, frames):
    bird = reference("immortal")
    environment = make(sensors=bird.game.sensors, pipes=3, rewards={"alive": 1, "point": 1000})
    (observation, _), brain = environment.reset(seed=0, options=options), bird.policy
    total, terminated, truncated = 0, False, False
    while not (terminated or truncated):
        flap = int(brain(observation)[0] >= bird.game.threshold)
        observation, reward, terminated, truncated, _ = environment.step(flap)
        total += reward
    assert (terminated, total) == (False, 3000 + frames)


def test_death_terminates_with_the_crash_reward():
    environment = make(rewards={"crash": -7})
    environment.reset(seed=0)
    while not (result := environment.step(0))[2]:
        pass
    assert result[1:4] == (-7, True, False)


def test_the_picture_places_the_bird_within_a_pixel_and_is_the_same_on_ple(engine):
    game, flight = reference("immortal").game, Flight(gaps=(60, 150))
    episode, other = game.start(flight), game.start(flight, engine)
    for frame in range(60):
        if frame == 5:
            bird = silhouette(episode, 42)[:, :20].sum(axis=1)
            centre = np.average(np.arange(42) + 0.5, weights=bird) * 404.48 / 42
            assert centre == pytest.approx(episode.sight.y + 12, abs=1)
        episode.play(frame % 15 == 0)
        other.play(frame % 15 == 0)
    assert 128 in silhouette(episode, 42)
    assert np.array_equal(silhouette(episode, 42), silhouette(other, 42))


def test_human_rendering_opens_a_window_and_close_shuts_it():
    environment = make(render_mode="human")
    environment.reset(seed=0)
    environment.step(1)
    assert pygame.display.get_surface().get_size() == (288, 512)
    environment.close()
    assert not pygame.display.get_init()


def test_without_the_extra_it_says_what_to_install():
    code = "import sys; sys.modules['gymnasium'] = None; import harness.gym"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert 'pip install "flappy-neat[gym]"' in result.stderr


@pytest.mark.parametrize("copy", [deepcopy, lambda value: pickle.loads(pickle.dumps(value))])
def test_a_copy_in_mid_game_goes_on_as_the_original_does(copy):
    environment = make(render_mode="rgb_array", opening=300)
    environment.reset(seed=0)
    environment.render()
    twin = copy(environment)
    first, second = (
        [copy.step(n % 19 == 0)[1:] for n in range(300)] for copy in (environment, twin)
    )
    assert first == second
    assert len({info["gap_top"] for *_, info in first}) > 1
    assert np.array_equal(twin.render(), environment.render())
