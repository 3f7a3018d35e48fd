"""One HTML file for a run or a study."""

import io
import json
from base64 import b64encode
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from html import escape
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

from matplotlib.figure import Figure
from PIL import Image

from harness.core.proof import Proof
from harness.core.results import Record, first_solved
from harness.files.table import TextTable
from harness.runs.champion import Champion
from harness.runs.info import RunInfo
from harness.studies.record import StudyRecord
from harness.views.figures.heat_map import heat_map_figure
from harness.views.page.replay import Replay, png_url, record_replay
from harness.views.text.proofs import proof_facts, proof_sentences
from harness.views.text.tables import as_html


class Film(NamedTuple):
    """A champion's episode as an MP4, if one could be made, with a sentence about it."""

    video: bytes | None
    caption: str


def run_page(
    info: RunInfo,
    records: Sequence[Record],
    champion: Champion,
    figures: Iterable[Figure],
    proof: Proof | None,
    replay: Replay | None,
    film: Film | None,
) -> str:
    """A run's page: its replay, result, proof, figures and settings."""
    solved = first_solved(records)
    facts = {
        "Seed": info.settings.get("seed"),
        "Generations": len(records),
        "Ended": info.ended or "not yet",
        "Best fitness": f"{max(record.best_fitness for record in records):.4f}",
        "First solved in generation": solved.generation if solved else "never",
        "The champion is from generation": champion.origin.get("generation", "unknown"),
    }
    if not champion.game.passing:
        del facts["First solved in generation"]
    body = [
        _replay(replay, "Replay"),
        _film(film),
        as_html(_pairs("Result", facts)),
        _proof(proof, replay),
    ]
    body += [_figures("Figures", map(_png, figures))]
    body += [_settings("Settings", info.settings | info.versions)]
    return _page(f"{info.name}, seed {facts['Seed']}", body)


def study_page(
    record: StudyRecord, pictures: Mapping[str, bytes], proof: Proof | None, replay: Replay | None
) -> str:
    """A study's page. `pictures` are its saved figures, and the rest is of its champion, if any."""
    heading = f"Replay of the champion's run, seed {record.conclusions.get('seed')}"
    body = [*map(as_html, record.tables), _replay(replay, heading), _proof(proof, replay)]
    body += [_figures("Figures", pictures.values())]
    body += [_settings(f"Settings of {arm.name}", arm.settings) for arm in record.arms]
    return _page(record.title, body)


def _proof(proof: Proof | None, replay: Replay | None) -> str:
    if not proof:
        return ""
    pictures = [_png(heat_map_figure(proof.heat_map))] if proof.heat_map else []
    parts = [as_html(TextTable("Can the champion ever die?", [], [], proof_sentences(proof)))]
    if replay and replay.killer:
        parts.append('<p><button id="killer" type="button">Play the killer</button></p>')
    return "".join([*parts, as_html(_pairs("", proof_facts(proof))), _figures("", pictures)])


def _png(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", metadata={"Title": figure.get_label()})
    return buffer.getvalue()


def _page(title: str, body: Iterable[str]) -> str:
    return Template(_asset("page.html")).substitute(
        title=escape(title), style=_asset("page.css"), body="\n".join(body)
    )


def _replay(replay: Replay | None, heading: str) -> str:
    if not replay:
        return ""
    # With no "<" in it, the data cannot end its script element.
    data = json.dumps(record_replay(replay), separators=(",", ":")).replace("<", r"\u003c")
    return Template(_asset("replay.html")).substitute(
        heading=escape(heading), data=data, script=_asset("replay.js")
    )


def _film(film: Film | None) -> str:
    if not film:
        return ""
    video = ""
    if film.video:
        source = "data:video/mp4;base64," + b64encode(film.video).decode()
        video = f'<video controls loop muted playsinline src="{source}"></video>'
    return f"<h2>The champion at play</h2>{video}<p>{escape(film.caption)}</p>"


def _pairs(title: str, values: Mapping[str, Any]) -> TextTable:
    return TextTable(title, [], [[key, str(value)] for key, value in values.items()])


def _settings(title: str, values: Mapping[str, Any]) -> str:
    return f"<details><summary>{escape(title)}</summary>{as_html(_pairs('', values))}</details>"


def _figures(title: str, pictures: Iterable[bytes]) -> str:
    def image(png: bytes) -> str:
        about = "A figure"
        with suppress(OSError):  # not a picture of ours
            about = Image.open(io.BytesIO(png)).info.get("Title", about)
        return f'<img alt="{escape(about)}" src="{png_url(png)}">'

    images = "".join(map(image, pictures))
    if not images:
        return ""
    heading = f"<h2>{title}</h2>" if title else ""
    return f'{heading}<div class="figures">{images}</div>'


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
