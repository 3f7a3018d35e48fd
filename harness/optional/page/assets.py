"""The page's templates, styles and scripts, which lie beside this file."""

from pathlib import Path
from string import Template

from pydantic_core import to_json

from harness.optional.page.tracks import packed


def asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def filled(name: str, data: object, **html: str) -> str:
    """A section that draws: its template, with its data and the script of the same name."""
    return Template(asset(name)).substitute(
        html,
        data=packed(to_json(data, inf_nan_mode="null")),
        script=asset(name.replace(".html", ".js")),
    )
