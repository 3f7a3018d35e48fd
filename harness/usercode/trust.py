"""The list of the files and modules that this user has named. No others are ever imported."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_data_path

from harness.errors import InputError
from harness.files.shell import quoted
from harness.naming import GIVEN, short_name
from harness.usercode.code import Code
from harness.usercode.modules import Modules

FORMAT = 1


class _Entry(NamedTuple):
    name: str
    home: str
    alias: str | None  # by which a champion knows it, if that was made when it lay elsewhere


_named_in_this_process: list[_Entry] = []  # in case the list cannot be written


def allow(code: Code, alias: str | None = None) -> None:
    """Adds code to the list, because the user has named it."""
    entry = _Entry(code.name, str(code.home), alias)
    if code.given is not None or entry in _entries():
        return
    _named_in_this_process.append(entry)
    with suppress(OSError):
        _path().parent.mkdir(parents=True, exist_ok=True)
        with _path().open("a", encoding="utf-8") as file:
            file.write(json.dumps({"format": FORMAT, **entry._asdict()}) + "\n")


def named_code(key: str, given: object, folder: Path, original: str | None) -> Code:
    """The code that the user has just named as `key`, by a path from `folder`.

    A run's own files name its copy of the code, and say where the `original` lay. While that is
    the same it is used instead, since its data is there.
    """
    if isinstance(given, str) and given.startswith(GIVEN):
        raise _given_from_python(key, given)
    code = Code.locate(given, folder)
    if original and any((entry.name, entry.home) == (code.name, original) for entry in _entries()):
        sources = Modules([code]).gathered(code).sources.values()
        copied = [source for source in sources if source.root == code.home]
        if all(source._replace(root=Path(original)).is_unedited for source in copied):
            return replace(code, home=Path(original)) if Path(original).is_dir() else code
    return code


def recalled_code(key: str, name: str, home: str | None, alias: str | None = None) -> Code:
    """The code that a run or a champion needs, if this user has named it before.

    That is the code in `home`, or else the latest that was named under this `alias`.
    """
    if name.startswith(GIVEN):
        raise _given_from_python(key, name)
    entries = [
        entry for entry in reversed(_entries()) if short_name(entry.name) == short_name(name)
    ]
    known = [entry for entry in entries if entry.home == home]
    known += [entry for entry in entries if alias and entry.alias == alias]
    for entry in known:
        code = Code(entry.name, Path(entry.home))
        if (code.home / (code.file or "")).exists():
            return code
    option = f"--set {quoted(f'{key}={name}')}"
    if ".py:" in name:
        option += ", with the path of that file"
    if known:
        raise InputError(
            f"{name} is no longer in {known[0].home}. To say where it is, add {option}"
        )
    raise InputError(
        f"its {key} is {name}, which is code that you have not named. If you trust it, add {option}"
    )


def _given_from_python(key: str, name: str) -> InputError:
    return InputError(f"its {key}, {name}, was given from Python; pass it again")


def _entries() -> list[_Entry]:
    """The oldest first. A line that cannot be read trusts nothing."""
    entries = []
    with suppress(OSError):
        for line in _path().read_bytes().splitlines():
            with suppress(LookupError, TypeError, ValueError):
                data = json.loads(line)
                if data["format"] == FORMAT:
                    entries.append(_Entry(str(data["name"]), str(data["home"]), data["alias"]))
    return entries + _named_in_this_process


def _path() -> Path:
    return user_data_path("flappy-neat") / "named.jsonl"
