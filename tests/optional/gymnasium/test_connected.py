import json
import random
import re
import shlex
import shutil
import threading
import time
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import gymnasium
import numpy as np
import pygame
import pytest

from harness import InputError, ablate, evaluate, export, report, train, tune, watch
from harness.runs.formats import read_history
from harness.training.parallel import SharedPlay
from harness.workers import Workers
from tests.support import DOCS, become_someone_else, cli, command, results_of, run_page, write

WALK = Path(__file__).with_name("walk.py").read_text()
SMALL = {"pop_size": 8, "validation_draws": 1, "scenarios": [{"steps": 20}]}
SHORT = {"env_options.max_episode_steps": 20}


@pytest.fixture(autouse=True)
def _the_game():
    write("lab/walk.py", WALK)


def walk(settings=(), **options):
    settings = {**SMALL, **SHORT, "env": "lab/walk.py:Walk", **dict(settings)}
    return train("gymnasium", settings=settings, **{"seed": 0, "generations": 3, **options})


@pytest.mark.parametrize("options", [{}, {"actions": "box"}, {"fault": "leak"}])
def test_the_global_generators_repeat_and_are_left_alone(options):
    settings = {f"env_options.{key}": value for key, value in options.items()}
    random.seed(1)
    np.random.seed(1)
    before = (random.getstate(), np.random.get_state()[1].tobytes())
    run = walk(settings, generations=4, out="whole")
    assert (random.getstate(), np.random.get_state()[1].tobytes()) == before
    assert run.sensors == ["goal", "my_place"]
    walk(settings, generations=2, out="steps")
    train(out="steps", resume=True, generations=4)
    assert results_of("steps") == results_of("whole")
    stepped = evaluate("whole", policy=run.best.policy.__call__, episodes=2)
    assert stepped.episodes == evaluate("whole", episodes=2).episodes


def test_chance_that_is_drawn_as_a_game_is_imported_and_made_repeats_too():
    drawing = WALK.replace("self.resets = 0", "self.resets = 0; self.shift = random.random()")
    drawing = drawing.replace("self.place = 0.0", "self.place = self.shift")
    write("lab/walk.py", drawing + "\nSTAR = random.random()")
    assert walk().generations == 3


def test_a_wrapper_around_a_registered_environment_is_a_game():
    wrapper = (
        "import gymnasium\n"
        "class Cheap(gymnasium.RewardWrapper):\n"
        "    def __init__(self):\n"
        "        super().__init__(gymnasium.make('CartPole-v1', render_mode='rgb_array'))\n"
        "    def reward(self, reward):\n"
        "        return reward / 2\n"
    )
    run = walk({"env": f"{write('cheap.py', wrapper)}:Cheap"})
    [outcome] = evaluate(run.best, episodes=1).episodes
    assert outcome.score == outcome.frames / 2
    watch(run.best, frames=1)


def test_a_box_is_reached_from_end_to_end():
    champion = walk({"env_options.actions": "box"}).best
    for output, move in ((-1, -3), (0, -1), (7, 1)):
        [outcome] = evaluate(champion, policy=lambda _, output=output: output, episodes=1).episodes
        assert outcome.trace.my_place[1] == move


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"env_options.fault": "clock"}, "does not repeat from its seed"),
        ({"env_options.fault": "raise"}, r"KeyError: 'oops' \(walk.py, line \d+\) in step 250"),
        ({"env_options.fault": "nan place"}, "NaN in an observation by step 250"),
        ({"env_options.fault": "nan reward"}, "a reward of nan"),
        ({"env_options.actions": "text"}, r"its actions are Text"),
        ({"env": "lab/walk.py:Wolk"}, "choose from: Walk"),
    ],
)
def test_a_faulty_game_gets_one_message(settings, message):
    with pytest.raises(InputError, match=message):
        walk({"scenarios": [{"steps": 260}], **settings}, out="run")
    assert not Path("run/run.json").exists()


