"""Other gravities and flaps, and networks that flap by another rule."""

import random

import gymnasium
import numpy as np
import pytest

import harness.gym  # noqa: F401
from harness import Champion, InputError, ablate, evaluate, prove, train
from harness.games.flappy.flight import Flight
from harness.games.flappy.rules import NOTHING, start, step
from harness.games.flappy.search import Cells, cell_of, state_in
from tests.support import DATA, cli_json, command, network_from, reference, results_of

PHYSICS = [(1, 6), (2, 9), (2, 14), (3, 18), (10, 30), (4, 2)]


WIRING = {"sensors": ["bird_y", "gap_bottom"], "course": "stock"}


LOW = DATA / "faults" / "low.json"


ARGMAX = DATA / "faults" / "argmax.json"


def birds(gravity, flap_power, count=6):
    """Seeded perceptrons that flap at some height above the gap's bottom."""
    generator = random.Random(100 * gravity + flap_power)
    game = reference("immortal").game.changed(
        {"sensors": ["bird_y - gap_bottom", "bird_velocity"], "threshold": 0, "opening": 170}
        | {"gravity": gravity, "flap_power": flap_power, "tops": [60, 110]}
    )
    for _ in range(count):
        output = (0, generator.uniform(30, 90), 1.0, "identity", "sum")
        links = [((-1, 0), 1.0, True), ((-2, 0), generator.uniform(0, 2), True)]
        yield Champion(game, network_from(2, 1, [output], links))


def test_the_keys_move_the_bird_as_they_say():
    game = reference("immortal").game.changed({"gravity": 3, "flap_power": 12})
    episode = game.start(Flight(gaps=(100,)))
    speeds = []
    for _ in range(10):
        episode.play(False)
        speeds.append(episode.sight.velocity)
    assert speeds == [-9, -9, -6, -3, 0, 3, 6, 9, 12, 12]  # it starts with a flap


@pytest.mark.parametrize(("gravity", "flap_power"), PHYSICS)
def test_both_engines_agree(gravity, flap_power, real_ple):
    for bird in birds(gravity, flap_power, 2):
        options = {"episodes": 2, "pipes": 4}
        assert (
            evaluate(bird, **options).episodes == evaluate(bird, engine="ple", **options).episodes
        )


def test_verdicts_agree_with_play():
    verdicts = set()
    for bird in (bird for physics in PHYSICS for bird in birds(*physics)):
        proof = prove(bird)
        verdicts.add((bird.game.gravity > 1, proof.verdict))
        played = evaluate(bird, episodes=200 if proof.killer else 5, pipes=2000)
        if not proof.killer:
            assert played.summary["deaths"] == 0
            continue
        assert evaluate(bird, gaps=proof.killer).episodes[0].died
        if proof.expected_score is not None and proof.expected_score < 100:
            scores = [outcome.score for outcome in played.episodes]
            margin = 5 * np.std(scores) / np.sqrt(len(scores)) + 0.05
            assert abs(played.mean_score - proof.expected_score) <= margin
    assert {(True, "mortal"), (True, "immortal")} <= verdicts


@pytest.mark.parametrize(("gravity", "flap_power"), PHYSICS)
def test_the_provers_grid_has_a_cell_for_every_state_of_play(gravity, flap_power):
    course = next(birds(gravity, flap_power)).game.conditions.course
    grid = Cells.of(course)
    generator = random.Random(0)
    for _ in range(100):
        state = start(course, (60, 60, 60))
        chance = generator.random() / 2
        while state.hit == NOTHING:
            cell = cell_of(state, grid)
            again = state_in(cell, grid, state, 60)
            assert 0 <= cell < grid.total
            assert (again.y, again.velocity, again.thrusting) == state[:3]
            state = step(state, generator.random() < chance, course, 60)


def test_every_arm_is_tested_with_the_first_ones_physics():
    study = ablate(grid={"gravity": [1, 2], "generations": 1}, seeds=1, proofs=0)
    assert [row["gravity"] for row in study.rows] == [1, 2]
    assert study.tested_on["gravity"] == 1
    assert "own_game_mean_score" in study.rows[1]


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"pipe_speed": 5}, "its scoring depends on"), ({"gravity": 1.5}, "gravity.*integer")],
)
def test_other_physics_is_refused(settings, message):
    for call in (train, lambda **keys: evaluate(reference("immortal"), **keys)):
        with pytest.raises(InputError, match=message):
            call(settings=settings)


def test_a_low_output_and_the_larger_of_two_are_one_bird(engine):
    low = WIRING | {"threshold": 0.5, "flaps_on": "low"}
    larger = WIRING | {"flaps_on": "second"}
    options = {"episodes": 2, "pipes": 30, "engine": engine}
    assert (
        evaluate(LOW, settings=low, **options).episodes
        == evaluate(ARGMAX, settings=larger, **options).episodes
    )
    assert prove(LOW, settings=low).expected_score == prove(ARGMAX, settings=larger).expected_score
    assert 10 < prove(LOW, settings=low).expected_score < 25


def test_a_winner_that_is_read_the_wrong_way_is_told_so():
    options = ["--set", "sensors=[bird_y, gap_bottom]", "--course", "stock"]
    assert (
        "With --set flaps_on=low, it scores"
        in command("evaluate", LOW, *options, "--set", "threshold=0.5").stdout
    )
    assert "--set flaps_on=second" in command("evaluate", ARGMAX, *options).stderr
    [hint] = cli_json("evaluate", ARGMAX, *options, "--set", "flaps_on=first")["notes"]
    assert "flaps_on=second" in hint
    with pytest.raises(InputError, match=r"threshold has no effect"):
        evaluate(ARGMAX, settings=WIRING | {"flaps_on": "second", "threshold": 0.5})


def test_two_outputs_train_and_repeat_from_their_own_file():
    run = train(settings={"flaps_on": "first"}, seed=0, generations=3, out="run")
    assert Champion.load("run").policy.outputs == 2
    train("run/experiment.yaml", out="again")
    assert results_of("again") == results_of("run")
    with pytest.raises(InputError, match="need a network with 1 output;"):
        evaluate(run.best, flaps_on="low")


def test_evaluate_takes_any_policy_on_a_champions_game():
    bird = reference("immortal")
    same = evaluate(bird, policy=lambda values: bird.policy(values), pipes=5)
    assert same.episodes == evaluate(bird, pipes=5).episodes
    assert evaluate(bird, policy=lambda _: False).mean_score == 0
    with pytest.raises(InputError, match="the policy returned None"):
        evaluate(bird, policy=lambda _: None)


def make(**arguments):
    return gymnasium.make("FlappyNeat-v0", **arguments)


def test_levels_set_the_opening_and_the_heights():
    environment = make(level="easy")
    assert {environment.reset(seed=seed)[1]["gap_top"] for seed in range(5)} == {101}
    assert evaluate(reference("printed"), level="easy").game.opening == 160
    with pytest.raises(InputError, match="not both"):
        evaluate(reference("printed"), level="easy", opening=120)
