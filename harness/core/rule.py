"""What a policy does, in words that can follow "it". For a perceptron that is one inequality."""

import ast
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from harness.core.decision import Amounts, Decision, Largest, Several, Switch, decision_of
from harness.core.formula import parse
from harness.core.formula_analysis import linear_forms
from harness.core.game import Game
from harness.core.network import Connection, Network, Node, input_id
from harness.core.policy import Policy

# The activations that never fall, so that a threshold on the value is one on the sum.
_RISING = {"identity", "cube"}
_LEVELLING = {"sigmoid", "tanh", "relu", "elu", "lelu", "selu", "softplus", "clamped", "log", "exp"}
_FAR = 1e12  # beyond any sum that a sensor gives
_ROUNDING = 1e-12  # a factor that is so much smaller than its parts has cancelled out
_MIRRORED = {">=": "<=", "<": ">"}
CONSTANT = ""

# The factor of each term. A term is a quantity, a sensor that is not linear in them, or CONSTANT.
Sum = Mapping[str, float]


def rule_of(game: Game, policy: Policy) -> str:
    """The policy's rule with rounded numbers, as in "flaps when bird_y >= 0.893 gap_top + 65"."""
    return _inequality(game, policy) or _in_words(game, policy)


def rule_sentences(game: Game, policy: Policy) -> list[str]:
    """For a diagram: the rule, and then the threshold if the rule does not give it."""
    decision = decision_of(game)
    inequality = _inequality(game, policy)
    sentences = [f"It {inequality or _in_words(game, policy)}."]
    if inequality and isinstance(decision, Switch):
        sentences.append(f"It {_output_rule(decision)}.")
    return sentences


def _in_words(game: Game, policy: Policy) -> str:
    has_hidden_nodes = isinstance(policy, Network) and policy.hidden_nodes > 0
    reason = "; hidden nodes take part, so there is no short formula" if has_hidden_nodes else ""
    return _output_rule(decision_of(game)) + reason


def _output_rule(decision: Decision) -> str:
    match decision:
        case Switch():
            return f"{decision.then.phrase} when {_test(decision)}"
        case Largest([first, second]):
            action = max(first, second)  # a flap, and not a rest
            relation = "at least as large as" if action == first else "larger than"
            return f"{action.phrase} when the output for that is {relation} the other"
        case Largest():
            return "takes the action whose output is the largest, or in a tie the first"
        case Amounts(_, phrase) | Several(_, phrase):
            return phrase


def _test(switch: Switch) -> str:
    relation = "at least" if switch.comparison == ">=" else "below"
    return f"its output is {relation} {switch.threshold:g}"


def _inequality(game: Game, policy: Policy) -> str | None:
    if not isinstance(policy, Network) or not _is_perceptron(policy):
        return None
    match decision_of(game):
        case Switch() as switch:
            return _switching(game, policy, switch)
        case Largest([_, _]) as largest:
            return _choosing(game, policy, largest)
    return None


def _is_perceptron(network: Network) -> bool:
    """Whether each output is a weighted sum of sensors, through an activation that never falls."""
    for node in _outputs(network):
        sources = [source for source, _ in network.wiring.incoming[node.id]]
        is_never_computed = network.recurrent and not sources
        if is_never_computed or any(source >= 0 for source in sources):
            return False
        if node.aggregation != "sum" or node.activation not in _RISING | _LEVELLING:
            return False
    return True


def _outputs(network: Network) -> list[Node]:
    return sorted(node for node in network.nodes if node.id < network.outputs)


def _switching(game: Game, network: Network, switch: Switch) -> str:
    [output] = _outputs(network)
    level = _sum_that_reaches(output.activation, switch.threshold)
    if abs(level) == _FAR:  # no sum reaches the threshold, or every one does
        return _when(switch.then.phrase, {CONSTANT: -level}, switch.comparison)
    excess = _combined((1, _sum_of(game, network, output)), (-level, {CONSTANT: 1}))
    return _when(switch.then.phrase, excess, switch.comparison)


