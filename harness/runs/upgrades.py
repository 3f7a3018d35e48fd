"""Converts what earlier releases stored, as it is read. No other module knows an old format.

Nothing here writes. A folder changes only when work goes on in it.
"""

import hashlib
from ast import literal_eval
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from harness.core.results import Stop
from harness.errors import InputError
from harness.files.reading import MAX_STORED_BYTES, read_csv, read_json
from harness.runs.champion import Champion
from harness.runs.locations import slug
from harness.runs.memory import memory_text

Data = dict[str, Any]

# Older formats said why a run had ended only in a sentence, which began with one of these words.
_STOPS = {
    "ran": Stop.GENERATIONS,
    "played": Stop.NETWORKS,
    "the": Stop.THRESHOLD,
    "every": Stop.EXTINCTION,
    "converged:": Stop.CONVERGENCE,
    "proved": Stop.PROOF,
}


def history_rows(rows: Iterable[dict[str, str]]) -> list[dict[str, str]]:
    """Release 0.1 did not count the networks played. The evaluations are at least as many.

    That figure is never saved, since such a run's checkpoint is marked as outdated.
    """
    return [{"played": row.get("evaluations", ""), **row} for row in rows]


def run(old: Data, version: int, folder: Path) -> Data:
    """Format 2 noted the files that the user's code read. Playing now checks those."""
    old.pop("files_read", None)
    return old | {"settings": _settings(old["settings"], folder)}


def _settings(old: Data, copies: Path) -> Data:
    """Releases up to 0.3 had one digest for a game with its data, and others for objects.

    Each file now has its own, which for a game is that of its copy in the folder `copies`.
    """
    new = {key: old[key] for key in old if not key.endswith((" source", "_digest"))}
    file, is_file, _ = old.get("fitness.function", "").partition(".py:")
    if is_file and "fitness source" in old:
        new[f"the code in {file}.py"] = old["fitness source"]
    for path in sorted(copies.rglob("*.py")) if "env_digest" in old else ():
        digest = hashlib.sha256(path.read_bytes()).hexdigest()[:12]
        new.setdefault(f"the code in {path.relative_to(copies).as_posix()}", digest)
    return new


def experiment_keys(values: Data, path: Path) -> Data:
    """The YAML file of a run or a tuning in format 1 does not list the keys that were `unused`.

    So it lists all that might have been. This decides only what is refused, never what is trained.
    """
    record = {"experiment.yaml": "run.json", "tuned.yaml": "tuning.json"}.get(path.name)
    if not record or not path.with_name(record).is_file():
        return values
    with suppress(InputError, LookupError, TypeError):  # the YAML file is still whole
        old = read_json(path.with_name(record), MAX_STORED_BYTES)
        if old["format"] == 1:
            recorded = {key.partition(".")[0] for key in old["settings"]}
            possible = {"champion", "goal", "stop_when_passing", "validation_draws"}
            return {"unused": sorted(recorded & possible), **values}
    return values


def checkpoint(old: Data, version: int, folder: Path) -> Data:
    """Format 3 did not count steps, and called a Gymnasium game solved on too few episodes."""
    new = old if version == 3 else _checkpoint_in_format_3(old, version, folder)
    trainer = new["trainer"]
    fields = ("policy", "generation", "fitness", "merit")
    trainer["champion"] = dict(zip(fields, trainer["champion"], strict=True))
    trainer["selection"] = {}
    pedigree: Data = {"ancestors": [], "living": [], "champion": None}
    return new | {"pedigree": pedigree, "is_outdated": True}


def _checkpoint_in_format_3(old: Data, version: int, folder: Path) -> Data:
    """From format 1, which had no trainer, or 2, whose memory was a Python literal."""
    history = read_csv(folder / "history.csv")
    if version == 1:
        trainer = _trainer_of_format_1(old["learner"], history, folder)
    else:
        trainer = old["trainer"]
    ended = trainer.pop("ended")
    trainer["ending"] = [_stop_of(ended), ended] if ended else None
    return {
        "generations": old["generations"],
        "hidden_state": old.get("hidden_state", False),
        "trainer": trainer,
        "memory": memory_text(literal_eval(old.get("memory", "{}"))),
    }


