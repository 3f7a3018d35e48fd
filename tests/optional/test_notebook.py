"""The lab, in a real kernel with no display."""

import base64
import io
import re
from pathlib import Path

import av
import nbformat
import pytest
from nbclient import NotebookClient
from PIL import Image

LAB = Path(__file__).parents[2] / "notebooks" / "lab.ipynb"
ANSWER = """fitter = max(first, second, key=lambda parent: parent.fitness)
        self.nodes = {key: gene.copy() for key, gene in fitter.nodes.items()}
        self.connections = {key: gene.copy() for key, gene in fitter.connections.items()}"""


def embedded(html, kind):
    return [
        io.BytesIO(base64.b64decode(encoded))
        for encoded in re.findall(f'{kind};base64,(.*?)"', html)
    ]


@pytest.mark.slow
def test_the_lab_runs_and_shows_everything_in_its_cells(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "MPLBACKEND"):
        monkeypatch.delenv(name, raising=False)
    lab = nbformat.read(LAB, as_version=4)
    cells = [cell for cell in lab.cells if cell.cell_type == "code"]
    assert not any(cell.outputs or "%matplotlib" in cell.source for cell in cells)
    [exercise] = [cell for cell in cells if "MyGenome" in cell.source]
    exercise.source = re.sub("super.*# replace this line", ANSWER, exercise.source)
    exercise.source = exercise.source.replace("seeds=20", "seeds=2")
    NotebookClient(lab, timeout=170).execute()

    def shown(start, kind="text/html"):
        [cell] = [cell for cell in cells if cell.source.startswith(start)]
        return cell.outputs[-1].data[kind]

    assert not [
        output for cell in cells for output in cell.outputs if output.get("name") == "stderr"
    ]
    [video] = embedded(shown("harness.watch(run.best, seed"), "video/mp4")
    assert sum(1 for _ in av.open(video).decode()) == 200
    assert re.match("<iframe.*srcdoc=.*id=&quot;canvas", shown("page ="), re.S)
    assert "It was bred in" in shown("page =")
    assert "MyGenome" in shown("import neat")
    assert "fail" not in shown("import neat")
    assert len(embedded(shown("run.figures()"), "image/png")) == 4
    assert (
        Image.open(io.BytesIO(base64.b64decode(shown("print(run.best", "image/png")))).width > 300
    )
    for start, fact in [("harness.evaluate", "Mean score"), ("proof =", "Shortest killer")]:
        assert f"<td>{fact}</td>" in shown(start)
        assert "flaps when bird_y" in shown(start)
        assert len(shown(start, "text/plain")) < 400
    assert "<td>immortal</td>" in shown("better =")
    assert "solves sooner" in shown("study =")
    assert "def act(" in Path("bird.py").read_text()
