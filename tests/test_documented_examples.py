import doctest
from pathlib import Path

import pytest

from sparsesvr._models.kernel import model as kernel
from sparsesvr._models.regression import models, verbs


def test_the_readme_example_prints_what_it_shows():
    readme = Path(__file__).parents[1] / "README.md"
    failed, attempted = doctest.testfile(str(readme), module_relative=False, encoding="utf-8")
    assert attempted
    assert not failed


@pytest.mark.parametrize("module", [kernel, models, verbs])
def test_the_docstring_example_prints_what_it_shows(module):
    failed, attempted = doctest.testmod(module)
    assert attempted
    assert not failed
