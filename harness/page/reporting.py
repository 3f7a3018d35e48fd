"""`report`: one HTML file for a run or a study. It runs none of the run's own code."""

import io
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from html import escape
from pathlib import Path
from string import Template
from typing import Any

from harness.champion import Champion
from harness.display.proofs import heat_map_figure, proof_facts
from harness.display.run_figures import run_figures
from harness.display.table import Table
from harness.errors import InputError
from harness.files.writing import output_file, write_file
from harness.games.base import NoProofError
from harness.page.replay import png_url, record_replay
from harness.runs.flocks import Flock, Member, read_flocks
from harness.runs.folder import read_run
from harness.runs.history import first_solved, read_history
from harness.runs.places import open_champion
from harness.seeds import Stream
from harness.studies import study


def report(run: str | Path, *, out: str | Path | None = None, overwrite: bool = False) -> Path:
    """Writes report.html into the folder, or to `out`, and returns its path."""
    folder = Path(run)
    path = folder / "report.html"
    if out and Path(out).resolve() != path.resolve():
        path = output_file("--out", out, (".html", ".htm"), overwrite)
    title, body = _study(folder) if (folder / study.FILE_NAME).is_file() else _run(folder)
    page = Template(_asset("page.html")).substitute(
        title=escape(title), style=_asset("page.css"), body="\n".join(body)
    )
    write_file(path, page)
    return path


def _run(folder: Path) -> tuple[str, list[str]]:
    info, records = read_run(folder), read_history(folder)
    solved = first_solved(records)
    facts = {
        "Seed": info.settings.get("seed"),
        "Generations": len(records),
        "Ended": info.ended or "not yet",
        "Best fitness": f"{max(record.best_fitness for record in records):.4f}",
        "First solved in generation": solved.generation if solved else "never",
    }
    figures, champion, pictures = run_figures(folder), open_champion(folder), {}
    with suppress(NoProofError):
        proof = champion.game.prove(champion.policy)
        facts |= proof_facts(proof)
        if proof.heat_map:
            figures["deadly pairs"] = heat_map_figure(proof.heat_map)
    for name, figure in figures.items():
        buffer = io.BytesIO()
        figure.savefig(buffer, format="png")
        pictures[name] = buffer.getvalue()
    return f"{info.name}, seed {facts['Seed']}", [
        _replay(folder, "Replay"),
        _table(_pairs("Result", facts)),
        _figures(pictures),
        _settings("Settings", info.settings | info.versions),
    ]


def _study(folder: Path) -> tuple[str, list[str]]:
    record = study.read_study(folder)
    if not record.tables:
        raise InputError(f"{folder} is unfinished; run the command that started it again")
    body = [*map(_table, record.tables)]
    if (seed := record.conclusions.get("seed")) is not None:
        best_run = record.arms[0].run_folder(folder, int(seed))
        body.append(_replay(best_run, f"Replay of the champion's run, seed {seed}"))
    body.append(_figures({path.stem: path.read_bytes() for path in sorted(folder.glob("*.png"))}))
    body += [_settings(f"Settings of {arm.name}", arm.settings) for arm in record.arms]
    return record.title, body


def _replay(run: Path, heading: str) -> str:
    champion = open_champion(run)
    flocks = list(read_flocks(run, champion.game)) or [_alone(champion)]
    # With no "<" in it, the data cannot end its script element.
    data = json.dumps(record_replay(flocks), separators=(",", ":")).replace("<", r"\u003c")
    return Template(_asset("replay.html")).substitute(
        heading=escape(heading), data=data, script=_asset("replay.js")
    )


def _alone(champion: Champion) -> Flock:
    """For a run that keeps no flocks: the champion in an unseen scenario."""
    game, trials = champion.game, champion.game.standard_trials(Stream.TEST, 1)[:1]
    results = [(each.score, each.frames) for each in game.referee(trials)(champion.policy)]
    member = Member(0, champion.policy, 0.0, results)
    return Flock(champion.origin.get("generation", 0), game, trials, [member])


def _table(table: Table) -> str:
    def row(tag: str, cells: Iterable[str]) -> str:
        return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"

    grid = row("th", table.header) + "".join(row("td", cells) for cells in table.rows)
    heading = f"<h2>{escape(table.title)}</h2>" if table.title else ""
    notes = "".join(f'<p class="note">{escape(note)}</p>' for note in table.notes)
    return f'{heading}<div class="scroll" tabindex="0"><table>{grid}</table></div>{notes}'


def _pairs(title: str, values: Mapping[str, Any]) -> Table:
    return Table(title, [], [[key, str(value)] for key, value in values.items()])


def _settings(title: str, values: Mapping[str, Any]) -> str:
    return f"<details><summary>{escape(title)}</summary>{_table(_pairs('', values))}</details>"


def _figures(pictures: Mapping[str, bytes]) -> str:
    images = (f'<img alt="{escape(name)}" src="{png_url(png)}">' for name, png in pictures.items())
    return f'<h2>Figures</h2><div class="figures">{"".join(images)}</div>' if pictures else ""


def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
