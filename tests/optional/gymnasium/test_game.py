import random
from functools import partial

import gymnasium
import neat
import numpy as np
import pytest
from neat.export import export_network_json
from PIL import Image

from harness import Champion, InputError, Task, ablate, evaluate, play, prove, train, watch
from harness.config.shipped import NEAT_CONFIGS
from harness.core.rollouts import outcomes_of
from harness.core.stepping import play_frame
from harness.optional.gymnasium.episode import Reset
from harness.optional.gymnasium.making import PLE_GAMES
from harness.optional.gymnasium.pictures import shown_picture
from tests.support import command, experiment, network_from, results_of, write

SMALL = {"pop_size": 8, "validation_draws": 1, "scenarios": [{"steps": 30}, {"steps": 30}]}


def small(env="CartPole-v1", settings=(), **options):
    settings = {**SMALL, "env": env, **dict(settings)}
    return train("gymnasium", settings=settings, **{"seed": 0, "generations": 3, **options})


def ini_with(**values):
    lines = (NEAT_CONFIGS / "gymnasium.ini").read_text().splitlines()
    keys = [line.partition("=")[0].strip() for line in lines]
    changed = [
        f"{key} = {values[key]}" if key in values else line
        for key, line in zip(keys, lines, strict=True)
    ]
    return str(write("mine.ini", "\n".join(changed)))


SIGMOID = {"activation_default": "sigmoid", "activation_options": "sigmoid"}
CASES = [
    ("CartPole-v1", {}, lambda out: int(out[0] >= 0)),
    ("CartPole-v1", SIGMOID, lambda out: int(out[0] >= 0.5)),
    ("CartPole-v1", {"num_outputs": 2}, np.argmax),
    ("Acrobot-v1", {}, np.argmax),
    ("FrozenLake-v1", {}, lambda out: int(np.argmax(out))),
    ("Pendulum-v1", {}, lambda out: np.float32(2 * np.array(out))),
    ("Pendulum-v1", SIGMOID, lambda out: np.float32(4 * np.array(out) - 2)),
    ("Pendulum-v1", {"feed_forward": False}, lambda out: np.float32(2 * np.array(out))),
]


@pytest.mark.parametrize(("name", "settings", "action_of"), CASES)
def test_it_plays_as_the_usual_script_does(name, settings, action_of):
    champion = Champion.load(small(name, settings).run_dir)
    env = gymnasium.make(name)
    network = champion.to_network()
    observation, _ = env.reset(seed=5)
    rewards = []
    over = False
    while not over:
        outputs = network.activate(
            gymnasium.spaces.flatten(env.observation_space, observation).tolist()
        )
        observation, reward, *ends, _ = env.step(action_of(outputs))
        rewards.append(reward)
        over = any(ends)
    engine = partial(outcomes_of, champion.game, [Reset(seed=5)])
    [quick] = engine(champion.policy)
    assert (quick.score, quick.frames) == (pytest.approx(sum(rewards), rel=1e-4), len(rewards))
    assert engine(champion.policy.__call__) == [quick]  # step by step
    assert len(quick.trace) == quick.frames


def test_the_ini_follows_the_environment_unless_it_was_named():
    ini = experiment("gymnasium", env="Acrobot-v1").ini
    assert (ini["num_inputs"], ini["num_outputs"]) == (6, 3)
    assert experiment("gymnasium", neat_config=ini_with(num_outputs=2)).game.one_output is False
    with pytest.raises(InputError, match="--set num_inputs=6"):
        experiment("gymnasium", env="Acrobot-v1", neat_config=ini_with())
    with pytest.raises(InputError, match=r"Acrobot-v1 takes 3.*--set num_outputs=3"):
        experiment("gymnasium", env="Acrobot-v1", neat_config=ini_with(num_inputs=6))


def test_a_policy_sees_only_the_formulas():
    seen = []
    task = Task("gymnasium", settings={"sensors": ["0", "10 * obs_2"], "scenarios": [{"seed": 1}]})
    [outcome] = task.play(lambda values: (seen.append(values), [0, 1])[1])
    assert seen == [[0, 10 * angle] for angle in outcome.trace.obs_2]


