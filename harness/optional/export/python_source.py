"""A champion as a Python file that needs only the standard library.

It does the same arithmetic in the same order as the engines, and so decides as they do.
Users' text goes only into comments. Every name in the code is checked or made here.
"""

import ast
import re
from collections.abc import Iterator, Sequence
from keyword import iskeyword
from textwrap import indent, wrap

from harness.core.decision import Amounts, Decision, Largest, Several, Switch, decision_of
from harness.core.formula import parse
from harness.core.game import Game
from harness.core.network import Network, Node, input_id
from harness.core.rule import rule_of
from harness.views.text.node_functions import ACTIVATION_CODE, AGGREGATION_CODE

MAX_TERMS = 200  # in one sum. Python cannot compile one of thousands
_TAB = "    "
_LIBRARIES = ("functools", "math", "operator", "statistics")
_BUILT_IN = ("abs", "min", "max")
# What `act` may call, by name: the parameters and the result.
_HELPERS = {
    "clamp": ("z, low, high", "max(low, min(high, z))"),
    "divide": ("a, b", "a / b if b != 0 else 0.0"),
    "largest": ("*values", "values.index(max(values))"),
    **{f"{name}_of": ("*terms", code) for name, code in AGGREGATION_CODE.items()},
    **{name: ("z", code) for name, code in ACTIVATION_CODE.items() if name != "abs"},
}


def python_source(network: Network, game: Game) -> str:
    """The file's text. Its `act` takes the game's quantities by name, and returns the action."""
    return _Writer(network.pruned(), game).text()


