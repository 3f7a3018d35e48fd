"""The user's subclasses of the four classes that neat-python breeds with.

Each is named, trusted, saved and checked as a function is. Its parameters are the keys that it
parses besides neat-python's own, whether they come from its section of the INI or from `--set`.
"""

from collections import UserDict
from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import neat

from harness.config.experiment import LeftOut
from harness.config.functions import Function
from harness.config.ini import as_text, read_sections, section_text
from harness.config.ini_schema import CLASS_SECTIONS, SECTION_OF, SECTIONS
from harness.config.layers import Draft, Layer, top_key
from harness.errors import InputError, UnknownParameterError, described, unknown
from harness.optimisers.settings import OwnClass


class _Section(UserDict[str, Any]):
    """A section's keys, with a note of each one that a class has looked for."""

    def __init__(self, keys: Mapping[str, str]) -> None:
        super().__init__(keys)
        self.sought: set[str] = set()

    def __getitem__(self, key: str) -> Any:
        self.sought.add(key)
        return super().__getitem__(key)

    def __contains__(self, key: object) -> bool:
        self.sought.add(str(key))
        return super().__contains__(key)


@dataclass(frozen=True)
class NeatClass(Function):
    """A user's subclass of a neat-python class. `load` gives it with its parsed config."""

    noun = "class"
    # A class may keep state anywhere, and pickling its config to look would use up a node id.
    hides_state = True

    ini: Mapping[str, Any] = field(default_factory=dict, compare=False)

    def load(self) -> OwnClass:
        section = CLASS_SECTIONS[self.key]
        kind = self._import()
        if not (isinstance(kind, type) and issubclass(kind, getattr(neat, section))):
            raise InputError(f"{self.title} must be a subclass of neat.{section}")
        usual = section_text(self.ini, section)
        keys = _Section(usual | dict(self.parameters))
        config = self._parsed(kind, keys)
        if config is None:  # it may parse them all by itself, and take only some of the usual ones
            wanted = {key: text for key, text in usual.items() if key in keys.sought}
            config = self._parsed(kind, _Section(wanted | dict(self.parameters)))
        self._refuse_unread(keys)
        if config is None:
            raise InputError(
                f"{self.title} has no config. Its parse_config must return one, and take its own "
                "keys out with pop before it passes the rest on to neat-python"
            )
        loaded = OwnClass(self.title, kind, config)
        if self.key == "genome":
            loaded.require_usual_genes()
        return loaded

    def _parsed(self, kind: Any, keys: _Section) -> Any:
        """The class's config, or None if neat-python finds a key that nobody has taken."""
        try:
            return kind.parse_config(keys)
        except neat.config.UnknownConfigItemError:
            return None
        except (Exception, SystemExit) as error:
            section = CLASS_SECTIONS[self.key]
            problem = f"{self.title} cannot parse [{section}]: {described(error)}"
            raise InputError(problem) from error

    def _refuse_unread(self, keys: _Section) -> None:
        """neat-python would ignore a misspelt key of a genome."""
        for key in self.parameters:
            if key not in keys.sought:
                problem = f"{self.title}: {unknown('key', key, keys.sought)}"
                raise UnknownParameterError(problem, f"{self.key}.{key}")


def collect_parameters(draft: Draft, ini: Path, known: Set[str]) -> dict[str, LeftOut]:
    """Gives each class its further keys, from the INI and however `--set` has spelt them.

    A key that is `known` to an experiment keeps its usual meaning. It returns those of the
    user's keys that are for a class which is not in use.
    """
    names = draft.class_names
    in_sections = _further_keys(ini, names)
    for key, name in names.items():
        parameters = dict(in_sections.pop(name, {}))
        bare = [parameter for parameter in parameters if parameter in draft.values.keys() - known]
        parameters |= draft.values[key]
        parameters |= {parameter: draft.values.pop(parameter) for parameter in bare}
        for section in (CLASS_SECTIONS[key], name):
            if isinstance(draft.values.get(section), dict):
                parameters |= draft.values.pop(section)
        draft.values[key] = {"function": parameters.pop("function")}
        for parameter, value in parameters.items():
            if SECTION_OF.get(parameter) == CLASS_SECTIONS[key]:
                draft.add(Layer({parameter: value}))
            else:
                draft.values[key][parameter] = as_text(value)

    # A key may be for a class that only another arm of a study has.
    unused: dict[str, object] = {}
    for key in CLASS_SECTIONS.keys() & draft.values.keys() - names.keys():
        draft.values[key].pop("function", None)
        unused |= {f"{key}.{name}": value for name, value in draft.values[key].items()}
        draft.values[key] = {"function": None}
    for section, keys in in_sections.items():
        for key in draft.values.keys() - known:
            if key.lower() == section or key in keys:
                unused[key] = draft.values.pop(key)
    return {
        key: LeftOut(value, "no class here takes it")
        for key, value in unused.items()
        if draft.is_given(top_key(key))
    }


def _further_keys(path: Path, classes: Mapping[str, str]) -> dict[str, dict[str, str]]:
    """The INI's keys that neat-python does not know, by the name of their class or section."""
    sections = read_sections(path)
    further = {}
    for key, name in classes.items():
        inherited = sections.pop(CLASS_SECTIONS[key].lower(), {})
        further[name] = inherited | sections.get(name.lower(), {})
    taken = {name.lower() for name in (*SECTIONS, *further)}
    further |= {name: keys for name, keys in sections.items() if name not in taken}
    return {
        name: {key: value for key, value in keys.items() if key not in SECTION_OF}
        for name, keys in further.items()
    }
