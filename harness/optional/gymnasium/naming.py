"""From an experiment's `env` to the code that makes the environment."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from harness.errors import InputError, import_extra
from harness.naming import GIVEN
from harness.optional.gymnasium.making import PLE_PREFIX
from harness.usercode import trust
from harness.usercode.code import Code

_classes: dict[str | None, Code] = {}  # by digest, so that their champions play in this process


def code_of(env: object, named_in: Path | None, home: str | None, digest: str | None) -> Code:
    """Finds it without running it. Code that the user has never named is refused.

    Args:
        env: A class, or a name.
        named_in: The folder that a path is relative to, if the user has just named it.
        home, digest: What a run or a champion has recorded of its code.
    """
    if not isinstance(env, str):
        code = Code.locate(env, Path()).portable()
        _classes[code.digest] = code
        return code
    if env.startswith(GIVEN) and digest in _classes:
        return _classes[digest].renewed()
    if ":" not in env and env.startswith(PLE_PREFIX):
        return Code(env, Path.cwd())
    if ":" not in env:
        return Code(env, Path.cwd(), given=_registration(env)).portable()
    if named_in:
        return trust.named_code("env", env, named_in, home)
    return trust.recalled_code("env", env, home, alias_of(home, digest))


def alias_of(home: str | None, digest: str | None) -> str | None:
    """What a champion knows its code by. The digest would not do, as other data may lie there."""
    return f"{digest} in {home}" if digest else None


def _registration(name: str) -> Any:
    """What this process has under the id just now. A worker has not seen it being registered."""
    gymnasium = import_extra("gymnasium", "gym")
    registry = gymnasium.envs.registration
    try:
        namespace, game, version = registry.parse_env_id(name)
        version = registry.find_highest_version(namespace, game) if version is None else version
        spec = gymnasium.spec(registry.get_env_id(namespace, game, version))
    except gymnasium.error.Error as error:
        raise InputError(f"{name}: {error}") from None
    if str(spec.entry_point).startswith("__main__:"):  # which is another module there
        return replace(spec, entry_point=registry.load_env_creator(spec.entry_point))
    return spec
