import shlex
from pathlib import Path

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from harness import InputError, ablate, evaluate, report, train
from tests.support import (
    command,
    reference,
)


def test_the_seed_chooses_the_courses_and_the_cap_ends_them():
    champion = reference("printed-reordered")
    first, again, other = (evaluate(champion, seed=seed, pipes=40).episodes for seed in (1, 1, 2))
    assert first == again != other
    assert {outcome.died for outcome in first} == {True, False}
    assert all(outcome.score == 40 for outcome in first if not outcome.died)


@pytest.mark.parametrize(("course", "expected"), [("authors", 36.5), ("stock", 14.6)])
def test_sampled_scores_match_the_reference(course, expected):
    result = evaluate(reference("printed-reordered"), episodes=2000, course=course)
    assert result.mean_score == pytest.approx(expected, rel=0.07)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"episodes": 0}, "--episodes"),
        ({"seed": -1}, "--seed"),
        ({"pipes": 0}, "pipes"),
        ({"gaps": [25, 400]}, "in the ground"),
        ({"gaps": [25], "pipes": 3}, "not both"),
        ({"course": "stok"}, "did you mean 'stock'"),
        ({"engine": "fats"}, "did you mean 'fast'"),
        ({"openin": 90}, "did you mean 'opening'"),
        ({"tops": [90, 20]}, "tops"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        evaluate(reference("printed"), **options)


def test_no_champion_yet():
    with pytest.raises(InputError, match="no champion"):
        evaluate()


def test_a_champion_is_tested_on_one_thread():
    threads = set()

    def counting(_):
        threads.update(pool["num_threads"] for pool in threadpool_info())
        return [0.0]

    with threadpool_limits(2):
        evaluate(reference("printed"), policy=counting, episodes=1, pipes=1)
    assert threads == {1}


def test_a_run_or_a_study_stands_for_its_folder_and_report_takes_the_latest():
    run = train(seed=0, generations=1)
    assert evaluate(run, pipes=5).summary == evaluate(run.best, pipes=5).summary
    assert report(run) == report() == run.run_dir / "report.html"
    study = ablate(grid={"generations": 1}, seeds=1, proofs=0)
    assert report(study).parent == study.folder
    with pytest.raises(InputError, match=r"run\.best"):
        evaluate(train(generations=1, save=False))


def test_a_study_without_a_champion_names_one_that_can_be_evaluated():
    ablate(grid={"elitism": [2, 3], "generations": 1}, seeds=1, proofs=0, out="my study")
    Path("my study/champion.json").unlink()  # as in an older one
    [named] = shlex.split(command("evaluate", "my study").stderr.split("such as ")[1])
    assert command("evaluate", named, "--pipes", 1).returncode == 0
