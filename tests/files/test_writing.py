from pathlib import Path

import pytest

from harness import report, watch
from tests.support import assert_one_message, champion_file, cli, command, quick_run, write

BIRD = champion_file("immortal")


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
