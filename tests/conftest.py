import os
import pickle
import threading
from itertools import count
from types import SimpleNamespace

import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from harness import InputError
from harness.games.flappy import ple


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"browser", "workers"} & set(item.fixturenames):
            item.add_marker("slow")


@pytest.fixture(autouse=True)
def _scratch_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    # Each test is a user who has named no game yet.
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / ".data"))
    monkeypatch.setattr(
        "harness.usercode.trust.user_data_path", lambda name: tmp_path / ".data" / name
    )
    monkeypatch.setattr("harness.usercode.trust._named_in_this_process", [])


@pytest.fixture(autouse=True)
def _unrendered_figures(request, monkeypatch):
    """Rendering takes most of a short run's time, so only the tests that ask for it do it."""
    if "figures" not in request.fixturenames:
        monkeypatch.setattr("matplotlib.figure.Figure.savefig", _placeholder)
        monkeypatch.setattr("matplotlib.figure.Figure.get_layout_engine", lambda _: None)


@pytest.fixture(autouse=True)
def _few_workers(request, monkeypatch):
    """Likewise, starting a worker takes longer than most runs. So the games share one."""
    if "workers" not in request.fixturenames:
        monkeypatch.setattr("harness.studies.batch.Workers", _WorkersHere)
        monkeypatch.setattr("harness.commands.training.usable_cores", lambda: 1)
        monkeypatch.setattr("harness.optional.gymnasium.connection._circumstances", lambda _: None)


class _WorkersHere:
    lock = threading.Lock()

    def call(self, function, *arguments):
        with self.lock:
            return function(*pickle.loads(pickle.dumps(arguments)))

    def close(self):
        pass


@pytest.fixture
def workers():
    """Asks for real worker processes."""


def _placeholder(figure, target, **_):
    (info := PngInfo()).add_text("Title", figure.get_label())
    Image.new("RGB", (1, 1)).save(target, "png", pnginfo=info)


@pytest.fixture
def figures():
    """Asks for figures to be rendered."""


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


@pytest.fixture
def small_terminal(monkeypatch):
    monkeypatch.setattr("harness.cli.terminal._width", lambda _: 80)


@pytest.fixture
def at_each_picture(monkeypatch):
    """Calls a function whenever a window shows a picture, and does not wait between them."""

    def install(action):
        monkeypatch.setattr("pygame.display.flip", action)
        monkeypatch.setattr("pygame.time.Clock", lambda: SimpleNamespace(tick=lambda _: None))
        clock = SimpleNamespace(monotonic=count(0, 0.002).__next__)
        monkeypatch.setattr("harness.views.window.display.time", clock)

    return install
