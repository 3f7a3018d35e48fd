import errno
import itertools
import json
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from harness import InputError, RunError, ablate, train
from harness.files.writing import owning
from tests.support import cli, command, quick_run, results_of, snapshot, write

# The real command, but saving after every generation so that kills land in the middle of writes.
EAGER = [
    *(sys.executable, "-c"),
    # A shell's background job, which the tests may be, inherits an ignored Ctrl-C.
    "import signal as s; s.signal(s.SIGINT, s.default_int_handler); "
    "import harness.training.saving as t, harness.cli as c; "
    "t.CHECKPOINT_SECONDS, t.CHECKPOINT_SHARE = 0, 1e9; c.main()",
]


def stop_at_random(arguments, written, generator, how, latest):
    """Signals a real process at a seeded moment after it has written a file."""

    def stamp():
        return written.stat().st_mtime_ns if written.exists() else None

    before, deadline = stamp(), time.monotonic() + 120
    with subprocess.Popen(
        [*EAGER, *arguments], stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True
    ) as process:
        while stamp() == before:
            assert process.poll() is None, process.stderr.read()
            assert time.monotonic() < deadline
            time.sleep(0.002)
        time.sleep(generator.uniform(0, latest))
        process.send_signal(how)
        return process.communicate()[1], process.returncode


@pytest.mark.slow
def test_train_ends_the_same_after_kills_and_ctrl_c():
    generator = random.Random(0)
    arguments = ["train", "--seed", "0", "--generations", "120", "--out", "broken", "--resume"]
    for latest in (0.0, 0.1):
        _, status = stop_at_random(
            arguments, Path("broken/run.json"), generator, signal.SIGKILL, latest
        )
        assert status == -signal.SIGKILL
    said, status = stop_at_random(
        arguments, Path("broken/history.csv"), generator, signal.SIGINT, 0.1
    )
    assert (status, "interrupted" in said, "Traceback" in said) == (130, True, False)
    assert 0 < json.loads(Path("broken/checkpoint.json").read_text())["generations"] < 120
    assert command("train", "--resume").returncode == 0
    quick_run("whole", generations=120)
    assert results_of("broken") == results_of("whole")


@pytest.mark.slow
def test_ablate_ends_the_same_after_a_kill_and_ctrl_c():
    generator = random.Random(1)
    arguments = ["ablate", "--seeds", "8", "--jobs", "1", "--set", "generations=40", "--out", "out"]
    arguments += ["--proofs", "0", "--full"]
    for seed, how in ((0, signal.SIGKILL), (4, signal.SIGINT)):
        written = Path(f"out/1-paper/seed-{seed}/run.json")
        said, status = stop_at_random(arguments, written, generator, how, 0.05)
        assert (status != 0, "Traceback" in said) == (True, False)
    assert not Path("out/runs.csv").exists()
    study = ablate(grid={"generations": [40]}, seeds=8, proofs=0, full=True, out="out")
    assert not study.record.failures
    for seed in range(8):
        quick_run(f"whole-{seed}", seed=seed, generations=40)
        assert results_of(f"out/1-paper/seed-{seed}") == results_of(f"whole-{seed}")


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"feed_forward": False, "num_hidden": 2, "elitism": 1, "compatibility_threshold": 1.5},
        {"scenarios": [{"pipes": 2}]},
        {"species_elitism": 0, "max_stagnation": 2, "reset_on_extinction": True},
    ],
)
def test_extending_in_steps_equals_one_run(settings):
    quick_run("whole", generations=20, **settings)
    for generations in (1, 2, 7, 13, 20):
        quick_run("steps", resume=True, generations=generations, **settings)
    assert results_of("steps") == results_of("whole")
    assert Path("steps/checkpoint.json").read_bytes() == Path("whole/checkpoint.json").read_bytes()


