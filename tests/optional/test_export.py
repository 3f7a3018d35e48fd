"""An exported champion decides as the champion does."""

import ast
import json
import random
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from harness import Champion, InputError, export, train
from harness.core.policy import reset
from harness.core.rollouts import outcomes_of
from harness.games.flappy.deciding import flaps
from harness.optional.export.python_source import python_source
from harness.optional.gymnasium.deciding import decide, listed_action
from harness.optional.pong.rules import paddle_move
from harness.schema import validate
from tests.support import (
    DATA,
    champion_file,
    cli_json,
    command,
    experiment,
    network_from,
    random_networks,
    reference,
    write,
)

SENSORS = [
    "offset",
    "bird_velocity / thrusting",
    {"label": "a gap", "formula": "-abs(bird_y - gap_bottom) / 90"},
    "min(distance, 1, max(0.2, following_offset)) - (1 - gap_size)",
]
GAMES = {
    "high": ("paper", {"sensors": SENSORS, "opening": 120, "course": "stock", "gravity": 2}),
    "low": ("paper", {"sensors": SENSORS, "flaps_on": "low", "threshold": 0.1}),
    "first": ("paper", {"sensors": SENSORS, "flaps_on": "first"}),
    "second": ("paper", {"sensors": SENSORS, "flaps_on": "second"}),
    "pong": ("pong-trial-5", {}),
    "one output": ("cartpole", {}),
    "choices": ("gymnasium", {"env": "Acrobot-v1"}),
    "box": ("gymnasium", {"env": "Pendulum-v1"}),
    "buttons": ("gymnasium", {"env": f"{DATA}/faults/games/catch.py:Buttons"}),
    "dials": ("gymnasium", {"env": f"{DATA}/faults/games/catch.py:Dials"}),
}


def action_of(champion, quantities):
    """By the very functions that the game's episodes call."""
    game = champion.game
    outputs = champion.policy(game.inputs.program.read(quantities))
    if game.name == "flappy":
        return flaps(game.conditions.rule, game.threshold, outputs[0], outputs[-1])
    if game.name == "pong":
        return paddle_move(outputs[0])
    rule = game.action_rule()
    choice = decide(rule, np.array(outputs), 0)
    if game.interface.buttons or game.interface.dials:
        size = len(game.interface.dials or outputs)
        return listed_action(rule)[:size].astype(int).tolist()
    return listed_action(rule).tolist() if game.interface.low else choice


def as_python(champion):
    return runpy.run_path(str(export(champion, out="bird.py", overwrite=True)))


@pytest.mark.parametrize("recurrent", [False, True])
@pytest.mark.parametrize("kind", GAMES)
def test_both_exports_decide_as_the_champion_does(kind, recurrent):
    name, settings = GAMES[kind]
    game = experiment(name, **settings).game
    seed = len(kind) + recurrent
    chance = random.Random(seed)
    scale = {"flappy": 100, "pong": 300}.get(game.name, 1)
    actions = set()
    networks = random_networks(seed, len(game.sensors), len(game.output_names), recurrent)
    for network in networks if game.name == "flappy" else networks[:8]:  # others are slow to load
        champion = Champion(game, network)
        module = as_python(champion)
        loaded = Champion.load(export(champion, out="bird.json", overwrite=True))
        assert loaded.game == game
        for frame in range(24):
            if frame == 12 and recurrent:
                module["reset"]()
                reset(network)
                reset(loaded.policy)
            seen = [chance.choice([0, 1, chance.gauss(0, scale)]) for _ in game.inputs.quantities]
            action = action_of(champion, seen)
            answer = module["act"](**dict(zip(game.inputs.quantities, seen, strict=True)))
            assert type(answer) is type(action)
            assert answer == pytest.approx(action, rel=1e-9)
            assert action_of(loaded, seen) == pytest.approx(action, rel=1e-9)
            actions.add(str(action))
    assert len(actions) > 1


def test_the_function_needs_no_library_and_flies_the_champions_flight():
    said = command("export", champion_file("immortal"), "--out", "bird.py")
    assert (said.returncode, said.stdout.splitlines()[0]) == (0, "Wrote bird.py")
    assert subprocess.run([sys.executable, "-I", "-S", "bird.py"]).returncode == 0
    act = runpy.run_path("bird.py")["act"]
    bird = reference("immortal")
    scenario = bird.game.scenario({"pipes": 30, "seed": 0}, "")
    episode = bird.game.start(scenario)
    while not episode.over:
        episode.play(
            act(**dict(zip(bird.game.inputs.quantities, episode.quantities(), strict=True)))
        )
    assert [episode.outcome()] == outcomes_of(bird.game, [scenario], bird.policy)


