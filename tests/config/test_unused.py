import shutil
from pathlib import Path

import pytest
import yaml

from harness import InputError, ablate, train
from harness.studies.ablation import design_ablation
from tests.support import (
    champion_file,
    results_of,
    write,
)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("immortal", {"goal": [{"gaps": [25]}]}),
        ("immortal", {"stop_when_passing": 2}),
        ("paper", {"stop_when_passing": 31}),
        ("paper", {"validation_draws": 3}),
        ("paper", {"scenarios.0.seed": 3}),
        ("paper", {"reproduction.cooling": 3}),
    ],
)
def test_it_is_refused_where_it_is_typed_and_gets_a_note_in_a_file(name, settings):
    with pytest.raises(InputError, match="no effect"):
        quick(name, settings=settings)
    path = write("mine.yaml", yaml.dump({"extends": name, **settings}))
    [key] = settings
    [note] = quick(path).experiment.notes
    assert note.startswith(f"{key} has no effect, as ")


def test_a_key_applies_to_the_arms_that_use_it():
    grid = {"optimiser": ["neat", "random"], "elitism": 2, "generations": 2}
    study = ablate(grid=grid, seeds=1, proofs=0, out="out")
    assert [arm.name for arm in study.arms] == ["optimiser=neat", "optimiser=random"]
    assert "elitism = 2" in Path("out/1-optimiser=neat/seed-0/neat.ini").read_text()
    assert study.overview()[0].notes[1].endswith("They differ in optimiser (neat, random).")

    study = ablate(grid=grid | {"elitism": [18, 2]}, seeds=1, proofs=0)
    assert [arm.name for arm in study.arms] == [
        "optimiser=neat, elitism=18",
        "optimiser=neat, elitism=2",
        "optimiser=random",
    ]
    data = study.as_data()
    assert [effect["factor"] for effect in data["effects"]] == ["optimiser", "elitism"]
    assert data["interactions"] == []


@pytest.mark.parametrize(
    "grid",
    [
        {"optimiser": ["random", "cma"], "elitism": 2},
        {"optimiser": "random", "elitism": [18, 2]},
        {"fitness.delta": [1, 2]},
        {"dqn.gamma": 0.9},
    ],
)
def test_a_key_that_no_arm_uses_is_refused(grid):
    with pytest.raises(InputError, match=r"no effect|unknown parameter 'delta'"):
        ablate(grid=grid)
    assert not Path("runs").exists()


def test_keys_of_one_learner_or_one_function_leave_the_others_alone():
    grid = {"elitism": 2, "dqn.gamma": 0.5, "fitness.alpha": 3}
    arms = design_ablation(["paper", "dqn-state", "tutorial"], grid=grid).arms
    paper, dqn, tutorial = (arm.experiment for arm in arms)
    assert (paper.ini["elitism"], paper.fitness.parameters["alpha"], paper.plan.optimiser) == (
        2,
        3,
        "neat",
    )
    assert (dqn.optimiser.dqn.gamma, dqn.ini) == (0.5, {})
    assert (tutorial.ini["elitism"], "alpha" in tutorial.fitness.parameters) == (2, False)


def quick(*arguments, **options):
    return train(*arguments, **{"generations": 1, "figures": False, **options})


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("pong-minimal", {}),
        ("endless", {"pop_size": 10, "elitism": 1}),
        ("authors-code", {"optimiser": "cma"}),
    ],
)
def test_a_runs_file_repeats_it_although_it_inherited_a_key_to_no_effect(name, settings):
    quick(name, settings=settings, out="run")
    assert "unused" not in Path("run/experiment.yaml").read_text()
    quick(shutil.copytree("run", "copy") + "/experiment.yaml", out="again")
    assert results_of("again") == results_of("run")


def test_a_runs_own_file_gets_no_note_for_its_defaults():
    assert not quick(quick(out="run").run_dir / "experiment.yaml").experiment.notes


def test_a_key_that_the_user_did_not_set_gives_way():
    assert not quick("endless", settings={"counterexamples": {}}).experiment.notes


def test_a_key_that_a_resumed_run_cannot_take_is_refused():
    quick(settings={"optimiser": "random"}, out="run")
    with pytest.raises(InputError, match="breeding has no effect"):
        quick(settings={"breeding": 0.92}, out="run", resume=True)


@pytest.mark.parametrize(
    ("text", "key"),
    [
        ("arms: [{neat_config: paper.ini}, {neat_config: low-elitism.ini}]", "elitism"),
        ("grid: {elitism: [2, 3]}", "elitism"),
        ("arms: [{name: a}, {name: b, set: {breeding: 0.92}}]", "breeding"),
    ],
)
def test_arms_that_differ_only_in_such_a_key_are_refused(text, key):
    with pytest.raises(InputError, match=f"same runs.* only in {key}, .* as cma does not"):
        ablate(write("mine.yaml", f"set: {{optimiser: cma}}\n{text}"))
    assert not Path("runs").exists()


def test_a_study_file_gets_one_note_for_a_key_that_no_arm_uses():
    text = "set: {elitism: 2, generations: 1}\ngrid: {optimiser: [random, cma]}\nseeds: 1"
    notes = ablate(write("mine.yaml", text)).overview()[0].notes
    assert [note for note in notes if "no effect" in note] == [
        "elitism has no effect, as random does not use it."
    ]


def test_a_misspelt_parameter_is_refused_in_a_file_too():
    with pytest.raises(InputError, match="did you mean 'gamma'"):
        ablate(write("mine.yaml", "set: {fitness.gama: 2}\ngrid: {elitism: [2, 3]}"))


def test_a_run_that_could_not_use_its_start_does_not_claim_to_have():
    text = f"extends: paper\noptimiser: random\nfrom: {champion_file('printed')}"
    run = quick(write("mine.yaml", text))
    assert run.notes == ["from has no effect, as random does not use it."]
    assert "from" not in run.best.origin
