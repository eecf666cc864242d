import pickle
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal, assert_series_equal
from two_classes import blobs, radial, standardised

import sparsesvr as ss

IRIS = ss.datasets.load("iris")
each_model = pytest.mark.parametrize("model", [ss.ConeNHSVM, ss.NHSVM])
each_kernel = pytest.mark.parametrize("kernel", ["linear", "radial"])


@each_model
def test_linear_planes_are_in_the_datas_units(model):
    y, X = blobs()
    fit = model(y, X := X * [1, 100, 0.01] + 7).fit()
    heights = fit.planes.iloc[0].to_numpy() + X @ fit.planes.iloc[1:].to_numpy()
    assert_allclose(fit.plane_values(X), heights)
    assert_allclose(fit.decision_function(X), heights[:, 0] - heights[:, 1])
    assert_array_equal(fit.predict(X), np.where(heights[:, 0] > heights[:, 1], 0, 1))


@each_kernel
def test_the_nearest_rule_is_the_papers_distance_to_each_plane(kernel):
    y, X = blobs(shift=1.0)
    fit = ss.ConeNHSVM(y, X).fit(kernel=kernel, rule="nearest")
    b, w, Z = fit.scaled_planes.values[0], fit.scaled_planes.values[1:], standardised(X)
    features, metric = (Z, np.eye(3)) if kernel == "linear" else (radial(Z, Z, 1 / 3),) * 2
    distances = np.abs(features @ w + b) / np.sqrt(np.diag(w.T @ metric @ w))
    assert_allclose(fit.decision_function(X), distances[:, 1] - distances[:, 0])
    assert_array_equal(fit.predict(X), distances.argmin(axis=1))


def test_the_worst_case_is_chebyshevs_bound_and_exceeds_eta():
    y, X = blobs(shift=1.0)
    fit = ss.ConeNHSVM(y, X).fit(eta={1: 0.4, 0: 0.1})
    assert fit.eta == (0.1, 0.4)
    for label, sign in [(0, 1), (1, -1)]:
        margins = sign * fit.decision_function(X[y == label])
        bound = 1 / (1 + margins.var() / margins.mean() ** 2)
        assert fit.worst_case_accuracy[label] == pytest.approx(bound)
        assert fit.eta[label] < bound <= np.mean(margins > 0)


def test_moments_are_the_classs_own_with_divisor_n():
    mean, covariance = ss.ConeNHSVM.from_formula("species ~ .", IRIS).moments("setosa")
    assert_series_equal(mean, IRIS.iloc[:50, :4].mean())
    assert_frame_equal(covariance, IRIS.iloc[:50, :4].cov(ddof=0))


@each_model
@each_kernel
def test_three_classes_vote_among_pairs_that_share_one_scaling(model, kernel):
    y, X = IRIS["species"], IRIS.iloc[:, :4]
    fit, Z = model(y, X).fit(kernel=kernel), standardised(X)
    votes = pd.DataFrame(0, y.index, fit.classes)
    for first, second in combinations(fit.classes, 2):
        rows = y.isin([first, second]).to_numpy()
        decision = model(y[rows], Z[rows], scale=False).fit(kernel=kernel).decision_function(Z)
        assert_allclose(fit.decision_function(X)[f"{first}/{second}"], decision, atol=1e-4)
        votes[first] += decision > 0
        votes[second] += decision < 0
    assert fit.predict(X).tolist() == fit.fittedvalues.tolist() == votes.idxmax(axis=1).tolist()


def test_kernel_planes_of_three_classes_give_the_plane_values():
    fit = ss.ConeNHSVM.from_formula("species ~ .", IRIS).fit(kernel="radial", landmarks=20)
    Z, planes = standardised(IRIS.iloc[:, :4]), fit.planes
    heights = planes.values[0] + radial(Z, Z[list(planes.index[1:])], 1 / 4) @ planes.values[1:]
    assert_allclose(fit.plane_values(IRIS), heights, atol=1e-10)


