"""What it means for a run to have solved its task, in words."""

from harness.core.game import Game
from harness.core.validation import ScoredByMeans
from harness.runs.formats import Solving


def solving_phrase(solving: Solving, game: Game) -> str:
    """Words that can follow "a run"."""
    return f"has solved the task once {_condition(solving, game)}"


def _condition(solving: Solving, game: Game) -> str:
    if solving.rule == "mean" and isinstance(game, ScoredByMeans):
        return f"its champion has {game.mean_goal_phrase()}"
    if solving.rule == "proof":
        return "one of its networks is proved never to die"
    if solving.rule == "validation":
        scenarios = f"all its validation {game.scenario_type.noun}"
        return f"its network passes {scenarios}, which means {game.passing}"
    kind = f"{solving.rule} scenario"
    count = solving.scenarios
    scenarios = {1: f"the {kind}", 2: f"both {kind}s"}.get(count, f"all {count} {kind}s")
    return f"one of its networks passes {scenarios}, which means {game.passing}"
