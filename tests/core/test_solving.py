"""What it means to solve a Gymnasium game, and what it costs to find out."""

import shutil
from pathlib import Path
from statistics import fmean

import pytest

from harness import InputError, ablate, evaluate, report, train, tune
from harness.config.shipped import NEAT_CONFIGS
from harness.core.holdout import Holdout, validation_draws
from harness.core.rollouts import has_chance, outcomes_of
from harness.optional.gymnasium.episode import PassMark, Reset
from tests.support import DATA, command, experiment, results_of, rows, write

COUNTED = """
from catch import *
class Counted({base}):
    def step(self, action):
        with open("steps", "a") as file:
            file.write(".")
        return super().step(action)
"""
LATE_CHANCE = """
from catch import *
class Late(NoChance):
    def step(self, action):
        self.t += 1
        seen = self.see() + (self.np_random.random() if self.t > 200 else 0)
        return seen, float(seen[0]), self.t == 205, False, {}
"""


@pytest.fixture(autouse=True)
def _the_games():
    shutil.copytree(DATA / "faults" / "games", ".", dirs_exist_ok=True)


def run(env, settings=(), **options):
    settings = {"env": env, "pop_size": 20, **dict(settings)}
    return train("gymnasium", settings=settings, **{"seed": 0, "figures": False, **options})


def test_three_lucky_episodes_do_not_solve():
    lake = run("FrozenLake-v1", {"pop_size": 200}, generations=8, seed=2)
    assert max(record.best_score for record in lake.history) == 1
    assert lake.unseen_score < 0.5
    assert lake.solved_generation is None


def test_the_mark_is_met_by_a_mean_over_a_hundred_episodes_of_its_own():
    found = run("catch.py:Catch", {"solved_at": 7}, generations=6)
    episodes, _ = found.experiment.mean_goal
    outcomes = outcomes_of(found.best.game, episodes, found.best.policy)
    mean = fmean(outcome.score for outcome in outcomes)
    assert found.solved_generation
    assert (len(episodes), mean >= 7, all(outcome.passed for outcome in outcomes)) == (
        100,
        True,
        False,
    )
    others = Holdout(found.best.game, episodes=999).scenarios() + validation_draws([Reset()], 999)
    assert not {episode.seed for episode in episodes} & {other.seed for other in others}
    assert "a mean return of at least 7 over 100 whole episodes" in report(found).read_text()


@pytest.mark.parametrize(("mark", "solved"), [(10, 1), (10.001, None)])
def test_a_mean_that_equals_the_mark_solves(mark, solved):
    found = run("catch.py:BareNumber", {"solved_at": mark, "pop_size": 60}, generations=1)
    assert found.solved_generation == solved
    assert evaluate(found).summary["passed"] == (20 if solved else 0)


@pytest.mark.parametrize(
    ("env", "settings"),
    [
        ("Acrobot-v1", {"scenarios": [{"steps": 20}]}),
        ("MountainCar-v0", {"env_options.max_episode_steps": 20}),
    ],
)
def test_an_episode_that_is_cut_short_passes_nothing_for_free(env, settings):
    seen = []
    settings = {"stop_when_passing": 2, "pop_size": 4, **settings}
    found = run(
        env,
        settings,
        generations=2,
        on_generation=lambda generation, _: seen.extend(generation.ranked),
    )
    assert (found.solved_generation, found.ended) == (None, "ran all 2 generations")
    assert not any(network.passed for network in seen)


def test_passing_does_not_end_a_run_that_has_not_solved():
    settings = {"solved_at": 9, "stop_when_passing": 1, "scenarios": [{}]}
    found = run("catch.py:Catch", settings, seed=4)
    assert found.history[0].best_score >= 9
    assert found.solved_generation == found.generations > 1
    assert evaluate(found, episodes=200).mean_score > 8.5


def test_a_goal_of_ones_own_is_passed_as_before():
    found = run("catch.py:Catch", {"solved_at": 9, "goal": [{"seed": 1}]}, generations=1, seed=1)
    assert found.solved_generation == 1


def ini_with_threshold(name, threshold, elitism=2):
    dropped = (
        "no_fitness_termination",
        "fitness_threshold",
        "elitism",
        "num_inputs",
        "num_outputs",
    )
    lines = (NEAT_CONFIGS / "gymnasium.ini").read_text().splitlines()
    text = "\n".join(line for line in lines if not line.startswith(dropped))
    text = text.replace("[NEAT]", f"[NEAT]\nfitness_threshold = {threshold}")
    return str(
        write(
            name,
            f"{text}\n".replace(
                "[DefaultReproduction]", f"[DefaultReproduction]\nelitism = {elitism}"
            ),
        )
    )


def test_in_a_study_the_budget_ends_a_run_unless_the_threshold_is_the_question():
    low = ini_with_threshold("low.ini", 1)
    small = {"env": "catch.py:Catch", "pop_size": 5, "generations": 3}

    def generations(*files, **more):
        study = ablate(*files, grid=small | more, seeds=1)
        is_said = "the budget ends a run" in (study.folder / "summary.md").read_text()
        return [row["generations"] for row in study.rows], is_said

    assert generations(low) == ([3], True)
    assert generations(low, ini_with_threshold("other.ini", 99, elitism=1)) == ([3, 3], True)
    assert generations(low, ini_with_threshold("high.ini", 99)) == ([1, 3], False)
    assert generations(low, fitness_threshold=1) == ([1], False)
    tuning = tune(
        low, space=small | {"elitism": "1..2"}, trials=1, seeds="9..9", confirm=1, out="t"
    )
    assert [row["generations"] for row in tuning.rows] == [3, 3]
    assert "no_fitness_termination = False" in Path("t/tuned.ini").read_text()


