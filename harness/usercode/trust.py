"""Remembers the games that this user has named, so that their champions can play again.

A champion or a run says only which code it needs, by a digest. What is then imported is the copy
that was kept when the user named that code. So nothing is ever imported from someone's folder.
"""

import atexit
import hashlib
import json
import shutil
import tempfile
from base64 import b64decode, b64encode
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path

from platformdirs import user_data_path

from harness.errors import ChangedFileError, WriteError
from harness.files.reading import MAX_STORED_BYTES, pop_format, read_json
from harness.files.writing import write_file, write_json
from harness.usercode.code import Gathered
from harness.usercode.modules import Source, source_files
from harness.usercode.reads import Reads

FORMAT = 1
ROLE = "env"  # by which the files in its folder are named


@dataclass(frozen=True)
class NamedCode:
    """A module as it was when the user named it, with all else of theirs that it uses."""

    name: str  # by which it was named, without any folder
    module: str  # by which it is imported
    home: Path
    gathered: Gathered
    data: Mapping[str, bytes] = field(default_factory=dict, compare=False)  # its small files

    def __hash__(self) -> int:
        return hash(self.digest)

    @cached_property
    def digest(self) -> str:
        """The same wherever its files are, and different if any of them is."""
        files = source_files(self.gathered.sources)
        texts = {file: hashlib.sha256(text).hexdigest() for file, text in files.items()}
        parts = json.dumps([self.name, texts, dict(self.gathered.files_read)], sort_keys=True)
        return hashlib.sha256(parts.encode()).hexdigest()[:16]

    @property
    def files(self) -> dict[str, bytes]:
        """Its modules and its data, by their places in its folder."""
        return {**self.data, **source_files(self.gathered.sources)}

    def has_been_edited(self) -> bool:
        """Whether its folder now has other code or data. One that has gone has not been edited."""
        if not self.home.is_dir():
            return False
        origins = {Path(each.origin): each.text for each in self.gathered.sources.values()}
        code_differs = any(
            path.is_file() and path.read_bytes() != origins[path] for path in origins
        )
        return code_differs or not self._has_its_data()

    def placed(self) -> "NamedCode":
        """Itself, if its data files are still in its folder, and otherwise a copy that has them.

        Its own folder is the better, as that also has any file that is large or is read only late.
        """
        return self if self.home.is_dir() and self._has_its_data() else _copy(self)

    def _has_its_data(self) -> bool:
        try:
            Reads({ROLE: self.home}, {}).require_same(self.gathered.files_read, self.home)
        except ChangedFileError:
            return False
        return True


@cache
def _copy(code: NamedCode) -> NamedCode:
    folder = Path(tempfile.mkdtemp(prefix="flappy-neat-")).resolve()
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    for place, content in code.files.items():
        write_file(folder / place, content)
    sources = {
        module: source._replace(origin=str(folder / source.file))
        for module, source in code.gathered.sources.items()
    }
    return replace(code, home=folder, gathered=code.gathered._replace(sources=sources))


_in_this_process: dict[str, NamedCode] = {}


def accept(code: NamedCode) -> None:
    """Trusts code in this process alone, as a worker does with what its own user has sent it."""
    _in_this_process[code.digest] = code


def remember(code: NamedCode) -> None:
    """Trusts code from now on, because the user has named it."""
    if _in_this_process.get(code.digest) == code and _path(code.digest).exists():
        return
    accept(code)
    sources = {
        module: [source.file, b64encode(source.text).decode(), source.origin]
        for module, source in code.gathered.sources.items()
    }
    data = {
        "format": FORMAT,
        "name": code.name,
        "module": code.module,
        "home": str(code.home),
        "sources": sources,
        "files_read": dict(code.gathered.files_read),
        "data": {place: b64encode(content).decode() for place, content in code.data.items()},
    }
    with suppress(WriteError):  # the user then has to name it again next time
        write_json(_path(code.digest), data)


def recall(name: str, digest: str | None) -> NamedCode | None:
    """The code with this digest, if this user has ever named it, and by this name."""
    code = _in_this_process.get(digest) or _read(digest) if digest else None
    return code if code and code.name == name else None


def _read(digest: str) -> NamedCode | None:
    path = _path(digest)
    try:
        data = read_json(path, MAX_STORED_BYTES)
        pop_format(data, path, FORMAT)
        sources = {
            module: Source(file, b64decode(text), origin)
            for module, (file, text, origin) in data["sources"].items()
        }
        gathered = Gathered(sources, data["files_read"])
        files = {place: b64decode(content) for place, content in data["data"].items()}
        code = NamedCode(data["name"], data["module"], Path(data["home"]), gathered, files)
    except (AttributeError, LookupError, TypeError, ValueError):
        return None
    if code.digest != digest:
        return None
    accept(code)
    return code


def _path(digest: str) -> Path:
    return user_data_path("flappy-neat") / "games" / f"{digest}.json"
