import json
from pathlib import Path

import pytest

from harness import InputError, evaluate
from harness.runs.champion import Champion
from tests.support import champion_file, quick_run, reference, write

TEXT = champion_file("printed").read_text()
LINK = {"from": 0, "to": 0, "weight": 1}


def edited(**changes):
    return json.dumps(json.loads(TEXT) | changes)


def test_the_smallest_champion_plays_the_authors_course():
    assert reference("printed").game.course == "authors"


@pytest.mark.parametrize("feed_forward", [True, False])
def test_a_champion_survives_saving_with_its_disabled_genes(feed_forward):
    run = quick_run("run", "stock", feed_forward=feed_forward, enabled_default="random", seed=2)
    champion = Champion.load(run.champion)
    champion.save(Path("copy.json"))
    assert Path("copy.json").read_bytes() == run.champion.read_bytes()
    assert not all(enabled for *_, enabled in champion.policy.connections)
    assert (champion.game.course, champion.origin["seed"]) == ("stock", 2)
    assert champion.policy.recurrent != feed_forward


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_windows_files_read_the_same(encoding):
    path = write("c.json", TEXT.replace("\n", "\r\n").encode(encoding))
    assert Champion.load(path) == reference("printed")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not valid JSON"),
        ("[]", "holds a list"),
        ("[" * 100_000, "nested too deeply"),
        (TEXT.replace('"game"', '"format": 1, "game"'), "duplicate key 'format'"),
        (TEXT.replace("0.6285", "NaN"), "connections.0.weight: .*finite"),
        (TEXT.replace('"sigmoid"', '"sigmod"'), "did you mean 'sigmoid'"),
        (edited(format=2), "upgrade flappy-neat"),
        (edited(game="flapy"), "did you mean 'flappy'"),
        (edited(treshold=1), "did you mean 'threshold'"),
        (edited(sensors=["bird_y"]), "must lead from a sensor"),
        (edited(nodes=[]), "output node 0 is missing"),
        (edited(connections=[LINK]), "form a cycle"),
        (edited(connections=[LINK, LINK]), "two join the same"),
    ],
    ids=lambda value: value[:20],
)
def test_a_malformed_champion_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError, match=f"bad.json.*{message}"):
        evaluate(write("bad.json", text))
