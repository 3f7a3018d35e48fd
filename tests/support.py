import base64
import csv
import gzip
import io
import json
import random
import re
import shutil
import subprocess
import sys
import zlib
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch

from harness.cli import main
from harness.commands.training import run_of
from harness.config.ini import neat_config as load_config
from harness.config.layers import Layer
from harness.config.loading import load_experiment
from harness.config.shipped import NEAT_CONFIGS
from harness.core.network import Network
from harness.core.tape import ACTIVATIONS, AGGREGATIONS
from harness.optimisers.genomes import network_of
from harness.optimisers.neat.population import Population
from harness.runs.champion import Champion
from harness.training.building import prepared
from harness.training.running import run_experiment
from harness.usercode import trust

DATA = Path(__file__).parent / "data"
DOCS = DATA.parents[1] / "docs"
PAPER_INI = (NEAT_CONFIGS / "paper.ini").read_text()
COMMAND = [sys.executable, "-m", "harness"]


def champion_file(name):
    return DATA / "champions" / f"{name}.json"


def reference(name):
    return Champion.load(champion_file(name))


def traces(course):
    with gzip.open(DATA / "traces" / f"{course}.jsonl.gz") as file:
        return [json.loads(line) for line in file]


def experiment(name="paper", **settings):
    return load_experiment(name, Layer(settings))


def quick_run(folder, name="paper", resume=False, observers=(), **settings):
    """A run without its figures, which take longer than the training."""
    chosen = experiment(name, **{"seed": 0, "generations": 8, **settings})
    chosen = prepared(chosen)
    return run_of(chosen, Path(folder), *run_experiment(chosen, Path(folder), resume, observers))


def cli(*arguments, **options):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=170, **options
    )


def command(*arguments):
    """As `cli`, but in this process, which saves a second or two."""
    out, err, status = io.StringIO(), io.StringIO(), 0
    argv = ["flappy-neat", *map(str, arguments)]
    with patch.object(sys, "argv", argv), redirect_stdout(out), redirect_stderr(err):
        try:
            main()
        except SystemExit as stop:
            status = stop.code
    return subprocess.CompletedProcess(argv, status, out.getvalue(), err.getvalue())


def rows(path):
    path = Path(path)
    with (path / "runs.csv" if path.is_dir() else path).open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def snapshot(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("[!.]*") if path.is_file()}


def cli_json(*arguments):
    result = command(*arguments, "--json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def results_of(folder):
    return [(Path(folder) / name).read_bytes() for name in ("history.csv", "champion.json")]


def become_someone_else():
    """A user who has named no code."""
    trust._named_in_this_process.clear()
    shutil.rmtree(".data")


def write(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def neat_config(**settings):
    return load_config(experiment(**settings).ini)


def mutated_genomes(config, seed, mutations):
    genomes = list(Population(config, seed).population.values())
    random.seed(seed)
    for genome in genomes:
        for _ in range(random.randrange(mutations)):
            genome.mutate(config.genome_config)
    return genomes


def run_page(name):
    """Runs a docs page's Python. A block that starts with a file's name is saved instead."""
    names = {}
    for language, text in re.findall(r"```(\w+)\n(.*?)```", (DOCS / name).read_text(), re.S):
        if file := re.match(r"# (\S+\.\w+)\n", text):
            write(file[1], text)
        elif language == "python":
            with patch("harness.views.window.display.Window.play", lambda _, show, *a: show.step()):
                exec(text, names)
    return names


def network_from(inputs, outputs, nodes, connections, recurrent=False):
    """A network from plain tuples."""
    return Network.from_data([inputs, outputs, nodes, connections, recurrent])


def recording_in(page):
    """The data from which a page draws its replay."""
    [packed] = re.findall('<script id="recording".*?>(.*?)</script>', Path(page).read_text())
    return json.loads(zlib.decompress(base64.b64decode(packed)))


def random_networks(seed, inputs, outputs, recurrent, **settings):
    """Thirty of every shape, with every activation and aggregation that neat-python has."""
    keys = {
        "feed_forward": not recurrent,
        "activation_default": "random",
        "activation_options": ACTIVATIONS,
        "aggregation_default": "random",
        "aggregation_options": AGGREGATIONS,
        "response_init_stdev": 0.5,
        "response_min_value": -2,
        "num_inputs": inputs,
        "num_outputs": outputs,
    }
    config = load_config({**experiment().ini, **keys, **settings})
    return [network_of(genome, config) for genome in mutated_genomes(config, seed, 15)]


def assert_one_message(result, status, message):
    assert (result.returncode, result.stderr.count("\n")) == (status, 1), result.stderr
    assert message in result.stderr


def press(*keys):
    import pygame  # which the benchmarks, that share this file, must not load

    for key in keys:
        pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=key))
