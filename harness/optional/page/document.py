"""One HTML file for a run or a study."""

import io
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from html import escape
from pathlib import Path
from string import Template
from typing import Any, NamedTuple
from urllib.parse import quote

from PIL import Image

from harness.core.art import art_of
from harness.core.history import HistoryRow, first_solved
from harness.core.proof import NoProofError, Proof
from harness.files.table import TextTable, facts_table
from harness.optimisers.settings import OptimiserSettings
from harness.optional.markup import as_html, image_html, video_html
from harness.optional.page.assets import asset, filled
from harness.optional.page.descent import descent_section
from harness.optional.page.optimiser import recorded_settings
from harness.optional.page.replay import Replay, added_scenarios, record_replay
from harness.optional.page.sensors import sensors_table
from harness.runs.champion import Champion
from harness.runs.flocks import FLOCK_SIZE
from harness.runs.formats import RunInfo
from harness.runs.pedigree import Ancestor
from harness.studies.record import ArmRecord, StudyRecord
from harness.views.figures.heat_map import heat_map_figure
from harness.views.figures.style import Picture
from harness.views.text.proofs import HEAT_MAP_KEY, proof_facts, proof_sentences
from harness.views.text.solving import solving_phrase
from harness.views.text.words import capitalised, listed, setting_text

MAX_LISTED = 12  # generations
HOW_TO_READ = (
    f"Up to {FLOCK_SIZE} of a generation's fittest are shown, and those that play alike overlap. "
    "The champion, in an orange ring, is the one that the run keeps in the end."
)


class Film(NamedTuple):
    """A champion's episode as an MP4, if one could be made, with a sentence about it."""

    video: bytes | None
    caption: str


class Exhibits(NamedTuple):
    """What a page can show of one champion."""

    proof: Proof | NoProofError | None = None
    replay: Replay | None = None
    film: Film | None = None
    descent: Sequence[Ancestor] = ()


def run_page(
    info: RunInfo,
    records: Sequence[HistoryRow],
    champion: Champion,
    figures: Iterable[Picture],
    exhibits: Exhibits,
) -> str:
    """A run's page: its replay, its champion's descent, result, proof, figures and settings."""
    optimiser = recorded_settings(info.settings)
    body = [
        _replay(exhibits.replay, "Replay"),
        _film(exhibits.film),
        _words(optimiser),
        descent_section(exhibits.descent, champion.game),
        as_html(_result(info, records, champion, exhibits.replay)),
        as_html(sensors_table(champion.game)),
        _proof(exhibits.proof, exhibits.replay),
        _figures("Figures", (figure.png() for figure in figures)),
        _settings("Settings", info.settings | info.versions),
    ]
    title = f"{capitalised(optimiser.title)} on {champion.game.title}"
    return _page(title, body, f"{info.name}, seed {info.settings.get('seed')}")


def study_page(
    record: StudyRecord,
    folder: Path,
    pictures: Mapping[str, bytes],
    champion: Champion | None,
    exhibits: Exhibits,
) -> str:
    """A study's page.

    Args:
        folder: The study's, as seen from the page.
        pictures: Its saved figures.
        champion: The one that it shows, if it does.
    """
    heading = f"Replay of the champion's run, seed {record.conclusions.get('seed')}"
    tables = [*map(as_html, record.tables)]
    answer = [pictures[name] for name in pictures if name == "differences"]
    others = [pictures[name] for name in pictures if name != "differences"]
    body = [*tables[:2], _figures("", answer), *tables[2:]]
    body += [_arm(arm, folder) for arm in record.arms]
    if champion:
        body += [
            _replay(exhibits.replay, heading),
            _words(recorded_settings(record.arms[0].settings)),
            descent_section(exhibits.descent, champion.game),
            _proof(exhibits.proof, exhibits.replay),
        ]
    body.append(_figures("Figures", others))
    return _page(record.title, body)


