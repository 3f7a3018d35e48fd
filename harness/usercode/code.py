"""A function or a class of the user's: its name, where it lies, and its Python files."""

import hashlib
import inspect
import json
import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

from harness.errors import ChangedError
from harness.files.reading import read_bytes
from harness.files.writing import write_file
from harness.naming import GIVEN, name_of
from harness.usercode.pickling import pickled

MAX_SOURCE_BYTES = 16 * 1024 * 1024


class Source(NamedTuple):
    """One of the user's modules, as it was when first read."""

    file: str  # its place in a run folder, such as "lab/__init__.py"
    text: bytes
    root: Path  # the folder from which it is imported

    @property
    def is_unedited(self) -> bool:
        """A package needs no `__init__.py`, so a missing file is the same as an empty one."""
        path = self.root / self.file
        return (path.read_bytes() if path.is_file() else b"") == self.text

    def require_unedited(self) -> None:
        if not self.is_unedited:
            raise ChangedError(
                f"the code in {self.root / self.file} has changed since the command began. "
                "Put it back, and run the same command again"
            )


@dataclass(frozen=True)
class Code:
    """Says where to import it from. Two are equal if they lead to the very same code."""

    name: str  # "file.py:member", "package/file.py:member", "module:member" or "<python>:member"
    home: Path  # the folder in which that file or module lies
    given: Any = None  # the object itself, if it was given from Python
    listing: str = field(default="", compare=False)  # that object's text
    pickle: bytes = field(default=b"", compare=False)  # that object, for other processes
    sources: Mapping[str, Source] = field(default_factory=dict, compare=False)  # by module
    libraries: Sequence[str] = field(default=(), compare=False)  # which the sources import
    copy: Path | None = field(default=None, compare=False)  # stands in for `home` on a cluster
    # A worker imports the code afresh whenever this changes.
    session: str = field(default_factory=lambda: uuid4().hex, compare=False)

    @classmethod
    def locate(cls, given: object, folder: Path) -> "Code":
        """Takes an object, or a name whose path is relative to `folder`. It runs nothing."""
        if not isinstance(given, str):
            return cls(f"{GIVEN}:{name_of(given)}", folder.resolve(), given, _listing(given))
        module, _, member = given.rpartition(":")
        if not module.endswith(".py"):
            return cls(given, folder.resolve())
        path = folder / Path(module).expanduser()
        read_bytes(path, MAX_SOURCE_BYTES)  # to refuse one that is missing
        path = path.parent.resolve() / path.name
        home = path.parent
        while _is_importable(path.stem) and _is_package(home):
            home = home.parent
        return cls(f"{path.relative_to(home).as_posix()}:{member}", home)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self.portable()) | {"given": None}

    @property
    def member(self) -> str:
        _, _, member = self.name.rpartition(":")
        return member

    @property
    def file(self) -> str | None:
        """The path of the code's file from `home`, if it was named by a file."""
        module, _, _ = self.name.rpartition(":")
        return module if module.endswith(".py") else None

    @property
    def module(self) -> str | None:
        """What is imported for it. A lone file gets a name of its own, which no library has."""
        module, _, _ = self.name.rpartition(":")
        if not self.file:
            return None if module in ("", GIVEN) else module
        if "/" in self.file:
            return self.file.removesuffix(".py").replace("/", ".")
        return re.sub(r"\W", "_", f"user {self.file}")

    @property
    def root(self) -> Path:
        """Where the code's `home` is on this machine."""
        return self.copy or self.home

    @property
    def folder(self) -> Path:
        """The folder of its own file on this machine."""
        return (self.root / self.file).parent if self.file else self.root

    @property
    def files(self) -> dict[str, bytes]:
        """The text of each module, by its place in a run folder."""
        return {source.file: source.text for source in self.sources.values()}

    @property
    def digest(self) -> str:
        """Differs if any of its files does, wherever they are. Champions store this."""
        texts = {file: hashlib.sha256(text).hexdigest() for file, text in self.files.items()}
        content = self.pickle or json.dumps([self.name, texts, {}], sort_keys=True).encode()
        return hashlib.sha256(content).hexdigest()[:16]

    def portable(self) -> "Code":
        """A copy from which every other process starts with the object as it is now."""
        if self.given is None or self.pickle:
            return self
        return replace(self, pickle=pickled(self.given))

    def renewed(self) -> "Code":
        """The same code, with nothing that an earlier import of it remembers."""
        return replace(self, session=uuid4().hex)

    def on_this_machine(self, spare: Path) -> "Code":
        """Itself if it lies here too, beside any data. If not, a copy in the `spare` folder."""
        if self.home.is_dir() and all(source.is_unedited for source in self.sources.values()):
            return self
        for file, text in self.files.items():
            write_file(spare / file, text)
        sources = {module: source._replace(root=spare) for module, source in self.sources.items()}
        return replace(self, sources=sources, copy=spare)


def _is_package(folder: Path) -> bool:
    return _is_importable(folder.name) and (folder / "__init__.py").is_file()


def _is_importable(name: str) -> bool:
    return name.isidentifier() and name != "__init__"


def _listing(given: Any) -> str:
    if isinstance(given, type):
        return _class_listing(given)
    try:
        return textwrap.dedent(inspect.getsource(given))
    except (OSError, TypeError):
        return f"# {name_of(given)}: its source is not available\n"


def _class_listing(kind: type) -> str:
    """Member by member. Python finds a whole class by its name, which another may have had."""
    members = []
    for name, member in vars(kind).items():
        function = getattr(member, "__func__", getattr(member, "fget", member))
        if inspect.isfunction(function):
            members.append(_listing(function))
        elif not name.startswith("_"):
            members.append(f"{name} = {member!r}\n")
    bases = ", ".join(base.__name__ for base in kind.__bases__)
    return f"class {kind.__name__}({bases}):\n" + textwrap.indent("\n".join(members), "    ")
