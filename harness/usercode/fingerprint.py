"""Names a function that was given as an object, by a digest of its code and all that it refers to.

A pickle cannot do this, as its bytes change from one process to the next, and with line numbers.
Run folders hold these digests, so a change here would keep their runs from going on.
"""

import hashlib
import random
import re
import sys
from collections.abc import Iterable
from types import CodeType, FunctionType, GeneratorType, ModuleType
from typing import Any

import numpy as np

from harness.usercode.places import is_users

# A run owns these generators, so their state is not the user's code's.
GLOBAL_GENERATORS = (random.random.__self__, np.random.random.__self__)  # type: ignore[attr-defined]


def fingerprint(value: object) -> str:
    """It changes when code or state does, and is the same from one process to the next."""
    digest = hashlib.sha256()
    pending = [value]
    seen = {id(each): index for index, each in enumerate(GLOBAL_GENERATORS)}
    kept = []  # so that no id is used again
    while pending:
        item = pending.pop()
        if type(item) in (bytes, str, int, float, bool, type(None)):
            digest.update(ascii(item).encode() + b",")
        elif id(item) in seen:
            digest.update(b"again %d," % seen[id(item)])
        else:
            seen[id(item)] = len(seen)
            kept.append(item)
            parts = list(_parts(item))
            digest.update(f"{type(item).__name__} {len(parts)},".encode())
            pending += parts
    return digest.hexdigest()[:12]


def _parts(item: Any) -> Iterable[object]:
    if type(item) in (list, tuple):
        return list(item)
    if type(item) is dict:
        return [*item, *item.values()]
    if isinstance(item, set | frozenset):
        return sorted(map(fingerprint, item))
    if isinstance(item, CodeType):
        return item.co_code, item.co_consts, item.co_names
    if isinstance(item, GeneratorType):
        frame = item.gi_frame
        return (dict(frame.f_locals), frame.f_lasti) if frame else ()
    if isinstance(item, ModuleType):
        return _members(item) if _is_own(item.__name__) else (item.__name__,)
    if isinstance(item, FunctionType | type):
        return _definition(item) if _is_own(item.__module__) else (item.__qualname__,)
    if isinstance(item, property):
        return item.fget, item.fset
    try:
        if callable(item) and hasattr(item, "__wrapped__"):
            return (item.__wrapped__,)
        reduced = item.__reduce_ex__(4)
    except Exception:  # an open file, for one
        return (re.sub("0x[0-9a-fA-F]+", "", repr(item)),)
    if isinstance(reduced, str):
        return (reduced,)
    return [*reduced[:3], *(list(items or ()) for items in reduced[3:5])]


def _is_own(module: str) -> bool:
    return module == "__main__" or module not in sys.modules or is_users(module)


def _members(owner: ModuleType | type) -> list[object]:
    members = vars(owner).items()
    return [
        (name, value) for name, value in members if callable(value) or not name.startswith("__")
    ]


def _definition(item: FunctionType | type) -> list[object]:
    if isinstance(item, type):
        return [item.__bases__, *_members(item)]
    used = {
        name: item.__globals__[name] for name in _names(item.__code__) & item.__globals__.keys()
    }
    cells = [cell.cell_contents for cell in item.__closure__ or () if "empty" not in repr(cell)]
    defaults = (item.__defaults__, item.__kwdefaults__)
    return [item.__code__, *defaults, vars(item), cells, sorted(used.items())]


def _names(code: CodeType) -> set[str]:
    inner = (_names(each) for each in code.co_consts if isinstance(each, CodeType))
    return set(code.co_names).union(*inner)