def test_a_blinded_arm_does_worse_and_scores_need_not_be_whole():
    grid = {"sensors": [["obs_2", "obs_3"], ["0"]], "pop_size": 10, "generations": 2}
    study = ablate("cartpole", grid=grid, test={"steps": 100}, measure="unseen_score", seeds=2)
    seeing, blind = (arm.measures["unseen_score"].value for arm in study.arms)
    assert blind < 12 < 50 < seeing


def test_passing_is_the_reward_threshold_or_solved_at_or_nothing():
    assert experiment("cartpole").game.pass_mark.score == 475
    assert small(settings={"solved_at": 9}).solved_generation == 1
    options = ["--set", "env=Pendulum-v1", "--set", "pop_size=4", "--set", "generations=1"]
    for words in (
        ["train", "gymnasium"],
        ["ablate", "gymnasium", "--set", "elitism=1,2", "--seeds", 1],
    ):
        result = command(*words, *options, "--set", "validation_draws=1")
        assert result.returncode == 0, result.stderr
        assert "solved" not in result.stdout.lower()
    with pytest.raises(InputError, match="nothing counts as passing"):
        small("Pendulum-v1", {"stop_when_passing": 2})


def test_a_return_that_equals_the_mark_passes():
    champion = small().best
    passes = [
        evaluate(champion, episodes=1, steps=5, solved_at=mark).episodes[0].passed
        for mark in (5, 5.5)
    ]
    assert passes == [True, False]


def test_an_episode_ends_at_the_limit():
    champion = small("Pendulum-v1", {"env_options.max_episode_steps": 7}).best
    assert evaluate(champion, episodes=1).episodes[0].frames == 7
    assert evaluate(champion, episodes=1, steps=300).episodes[0].frames == 300


def test_all_arms_are_tested_with_the_first_ones_options():
    grid = {"env": "Pendulum-v1", "env_options.max_episode_steps": [5, 9], "generations": 1}
    study = ablate("gymnasium", grid=grid | {"pop_size": 4}, seeds=1)
    assert [row["unseen_mean_steps"] for row in study.rows] == [5, 5]
    with pytest.raises(InputError, match="different games"):
        ablate("cartpole", "paper")
    with pytest.raises(InputError, match="play CartPole-v1"):
        ablate("gymnasium", test={"env": "CartPole-v0"})


@pytest.mark.parametrize("optimiser", ["neat", "random", "cma"])
def test_it_resumes_exactly(optimiser):
    small("Pendulum-v1", {"optimiser": optimiser}, generations=4, out="whole")
    small("Pendulum-v1", {"optimiser": optimiser}, generations=2, out="steps")
    train(out="steps", resume=True, generations=4)
    assert results_of("steps") == results_of("whole")


def test_a_run_starts_from_a_run_a_champion_or_an_export():
    run = small("Pendulum-v1", SIGMOID, out="run")
    export_network_json(run.best.to_network(), "net.json")
    wiring = {"game": "gymnasium", "env": "Pendulum-v1"}
    assert evaluate("net.json", settings=wiring).episodes == evaluate("run").episodes
    for name, start, keys in (
        (None, "run", {}),
        (None, run.champion, {}),
        ("gymnasium", "net.json", wiring),
    ):
        again = train(name, from_=start, settings=SMALL | keys, generations=1)
        assert again.best.game == run.best.game
    with pytest.raises(InputError, match="plays Pendulum-v1"):
        train("cartpole", from_="run")


def test_a_task_serves_ones_own_loop():
    task = Task("gymnasium", settings={"scenarios": [{"steps": 20}], "one_output": True}, seed=0)
    config = experiment("gymnasium", pop_size=10).setup().config
    assert neat.Population(config, seed=0).run(task.eval_genomes, 2).fitness == 20


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"env": "CartPol-v1"}, "Did you mean: `CartPole`"),
        ({"env_options.colour": 1}, "unexpected keyword argument 'colour'"),
        ({"env_options.render_mode": "human"}, "render_mode is chosen for you"),
        ({"env": "nowhere:Game-v0"}, "No module named 'nowhere'"),
        ({"env": "game.py"}, "name the class too"),
        ({"env": "PLE/MonsterKong-v0"}, "PLE/MonsterKong-v0 .* no state"),
        ({"env": "Acrobot-v1", "threshold": 0.5}, "threshold has no effect"),
        ({"env": "Acrobot-v1", "one_output": True}, "for two choices"),
        ({"sensors": ["obs_4"]}, "unknown sensor 'obs_4'"),
        ({"interface.steps": 5}, "interface is read from the environment"),
        ({"engine": "ple"}, "unknown engine"),
        ({"counterexamples": {}}, "prove does not apply"),
    ],
)
def test_what_cannot_work_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        train("gymnasium", settings=settings)


