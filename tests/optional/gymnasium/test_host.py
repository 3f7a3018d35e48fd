"""Games as people write them, each playing in a worker."""

import os
import shutil
from importlib.metadata import version
from pathlib import Path
from types import SimpleNamespace

import gymnasium
import numpy as np
import psutil
import pytest
from PIL import Image

from harness import InputError, RunError, ablate, evaluate, train, watch
from harness.optional.gymnasium.episode import Reset
from harness.optional.gymnasium.pictures import shown_picture
from harness.runs.formats import read_run
from tests.support import DATA, cli, results_of, snapshot, write

SMALL = {"pop_size": 30, "validation_draws": 1}
OLD_GYM = "import gymnasium instead.*reset\\(self, seed=None.*return from reset.*return from step"


@pytest.fixture(autouse=True)
def _the_games():
    shutil.copytree(DATA / "faults" / "games", ".", dirs_exist_ok=True)


def catch(env, **options):
    options = {"seed": 0, "generations": 3, "figures": False} | options
    return train("gymnasium", settings={**SMALL, "env": env}, **options)


def variation(body, base="Catch"):
    source = f"import os, pygame\nfrom catch import *\nclass Mine({base}):\n{body}"
    return f"{write('mine.py', source)}:Mine"


HUMAN_ONLY = """
    metadata = {"render_modes": ["human"]}
    def __init__(self, render_mode=None):
        self.render_mode = render_mode
    def render(self):
        if self.render_mode == "human":
            super().render()
"""
RETURNS_A_SURFACE = """
    def render(self):
        super().render()
        return self.screen.subsurface(0, 0, 100, 80)
"""


@pytest.mark.parametrize(
    ("env", "size"),
    [
        ("catch.py:WindowInReset", (120, 80)),
        ("catch.py:FullScreen", (1024, 768)),
        ("catch.py:DrawsToWindow", (120, 80)),
        (HUMAN_ONLY, (120, 80)),
        (RETURNS_A_SURFACE, (100, 80)),
    ],
    ids=["reset", "full screen", "window", "human only", "surface"],
)
def test_a_game_that_draws_is_shown_at_its_own_size(env, size):
    champion = catch(env if ".py:" in env else variation(env, "WindowInReset"), generations=1).best
    assert champion.game.art().size == size
    champion.game.art().start(champion.game, Reset(seed=0))
    picture = champion.game.ask(shown_picture)
    assert (picture[70, 60].tolist(), picture[5, 5].tolist()) == ([255, 0, 0], [255, 255, 255])


@pytest.mark.parametrize(
    ("env", "message"),
    [("DrawingChangesPlay", "drawing it changes how it plays"), ("Catch", "needs a render")],
)
def test_a_game_that_cannot_be_shown_says_why(env, message, workers):
    with pytest.raises(InputError, match=message):
        watch(catch(f"catch.py:{env}", generations=1), frames=1)


def test_waits_return_at_once_and_say_that_they_took_their_time():
    waiting = """
    def step(self, action):
        pygame.time.delay(10**7), pygame.time.wait(10**7), pygame.event.wait()
        seen, _, *rest = super().step(action)
        return seen, pygame.time.Clock().tick(0.001), *rest
"""
    assert catch(variation(waiting), generations=1).best_fitness == 10 * 10**6


def test_a_bare_number_is_an_observation():
    assert catch("catch.py:BareNumber").best_fitness == 10


@pytest.mark.parametrize("env", ["package/game.py:Game", "package.game:Game"])
def test_a_game_in_a_package_trains_and_is_saved_whole(env):
    run = catch(env, out="run")
    assert run.history == catch("catch.py:Catch").history
    shutil.rmtree("package")
    assert train("run/experiment.yaml").history == run.history


@pytest.mark.parametrize(
    "loop", ["pygame.event.get()", "pygame.event.wait()", "pygame.time.delay(30)"]
)
def test_a_loop_with_no_guard_is_refused(loop):
    source = f"import pygame\npygame.init()\nwhile True:\n try: {loop}\n except Exception: pass"
    with pytest.raises(InputError, match=r"\(loop\.py, line 4\).*if __name__ == \"__main__\""):
        catch(f"{write('loop.py', source)}:Game")


@pytest.mark.parametrize("is_installed", [False, True])
def test_a_class_for_the_old_gym_is_told_every_edit_at_once(is_installed):
    stand_in = "from gymnasium import spaces\nclass Env: pass"
    write("gym.py", stand_in if is_installed else "raise ModuleNotFoundError(name='gym')")
    with pytest.raises(InputError, match=f"(?s){OLD_GYM}"):
        catch("old_gym.py:Count")