def test_a_champion_plays_the_game_as_it_is_and_says_if_that_was_edited():
    walk(out="run")
    before = evaluate("run")
    assert (before.mean_score < 0, before.notes) == (True, [])
    write("lab/walk.py", WALK.replace("reward = -abs", "reward = +abs"))
    edited = json.loads(cli("evaluate", "--json").stdout)  # in a new process
    assert edited["mean_score"] == evaluate("run").mean_score > 0
    assert "has been edited" in edited["notes"][0]
    assert "has been edited" in command("watch", "--frames", 1).stderr
    assert "has been edited" in train(from_="run", generations=1).notes[0]
    for resume in (lambda: walk(out="run", resume=True), lambda: train(out="run", resume=True)):
        with pytest.raises(InputError, match=r"the code in walk\.py has changed"):
            resume()


def test_a_game_that_has_moved_is_asked_for_once():
    scores = evaluate(walk(out="run")).episodes
    Path("lab").rename("moved")
    with pytest.raises(InputError, match=r"no longer in \S*lab.*--set env=walk\.py:Walk"):
        evaluate("run")
    assert export("run", out="bird.py").exists()
    assert evaluate("run", env="moved/walk.py:Walk").episodes == scores
    assert evaluate("run").episodes == scores
    assert evaluate("run").notes == [f"This played the game in {Path('moved').resolve()}."]
    assert train(out="run", resume=True, generations=4).generations == 4


def test_files_of_one_name_are_two_games_even_if_only_their_data_differs():
    reading = WALK.replace("reward = -abs", "reward = float(open('pay').read()) * abs")
    for folder, pay in (("a", "-1"), ("b", "1")):
        write(f"{folder}/game.py", reading)
        write(f"{folder}/pay", pay)
        walk({"env": f"{folder}/game.py:Walk"}, generations=1, out=f"run-{folder}")
    assert evaluate("run-a").mean_score < 0 < evaluate("run-b").mean_score
    arms = "arms: [{set: {env: 'a/game.py:Walk'}}, {set: {env: 'b/game.py:Walk'}}]"
    with pytest.raises(InputError, match="play different games"):
        ablate(write("study.yaml", arms))
    Path("b").rename("c")
    with pytest.raises(InputError, match="no longer in"):
        evaluate("run-b")


def test_a_copy_of_a_project_is_told_that_its_champions_play_the_original(monkeypatch):
    walk(out="run")
    original = Path("lab").resolve()
    monkeypatch.chdir(shutil.copytree(".", Path.cwd().with_suffix(".copy")))
    assert evaluate("run").notes == [f"This played the game in {original}."]


@pytest.mark.parametrize("env", ["walk.py:Walk", "walk:Walk-v0"])
def test_someone_elses_folder_imports_nothing_until_its_game_is_named(env):
    marking = "\nopen('ran', 'w').close()\ngymnasium.register('Walk-v0', Walk)"
    write("walk.py", WALK + marking)
    walk({"env": env}, out="theirs")
    become_someone_else()
    Path("ran").unlink()
    for call in (
        lambda: evaluate("theirs"),
        lambda: watch("theirs", frames=1),
        lambda: train(out="theirs", resume=True),
        lambda: train(from_="theirs"),
        lambda: train(from_="theirs/champion.json"),
    ):
        with pytest.raises(InputError, match="code that you have not named"):
            call()
    assert "code that you have not named" in report("theirs").read_text()
    assert not Path("ran").exists()
    evaluate("theirs", env=env.replace("walk.py", "theirs/walk.py"))
    assert "<video" in report("theirs").read_text()
    assert train(out="theirs", resume=True, generations=4).generations == 4


@pytest.mark.parametrize("options", [{"from_": "theirs"}, {"out": "theirs", "resume": True}])
def test_a_file_that_someone_elses_run_extends_names_nothing(options):
    walk(out="theirs")
    become_someone_else()
    write("theirs/walk.py", WALK + f"\nopen({str(Path('ran').absolute())!r}, 'w').close()")
    write("theirs/base.yaml", "extends: gymnasium\nenv: walk.py:Walk")
    lines = Path("theirs/experiment.yaml").read_text().splitlines()
    kept = [line for line in lines if not line.startswith(("env:", "env_digest:"))]
    write("theirs/experiment.yaml", "\n".join([*kept, "extends: base.yaml"]))
    with pytest.raises(InputError, match="code that you have not named"):
        train(**options)
    assert not Path("ran").exists()