def test_an_ini_with_an_env_is_run_on_it_and_gets_its_shape():
    words = [ini_with_threshold("my.ini", 99), "--set", "env=catch.py:Catch", "--generations", 1]
    assert command("train", *words, "--out", "run").returncode == 0
    assert "num_inputs = 2\nnum_outputs = 3" in Path("run/neat.ini").read_text()


def test_a_generator_that_is_made_once_is_refused_with_the_remedy():
    with pytest.raises(InputError, match=r"do not follow the seed.*self\.np_random"):
        run("catch.py:OwnGenerator", {"solved_at": 10})


def steps_really_played(base, **settings):
    """By the game's own count, from the end of generation 1 to that of generation 4."""
    write("counted.py", COUNTED.format(base=base))
    counts = []

    def count(*_):
        counts.append(Path("steps").stat().st_size)

    options = {"generations": 4, "save": False, "jobs": 1, "on_generation": count}
    found = run("counted.py:Counted", settings, **options)
    assert found.history[-1].steps - found.history[0].steps == counts[-1] - counts[0]
    return found


@pytest.mark.parametrize(
    "settings",
    [{}, {"champion": "validation"}, {"scenarios": [{"seed": 1}]}, {"goal": [{"seed": 2}]}],
)
def test_steps_are_those_really_played_and_resume_exactly(settings):
    settings = {"solved_at": 8, **settings}
    steps_really_played("Catch", **settings)
    run("catch.py:Catch", settings, generations=6, out="whole")
    for generations in (3, 6):
        run("catch.py:Catch", settings, generations=generations, out="parts", resume=True)
    assert results_of("parts") == results_of("whole")


def test_a_network_is_validated_once_and_only_while_it_can_win():
    found = run("catch.py:BareNumber", {"pop_size": 60, "solved_at": 10}, generations=4)
    first, *later = (record.steps - record.frames for record in found.history)
    assert first == (30 + 100) * 10
    assert 0 <= later[-1] - first <= 3 * 6 * 10
    assert [record.validation_score for record in found.history] == [10] * 4


def test_a_game_without_chance_is_played_once_and_nothing_is_unseen():
    found = steps_really_played("NoChance", solved_at=10)
    last, before = found.history[-1], found.history[-2]
    assert last.steps - before.steps <= (last.population + 5) * 10
    assert len(evaluate(found.best).episodes) == 1
    grid = {"env": "catch.py:NoChance", "pop_size": [4, 5], "generations": 1}
    study = ablate("gymnasium", grid=grid, seeds=1)
    for text in (str(found.table()), (study.folder / "summary.md").read_text()):
        assert "unseen" not in text.lower()


def test_chance_that_no_trial_reaches_is_still_played():
    found = run(f"{write('late.py', LATE_CHANCE)}:Late", {"pop_size": 4}, generations=1)
    assert not has_chance(found.best.game)
    assert len({outcome.score for outcome in evaluate(found).episodes}) == 20


def test_a_study_takes_steps_as_its_measure_and_draws_the_validation_score():
    grid = {"env": "catch.py:Catch", "solved_at": 7, "pop_size": [20, 30], "generations": 5}
    study = ablate("gymnasium", grid=grid, measure="steps_to_solve", seeds=1)
    history = rows(study.results[0].folders[0] / "history.csv")
    solved = next(row for row in history if row["solvers"] != "0")
    assert study.arms[0].measures["steps_to_solve"].value == int(solved["steps"])
    [axes] = study.figures()["validation-score"].axes
    times, scores = axes.lines[0].get_data()
    assert axes.get_xlabel().startswith("Steps played")
    assert times[-1] >= int(history[-1]["steps"])
    assert scores[-1] == pytest.approx(float(history[-1]["validation_score"]))


def test_a_wrapper_has_the_limit_and_the_threshold_of_what_it_wraps():
    game = experiment("gymnasium", env="catch.py:Longer").game
    assert (game.interface.steps, game.pass_mark) == (3000, PassMark(-110, steps=3000))


def test_a_limit_in_frames_is_the_games_own_and_a_missing_one_is_said():
    endless = """
from catch import *
class Endless(Catch):
    def __init__(self, max_num_frames_per_episode=None): pass
    def step(self, action): return self.see(), 1, False, False, {}
gymnasium.register("Atari-v0", Endless, kwargs={"max_num_frames_per_episode": 1500})
"""
    write("endless.py", endless)
    for env, steps, notes in (("endless:Atari-v0", 1500, 0), ("endless.py:Endless", 1000, 1)):
        found = run(env, {"pop_size": 2, "scenarios": [{"seed": 0}]}, generations=1)
        assert (found.unseen_score, len(found.notes)) == (steps, notes)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("episodes", "noise"), [(1, 0), (12, 0.01)])
def test_a_rare_reward_is_not_given_up_on(episodes, noise, seed):
    jackpot = f"""
from catch import *
class Jackpot(Catch):
    def step(self, action):
        luck = self.np_random.random()
        return self.see(), 100 * (luck < 1 / 8) + {noise} * luck, True, False, {{}}
"""
    settings = {"solved_at": 3, "pop_size": 2, "scenarios": [{}] * episodes}
    found = run(f"{write('jackpot.py', jackpot)}:Jackpot", settings, generations=1, seed=seed)
    assert found.solved_generation == 1
