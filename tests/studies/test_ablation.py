from pathlib import Path
from statistics import median

import numpy as np
import pytest

from harness import InputError, ablate, evaluate, prove, report, train
from harness.config.recording import identity
from harness.config.shipped import STUDIES
from harness.studies.ablation import design_ablation
from tests.support import PAPER_INI, cli_json, command, quick_run, results_of, rows, write

SHORT = {"generations": [4]}


def test_two_ini_files_run_the_same_seeds_as_train_would():
    write("a.ini", PAPER_INI)
    write("config-b", PAPER_INI.replace("= 18", "= 2"))
    found = cli_json(
        "ablate", "a.ini", "config-b", "--seeds", 3, "--set", "generations=15", "--full"
    )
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
        median(scores[3:]) - median(scores[:3])
    )
    assert "best_fitness" in difference
    quick_run("alone", neat_config="config-b", seed=2, generations=15)
    assert results_of("alone") == results_of(Path(found["out"], table[-1]["folder"]))
    page = report(found["out"]).read_text()
    assert ("to solve (lower is better)" in page, page.count("<img")) == (True, 4)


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


def test_a_failed_run_is_recorded_and_the_rest_go_on(workers):
    write("f.py", "import os\ndef fitness(o, x=1): return os._exit(9) if x == 2 else 1 / x")
    settings = ["--set", "fitness=f.py", "--set", "fitness.x=1,0,2,3", "--set", "generations=2"]
    result = command("ablate", *settings, "--seeds", 1, "--jobs", 1, "--proofs", 0, "--out", "out")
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
    assert [row["planned_generations"] for row in rows("out")] == ["4"] * 3

    with pytest.raises(InputError, match="elitism was 18 and is now 2"):
        ablate(grid=SHORT | {"elitism": [2]}, seeds=3, out="out")
    with pytest.raises(InputError, match="seeds was 3 and is now 2"):
        ablate(grid=SHORT, seeds=2, out="out")
    with pytest.raises(InputError, match="never overwritten"):
        ablate(grid=SHORT, out="out/1-paper")


@pytest.mark.parametrize("name", sorted(path.stem for path in STUDIES.glob("*.yaml")))
def test_a_shipped_studys_arms_all_differ(name, request):
    if name.startswith("pixelcopter"):
        request.getfixturevalue("real_ple")
    arms = design_ablation([name]).arms
    assert len({str(identity(arm.experiment)) for arm in arms}) == len(arms) > 1


def test_a_grid_is_every_combination_with_the_baseline_first():
    grid = {"elitism": [2, 18], "fitness.gamma": [0, 0.08], "generations": [7]}
    arms = design_ablation(grid=grid, seeds=5).arms
    assert [arm.name for arm in arms[:2]] == [
        "elitism=2, fitness.gamma=0",
        "elitism=2, fitness.gamma=0.08",
    ]
    assert [arm.experiment.ini["elitism"] for arm in arms] == [2, 2, 18, 18]
    assert {(arm.seeds, arm.experiment.plan.generations) for arm in arms} == {(range(5), 7)}