@pytest.mark.parametrize("env", ["walk.py:Box", "this:Walk-v0"])
def test_a_trusted_digest_serves_no_other_name(env):
    path = walk().champion
    write(path, path.read_text().replace("walk.py:Walk", env))
    with pytest.raises(InputError, match="code that you have not named"):
        evaluate(path)


def test_a_runs_file_repeats_it_beside_the_data_or_else_from_its_own_copy():
    write("lab/speed.txt", "1")
    write("lab/helper.py", "SPEED = open('speed.txt').read()")
    write("lab/walk.py", "import helper\n" + WALK)
    walk(out="run")
    assert sorted(path.name for path in Path("run").glob("*.py")) == ["helper.py", "walk.py"]
    assert not Path("run/speed.txt").exists()
    train("run/experiment.yaml", out="again")
    assert results_of("again") == results_of("run")
    write("lab/walk.py", WALK.replace("reward = -abs", "reward = +abs"))
    with pytest.raises(InputError, match=r"It runs in \S*run\. If its data is elsewhere"):
        train("run/experiment.yaml")
    Path("lab/speed.txt").rename("run/speed.txt")
    assert train("run/experiment.yaml").history == read_history(Path("run"))


def test_the_list_of_named_code_holds_no_code():
    walk()
    [listed] = [path for path in Path(".data").rglob("*") if path.is_file()]
    [entry] = map(json.loads, listed.read_text().splitlines())
    assert (entry["name"], entry["home"]) == ("walk.py:Walk", str(Path("lab").resolve()))
    assert len(listed.read_text()) < len(entry["home"]) + 100


def test_the_folder_that_a_command_is_given_in_is_never_imported_from():
    write("theirs.py", "open('ran', 'w').close()")
    gymnasium.register("Lazy-v0", entry_point="theirs:Game")
    with pytest.raises(InputError, match="No module named 'theirs'"):
        walk({"env": "Lazy-v0"})
    assert not Path("ran").exists()


def test_training_is_watched_in_a_whole_window_and_goes_on_after_it(monkeypatch):
    converting = "self.steps = 0; pygame.Surface((2, 2)).convert_alpha()"
    write("lab/walk.py", "import pygame\n" + WALK.replace("self.steps = 0", converting))
    sizes = []

    def look_and_close():
        sizes.append(pygame.display.get_surface().get_size())
        pygame.event.post(pygame.event.Event(pygame.QUIT))

    monkeypatch.setattr(pygame.display, "flip", look_and_close)
    assert walk(watch=True).history == walk().history
    assert min(sizes[0]) > 300


def test_a_global_that_changes_late_in_an_episode_is_found():
    leaking = WALK.replace("self.place = 0.0", "self.place = len(LONG_GAMES)")
    leaking = leaking.replace(
        "if self.steps == 250:", "if self.steps == 250 and not LONG_GAMES.append(1):"
    )
    write("lab/walk.py", "LONG_GAMES = []\n" + leaking)
    with pytest.raises(InputError, match="no longer repeats"):
        walk({"scenarios": [{"steps": 260}]})


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("reward, False, False, {}", "reward, False, {}", "step must return an observation"),
        ("self.observe(), reward,", "self.observe(), None,", "a number as the reward"),
        ("self, seed=None, options=None", "self", r"reset\(self, seed=None"),
        ("self.observe(), {}", "self.observe()", "return from reset: observation, {}"),
        ("self.action_space =", "self.actions =", "it has no action_space"),
        ("self.fault = fault", "self.fault = fault; self.action_names = 'ab'", "2 action_names"),
    ],
)
def test_a_wrappers_usual_mistakes_are_named(old, new, message):
    write("lab/walk.py", WALK.replace(old, new))
    with pytest.raises(InputError, match=message):
        walk()


