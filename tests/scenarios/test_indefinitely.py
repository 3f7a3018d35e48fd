import runpy
from pathlib import Path

from harness import Champion, evaluate, prove, train, watch
from harness.games import bundled_champions
from harness.views.window.display import Window
from tests.support import DOCS, experiment

LINES = runpy.run_path(str(DOCS / "scripts" / "lines.py"))


def test_every_line_can_be_killed_and_the_plane_is_drawn(capsys):
    LINES["settle"]()
    said = capsys.readouterr().out
    assert ("675 kinds" in said, said.endswith("\n0 survive.\n")) == (True, True)
    LINES["draw"]("plane.png", range(61, 80, 12), range(223, 240, 14), seeds=0)
    assert "at 73 and 237, expects 3,857" in capsys.readouterr().out
    assert Path("plane.png").exists()


def test_a_papers_perceptron_is_its_line():
    champion = train(seed=0, generations=30, save=False).best
    assert champion.policy.hidden_nodes == 0
    line = LINES["bird"](*LINES["line_of"](champion))
    assert evaluate(line, pipes=500).episodes == evaluate(champion, pipes=500).episodes


def test_indefinitely_is_the_papers_method_and_gives_immortals(monkeypatch):
    paper, ours = experiment("paper"), experiment("indefinitely")
    assert {key for key in paper.ini if paper.ini[key] != ours.ini[key]} == {
        "num_inputs",
        "node_add_prob",
    }
    assert (ours.plan, ours.fitness) == (paper.plan, paper.fitness)
    with monkeypatch.context() as patch:
        patch.setattr("harness.games.flappy.prover.Search", None)
        runs = [
            train("indefinitely", seed=seed, save=False, generations=30)
            for seed in range(1000, 1003)
        ]
    assert [prove(run.champion).verdict for run in runs] == ["immortal"] * 3


def test_the_stock_recipe_gave_the_bundled_champion_which_watch_plays_there(monkeypatch, engine):
    shown = []
    monkeypatch.setattr(Window, "play", lambda _, show, frames: shown.append(show.champion))
    watch(course="stock")
    assert shown == [Champion.load(bundled_champions()[1])]
    assert evaluate(shown[0], gaps=[192, 25, 192, 25, 25, 192], engine=engine).episodes[0].passed
    if engine == "fast":
        assert prove(shown[0]).verdict == "immortal"
        run = train("immortal-stock", seed=shown[0].origin["seed"], save=False)
        assert run.best.policy == shown[0].policy
