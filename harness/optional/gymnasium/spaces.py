"""Reads an environment's spaces, in the process that plays it."""

import re
from collections.abc import Callable
from functools import partial
from keyword import iskeyword
from typing import TYPE_CHECKING, Any

from harness.optional.gymnasium.making import CONTRACT, Made

if TYPE_CHECKING:
    from gymnasium import Space

MAX_OBSERVATIONS = 1000
MAX_ACTIONS = 1000
MAX_FRAME_RATE = 240
DEFAULT_STEPS = 1000  # for an environment that has no limit of its own


def interface_of(made: Made) -> dict[str, Any]:
    """The keys of an `Interface`. A space that we do not take raises ValueError."""
    from gymnasium import spaces

    env = made.env
    for name in ("observation_space", "action_space"):
        if not isinstance(getattr(env, name, None), spaces.Space):
            raise ValueError(f"it has no {name} from gymnasium.spaces. {CONTRACT}")
    count, kind = _actions(env.action_space)
    actions = [str(name) for name in getattr(env.unwrapped, "action_names", ())]
    if actions and len(actions) != count:
        raise ValueError(f"it has {count} actions, but {len(actions)} action_names")
    rate: Any = env.metadata.get("render_fps")
    has_rate = isinstance(rate, int | float) and rate >= 1
    return kind | {
        "observations": _observation_names(env.observation_space),
        "actions": actions or [f"action {index}" for index in range(count)],
        "steps": made.steps or made.own_steps or DEFAULT_STEPS,
        "own_steps": made.own_steps,
        "reward_threshold": made.reward_threshold,
        "frame_rate": round(min(rate, MAX_FRAME_RATE)) if has_rate else None,
    }


def _actions(space: "Space[Any]") -> tuple[int, dict[str, Any]]:
    """How many outputs it needs, and the keys that say how they are read."""
    from gymnasium import spaces

    is_box = isinstance(space, spaces.Box) and space.is_bounded() and space.dtype.kind == "f"
    choices = (spaces.Discrete, spaces.MultiBinary, spaces.MultiDiscrete)
    if not is_box and not isinstance(space, choices):
        raise ValueError(
            f"its actions are {space}, and we take only a Discrete, a MultiBinary, a "
            "MultiDiscrete, or a Box of floats with limits"
        )
    count = spaces.flatdim(space)
    if count > MAX_ACTIONS:
        raise ValueError(f"it has {count:,} actions, over the limit of {MAX_ACTIONS:,}")
    if isinstance(space, spaces.Discrete):
        return count, {"first_action": int(space.start) or None}
    if isinstance(space, spaces.MultiDiscrete):
        parts = zip(space.start.ravel().tolist(), space.nvec.ravel().tolist(), strict=True)
        return count, {"dials": [list(range(first, first + size)) for first, size in parts]}
    if isinstance(space, spaces.Box):
        return count, {"low": space.low.ravel().tolist(), "high": space.high.ravel().tolist()}
    return count, {"buttons": True}


def flattener(space: "Space[Any]") -> Callable[[Any], Any] | None:
    """What turns an observation into a flat list of numbers, or None if it is one already."""
    from gymnasium import spaces

    if isinstance(space, spaces.Box) and len(space.shape) == 1:
        return None
    if isinstance(space, spaces.Dict) and all(map(_is_one_number, space.values())):
        keys = list(space)  # the library takes longer over these than a small game's whole step
        return lambda observation: [observation[key] for key in keys]
    return partial(spaces.flatten, space)


def _is_one_number(space: "Space[Any]") -> bool:
    from gymnasium import spaces

    return isinstance(space, spaces.Box) and space.shape == ()


def _observation_names(space: "Space[Any]") -> list[str]:
    """A Dict's keys where they can be names in a formula, and otherwise obs_0, obs_1 and so on."""
    from gymnasium import spaces

    try:
        count = spaces.flatdim(space)
    except (NotImplementedError, ValueError):
        raise ValueError(
            "its observations are no fixed list of numbers, as when they include a sentence. Wrap "
            "it in a class that keeps only the numbers, and give that as file.py:Class"
        ) from None
    if not 1 <= count <= MAX_OBSERVATIONS:
        raise ValueError(
            f"an observation has {count:,} numbers, and we take from 1 to {MAX_OBSERVATIONS:,}; "
            "give it a state instead of a picture"
        )
    names = _names(space, "obs")
    are_usable = all(name.isidentifier() and not iskeyword(name) for name in names)
    if are_usable and len(set(names)) == count:
        return names
    return [f"obs_{index}" for index in range(count)]


def _names(space: "Space[Any]", name: str, is_inner: bool = False) -> list[str]:
    from gymnasium import spaces

    if isinstance(space, spaces.Dict):
        prefix = f"{name}_" if is_inner else ""
        keys = {key: prefix + re.sub(r"\W", "_", str(key), flags=re.ASCII) for key in space}
        return [inner for key in space for inner in _names(space[key], keys[key], is_inner=True)]
    count = spaces.flatdim(space)
    return [name] if is_inner and count == 1 else [f"{name}_{index}" for index in range(count)]
