import os

import pytest

from harness import InputError
from harness.games.flappy import ple


@pytest.fixture(autouse=True)
def _scratch_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")


@pytest.fixture
def real_ple():
    try:
        ple.environment()
    except InputError:
        if os.environ.get("PLE_PATH"):
            raise
        pytest.skip("the real PLE is absent: set PLE_PATH to a checkout of it")


@pytest.fixture(params=["fast", "ple"])
def engine(request):
    if request.param == "ple":
        request.getfixturevalue("real_ple")
    return request.param
