"""Turns anyone's neat-python INI file into a complete one that neat-python reads as meant."""

import configparser
import re
from collections.abc import Collection, Mapping
from difflib import get_close_matches
from numbers import Real
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import neat

from harness.config.ini_schema import CLASS_SECTIONS, FOREIGN_KEYS, MAX_GENES, SECTION_OF, SECTIONS
from harness.errors import InputError, unknown
from harness.files.reading import read_bytes
from harness.runs.champion import MAX_BYTES
from harness.schema import validate


def load_ini(
    path: Path,
    changes: Mapping[str, Any],
    defaults: Mapping[str, Any] | None = None,
    classes: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    """Every key with its value. No two sections share a key, so the result is flat.

    `defaults` serve for keys that the file leaves out, or that are changed to None. `classes` has
    the names of the user's own, by their keys. Their further keys are left to `classes.py`.
    """
    sections = _usual_sections(path, classes or {})
    for key, value in (defaults or {}).items():
        sections[SECTION_OF[key]].setdefault(key, as_text(value))
    for key, value in changes.items():
        if isinstance(value, list) and value and all(isinstance(item, Real) for item in value):
            raise InputError(f"{key} takes one value in a run; 'ablate' compares several")
        if value is None and defaults and key in defaults:
            value = defaults[key]
        sections[SECTION_OF[key]][key] = as_text(value).lower()
    source = ini_source(path, changes)
    values: dict[str, Any] = {}
    for name, schema in SECTIONS.items():
        values |= dict(validate(schema, sections[name], f"{source} [{name}]"))
    if values["pop_size"] * _first_genes(values) > MAX_GENES:
        raise InputError(
            f"{source}: the first population would hold more than {MAX_GENES:,} genes; "
            "lower pop_size or num_hidden, or choose a sparser initial_connection"
        )
    return values


def _first_genes(values: Mapping[str, Any]) -> float:
    """The most that a genome of the first population has."""
    inputs = values["num_inputs"]
    nodes: int = values["num_hidden"] + values["num_outputs"]
    kind, *fraction = values["initial_connection"].split()
    connections = inputs * nodes + values["num_hidden"] * values["num_outputs"]
    if kind.endswith("nodirect") and values["num_hidden"]:
        connections -= inputs * values["num_outputs"]
    if not values["feed_forward"]:
        connections += nodes  # each one's loop
    if kind == "unconnected":
        return nodes
    if kind.startswith("fs_neat"):
        return 2 * nodes
    return nodes + float(connections) * (float(fraction[0]) if fraction else 1)


def is_ini(path: Path) -> bool:
    """Whether it is named or written as one. Many have another suffix, or none."""
    suffix = path.suffix.lower()
    if suffix in (".ini", ".yaml", ".yml") or not path.is_file():
        return suffix == ".ini"
    lines = read_bytes(path, MAX_BYTES).splitlines()  # it may be a large checkpoint instead
    return any(re.match(rb"(?i)[^\w#]*\[NEAT\]", line) for line in lines)


def ini_source(path: Path, changes: Mapping[str, Any]) -> str:
    """How a refusal names the file."""
    return f"{path} with your changes" if changes else str(path)


def ini_text(values: Mapping[str, Any]) -> str:
    """The values as an INI file, which stock neat-python reads."""
    blocks = []
    for name in SECTIONS:
        lines = [f"{key} = {text}" for key, text in section_text(values, name).items()]
        blocks.append("\n".join([f"[{name}]", *lines]))
    return "\n\n".join(blocks) + "\n"


def section_text(values: Mapping[str, Any], section: str) -> dict[str, str]:
    """One section's keys, with their values as an INI file spells them."""
    return {key: as_text(values[key]) for key in SECTIONS[section].key_names() if key in values}


def neat_config(values: Mapping[str, Any]) -> neat.Config:
    """The values as a new `neat.Config`, which the library makes only from a file."""
    # Its classes' names are also the INI's sections.
    kinds = (neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation)
    # 0.92 took a default that is not among the options, which 2.0.0 only refuses to read.
    defaults = {key: values[key] for key in ("activation_default", "aggregation_default")}
    with TemporaryDirectory() as folder:
        ini = Path(folder, "neat.ini")
        ini.write_text(ini_text({**values, **dict.fromkeys(defaults, "random")}))
        config = neat.Config(neat.DefaultGenome, *kinds, str(ini))
    vars(config.genome_config).update(defaults)
    return config


def ini_key(name: str) -> str | None:
    """The INI key that `--set` means by `elitism` or `DefaultReproduction.elitism`, if any."""
    section, _, key = name.lower().rpartition(".")
    return key if key in SECTION_OF and section in ("", SECTION_OF[key].lower()) else None


def as_text(value: Any) -> str:
    return " ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)


def _usual_sections(path: Path, classes: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """neat-python's five sections. That of a user's class adds to its base's, or replaces it."""
    found = read_sections(path)
    own_names = {CLASS_SECTIONS[key]: name.lower() for key, name in classes.items()}
    _refuse_misspelt_sections(path, classes.values(), found)
    sections = {}
    for name in SECTIONS:
        spellings = [
            spelling for spelling in (name.lower(), own_names.get(name)) if spelling in found
        ]
        if not spellings:
            raise InputError(_missing_section(path, name, found))
        keys = {
            key: value.lower() for spelling in spellings for key, value in found[spelling].items()
        }
        for key in keys:
            if key in FOREIGN_KEYS and name not in own_names:
                raise InputError(f"{path} [{name}]: {key} {FOREIGN_KEYS[key]}")
            if SECTION_OF.get(key, name) != name:
                raise InputError(f"{path} [{name}]: {key} belongs in [{SECTION_OF[key]}]; move it")
        sections[name] = {
            key: keys[key] for key in keys if key in SECTION_OF or name not in own_names
        }
    return sections


def _refuse_misspelt_sections(path: Path, classes: Collection[str], found: Collection[str]) -> None:
    """A class needs no section of its own, so one with a slip in its name would be ignored."""
    others = set(found) - {name.lower() for name in (*SECTIONS, *classes)}
    for name in classes:
        near = get_close_matches(name.lower(), others, n=1, cutoff=0.8)
        if near and name.lower() not in found:
            raise InputError(
                f"{path}: is [{near[0]}] meant to be [{name}]? Rename it, or add an empty [{name}]"
            )


def _missing_section(path: Path, name: str, found: Mapping[str, Mapping[str, str]]) -> str:
    """Another section may have its keys, under a misspelt name or under that of a class."""
    for other, keys in found.items():
        if other not in map(str.lower, SECTIONS) and name in map(SECTION_OF.get, keys):
            remedies = [
                f"--set {key}=FILE.py:CLASS" for key, base in CLASS_SECTIONS.items() if base == name
            ]
            hint = "".join(f". If it is your own class, add {remedy}" for remedy in remedies)
            return f"{path}: {unknown('section', other, [name])}{hint}"
    return f"{path}: section [{name}] is missing; add it"


def read_sections(path: Path) -> dict[str, dict[str, str]]:
    """Every section, with its name and its keys in lower case."""
    # Valid keys and values are ASCII, so bytes of another encoding can only spoil a comment.
    text = read_bytes(path).decode("utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8")
    # No value holds # or ;, or spans lines.
    lines = [re.sub("[#;].*", "", line).strip() for line in text.splitlines()]
    lines = [f"[{line.strip('[ ]').lower()}]" if line.startswith("[") else line for line in lines]
    parser = configparser.ConfigParser(interpolation=None, default_section="")
    try:
        parser.read_file(lines, str(path))
    except configparser.Error as error:
        raise InputError(f"not a valid INI file: {' '.join(str(error).split())}") from None

    if parser.has_section("phenotype") or parser.has_section("genetic"):
        raise InputError(
            f"{path} was written for a neat-python older than 0.92: it has [phenotype] or "
            "[genetic], whose keys no longer exist. Copy its values into a copy of paper.ini"
        )
    return {
        name: {key: value.strip("\"'") for key, value in parser[name].items()}
        for name in parser.sections()
    }
