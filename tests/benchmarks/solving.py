"""How often "solved" is true: each champion plays 1,000 episodes that nothing else has used."""

import tempfile
from statistics import stdev

import harness

GAMES = {
    "FrozenLake": {"env": "FrozenLake-v1"},
    "FrozenLake, 20 episodes a network": {"env": "FrozenLake-v1", "scenarios": [[{}] * 20]},
    "CartPole": {"env": "CartPole-v1"},
    "Acrobot": {"env": "Acrobot-v1"},
}


def margin(folder):
    """Its mean above the mark, in standard errors of a mean over 100 episodes."""
    result = harness.evaluate(folder, episodes=1000, seed=777)
    error = stdev(outcome.score for outcome in result.episodes) / 10
    return (result.mean_score - result.game.pass_mark.score) / max(error, 0.001)


if __name__ == "__main__":
    for name, grid in GAMES.items():
        with tempfile.TemporaryDirectory() as out:
            [arm] = harness.ablate("gymnasium", grid=grid, seeds=20, out=out).results
            margins = {True: [], False: []}
            for run, folder in zip(arm.runs, arm.folders, strict=True):
                margins[bool(run.solved_generation)].append(margin(folder))
        solved, unsolved = margins[True], margins[False]
        print(
            f"{name}: {len(solved)} called solved, of which {sum(run < 0 for run in solved)} are "
            f"under the mark and {sum(run < -2 for run in solved)} clearly so (the lowest margin "
            f"is {min(solved, default=0):.1f}); {len(unsolved)} called unsolved, of which "
            f"{sum(run >= 0 for run in unsolved)} pass and "
            f"{sum(run > 2 for run in unsolved)} clearly so",
            flush=True,
        )