def test_a_full_disk_at_any_write_leaves_a_state_that_resumes(monkeypatch):
    monkeypatch.setattr("harness.training.saving.CHECKPOINT_SECONDS", 0)
    quick_run("whole", generations=3)
    for failing in itertools.count():
        writes = itertools.count()

        def sync(_, writes=writes, failing=failing):
            if next(writes) >= failing:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        with monkeypatch.context() as patch:
            patch.setattr(os, "fsync", sync)
            try:
                quick_run(f"run-{failing}", generations=3)
                break
            except RunError as error:
                said = str(error)
        assert "No space left" in said
        quick_run(f"run-{failing}", resume=True, generations=3)
        assert results_of(f"run-{failing}") == results_of("whole")
    assert failing > 10


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"settings": {"elitism": 2}}, "elitism was 18 and is now 2"),
        ({"experiment": "stock"}, "course was authors and is now stock"),
        ({"seed": 5}, "seed was 0 and is now 5"),
        ({"generations": 3}, "already has 8 generations"),
        ({"resume": False}, "never overwritten"),
        ({"out": "absent", "generations": 200}, "no run to resume"),
    ],
)
def test_a_run_is_left_untouched_by_a_refused_command(options, message):
    quick_run("run")
    before = {path: path.read_bytes() for path in Path("run").iterdir()}
    with pytest.raises(InputError, match=message):
        train(**{"out": "run", "resume": True, **options})
    assert {path: path.read_bytes() for path in Path("run").iterdir()} == before


def test_an_edited_fitness_file_or_ini_counts_as_other_settings():
    write("mine.py", "def fitness(outcome): return 1")
    quick_run("run", fitness="mine.py")
    write("mine.py", "def fitness(outcome): return 2")
    with pytest.raises(InputError, match=r"the code in mine\.py has changed"):
        train(out="run", resume=True, fitness="mine.py")
    write("run/neat.ini", Path("run/neat.ini").read_text().replace("elitism = 18", "elitism = 3"))
    with pytest.raises(InputError, match="elitism was 18"):
        train(out="run", resume=True, fitness="run/mine.py")


def test_the_command_that_started_a_run_also_resumes_it():
    options = {"settings": {"level": "easy", "fitness.gamma": 0}, "neat_config": "low-elitism.ini"}
    first = train(generations=1, **options)
    again = train(generations=2, resume=True, **options)
    assert (again.run_dir, again.seed, again.generations) == (first.run_dir, first.seed, 2)


def test_a_run_without_its_checkpoint_keeps_its_history():
    quick_run("whole", generations=12)
    quick_run("run")
    Path("run/checkpoint.json").unlink()
    before = snapshot("run")
    with pytest.raises(InputError, match="already has 8 generations"):
        train(out="run", resume=True, generations=3)
    with pytest.raises(ZeroDivisionError):
        train(out="run", resume=True, on_generation=lambda g, _: 1 / (g.record.generation - 3))
    assert snapshot("run") == before
    train(out="run", resume=True, generations=12)
    assert results_of("run") == results_of("whole")


def test_an_empty_working_directory_can_be_the_run_folder():
    assert train(generations=1, out=".").champion.exists()
    assert train(generations=2, resume=True).generations == 2


def test_a_reader_that_holds_the_history_open_costs_nothing(monkeypatch):
    """Windows refuses to replace an open file."""
    monkeypatch.setattr("harness.training.saving.CHECKPOINT_SECONDS", 0)
    refusals, replace = iter([True] * 8), os.replace

    def windows(source, target):
        if str(target).endswith("history.csv") and next(refusals, False):
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", windows)
    train(seed=0, generations=8, out="run")
    assert next(refusals, None) is None
    quick_run("whole")
    assert results_of("run") == results_of("whole")


def test_a_folder_of_other_files_is_never_used():
    write("mine/neat.ini", "precious")
    with pytest.raises(InputError, match="never overwritten"):
        train("paper", seed=0, out="mine", resume=True)
    assert [path.name for path in Path("mine").iterdir()] == ["neat.ini"]


def test_two_processes_cannot_write_one_folder():
    quick_run("run")
    with owning(Path("run")):
        result = cli("train", "--resume", "--out", "run")
    assert (result.returncode, "another process" in result.stderr) == (2, True)


@pytest.mark.parametrize("name", ["checkpoint.json", "history.csv", "flocks.jsonl.gz", "run.json"])
def test_a_damaged_file_is_named(name):
    quick_run("run")
    write(f"run/{name}", Path("run", name).read_bytes()[:150])
    with pytest.raises(InputError, match=name):
        quick_run("run", resume=True, generations=9)
