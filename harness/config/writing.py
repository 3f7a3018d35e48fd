"""Writes an experiment out as files from which it loads again."""

from collections.abc import Mapping

import yaml

from harness.config.experiment import EXPERIMENT_FILE, INI_FILE, Experiment
from harness.config.idle import keys_without_effect
from harness.config.ini import ini_text
from harness.files.reading import Loader
from harness.runs.formats import START


def experiment_files(
    experiment: Experiment, yaml_name: str = EXPERIMENT_FILE, ini_name: str = INI_FILE
) -> dict[str, str | bytes]:
    """Each file's contents by its name. The YAML file comes last, as it needs the others."""
    data = experiment.as_data()
    for key in experiment.game.found_keys:
        del data[key]
    files: dict[str, str | bytes] = dict(experiment.code_files)
    if experiment.start:
        files[START.name] = experiment.start.text()
    if experiment.ini:
        files[ini_name] = ini_text(experiment.ini)
        data["neat_config"] = ini_name
    unused = keys_without_effect(experiment)
    if unused:
        data["unused"] = unused
    files[yaml_name] = yaml_text(data)
    return files


def yaml_text(data: Mapping[str, object]) -> str:
    return yaml.dump(
        data, Dumper=_Dumper, sort_keys=False, default_flow_style=None, allow_unicode=True
    )


class _Dumper(yaml.SafeDumper):
    """Quotes text such as `1e3`, which we would read back as a number."""

    yaml_implicit_resolvers = Loader.yaml_implicit_resolvers
