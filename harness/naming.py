"""Names for the functions and classes that are given from Python, in place of a file's name."""

from pathlib import PurePath

GIVEN = "<python>"  # stands for the module of such an object


def name_of(given: object) -> str:
    """An object's name, that of the function inside a `partial`, or else that of its class."""
    inner = getattr(given, "func", given)
    return str(getattr(inner, "__name__", type(given).__name__))


def named(value: object) -> object:
    """A setting's value as it can be shown or stored."""
    return name_of(value) if callable(value) else value


def short_name(code: object) -> str:
    """A function's or a game's name without any folder, so that a copy of its file has it too."""
    if callable(code):
        return f"{GIVEN}:{name_of(code)}"
    file, is_file, member = str(code).partition(".py:")
    return PurePath(file).name + is_file + member if is_file else file
