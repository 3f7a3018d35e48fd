"""One question, asked of several games."""

import shutil
from pathlib import Path

import pytest

from harness import InputError, ablate, evaluate, report
from harness.config.shipped import NEAT_CONFIGS
from harness.studies.ablation import design_ablation
from tests.support import rows, write

THREE = """
games:
  - paper
  - {experiment: cartpole, set: {validation_draws: 1, env_options.max_episode_steps: 20}}
  - {name: car, set: {env: MountainCar-v0, validation_draws: 1, env_options.max_episode_steps: 5}}
arms: [{name: two elites, set: {elitism: 2}}, {name: one, set: {elitism: 1}}]
set: {pop_size: 6, generations: 2}
seeds: 2
test: {episodes: 2}
"""


def test_a_study_spans_games_and_repeats_from_a_copy_of_its_folder():
    study = ablate(write("three.yaml", THREE), out="out")
    games = ["Flappy Bird", "CartPole-v1", "car"]
    assert [(arm.game, arm.name) for arm in study.arms] == [
        (game, name) for game in games for name in ("two elites", "one")
    ]
    assert (
        study.title == "two elites against one on Flappy Bird, CartPole-v1 and car: elitism (2, 1)"
    )
    [effect] = study.as_data()["effects"]
    assert [*effect["contrasts"][0]["games"]] == games
    assert [*study.record.varying_settings] == ["elitism"]
    assert [name for name in study.figures() if name.startswith("diff")] == ["differences"]
    assert "On car, runs had the settings of &#x27;gymnasium" in report("out").read_text()
    assert evaluate("out/4-cartpole-v1-one", episodes=1).episodes[0].frames <= 20
    with pytest.raises(InputError, match="Name one of them"):
        evaluate("out")

    shutil.copytree("out", "copy", ignore=shutil.ignore_patterns("seed-*"))
    again = ablate("copy/study.yaml", out="again")
    assert rows("again") == rows("out")
    # What the arms inherited is now in the user's own files.
    note = "stop\\_when\\_passing has no effect, as it is above pop\\_size.\n\n"
    summary = Path("again/summary.md").read_text()
    assert summary.replace(note, "") == Path("out/summary.md").read_text()
    assert not again.study.copied
    assert "ablate again/study.yaml" in again._rerun(range(8))


def test_several_envs_are_games_and_an_ini_follows_each():
    write("mine.ini", (NEAT_CONFIGS / "gymnasium.ini").read_text().replace("= 100\n", "= 9\n"))
    grid = {"env": ["CartPole-v1", "Acrobot-v1"], "elitism": [1, 2]}
    design = design_ablation(["gymnasium.ini", "mine.ini"], grid=grid)
    assert design.factors == {
        "arm": ["gymnasium.ini", "mine.ini"],
        "elitism": ["elitism=1", "elitism=2"],
    }
    shapes = {
        game: {
            (arm.experiment.ini["num_inputs"], arm.experiment.ini["num_outputs"]) for arm in arms
        }
        for game, arms in design.games.items()
    }
    assert shapes == {"CartPole-v1": {(4, 2)}, "Acrobot-v1": {(6, 3)}}


def test_a_cartpole_ini_leaves_flappy_birds_sensors_alone():
    write("study.yaml", "{games: [paper, CartPole-v1], arms: [{neat_config: gymnasium.ini}]}")
    bird, _ = design_ablation(["study.yaml"]).arms
    assert bird.experiment.game.inputs.labels == ["bird_y", "gap_bottom", "gap_centre"]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("games: [paper, paper]", {}, "two games are both 'paper'"),
        (
            "arms: [{levels: {game: A, arm: x}}, {levels: {game: B, arm: y}}]",
            {},
            "y is missing on A",
        ),
        ("games: [paper, flappy]", {}, "unknown experiment 'flappy'"),
        ("{games: [paper, stock], arms: [{experiment: paper}]}", {}, "both the arm paper and"),
        ("games: [paper, stock]", {"grid": {"env": "CartPole-v1"}}, "takes no env"),
        ("games: [paper, cartpole]", {"measure": "deaths"}, "CartPole-v1: unknown measure"),
        ("games: [paper, cartpole]", {"measure": "immortal_rate"}, "CartPole-v1 has none"),
        ("games: [paper, cartpole]", {"test": {"opening": 90}}, "test: .*opening"),
        ("arms: [{experiment: paper}, {experiment: cartpole}]", {}, "under games:"),
    ],
)
def test_what_not_every_game_can_do_is_refused(text, options, message):
    with pytest.raises(InputError, match=message):
        ablate(write("study.yaml", text), **options)
    assert not Path("runs").exists()
