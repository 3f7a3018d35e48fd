"""The tables of what was tested: the main measure, its interactions, and the secondary ones."""

import math
from collections.abc import Sequence

from harness.files.table import TextTable
from harness.studies.analysis import Analysis
from harness.studies.effects import Contrast, Effect
from harness.studies.measures import Measure
from harness.views.text import cells
from harness.views.text.words import listed

SECONDARY_TITLE = "Secondary measures"


def main_tables(analysis: Analysis) -> list[TextTable]:
    tables = []
    if analysis.effects:
        tables.append(_main_table(analysis))
    if analysis.interactions:
        tables.append(_interaction_table(analysis.interactions))
    return tables


def _main_table(analysis: Analysis) -> TextTable:
    measure = analysis.measure
    has_several = len(analysis.main) > 1
    header = [*_contrast_header("Share" if measure.is_share else "Median"), "Established"]
    rows = []
    for effect in analysis.effects:
        for contrast in effect.contrasts:
            row = [*_contrast_row(effect.measure, contrast), _yes_or_no(contrast.established)]
            rows.append([cells.heading(effect.measure), *row] if has_several else row)
    tested = sum(len(each.parts) for each in [*analysis.effects, *analysis.interactions])
    correction = f", after Holm's correction for {tested} comparisons" if tested > 1 else ""
    notes = [
        '"Ahead" is how often a run of this beats a run of the other, with ties counting half, so '
        "50% is no difference. Brackets are 95% intervals.",
        "p is the chance of a lead this large, either way, if the settings made no difference. "
        f"A difference is established if p is under 0.05{correction}.",
    ]
    cut_off = analysis.main[0].cut_off
    if cut_off < math.inf:
        notes.append(f"Runs that had not solved after {cut_off:,.0f} {measure.unit} tie for last.")
    if has_several:
        return TextTable("The main measure", ["Measure", *header], rows, notes)
    return TextTable(f"{cells.heading(measure)}: the main measure", header, rows, notes)


def _contrast_header(typical: str) -> list[str]:
    return ["This", "Against", typical, "Ahead", "p"]


def _contrast_row(measure: Measure, contrast: Contrast) -> list[str]:
    ours = cells.amount(measure, contrast.typical)
    theirs = cells.amount(measure, contrast.typical_baseline)
    return [
        contrast.level,
        contrast.baseline,
        f"{ours} against {theirs}",
        cells.ahead(contrast.lead),
        cells.p_value(contrast.lead.p),
    ]


def _interaction_table(effects: Sequence[Effect]) -> TextTable:
    rows = []
    for effect in effects:
        where = f", on {effect.measure.test}" if effect.measure.test else ""
        for each in effect.interactions:
            before = cells.chance_ahead(each.before.lead.value)
            after = cells.chance_ahead(each.after.lead.value)
            rows.append(
                [
                    each.before.level + where,
                    f"{before:.0f}% with {each.other_baseline}",
                    f"{after:.0f}% with {each.other_level}",
                    cells.p_value(each.lead.p),
                    _yes_or_no(each.established),
                ]
            )
    header = ["This", "Ahead of its baseline, in one case", "And in the other", "p", "Established"]
    note = "Two factors interact if the lead that one gives depends on the level of the other."
    return TextTable("Interactions", header, rows, [note])


def secondary_tables(analysis: Analysis) -> list[TextTable]:
    rows = []
    level_measures = []
    for measure, effects in analysis.secondary_by_measure:
        contrasts = [contrast for effect in effects for contrast in effect.contrasts]
        if not any(each.lead.varies for each in contrasts):
            level_measures.append(measure.title)
            continue
        rows += [[cells.heading(measure), *_contrast_row(measure, each)] for each in contrasts]
    if not rows and not level_measures:
        return []
    notes = []
    if rows:
        notes.append(
            "These p-values are not corrected, and establish nothing: among many, one in twenty "
            "is under 0.05 by luck."
        )
    if level_measures:
        notes.append(f"No run differs from its counterpart in {listed(level_measures, 'or')}.")
    return [
        TextTable(SECONDARY_TITLE, ["Measure", *_contrast_header("Median or share")], rows, notes)
    ]


def _yes_or_no(answer: bool) -> str:
    return "yes" if answer else "no"
