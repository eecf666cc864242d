import numpy as np
import pandas as pd
import pytest
from two_classes import blobs

import sparsesvr as ss

Y, X = blobs()


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (np.ones(70), "only one class"),
        (X[:, 0], "looks continuous"),
        (np.arange(70) % 3 / 2, "looks continuous"),
        (np.arange(70) % 30, "looks continuous"),
        ([f"id{row}" for row in range(70)], "like an identifier"),
        (np.where(Y, np.inf, 0), "infinite"),
        (pd.date_range("2020", periods=70), "neither numbers nor categories"),
        (Y[1:], "69 values"),
    ],
)
def test_a_response_that_is_not_classes_is_refused(y, message):
    with pytest.raises(ValueError, match=message):
        ss.ConeNHSVM(y, X)


def test_numbers_declared_as_a_factor_are_classes():
    data = {"dose": np.arange(70) % 3 / 2, "x": X[:, 0]}
    assert ss.NHSVM.from_formula("factor(dose) ~ x", data).classes == ["0", "0.5", "1"]


def test_missing_values_can_be_an_error():
    with pytest.raises(ValueError, match="missing in 30"):
        ss.NHSVM(np.where(Y, np.nan, 0), X, missing="raise")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"eta": 0}, "eta must be above 0 and below 1"),
        ({"eta": (0.2, 1)}, "eta must be above 0 and below 1"),
        ({"eta": np.nan}, "eta must be a finite number"),
        ({"eta": "0.3"}, "eta must be a finite number"),
        ({"eta": (0.2, 0.3, 0.4)}, "one for each of the 2 classes"),
        ({"eta": {0: 0.2, 2: 0.3}}, "must name the classes"),
        ({"theta": 0}, "theta must be above 0"),
        ({"class_weight": [1, 2, 3]}, "one weight for each of the classes"),
        ({"class_weight": "balance"}, "Did you mean 'balanced'"),
        ({"tol": 1}, "tol is a relative gap"),
        ({"max_iter": 1000.5}, "max_iter must be a whole number"),
        ({"kernel": "radail"}, "Did you mean 'radial'"),
        ({"rule": "near"}, "Did you mean 'nearest'"),
        ({"solver": "sedumi"}, "solver must be one of"),
        ({"gamma": 1}, "gamma is for kernel='radial' or 'polynomial'"),
        ({"kernel": "radial", "degree": 2}, "degree is for kernel='polynomial'"),
        ({"kernel": "radial", "gamma": -1}, "gamma must be above 0"),
        ({"landmarks": 10}, "landmarks is for the other kernels"),
        ({"kernel": lambda X, Z: 1.0}, "one value for each pair of rows"),
        ({"kernel": "polynomial", "degree": 5000}, "infinite or undefined"),
        ({"kernel": lambda X, Z: -X @ Z.T, "rule": "nearest"}, "positive semidefinite"),
    ],
)
def test_a_bad_option_is_refused_by_name(options, message):
    with pytest.raises(ValueError, match=message):
        ss.ConeNHSVM(Y, X).fit(**options)


@pytest.mark.parametrize("name", ["c1", "c2"])
def test_the_soft_margins_costs_must_be_positive(name):
    with pytest.raises(ValueError, match=f"{name} must be above 0"):
        ss.NHSVM(Y, X).fit(**{name: 0})


@pytest.mark.parametrize("solver", ["dnpc", "dnpc-plain"])
@pytest.mark.parametrize("kernel", ["linear", "radial"])
@pytest.mark.parametrize("rows", [X, np.ones((5, 2))], ids=["varied", "constant"])
def test_identical_classes_are_refused(rows, kernel, solver):
    model = ss.ConeNHSVM(np.repeat(["a", "b"], len(rows)), np.vstack([rows, rows[::-1]]))
    with pytest.raises(ss.InfeasibleError, match=r"same mean.*identical"):
        model.fit(kernel=kernel, solver=solver)


def test_among_three_classes_the_refusal_gives_an_eta_that_suits_every_pair():
    model = ss.ConeNHSVM.from_formula("species ~ .", ss.datasets.load("iris"))
    with pytest.raises(ss.InfeasibleError, match=r"'setosa' and 'versicolor'.*0\.7841") as refusal:
        model.fit(eta=0.999)
    assert refusal.value.max_eta == pytest.approx(0.784192, abs=1e-6)


def test_a_kernel_that_cannot_be_solved_at_the_default_eta_gets_a_lower_one():
    y = np.arange(60) % 2
    for seed in range(30):
        x = y + np.random.default_rng(seed).normal(size=60)
        assert ss.ConeNHSVM(y, x[:, None]).fit(kernel="radial").converged
