"""Writes commands that can be pasted into this machine's shell, whatever their words hold."""

import os
import re
import shlex
import sys
from pathlib import PurePath


def command(*words: object) -> str:
    """A `flappy-neat` command with these words after it."""
    return " ".join(["flappy-neat", *map(quoted, words)])


def quoted(word: object) -> str:
    """Text that the shell reads as this one word."""
    text = str(word)
    if isinstance(word, PurePath) and text.startswith("-"):  # it would be taken for an option
        text = f".{os.sep}{text}"
    return _for_windows(text) if sys.platform == "win32" else shlex.quote(text)


def _for_windows(text: str) -> str:
    """Double quotes suit both cmd.exe and PowerShell, unless either would look inside them."""
    if re.fullmatch(r"[\w./\\:=-]+", text):
        return text
    if not re.search(r'[$`%"“”„]|\\$', text):
        return f'"{text}"'
    # No quoting suits both. This is PowerShell's, which takes curly quotes for straight ones.
    return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", text) + "'"
