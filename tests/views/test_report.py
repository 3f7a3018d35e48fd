import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from harness import Champion, RunError, report
from harness.core.game import play_frame
from harness.runs.flocks import read_flocks
from harness.views.page import replay
from tests.support import quick_run

READY = "#replay[aria-busy=false]"
HOSTILE = "</script><img src=x onerror=alert(1)> $title"
# Notes where each bird-sized picture really lands on the canvas, in game pixels.
SPY = """
const original = CanvasRenderingContext2D.prototype.drawImage;
CanvasRenderingContext2D.prototype.drawImage = function (picture, x, y, width, height) {
  const { e, f } = this.getTransform(), scale = this.canvas.height / 512;
  if (width === 44) window.lastBird = [e / scale, f / scale];
  original.call(this, picture, x, y, width, height);
};
"""


@pytest.fixture(scope="module")
def browser():
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)("Chromium is absent")
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
        yield playwright.chromium.launch(executable_path=program, args=flags)


def test_the_page_replays_what_the_engine_played(browser):
    seen = []
    quick_run("run", generations=12, observers=[lambda generation, _: seen.append(generation)])
    run_file = Path("run/run.json")
    run_file.write_text(run_file.read_text().replace('"paper"', f'"{HOSTILE}"'))
    address = report("run").resolve().as_uri()
    page, problems, requests = browser.new_page(viewport={"width": 360, "height": 700}), [], []
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", problems.append)
    page.on("request", lambda request: requests.append(request.url))
    page.add_init_script(SPY)
    page.goto(address)
    page.wait_for_selector(READY)
    assert page.inner_text("h1") == f"{HOSTILE}, seed 0"
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    page.fill("#generation", "8")
    page.wait_for_selector(READY)
    page.focus("#canvas")
    page.keyboard.press("ArrowRight")
    page.wait_for_selector(READY)
    page.fill("#frame", "49")
    page.focus("#canvas")
    page.keyboard.press("ArrowUp")
    tenth = seen[9]
    episode, player = tenth.game.start(tenth.scenarios[-1]), tenth.ranked[0].policy
    for _ in range(50):
        play_frame(episode, player)
    assert page.evaluate("lastBird") == pytest.approx([57 + 17, episode.sight.y + 12], abs=0.01)

    last = [each.outcomes[-1] for each in tenth.ranked[:20]]
    page.fill("#frame", str(max(outcome.frames for outcome in last)))
    assert page.inner_text("#overlay").splitlines() == [
        "Generation 10",
        f"{sum(outcome.passed for outcome in last)} of 20 birds alive",
        f"Best pipes: {max(outcome.score for outcome in last)}",
        f"Current pipes: {max(outcome.score for outcome in last)}",
    ]

    page.select_option("#speed", "4")
    page.focus("#canvas")
    page.keyboard.press("Space")
    page.locator("#overlay", has_text="Generation 11").wait_for()
    page.click("#play")
    assert page.inner_text("#play") == "Play"
    assert problems == []
    assert [url for url in requests if not url.startswith(("data:", "blob:"))] == [address]


@pytest.mark.parametrize("name", ["paper", "endless"])
def test_every_generations_replay_gives_the_outcomes_that_training_scored(name):
    seen = []
    watching = [lambda generation, _: seen.append(generation)]
    quick_run("run", name, generations=2, observers=watching)
    quick_run("run", name, generations=5, observers=watching, resume=True)
    flocks = list(read_flocks(Path("run"), Champion.load("run").game))
    recording = replay.record_replay(flocks)
    for generation, recorded in zip(seen, recording["generations"], strict=True):
        for index, scene in enumerate(recorded["scenes"]):
            tracks = [recording["tracks"][at] for at in scene["players"]]
            outcomes = [each.outcomes[index] for each in generation.ranked[:20]]
            assert [(each["score"], each["frames"], each["lost"]) for each in tracks] == [
                (each.score, each.frames, each.died) for each in outcomes
            ]


def test_long_episodes_are_cut_to_the_budget_and_say_so(monkeypatch):
    quick_run("run", "endless", generations=4)
    monkeypatch.setattr(replay, "FRAME_BUDGET", 1)
    tracks = replay.record_replay(list(read_flocks(Path("run"), Champion.load("run").game)))
    longest = max(tracks["tracks"], key=lambda track: track["frames"])
    assert longest["ending"].startswith("Shown: the first 300 of")


def test_a_replay_that_differs_from_training_is_refused():
    champion = quick_run("run").champion
    champion.write_text(champion.read_text().replace('"opening": 100', '"opening": 40'))
    with pytest.raises(RunError, match="no longer plays"):
        report("run")
