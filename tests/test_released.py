"""A program that was written against a release keeps working, and gets the same numbers."""

import json
from functools import cache
from pathlib import Path

import pytest
import released_interface as current
from numpy.testing import assert_allclose

RELEASE = json.loads((Path(__file__).parent / "released" / "0.1.0.json").read_text())
names, results = cache(current.names), cache(current.results)


@pytest.mark.parametrize("name", RELEASE["names"])
def test_each_name_still_takes_its_arguments(name):
    then, now = RELEASE["names"][name] or [], names()[name] or []
    positional = [given[0] for given in then if given[1] == "POSITIONAL_OR_KEYWORD"]
    assert [given[0] for given in now if given[1] != "KEYWORD_ONLY"][
        : len(positional)
    ] == positional
    defaults = {argument: default for argument, _, default in now}
    # None stands for "not given", which is how a default that adapts is told from a user's value.
    for argument, _, default in then:
        assert default is None or defaults[argument] in (default, "None")
        assert argument in defaults
    required = {given[0] for given in now if given[2] is None and "VAR" not in given[1]}
    assert required <= {given[0] for given in then}


@pytest.mark.parametrize("command", RELEASE["flags"])
def test_each_command_still_has_its_flags(command):
    assert set(RELEASE["flags"][command]) <= set(current.flags(command))


@pytest.mark.parametrize("name", RELEASE["results"])
def test_each_result_is_the_same(name):
    then, now = RELEASE["results"][name], results()[name]
    assert (now["rows"], now["columns"]) == (then["rows"], then["columns"])
    assert_allclose(now["values"], then["values"], rtol=1e-4, atol=1e-5)
