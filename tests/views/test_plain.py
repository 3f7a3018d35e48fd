import pytest

from harness.files.table import TextTable
from harness.views.text.plain import fitted_table, fitted_text


@pytest.mark.parametrize("width", [30, 80])
@pytest.mark.parametrize(("rows", "columns"), [(2, 12), (12, 12), (12, 3)])
def test_a_table_of_any_shape_keeps_every_cell_and_fits(rows, columns, width):
    header = [f"heading-{column} of words" for column in range(columns)]
    cells = [[f"r{row}c{at}-鳥 (1 to 2)" for at in range(columns)] for row in range(rows)]
    text = fitted_table(TextTable("", header, cells), width)
    assert max(len(line) + line.count("鳥") for line in text.splitlines()) <= width
    assert {cell.split()[0] for row in [header, *cells] for cell in row} <= set(text.split())
    assert text.count("(1 to 2)") >= rows * columns


def test_a_command_is_never_broken():
    pasted = "flappy-neat ablate 'a  file.ini' " + "--set elitism=2 " * 9 + "--full"
    assert fitted_text(f"More seeds would settle it: {pasted}", 80).endswith(f"\n  {pasted}")
