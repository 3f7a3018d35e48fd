from dataclasses import replace

from harness import train
from tests.support import results_of


def test_validation_finds_a_better_champion_in_the_same_run_and_resumes():
    usual = train(seed=2, generations=30, save=False)
    options = {"settings": {"champion": "validation", "validation_draws": 3}, "seed": 2}
    chosen = train(generations=30, out="whole", **options)
    for ours, theirs in zip(chosen.history, usual.history, strict=True):
        assert replace(ours, steps=theirs.steps, validation_score=None) == theirs
    assert chosen.champion_generation > usual.champion_generation
    assert chosen.unseen_score > 2 * usual.unseen_score
    for generations in (12, 30):
        train(generations=generations, out="steps", resume=True, **options)
    assert results_of("steps") == results_of("whole")
