import json
import re
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from harness import Champion, RunError, evaluate, prove, report, reproduce, train
from harness.core.stepping import play_frame
from harness.optional.page import replay
from harness.runs.flocks import read_flocks
from tests.optional.page.browsing import READY, SPY, assert_fits_a_phone, find_browser, opened
from tests.support import DATA, quick_run, recording_in, write

HOSTILE = "</script><img src=x onerror=alert(1)> $title"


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
    assert page.inner_text("h1") == f"NEAT on Flappy Bird {HOSTILE}, seed 0"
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
        play_frame(tenth.game, episode, player)
    assert page.evaluate("lastBird") == pytest.approx([57 + 17, episode.sight.y + 12], abs=0.01)

    last = [network.outcomes[-1] for network in tenth.ranked[:20]]
    page.fill("#frame", str(max(outcome.frames for outcome in last)))
    generation, ringed, alive = page.inner_text("#status").splitlines()
    assert (generation, page.inner_text("#generation-number")) == ("Generation 10", "10")
    assert ringed.endswith(f"pipes: {last[0].score}")
    assert alive == f"{sum(outcome.passed for outcome in last)} of 20 birds alive"
    assert page.evaluate("strokes['#b3121b']") > 0  # deaths are marked
    assert page.locator("#scene option").last.inner_text() == "3: gaps at 25, 185, 25"
    page.click("#play")  # on the last frame, it goes on
    page.locator("#status", has_text="Generation 11").wait_for()
    page.click("#play")
    page.click("#generation-back")
    page.locator("#status", has_text="Generation 10").wait_for()

    page.select_option("#speed", "4")
    page.focus("#canvas")
    page.keyboard.press("Space")
    page.locator("#status", has_text="Generation 11").wait_for()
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
    recording = replay.record_replay(replay.Replay(flocks))
    for generation, recorded in zip(seen, recording["generations"], strict=True):
        for index, scene in enumerate(recorded["scenes"]):
            tracks = [recording["tracks"][at] for at in scene["players"]]
            outcomes = [network.outcomes[index] for network in generation.ranked[:20]]
            assert [(track["frames"], track["lost"]) for track in tracks] == [
                (outcome.frames - outcome.died, outcome.died) for outcome in outcomes
            ]


def test_long_episodes_are_cut_to_the_budget_and_say_so(monkeypatch):
    quick_run("run", "endless", generations=4)
    monkeypatch.setattr(replay, "FRAME_BUDGET", 1)
    tracks = replay.record_replay(
        replay.Replay(list(read_flocks(Path("run"), Champion.load("run").game)))
    )
    longest = max(tracks["tracks"], key=lambda track: track["frames"])
    assert longest["cut"].startswith("Only the first 300 of")
    assert longest["ending"].endswith("In the end it cleared all 20 pipes")


def test_a_replay_that_differs_from_training_is_refused():
    champion = quick_run("run").champion
    champion.write_text(champion.read_text().replace('"opening": 100', '"opening": 40'))
    with pytest.raises(RunError, match="no longer plays"):
        report("run")


def test_the_marked_champion_is_the_runs_even_when_another_is_fitter(browser):
    seen = []
    run = train(
        "immortal", seed=0, out="run", on_generation=lambda generation, _: seen.append(generation)
    )
    rank = [network.policy for network in seen[-1].ranked].index(run.best.policy)
    assert rank > 0
    page = opened(browser, "run")
    assert page.evaluate("strokes['#ff9f1c']") is None
    page.click(f"text=Champion: generation {run.champion_generation}")
    page.locator("#status", has_text="Champion's pipes: 0").wait_for()
    assert page.evaluate("document.getElementById('ringed').selectedIndex") == rank
    assert page.evaluate("strokes['#ff9f1c']") > 0
    assert "no sequence of pipes can kill it" in page.inner_text("main")
    assert_fits_a_phone(page)


def test_pong_shows_the_ringed_matchs_own_score(browser):
    seen, settings = [], {"scenarios": [{"boost": 12, "difficulty": 10}], "pop_size": 5}
    train(
        "pong-trial-1",
        settings=settings,
        seed=0,
        generations=1,
        out="run",
        on_generation=lambda generation, _: seen.append(generation),
    )
    [outcome] = seen[0].ranked[-1].outcomes
    page = opened(browser, "run")
    page.select_option("#ringed", index=4)
    page.check("#alone")
    page.fill("#frame", str(outcome.frames))
    assert outcome.opponent_score > 0
    assert f"opponent has {outcome.opponent_score}, no. 5 has {outcome.score}" in page.inner_text(
        "#status"
    )
    assert_fits_a_phone(page)


def test_a_studys_page_shows_claims_with_their_verdicts_and_plays_the_killer(browser):
    study = reproduce(seeds="1..1", out="out")
    page = opened(browser, "out")
    assert_fits_a_phone(page)
    page.select_option("#speed", "4")
    page.click("#killer")
    page.locator("#ending", has_text="Champion: Hit the").wait_for()
    [outcome] = evaluate(study.champion, gaps=prove(study.champion).killer).episodes
    page.locator("#play", has_text="Play").wait_for()
    assert page.inner_text("#frame-number") == str(outcome.frames - 1)


