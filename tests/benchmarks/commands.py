"""`evaluate`, `prove`, `reproduce`, the README's ablation and `report`, once compiled."""

import random
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from harness import evaluate, prove
from harness.runs.champion import Champion
from tests.benchmarks.measuring import stopwatch, timed_command
from tests.support import champion_file, network_from, reference

REPORT_FILES = ("flocks.jsonl.gz", "report.html")


def ten_hidden_nodes():
    """The immortal reference with eight more nodes, too faint to spoil its play."""
    bird, generator, extra = reference("immortal"), random.Random(0), range(3, 11)
    nodes = [*bird.policy.nodes, *((node, 0.0, 1.0, "sigmoid", "sum") for node in extra)]
    links = [
        ((source, node), generator.gauss(0, 1), True) for node in extra for source in (-1, -2, -3)
    ]
    links += [((node, 0), 0.002, True) for node in extra]
    return Champion(bird.game, network_from(3, 1, nodes, [*bird.policy.connections, *links]))


def main():
    perceptron, seconds = reference("authors-checkpoint"), Counter()
    evaluate(perceptron, episodes=1)
    prove(perceptron).as_data()
    with stopwatch(seconds, "evaluate"):
        frames = sum(outcome.frames for outcome in evaluate(perceptron, episodes=1000).episodes)
    print(
        f"evaluate, a perceptron: {frames / seconds['evaluate'] / 1e6:.0f} million frames a second"
    )
    for pipes in (1000, 2_000_000):
        _, peak = timed_command(
            "evaluate", champion_file("immortal"), "--episodes", 1, "--pipes", pipes
        )
        print(f"evaluate, {pipes:,} pipes: {peak:.0f} MB")

    for name, bird in (("a perceptron", perceptron), ("ten hidden nodes", ten_hidden_nodes())):
        for course in ("authors", "stock"):
            with stopwatch(seconds, (name, course)):
                proof = prove(bird, course=course)
                _ = proof.as_data(), proof.heat_map
            print(f"prove, {name}, {course}: {proof.verdict}, {seconds[name, course]:.2f} CPU-s")
        with TemporaryDirectory() as folder:
            bird.save(path := Path(folder, "champion.json"))
            print(
                "  the whole command: {:.1f} s, {:.0f} MB".format(
                    *timed_command("prove", path, "--course", "stock")
                )
            )
    print("reproduce: {:.1f} s, {:.0f} MB".format(*timed_command("reproduce", "--jobs", 2)))
    for options in ([], ["--full"]):
        seconds, _ = timed_command("ablate", "paper.ini", "low-elitism.ini", "--jobs", 2, *options)
        print(f"the README's ablation {options}: {seconds:.1f} s")
    for generations in (60, 600):
        with TemporaryDirectory() as folder:
            timed_command("train", "--seed", 1, "--generations", generations, "--out", folder)
            seconds, peak = timed_command("report", folder)
            sizes = [Path(folder, name).stat().st_size / 1e6 for name in REPORT_FILES]
        print(f"report, {generations} generations: {seconds:.1f} s, {peak:.0f} MB")
        print("  flocks {:.2f} MB, page {:.2f} MB".format(*sizes))


if __name__ == "__main__":
    main()