def _choosing(game: Game, network: Network, largest: Largest) -> str | None:
    """Two outputs that level off tie over whole regions, where their sums say nothing."""
    first, second = _outputs(network)
    if first.activation != second.activation or first.activation in _LEVELLING:
        return None
    lead = _combined((1, _sum_of(game, network, first)), (-1, _sum_of(game, network, second)))
    action = max(largest.actions)
    return _when(action.phrase, lead, ">=" if action == largest.actions[0] else "<")


@lru_cache
def _sum_that_reaches(activation: str, threshold: float) -> float:
    """The least one, by bisection on the activation itself. It is within `_FAR` of 0."""
    node = Node(0, bias=0.0, activation=activation)
    network = Network(1, 1, [node], [Connection((input_id(0), node.id), 1.0)])
    low = -_FAR
    high = _FAR
    if network([low])[0] >= threshold:
        return low
    for _ in range(100):
        middle = (low + high) / 2
        if network([middle])[0] >= threshold:
            high = middle
        else:
            low = middle
    return round(high, 12)


def _sum_of(game: Game, network: Network, node: Node) -> Sum:
    """What the node's activation is given."""
    sensors = _sensor_sums(game)
    parts = [
        (node.response * weight, sensors[source])
        for source, weight in network.wiring.incoming[node.id]
    ]
    order = dict.fromkeys(_quantities(game), 0.0)
    return _combined((0, order), *parts, (node.bias, {CONSTANT: 1}))


def _quantities(game: Game) -> list[str]:
    names = game.inputs.aliases
    return [names.get(quantity, quantity) for quantity in game.inputs.quantities]


@lru_cache(16)
def _sensor_sums(game: Game) -> dict[int, Sum]:
    """Each sensor, by its node's id."""
    sums: dict[int, Sum] = {}
    terms = [*_quantities(game), CONSTANT]
    forms = linear_forms(game.inputs.program, len(game.inputs.quantities))
    for index, (form, formula) in enumerate(
        zip(forms, map(parse, game.inputs.formulas), strict=True)
    ):
        if form is not None:
            sums[input_id(index)] = {terms[at]: float(form[at]) for at in np.flatnonzero(form)}
        elif isinstance(formula, ast.Call | ast.Name):
            sums[input_id(index)] = {ast.unparse(formula): 1}
        else:
            sums[input_id(index)] = {f"({ast.unparse(formula)})": 1}
    return sums


def _combined(*parts: tuple[float, Sum]) -> Sum:
    """The total of some sums, each times a factor."""
    factors = defaultdict(list)
    for scale, part in parts:
        for term, factor in part.items():
            factors[term].append(scale * factor)
    return {
        term: 0.0 if abs(sum(addends)) < _ROUNDING * max(map(abs, addends)) else sum(addends)
        for term, addends in factors.items()
    }


def _when(phrase: str, total: Sum, comparison: str) -> str:
    """Compares a sum with 0, solved for its first term."""
    constant = total[CONSTANT]
    terms = {term: factor for term, factor in total.items() if factor and term != CONSTANT}
    if not terms:
        holds = constant >= 0 if comparison == ">=" else constant < 0
        return f"{'always' if holds else 'never'} {phrase}"
    subject = next(iter(terms))
    scale = terms.pop(subject)
    if scale < 0:
        comparison = _MIRRORED[comparison]
    if constant or not terms:
        terms[CONSTANT] = constant
    others = " + ".join(_term(-factor / scale, term) for term, factor in terms.items())
    return f"{phrase} when {subject} {comparison} {others.replace(' + -', ' - ')}"


def _term(factor: float, term: str) -> str:
    """Three significant digits, or all of a whole part that has more."""
    if term and abs(abs(factor) - 1) < _ROUNDING:
        return f"-{term}" if factor < 0 else term
    digits = f"{factor:.0f}" if 99.95 <= abs(factor) < _FAR else f"{factor + 0.0:#.3g}"
    return f"{digits} {term}".strip()
