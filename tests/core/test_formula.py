import ast
import random
from pathlib import Path

import pytest

from harness import Champion, InputError, Task, evaluate, prove, train
from harness.core.formula_analysis import bounds
from harness.games.flappy.flight import Flight
from harness.games.flappy.game import Flappy
from harness.games.flappy.sensors import QUANTITIES, SENSORS
from tests.support import cli_json, network_from, reference

TUTORIAL = [
    "bird_y",
    "abs(bird_y - gap_top)",
    {"formula": "abs(bird_y - gap_bottom)", "label": "$x^"},
]


def random_formula(generator, depth):
    if not depth or generator.random() < 0.15:
        return generator.choice([*QUANTITIES, *SENSORS, "opening", "0", "2", "0.1", "1e3"])
    a, b = (random_formula(generator, depth - 1) for _ in range(2))
    forms = [f"{a} {sign} {b}" for sign in "+-*/"]
    return generator.choice(
        [*forms, f"({a})", f"-{a}", f"abs({a})", f"min({a}, {b})", f"max({a}, 1, {b})"]
    )


class SafeDivision(ast.NodeTransformer):
    def visit_BinOp(self, node):
        self.generic_visit(node)
        is_division = isinstance(node.op, ast.Div)
        return ast.Call(ast.Name("divide"), [node.left, node.right], []) if is_division else node


def in_python(formula, quantities):
    names = dict(zip(QUANTITIES, map(float, quantities), strict=True))
    y, top, opening = names["bird_y"], names["gap_top"], 120
    centre = top + opening / 2
    names |= {"opening": opening, "half_opening": 60, "gap_size": 1.2, "gap_centre": centre}
    names |= {"offset": (y - centre) / 50, "gap_height": (160 - centre) / 80, "height": 1 - y / 256}
    names |= {"speed": names["bird_velocity"] / 10, "distance": names["pipe_distance"] / 144}
    names |= {
        "gap_bottom": top + opening,
        "following_offset": (y - names["following_top"] - 60) / 50,
    }
    text = ast.unparse(SafeDivision().visit(ast.parse(formula)))
    return eval(text, {"divide": lambda a, b: a / b if b else 0.0}, names)


@pytest.mark.parametrize("seed", range(5))
def test_compiled_formulas_equal_pythons_arithmetic_and_keep_their_bounds(seed, engine):
    generator = random.Random(seed)
    formulas = [random_formula(generator, 4) for _ in range(40)]
    game = Flappy(sensors=formulas, opening=120)
    limits = bounds(game.inputs.program, [(0, 400), (-9, 10), (0, 1), (0, 340), (0, 284), (0, 284)])
    episode = game.start(Flight(pipes=2, seed=seed), engine)
    for frame in range(30):
        if frame % 4 == 0:
            assert episode.readings.tolist() == game.inputs.program.read(episode.quantities())
            assert episode.readings.tolist() == [
                in_python(formula, episode.quantities()) for formula in formulas
            ]
        assert all(a <= seen <= b for seen, (a, b) in zip(episode.readings, limits, strict=True))
        episode.play(frame % 13 == 0)


def test_a_formula_champion_is_stored_proved_and_killed_by_its_killer(engine):
    sensors = [*TUTORIAL, "max(speed, 0) / thrusting"]
    run = train(settings={"sensors": sensors}, seed=1, generations=15)
    champion = Champion.load(run.champion)
    assert champion.game.inputs.labels[2] == "$x^"
    proof = prove(champion, tops=(60, 170))
    [outcome] = evaluate(run.champion, gaps=proof.killer, engine=engine).episodes
    assert (outcome.died, outcome.score >= len(proof.killer) - 1) == (True, True)
    sampled = evaluate(champion, tops=(60, 170), episodes=400).mean_score
    assert proof.expected_score == pytest.approx(sampled, rel=0.2)


@pytest.mark.parametrize("formula", ["min(following_top, 3)", "1 + following_offset"])
def test_a_formula_that_sees_further_is_not_proved(formula):
    bird = reference("immortal")
    with pytest.raises(InputError, match="sees beyond the next pipe"):
        prove(Champion(bird.game.changed({"sensors": ["offset", "speed", formula]}), bird.policy))


def test_pong_has_formulas_too():
    options = {"difficulty": 1, "episodes": 2}
    game = Task("pong-minimal", settings={"sensors": "(landing_y - paddle_centre) / 10"}).game
    network = network_from(1, 1, [(0, 0.0, 1.0, "clamped", "sum")], [((-1, 0), 1.0, True)])
    compiled = evaluate(Champion(game, network), **options)
    assert compiled.summary["hit_rate"] == 1
    assert compiled.episodes == evaluate(Champion(game, lambda v: network(v)), **options).episodes


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("abs(bird_y - gap_tpo)", "character 14.*did you mean 'gap_top'"),
        ("mim(1, 2)", "did you mean 'min'"),
        ("bird_y ** 2", "character 1: write only"),
        ("bird_y +* 2", "character 9"),
        ("bird_y # - 2", "not a formula"),
        ("abs(1, 2)", "write only"),
        ("min(1)", "write only"),
        ("1,5 * speed", "write only"),
        ("max(speed", "needs quotes"),
        ("True", "write only"),
        ("1e999", "write only"),
        ("open('ran', 'w')", "unknown function 'open'"),
        ("-" * 40 + "speed", "nested more than 30"),
        ("1+" * 300 + "1", "500 characters"),
        ({"formla": "speed"}, "did you mean 'formula'"),
        (None, "names or formulas"),
    ],
)
def test_a_mistake_is_refused_with_its_place(formula, message):
    with pytest.raises(InputError, match=message):
        train(settings={"sensors": [formula]})
    assert not [*Path().iterdir()]


def test_formulas_can_be_typed_on_the_command_line_and_resume():
    options = [
        "--set",
        'sensors=[bird_y − gap_top, "max(speed, 0)", 1]',
        "--seed",
        0,
        "--out",
        "run",
    ]
    cli_json("train", *options, "--generations", 1)
    found = cli_json("train", "--resume", "--generations", 2)
    assert found["sensors"] == ["bird_y − gap_top", "max(speed, 0)", "1"]
