from pathlib import Path

from harness import report
from harness.files.writing import write_csv
from harness.runs.formats import read_history
from tests.support import assert_one_message, command, quick_run, results_of, rows, write


def test_an_empty_history_is_named():
    quick_run("run", generations=1)
    write("run/history.csv", "")
    assert_one_message(command("report", "run"), 2, "history.csv is damaged")


def without_column(folder, name):
    """Makes its history one that was written before this column was added."""
    kept = [{key: row[key] for key in row if key != name} for row in rows(f"{folder}/history.csv")]
    write_csv(Path(folder, "history.csv"), [kept[0], *(row.values() for row in kept)])


def test_a_run_that_lacks_a_column_is_reported_and_gets_it_on_resuming():
    settings = {"champion": "validation", "validation_draws": 1}
    quick_run("whole", generations=4, **settings)
    quick_run("run", generations=2, **settings)
    without_column("run", "validation_score")
    assert [row.validation_score for row in read_history(Path("run"))] == [None, None]
    assert report("run").is_file()
    quick_run("run", resume=True, generations=4, **settings)
    assert results_of("run") == results_of("whole")


def test_a_history_that_lacks_one_of_the_first_columns_is_damaged():
    quick_run("run", generations=1)
    without_column("run", "best_fitness")
    assert_one_message(command("report", "run"), 2, "history.csv is damaged")


def test_a_cell_of_the_wrong_type_is_named():
    quick_run("run", generations=2)
    first, second = rows("run/history.csv")
    write_csv(Path("run/history.csv"), [first, first.values(), (second | {"steps": 2.5}).values()])
    assert_one_message(command("report", "run"), 2, "steps is '2.5' in row 2")
