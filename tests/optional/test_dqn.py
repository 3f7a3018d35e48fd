import random
import shutil
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from harness import InputError, evaluate, prove, report, train, watch
from harness.config.functions import LoadedFunctions
from harness.games.flappy.flight import Flight
from harness.runs.champion import Champion
from harness.runs.formats import read_history
from harness.training.building import build_trainer
from tests.support import DATA, experiment, write

needs_torch = pytest.mark.skipif(
    not find_spec("stable_baselines3"), reason="the dqn extra is not installed"
)
BRIEF = {"dqn.round_steps": 40, "dqn.learning_starts": 30, "dqn.buffer_size": 200}
BRIEF |= {"dqn.batch_size": 4, "validation_draws": 3}
NAMES = ["dqn-state", "dqn-pixels-small", "dqn-pixels"]


def make_trainer(chosen):
    return build_trainer(chosen, LoadedFunctions(chosen.functions, chosen.seed))


@needs_torch
@pytest.mark.parametrize(
    ("name", "side", "frames"),
    [*((name, 0, 0) for name in NAMES), (NAMES[1], 8, 8), (NAMES[1], 8, 12)],
)
def test_the_saved_champion_computes_what_the_library_does(name, side, frames):
    import torch

    vision = {"dqn.vision": {"side": side, "frames": frames, "convolutions": [[4, 3, 1]]}}
    chosen = experiment(name, seed=0, **BRIEF, **(vision if side else {}))
    trainer = make_trainer(chosen)
    trainer.run(1)
    learner = trainer.optimiser
    Champion(chosen.game, trainer.champion.policy).save("champion.json")
    player = Champion.load(Path("champion.json")).policy
    environment = learner.model.get_env()
    environment.set_options({"gaps": [100, 60]})
    observation, episode = environment.reset(), chosen.game.start(Flight(gaps=(100, 60)))
    for frame in range(30):
        with torch.no_grad():
            tensor = learner.model.policy.obs_to_tensor(observation)[0]
            rest, flap = learner.model.q_net(tensor)[0].tolist()
        seen = (
            player.see_episode(episode)
            if chosen.optimiser.dqn.side
            else chosen.game.inputs.program.read(episode.quantities())
        )
        assert player(seen) == pytest.approx([flap - rest], abs=2e-5)
        episode.play(frame % 12 == 0)
        observation = environment.step(np.array([int(frame % 12 == 0)]))[0]


@needs_torch
@pytest.mark.parametrize("name", ["dqn-state", "dqn-pixels"])
def test_it_trains_continues_and_works_with_the_other_commands(name):
    train(name, settings=BRIEF, seed=0, generations=1, out="run")
    first = read_history(Path("run"))
    run = train(out="run", resume=True, generations=2)
    history = read_history(Path("run"))
    assert history[:1] == first
    assert history[1].frames >= first[0].frames + 40 + 30  # a round, after refilling the buffer
    assert Champion.load(run.champion).origin["fitness"] == run.best_fitness
    assert evaluate("run", episodes=2).episodes[0].frames > 10
    watch("run", record="bird.gif", frames=3)
    if name == "dqn-state":
        assert evaluate("run", gaps=prove("run", tops=(90, 99)).killer).episodes[0].died
    else:
        with pytest.raises(InputError, match="past frames"):
            prove("run")
        assert 'id="replay"' in report("run").read_text()


@needs_torch
def test_resuming_restores_both_networks_and_the_exploration_rate():
    chosen = experiment("dqn-state", seed=0, **BRIEF, **{"dqn.exploration_steps": 80})
    first, resumed = make_trainer(chosen), make_trainer(chosen)
    first.run(1)
    second = resumed.optimiser
    assert second.state()["networks"] != first.optimiser.state()["networks"]
    resumed.restore(first.history, first.state(), chosen.optimiser.read_policy)
    assert resumed.state() == first.state()
    assert second.model.exploration_rate == pytest.approx(0.51)
    assert 0.05 < np.mean([second.model.action_space.sample() for _ in range(2000)]) < 0.11


