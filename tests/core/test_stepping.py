from harness import evaluate, train
from harness.games.flappy.flight import Flight
from tests.support import reference


def test_an_outcome_counts_flaps_and_traces_its_frames(engine):
    bird = reference("immortal")
    [outcome] = evaluate(bird, gaps=[25, 185], engine=engine).episodes
    assert "trace" not in vars(outcome)
    episode, heights, flaps = bird.game.start(Flight(gaps=(25, 185), until="behind")), [], 0
    while not episode.over:
        heights.append(episode.sight.y)
        episode.play(flap := bird.policy(episode.readings)[0] >= bird.game.threshold)
        flaps += flap
    assert (outcome.flaps, outcome.trace.bird_y.tolist()) == (flaps, heights)
    assert (set(outcome.trace["gap_top"]), outcome.trace.score[-1]) == ({25, 185}, 2)


def test_pongs_outcomes_have_a_trace():
    run = train(
        "pong-minimal",
        fitness=lambda o: len(o.trace) - o.frames,
        generations=1,
        save=False,
        settings={"pop_size": 3, "scenarios": [{"serve_cap": 1, "boost": 20}]},
    )
    assert run.best_fitness == 0
