"""A proof in words."""

import math

from harness.core.proof import Proof
from harness.views.text.words import describe, number

HEAT_MAP_KEY = (
    "Each dot is two pipes in a row, placed by where their gaps start. White pairs are always "
    "safe. The darker a dot, the more of the ways of leaving the first pipe end in a crash."
)


def proof_facts(proof: Proof) -> dict[str, str]:
    """The rows of a proof's table, by their headings."""
    facts = {
        "Verdict": proof.verdict,
        "Holds for": proof.conditions or describe(proof.assumptions),
        "States covered": f"{proof.states:,}, each against every possible next pipe",
    }
    if not proof.defeat:
        return facts
    facts["Shortest killer"] = proof.defeat.phrase
    if proof.expected_score is None:
        facts["Expected score"] = "infinite, as it may never die"
        facts["Chance of dying"] = _chance(proof.death_chance)
    else:
        facts["Expected score"] = f"{number(proof.expected_score)} pipes, on a random course"
    facts["Reaches 10,000"] = _chance(proof.chance_of_10000)
    return facts


def proof_sentences(proof: Proof) -> list[str]:
    """The verdict, and then how it was reached."""
    method = (
        f"A search tried every possible next pipe from each of the {proof.states:,} states (its "
        "height and speed, and where the pipes are) in which the champion can leave a pipe."
    )
    if not proof.defeat:
        return ["The champion is immortal: no sequence of pipes can kill it.", method]
    odds = f"On random pipes it scores {number(proof.expected_score)} on average."
    if proof.expected_score is None:
        odds = f"It dies {_chance(proof.death_chance)}."
    return [f"The champion is mortal. {proof.defeat.sentence} {odds}", method]


def _chance(value: float) -> str:
    if math.isnan(value):
        return "on an unknown share of random courses"
    if 0 < value < 1e-6:
        return "on under one random course in a million"
    digits = max(3, 2 - math.floor(math.log10(1 - value))) if value < 1 else 3  # 99.99 is not 100
    return f"on {100 * value:.{digits}g}% of random courses"
