"""The page's section on how the champion came to be."""

from collections.abc import Sequence
from html import escape

from harness.core.game import Game
from harness.optional.page.assets import filled
from harness.optional.page.descent_text import step_sentences
from harness.optional.page.diagrams import Diagrams
from harness.runs.pedigree import Ancestor
from harness.views.text.words import counted


def descent_section(line: Sequence[Ancestor], game: Game) -> str:
    """A list of the ancestors, the oldest first, with a diagram of the one that is chosen."""
    if not line:
        return ""
    diagrams = Diagrams()
    steps = []
    for place, ancestor in enumerate(line):
        diagrams.number_of(place, ancestor.network, game)
        effect, *changes = step_sentences(ancestor, game)
        name = ", the champion" if ancestor is line[-1] else ""
        heading = f"Generation {ancestor.generation}{name}. {effect}"
        text = f"<b>{heading}</b> {escape(' '.join(changes))}"
        steps.append(f'<label><input type="radio" name="ancestor"><span>{text}</span></label>')
    summary = (
        f"It was bred in {counted(len(line) - 1, 'step')}. Each is a child of the one before, "
        "which was its fitter parent. Choose one to see its network."
    )
    if len(line) == 1:
        summary = "It was not bred: it is one of the networks that the run began with."
    if line[0].generation > 1:
        summary = (
            f"No parent is recorded before generation {line[0].generation}. Either the population "
            "began afresh then, or its reproduction class does not fill in self.ancestors."
        )
    return filled("descent.html", diagrams.as_data(), summary=summary, steps="\n".join(steps))
