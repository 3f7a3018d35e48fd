"""What a study found, in sentences. Each is a table with notes and no rows."""

from collections.abc import Mapping, Sequence

from harness.files.table import Table
from harness.studies.statistics import Contrast
from harness.studies.summary import ArmSummary
from harness.views.table import number
from harness.views.words import listed

MAX_NAMED = 6
MEASURES = {  # each one's name, the unit of a difference, and that unit's scale
    "solve_rate": ("solve rate", "points", 100),
    "generations_to_solve": ("generations to solve", "generations", 1),
    "networks_to_solve": ("networks to solve", "networks", 1),
    "unseen_score": ("unseen score", "", 1),
    "immortal_rate": ("share immortal", "points", 100),
    "best_fitness": ("best fitness", "", 1),
}
_CLAIMS = {
    "solve_rate": ("solves {} often", "more", "less"),
    "generations_to_solve": ("{}", "takes longer", "solves sooner"),
    "networks_to_solve": ("plays {} networks to solve", "more", "fewer"),
    "unseen_score": ("scores {} on unseen courses", "higher", "lower"),
    "immortal_rate": ("is immortal {} often", "more", "less"),
    "best_fitness": ("reaches a {} fitness", "higher", "lower"),
}
CAUTION = "A difference that is not established may still be real; more seeds would tell."


def of_ablation(arms: Sequence[ArmSummary], varying: Mapping[str, Sequence[object]]) -> Table:
    first = arms[0]
    lines = [f"{first.name} solved {first.solved} of {first.runs} seeds."]
    found = {arm.name: arm.difference.contrasts for arm in arms if arm.difference}
    if found:
        comparisons = sum(map(len, found.values()))
        lines = [_what_differs(varying), *lines, _corrected(first.name, comparisons)]
    for name, contrasts in found.items():
        claims = [_claim(key, each.value) for key, each in contrasts.items() if each.established]
        others = [MEASURES[key][0] for key, each in contrasts.items() if not each.established]
        lines.append(_sentence(name, claims, others))
    is_open = not all(each.established for own in found.values() for each in own.values())
    return Table("Conclusion", [], [], lines + [CAUTION] * is_open)


def _claim(measure: str, difference: float) -> str:
    (_, unit, scale), (verb, more, less) = MEASURES[measure], _CLAIMS[measure]
    size = f"{number(abs(difference) * scale)} {unit}".strip()
    return f"{verb.format(more if difference > 0 else less)} (by {size})"


def of_comparison(names: Sequence[str], found: Mapping[tuple[str, str], Contrast]) -> Table:
    lines = [f"This trains {listed(names)}."] + [_corrected(names[0], len(found))] * bool(found)
    for name in names[1:]:
        own = {heading: each for (arm, heading), each in found.items() if arm == name}
        shown = {key: each.value for key, each in own.items() if each.established and each.value}
        claims = [f"is {'higher' if v > 0 else 'lower'} on {key}" for key, v in shown.items()]
        lines.append(_sentence(name, claims, [key for key in own if key not in shown]))
    return Table("Conclusion", [], [], lines)


def _what_differs(varying: Mapping[str, Sequence[object]]) -> str:
    if not varying:
        return "The arms have the same settings."
    keys = [*{"scenarios" if key.startswith("scenarios.") else key: 0 for key in varying}]
    if len(keys) <= 2 and all(key in varying for key in keys):
        values = {key: [*dict.fromkeys(map(str, varying[key]))] for key in keys}
        keys = [k if len(v) > MAX_NAMED else f"{k} ({', '.join(v)})" for k, v in values.items()]
    if len(keys) > MAX_NAMED + 1:
        keys[MAX_NAMED:] = [f"{len(keys) - MAX_NAMED} more settings, which runs.csv lists"]
    return f"The arms differ in {listed(keys)}."


def _corrected(baseline: str, comparisons: int) -> str:
    return f"Against {baseline}, after Holm's correction for {comparisons} comparisons:"


def _sentence(name: str, established: Sequence[str], others: Sequence[str]) -> str:
    if not established:
        return f"{name}: no difference is established."
    rest = f" No difference is established in {listed(others, 'or')}." if others else ""
    return f"{name} {listed(established)}.{rest}"
