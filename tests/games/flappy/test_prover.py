import shlex
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from harness import InputError, evaluate, prove, report, train
from harness.core.rollouts import outcomes_of
from harness.games import bundled_champions
from harness.games.flappy.chain import Chain
from harness.games.flappy.flight import Flight
from harness.games.flappy.search import DIED, DIED_AFTER_POINT
from harness.optimisers.genomes import network_of
from harness.runs.champion import Champion
from tests.support import (
    champion_file,
    cli_json,
    mutated_genomes,
    neat_config,
    network_from,
    quick_run,
    reference,
    results_of,
)

EXPECTED = {
    ("printed", "authors"): 0.25,
    ("printed", "stock"): 0.24,
    ("printed-reordered", "authors"): 36.5,
    ("printed-reordered", "stock"): 14.6,
    ("authors-checkpoint", "authors"): 1641,
    ("authors-checkpoint", "stock"): 22.6,
}


@cache
def proof_of(name, course):
    return prove(reference(name), course=course)


def mutants(seed, **game_changes):
    """Relatives of a good bird: from hopeless to immortal, some with new nodes."""
    good, config = reference("immortal"), neat_config()
    game, generator = good.game.changed(game_changes), np.random.default_rng(seed)
    for genome in mutated_genomes(config, seed, 4)[:2]:
        yield Champion(game, network_of(genome, config))
    for spread in (0.05, 0.1, 0.2, 0.3, 0.4, 0.6):
        links = [
            (ends, w + generator.normal(0, spread), on) for ends, w, on in good.policy.connections
        ]
        yield Champion(game, network_from(3, 1, good.policy.nodes, links))


@pytest.mark.parametrize(("name", "course"), EXPECTED)
def test_reference_champions_are_mortal_with_the_known_expected_score(name, course):
    proof = proof_of(name, course)
    assert (proof.verdict, proof.death_chance) == ("mortal", 1)
    assert proof.expected_score == pytest.approx(EXPECTED[name, course], rel=0.01, abs=0.01)


@pytest.mark.parametrize(("name", "course"), [*EXPECTED, ("immortal", "stock")])
def test_every_killer_kills_at_its_last_pipe(name, course, engine):
    killer = proof_of(name, course).killer
    [outcome] = evaluate(reference(name), course=course, gaps=killer, engine=engine).episodes
    assert outcome.died
    assert outcome.score >= len(killer) - 1


def test_the_reference_and_the_bundled_champion_are_immortal():
    for proof in (proof_of("immortal", "authors"), prove(bundled_champions()[0])):
        assert (proof.verdict, proof.killer, proof.expected_score) == ("immortal", None, None)
        assert proof.assumptions == {"course": "authors", "opening": 100, "tops": [25, 192]}
        assert proof.states > 1000


def test_the_heat_map_marks_the_pairs_that_kill():
    shares = proof_of("immortal", "stock").heat_map.shares
    assert shares[53 - 25, 162 - 25] > 0
    assert shares[100 - 25, 100 - 25] == 0


@pytest.mark.parametrize(("seed", "course"), [(0, "authors"), (1, "stock")])
def test_odds_agree_with_sampled_play(seed, course):
    for bird in mutants(seed, course=course, tops=(60, 110), opening=85):
        proof = prove(bird)
        played = evaluate(bird, episodes=600, pipes=12).episodes
        reach = proof.odds.chance_of_reaching if proof.odds else lambda _: 1.0
        for score in (1, 2, 5, 12):
            seen, chance = np.mean([outcome.score >= score for outcome in played]), reach(score)
            assert abs(seen - chance) <= 4 * np.sqrt(chance * (1 - chance) / 600) + 1e-9


def test_verdicts_and_shortest_killers_agree_with_brute_force():
    lengths = set()
    for seed in range(6):
        changes = {"course": ("authors", "stock")[seed % 2], "tops": (100, 102), "opening": 78}
        for bird in mutants(seed, **changes):
            flights = [Flight(gaps=g, until="behind") for g in product(range(100, 103), repeat=5)]
            outcomes, proof = outcomes_of(bird.game, flights, bird.policy), prove(bird)
            killer = proof.killer or []
            assert any(outcome.died for outcome in outcomes) == (0 < len(killer) <= 5)
            if killer:
                assert evaluate(bird, gaps=killer).episodes[0].died
                exact = np.mean([outcome.score >= 5 for outcome in outcomes])
                assert proof.odds.chance_of_reaching(5) == pytest.approx(exact, abs=1e-6)
            if 1 < len(killer) <= 6:
                shorter = product(range(100, 103), repeat=len(killer) - 1)
                flights = [Flight(gaps=gaps, until="behind") for gaps in shorter]
                assert all(
                    outcome.passed for outcome in outcomes_of(bird.game, flights, bird.policy)
                )
            lengths.add(min(len(killer), 3))
    assert lengths == {0, 1, 2, 3}


def test_a_chain_that_can_be_worked_by_hand():
    # Each pipe: 2 in 4 survive, 1 dies after its point, 1 before.
    chain = Chain(np.array([[0, 0, DIED_AFTER_POINT, DIED]]), 0)
    assert chain.expected_score == pytest.approx(0.75 / 0.5)
    assert chain.chance_of_reaching(20) == pytest.approx(0.5**19 * 0.75)