class _Writer:
    def __init__(self, network: Network, game: Game) -> None:
        self.network = network
        self.game = game
        sources = {link.source for link in network.connections}
        self.formulas = {
            input_id(index): parse(meaning)
            for index, meaning in enumerate(game.inputs.meanings)
            if input_id(index) in sources
        }
        read = {name for formula in self.formulas.values() for name in _values_in(formula)}
        self.parameters = [name for name in game.inputs.quantities if name in read]
        self.constants = {
            name: value for name, value in game.inputs.constants.items() if name in read
        }
        self.taken = {*read, *_HELPERS, *_BUILT_IN, *_LIBRARIES, "act", "reset"}
        self.called: dict[str, str] = {}  # each function that `act` calls, and by what name
        self.memory = self._new_name("memory")
        self.names: dict[int, str] = {}  # of the variable that holds each node's value

    def text(self) -> str:
        act = self._act()  # first, since it finds which helpers are needed
        helpers = self._helpers()
        libraries = [name for name in _LIBRARIES if any(f"{name}." in helper for helper in helpers)]
        head = [
            '"""A player that flappy-neat trained. Call `act` on every frame."""',
            _comment(f"The game is {self.game.title}. It {rule_of(self.game, self.network)}."),
            "\n".join(f"import {name}" for name in libraries),
        ]
        blocks = [act, *helpers]
        if self.network.recurrent:
            head.append(f"{self.memory} = {{}}  # each node's value in the last frame")
            reset = ['"""Call this before each episode."""', f"{self.memory}.clear()"]
            blocks.insert(1, _function("reset()", reset))
        return "\n\n\n".join(["\n\n".join(filter(None, head)), *blocks]) + "\n"

    def _act(self) -> str:
        """It takes quantities that it does not read too, so that one call suits any champion."""
        named = [*self.parameters, *(f"{name}={value!r}" for name, value in self.constants.items())]
        parameters = ", ".join([*(["*"] if named else []), *named, f"**{self._new_name('unused')}"])
        body = ['"""Takes the game\'s quantities by name, and returns the action."""']
        notes = self.game.inputs.notes
        for name in (*self.parameters, *self.constants):
            if name in notes:
                body.append(_comment(f"{name}: {notes[name]}"))
        body += self._sensors()
        body += self._nodes()
        body += self._decision(decision_of(self.game))
        return _function(f"act({parameters})", body)

    def _sensors(self) -> list[str]:
        lines = []
        for index, label in enumerate(self.game.inputs.labels):
            node = input_id(index)
            formula = self.formulas.get(node)
            if isinstance(formula, ast.Name):
                self.names[node] = formula.id
            elif formula:
                self.names[node] = self._new_name(label, otherwise=f"sensor_{index + 1}")
                line = f"{self.names[node]} = {ast.unparse(self._as_python(formula))}"
                is_said = label in (self.names[node].rstrip("_"), self.game.inputs.formulas[index])
                lines += [line] if is_said else [_comment(label), line]
        return lines

    def _as_python(self, formula: ast.expr) -> ast.expr:
        """The same tree, in which dividing by zero gives 0 and no quantity hides a function."""
        match formula:
            case ast.BinOp(left, operator, right):
                is_safe = isinstance(right, ast.Constant) and right.value != 0
                sides = [self._as_python(left), self._as_python(right)]
                if isinstance(operator, ast.Div) and not is_safe:
                    return ast.Call(ast.Name(self._call("divide")), sides, [])
                return ast.BinOp(sides[0], operator, sides[1])
            case ast.UnaryOp(operator, operand):
                return ast.UnaryOp(operator, self._as_python(operand))
            case ast.Call(ast.Name(name), arguments):
                return ast.Call(ast.Name(self._call(name)), [*map(self._as_python, arguments)], [])
        return formula

    def _nodes(self) -> list[str]:
        order = self.network.wiring.order
        for node, name in enumerate(self.game.output_names):
            self.names[node] = self._new_name(name, otherwise=f"output_{node}")
        for node in order:
            if node not in self.names:
                self.names[node] = self._new_name(f"node_{node}")
        genes = {node.id: node for node in self.network.nodes}
        lines = [f"{self.names[node]} = {self._value(genes[node])}" for node in order]
        if self.network.recurrent:
            read = {link.source for link in self.network.connections}
            lines += [
                f"{self.memory}[{node}] = {self.names[node]}" for node in order if node in read
            ]
        return lines

    def _value(self, node: Node) -> str:
        links = self.network.wiring.incoming[node.id]
        if self.network.recurrent and not links:
            return "0.0"  # neat-python never computes such a node
        terms = [f"{weight!r} * {self._read(source)}" for source, weight in links]
        if not terms:
            total = "1.0" if node.aggregation == "product" else "0.0"
        elif node.aggregation == "sum" and len(terms) <= MAX_TERMS:
            total = _added(terms)
        else:
            total = _bracketed(self._call(f"{node.aggregation}_of"), ",\n".join(terms))
        if node.response != 1:
            total = _bracketed(f"{node.response!r} * ", total)
        return _bracketed(
            self._call(node.activation), _added([total, f"{node.bias!r}  # the bias"])
        )

    def _read(self, source: int) -> str:
        if self.network.recurrent and source >= 0:
            return f"{self.memory}.get({source}, 0.0)"
        return self.names[source]

    def _decision(self, decision: Decision) -> list[str]:
        outputs = [self.names[node] for node in range(self.network.outputs)]
        match decision:
            case Switch(comparison, threshold, then, otherwise):
                return [
                    f"if {outputs[0]} {comparison} {threshold!r}:",
                    f"{_TAB}return {then.value!r}  {_remark(f'it {then.phrase}')}",
                    f"return {otherwise.value!r}  {_remark(f'it {otherwise.phrase}')}",
                ]
            case Largest(actions):
                rows = [
                    f"{action.value!r},  {_remark(f'it {action.phrase}')}" for action in actions
                ]
                name = self._new_name("actions")
                winner = f"{self._call('largest')}({', '.join(outputs)})"
                return [_bracketed(f"{name} = ", "\n".join(rows)), f"return {name}[{winner}]"]
            case Several(parts):
                unread = iter(outputs)
                return [
                    "return [",
                    *(f"{_TAB}{self._choice(part, unread)}," for part in parts),
                    "]",
                ]
            case Amounts(str() as expression):
                return [f"return {self._amount(expression, outputs[0])}"]
            case Amounts(expressions):
                amounts = map(self._amount, expressions, outputs)
                return ["return [", *(f"{_TAB}{amount}," for amount in amounts), "]"]

    def _choice(self, part: Switch | Largest, outputs: Iterator[str]) -> str:
        """One part of an action, as an expression over the next of the outputs."""
        if isinstance(part, Switch):
            test = f"{next(outputs)} {part.comparison} {part.threshold!r}"
            return f"{part.then.value!r} if {test} else {part.otherwise.value!r}"
        winner = f"{self._call('largest')}({', '.join(next(outputs) for _ in part.actions)})"
        return f"{[action.value for action in part.actions]!r}[{winner}]"

    def _amount(self, expression: str, output: str) -> str:
        helpers = {name: self._call(name) for name in ("abs", "clamp") if name in expression}
        return expression.format(output=output, **helpers)

    def _call(self, function: str) -> str:
        """The name by which `act` can call it, even if a quantity has its usual one."""
        if function not in self.called:
            is_hidden = function in self.parameters
            self.called[function] = self._new_name(function) if is_hidden else function
        return self.called[function]

    def _helpers(self) -> list[str]:
        needed = [name for name in self.called if name in _HELPERS]
        if any("clamp(" in _HELPERS[name][1] for name in needed) and "clamp" not in needed:
            needed.append("clamp")
        blocks = []
        for name in needed:
            parameters, result = _HELPERS[name]
            blocks.append(_function(f"{name}({parameters})", [f"return {result}"]))
        return blocks + [
            f"{alias} = {name}" for name, alias in self.called.items() if alias != name
        ]

    def _new_name(self, words: str, otherwise: str = "") -> str:
        """A variable's name that nothing else has, made of the words if they will serve."""
        name = words.replace(" ", "_")
        if not re.fullmatch(r"[A-Za-z]\w{0,30}", name, re.ASCII) or iskeyword(name):
            name = otherwise
        while name in self.taken:
            name += "_"
        self.taken.add(name)
        return name


def _values_in(formula: ast.expr) -> set[str]:
    """The names that a formula reads, leaving out the functions that it calls."""
    parts = list(ast.walk(formula))
    functions = {part.func for part in parts if isinstance(part, ast.Call)}
    return {part.id for part in parts if isinstance(part, ast.Name) and part not in functions}


def _added(terms: Sequence[str]) -> str:
    return "\n+ ".join(terms).replace("\n+ -", "\n- ")


def _bracketed(opening: str, inside: str) -> str:
    return f"{opening}(\n{indent(inside, _TAB)}\n)"


def _function(signature: str, body: Sequence[str]) -> str:
    return f"def {signature}:\n" + indent("\n".join(body), _TAB)


def _remark(text: str) -> str:
    """A comment on one line, whatever the text holds."""
    return "# " + "".join(letter if letter.isprintable() else " " for letter in text)


def _comment(text: str) -> str:
    return "\n".join(map(_remark, wrap(text, 90, break_long_words=False, break_on_hyphens=False)))
