"""The tables that describe each arm by itself: its training, and its champions."""

from collections.abc import Sequence

from harness.files.table import TextTable
from harness.studies.analysis import Analysis
from harness.studies.measures import SOLVE_RATE, SPECIES
from harness.studies.results import Study
from harness.studies.samples import MeasureSamples
from harness.views.text import cells

Columns = dict[str, list[str]]  # each heading's cells, a player at a time


def training_table(study: Study, analysis: Analysis) -> TextTable:
    results = study.results
    of_training = [samples for samples in analysis.samples if samples.measure.is_of_training]
    columns = _names(study, baselines=False)
    if any(samples.measure is SOLVE_RATE for samples in of_training):
        columns["Solved"] = [f"{result.solved} of {len(result.runs)}" for result in results]
    notes = [
        "Figures are medians over all of an arm's runs, or shares, with exact 95% intervals. "
        "An elite that keeps its result is not counted again among the networks."
    ]
    if study.record.failures:
        columns["Failed"] = [str(len(result.runs) - len(result.done)) for result in results]
        notes.append("A failed run counts as the worst. Its cause is in runs.csv.")
    columns |= _measure_columns(study, of_training, baselines=False)
    if any(any(samples.values) for samples in of_training if samples.measure.key == SPECIES.key):
        notes.append("A run's number of species is its mean over the generations.")
    return _table("Training", columns, [*notes, *_grown_populations(study)])


def _grown_populations(study: Study) -> list[str]:
    peaks = [
        (max(run.peak_population or 0 for run in result.runs), result.arm)
        for result in study.results
    ]
    peak, arm = max(peaks, key=lambda found: found[0] / found[1].experiment.pop_size)
    if peak <= arm.experiment.pop_size:
        return []
    return [
        "A population can grow past its pop_size, as when its species' elites do not fit. "
        f"In {study.design.full_name(arm)}, one grew from {arm.experiment.pop_size:,} to "
        f"{peak:,} genomes."
    ]


def champion_table(study: Study, analysis: Analysis) -> TextTable:
    of_champions = [samples for samples in analysis.samples if not samples.measure.is_of_training]
    columns = _names(study, baselines=True) | _measure_columns(study, of_champions, baselines=True)
    notes = [
        "A champion's score is its mean over a test's episodes, and the table gives the median "
        "champion's. Nodes and connections count only if they reach an output."
    ]
    if any(cells.NO_VALUE in column for column in columns.values()):
        notes.append(f"{cells.NO_VALUE}: these champions cannot be proved, or have no such value.")
    return _table("Champions", columns, notes)


def _names(study: Study, baselines: bool) -> Columns:
    players = [(arm.name, arm.game) for arm in study.design.arms]
    players += [(baseline.name, baseline.game) for baseline in study.baselines if baselines]
    columns = {"Arm": [name for name, _ in players]}
    if len(study.design.games) > 1:
        columns["Game"] = [game for _, game in players]
    return columns


def _measure_columns(study: Study, measures: Sequence[MeasureSamples], baselines: bool) -> Columns:
    """A measure that no arm has is left out."""
    columns = {}
    for samples in measures:
        measure = samples.measure
        if any(samples.values):
            column = [
                cells.estimate(measure, samples.estimate([index]), len(result.runs))
                for index, result in enumerate(study.results)
            ]
            column += [cells.baseline(measure, player) for player in study.baselines if baselines]
            columns[cells.heading(measure)] = column
    return columns


def _table(title: str, columns: Columns, notes: Sequence[str]) -> TextTable:
    rows = [list(row) for row in zip(*columns.values(), strict=True)]
    return TextTable(title, list(columns), rows, notes)
