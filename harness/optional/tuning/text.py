"""What `tune` searched for, and what it found."""

from collections.abc import Mapping, Sequence

from harness.files.table import TextTable
from harness.optional.tuning.search import Tuner
from harness.optional.tuning.trials import Trial
from harness.views.text.words import counted, listed

_AIMS = {
    "networks": "the fewest networks played to solve",
    "score": "the highest validation score",
}


def search_sentences(
    tuner: Tuner, trials: Sequence[Trial], best: Mapping[str, object], file: str
) -> list[str]:
    """`file` holds the tuned settings."""
    settings = [f"{key}={_text(value)}" for key, value in best.items()]
    lines = [
        f"The search ran {counted(len(trials), 'trial')} for {_AIMS[tuner.objective.name]}, "
        f"on seeds {tuner.seeds[0]} to {tuner.seeds[-1]}, which the comparison does not use. "
        f"The best, trial {tuner.best(trials)}, has {listed(settings)}. Its settings are in {file}."
    ]
    refused = [trial for trial in trials if trial.error]
    if refused:
        lines.append(
            f"{len(refused)} of the trials were refused or failed, and count as the worst. "
            f"The first cause: {refused[0].error}"
        )
    return lines


def settings_table(
    original: Mapping[str, object], best: Mapping[str, object], importances: Mapping[str, float]
) -> TextTable:
    rows = []
    for key in sorted(best, key=lambda key: -importances.get(key, 0)):
        importance = f"{100 * importances[key]:.0f}" if key in importances else "n/a"
        rows.append([key, _text(original.get(key)), _text(best[key]), importance])
    header = ["Setting", "Original", "Tuned", "Importance, %"]
    note = "Importance is each setting's share in what set the best trials apart; it is rough."
    return TextTable("Which settings mattered", header, rows, [note])


def _text(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3g}"
    return "" if value is None else str(value)
