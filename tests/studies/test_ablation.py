import csv
from pathlib import Path

import pytest

from harness import InputError, ablate, report
from harness.studies.design import STUDIES, design_study
from tests.support import PAPER_INI, cli, cli_json, quick_run, results_of, write

SHORT = {"generations": [4]}


def rows(folder):
    with Path(folder, "runs.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_two_ini_files_run_the_same_seeds_as_train_would():
    write("a.ini", PAPER_INI)
    write("config-b", PAPER_INI.replace("= 18", "= 2"))
    found = cli_json("ablate", "a.ini", "config-b", "--seeds", 3, "--set", "generations=15")
    table = rows(found["out"])
    assert [(row["arm"], row["seed"]) for row in table] == [
        (arm, seed) for arm in ("a.ini", "config-b") for seed in "012"
    ]
    for arm in found["arms"]:
        own = [row for row in table if row["arm"] == arm["name"]]
        assert (arm["runs"], arm["solved"]) == (3, sum(bool(r["solved_generation"]) for r in own))
    scores = [float(row["unseen_mean_score"]) for row in table]
    difference = found["arms"][1]["difference"]
    assert difference["unseen_score"]["value"] == pytest.approx(
        (sum(scores[3:]) - sum(scores[:3])) / 3
    )
    assert "best_fitness" in difference
    quick_run("alone", neat_config="config-b", seed=2, generations=15)
    assert results_of("alone") == results_of(Path(found["out"], table[-1]["folder"]))
    page = report(found["out"]).read_text()
    assert ("Difference from a.ini" in page, page.count("<img")) == (True, 3)


def test_a_study_file_compares_only_what_arms_share_and_keeps_names_as_text():
    write(
        "study.yaml",
        """
        seeds: 2
        set: {generations: 3}
        arms:
          - name: "=1+1 | <b> $x^$"
          - {name: other fitness, set: {fitness.gamma: 0}}
          - {name: other goal, set: {scenarios: [{gaps: [99]}]}}
        """,
    )
    study = ablate("study.yaml", proofs=0, out="out")
    _, fitness, goal = (arm["difference"] for arm in study.as_data()["arms"])
    assert ("solve_rate" in fitness, "best_fitness" in fitness) == (True, False)
    assert ("solve_rate" in goal, "unseen_score" in goal) == (False, True)
    assert rows("out")[0]["arm"] == "'=1+1 | <b> $x^$"
    assert r"=1+1 \| \<b\>" in Path("out/summary.md").read_text()
    assert "<b>" not in report("out").read_text()


def test_a_failed_run_is_recorded_and_the_rest_go_on():
    write("f.py", "import os\ndef fitness(o, x=1): return os._exit(9) if x == 2 else 1 / x")
    settings = ["--set", "fitness=f.py", "--set", "fitness.x=1,0,2,3", "--set", "generations=2"]
    result = cli("ablate", *settings, "--seeds", 1, "--jobs", 1, "--proofs", 0, "--out", "out")
    assert result.returncode == 1
    first, raised, died, last = (row["error"] for row in rows("out"))
    assert (first, last) == ("", "")
    assert "ZeroDivisionError" in raised
    assert "died with status 9" in died


def test_going_on_redoes_only_what_is_unfinished_and_refuses_other_settings():
    ablate(grid=SHORT, seeds=2, proofs=0, jobs=1, out="out")
    kept = Path("out/1-paper/seed-0/history.csv")
    written = kept.stat().st_mtime_ns
    Path("out/1-paper/seed-1/finding.json").unlink()
    ablate(grid=SHORT, seeds=3, proofs=0, jobs=1, out="out")
    assert kept.stat().st_mtime_ns == written
    assert [row["generations"] for row in rows("out")] == ["4"] * 3

    with pytest.raises(InputError, match="elitism was 18 and is now 2"):
        ablate(grid=SHORT | {"elitism": [2]}, seeds=3, out="out")
    with pytest.raises(InputError, match="seeds was 3 and is now 2"):
        ablate(grid=SHORT, seeds=2, out="out")
    with pytest.raises(InputError, match="never overwritten"):
        ablate(grid=SHORT, out="out/1-paper")


@pytest.mark.parametrize("name", sorted(path.stem for path in STUDIES.glob("*.yaml")))
def test_a_shipped_studys_arms_all_differ(name):
    arms = design_study([name], None, {}, None).arms
    assert len({str(arm.experiment.identity()) for arm in arms}) == len(arms) > 1


def test_a_grid_is_every_combination_with_the_baseline_first():
    grid = {"elitism": [2, 18], "fitness.gamma": [0, 0.08], "generations": [7]}
    arms = design_study([], None, grid, 5).arms
    assert [arm.name for arm in arms[:2]] == [
        "elitism=2, fitness.gamma=0",
        "elitism=2, fitness.gamma=0.08",
    ]
    assert [arm.experiment.neat["elitism"] for arm in arms] == [2, 2, 18, 18]
    assert {(arm.seeds, arm.experiment.plan.generations) for arm in arms} == {(5, 7)}


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ([], {"grid": {f"key{n}": range(100) for n in range(9)}}, "number of arms"),
        ([], {"grid": {"seed": [1, 2]}}, "--seeds"),
        ([], {"seeds": 10**9}, "--seeds"),
        ([], {"jobs": 0}, "--jobs"),
        (["paper", "paper"], {}, "two arms"),
        (["fitnes"], {}, "did you mean 'fitness'"),
        (["paper.ini", "gone.ini"], {}, "cannot read gone.ini"),
    ],
)
def test_a_bad_study_is_refused_before_anything_runs(files, options, message):
    with pytest.raises(InputError, match=message):
        ablate(*files, **options)
    assert not Path("runs").exists()
