"""What a study found, in sentences. Each is a table with notes and no rows."""

from collections.abc import Mapping, Sequence

from harness.files.table import Table
from harness.studies.claims import Verdict
from harness.studies.statistics import Contrast
from harness.studies.summary import ArmSummary
from harness.views.table import number

MAX_NAMED = 6
# For each measure: its name, its unit, the unit's scale, and what more and less of it mean.
MEASURES = {
    "solve_rate": ("solve rate", "points", 100, "solves more often", "solves less often"),
    "generations_to_solve": (
        "generations to solve",
        "generations",
        1,
        "takes longer",
        "solves sooner",
    ),
    "networks_to_solve": (
        "networks to solve",
        "networks",
        1,
        "plays more networks to solve",
        "plays fewer networks to solve",
    ),
    "unseen_score": (
        "unseen score",
        "",
        1,
        "scores higher on unseen courses",
        "scores lower on unseen courses",
    ),
    "immortal_rate": (
        "share immortal",
        "points",
        100,
        "is immortal more often",
        "is immortal less often",
    ),
    "best_fitness": ("best fitness", "", 1, "reaches a higher fitness", "reaches a lower fitness"),
}
CAUTION = "A difference that is not established may still be real; more seeds would tell."


def ablation_conclusion(
    arms: Sequence[ArmSummary], varying: Mapping[str, Sequence[object]]
) -> Table:
    first = arms[0]
    lines = [f"{first.name} solved {first.solved} of {first.runs} seeds."]
    found = {arm.name: arm.difference.contrasts for arm in arms if arm.difference}
    if found:
        lines = [
            _what_differs(varying),
            *lines,
            _corrected(first.name, sum(map(len, found.values()))),
        ]
    for name, contrasts in found.items():
        claims = []
        for key, each in contrasts.items():
            _, unit, scale, more, less = MEASURES[key]
            size = f"{number(abs(each.value) * scale)} {unit}".strip()
            claims += [f"{more if each.value > 0 else less} (by {size})"] * each.established
        lines += [
            _sentence(
                name, claims, [MEASURES[k][0] for k, v in contrasts.items() if not v.established]
            )
        ]
    is_open = any(
        not each.established for contrasts in found.values() for each in contrasts.values()
    )
    return Table("Conclusion", [], [], lines + [CAUTION] * is_open)


def comparison_conclusion(names: Sequence[str], found: Mapping[tuple[str, str], Contrast]) -> Table:
    lines = [f"This trains {_listed(names)}."] + [_corrected(names[0], len(found))] * bool(found)
    for name in names[1:]:
        own = {heading: each for (arm, heading), each in found.items() if arm == name}
        claims = [
            f"is {'higher' if each.value > 0 else 'lower'} on {heading}"
            for heading, each in own.items()
            if each.established and each.value
        ]
        lines += [
            _sentence(name, claims, [k for k, v in own.items() if not (v.established and v.value)])
        ]
    return Table("Conclusion", [], [], lines)


def reproduction_conclusion(claims: Sequence[Verdict]) -> Table:
    words = [claim.verdict for claim in claims]
    counts = (words.count(word) for word in ("reproduced", "partly", "not reproduced"))
    line = "Over {} seeds, of the paper's {} claims: {} reproduced, {} partly, and {} not."
    return Table("Conclusion", [], [], [line.format(claims[0].seeds, len(claims), *counts)])


def _what_differs(varying: Mapping[str, Sequence[object]]) -> str:
    if not varying:
        return "The arms have the same settings."
    keys = list(
        dict.fromkeys("scenarios" if key.startswith("scenarios.") else key for key in varying)
    )
    if len(keys) <= 2 and all(key in varying for key in keys):
        values = {key: list(dict.fromkeys(map(str, varying[key]))) for key in keys}
        keys = [
            f"{key} ({', '.join(each)})" if len(each) <= MAX_NAMED else key
            for key, each in values.items()
        ]
    if len(keys) > MAX_NAMED + 1:
        keys[MAX_NAMED:] = [f"{len(keys) - MAX_NAMED} more settings, which runs.csv lists"]
    return f"The arms differ in {_listed(keys)}."


def _corrected(baseline: str, comparisons: int) -> str:
    return f"Against {baseline}, after Holm's correction for {comparisons} comparisons:"


def _sentence(name: str, established: Sequence[str], others: Sequence[str]) -> str:
    if not established:
        return f"{name}: no difference is established."
    rest = f" No difference is established in {_listed(others, 'or')}." if others else ""
    return f"{name} {_listed(established)}.{rest}"


def _listed(items: Sequence[str], last: str = "and") -> str:
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
