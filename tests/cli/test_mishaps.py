"""Things that go wrong around a command, and must cost no more than one message."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from harness import report, watch
from harness.errors import NEAT_VERSION
from tests.support import COMMAND, PAPER_INI, champion_file, cli, command, quick_run, write

BIRD = champion_file("immortal")
# Interrupts each compiled loop several times, at moments that it does not choose.
INTERRUPTING = """
import os, signal, sys, harness, harness.cli
bird, pong = sys.argv[1:]
signal.signal(signal.SIGALRM, lambda *_: signal.default_int_handler(2, None))
for warm_up, call in (
    (lambda: harness.evaluate(bird, pipes=2000), lambda: harness.evaluate(bird, pipes=10**8)),
    (lambda: harness.prove(bird, tops=(9, 9)), lambda: [harness.prove(bird) for _ in range(999)]),
    (lambda: harness.evaluate(pong, episodes=1), lambda: harness.evaluate(pong, episodes=999)),
):
    warm_up()
    for delay in (0.02, 0.03, 0.05, 0.07):
        signal.setitimer(signal.ITIMER_REAL, delay)
        try:
            call()
            sys.exit("not interrupted")
        except KeyboardInterrupt:
            pass
signal.setitimer(signal.ITIMER_REAL, 0.3)
sys.argv = ["flappy-neat", "evaluate", bird, "--pipes", "100000000"]
harness.cli.main()
"""


def assert_one_message(result, status, message):
    assert (result.returncode, result.stderr.count("\n")) == (status, 1), result.stderr
    assert message in result.stderr


def test_ctrl_c_in_any_compiled_loop_exits_130():
    pong = quick_run("pong", "pong-minimal", generations=1).champion
    result = subprocess.run(
        [sys.executable, "-c", INTERRUPTING, BIRD, pong], capture_output=True, timeout=170
    )
    assert (result.returncode, result.stderr.strip()) == (130, b"")


def test_a_recording_that_fails_says_so_and_keeps_the_old_file():
    resource = pytest.importorskip("resource")
    watch(BIRD, record="bird.gif", frames=2)
    before = Path("bird.gif").read_bytes()
    result = cli(
        *("watch", BIRD, "--record", "bird.gif", "--frames", 9, "--overwrite"),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8192, 8192)),
    )
    assert_one_message(result, 1, "cannot write")
    assert (result.stdout, Path("bird.gif").read_bytes()) == ("", before)


@pytest.mark.parametrize(
    "arguments",
    [
        ("watch", "run", "--frames", 1, "--record", "mine.gif"),
        ("prove", "run", "--heat-map", "mine.png"),
        ("report", "run", "--out", "mine.html"),
    ],
)
def test_a_named_file_is_replaced_only_when_asked(arguments):
    quick_run("run", generations=1)
    path = write(arguments[-1], "precious")
    assert_one_message(command(*arguments), 2, "--overwrite")
    assert path.read_bytes() == b"precious"
    assert command(*arguments, "--overwrite").returncode == 0
    assert path.read_bytes() != b"precious"


def test_a_runs_own_page_is_remade_freely():
    quick_run("run", generations=1)
    assert report("run") == report("run") == report("run", out="run/report.html")


def test_a_damaged_or_unwritable_cache_only_costs_a_compilation():
    code = "from harness.games.flappy.silhouette import *; print(silhouette(8, 99, [], 9).max())"

    def run(cache):
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        return subprocess.check_output([sys.executable, "-c", code], env=environment)

    expected = run("cache")
    files = [write(path, "junk") for path in Path("cache").rglob("*.nbi")]
    assert run("cache") == run(str(files[0] / "under a file")) == expected
    assert files[0].read_bytes() != b"junk"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "neat.py"),
        ("import absent", "fails with"),
        ("DefaultGenome = __version__ = 2.1", "2.1"),
    ],
)
def test_another_neat_is_named(text, message):
    write("neat.py", text)
    assert_one_message(cli("train"), 1, message)


def test_the_supported_neat_python_is_the_one_required():
    project = (Path(__file__).parents[2] / "pyproject.toml").read_text()
    assert f'"neat-python=={NEAT_VERSION}"' in project


def test_an_empty_history_is_named():
    quick_run("run", generations=1)
    write("run/history.csv", "")
    assert_one_message(command("report", "run"), 2, "history.csv is damaged")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_stdout_is_one_message():
    with Path("/dev/full").open("w") as full:
        arguments = [*COMMAND, "evaluate", BIRD, "--gaps", "25"]
        result = subprocess.run(arguments, stdout=full, stderr=subprocess.PIPE, text=True)
    assert_one_message(result, 1, "No space left")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_paths_that_are_not_utf8_work():
    odd = os.fsdecode(b"caf\xe9")
    write(f"{odd}.py", "def fitness(outcome): return outcome.frames")
    write(f"{odd}.ini", PAPER_INI)
    write(f"{odd}.yaml", "extends: paper\ngenerations: 2")
    for arguments in (
        (
            "train",
            f"{odd}.yaml",
            "--fitness",
            f"{odd}.py",
            "--neat-config",
            f"{odd}.ini",
            "--out",
            odd,
        ),
        ("train", f"{odd}.yaml", "--fitness", f"{odd}.py", "--resume", "--generations", 3),
        ("evaluate",),
        ("ablate", f"{odd}.yaml", f"{odd}.ini", "--seeds", 1, "--proofs", 0, "--out", f"{odd}2"),
        ("report", f"{odd}2"),
    ):
        result = command(*arguments)
        assert result.returncode == 0, result.stderr
