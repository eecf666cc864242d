import doctest
from pathlib import Path

from sparsesvr._models.regression import models


def test_the_readme_example_prints_what_it_shows():
    readme = Path(__file__).parents[1] / "README.md"
    failed, attempted = doctest.testfile(str(readme), module_relative=False, encoding="utf-8")
    assert attempted
    assert not failed


def test_the_docstring_example_prints_what_it_shows():
    failed, attempted = doctest.testmod(models)
    assert attempted
    assert not failed
