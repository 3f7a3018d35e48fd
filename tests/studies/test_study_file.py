"""A study's folder as its own record."""

import json
import shutil
from pathlib import Path

import pytest

from harness import Champion, ablate, export, report, train
from tests.support import DATA, PAPER_INI, become_someone_else, command, rows, write

SHORT = {"generations": 3, "pop_size": 8, "elitism": 1}


def test_it_repeats_elsewhere_with_its_names_grid_tests_and_code(monkeypatch, tmp_path):
    write(
        "home/f.py", "def fitness(outcome, bonus=0): return outcome.frames + bonus * outcome.score"
    )
    write("home/mine.ini", PAPER_INI.replace("= 0.7", "= 0.1"))
    plan = """
    title: "1e3: mine"
    notes: As planned.
    seeds: 3..4
    arms:
      - {name: "007", neat_config: mine.ini, seeds: 1}
      - {name: "no", set: {no_fitness_termination: false, fitness_threshold: 1}}
    set: {fitness: f.py, generations: 3, pop_size: 8, elitism: 1}
    grid: {fitness.bonus: [0, 9]}
    measure: deaths
    test: {opening: [90, 110], tops: [30, 170], pipes: 5}
    """
    first = ablate(write("home/plan.yaml", plan), proofs=1, out="home/out")
    shutil.copytree("home/out", "elsewhere/copy")
    before = rows("home/out"), Path("home/out/summary.md").read_text()
    shutil.rmtree("home")
    become_someone_else()
    monkeypatch.chdir(tmp_path / "elsewhere")
    again = ablate("copy", out="again")
    assert (rows("again"), Path("again/summary.md").read_text()) == before
    assert again.study.design.factors == first.study.design.factors
    assert {row["stop"] for row in again.rows[2:]} == {"threshold"}


def test_it_repeats_an_own_game_from_the_arms_copies():
    shutil.copytree(DATA / "faults" / "games", "home")
    grid = SHORT | {"env": "home/catch.py:Luck", "env_options.bonus": [0, 1], "generations": 1}
    ablate(grid=grid, seeds=1, out="out")
    shutil.rmtree("home")
    ablate("out/study.yaml", out="again")
    assert rows("again") == rows("out")


def test_the_printout_names_the_game_and_fits_one_screen(monkeypatch):
    monkeypatch.setattr("harness.cli.terminal._width", lambda _: 80)
    arguments = ["paper.ini", "low-elitism.ini", "--set", "generations=8", "--seeds", 4]
    lines = command("ablate", *arguments).stdout.splitlines()
    assert lines[0] == "paper.ini against low-elitism.ini on Flappy Bird: elitism (18, 2)"
    assert len(lines) <= 22


def test_the_methods_say_what_ran_and_only_the_settings_that_differ():
    grid = {"optimiser": ["neat", "cma"], "networks": 60, "breeding": 0.92}
    tables = {table.title: table for table in ablate(grid=grid, seeds="7..8").tables()}
    [methods] = tables["Methods"].notes
    for fact in (
        "Flappy Bird",
        "2 seeds (7 to 8)",
        "60 networks",
        "cmaes ",
        "0.92",
        "CMA-ES",
        "gaps [25, 185, 25]",
    ):
        assert fact in methods
    assert tables["Settings that differ"].rows == [
        ["optimiser", "neat", "cma"],
        ["breeding", "0.92", "2.0"],
    ]
    assert tables["Training"].rows[1][-1] == "n/a"  # CMA-ES has no species


def test_a_study_and_an_arm_give_their_best_champion():
    study = ablate(grid={"elitism": [18, 2], "generations": 6}, seeds=3, out="out")
    best = max(study.rows, key=lambda row: row["unseen_mean_score"])
    assert Champion.load("out") == Champion.load(Path("out", best["folder"]))
    for arm, own in zip(study.record.arms, (study.rows[:3], study.rows[3:]), strict=True):
        best = max(own, key=lambda row: row["unseen_mean_score"])
        assert Champion.load(f"out/{arm.folder}").origin["seed"] == best["seed"]
    assert "def act" in export("out/1-elitism=18", out="bird.py").read_text()
    Path("pages").mkdir()
    assert 'href="../out/2-elitism%3D2/seed-1/"' in report("out", out="pages/a.html").read_text()


def test_going_on_leaves_no_old_page_or_figure():
    def derived():
        suffixes = (".html", ".pdf", ".svg")
        return [path for path in Path().rglob("*") if path.suffix in suffixes]

    options = {"seeds": 1, "full": True}
    ablate(grid=SHORT, out="out", **options)
    train(settings=SHORT, out="run")
    assert not derived()
    for folder in ("out", "out/1-paper/seed-0", "run"):
        report(folder)
    assert {"best-score.pdf", "best-score.svg", "topology.pdf"} <= {path.name for path in derived()}
    ablate(grid=SHORT | {"generations": 4}, out="out", **options)
    train(out="run", resume=True, generations=4, figures=False)
    assert not derived()
    assert not [*Path("run").glob("*.png"), *Path("out").glob("*/*/*.png")]


@pytest.mark.parametrize("measure", ["steps_to_solve", "hidden_nodes", "deaths", "expected_score"])
def test_a_later_measure_is_taken_from_the_finished_runs(measure, monkeypatch):
    options = {"grid": {"elitism": [18, 2], "generations": 4}, "seeds": 2}
    assert ablate(out="out", **options).rows[0]["verdict"] is None  # nothing asked for a proof
    for path in Path("out").glob("*/*/finding.json"):  # as if its game had reported less
        data = json.loads(path.read_text())
        del data["scores"][0]["summary"]["deaths"]
        path.write_text(json.dumps(data))
    expected = ablate(measure=measure, out="new", **options).as_data()["effects"]
    monkeypatch.setattr("harness.core.trainer.Trainer._advance", None)
    later = ablate(measure=measure, out="out", **options)
    assert (later.record.failures, later.as_data()["effects"]) == ([], expected) != ([], [])
    label = later.figures()["best-score"].axes[0].get_xlabel()
    assert label.startswith("Steps" if measure == "steps_to_solve" else "Generation")
