"""`list` and `init`: the shipped files, and copies of them to edit."""

import re
from pathlib import Path
from typing import NamedTuple

from harness.commands.checking import checked
from harness.config.shipped import (
    DEFAULT_EXPERIMENT,
    EXPERIMENT,
    INI,
    NEAT_CONFIGS,
    SCENARIOS,
    STUDY_FILE,
    Shipped,
    shipped_files,
)
from harness.errors import InputError, unknown
from harness.files.reading import read_yaml
from harness.files.shell import command
from harness.files.writing import write_file


class Copy(NamedTuple):
    """What `init` wrote. `path` is the named file, and `command` runs it."""

    path: Path
    files: list[Path]
    command: str


def shipped() -> list[Shipped]:
    """The experiments, studies and INI files, each with its `name` and `summary`."""
    return list(shipped_files().values())


@checked
def init(name: str, folder: str | Path) -> Copy:
    """Copies a shipped file, with its comments, into a folder.

    An experiment comes with its INI file and with the experiments that it extends, and a study
    that has a folder with all of that.

    Raises:
        InputError: The name is unknown, or a different file of that name is there already.
    """
    known = shipped_files()
    if name not in known:
        raise InputError(unknown("name", name, known) + ". 'flappy-neat list --all' gives them all")
    if Path(folder).exists() and not Path(folder).is_dir():
        raise InputError(f"{folder} is a file; name a folder")
    file = known[name]
    read = _editable if file.kind is EXPERIMENT else Path.read_bytes
    copies = {Path(folder, source.name): read(source) for source in _sources(file)}
    for path, content in copies.items():
        if path.exists() and not (path.is_file() and path.read_bytes() == content):
            raise InputError(f"{path} exists and is never overwritten; choose another folder")
    for path, content in copies.items():
        write_file(path, content)
    path = Path(folder, file.path.name)
    return Copy(path, list(copies), _command_for(file, path))


def _sources(file: Shipped) -> list[Path]:
    if file.path.name == STUDY_FILE:
        return sorted(path for path in file.path.parent.iterdir() if path.is_file())
    if file.kind is not EXPERIMENT:
        return [file.path]
    paths = [SCENARIOS / f"{name}.yaml" for name in reversed(_lineage(file.name))]
    ini = next(filter(None, map(_ini_named_in, paths)), None)
    return [*paths, NEAT_CONFIGS / ini] if ini else paths


def _editable(source: Path) -> bytes:
    """A bare name would go on meaning the shipped file, and not its copy."""
    return re.sub(rb"(?m)^(extends: \S+)", rb"\1.yaml", source.read_bytes())


def _ini_named_in(experiment: Path) -> str | None:
    return read_yaml(experiment).get("neat_config")


def _command_for(file: Shipped, copy: Path) -> str:
    """An INI is run by the experiment that names it, as another may not have its inputs."""
    if file.kind is INI:
        experiments = sorted(SCENARIOS.glob("*.yaml"))
        users = [path.stem for path in experiments if _ini_named_in(path) == file.name]
        if users and users[0] != DEFAULT_EXPERIMENT:
            return command("train", users[0], "--neat-config", copy)
    return command(file.kind.command, copy)


def _lineage(experiment: str) -> list[str]:
    """The shipped experiments that this one extends, the base first, and then itself."""
    base = read_yaml(SCENARIOS / f"{experiment}.yaml").get("extends")
    return [*_lineage(base), experiment] if base else [experiment]
