import shlex
from pathlib import Path

import pytest

from harness.files.shell import command as written
from tests.support import command


def test_a_folder_that_starts_with_a_dash_is_not_taken_for_an_option():
    said = command("train", "--seed", 0, "--generations", 1, "--out=-my run").stdout
    [line] = [line for line in said.splitlines() if line.startswith("Replay")]
    assert command(*shlex.split(line.split("flappy-neat ")[1])).returncode == 0
    assert Path("-my run/report.html").exists()


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        (r"C:\runs\paper-seed-1", r"C:\runs\paper-seed-1"),
        ("--gaps", "--gaps"),
        ("25,185", '"25,185"'),
        (r"my runs\Ann's & Bo's", "\"my runs\\Ann's & Bo's\""),
        ("sensors=[a,'b + (1)']", "\"sensors=[a,'b + (1)']\""),
        ("", '""'),
        ("it's $(5)", "'it''s $(5)'"),
    ],
)
def test_windows_gets_quotes_that_its_shells_know(word, expected, monkeypatch):
    monkeypatch.setattr("sys.platform", "win32")
    assert written(word) == f"flappy-neat {expected}"