def _arm(arm: ArmRecord, study: Path) -> str:
    """An arm's runs, each with a link to its folder, and all its settings."""
    rows = []
    for run in arm.findings:
        link = quote(arm.run_folder(study, run.seed).as_posix())
        outcome = run.error or f"{capitalised(run.ended or '')}."
        if run.solved_generation:
            outcome = f"Solved in generation {run.solved_generation}."
        rows.append(f'<li><a href="{link}/">Seed {run.seed}</a>: {escape(outcome)}</li>')
    runs = f"<ul>{''.join(rows)}</ul>"
    return _settings(f"Runs and settings of {arm.full_name}", arm.settings, before=runs)


def _result(
    info: RunInfo, records: Sequence[HistoryRow], champion: Champion, replay: Replay | None
) -> TextTable:
    game = champion.game
    first = first_solved(records)
    solved = f"first in generation {first.generation}" if first else "never"
    facts = {
        "Generations": len(records),
        "Ended": info.ended or "not yet",
        "Best fitness": f"{max(record.best_fitness for record in records):.4f}",
        "Solved": solved if game.passing else None,
        "Champion": f"from generation {champion.origin.get('generation', 'unknown')}",
        "Its rule": champion.rule,
    }
    notes = []
    if game.passing:
        notes.append(f"A run {solving_phrase(info.solving, game)}.")
    added = [str(generation) for generation in added_scenarios(replay.flocks)] if replay else []
    if added:
        if len(added) > MAX_LISTED:
            added[MAX_LISTED - 1 : -1] = [f"{len(added) - MAX_LISTED} others"]
        notes.append(
            "Whenever a network passed every scenario, one that defeats it was added, so fitness "
            f"can fall as the players improve. These generations had new ones: {listed(added)}."
        )
    return facts_table("Result", facts, notes)


def _proof(proof: Proof | NoProofError | None, replay: Replay | None) -> str:
    title = "Can the champion ever lose?"
    if not proof:
        return ""
    if isinstance(proof, NoProofError):
        reason = f"There is no proof either way: {proof.reason}."
        return as_html(TextTable(title, [], [], [reason]))
    parts = [as_html(TextTable(title, [], [], proof_sentences(proof)))]
    if replay and replay.killer:
        parts.append('<p><button id="killer" type="button">Play the killer</button></p>')
    parts.append(as_html(facts_table("", proof_facts(proof))))
    if proof.heat_map:
        parts.append(_figures("", [heat_map_figure(proof.heat_map).png()]))
        parts.append(f'<p class="note">{HEAT_MAP_KEY}</p>')
    return "".join(parts)


def _page(title: str, body: Iterable[str], subtitle: str = "") -> str:
    return Template(asset("page.html")).substitute(
        title=escape(title),
        subtitle=escape(subtitle),
        style=asset("page.css"),
        script=asset("network.js"),
        body="\n".join(body),
    )


def _replay(replay: Replay | None, heading: str) -> str:
    if not replay:
        return ""
    how_to_read = f"{HOW_TO_READ} {art_of(replay.flocks[0].game).how_to_read}"
    data = record_replay(replay)
    return filled("replay.html", data, heading=escape(heading), how_to_read=escape(how_to_read))


def _words(optimiser: OptimiserSettings) -> str:
    entries = [
        f"<dt>{escape(word)}</dt><dd>{escape(meaning)}</dd>"
        for word, meaning in optimiser.glossary.items()
    ]
    return f'<dl class="words">{"".join(entries)}</dl>'


def _film(film: Film | None) -> str:
    if not film:
        return ""
    video = video_html(film.video) if film.video else ""
    return f"<h2>The champion at play</h2>{video}<p>{escape(film.caption)}</p>"


def _settings(title: str, values: Mapping[str, Any], before: str = "") -> str:
    table = facts_table("", {key: setting_text(value) for key, value in values.items()})
    return f"<details><summary>{escape(title)}</summary>{before}{as_html(table)}</details>"


def _figures(title: str, pictures: Iterable[bytes]) -> str:
    def image(png: bytes) -> str:
        about = "A figure"
        with suppress(OSError):  # not a picture of ours
            about = Image.open(io.BytesIO(png)).info.get("Title", about)
        return image_html(png, about)

    images = "".join(map(image, pictures))
    if not images:
        return ""
    heading = f"<h2>{title}</h2>" if title else ""
    return f'{heading}<div class="figures">{images}</div>'