@needs_torch
def test_the_papers_network_and_a_buffer_under_four_gigabytes():
    chosen = experiment("dqn-pixels", seed=0, **BRIEF)
    model = make_trainer(chosen).optimiser.model
    shapes = [tuple(layer.shape) for layer in model.q_net.parameters()][::2]
    assert shapes == [(16, 5, 16, 16), (128, 16, 8, 8), (512, 512), (2, 512)]
    arrays = [
        array for array in vars(model.replay_buffer).values() if isinstance(array, np.ndarray)
    ]
    assert sum(array.nbytes for array in arrays) <= chosen.optimiser.dqn.buffer_bytes
    assert experiment("dqn-pixels").optimiser.dqn.buffer_bytes < 4e9


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"dqn.buffer_size": 100_000}, "17.3 GB"),
        ({"dqn.vision.side": 20}, "wider than its input"),
        ({"elitism": 2}, "elitism has no effect, as dqn does not use it"),
        ({"dqn.gama": 1}, "did you mean 'gamma'"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        train("dqn-pixels", settings=settings)


def test_a_pixel_champion_with_too_few_weights_is_refused():
    pixels = (
        '{"side": 8, "frames": 1, "convolutions": [[1,8,1]], "hidden": [], "weights": "AAAAAA=="}'
    )
    with pytest.raises(InputError, match="expected 69 finite numbers, found 1"):
        evaluate(write("c.json", f'{{"format": 1, "sensors": [], "pixels": {pixels}}}'))


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "stable_baselines3", None)
    with pytest.raises(InputError, match=r"pip install .*\[dqn\]"):
        train("dqn-state")
    assert not Path("runs").exists()


@needs_torch
def test_it_learns_to_play():
    run = train("dqn-state", seed=0, generations=4, settings={"scenarios": [{"pipes": 50}]})
    assert evaluate(run.champion, pipes=50).mean_score > 10  # untrained, it scores under 1


@needs_torch
def test_it_neither_uses_nor_disturbs_the_callers_generators():
    import torch

    def draw(*_):
        return random.random(), np.random.random(), torch.rand(1).item()

    def seed():
        random.seed(1), np.random.seed(1), torch.manual_seed(1)

    options = {"settings": BRIEF, "seed": 0, "generations": 3}
    train("dqn-state", out="noisy", on_generation=draw, **options)
    seed()
    expected = draw()
    seed()
    train("dqn-state", out="quiet", **options)
    assert draw() == expected
    assert Path("noisy/checkpoint.json").read_bytes() == Path("quiet/checkpoint.json").read_bytes()


@needs_torch
def test_a_seed_trains_alike_whatever_the_callers_threads():
    import torch

    before = torch.get_num_threads()
    try:
        for threads in (1, 2):
            torch.set_num_threads(threads)
            train("dqn-pixels-small", settings=BRIEF, seed=0, generations=2, out=str(threads))
            assert torch.get_num_threads() == threads
    finally:
        torch.set_num_threads(before)
    assert Path("1/checkpoint.json").read_bytes() == Path("2/checkpoint.json").read_bytes()


@needs_torch
def test_scenario_weights_count_in_validation():
    scenarios = [{"gaps": [180] * 2, "weight": 3}, {"gaps": [0]}]
    settings = {"scenarios": scenarios, "dqn.round_steps": 1500, "opening": 200, "tops": [150, 200]}
    run = train("dqn-state", seed=0, generations=3, settings=settings)
    high, low = (
        evaluate(run.champion, gaps=gaps, until="point").mean_score for gaps in ([180] * 2, [0])
    )
    assert high != low
    assert run.best_fitness == (3 * high + low) / 4


@needs_torch
def test_a_run_of_format_1_goes_on():
    shutil.copytree(DATA / "format-1" / "dqn-run", "run")
    before = read_history(Path("run"))
    assert train(out="run", resume=True, generations=3).history[:2] == before