@pytest.mark.parametrize(
    "labels",
    [
        pd.Series(["no", "yes"]),
        pd.Series([-1, 1]),
        pd.Series([0.5, 1.5]),
        pd.Series([False, True]),
        pd.Series([3, 2**60 + 1], dtype="Int64"),
        pd.Series(pd.Categorical(["z", "a"], ["unused", "z", "a"], ordered=True)),
        pd.Series(pd.Categorical([7, 3], [7, 3])),
    ],
    ids=lambda labels: str(labels.dtype),
)
def test_labels_come_back_as_given_and_missing_where_a_row_is(labels):
    codes, X = blobs(shift=6.0)
    data = pd.DataFrame(X, range(100, 170), list("abc"))
    y = labels.iloc[codes].set_axis(data.index).rename("y")
    fit = ss.ConeNHSVM(y, data).fit(kernel="radial")
    assert fit.classes == labels.tolist()
    assert_series_equal(fit.predict(data[["c", "a", "b"]]), y)
    assert fit.predict(X).tolist() == y.tolist()
    assert fit.confusion.values.tolist() == [[40, 0], [0, 30]]

    data.iloc[1, 0] = np.nan
    for predicted in (fit.predict(data), fit.predict(data.to_numpy())):
        assert np.flatnonzero(pd.isna(predicted)).tolist() == [1]
        assert repr(predicted.tolist()[-1]) == repr(labels.tolist()[1])
    assert np.flatnonzero(fit.decision_function(data).isna()).tolist() == [1]


@each_kernel
def test_no_new_rows_give_no_predictions(kernel):
    fit = ss.ConeNHSVM.from_formula("species ~ .", IRIS).fit(kernel=kernel)
    assert len(fit.predict(IRIS[:0])) == 0


@each_model
@each_kernel
@pytest.mark.parametrize("seed", range(3))
def test_order_and_units_change_nothing(model, kernel, seed):
    rng, (y, X) = np.random.default_rng(seed), blobs(seed, shift=1.5)
    other = (X * 10.0 ** rng.integers(-6, 7, 3) + 5)[:, rng.permutation(3)]
    rows = rng.permutation(len(y))
    expected = model(y, X).fit(kernel=kernel).decision_function(X)
    flipped = model(1 - y[rows], other[rows]).fit(kernel=kernel)
    assert_allclose(-flipped.decision_function(other), expected, atol=1e-3)


@each_model
@each_kernel
@pytest.mark.parametrize("rule", ["sign", "nearest"])
def test_whole_weights_are_repeated_rows(model, kernel, rule):
    y, X = blobs(sizes=(20, 15, 4))
    weights = np.random.default_rng(0).integers(0, 4, len(y)) * (y < 2)
    weighted = model(y, X, weights=weights).fit(kernel=kernel, rule=rule)
    repeated = model(y.repeat(weights), X.repeat(weights, axis=0)).fit(kernel=kernel, rule=rule)
    assert weighted.classes == [0, 1]
    assert weighted.objective == pytest.approx(repeated.objective, rel=1e-6)
    assert_allclose(weighted.decision_function(X), repeated.decision_function(X), atol=1e-4)
    assert_array_equal(weighted.confusion, repeated.confusion)


@each_model
def test_a_fit_is_immutable_picklable_and_apart_from_the_callers_data(model):
    data = IRIS.copy()
    fit = model.from_formula("species ~ .", data).fit(kernel="radial")
    assert_frame_equal(data, IRIS)
    expected = fit.decision_function(IRIS)
    data.iloc[:, :4] = 0.0
    with pytest.raises(AttributeError):
        fit.rule = "nearest"
    assert_frame_equal(pickle.loads(pickle.dumps(fit)).decision_function(IRIS), expected)


def test_the_summary_counts_rows_and_keeps_labels_as_text():
    y, X = blobs(shift=6.0)
    X[0, 0] = np.nan
    summary = ss.ConeNHSVM(np.where(y, "<b>", "a_1"), X).fit().summary()
    assert "69 used, 1 dropped" in str(summary)
    assert ["a_1", "0", "39"] in [line.split() for line in str(summary).splitlines()]
    assert "<b>" not in summary.as_html()
    assert r"a\_1" in summary.as_latex()