def test_it_asks_only_for_what_it_reads_and_honours_another_opening():
    nodes = [(0, 0.0, 1.0, "identity", "sum")]
    links = [((-1, 0), 1.0, True), ((-2, 0), -1.0, True), ((-3, 0), 1.0, False)]
    game = experiment(sensors=["bird_y", "gap_bottom", "speed"], threshold=0).game
    act = as_python(Champion(game, network_from(3, 1, nodes, links)))["act"]
    assert act(bird_y=150, gap_top=50) is True
    assert act(bird_y=150, gap_top=50, opening=101) is False


def test_the_json_is_read_back_with_no_options_and_can_be_evolved_from():
    options = ["--set", "course=stock", "--set", "opening=110"]
    assert command("export", champion_file("immortal"), "--out", "b.json", *options).returncode == 0
    assert json.loads(Path("b.json").read_text())["network_type"] == "feedforward"
    expected = cli_json("evaluate", champion_file("immortal"), "--pipes", 50, *options)
    assert cli_json("evaluate", "b.json", "--pipes", 50) == expected
    assert train(from_="b.json", generations=1).best.game.course == "stock"
    export(train("cartpole", seed=0, generations=1).best, out="pole.json")
    assert train(from_="pole.json", generations=1).best.game.title == "CartPole-v1"


def test_names_and_labels_stay_text_and_hide_nothing():
    hostile = '"""\r\nraise SystemExit\n\u2028\x00\\'
    names = ["max", "tanh", "math", "memory", "unused", "act", "clamp", "node_2", "largest"]
    base = experiment("cartpole").game
    interface = {"observations": names, "actions": [hostile, "max"], "steps": 9, "first_action": -1}
    sensors = [{"label": hostile, "formula": "max(max, tanh) / math"}, *names[3:]]
    sensors += [{"label": "class", "formula": "act + 1"}, {"label": "clamp", "formula": "-act"}]
    game = validate(type(base), {"env": hostile, "interface": interface, "sensors": sensors}, "")
    nodes = [(node, 0.1 * node, 1.0, "tanh", "sum") for node in range(3)]
    links = [((-at, at % 3), 0.1 * at, True) for at in range(1, 10)] + [((2, 0), 1.0, True)]
    champion = Champion(game, network_from(9, 2, nodes, links, recurrent=True))
    act = runpy.run_path(str(write("bird.py", python_source(champion.policy, game))))["act"]
    tree = ast.parse(Path("bird.py").read_text(encoding="utf-8"))
    assert not any(isinstance(node, ast.Raise) for node in ast.walk(tree))
    chance = random.Random(0)
    answers = set()
    for _ in range(50):
        seen = [chance.gauss(0, 1) for _ in names]
        answers.add(answer := act(**dict(zip(names, seen, strict=True))))
        assert answer == action_of(champion, seen) - 1
    assert answers == {-1, 0}


def test_a_sum_of_thousands_still_compiles():
    nodes = [(node, 0.0, 1.0, "identity", "sum") for node in range(4001)]
    links = [(ends, 1.0, True) for node in range(1, 4001) for ends in ((-1, node), (node, 0))]
    game = experiment(sensors=["bird_y"], threshold=4000).game
    act = as_python(Champion(game, network_from(1, 1, nodes, links)))["act"]
    assert (act(bird_y=1), act(bird_y=0.999)) == (True, False)


def test_what_cannot_be_exported_is_refused_and_nothing_is_lost():
    bird = reference("immortal")
    Path("mine.py").write_text("my work")
    for champion, options, message in [
        (bird, {"out": "mine.py"}, "--overwrite"),
        (bird, {"out": "bird.txt"}, r"\.py or \.json"),
        (bird, {"out": "bird.py", "settings": {"pipes": 3}}, "takes no pipes"),
        (Champion(bird.game, max), {"out": "mine.py", "overwrite": True}, "not a network"),
    ]:
        with pytest.raises(InputError, match=message):
            export(champion, **options)
    assert [path.read_text() for path in Path().glob("*.*")] == ["my work"]
