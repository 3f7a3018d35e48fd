"""A proof in words."""

from harness.core.proof import Proof
from harness.views.text.words import describe, number


def proof_facts(proof: Proof) -> dict[str, str]:
    """The rows of a proof's table, by their headings."""
    facts = {
        "Verdict": proof.verdict,
        "Holds for": describe(proof.assumptions),
        "States covered": f"{proof.states:,}, each against every possible next pipe",
    }
    if proof.defeat:
        facts["Shortest killer"] = proof.defeat.phrase
        facts["Expected score"] = number(proof.expected_score, "infinite, as it may never die")
        if proof.expected_score is None:
            facts["Chance of dying"] = f"{proof.death_chance:.3g}".replace("nan", "unknown")
        facts["Chance of 10,000"] = f"{proof.chance_of_10000:.3g}"
    return facts


def proof_sentences(proof: Proof) -> list[str]:
    """The verdict, and then how it was reached."""
    where = describe(proof.assumptions)
    method = (
        f"A search tried every possible next pipe from all {proof.states:,} states that the "
        f"champion can reach ({where})."
    )
    if not proof.defeat:
        return ["The champion is immortal: no sequence of pipes can kill it.", method]
    odds = f"it scores {number(proof.expected_score)} pipes on average"
    if proof.expected_score is None:
        odds = f"its chance of ever dying is {proof.death_chance:.3g}"
    return [
        f"The champion is mortal. {proof.defeat.sentence} On random pipes {odds}.",
        method,
    ]
