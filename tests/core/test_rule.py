"""A perceptron's inequality says what the perceptron does."""

import random
import re

import pytest

from harness import Champion
from harness.core.tape import ACTIVATIONS
from harness.games.flappy.deciding import flaps
from tests.support import experiment, network_from, quick_run, reference

SENSORS = ["offset", "-speed * 2", "abs(bird_y - gap_bottom) / 40", "max(0, distance)", "1"]
WAVY = {"sin", "gauss", "inv", "abs", "hat", "square"}


def perceptron(weights, bias=0.0, activation="sigmoid", **keys):
    game = experiment().game.changed(keys)
    links = [((-1 - at, 0), weight, True) for at, weight in enumerate(weights)]
    return Champion(game, network_from(len(weights), 1, [(0, bias, 1.0, activation, "sum")], links))


def margin(rule, quantities):
    """By how much the rule's inequality holds, if it is read as Python."""
    if "when" not in rule:
        return 1e9 if rule.startswith("always") else -1e9
    inequality = re.sub(r"(?<=\d) (?=[a-z(])", " * ", rule.split("when ")[1])
    left, sign, right = re.split(" ([<>])=? ", inequality)
    scale = sum(abs(eval(term, {}, quantities)) for term in re.split(r" [-+] (?=\d)", right))
    return eval(f"({left}) - ({right})", {}, quantities) * (1 if sign == ">" else -1) / scale


def test_the_papers_first_solver_has_the_rule_in_the_docs():
    run = quick_run("run", seed=1, generations=32)
    assert run.best.rule == "flaps when bird_y >= 0.893 gap_top + 65.0"


@pytest.mark.parametrize("flaps_on", ["high", "low", "first", "second"])
def test_the_inequality_agrees_with_the_network_beyond_its_rounding(flaps_on):
    chance = random.Random(0)
    agreed = []
    is_pair = flaps_on in ("first", "second")
    for activation in ["identity", "cube"] * 6 if is_pair else sorted(set(ACTIVATIONS) - WAVY):
        keys = {"sensors": SENSORS, "flaps_on": flaps_on, "threshold": chance.uniform(0.1, 0.9)}
        game = experiment().game.changed(keys)
        outputs = range(len(game.output_names))
        nodes = [(at, chance.gauss(0, 1), chance.gauss(0, 1), activation, "sum") for at in outputs]
        links = [((-n, at), chance.gauss(0, 1), True) for n in range(1, 6) for at in outputs]
        bird = Champion(game, network_from(5, len(outputs), nodes, links))
        for _ in range(60):
            seen = [chance.uniform(0, 380), chance.uniform(-9, 10), 0, chance.uniform(0, 300)]
            seen += [chance.uniform(25, 192), 0]
            names = dict(zip(game.inputs.quantities, seen, strict=True))
            names |= {"gap_bottom": names["gap_top"] + 100, "distance": seen[3] / 144}
            values = bird.policy(game.inputs.program.read(seen))
            flapped = flaps(game.conditions.rule, game.threshold, values[0], values[-1])
            held_by = margin(bird.rule, names)
            if abs(held_by) > 0.005:
                assert (held_by > 0) == flapped, bird.rule
                agreed.append(flapped)
    assert min(agreed.count(True), agreed.count(False)) > 100


@pytest.mark.parametrize(
    ("bird", "rule"),
    [
        (lambda: perceptron([-2, 1, 1], threshold=0.5), "flaps when bird_y <= gap_top + 75.0"),
        (lambda: perceptron([0, 0.1, -0.1], bias=-9), "never flaps"),
        (lambda: perceptron([1, 1, 1], threshold=0), "always flaps"),
        (lambda: perceptron([1, 1, 1], threshold=1.5), "never flaps"),
        (lambda: perceptron([1, 1, 1], threshold=1.5, flaps_on="low"), "always flaps"),
        (lambda: perceptron([1, 0, 0], activation="sin"), "flaps when its output is at least 0.4"),
    ],
)
def test_edge_cases(bird, rule):
    assert bird().rule == rule


def test_two_outputs_that_can_tie_by_saturating_get_no_inequality():
    game = experiment().game.changed({"sensors": ["bird_y"], "flaps_on": "second"})
    nodes = [(0, 100.0, 1.0, "sigmoid", "sum"), (1, 0.0, 1.0, "sigmoid", "sum")]
    bird = Champion(game, network_from(1, 2, nodes, [((-1, 1), 1.0, True)]))
    assert bird.policy([200]) == [1, 1]  # so it rests, though the second sum is the larger
    assert bird.rule == "flaps when the output for that is larger than the other"


def test_hidden_nodes_are_given_as_the_reason_for_no_formula():
    assert reference("immortal").rule.endswith(
        "hidden nodes take part, so there is no short formula"
    )
