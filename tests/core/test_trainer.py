from harness import Task
from harness.core.seeds import Stream
from harness.runs.champion import Champion
from tests.support import experiment, quick_run


def test_the_saved_champion_earns_the_best_fitness_again():
    run = quick_run("run", generations=20, elitism=0)
    assert Task().fitness(Champion.load(run.champion).policy) == run.best_fitness


def test_random_courses_change_each_generation_and_validation_picks_the_champion():
    seen, settings = [], {"scenarios": [{"pipes": 3}], "generations": 25}
    run = quick_run("run", observers=[lambda generation, _: seen.append(generation)], **settings)
    assert len({generation.scenarios[0].seed for generation in seen}) == 25
    chosen = experiment(**settings)
    courses = [chosen.scenarios[0].drawn(Stream.VALIDATION, draw, 0) for draw in range(10)]
    task = Task(settings={"scenarios": [course.model_dump() for course in courses]})
    fittest = [generation.ranked[0].policy for generation in seen]
    assert Champion.load(run.champion).policy == max(fittest, key=task.fitness) != fittest[0]


def test_a_goal_decides_what_counts_as_solved():
    easy = {"scenarios": [{"gaps": [120]}], "generations": 30}
    assert quick_run("own", **easy).solved_generation
    assert quick_run("goal", goal=[{"gaps": [0, 304, 0]}], **easy).solved_generation is None


def test_endless_stops_once_the_top_twenty_survive():
    passing = []

    def count(generation, _):
        passing.append(sum(network.passed for network in generation.ranked))

    run = quick_run("run", "endless", generations=100, observers=[count])
    assert "top 20" in run.ended
    assert max(passing[:-1]) < 20 <= passing[-1]
