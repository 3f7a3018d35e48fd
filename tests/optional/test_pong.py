import pygame
import pytest

from harness import InputError, ablate, evaluate, prove, report, watch
from harness.core.art import Art
from harness.core.rollouts import outcomes_of
from harness.optimisers.genomes import network_of
from harness.optional.pong import fitness, rules
from harness.optional.pong.game import Pong
from harness.optional.pong.match import Match, Outcome
from harness.optional.pong.rules import Ball, Table
from harness.optional.pong.sensors import SENSORS, quantities
from harness.runs.champion import Champion
from harness.views.window.courses import unseen_courses
from harness.views.window.display import open_window
from harness.views.window.solo import Solo
from tests.support import mutated_genomes, neat_config, quick_run, recording_in, results_of

TABLE = Table(radius=30, half_paddle=75, opponent_speed=2, rally_cap=200, serve_cap=12)
FACE, SERVE = 1366 - 68 - 30, (3.0, 1.0)
STILL, FOLLOWER, INTERCEPTOR = (Champion(*player[1:3]) for player in Pong(sensors=()).baselines())


def after(ball, table=TABLE, **changes):
    return rules.step(rules.start(SERVE)._replace(ball=ball, **changes), 0, 0, table, SERVE)


def test_the_ball_bounces_off_walls_and_paddles_without_spin():
    assert after(Ball(600, 32, 3, -5)).ball == (603, 33, 3, 5)
    assert after(Ball(600, 737, 3, 5)).ball == (603, 734, 3, -5)
    returned = after(Ball(FACE - 1, 384 + 104, 4, 1))
    assert (returned.ball, returned.hits) == ((FACE - 3, 489, -4, 1), 1)
    assert after(Ball(99, 384, -4, 1)).ball == (101, 385, 4, 1)


def test_a_miss_is_counted_once_and_scores_at_the_wall():
    state = after(Ball(FACE - 1, 384 + 105, 4, 1))
    assert (state.misses, state.miss_distance, state.opponent_score) == (1, 106, 0)
    while not state.serves:
        state = rules.step(state, 10, 0, TABLE, SERVE)
    assert (state.hits, state.misses, state.opponent_score) == (0, 1, 1)
    assert state.ball == (683, 384, *SERVE)


def test_every_fifth_hit_speeds_the_ball_up_and_a_long_rally_is_void():
    assert after(Ball(FACE - 1, 384, 4, -2), rally=4).ball[2:] == (-5, -3)
    assert after(Ball(FACE - 1, 384, 4, -2), rally=5).ball[2:] == (-4, -2)
    void = after(Ball(FACE - 1, 384, 4, -2), rally=199)
    assert (void.serves, void.score, void.opponent_score, void.rally) == (1, 0, 0, 0)


def test_the_dead_zone_and_the_opponents_speed():
    assert [rules.paddle_move(output) for output in (0.5, -0.5, 0.75, -1, 9)] == [
        0,
        0,
        7.5,
        -10,
        10,
    ]
    episode = STILL.game.start(Match(difficulty=3, serve=(2, 20)))
    for _ in range(3):
        episode.act([0])
    assert episode.state.opponent == 384 + 2 * 6


def test_serves_and_endless_matches_are_capped():
    vx, vy = Match(seed=0, serve_cap=1000).serves().T
    assert (vx.min(), vx.max(), vy.min(), vy.max()) == pytest.approx((1, 5, -5, 5), abs=0.05)
    assert Match(seed=0, towards="either").serves()[:, 0].min() < 0
    [outcome] = evaluate(STILL, serve=[5, 0], difficulty=10, rally_cap=4).episodes
    assert (outcome.hits, outcome.score, outcome.won) == (2 * 12, 0, False)


def test_landing_is_where_the_ball_arrives():
    state = rules.start((2.0, -9.0))
    foretold = quantities(state, TABLE, True)[-1]
    while not state.hits + state.misses:
        state = rules.step(state, 0, 0, TABLE, SERVE)
    assert foretold == pytest.approx(state.ball.y, abs=9)