def test_a_champion_plays_after_its_sprite_is_repainted():
    for name in ("sky.bmp", "ball.bmp"):
        Image.new("RGB", (700, 700) if name == "sky.bmp" else (4, 4)).save(name)
    before = evaluate(catch("catch.py:BigAsset", out="run"))
    Image.new("RGB", (4, 4), "red").save("ball.bmp")
    after = evaluate("run")
    assert (after.episodes, after.notes) == (before.episodes, [])
    assert train(out="run", resume=True, generations=4).generations == 4


@pytest.mark.parametrize("seconds", [5, 0], ids=["replayed whole", "a long run"])
def test_a_file_that_is_first_read_late_cannot_change_between_resumes(seconds, monkeypatch):
    monkeypatch.setattr("harness.training.resuming.REPLAY_SECONDS", seconds)
    options = {"settings": {"env": "catch.py:LateFile", "pop_size": 6}, "seed": 2}
    history = train("gymnasium", generations=6, out="run", **options).history
    write("bonus.txt", "100")
    assert train("gymnasium", generations=1, **options).history == history[:1]
    before = snapshot("run")
    with pytest.raises(InputError, match="run does not repeat"):
        train(out="run", resume=True, generations=7)
    assert snapshot("run") == before
    write("bonus.txt", "1")
    train(out="run", resume=True, generations=7)
    train("gymnasium", generations=7, out="whole", **options)
    assert results_of("run") == results_of("whole")


def test_a_study_stops_if_the_games_data_changes_before_it_concludes():
    def edit(done, total):
        write("bonus.txt", "100" if done == total else "1")

    grid = {"env": "catch.py:LateFile", "generations": 3, **SMALL}
    with pytest.raises(InputError, match="does not repeat"):
        ablate("gymnasium", grid=grid, seeds=2, progress=edit, out="study")
    assert not Path("study/summary.md").exists()


def test_a_library_that_plays_otherwise_stops_a_resume_and_is_named(monkeypatch, workers):
    monkeypatch.syspath_prepend(Path("site-packages").absolute())
    write("site-packages/physics.py", "__version__ = '1.0'\nPLACE = 5")
    env = variation("    def place(self):\n        import physics\n        return physics.PLACE")
    versions = read_run(catch(env, out="run").run_dir).versions
    assert versions["physics"] == "1.0"
    assert [versions["gymnasium"], versions["pygame"]] == [version("gymnasium"), version("pygame")]
    write("site-packages/physics.py", "__version__ = '2.0.1'\nPLACE = -7")
    monkeypatch.setenv("AS_IN_A_NEW_COMMAND", "1")
    with pytest.raises(InputError, match=r"It ran with physics 1\.0; this is physics 2\.0\.1"):
        train(out="run", resume=True, generations=4)


def test_gymnasiums_own_games_are_checked_too(monkeypatch):
    train("cartpole", settings=SMALL, seed=0, generations=1, out="run")
    monkeypatch.setattr("gymnasium.envs.classic_control.utils.maybe_parse_reset_bounds", _tilted)
    with pytest.raises(InputError, match="does not repeat"):
        train(out="run", resume=True, generations=2)


def _tilted(*_):
    return 0.1, 0.2


def test_a_game_plays_in_its_own_process_and_folder_and_is_closed():
    noting = """
    def close(self):
        open("closed", "w").write(f"{os.getpid()} {os.environ['SDL_VIDEODRIVER']}")
"""
    Path("lab").mkdir()
    variation(noting)
    for name in ("mine.py", "catch.py"):
        shutil.move(name, "lab")
    settings = ["--set", "env=lab/mine.py:Mine", "--set", "generations=1", "--set", "pop_size=4"]
    result = cli("train", "gymnasium", *settings, env=os.environ | {"SDL_VIDEODRIVER": "x11"})
    assert result.returncode == 0, result.stderr
    process, driver = Path("lab/closed").read_text().split()
    assert (psutil.pid_exists(int(process)), driver) == (False, "dummy")


def test_a_game_that_crashes_its_process_gets_one_message_and_the_next_one_plays():
    with pytest.raises(RunError, match=r"mine\.py:Mine: its process died with status 7"):
        catch(variation("    def step(self, action): os._exit(7)"))
    assert catch(variation("    pass")).generations == 3


def test_arms_share_nothing_that_a_game_keeps_in_its_module():
    keeping = """
    first = []
    def __init__(self, pay):
        self.first.append(pay)
    def step(self, action):
        return self.see(), self.first[0], True, False, {}
"""
    grid = {"env": variation(keeping), "env_options.pay": [1, 2], "generations": 1, "pop_size": 4}
    study = ablate("gymnasium", grid=grid, seeds=2, jobs=1)
    assert [row["best_fitness"] for row in study.rows] == [1, 1, 2, 2]


