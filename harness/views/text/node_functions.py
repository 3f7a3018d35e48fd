"""neat-python's node functions, written out for a reader and for an exported file.

`core/tape.py` is what plays them. A test checks that the two agree.
"""

import re
from functools import cache

from harness.core.network import Network, Node

# Python expressions of z. They limit z as neat-python does, to keep it from overflowing.
ACTIVATION_CODE = {
    "sigmoid": "1 / (1 + math.exp(-clamp(5 * z, -60, 60)))",
    "tanh": "math.tanh(clamp(2.5 * z, -60, 60))",
    "relu": "max(0.0, z)",
    "identity": "z",
    "sin": "math.sin(clamp(5 * z, -60, 60))",
    "gauss": "math.exp(-5 * clamp(z, -3.4, 3.4) ** 2)",
    "elu": "z if z > 0 else math.exp(z) - 1",
    "lelu": "z if z > 0 else 0.005 * z",
    "selu": "1.0507009873554805 * z if z > 0 else 1.7580993408473766 * (math.exp(z) - 1)",
    "softplus": "0.2 * math.log(1 + math.exp(clamp(5 * z, -60, 60)))",
    "clamped": "max(-1.0, min(1.0, z))",
    "inv": "1 / z if z != 0 else 0.0",
    "log": "math.log(max(1e-7, z))",
    "exp": "math.exp(clamp(z, -60, 60))",
    "abs": "abs(z)",
    "hat": "max(0.0, 1 - abs(z))",
    "square": "z * z",
    "cube": "z**3 if abs(z) < 1e100 else z * z * z",
}
# Python expressions of a list of terms, which is never empty.
AGGREGATION_CODE = {
    "sum": "functools.reduce(operator.add, terms)",
    "product": "math.prod(terms)",
    "max": "max(terms)",
    "min": "min(terms)",
    "maxabs": "max(terms, key=abs)",
    "median": "statistics.median(terms)",
    "mean": "functools.reduce(operator.add, terms) / len(terms)",
}
_GUARDS = r"clamp\(([^,]+), [-\d.]+, [\d.]+\)| if abs\(z\) < 1e100.*"


@cache
def activation_formula(name: str) -> str:
    """An activation in full, as in "sigmoid gives 1 / (1 + exp(-5 z))". Few expect the 5."""
    text = re.sub(_GUARDS, r"\1", ACTIVATION_CODE[name])
    text = re.sub(r"(\.\d{4})\d+", r"\1", text)
    text = re.sub(r" ?\*\* ?", "^", text)
    text = re.sub(r"(?<=\d) \*|math\.|\.0\b", "", text)
    return f"{name} gives {text}"


def how_nodes_compute(network: Network) -> list[str]:
    """The lines with which a reader can check a diagram's sums."""
    nodes = network.nodes
    total = "sum of weight × input"
    if any(node.response != 1 for node in nodes):
        total = f"response × {total}"
    lines = [f"z = bias + {total}"]
    lines += map(activation_formula, dict.fromkeys(node.activation for node in nodes))
    if network.recurrent:
        lines.append("nodes read each other's values of the frame before")
    return lines


def node_lines(node: Node) -> list[str]:
    """A node's label. The usual aggregation and response go without saying."""
    lines = [node.activation, f"bias {short(node.bias)}"]
    if node.aggregation != "sum":
        lines.append(f"{node.aggregation}, not sum")
    if node.response != 1:
        lines.append(f"response {short(node.response)}")
    return lines


def short(value: float) -> str:
    """A weight or a bias. Sensors in pixels magnify any rounding, so it has four digits."""
    return f"{value:.4g}"
