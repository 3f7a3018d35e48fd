import json

import neat
import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from harness import InputError, ablate, report, train
from harness.optional.baselines.cma_es import CmaEs
from tests.support import champion_file, experiment, reference, results_of, rows

PONG = {"scenarios": [{"boost": 9, "serve_cap": 1, "rally_cap": 3}], "pop_size": 8}


def proposals(**options):
    seen = []
    train(save=False, on_generation=lambda generation, _: seen.append(generation.ranked), **options)
    return [
        [network.policy for network in sorted(ranked, key=lambda network: network.key)]
        for ranked in seen
    ]


@pytest.mark.parametrize("optimiser", ["random", "cma"])
@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("paper", {"num_hidden": 1}),
        ("immortal-stock", {"counterexamples.restart_after": 2}),
        ("pong-trial-1", PONG),
    ],
)
def test_a_baseline_resumes_exactly_and_has_a_page(optimiser, name, settings):
    options = {"settings": settings | {"optimiser": optimiser}, "seed": 0}
    train(name, generations=8, out="whole", **options)
    for generations in (1, 3, 4, 8):
        train(name, generations=generations, out="steps", resume=True, **options)
    assert results_of("steps") == results_of("whole")
    if settings is PONG:
        assert 'id="replay"' in report("whole").read_text()


def test_random_search_draws_from_the_ini_and_learns_nothing():
    settings = {"optimiser": "random", "weight_init_mean": 5, "weight_init_stdev": 2}
    seen = proposals(settings=settings, seed=0, generations=10)
    weights = [
        weight
        for generation in seen[5:]
        for network in generation
        for _, weight, _ in network.connections
    ]
    assert (np.mean(weights), np.std(weights)) == pytest.approx((5, 2), abs=0.3)
    assert seen == proposals(settings=settings, seed=0, generations=10, fitness=lambda _: 0)


def test_cma_keeps_its_topology_and_limits_and_climbs():
    def near_three(generation, _):
        return [
            -sum((w - 3) ** 2 for _, w, _ in member.network.connections) for member in generation
        ]

    settings = {"optimiser": "cma", "combine": near_three, "num_hidden": 1, "bias_max_value": 0.5}
    seen = proposals(settings=settings, seed=0, generations=40)
    assert (
        len(
            {
                tuple(ends for ends, *_ in network.connections)
                for generation in seen
                for network in generation
            }
        )
        == 1
    )
    assert (
        max(node[1] for generation in seen for network in generation for node in network.nodes)
        == 0.5
    )
    assert [weight for _, weight, _ in seen[-1][0].connections] == pytest.approx([3] * 7, abs=0.1)


def test_cma_finds_an_immortal_and_can_start_from_one():
    run = train("immortal", settings={"optimiser": "cma"}, seed=1000, save=False)
    assert "proved" in run.ended
    options = {"settings": {"optimiser": "cma"}, "from_": champion_file("immortal")}
    assert proposals(generations=1, **options)[0][0] == reference("immortal").policy


@pytest.mark.parametrize("optimiser", ["random", "cma"])
def test_the_inis_threshold_ends_a_baseline(optimiser):
    settings = {"optimiser": optimiser, "no_fitness_termination": False, "fitness_threshold": 0.2}
    assert "fitness_threshold" in train(settings=settings, seed=0, save=False).ended


@pytest.mark.parametrize(
    ("settings", "options", "message"),
    [
        ({"optimiser": "cmaes"}, {}, "did you mean 'cma'"),
        ({"optimiser": "cma", "elitism": 2}, {}, "elitism has no effect, as cma does not use it"),
        ({"optimiser": "cma", "initial_connection": "unconnected"}, {}, "must have a connection"),
        ({"optimiser": "random"}, {"from_": champion_file("printed")}, "from has no effect"),
        ({"optimiser": "random"}, {"reporters": [neat.StatisticsReporter()]}, "only NEAT"),
        ({"optimiser": "cma", "pop_size": 2}, {}, "at least 4"),
        ({"networks": 29}, {}, "below pop_size"),
    ],
)
def test_what_an_optimiser_cannot_honour_is_refused(settings, options, message):
    with pytest.raises(InputError, match=message):
        train(settings=settings, **options)


def test_a_budget_in_networks_is_never_passed_and_can_grow():
    options = {"seeds": "7..8", "proofs": 0, "full": True, "out": "out"}
    for budget in (100, 200):
        study = ablate(grid={"optimiser": ["neat", "random", "cma"], "networks": budget}, **options)
        assert all(budget - 30 < int(row["played"]) <= budget for row in rows("out"))
    assert [(row["optimiser"], row["seed"]) for row in study.rows] == [
        (optimiser, seed) for optimiser in ("neat", "random", "cma") for seed in (7, 8)
    ]
    assert study.figures()["share-solved"].axes[0].get_xlabel().startswith("Networks played")
    train(settings={"networks": 200}, seed=8, out="alone")
    assert results_of("alone") == results_of("out/1-optimiser=neat/seed-8")
    assert train(settings={"networks": 1500}, seed=1, save=False).generations > 100


def test_a_larger_budget_lifts_a_resumed_runs_generations_too():
    train(settings={"networks": 30, "optimiser": "random"}, out="run")
    assert train(settings={"networks": 1200}, out="run", resume=True).generations == 40


def test_cma_resumes_exactly_after_it_has_started_again():
    def step(optimiser):
        proposed = {}
        optimiser.step(lambda networks: proposed.update(networks) or [*map(float, networks)])
        return proposed

    unbroken = CmaEs(experiment().setup())
    step(unbroken)
    unbroken.restart()
    step(unbroken)
    resumed = CmaEs(experiment().setup())
    resumed.restore(json.loads(json.dumps(unbroken.state())))
    assert step(resumed) == step(unbroken)


def test_a_run_does_its_arithmetic_on_one_thread_and_gives_the_others_back():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    seen = []
    with threadpool_limits(2, "blas"):
        options = {"settings": {"optimiser": "cma"}, "generations": 1, "save": False}
        train(on_generation=lambda *_: seen.append(threads()), **options)
        assert (seen, 2 in threads()) == ([{1}], True)


def test_cma_refuses_a_size_that_would_take_gigabytes():
    settings = {"optimiser": "cma", "num_hidden": 200, "pop_size": 150, "generations": 1}
    with pytest.raises(InputError, match=r"1,00\d weights, CMA-ES takes a pop_size of at most 59"):
        train(settings=settings)
    with pytest.raises(InputError, match="at most 59"):
        ablate(grid=settings, seeds=1)
