"""The optional parts can be taken out, and an optimiser can be put in."""

import gc
import importlib
import pydoc
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pydantic import create_model

import harness
from harness import InputError, RunError, ablate, train
from harness.optimisers import OPTIMISERS, optimiser_types
from harness.optimisers.settings import OptimiserSettings
from harness.optional.baselines.sampling import Sampler
from tests.support import results_of, write

ROOT = Path(__file__).parents[1]


MAIN_JOBS = """
import pathlib, harness, harness.cli
assert pathlib.Path(harness.__file__).parents[1] == pathlib.Path.cwd()
for words in (
    "train --generations 2 --out run",
    "reproduce --seeds 1 --jobs 1",
    "watch run --frames 2",
    "ablate paper.ini low-elitism.ini --seeds 1 --jobs 1",
):
    assert not harness.cli.app(words.split(), standalone_mode=False)
"""


@pytest.mark.slow
def test_the_main_jobs_run_without_the_optional_parts():
    for folder in ("harness", "scenarios", "neat_configs"):
        shutil.copytree(ROOT / folder, folder)
    for part in ("optional", "usercode"):
        shutil.rmtree(Path("harness", part))
        # Or an editable install would find the original.
        write(f"harness/{part}.py", "raise ModuleNotFoundError(name=__name__)")
    result = subprocess.run([sys.executable, "-c", MAIN_JOBS], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_the_architecture_lists_the_very_files_that_train_calls(workers):
    package = Path(harness.__file__).parent
    called = set()
    train(seed=0, generations=1, figures=False)  # loads what is loaded only once
    gc.collect()  # or an earlier test's objects might be finalised meanwhile
    sys.setprofile(lambda frame, *_: called.add(frame.f_code.co_filename))
    try:
        train(seed=1, generations=3, figures=False)
    finally:
        sys.setprofile(None)
    ours = {Path(name) for name in called if Path(name).is_relative_to(package)}
    page = (ROOT / "docs" / "reference" / "architecture.md").read_text()
    route = page.partition("## Following `train`")[2].partition("\n## ")[0]
    first_cells = " ".join(re.findall(r"^\| (`.*?) \|", route, re.M))
    assert {package / name for name in re.findall("`(.*?)`", first_cells)} == ours


def test_help_lists_the_public_calls():
    text = pydoc.render_doc(harness, renderer=pydoc.plaintext)
    assert dir(harness) == harness.__all__
    assert all(f"{name}(" in text for name in harness.__all__)


class Jitter(Sampler):
    def __init__(self, setup, spread):
        super().__init__(setup)
        self.spread = spread

    def propose(self):
        generator = np.random.default_rng(self.step_seed)
        return [
            replace(
                network, nodes=[network.nodes[0]._replace(bias=generator.normal(0, self.spread))]
            )
            for network in self.fresh_networks(self.config.pop_size)
        ]


class JitterSettings(OptimiserSettings):
    spread: float = 1.0

    def build(self, setup):
        return Jitter(setup, self.spread)


@pytest.fixture
def jitter(monkeypatch):
    monkeypatch.setitem(sys.modules, "jitter", sys.modules[__name__])
    monkeypatch.setitem(OPTIMISERS, "jitter", "jitter:JitterSettings")
    optimiser_types.cache_clear()
    yield
    optimiser_types.cache_clear()


def test_an_added_optimiser_has_its_own_keys_and_resumes(jitter):
    path = write("mine.yaml", "extends: paper\noptimiser: jitter\nspread: 0")
    assert train(path, seed=1, generations=4, out="whole").best.policy.nodes[0].bias == 0
    train(path, seed=1, generations=2, out="steps")
    train(out="steps", resume=True, generations=4)
    assert results_of("steps") == results_of("whole")
    with pytest.raises(InputError, match="spread has no effect, as neat does not use it"):
        train(settings={"spread": 2})
    with pytest.raises(InputError, match="elitism has no effect, as jitter does not use it"):
        train(path, settings={"elitism": 2})


def test_a_study_gives_an_optimisers_key_to_its_arms_alone(jitter):
    grid = {"optimiser": ["neat", "jitter"], "spread": [1, 2], "generations": 2}
    study = ablate(grid=grid, seeds=1, proofs=0)
    assert [row["spread"] for row in study.rows] == [None, 1, 2]


def test_an_optimiser_cannot_take_a_key_that_is_in_use(jitter, monkeypatch):
    clashing = create_model("Clashing", __base__=JitterSettings, threshold=(float, 1.0))
    monkeypatch.setattr(sys.modules[__name__], "JitterSettings", clashing)
    with pytest.raises(RunError, match="rename threshold"):
        train("immortal")


def test_another_optimisers_run_is_started_from_by_its_champion(jitter, monkeypatch):
    monkeypatch.setattr(Jitter, "state", lambda self: {"steps": self.steps, "genomes": [1]})
    run = train(settings={"optimiser": "jitter"}, generations=1, out="run")
    with pytest.raises(InputError, match="choose another --out"):
        train(out="run", resume=True, settings={"spread": 2})
    start = train("paper", from_="run", generations=1).experiment.start
    assert start.networks == [run.best.policy]


@pytest.mark.parametrize("name", ["harness.tests", "harness.harness"])
def test_the_checkout_is_not_part_of_the_package(name):
    with pytest.raises(ImportError):
        importlib.import_module(name)
