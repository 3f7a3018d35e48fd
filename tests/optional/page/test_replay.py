"""What a reader of the replay sees and can do, in Chromium."""

import gzip
import json
import re
import time
from pathlib import Path

import numpy as np
import pytest

from harness import Champion, prove, report, train
from harness.core.art import Art
from harness.core.network import Network
from harness.core.stepping import play_out
from harness.games.flappy.flight import Flight
from tests.optional.page.browsing import READY, opened
from tests.support import quick_run, recording_in, reference

CROSS = "#b3121b"


def watched_run(name, **settings):
    seen = []
    run = quick_run(
        "run", name, observers=[lambda generation, _: seen.append(generation)], **settings
    )
    return run, seen


def go_to(page, generation):
    page.fill("#generation", str(generation - 1))
    page.wait_for_selector(READY)


def go_to_the_end(page):
    page.fill("#frame", page.get_attribute("#frame", "max"))


def is_in_view(page, selector):
    box = page.locator(selector).bounding_box()
    size = page.viewport_size
    fits_across = box["x"] + box["width"] <= size["width"]
    return fits_across and 0 <= round(box["y"]) <= size["height"] - box["height"]


def test_the_followed_network_is_drawn_and_fits_a_phone(browser):
    _, seen = watched_run("tutorial", generations=10, champion="fittest", node_add_prob=0.9)
    page = opened(browser, "run")
    page.select_option("#ringed", index=1)
    sizes = set()
    for number, generation in enumerate(seen, 1):
        go_to(page, number)
        network = generation.ranked[1].policy.pruned()
        assert page.locator("#diagram .hidden-node").count() == network.hidden_nodes
        weights = [float(text) for text in page.locator("#diagram .weight").all_text_contents()]
        assert weights == pytest.approx([link.weight for link in network.connections], rel=1e-3)
        assert Champion(generation.game, network).rule in page.inner_text("#rule")
        output = page.locator("#diagram .output").bounding_box()
        assert output["x"] + output["width"] <= 375
        sizes.add(network.hidden_nodes)
    assert max(sizes) > 1


@pytest.mark.parametrize("seed", [1, 3, 6])
def test_the_killers_last_frame_has_the_box_and_the_contact(browser, seed):
    quick_run("run", seed=seed, generations=33)
    page = opened(browser, "run")
    page.click("#killer")
    page.locator("#status", has_text="killer").wait_for()
    page.fill("#frame", str(int(page.get_attribute("#frame", "max")) - 1))
    assert "contact" not in [kind for kind, *_ in page.evaluate("drawn")]
    go_to_the_end(page)
    *others, (_, *box), (last, x, y) = page.evaluate("drawn")
    assert last == "contact"
    assert ["bird", *box] in others
    assert abs(x - box[0]) <= 17
    assert abs(y - box[1]) <= 12.06
    pipes = [place for kind, *place in others if kind == "pipe"]
    assert any(abs(x - pipe_x) <= 26 and abs(y - gap_y) >= 49.94 for pipe_x, gap_y in pipes)


def test_a_chosen_champion_is_followed_for_as_long_as_it_is_there(browser):
    run, seen = watched_run("paper", generations=8)
    ranks = {
        number: rank
        for number, generation in enumerate(seen, 1)
        for rank, network in enumerate(generation.ranked[:20])
        if network.policy is run.best.policy
    }
    assert len(set(ranks.values())) > 1
    page = opened(browser, "run")
    go_to(page, min(ranks))
    page.select_option("#ringed", index=5)
    page.select_option("#ringed", label="the champion")
    for number, rank in ranks.items():
        go_to(page, number)
        assert page.evaluate("document.getElementById('ringed').selectedIndex") == rank
    go_to(page, min(ranks) - 1)
    assert "The champion is not among" in page.inner_text("#left-out")