@pytest.mark.parametrize(
    ("files", "options", "message"),
    [
        ([], {"grid": {f"key{n}": range(100) for n in range(9)}}, "number of arms"),
        ([], {"grid": {"seed": [1, 2]}}, "--seeds"),
        ([], {"seeds": 10**9}, "--seeds"),
        ([], {"test": {"sensors": ["offset"]}}, "belongs to a network"),
        ([], {"test": {"opning": 90}}, "test: .* did you mean 'opening'"),
        ([], {"test": {"opening": [90, 5]}}, "test: .*opening: .* 30"),
        ([], {"test": {"opening": range(50, 200)}}, "number of tests"),
        ([], {"test": {"episodes": 0}}, "episodes is 0"),
        ([], {"measure": "unseen"}, "did you mean 'unseen_score'"),
        ([], {"measure": "immortal_rate", "proofs": 0}, "raise --proofs"),
        (["paper", "immortal"], {"measure": "solve_rate"}, "same in every arm"),
        (["paper", "stock"], {"experiment": "endless"}, "no effect"),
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


@pytest.mark.parametrize(("test", "opening"), [(None, 100), ({"opening": 120}, 120)])
def test_all_arms_are_tested_on_one_game(test, opening):
    grid = {"opening": [100, 150], "generations": 8, "tops": [[30, 170]]}
    ablate(grid=grid, test=test, seeds=1, proofs=1, out="out")
    for row in rows("out"):
        run = Path("out", row["folder"])
        common, own = evaluate(run, pipes=1000, opening=opening), evaluate(run, pipes=1000)
        assert float(row["unseen_mean_score"]) == common.mean_score
        assert float(row["own_game_mean_score"]) == own.mean_score
        assert row["expected_score"] == str(prove(run, opening=opening).expected_score or "")
    assert common.mean_score != own.mean_score
    assert f"with course authors, opening {opening}" in Path("out/summary.md").read_text()


def test_medians_and_differences_follow_from_the_rows():
    grid = {"elitism": [18, 2], "generations": 30}
    first, second = ablate(grid=grid, seeds=6, proofs=2, out="out").as_data()["arms"]
    ours, theirs = rows("out")[6:], rows("out")[:6]

    def times(table, column):
        return [float(row[column] or "inf") for row in table]

    assert (
        first["measures"]["generations_to_solve"]["value"]
        == median(times(theirs, "solved_generation"))
        == 17.5
    )
    assert first["measures"]["networks_to_solve"]["value"] == median(times(theirs, "solved_played"))
    assert first["measures"]["expected_score"]["value"] == median(
        times(theirs[:2], "expected_score")
    )
    found = second["difference"]
    for measure, column in (
        ("generations_to_solve", "solved_generation"),
        ("networks_to_solve", "solved_played"),
        ("unseen_score", "unseen_mean_score"),
    ):
        expected = median(times(ours, column)) - median(times(theirs, column))
        assert found[measure]["value"] == pytest.approx(expected) != 0
    assert found["solve_rate"]["value"] == pytest.approx((second["solved"] - first["solved"]) / 6)
    assert found["solve_rate"]["value"] > 0
    assert "| elitism=18 | 17.5 |" in Path("out/summary.md").read_text()


@pytest.mark.parametrize(
    ("scenarios", "played"), [({}, 30 + 12 + 12), ({"scenarios": [{"pipes": 1}]}, 90)]
)
def test_an_elite_that_keeps_its_result_is_not_counted_as_played(scenarios, played):
    train(seed=0, generations=3, settings=scenarios | {"compatibility_threshold": 99}, out="run")
    last = rows("run/history.csv")[-1]
    assert (int(last["evaluations"]), int(last["played"])) == (90, played)


def test_a_grid_takes_numpy_values_and_single_ones():
    grid = {"fitness.gamma": np.linspace(0, 0.5, 2), "generations": np.int64(2), "course": "stock"}
    arms = ablate(grid=grid, seeds=1, proofs=0).as_data()["arms"]
    assert [(arm["name"], arm["failed"]) for arm in arms] == [
        ("fitness.gamma=0.0", 0),
        ("fitness.gamma=0.5", 0),
    ]


@pytest.mark.parametrize("mistake", [{"seeds": 2000}, {"grid": {"generations": 9}}])
def test_an_interrupted_mistake_leaves_the_findings_and_the_old_command(mistake, workers):
    def interrupt(done, _):
        if done:
            raise KeyboardInterrupt

    options = {"grid": SHORT, "seeds": 2, "proofs": 0, "jobs": 1, "out": "out"}
    ablate(**options)
    before = rows("out")
    with pytest.raises(KeyboardInterrupt):
        ablate(**options | mistake, progress=interrupt)
    assert "Training" in report("out").read_text()
    ablate(**options)
    assert rows("out") == before


def test_a_run_with_an_empty_or_missing_file_is_redone():
    names = ["run.json", "history.csv", "champion.json", "checkpoint.json", "finding.json"]
    names += ["flocks.jsonl.gz", "neat.ini"]
    options = {"grid": SHORT, "seeds": 2 * len(names), "proofs": 0, "out": "out"}
    ablate(**options)
    before = rows("out"), [results_of(f"out/{row['folder']}") for row in rows("out")]
    paths = [Path(f"out/1-paper/seed-{seed}", name) for seed, name in enumerate(names * 2)]
    for index, path in enumerate(paths):
        path.unlink() if index < len(names) else path.write_text("")
    ablate(**options)
    assert (rows("out"), [results_of(f"out/{row['folder']}") for row in rows("out")]) == before
    assert all(path.stat().st_size for path in paths)
