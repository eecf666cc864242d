import io
import json

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import sparsesvr as ss

AVERAGE = ("average", "data.csv", "y ~ .", "--seed", 3, "--unpenalized", "x4")


@pytest.fixture
def average(run):
    data = ss.datasets.simulate("I", p=4, seed=0).data.round(3)
    data.to_csv("data.csv", index=False)
    return ss.SparseSVR.from_formula("y ~ .", data, unpenalized="x4").average(seed=3)


def test_it_reports_the_models_average_in_each_format(run, average):
    assert run(*AVERAGE) == (0, f"{average.summary()}\n", "")
    report = json.loads(run(*AVERAGE, "--format", "json").out)
    assert report["inclusion"] == dict(average.inclusion)
    assert report["discoveries"] == average.discoveries()
    assert report["conf_int"] == average.conf_int().to_dict()
    table = pd.read_csv(io.StringIO(run(*AVERAGE, "--format", "csv").out), index_col="term")
    assert_allclose(table[["lower", "upper"]], average.conf_int())


def test_a_saved_average_predicts_with_intervals(run, average):
    run(*AVERAGE, "--save", "model.json")
    out = run("predict", "model.json", "data.csv", "--interval", 0.8, "--format", "csv").out
    table = pd.read_csv(io.StringIO(out))
    assert_allclose(table[["predicted", "lower", "upper"]], average.predict_interval(level=0.8))


def test_an_interval_is_refused_for_a_model_that_has_none(refusal, average):
    average.model.fit().save("model.json")
    assert "average command" in refusal("predict", "model.json", "data.csv", "--interval", 0.9)
