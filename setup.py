"""Places three top-level folders inside `harness`, which pyproject.toml's discovery cannot."""

from setuptools import find_packages, setup

MOUNTED = {f"harness.{folder}": folder for folder in ("scenarios", "neat_configs", "patches")}

setup(
    packages=[*find_packages(include=["harness", "harness.*"]), *MOUNTED],
    package_dir={"harness": "harness", **MOUNTED},
)
