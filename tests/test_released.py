"""A program that was written against a release keeps working, and gets the same numbers."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import released_interface as current
from numpy.testing import assert_allclose

import sparsesvr

RECORDS = sorted((Path(__file__).parent / "released").glob("*.json"))
names, flags, results = map(cache, [current.names, current.flags, current.results])


def each_released(part):
    cases = [
        pytest.param(name, then, id=f"{record.stem} {name}")
        for record in RECORDS
        for name, then in json.loads(record.read_text())[part].items()
    ]
    return pytest.mark.parametrize(("name", "then"), cases)


def test_this_version_has_a_record():
    assert sparsesvr.__version__ in [record.stem for record in RECORDS]


@each_released("names")
def test_each_name_still_takes_its_arguments(name, then):
    then, now = then or [], names()[name] or []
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


@each_released("flags")
def test_each_command_still_has_its_flags(name, then):
    assert set(then) <= set(flags(name))


@each_released("results")
def test_each_result_is_the_same(name, then):
    now = results()[name]
    assert (now["rows"], now["columns"]) == (then["rows"], then["columns"])
    expected = np.array(then["values"])
    if name == "path":
        # The recorded deviances were too high. The corrected ones are held as tightly as the rest.
        assert_allclose(deviances := np.array(now["values"])[:, 2], [1535.172, 1368.422], rtol=1e-4)
        excess = expected[:, 2] - deviances
        assert 0 < excess.min() <= excess.max() < 1.1
        expected[:, 2:5] -= excess[:, None]
    assert_allclose(now["values"], expected, rtol=1e-4, atol=1e-5)