@pytest.mark.parametrize("predicts", [False, True])
def test_compiled_play_equals_frame_by_frame_play(predicts):
    game = Pong(sensors=[*SENSORS], predicts=predicts, ball=20)
    config = neat_config(
        name="pong-trial-1",
        sensors=[*SENSORS],
        num_inputs=7,
        predicts=predicts,
        num_outputs=1 + 2 * predicts,
    )
    matches = [Match(seed=1, boost=9, towards="either"), Match(serve=(20, 7), rally_cap=6)]
    for genome in mutated_genomes(config, 0, 6)[:8]:
        network = network_of(genome, config)
        assert outcomes_of(game, matches, network) == outcomes_of(game, matches, network.__call__)


@pytest.mark.parametrize("frames", [40, 10_000])
@pytest.mark.parametrize("scenery", [False, True])
def test_the_compiled_trajectory_equals_the_stepped_one(frames, scenery):
    quick, stepped = (FOLLOWER.game.start(Match(seed=0, boost=20)) for _ in range(2))
    art = FOLLOWER.game.art()
    rows = Art.trajectory(art, FOLLOWER.game, stepped, FOLLOWER.policy, frames, scenery)
    assert art.trajectory(FOLLOWER.game, quick, FOLLOWER.policy, frames, scenery).tolist() == rows
    assert (quick.outcome(), quick.over) == (stepped.outcome(), frames > 40)


def test_only_the_interceptor_wins_at_difficulty_ten():
    still, follower, interceptor = (
        evaluate(player, episodes=10, difficulty=10).summary
        for player in (STILL, FOLLOWER, INTERCEPTOR)
    )
    assert (still["paddle_travel"], still["hit_rate"] < 0.4) == (0, True)
    assert (follower["win_rate_10"], follower["hit_rate"]) == (0, pytest.approx(0.97, abs=0.02))
    assert (interceptor["win_rate_10"], interceptor["hit_rate"]) == (1, 1)


def test_the_fitness_functions_by_hand():
    blank = Outcome(*[0] * len(Outcome._fields))
    played = blank._replace(hits=6, misses=2, score=3, paddle_travel=1, ball_travel=5)
    assert fitness.trial_1(played) == 0.75
    assert fitness.trial_2(played) == pytest.approx(0.75 + 0.8 / 16)
    assert fitness.trial_2(played._replace(hits=2)) == 0.5
    assert fitness.trial_3(played) == pytest.approx(3.8)
    assert fitness.trial_4(played) == pytest.approx(4.3)
    assert fitness.trial_4(played._replace(prediction_error=1)) < fitness.trial_4(played)
    assert fitness.trial_6(played._replace(wall_frames=10**6)) == pytest.approx(4.2)
    missed = blank._replace(hits=1, misses=1, died=True, miss_distance=192, off_centre=96)
    assert fitness.minimal(missed) == pytest.approx(1 / 3 - 0.02)
    assert fitness.centred(missed) == 0.25


def test_the_usual_commands_work():
    short = {"scenarios": [{"boost": 9, "serve_cap": 1, "rally_cap": 3}], "pop_size": 10}
    quick_run("whole", "pong-trial-6", generations=4, **short)
    for generations in (2, 4):
        quick_run("steps", "pong-trial-6", resume=True, generations=generations, **short)
    assert results_of("steps") == results_of("whole")
    summary = evaluate("whole", episodes=1).summary
    assert {"hit_rate", "paddle_travel", *(f"win_rate_{n}" for n in range(1, 11))} <= set(summary)
    assert recording_in(report("whole"))["playing"] == "matches still on"
    watch("whole", record="pong.mp4", frames=2)
    study = ablate("pong-minimal", grid={"generations": [2]}, seeds=1, proofs=1, out="study")
    assert study.rows[0]["verdict"] == "not provable"
    with pytest.raises(InputError, match="prove does not apply"):
        prove("whole")
    with pytest.raises(InputError, match="unknown option 'gaps'"):
        evaluate("whole", gaps=[25])


def test_a_person_takes_the_opponents_paddle(monkeypatch):
    show = Solo(FOLLOWER, unseen_courses(FOLLOWER.game, {"serve": (2, 5)}, 0), "fast")
    held = {pygame.K_DOWN: False}
    monkeypatch.setattr(pygame.key, "get_pressed", lambda: held)
    with open_window() as window:
        for frames, up in ((2, False), (5, True), (7, False)):
            held[pygame.K_UP] = up
            window.play(show, frames)
    assert show.episode.state.opponent == 384 + 5 - 3 * 10
