"""A JSON object holds each key once, but nothing may be lost where labels repeat."""

import json

import numpy as np
import pandas as pd
from numpy.testing import assert_allclose

import sparsesvr as ss


def test_a_kernel_keeps_the_coefficient_of_every_row_of_a_subject(run):
    x, noise = np.random.default_rng(0).normal(size=(2, 6))
    data = pd.DataFrame({"x": x, "y": x + noise}, ["a", "a", "a.1", "b", "a", "b"])
    data.to_csv("visits.csv")
    flags = ["--kernel", "radial", "--cost", "1", "--epsilon", "0", "--format", "json"]
    params = json.loads(run("fit", "visits.csv", "y ~ x", *flags).out)["params"]
    # As make.unique() names them.
    assert list(params)[1:] == ["a", "a.2", "a.1", "b", "a.3", "b.1"]
    expected = ss.KernelSVR.from_formula("y ~ x", data).fit(1, epsilon=0).params
    assert_allclose(list(params.values()), expected, atol=1e-8)


def test_pairs_of_grades_that_are_spelt_alike_stay_apart(run):
    grades = np.repeat(["A", "A/B", "B/C", "C"], 10)
    data = pd.DataFrame({"x": np.arange(40.0), "grade": grades})
    data.to_csv("grades.csv", index=False)
    flags = ["--soft", "--c2", "1", "--format", "json"]
    report = json.loads(run("classify", "grades.csv", "grade ~ x", *flags).out)
    assert list(report["threshold"]) == ["A/A/B", "A/B/C", "A/C", "A/B/B/C", "A/B/C.1", "B/C/C"]
    named = dict(zip(reversed(report["threshold"]), range(6), strict=True))
    fit = ss.NHSVM.from_formula("grade ~ x", data).fit(threshold=named)
    assert fit.threshold.tolist() == [5, 4, 3, 2, 1, 0]