def test_a_bird_that_can_die_only_early_has_no_finite_expected_score():
    chain = Chain(np.array([[1, 1, 2, DIED], [2, 2, 2, DIED], [2, 2, 2, 2]]), 0)
    assert chain.expected_score == np.inf
    assert chain.death_chance == pytest.approx(1 / 4 + 1 / 2 * 1 / 4)
    assert chain.chance_of_reaching(10_000) == pytest.approx(5 / 8)


def test_the_chance_of_ten_thousand_is_close_to_the_geometric_one():
    proof = proof_of("authors-checkpoint", "authors")
    assert proof.chance_of_10000 == pytest.approx(np.exp(-10_000 / proof.expected_score), rel=0.02)


def test_it_refuses_where_the_method_does_not_apply():
    bird = reference("immortal")
    recurrent = network_from(3, 1, bird.policy.nodes, bird.policy.connections, recurrent=True)
    with pytest.raises(InputError, match="recurrent"):
        prove(Champion(bird.game, recurrent))
    peeking = bird.game.changed({"sensors": ["offset", "speed", "following_offset"]})
    with pytest.raises(InputError, match="following_offset"):
        prove(Champion(peeking, bird.policy))
    with pytest.raises(InputError, match="recurrent"):
        train("immortal", settings={"feed_forward": False})
    assert not Path("runs").exists()


def test_the_command_prints_a_watch_command_that_shows_the_death(figures):
    options = ["--course", "stock", "--tops", "30,90", "--set", "opening=70"]
    found = cli_json("prove", champion_file("immortal"), *options)
    assert (found["verdict"], found["tops"]) == ("mortal", [30, 90])
    assert Path(found["heat_map"]).stat().st_size > 0
    _, verb, *arguments = shlex.split(found["watch"])
    assert (verb, cli_json("evaluate", *arguments)["episodes"][0]["died"]) == ("watch", True)


def test_train_immortal_ends_in_a_proof_and_resumes_exactly():
    settings = {"seed": 1004, "counterexamples.restart_after": 2, "counterexamples.keep": 5}
    run = quick_run("whole", "immortal", generations=2000, **settings)
    assert (run.solved_generation, prove(run.champion).verdict) == (run.generations, "immortal")
    for generations in (run.generations // 3, 2 * run.generations // 3, 2000):
        quick_run("steps", "immortal", resume=True, generations=generations, **settings)
    assert results_of("steps") == results_of("whole")
    assert "<td>Verdict</td><td>immortal</td>" in report("whole").read_text()


def test_odds_are_solved_for_a_bird_that_drifts_slowly_to_its_death():
    options = {"course": "stock", "tops": (300, 304)}
    proof = prove(reference("immortal"), **options)
    sampled = evaluate(reference("immortal"), episodes=300, **options).mean_score
    assert (proof.verdict, proof.expected_score) == ("mortal", pytest.approx(sampled, rel=0.15))


def test_the_chance_of_dying_is_right_for_a_long_random_walk():
    places = sorted(range(1, 2000), key=lambda place: abs(place - 1000))
    states = {place: state for state, place in enumerate(places)} | {0: DIED, 2000: 1999}
    steps = [[states[place - 1], states[place + 1]] for place in places]
    assert Chain(np.array([*steps, [1999, 1999]]), 0).death_chance == pytest.approx(0.5, rel=1e-4)


def test_the_rarest_death_has_its_odds():
    # It takes one top in a hundred, ten times in a row.
    chain = Chain(np.array([[0] * 99 + [after] for after in [*range(1, 10), DIED]]), 0)
    assert chain.expected_score == pytest.approx(sum(100**n for n in range(1, 11)), rel=1e-4)


def test_the_verdict_and_the_killer_do_not_need_the_odds(monkeypatch):
    monkeypatch.setattr("harness.games.flappy.chain.WORST_ERROR", -1)
    found = cli_json("prove", champion_file("printed-reordered"), "--tops", "25,30")
    assert (found["verdict"], bool(found["killer"])) == ("mortal", True)
    assert (found["expected_score"], found["unknown"]) == (None, ["expected_score"])


@pytest.mark.parametrize(("hidden", "aggregation"), [(8000, "sum"), (200, "median")])
def test_a_network_too_large_to_prove_is_refused_at_once(hidden, aggregation):
    nodes = [(node, 0.0, 1.0, "tanh", aggregation) for node in range(hidden + 1)]
    links = [(ends, 1.0, True) for n in range(1, hidden + 1) for ends in ((-1, n), (n, 0))]
    with pytest.raises(InputError, match="over the limit of 20,000"):
        prove(Champion(reference("printed").game, network_from(3, 1, nodes, links)))


def test_a_proof_reports_its_progress():
    seen = []
    proof = prove(reference("printed"), progress=lambda *counts: seen.append(counts))
    assert seen[0][0] < seen[0][1] <= proof.states == seen[-1][0]


def test_training_finds_a_killer_that_needs_one_top_among_all():
    immortal = reference("immortal")
    sensors = [*immortal.game.sensors, "max(0, 1 - abs(gap_top - 100))"]
    links = [*immortal.policy.connections, ((-4, 0), -100.0, True)]  # it cannot flap at that top
    bird = network_from(4, 1, immortal.policy.nodes, links)
    game = immortal.game.changed({"sensors": sensors})
    for choice in range(5):
        assert 100 in game.counterexample(bird, choice).gaps
