import inspect

import neat
import pytest
import typer

import harness
from harness import InputError, Task, ablate, evaluate, prove, train
from harness.cli.app import app
from tests.support import neat_config, reference


def test_every_option_of_a_command_is_a_keyword_of_its_call():
    for name, command in typer.main.get_command(app).commands.items():
        options = {option.name for option in command.params} - {"as_json", "everything"}
        parameters = inspect.signature(getattr(harness, name.replace("list", "shipped"))).parameters
        of_the_game = (
            {"course", "level", "gaps", "pipes", "tops"} if "options" in parameters else set()
        )
        assert options <= {*parameters, *of_the_game}
    assert prove(reference("printed"), heat_map="map.png").heat_map_file.exists()


@pytest.mark.parametrize(
    "call",
    [
        lambda: train(3),
        lambda: train(seed="1"),
        lambda: train(generations=True),
        lambda: train(settings=["elitism=2"]),
        lambda: train(settings={3: 2}),
        lambda: train(fitness=3),
        lambda: train(generatons=3),
        lambda: train(reporters=[print]),
        lambda: train(save=False, out="run"),
        lambda: evaluate(object()),
        lambda: evaluate(reference("printed"), episodes=2.5),
        lambda: ablate(["paper.ini"]),
        lambda: ablate(seeds=[1.5]),
        lambda: harness.report(None),
        lambda: Task(settings={"elitism": 2}),
        lambda: Task().play("flap"),
        lambda: Task().fitness(lambda values: None),
        lambda: Task().eval_genomes({1: None}, None),
        lambda: Task().champion(None, None),
        lambda: Task("endless").eval_genomes(
            neat.Population(c := neat_config()).population.items(), c
        ),
    ],
)
def test_a_wrong_argument_is_an_input_error(call):
    with pytest.raises(InputError):
        call()
