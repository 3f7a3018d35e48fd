"""Tables as a LaTeX document that any engine compiles, whatever users have called their arms."""

import unicodedata
from collections.abc import Sequence

from harness.files.table import TextTable

_GREEK = {
    "α": "alpha",
    "β": "beta",
    "γ": "gamma",
    "δ": "delta",
    "ε": "epsilon",
    "θ": "theta",
    "λ": "lambda",
    "μ": "mu",
    "ξ": "xi",
    "π": "pi",
    "σ": "sigma",
    "φ": "phi",
    "ψ": "psi",
    "ω": "omega",
}
_GREEK_WITH_CAPITALS = "γδθλξπσφψω"  # LaTeX has no command for one that looks like a Latin letter
_SPECIAL = {
    **{mark: f"\\{mark}" for mark in "#$%&_{}"},
    **{mark: f"${mark}$" for mark in "<>|"},
    **{letter: f"$\\{name}$" for letter, name in _GREEK.items()},
    **{letter.upper(): f"$\\{_GREEK[letter].title()}$" for letter in _GREEK_WITH_CAPITALS},
    "\\": r"\textbackslash{}",
    "^": r"\^{}",
    "~": r"\~{}",
    '"': "''",
    "`": "`{}",
    "-": "-{}",
    "−": "$-$",
    "×": r"$\times$",
    "–": "--",
    "ß": r"\ss{}",
    "ø": r"\o{}",
}
# LaTeX's accent for each of Unicode's combining marks.
_ACCENTS = dict(zip("\u0300\u0301\u0302\u0303\u0308\u030a\u030c\u0327", "`'^~\"rvc", strict=True))


def as_latex(title: str, tables: Sequence[TextTable]) -> str:
    lines = [r"\documentclass{article}", r"\usepackage{graphicx}", r"\begin{document}"]
    lines += ["", rf"\section*{{{_text(title)}}}"]
    for table in tables:
        lines += ["", rf"\subsection*{{{_text(table.title)}}}"]
        if table.rows:
            # Braces keep a row that starts with [ or * from being read as part of the line break.
            header, *rows = (
                "{}" + " & ".join(map(_text, row)) + r" \\" for row in (table.header, *table.rows)
            )
            lines += [r"\noindent\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"]
            lines += [rf"\begin{{tabular}}{{{'l' * len(table.header)}}}"]
            lines += [r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}}"]
        lines += [f"\n\\noindent {_text(note)}" for note in table.notes]
    return "\n".join([*lines, "", r"\end{document}", ""])


def _text(text: str) -> str:
    return "".join(map(_character, unicodedata.normalize("NFC", " ".join(text.split()))))


def _character(character: str) -> str:
    letter, *marks = list(unicodedata.normalize("NFD", character))
    if character in _SPECIAL or (character.isascii() and character.isprintable()):
        return _SPECIAL.get(character, character)
    if letter.isascii() and letter.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    return f"[U+{ord(character):04X}]"  # LaTeX's own fonts do not have it
