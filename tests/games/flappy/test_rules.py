import sys

import pytest

from harness import InputError, evaluate
from harness.core.rollouts import outcomes_of
from harness.games.flappy import fitness
from harness.games.flappy.flight import Flight, Outcome, Tops
from harness.games.flappy.game import Flappy
from harness.games.flappy.sensors import SENSORS
from harness.games.ple_patches import ple_patch
from harness.optimisers.genomes import network_of
from tests.support import (
    cli,
    experiment,
    mutated_genomes,
    neat_config,
    network_from,
    quick_run,
    reference,
    results_of,
    traces,
)


def scripted_network(flaps):
    """A recurrent chain that passes a pulse along and flaps on the listed frames."""
    chain = range(1, len(flaps) + 1)
    nodes = [(0, 0.0, 1.0, "identity", "sum")]
    nodes += [(node, float(node == 1), 1.0, "identity", "sum") for node in chain]
    connections = [((-1, 1), 0.0, True), *(((node, node + 1), 1.0, True) for node in chain[:-1])]
    connections += [((n, 0), float(flaps[n] - flaps[n - 1]), True) for n in chain[:-1]]
    nodes[0] = (0, float(flaps[0]), 1.0, "identity", "sum")
    return network_from(1, 1, nodes, connections, recurrent=True)


@pytest.mark.parametrize("course", ["authors", "stock"])
def test_every_frame_of_the_recorded_traces(course, engine):
    for trace in traces(course):
        game = Flappy(sensors=("offset",), course=course, opening=trace["opening"])
        episode, frames = game.start(Flight(gaps=trace["gaps"]), engine), []
        for flap in trace["flap"]:
            assert not episode.died
            episode.play(bool(flap))
            y, velocity, _, distance, top, _ = episode.sight
            frames.append((y, velocity, round(distance, 6), top, episode.score))
        columns = ("bird_y", "bird_velocity", "pipe_distance", "gap_top", "score")
        assert frames == list(zip(*(trace[name] for name in columns), strict=True))
        assert episode.died == trace["died"]


@pytest.mark.parametrize("course", ["authors", "stock"])
def test_the_compiled_loop_ends_where_the_fatal_traces_end(course):
    fatal = [trace for trace in traces(course) if trace["died"]]
    assert len(fatal) > 20
    for trace in fatal:
        game = Flappy(sensors=("offset",), course=course, opening=trace["opening"])
        [outcome] = outcomes_of(game, [Flight(gaps=trace["gaps"])], scripted_network(trace["flap"]))
        assert (outcome.frames, outcome.y, outcome.gap_top, outcome.score, outcome.died) == (
            len(trace["flap"]),
            *(trace[name][-1] for name in ("bird_y", "gap_top", "score")),
            True,
        )


@pytest.mark.parametrize(
    ("name", "expected"), [("authors-checkpoint", (167, 3, 0)), ("printed", (77, 1, 23))]
)
def test_reference_champions_on_the_papers_scenarios(name, expected, engine):
    champion = reference(name)
    outcomes = outcomes_of(champion.game, experiment().scenarios, champion.policy, engine)
    assert [(outcome.distance, outcome.score, outcome.delta_y) for outcome in outcomes] == [
        expected
    ] * 3


@pytest.mark.parametrize("feed_forward", [True, False])
def test_compiled_play_equals_frame_by_frame_play_with_every_sensor(feed_forward, engine):
    config = neat_config(sensors=list(SENSORS), num_inputs=len(SENSORS), feed_forward=feed_forward)
    game = Flappy(sensors=[*SENSORS], course="stock", opening=160)
    flights = [Flight(pipes=6, seed=1), Flight(gaps=(40, 90), until="behind"), Flight(gaps=(99,))]
    for genome in mutated_genomes(config, 1, 8):
        network = network_of(genome, config)
        stepped = outcomes_of(
            game, flights, network.__call__, engine
        )  # a function is never compiled
        assert outcomes_of(game, flights, network) == stepped


def test_a_long_flight_is_the_same_across_batches_of_tops():
    champion, flights = reference("immortal"), [Flight(pipes=2100, seed=5)]
    [outcome] = outcomes_of(champion.game, flights, champion.policy)
    assert outcome.score == 2100
    assert [outcome] == outcomes_of(champion.game, flights, champion.policy.__call__)


def test_random_tops_cover_the_whole_range():
    tops = Tops(Flight(pipes=1, seed=0), *Flappy(sensors=("offset",)).top_range).batch()
    assert (tops.min(), tops.max()) == (25, 192)


def test_listed_gaps_are_played_until_the_last_is_behind(engine):
    champion = reference("immortal")
    [lived] = evaluate(champion, gaps=[25, 185, 25], engine=engine).episodes
    [killed] = evaluate(champion, gaps=[53, 162], course="stock", engine=engine).episodes
    assert (lived.died, lived.score, lived.frames) == (False, 3, 180)
    assert (killed.died, killed.score) == (True, 1)


def test_fitness_functions_by_hand():
    died = Outcome(score=1, frames=78, died=True, pipes=3, y=107, gap_top=25, opening=100)
    assert fitness.paper(died) == pytest.approx(78 / 195 + 1 / 3 - 0.08 * 32 / 512)
    assert fitness.authors_code(died) == pytest.approx(78 / 195 + 1 / 3 - 0.08 * 132 / 512)
    perfect = died._replace(score=3, frames=168, died=False)
    assert fitness.paper(perfect) == fitness.authors_code(perfect) == pytest.approx(1.8564, 1e-4)
    assert 1 < fitness.pipes(died) < fitness.pipes(died._replace(frames=10**6)) < 2


@pytest.mark.parametrize(("name", "generations"), [("paper", 15), ("endless", 1)])
def test_one_seed_gives_the_same_bytes_on_both_engines(real_ple, name, generations):
    for engine in ("fast", "ple"):
        quick_run(engine, name, engine=engine, generations=generations)
    assert results_of("fast") == results_of("ple")


def test_ple_starts_without_chatter(real_ple):
    quick_run("run")
    result = cli("evaluate", "run", "--engine", "ple", "--gaps", "25", "--json")
    assert (result.returncode, result.stderr, result.stdout[:1]) == (0, "", "{")


def test_a_missing_ple_is_explained(monkeypatch):
    monkeypatch.delenv("PLE_PATH", raising=False)
    monkeypatch.setitem(sys.modules, "ple", None)
    with pytest.raises(InputError, match=r"github\.com/ntasfi.*PLE_PATH"):
        ple_patch.__wrapped__("flappy_bird")
    monkeypatch.setenv("PLE_PATH", "nowhere")
    with pytest.raises(InputError, match="not a checkout"):
        ple_patch.__wrapped__("flappy_bird")
