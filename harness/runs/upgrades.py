"""Converts what earlier releases stored, as it is read. No other module knows an old format.

Nothing here writes. A folder changes only when work goes on in it.
"""

import hashlib
from ast import literal_eval
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from harness.core.game import Game
from harness.core.history import HistoryRow
from harness.core.results import Stop
from harness.core.validation import ScoredByMeans
from harness.files.reading import read_csv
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


RETIRED_KEYS = ("unused",)  # which release 0.3 wrote in a run's experiment.yaml
_MOVED_MODULES = {
    "harness.games.pong.fitness": "harness.optional.pong.fitness",
    "harness.games.gymnasium.fitness": "harness.optional.gymnasium.fitness",
}
# Every release's history.csv has numbers in these. Any other column may be missing or blank.
_FIRST_COLUMNS = (
    *("generation", "best_fitness", "mean_fitness", "best_score", "mean_score"),
    *("solvers", "population", "species", "evaluations", "frames"),
)


def function_name(old: Any) -> Any:
    """Up to release 0.3, every game lay in `harness.games`."""
    module, _, member = str(old).rpartition(":")
    return f"{_MOVED_MODULES[module]}:{member}" if module in _MOVED_MODULES else old


def history_rows(old: Sequence[dict[str, str]]) -> list[dict[str, str]]:
    """Release 0.1 did not count the networks played. The evaluations stand in for them.

    A replay replaces that figure. For DQN, which is not replayed, the two are equal.
    """
    if not old or not all(row.get(name) for row in old for name in _FIRST_COLUMNS):
        raise ValueError("a cell is missing")
    return [{"played": row["evaluations"], **row} for row in old]


def recounted_columns(row: HistoryRow) -> Sequence[str]:
    """Those that a replay need not repeat. Before `steps` was counted, these had other rules."""
    return ("played", "solvers") if row.steps is None else ()


def run(old: Data, version: int, folder: Path) -> Data:
    """Format 2 noted the files that the user's code read. Playing now checks those."""
    old.pop("files_read", None)
    settings = _settings(old["settings"], folder)
    return old | {"settings": settings, "solving": _solving(settings)}


def _solving(settings: Data) -> Data:
    """Up to format 2, only the settings showed what it took to solve."""
    if "counterexamples.keep" in settings:
        return {"rule": "proof"}
    if settings["optimiser"] == "dqn":
        return {"rule": "validation"}
    listed = Counter(key.partition(".")[0] for key in settings if key.endswith(".weight"))
    if listed["goal"]:
        return {"rule": "goal", "scenarios": listed["goal"]}
    return {"rule": "training", "scenarios": listed["scenarios"]}


def _settings(old: Data, copies: Path) -> Data:
    """Releases up to 0.3 had one digest for a game with its data, and others for objects.

    Each file now has its own, which for a game is that of its copy in the folder `copies`. They
    also recorded a game's names and its whole interface, and the optimiser only if it was named.
    """
    labels = ("interface.", "observation_names", "action_names")
    new = {
        key: value
        for key, value in old.items()
        if not key.endswith((" source", "_digest")) and not key.startswith(labels)
    }
    new.setdefault("optimiser", "dqn" if "dqn.round_steps" in old else "neat")
    if "interface.steps" in old:
        new["env_options.max_episode_steps"] = old["interface.steps"]
    if "fitness.function" in old:
        new["fitness.function"] = function_name(old["fitness.function"])
    file, is_file, _ = old.get("fitness.function", "").partition(".py:")
    if is_file and "fitness source" in old:
        new[f"the code in {file}.py"] = old["fitness source"]
    for path in sorted(copies.rglob("*.py")) if "env_digest" in old else ():
        digest = hashlib.sha256(path.read_bytes()).hexdigest()[:12]
        new.setdefault(f"the code in {path.relative_to(copies).as_posix()}", digest)
    return new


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


def keeps_champion(steps: int | None, game: Game) -> bool:
    """Whether a replay chooses a finding's champion again. `steps` is None up to format 3.

    Solving by a mean came in with that count, and may choose another.
    """
    return steps is not None or not isinstance(game, ScoredByMeans)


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
        for stored in findings:
            for name, test in stored.get("holdouts", {}).items():
                if name != "own game" and _test(test) not in tests:
                    tests.append(_test(test))
        arm["findings"] = [finding(stored, version, folder) for stored in findings]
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
    most_seeds = max(studies, key=lambda study: len(list(study.glob("*/seed-*"))), default=None)
    return old | {"result": most_seeds.name if most_seeds else None}


def _test(old: Data) -> Data:
    """A test lists all of its game's world, and Flappy Bird's has gained two keys."""
    return old | {"gravity": 1, "flap_power": 9} if "course" in old else old


def _stop_of(ended: str) -> Stop:
    first_word, _, _ = ended.partition(" ")
    return _STOPS[first_word]
