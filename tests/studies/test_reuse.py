import json
from pathlib import Path

import pytest

from harness import ablate
from tests.support import PAPER_INI, rows, write

SHORT = {"generations": 3, "pop_size": 20}
READS = """
from pathlib import Path
def fitness(outcome):
    return outcome.frames * float(Path(__file__).with_name("rate.txt").read_text())
"""


def test_after_one_ini_is_edited_only_its_arm_is_trained(monkeypatch):
    write("mine.ini", PAPER_INI.replace("= 18", "= 2"))
    first = ablate("paper.ini", "mine.ini", grid=SHORT, seeds=2)
    write("mine.ini", PAPER_INI.replace("= 18", "= 3"))
    second = ablate("paper.ini", "mine.ini", grid=SHORT, seeds=3)
    assert second.study.copied == {"paper.ini": first.folder}
    assert f"The runs of paper.ini were copied from {first.folder}." in second.overview()[0].notes
    runs = [study.folder / "1-paper.ini/seed-1/run.json" for study in (first, second)]
    assert runs[0].read_bytes() == runs[1].read_bytes()  # which holds its CPU time
    monkeypatch.setattr("harness.studies.reuse.RUNS", Path("nowhere"))
    assert ablate("paper.ini", "mine.ini", grid=SHORT, seeds=3).rows == second.rows


def edit(path, change):
    data = json.loads(path.read_text())
    change(data)
    path.write_text(json.dumps(data))


@pytest.mark.parametrize(
    "change", ["nothing", "data", "code", "library", "harness", "full", "junk"]
)
def test_an_arm_is_copied_only_if_it_would_go_the_same_way(change):
    write("f.py", READS)
    write("rate.txt", "1")
    options = {"grid": SHORT | {"fitness": "f.py"}, "seeds": 2}
    first = ablate(**options).folder
    if change == "data":
        write("rate.txt", "2")
    elif change == "code":
        write("f.py", READS + "# edited")
    elif change == "library":
        edit(first / "1-paper/seed-1/run.json", lambda run: run["versions"].update(numpy="1.0"))
    elif change == "harness":
        edit(first / "study.json", lambda study: study.update(source="another"))
    elif change == "junk":
        write(first / "study.json", "{")
    second = ablate(full=change == "full", out="out", **options)
    assert bool(second.study.copied) == (change == "nothing")
    factor = 2 if change == "data" else 1
    assert second.rows[0]["best_fitness"] == factor * float(rows(first)[0]["best_fitness"])