def test_the_browser_keeps_its_shortcuts_and_its_keys_once_the_replay_is_out_of_view(browser):
    quick_run("run", generations=2)
    page = opened(browser, "run", 844, 390)
    assert page.locator("#canvas").bounding_box()["width"] > 200  # on a phone held sideways
    page.evaluate("addEventListener('keydown', (event) => (window.taken = event.defaultPrevented))")

    def is_taken(key):
        page.keyboard.press(key)
        return page.evaluate("taken")

    page.focus("#canvas")
    assert (is_taken("ArrowDown"), is_taken("Alt+ArrowRight")) == (True, False)
    page.evaluate("scrollTo(0, 900)")
    assert (is_taken("ArrowDown"), is_taken("Space")) == (False, False)


def test_the_pong_champions_replay_goes_on_until_a_point_is_decided(browser, monkeypatch):
    monkeypatch.setattr("harness.optional.page.replay.FRAME_BUDGET", 1)
    quick_run("run", "pong-trial-1", generations=1, scenarios=[{"difficulty": 10}], pop_size=8)
    page = opened(browser, "run")
    page.click("#champion")
    page.wait_for_selector(READY)
    last = int(page.get_attribute("#frame", "max"))
    assert last > 300
    page.select_option("#speed", "4")
    page.click("#point")
    assert int(page.inner_text("#frame-number")) >= last - 90
    page.locator("#status", has_text=re.compile("has 1")).wait_for()


def test_a_death_is_drawn_where_it_hit_and_in_view_of_a_phone(browser):
    run = quick_run("run", seed=1, generations=33)
    page = opened(browser, "run")
    page.select_option("#scene", index=1)
    page.click("#killer")
    page.locator("#status", has_text="killer").wait_for()
    assert page.evaluate("document.activeElement.id") == "canvas"
    go_to_the_end(page)
    said = re.search(r"lower pipe at y (\d+) to (\d+); the gap was 25", page.inner_text("#ending"))
    top, bottom = map(int, said.groups())
    drawn = page.evaluate("drawn")
    [(_, bird_x, bird_y)] = [sprite for sprite in drawn if sprite[0] == "bird"]
    assert bird_y == pytest.approx((top + bottom) / 2, abs=0.01)
    pipe_x, gap_centre = min((x, y) for kind, x, y in drawn[:3] if x > 31)
    episode = run.best.game.start(Flight(gaps=prove(run.best).killer, until="behind"))
    play_out(run.best.game, episode, run.best.policy)
    assert pipe_x == pytest.approx(episode.last_sight.distance + 31, abs=0.06)
    assert abs(pipe_x - bird_x) < 26 + 17
    assert bird_y + 12 > gap_centre + 50
    assert [CROSS] not in drawn
    assert is_in_view(page, "#ending")

    page.focus("#canvas")
    page.keyboard.press("ArrowLeft")
    page.locator("#status", has_text="Generation 31").wait_for()
    assert page.input_value("#scene") == "2: gaps at 25, 105, 25"


def test_a_desktop_has_the_outcome_in_view_and_keys_that_work_at_once(browser):
    quick_run("run", generations=2)
    page = opened(browser, "run", 1280, 720)
    page.keyboard.press("ArrowRight")
    page.locator("#status", has_text="Generation 2").wait_for()
    page.select_option("#ringed", index=19)
    go_to_the_end(page)
    assert re.match(r"No. 20, back in frame \d+: Hit", page.inner_text("#ending"))
    assert page.evaluate("scrollY") == 0
    assert all(is_in_view(page, selector) for selector in ("#canvas", "#ending", ".controls"))


def test_crosses_lie_beneath_the_followed_bird_and_the_outcome_stays(browser):
    _, [first, _] = watched_run("paper", generations=2)
    page = opened(browser, "run")
    deaths = sorted(network.outcomes[-1].frames for network in first.ranked[:20])
    page.fill("#frame", str(deaths[0]))
    kinds = [kind for kind, *_ in page.evaluate("drawn")]
    assert CROSS in kinds
    assert kinds[-2] == "bird"  # and then its ring

    page.fill("#frame", str(int(page.get_attribute("#frame", "max")) - 1))
    page.select_option("#speed", "4")
    began = time.monotonic()
    page.click("#play")
    page.locator("#status", has_text="Generation 2").wait_for()
    assert time.monotonic() - began > 2


