"""The keys that say how a network's outputs are read, for each kind of action space."""

from collections.abc import Sequence
from typing import Annotated, Any, Self

from pydantic import model_validator

from harness.core.decision import Action, Decision, Largest, Several, Switch
from harness.core.game import Mark
from harness.core.tape import Floats
from harness.optional.gymnasium.connected import ConnectedGame
from harness.optional.gymnasium.deciding import (
    buttons_rule,
    choice_rule,
    described_scaling,
    dials_rule,
    scaling_rule,
    threshold_rule,
)

# The activations that are never negative. Their range is taken as 0 to 1, and others' as -1 to 1.
_UNSIGNED = ("sigmoid", "gauss", "hat", "relu", "softplus", "abs", "square", "exp")
_USUAL_RANGE = (-1.0, 1.0)


class GameWithActions(ConnectedGame):
    """Chooses the rule that `deciding.py` runs, and describes it."""

    one_output: Annotated[bool, Mark.WIRING] = False  # for two choices
    # From this value up, that output takes the second choice, or an output presses its button.
    threshold: Annotated[float | None, Mark.WIRING] = None
    output_range: Annotated[tuple[float, float] | None, Mark.WIRING] = None  # stretched over a Box
    action_names: Annotated[tuple[str, ...] | None, Mark.WIRING, Mark.LABELS] = None

    @model_validator(mode="after")
    def _actions_fit(self) -> Self:
        interface = self.interface
        sizes = {len(limits) for limits in (interface.low, interface.high) if limits is not None}
        if sizes - {len(interface.actions)} or (interface.low is None) != (interface.high is None):
            raise ValueError("interface: low and high must each have a number for every action")
        if interface.dials and sum(map(len, interface.dials)) != len(interface.actions):
            raise ValueError("interface: dials must have a value for every action")
        if self.one_output and not self._has_two_choices:
            raise ValueError(f"one_output is for two choices, which {self.env} does not have")
        if self.output_range and self.output_range != tuple(sorted(set(self.output_range))):
            raise ValueError("output_range: give the lowest output, and then a higher one")
        return self

    @property
    def actions(self) -> Sequence[str]:
        return self.action_names or self.interface.actions

    @property
    def output_names(self) -> Sequence[str]:
        return self.actions[1:] if self.one_output else self.actions

    @property
    def _has_two_choices(self) -> bool:
        interface = self.interface
        is_discrete = interface.low is None and not interface.buttons and not interface.dials
        return is_discrete and len(interface.actions) == 2

    def wiring_for(self, outputs: int, activation: str) -> dict[str, Any]:
        low = 0.0 if activation in _UNSIGNED else -1.0
        if self.interface.low is not None:
            return {"output_range": (low, 1.0)}
        if self.interface.buttons:
            return {"threshold": (low + 1) / 2}
        if self._has_two_choices and outputs == 1:
            return {"one_output": True, "threshold": (low + 1) / 2}
        return {}

    def unused_keys(self) -> dict[str, str]:
        reasons = {}
        if self.threshold is not None and not self.one_output and not self.interface.buttons:
            reasons["threshold"] = "only a button, or one output for two choices, has a threshold"
        if self.output_range and self.interface.low is None:
            reasons["output_range"] = "the actions are not a Box"
        return reasons

    def action_rule(self) -> Floats:
        """How outputs become an action, as a new array for `decide`."""
        low = self.interface.low
        high = self.interface.high
        if low is not None and high is not None:
            return scaling_rule(self.output_range or _USUAL_RANGE, low, high)
        if self.interface.buttons:
            return buttons_rule(len(self.actions), self.threshold or 0.0)
        if self.interface.dials:
            return dials_rule(self.interface.dials)
        if self.one_output:
            return threshold_rule(self.threshold or 0.0)
        return choice_rule(len(self.output_names))

    def decision(self) -> Decision:
        interface = self.interface
        if interface.low is not None and interface.high is not None:
            return described_scaling(
                self.output_range or _USUAL_RANGE, interface.low, interface.high
            )
        if interface.buttons:
            threshold = self.threshold or 0.0
            button = Switch(">=", threshold, Action(1, "presses"), Action(0, "waits"))
            phrase = f"presses each button whose output is at least {threshold:g}"
            return Several([button] * len(self.actions), phrase)
        if interface.dials:
            dials = [Largest([Action(value, "") for value in dial]) for dial in interface.dials]
            phrase = "gives each part of its action the value whose output is the largest"
            return Several(dials, phrase)
        numbered = enumerate(self.actions, interface.first_action or 0)
        actions = [Action(number, f"chooses {name}") for number, name in numbered]
        if self.one_output:
            first, second = actions
            return Switch(">=", self.threshold or 0.0, then=second, otherwise=first)
        return Largest(actions)
