import json
import shutil
import subprocess
from pathlib import Path

import pytest
from matplotlib.text import Text

from harness import InputError, ablate, report, train
from tests.support import rows, write

NAMES = ["[a]_b & 50% #1", "*\\input{x} $y^~ <b>", "ΔY é 鳥 |", *map(str, range(9))]


def test_a_study_opens_with_what_is_established_and_in_which_direction():
    grid = {"opening": [60, 160], "generations": 4}
    study = ablate(grid=grid, seeds=10, proofs=0, out="out")
    [finding] = study.tables()[0].notes
    assert finding.startswith("opening=160 solves sooner than opening=60: it is ahead in ")
    summary = Path("out/summary.md").read_text()
    assert summary.startswith("# opening=60 against opening=160 on Flappy Bird\n\n## Conclusion")
    assert "passes all 3 training scenarios, which means scoring every pipe" in summary
    assert "Unseen score, pipes" in study._repr_html_()
    assert [row["opening"] for row in study.rows[9:11]] == [60, 160]
    assert [*study.rows[0]] == [*rows("out")[0]]
    marks = [
        line for line in study.figures()["differences"].axes[0].lines if line.get_marker() == "o"
    ]
    assert marks[0].get_xdata()[0] == 100 * study.arms[1].difference.generations_to_solve.ahead


def test_twelve_arms_are_told_apart_and_their_names_stay_text():
    arms = [{"name": name, "set": {"elitism": at}} for at, name in enumerate(NAMES)]
    write("study.yaml", json.dumps({"arms": arms, "set": {"generations": 1}}, ensure_ascii=False))
    study = ablate("study.yaml", seeds=1, proofs=0, out="out")
    figure = study.figures()["share-solved"]
    assert [axes.get_title() for axes in figure.axes[3:]] == NAMES[3:]
    assert all(axes.collections for axes in figure.axes)  # each arm's band
    figure.draw_without_rendering()
    assert "<b>" not in study._repr_html_()
    latex = Path("out/summary.tex").read_text()
    assert r"{}[a]\_b \& 50\% \#1" in latex
    assert (latex.isascii(), r"\input" in latex) == (True, False)
    if not shutil.which("pdflatex"):
        pytest.skip("pdflatex is absent")
    command = ["pdflatex", "-halt-on-error", "-interaction=batchmode", "summary.tex"]
    assert subprocess.run(command, cwd="out", capture_output=True).returncode == 0


def test_a_label_breaks_only_at_spaces_and_fits_its_figure(figures):
    name = "a-very-long-file-name-with-hyphens-and_underscores_0.123456789-and-then-more.ini"
    arms = [{"name": "plain"}, {"name": f"from {name}", "set": {"opening": 160}}]
    write("study.yaml", json.dumps({"arms": arms, "set": {"generations": 3}}))
    drawn = ablate("study.yaml", seeds=3, proofs=0, out="out").figures()
    for figure in (drawn["differences"], drawn["share-solved"]):
        figure.draw_without_rendering()
        label = next(text for text in figure.findobj(Text) if name in text.get_text())
        assert 0 <= label.get_window_extent().x0 < label.get_window_extent().x1 <= figure.bbox.x1
        assert "better" in figure.axes[0].get_xlabel()
    first, second = drawn["share-solved"].axes[0].lines
    assert first.get_linewidth() > second.get_linewidth()
    assert first.get_linestyle() != second.get_linestyle()


def test_figures_come_in_three_formats_and_a_run_shows_as_a_table(figures):
    run = train(generations=1, out="run")
    report(run)
    starts = [Path(f"run/topology.{kind}").read_bytes()[:5] for kind in ("png", "pdf", "svg")]
    assert starts == [b"\x89PNG\r", b"%PDF-", b"<?xml"]
    pdf = Path("run/topology.pdf").read_bytes()
    assert (b"/Type3" in pdf, b"/CIDFontType2" in pdf) == (False, True)
    assert (run.rows[0]["played"], "<td>Its score</td>" in run._repr_html_()) == (30, True)


def test_a_range_of_seeds_extends_at_either_end_and_cannot_shrink():
    options = {"grid": {"generations": 1}, "proofs": 0, "out": "out"}
    ablate(write("study.yaml", "seeds: 100..101"), **options)
    assert [row["seed"] for row in ablate("study.yaml", seeds=range(99, 103), **options).rows] == [
        99,
        100,
        101,
        102,
    ]
    for seeds in ("100..105", "9..3", "1..x"):
        with pytest.raises(InputError, match=r"seeds (was 99\.\.102|is)"):
            ablate("study.yaml", seeds=seeds, **options)
