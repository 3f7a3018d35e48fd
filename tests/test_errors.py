import pytest

from harness.errors import NEAT_VERSION
from tests.support import DOCS, assert_one_message, cli, write


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "neat.py"),
        ("import absent", "fails with"),
        ("DefaultGenome = __version__ = 2.1", "2.1"),
    ],
)
def test_another_neat_is_named(text, message):
    write("neat.py", text)
    assert_one_message(cli("train"), 1, message)


def test_the_supported_neat_python_is_the_one_required():
    project = (DOCS.parent / "pyproject.toml").read_text()
    assert f'"neat-python=={NEAT_VERSION}"' in project
