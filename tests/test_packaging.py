"""The files that repeat what pyproject.toml says must agree with it."""

import tomllib
from pathlib import Path

import pytest

import sparsesvr

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("file", ["environment.yml", "recipe/recipe.yaml"])
def test_conda_is_asked_for_every_dependency(file):
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    lines = (ROOT / file).read_text().replace("matplotlib-base", "matplotlib").splitlines()
    assert set(needed) <= {line.replace(" ", "").removeprefix("-") for line in lines}


@pytest.mark.parametrize(
    ("file", "text"),
    [("recipe/recipe.yaml", 'version: "{}"'), ("book/reference/bibliography.md", "version {}")],
)
def test_the_version_is_the_packages(file, text):
    assert text.format(sparsesvr.__version__) in (ROOT / file).read_text("utf-8")
