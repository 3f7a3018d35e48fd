"""One HTML file for a run or a study."""

import io
import json
from collections.abc import Iterable, Mapping, Sequence
from html import escape
from pathlib import Path
from string import Template
from typing import Any

from harness.config.champion import Champion
from harness.core.proof import Proof
from harness.core.results import Record, first_solved
from harness.files.table import Table
from harness.runs.flocks import Flock
from harness.runs.folder import RunInfo
from harness.studies.study import StudyRecord
from harness.views.page.replay import png_url, record_replay
from harness.views.proofs import heat_map_figure, proof_facts
from harness.views.run_figures import run_figures
from harness.views.table import as_html


def run_page(
    info: RunInfo,
    records: Sequence[Record],
    champion: Champion,
    proof: Proof | None,
    flocks: Sequence[Flock],
) -> str:
    solved = first_solved(records)
    facts = {
        "Seed": info.settings.get("seed"),
        "Generations": len(records),
        "Ended": info.ended or "not yet",
        "Best fitness": f"{max(record.best_fitness for record in records):.4f}",
        "First solved in generation": solved.generation if solved else "never",
    }
    figures, pictures = run_figures(records, champion), {}
    facts |= proof_facts(proof) if proof else {}
    if proof and proof.heat_map:
        figures["deadly pairs"] = heat_map_figure(proof.heat_map)
    for name, figure in figures.items():
        figure.savefig(buffer := io.BytesIO(), format="png")
        pictures[name] = buffer.getvalue()
    body = [_replay(flocks, "Replay"), as_html(_pairs("Result", facts)), _figures(pictures)]
    body += [_settings("Settings", info.settings | info.versions)]
    return _page(f"{info.name}, seed {facts['Seed']}", body)


def study_page(record: StudyRecord, pictures: Mapping[str, bytes], flocks: Sequence[Flock]) -> str:
    heading = f"Replay of the champion's run, seed {record.conclusions.get('seed')}"
    body = [*map(as_html, record.tables), _replay(flocks, heading), _figures(pictures)]
    body += [_settings(f"Settings of {arm.name}", arm.settings) for arm in record.arms]
    return _page(record.title, body)


def _page(title: str, body: Iterable[str]) -> str:
    return Template(_asset("page.html")).substitute(
        title=escape(title), style=_asset("page.css"), body="\n".join(body)
    )


def _replay(flocks: Sequence[Flock], heading: str) -> str:
    if not flocks:
        return ""
    # With no "<" in it, the data cannot end its script element.
    data = json.dumps(record_replay(flocks), separators=(",", ":")).replace("<", r"\u003c")
    return Template(_asset("replay.html")).substitute(
        heading=escape(heading), data=data, script=_asset("replay.js")
    )


def _pairs(title: str, values: Mapping[str, Any]) -> Table:
    return Table(title, [], [[key, str(value)] for key, value in values.items()])


def _settings(title: str, values: Mapping[str, Any]) -> str:
    return f"<details><summary>{escape(title)}</summary>{as_html(_pairs('', values))}</details>"


def _figures(pictures: Mapping[str, bytes]) -> str:
    images = (f'<img alt="{escape(name)}" src="{png_url(png)}">' for name, png in pictures.items())
    return f'<h2>Figures</h2><div class="figures">{"".join(images)}</div>' if pictures else ""


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
