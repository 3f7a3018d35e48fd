"""What `reproduce` found: its conclusion in sentences, and the table of claims."""

from collections.abc import Sequence

from harness.files.shell import command
from harness.files.table import TextTable
from harness.studies.claims import LONG_GAME, Grade, SeedCount, Verdict
from harness.studies.reproduction import TEST_COURSES, Reproduced
from harness.views.text.words import counted, listed

_TITLE = "Cordeiro et al. 2019, claim by claim"
_OPENINGS = {
    Grade.REPRODUCED: "Reproduced, in at least three seeds of four",
    Grade.PARTLY: "Partly reproduced, in at least one seed of four",
    Grade.NOT_REPRODUCED: "Not reproduced",
}


def conclusion(found: Reproduced) -> TextTable:
    seeds = found.all_at_once.seeds
    lines = [
        f"The paper's experiment, bred as in neat-python {found.breeding}, solved its three "
        f"scenarios in {seeds - len(found.unsolved)} of {counted(seeds, 'seed')}, "
        f"{found.solved_unbred} of them in generation 1, before any breeding."
    ]
    for grade, opening in _OPENINGS.items():
        claims = [claim for claim in found.claims if claim.verdict == grade]
        if claims:
            statements = [f"{claim.statement} ({claim.holds_in} of {seeds})" for claim in claims]
            lines.append(f"{opening}: {'; '.join(statements)}.")
    lines += _doubts(found.claims)
    lines.append(_the_papers_run(found))
    return TextTable("Conclusion", [], [], lines)


def _doubts(claims: Sequence[Verdict]) -> list[str]:
    topics = [claim.topic for claim in claims if claim.could_be]
    if not topics:
        return []
    return [
        f"More seeds could change the verdict on {listed(topics)}, where the share's interval "
        "crosses one quarter or three quarters."
    ]


def _the_papers_run(found: Reproduced) -> str:
    tally = found.all_at_once
    sentence = (
        "The paper shows a single run. Convergence, the 2/3, one species and a perceptron all "
        f"hold at once in {tally.holds_in} of {counted(tally.seeds, 'seed')} ({_interval(tally)})."
    )
    return f"{sentence} The champion's is one." if found.is_like_the_paper else sentence


def claims_table(found: Reproduced) -> TextTable:
    header = ["The paper's claim", "Rule for a seed", "Measured", "Seeds", "Interval", "Verdict"]
    rows = [
        [claim.claim, claim.rule, claim.measured, _count(claim), _interval(claim), _verdict(claim)]
        for claim in found.claims
    ]
    unsolved = ", ".join(map(str, found.unsolved)) or "none"
    notes = [
        "A claim is reproduced if it holds in at least three quarters of the seeds, and partly "
        "reproduced from one quarter. The interval is exact, at 95%, for that share; a verdict "
        "in brackets is one that it allows too.",
        "Unsolved and failed seeds count against every claim, even where they meet its rule. "
        f"Seeds that did not solve the scenarios: {unsolved}.",
        f"The champion and the four figures are seed {found.seed}'s. Of the seeds that solved, one "
        "whose solver was bred comes first, then one like the paper's run, and then the highest "
        "expected score. On "
        f"{TEST_COURSES} unseen courses, stopped after {LONG_GAME:,} pipes, it scores a "
        f"mean of {found.mean_score:,.0f} and a median of {found.median_score:,.0f}.",
    ]
    return TextTable(_TITLE, header, rows, notes)


def verdicts_table(found: Reproduced) -> TextTable:
    """The table of claims, short enough for a terminal."""
    rows = [
        [claim.claim, f"{claim.holds_in} of {claim.seeds}", claim.verdict] for claim in found.claims
    ]
    return TextTable(_TITLE, ["The paper's claim", "Seeds", "Verdict"], rows)


def train_command(found: Reproduced, seed: int) -> str:
    """The command that repeats one of the runs."""
    words = ["train", "paper", "--set", f"breeding={found.breeding}"]
    if found.engine != "fast":
        words += ["--engine", found.engine]
    return command(*words, "--seed", seed)


def _count(tally: SeedCount) -> str:
    count = f"{tally.holds_in} of {tally.seeds}"
    if tally.holds_unsolved:
        return f"{count}; {tally.holds_in + tally.holds_unsolved} with the unsolved"
    return count


def _interval(tally: SeedCount) -> str:
    return f"{tally.low:.0%} to {tally.high:.0%}"


def _verdict(claim: Verdict) -> str:
    if claim.could_be:
        return f"{claim.verdict} (or {listed(claim.could_be, 'or')})"
    return claim.verdict