def test_a_hopeless_run_gets_sensible_words_and_axes():
    run = train(
        seed=3,
        generations=1,
        fitness=lambda _: 0,
        settings={"scenarios": [{"pipes": 1}] * 7},
        out="run",
    )
    page = report("run").read_text()
    assert ("The very first pipe kills it" in page, "pairs of pipes" in page) == (True, False)
    assert 'alt="Fitness by generation, seed 3. The best starts at 0' in page
    [generation] = recording_in("run/report.html")["generations"]
    assert generation["note"] == "Only the last 6 of its 7 scenarios were kept."
    assert [scene["number"] for scene in generation["scenes"]] == [2, 3, 4, 5, 6, 7]
    axes = run.figures()["fitness"].axes[0]
    assert (axes.get_xlim(), axes.get_ylim()) == ((0.5, 1.5), (-0.05, 1))


@contextmanager
def firefox():
    """Playwright drives only its own build, so this speaks Marionette, which every Firefox has."""
    program = find_browser("FIREFOX", "firefox", "firefox-esr")
    profile = write("profile/user.js", 'user_pref("marionette.port", 0);').parent.resolve()
    port, deadline = profile / "MarionetteActivePort", time.monotonic() + 60
    arguments = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    process = subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        while not (port.exists() and port.read_text()):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        with socket.create_connection(("127.0.0.1", int(port.read_text())), 60) as connection:
            replies = connection.makefile("rb")

            def receive():
                return json.loads(
                    replies.read(int(b"".join(iter(lambda: replies.read(1) or b":", b":"))))
                )

            def send(name, **parameters):
                message = json.dumps([0, 0, f"WebDriver:{name}", parameters]).encode()
                connection.sendall(b"%d:%s" % (len(message), message))
                *_, error, result = receive()
                assert error is None
                return result

            receive()
            send("NewSession")
            yield send
    finally:
        process.terminate()
        process.wait()


PLAY_ON = """
const [done] = arguments, byId = (id) => document.getElementById(id);
setInterval(() => {
  if (byId("replay").getAttribute("aria-busy") !== "false") return;
  if (byId("generation-number").value === "2") done(byId("status").textContent);
  else if (byId("play").textContent === "Play") byId("play").click();
  byId("speed").value = "4";
}, 50);
"""


@pytest.mark.slow
def test_firefox_opens_and_plays_the_page():
    quick_run("run", generations=2)
    with firefox() as send:
        send("Navigate", url=report("run").resolve().as_uri())
        status = send("ExecuteAsyncScript", script=PLAY_ON, args=[])["value"]
    assert status.startswith("Generation 2")
    assert status.endswith("of 20 birds alive")


def test_another_games_page_plays_the_champions_episode(browser):
    settings = {"env": "Pendulum-v1", "env_options.max_episode_steps": 5, "pop_size": 4}
    path = report(train("gymnasium", settings=settings, seed=0, generations=1).run_dir)
    page = browser.new_page()
    page.goto(path.absolute().as_uri())
    page.evaluate("document.querySelector('video').play()")
    page.wait_for_function("() => document.querySelector('video').currentTime > 0")
    text = page.inner_text("main")
    assert "it reached the limit of 5 steps" in text
    assert "solved" not in text


@pytest.mark.parametrize(("mark", "verdict"), [(5, "passed"), (5.5, "failed")])
def test_another_games_page_says_whether_the_episode_passed(mark, verdict):
    sensors = [{"label": "lean", "formula": "pole_angle + 2 * obs_3"}]
    keys = {"env_options.max_episode_steps": 5, "solved_at": mark, "sensors": sensors}
    page = report(quick_run("run", "cartpole", generations=1, pop_size=4, **keys).run_dir)
    text = page.read_text()
    assert f"It {verdict} with a return of 5, where {mark} passes" in text
    assert ">pole_angle + 2 * pole_spin</td>" in text


@pytest.mark.parametrize(
    ("optimiser", "title", "own_word"),
    [
        ("neat", "NEAT", "Species"),
        ("cma", "CMA-ES", "cloud"),
        ("random", "Random search", "luck"),
    ],
)
def test_each_optimiser_explains_itself(browser, optimiser, title, own_word):
    quick_run("run", generations=1, optimiser=optimiser)
    page = opened(browser, "run")
    assert page.inner_text("h1").startswith(f"{title} on Flappy Bird")
    assert own_word in page.inner_text(".words")
    text = page.inner_text("main").lower()
    for word in ("genome", "species", "came to be"):
        assert (word in text) == (optimiser == "neat")


def test_a_dqns_page_has_its_own_words(browser):
    page = opened(browser, shutil.copytree(DATA / "format-1" / "dqn-run", "run"))
    text = page.inner_text("main")
    assert text.startswith("DQN on Flappy Bird")
    assert "once its network passes all its validation courses" in text
    assert not re.search("genome|species|training scenario", text, re.IGNORECASE)
    figures = [image.get_attribute("alt") for image in page.locator(".figures img").all()]
    assert any(about.startswith("Training games") for about in figures)