def test_proving_and_playing_are_refused_in_a_sentence():
    champion = small().best
    with pytest.raises(InputError, match="prove does not apply: CartPole-v1"):
        prove(champion)
    with pytest.raises(InputError, match="no seat for a person"):
        play(champion)


@pytest.mark.parametrize("name", PLE_GAMES)
def test_ples_games_play_repeat_and_draw(name, real_ple):
    game = experiment("gymnasium", env=f"PLE/{name}-v0").game
    generator = random.Random(0)
    outputs = len(game.output_names)
    links = [((-1, output), generator.gauss(0, 1), True) for output in range(outputs)]
    nodes = [(output, generator.gauss(0, 9), 1.0, "sin", "sum") for output in range(outputs)]
    network = network_from(len(game.sensors), outputs, nodes, links)
    first, other, again = outcomes_of(
        game, [Reset(seed=seed, steps=80) for seed in (1, 2, 1)], network
    )
    assert (first.trace == again.trace).all()
    assert first.trace.tobytes() != other.trace.tobytes()
    episode = game.art().start(game, Reset(seed=1))
    play_frame(game, episode, network)
    assert game.ask(shown_picture).std() > 0
    watch(Champion(game, network), frames=2)


def test_one_option_can_be_changed_and_the_others_are_kept():
    options = {"env_options.max_episode_steps": 7, "env_options.g": 1}
    champion = small("Pendulum-v1", options).best
    heavy = evaluate(champion, settings={"env_options.g": 20})
    assert heavy.game.env_options == {"max_episode_steps": 7, "g": 20}
    assert heavy.mean_score != evaluate(champion).mean_score
    watch(champion, settings={"env_options.g": 20}, frames=1)
    grid = {"env": "Pendulum-v1", "pop_size": 4, "generations": 1, **options}
    study = ablate("gymnasium", grid=grid, test={"env_options.g": [1, 20]}, seeds=1)
    tested = [test["env_options"] for test in study.as_data()["tests"]]
    assert tested == [{"max_episode_steps": 7, "g": g} for g in (1, 20)]


def test_a_recipe_names_its_observations_and_actions():
    game = experiment("cartpole", sensors=["obs_2", "pole_spin"]).game
    links = [((-1, 0), 2.0, True), ((-2, 0), 1.0, True)]
    champion = Champion(game, network_from(2, 1, [(0, 0.0, 1.0, "tanh", "sum")], links))
    assert game.inputs.labels == ["pole_angle", "pole_spin"]
    assert champion.rule == "chooses right when pole_angle >= -0.500 pole_spin"
    [outcome] = evaluate(champion, episodes=1, steps=5).episodes
    assert outcome.trace.pole_angle.tolist() == outcome.trace.obs_2.tolist()
    assert experiment("cartpole", env="Acrobot-v1").game.inputs.labels[0] == "obs_0"


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ({"observation_names": ["a"]}, "give 4 different names"),
        ({"action_names": ["a", "a"]}, "give 2 different names"),
        ({"observation_names": ["a", "b", "c", "pole angle"]}, "cannot stand in a formula"),
        ({"observation_names": ["obs_1", "b", "c", "d"]}, "cannot stand in a formula"),
    ],
)
def test_names_that_do_not_fit_are_refused(names, message):
    with pytest.raises(InputError, match=message):
        experiment("gymnasium", **names)


def test_waterworld_never_begins_with_its_end(real_ple):
    game = experiment("gymnasium", env="PLE/WaterWorld-v0").game
    blank = network_from(len(game.sensors), 5, [(at, 0.0, 1, "sin", "sum") for at in range(5)], [])
    outcomes = outcomes_of(game, [Reset(seed=seed, steps=1) for seed in range(200)], blank)
    assert all(outcome.trace.good_creep_x[0] >= 0 for outcome in outcomes)


def test_recording_a_game_of_gymnasiums_own_starts_no_display_and_no_sound(monkeypatch):
    monkeypatch.delenv("SDL_VIDEODRIVER")
    monkeypatch.setattr("pygame.init", None)
    watch(small().best, record="pole.gif", frames=2)
    assert Image.open("pole.gif").info["duration"] == 20