def test_the_readers_scenario_outlasts_added_ones_and_keys_work_after_a_button(browser):
    run, seen = watched_run("immortal", generations=100)
    counts = [len(generation.scenarios) for generation in seen]
    grew = [at + 1 for at in range(1, len(seen)) if counts[at] > counts[at - 1]]
    page = opened(browser, "run")
    chosen = page.input_value("#scene")
    go_to(page, grew[0] - 1)
    page.click("#generation-on")
    page.locator("#left-out", has_text="new scenario").wait_for()
    assert page.input_value("#scene") == chosen
    page.keyboard.press("ArrowLeft")
    page.locator("#status", has_text=f"Generation {grew[0] - 1}").wait_for()
    text = page.inner_text("main")
    assert re.findall(r"\d+", text.split("had new ones: ")[1].split(".")[0]) == [*map(str, grew)]
    assert "solved the task once one of its networks is proved never to die" in text
    assert "pipes 188 to 204 pixels apart, with openings 100 pixels high" in text
    assert run.best.rule in text


def test_pong_rings_the_ball_fits_a_tablet_and_says_what_is_cut_or_over(browser, monkeypatch):
    monkeypatch.setattr("harness.optional.page.replay.FRAME_BUDGET", 1)
    scenarios = [{"difficulty": 1}, {"serve": [30, 0], "serve_cap": 1, "rally_cap": 1}]
    quick_run("run", "pong-trial-1", generations=1, scenarios=scenarios, pop_size=4)
    page = opened(browser, "run", 768, 1024)
    assert page.evaluate("strokes['#ff9f1c'] ?? strokes['#ffffff']") == 2
    assert all(is_in_view(page, selector) for selector in ("#canvas", ".controls"))
    go_to_the_end(page)
    assert page.inner_text("#status").endswith("0 of 4 matches still on")
    page.select_option("#ringed", index=3)
    page.select_option("#scene", index=0)
    page.locator("#ending", has_text="Only the first 300").wait_for()
    assert page.inner_text("#frame-number") == "0"
    assert "no proof either way: Pong has no finite set of states" in page.inner_text("main")


def test_settings_and_names_are_shown_as_words(browser):
    label = "</script><b>$x</b>"
    sensors = [{"label": label, "formula": "bird_y - gap_top"}, "following_offset"]
    quick_run("run", sensors=sensors, generations=1)
    page = opened(browser, "run")
    assert label in page.text_content("#diagram")
    settings = page.text_content("details")
    assert f"(formula: bird_y - gap_top, label: {label}), following_offset" in settings
    assert not set("{['") & set(settings)
    assert "the sensor following_offset sees beyond the next pipe" in page.inner_text("main")


@pytest.mark.parametrize("scenery", [True, False])
@pytest.mark.parametrize(
    ("name", "flight", "frames"),
    [
        ("printed", Flight(gaps=(25, 25)), 500),
        ("immortal", Flight(gaps=(25, 192), until="behind"), 500),
        ("immortal", Flight(pipes=50, seed=1), 400),
    ],
)
def test_a_compiled_trajectory_is_the_stepped_one(name, flight, frames, scenery):
    bird = reference(name)
    art = bird.game.art()
    fast = bird.game.start(flight)
    slow = bird.game.start(flight)
    rows = art.trajectory(bird.game, fast, bird.policy, frames, scenery)
    expected = Art.trajectory(art, bird.game, slow, bird.policy, frames, scenery)
    shown = art.shown_frame(slow) + 1
    assert len(rows) == len(expected)
    assert np.array_equal(rows[:shown], expected[:shown])
    assert (fast.over, fast.outcome()) == (slow.over, slow.outcome())
    assert art.ending(fast) == art.ending(slow)


def test_flocks_keep_only_the_genes_that_have_an_effect():
    run = train(seed=1, generations=80, out="run", figures=False)
    kept = gzip.decompress(Path("run/flocks.jsonl.gz").read_bytes()).splitlines()
    stored = [Network.from_data(network) for network in json.loads(kept[-1])["networks"].values()]
    assert stored
    assert all(flock == flock.pruned() for flock in stored)
    assert len(run.best.policy.nodes) > len(run.best.policy.pruned().nodes)
    born = recording_in(report("run"))["generations"][run.champion_generation - 1]
    assert (born["champion"], len(born["networks"])) == (0, 20)