def paying(reward):
    """A class as a notebook's cell makes it, which no other process can import."""

    class Mine(gymnasium.Env):
        observation_space = gymnasium.spaces.Box(-1, 1, (1,))
        action_space = gymnasium.spaces.Discrete(2)

        def reset(self, seed=None, options=None):
            return np.zeros(1, np.float32), {}

        def step(self, action):
            return np.zeros(1, np.float32), reward, True, False, {}

    return Mine


@pytest.mark.filterwarnings("ignore:.*Overriding environment")
def test_a_class_that_is_registered_again_is_the_one_that_plays(workers):
    for reward in (1.0, 100.0):
        gymnasium.register("Mine-v0", entry_point=paying(reward))
        assert catch("Mine-v0", generations=1).best_fitness == reward
    grid = {"env": "Mine-v0", "generations": 1, "pop_size": 4}
    assert ablate("gymnasium", grid=grid, seeds=1, jobs=1).rows[0]["best_fitness"] == 100


def test_the_class_itself_is_an_env():
    first, second = (catch(paying(reward), generations=1) for reward in (1.0, 100.0))
    assert (evaluate(first).mean_score, evaluate(second).mean_score) == (1, 100)
    assert evaluate(first, env=paying(5.0)).mean_score == 5
    assert "was given from Python; pass it again" in cli("evaluate", first.run_dir).stderr
    with pytest.raises(InputError, match="does not repeat"):
        catch(paying(2.0), out=first.run_dir, resume=True)
    assert catch(paying(1.0), out=first.run_dir, resume=True).generations == 3
    grid = {"env": paying(3.0), "generations": 1, "pop_size": [4, 5]}
    assert [row["best_fitness"] for row in ablate("gymnasium", grid=grid, seeds=1).rows] == [3, 3]
    grid = {"env": [paying(1.0), paying(2.0)], "generations": 1, "pop_size": 4}
    assert [row["best_fitness"] for row in ablate(grid=grid, seeds=1).rows] == [1, 2]


def test_a_class_that_is_given_is_left_as_it_was():
    names = {"Base": paying(0), "PAY": 1, "__name__": "__main__"}
    exec("class Mine(Base):\n def step(s, a): return [0], PAY, True, False, {}", names)
    for pay in (1, 7):
        names["PAY"] = pay
        assert catch(names["Mine"], generations=1).best_fitness == pay


def test_a_function_that_makes_an_environment_is_an_env_and_an_instance_is_not():
    assert catch(lambda: paying(2.0)(), generations=1).best_fitness == 2
    with pytest.raises(InputError, match="give its class"):
        catch(paying(2.0)())


ECHO = """
    action_space = {space}
    def step(self, action):
        assert self.action_space.contains(action)
        return self.see(), 0, True, False, {{"action": action, "me": self}}
"""


@pytest.mark.parametrize(
    ("space", "outputs", "action"),
    [
        ("MultiBinary(3)", [0.1, -0.1, 0], [1, 0, 1]),
        ("MultiBinary([2, 1])", [-1, 1], [[0], [1]]),
        ("MultiDiscrete([2, 3], start=[5, -1])", [9, 9, -3, -2, -2], [5, 0]),
    ],
)
def test_buttons_and_dials_get_their_actions(space, outputs, action):
    champion = catch(variation(ECHO.format(space=space)), generations=1).best
    [outcome] = evaluate(champion, policy=lambda _: outputs, episodes=1).episodes
    assert outcome.info["action"].tolist() == action
    assert "Mine" in outcome.info["me"]


def test_a_fitness_reads_the_last_steps_info():
    run = catch("catch.py:Catch", fitness=lambda outcome: -outcome.info["miss"])
    assert run.history[0].best_fitness == pytest.approx(run.history[0].best_score - 10)


def test_observations_with_a_sentence_in_them_get_one():
    mission = "    observation_space = gymnasium.spaces.Dict(mission=gymnasium.Space())"
    with pytest.raises(InputError, match=r"no fixed list of numbers.*Wrap it"):
        catch(variation(mission))


def test_a_recording_and_a_window_go_at_the_games_own_rate(monkeypatch):
    champion = catch(variation("    metadata = {'render_fps': 4}", "WindowInReset"), generations=1)
    watch(champion, record="slow.gif", frames=3)
    assert Image.open("slow.gif").info["duration"] == 250
    rates = []
    monkeypatch.setattr("pygame.time.Clock", lambda: SimpleNamespace(tick=rates.append))
    watch(champion, frames=2)
    assert rates == [4, 4]
