"""What it means for a run to have solved its task, in words."""

from harness.config.identity import Identity
from harness.core.game import Game
from harness.core.validation import ScoredByMeans
from harness.optimisers import recorded_settings


def solving_phrase(settings: Identity, game: Game, is_by_mean: bool) -> str:
    """What "solved" means under a run's settings, in words that can follow "a run"."""
    if is_by_mean and isinstance(game, ScoredByMeans):
        return f"has solved the task once its champion has {game.mean_goal_phrase()}"
    if "counterexamples.keep" in settings:
        return "has solved the task once one of its networks is proved never to die"
    if recorded_settings(settings).learns_by_playing:
        return (
            f"has solved the task once its network passes all its validation {game.scenario_noun}, "
            f"which means {game.passing}"
        )
    goals = _listed_count(settings, "goal")
    count = goals or _listed_count(settings, "scenarios")
    kind = "goal scenario" if goals else "training scenario"
    scenarios = {1: f"the {kind}", 2: f"both {kind}s"}.get(count, f"all {count} {kind}s")
    return (
        f"has solved the task once one of its networks passes {scenarios}, "
        f"which means {game.passing}"
    )


def _listed_count(settings: Identity, key: str) -> int:
    """An identity has `key.0.weight` and so on for a list of scenarios."""
    return sum(name.startswith(f"{key}.") and name.endswith(".weight") for name in settings)