def _trainer_of_format_1(learner: Data, history: Sequence[Data], folder: Path) -> Data:
    if "best" in learner:  # it learnt by playing, and left its champion to champion.json
        champion: Any = Champion.load(folder)
        network = champion.policy.as_data()
        origin = champion.origin
        merit = [origin["fitness"], origin["generation"]]
        curriculum = {}
    else:
        curriculum = learner["curriculum"]
        network, origin = curriculum["champion"]
        merit = [curriculum["merit"]]
    solves = int(history[origin["generation"] - 1]["solvers"]) > 0
    return {
        "champion": [network, origin["generation"], origin["fitness"], [solves, *merit]],
        "ended": curriculum.get("ended"),
        "known": [],
        "curriculum": curriculum,
        "optimiser": learner.get("population", learner),
    }


def finding(old: Data, version: int, folder: Path) -> Data:
    """Formats 1 and 2 kept their scores by name. Format 1 did not record its one test.

    Format 3 lacks some measures, and such a finding is made again when its study goes on.
    """
    if version == 3:
        return old
    new = dict(old)
    tests = {name: _test(test) for name, test in new.pop("holdouts", {}).items()}
    proof = {key: new.pop(key, None) for key in ("verdict", "expected_score", "odds_unknown")}
    unseen = new.pop("unseen", {})
    others = new.pop("others", {})
    if new.get("error"):
        return new
    new["scores"] = [{"test": tests.get("unseen", {}), "summary": unseen, **proof}]
    for name, summary in others.items():
        new["scores"].append({"test": tests.get(name, {}), "summary": summary})
    new["stop"] = _stop_of(new["ended"])
    return new


def study(old: Data, version: int, folder: Path) -> Data:
    """Up to format 3, a comparison was a kind of its own."""
    old["kind"] = old["kind"].replace("comparison", "ablation")
    for arm in old["arms"]:
        first_run = folder / slug(arm["folder"]) / f"seed-{int(arm.get('first_seed', 0))}"
        arm["settings"] = _settings(arm["settings"], first_run)
    return old if version == 3 else _study_with_tests(old, version, folder)


def _study_with_tests(old: Data, version: int, folder: Path) -> Data:
    """Formats 1 and 2 listed neither their tests nor their figures."""
    tests = []
    for arm in old["arms"]:
        findings = arm.get("findings", [])
        for each in findings:
            for name, test in each.get("holdouts", {}).items():
                if name != "own game" and _test(test) not in tests:
                    tests.append(_test(test))
        arm["findings"] = [finding(each, version, folder) for each in findings]
    figures = sorted(path.stem for path in folder.glob("*.png"))
    return old | {"tests": tests, "figures": figures}


def tuning(old: Data, version: int, folder: Path) -> Data:
    """Format 2 kept only the mean of each trial's runs, which cannot be ranked.

    So its points are run again when the search goes on.
    """
    old["settings"] = _settings(old["settings"], folder)
    new = old if version == 2 else _tuning_with_result(old, folder)
    return new | {"trials": [{"point": trial["point"]} for trial in old["trials"]]}


def _tuning_with_result(old: Data, folder: Path) -> Data:
    """Format 1 did not say which study is its result.

    That is the one of the best trial, among as many as trials.csv lists, with the most seeds.
    """
    table = folder / "trials.csv"
    written = old["trials"][: len(read_csv(table))] if table.is_file() else []
    values = {at: trial["value"] for at, trial in enumerate(written) if not trial.get("error")}
    if not values:
        return old
    pick = min if old["settings"]["objective"] == "networks" else max
    best = pick(values, key=lambda at: values[at])
    studies = sorted(folder.glob(f"trial-{best}-seeds-*/"))
    most_seeds = max(studies, key=lambda each: len(list(each.glob("*/seed-*"))), default=None)
    return old | {"result": most_seeds.name if most_seeds else None}


def _test(old: Data) -> Data:
    """A test lists all of its game's world, and Flappy Bird's has gained two keys."""
    return old | {"gravity": 1, "flap_power": 9} if "course" in old else old


def _stop_of(ended: str) -> Stop:
    first_word, _, _ = ended.partition(" ")
    return _STOPS[first_word]
