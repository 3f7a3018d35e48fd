import os
import subprocess
import sys
from pathlib import Path

import pytest

from harness import evaluate
from tests.support import (
    DATA,
    champion_file,
    quick_run,
    reference,
    write,
)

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


def test_ctrl_c_in_any_compiled_loop_exits_130():
    pong = quick_run("pong", "pong-minimal", generations=1).champion
    result = subprocess.run(
        [sys.executable, "-c", INTERRUPTING, BIRD, pong], capture_output=True, timeout=170
    )
    assert (result.returncode, result.stderr.strip()) == (130, b"")


@pytest.mark.slow
def test_a_damaged_or_unwritable_cache_only_costs_a_compilation():
    code = "from harness.core.network import Network; print(Network.blank(1, 1)([2.0]))"

    def run(cache):
        environment = os.environ | {"NUMBA_CACHE_DIR": cache}
        return subprocess.check_output([sys.executable, "-c", code], env=environment)

    expected = run("cache")
    files = [write(path, "junk") for path in Path("cache").rglob("*.nbi")]
    assert run("cache") == run(str(files[0] / "under a file")) == expected
    assert files[0].read_bytes() != b"junk"


@pytest.mark.slow
def test_a_patched_constant_does_not_reach_a_later_command():
    script = (
        "import sys, harness, harness.games.flappy.rules as rules; {}; "
        "print(harness.evaluate(sys.argv[1], gaps=[25]).episodes[0].frames)"
    )

    def frames(patch):
        words = [sys.executable, "-c", script.format(patch), DATA / "champions" / "immortal.json"]
        return int(subprocess.check_output(words, env=os.environ))

    usual = evaluate(reference("immortal"), gaps=[25]).episodes[0].frames
    assert frames("rules.PIPE_SPEED = 8") < usual == frames("pass")