def test_any_number_of_jobs_gives_one_history(workers, monkeypatch):
    shares = []
    call = Workers.call

    def noting(self, function, *arguments):
        answer = call(self, function, *arguments)
        if function.__module__ == "harness.training.parallel":
            shares.append(function.__name__)
        return answer

    def wait_for_a_worker(*_):
        deadline = time.monotonic() + 60
        while not shares:
            assert time.monotonic() < deadline
            time.sleep(0.05)

    def traced(outcome):
        return outcome.score + outcome.trace.goal[0]

    options = {"settings": {"pop_size": 40, "scenarios": [{"steps": 200}]}, "generations": 4}
    walk(out="one", jobs=1, **options)
    monkeypatch.setattr("harness.training.parallel.SLOW_EPISODE_SECONDS", 0)
    monkeypatch.setattr("harness.training.parallel.SECONDS_A_WORKER", 1e-6)
    monkeypatch.setattr(Workers, "call", noting)
    walk(out="three", jobs=3, on_generation=wait_for_a_worker, **options)
    assert len(shares) > 2  # more than each worker's sample
    assert results_of("three") == results_of("one")
    shares.clear()
    small = {"fitness": traced, "save": False, "settings": {"pop_size": 60}}
    assert (
        walk(jobs=2, on_generation=wait_for_a_worker, **small).history
        == walk(jobs=1, **small).history
    )


def test_a_study_and_a_tuning_carry_the_game_to_their_workers(workers, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(Path("another machine").absolute()))
    fixed = {"env": "lab/walk.py:Walk", "pop_size": 6, "generations": 2, **SHORT}
    study = ablate("gymnasium", grid=fixed | {"optimiser": ["neat", "cma"]}, seeds=1, jobs=1)
    assert [row["unseen_mean_score"] < 0 for row in study.rows] == [True, True]
    options = {"space": fixed | {"elitism": "1..3"}, "trials": 1, "seeds": "9..9", "confirm": 1}
    found = tune("gymnasium", jobs=1, **options)
    assert (found.tuner.objective.name, found.record.failures) == ("score", [])
    with pytest.raises(InputError, match="--objective score"):
        tune("gymnasium", objective="networks", **options)


def test_the_docs_game_reaches_the_window_and_an_ablation():
    run_page("guide/your-own-game.md")
    lines = (DOCS / "guide/your-own-game.md").read_text().splitlines()
    training, ablating = (shlex.split(line)[1:] for line in lines if " slalom.yaml " in line)
    trained = command(*training, "--set", "pop_size=30", "--generations", 3)
    assert re.search(r"Best fitness +27\.0000", trained.stdout), trained.stderr
    assert command("watch", "--frames", 3).returncode == 0
    ablated = command(*ablating, "--seeds", 1, "--set", "generations=1", "--test", "episodes=2")
    assert "They differ in sensors" in ablated.stdout, ablated.stderr


def test_only_a_slow_game_gets_workers_by_default(workers, monkeypatch):
    started = []
    monkeypatch.setattr("harness.commands.training.usable_cores", lambda: 3)
    monkeypatch.setattr(SharedPlay, "_feed", lambda *_: started.append(1))
    for seconds, expected in ((1e-5, 0), (0.1, 2)):
        clock = SimpleNamespace(perf_counter=count(0, seconds).__next__)
        monkeypatch.setattr("harness.training.parallel.time", clock)
        train(seed=0, generations=3, save=False)
        assert len(started) == expected


def test_a_worker_that_loads_other_data_plays_nothing(workers, monkeypatch):
    write("lab/pay", "1")
    reading = WALK.replace("reward = -abs", "reward = PAY * abs")
    write("lab/walk.py", "PAY = float(open('pay').read())\n" + reading)
    expected = walk(jobs=1, save=False).history
    has_ended = threading.Event()
    feed = SharedPlay._feed

    def edit_and_feed(*arguments):
        write("lab/pay", "-1")
        feed(*arguments)
        has_ended.set()

    def wait(*_):
        assert has_ended.wait(20)

    monkeypatch.setattr(SharedPlay, "_feed", edit_and_feed)
    monkeypatch.setattr("harness.training.parallel.SLOW_EPISODE_SECONDS", 0)
    monkeypatch.setattr("harness.training.parallel.SECONDS_A_WORKER", 1e-6)
    assert walk(jobs=2, save=False, on_generation=wait).history == expected
