"""Whatever is reported under whole weights is what repeating the rows gives."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import sparsesvr as ss

pytestmark = pytest.mark.filterwarnings("ignore:.*(Rows repeat|copies)")
DRAW = ss.datasets.simulate("I", n=60, p=4, noise="t2", seed=0)
FOLDS = np.arange(60) % 3
# They lean on the response, so that a figure which ignores them is far off.
COUNTS = np.where(DRAW.y > 0.5, 4, 1) * (np.arange(60) % 10 > 0)
ROWS = np.arange(60).repeat(COUNTS)


def training_error(fit):
    """The figures on the summary's line."""
    [line] = [line for line in str(fit.summary()).splitlines() if "Training error:" in line]
    return [float(word.strip(",;")) for word in line.split() if word[-1] != ":" and word[0] < "A"]


def scores(tuned):
    return tuned.table.select_dtypes("number")


OF_REGRESSION = {
    "training error": lambda model, _: training_error(model.fit()),
    "objective": lambda model, _: model.fit(response_scale="mad").objective,
    "start": lambda model, _: model.fit(start="ols").history["objective"],
    "path": lambda model, _: scores(model.fit_path(n_grid=6)),
    "absolute error": lambda model, folds: scores(model.cross_validate(folds, n_grid=3)),
    "squared error": lambda model, folds: scores(
        model.cross_validate(folds, loss="squared", n_grid=3)
    ),
    "selection": lambda model, _: model.select().params,
    "intervals": lambda model, _: model.average().predict_interval(DRAW.X),
}
OF_CLASSIFIER = {
    "worst case": lambda model, _: model.fit().worst_case_accuracy,
    "moments": lambda model, _: np.vstack(model.moments(True)),
    "confusion": lambda model, _: model.fit().confusion,
    "selection": lambda model, _: model.fit(penalty="al0").params,
    "error": lambda model, folds: model.cross_validate(folds).fold_errors,
    "balanced": lambda model, folds: model.cross_validate(folds, metric="balanced").fold_errors,
}


def assert_as_repeated(report, family, y):
    weighted = report(family(y, DRAW.X, weights=COUNTS), FOLDS)
    repeated = report(family(y.to_numpy()[ROWS], DRAW.X.iloc[ROWS]), FOLDS[ROWS])
    assert_allclose(weighted, repeated, rtol=1e-4, atol=1e-6)


@pytest.mark.parametrize("family", [ss.SparseSVR, ss.SparseOLS])
@pytest.mark.parametrize("report", OF_REGRESSION.values(), ids=OF_REGRESSION)
def test_of_a_regression(report, family):
    assert_as_repeated(report, family, DRAW.y)


@pytest.mark.parametrize("family", [ss.NHSVM, ss.ConeNHSVM])
@pytest.mark.parametrize("report", OF_CLASSIFIER.values(), ids=OF_CLASSIFIER)
def test_of_a_classifier(report, family):
    assert_as_repeated(report, family, DRAW.y > 0)


def test_of_far_rows_when_one_row_counts_as_many():
    rng = np.random.default_rng(0)
    X, counts = rng.normal(size=(100, 2)), np.append(60, np.ones(99, dtype=int))
    y, rows = X @ [2, -1] + rng.normal(size=100), np.arange(100).repeat(counts)
    weighted, repeated = ss.SparseSVR(y, X, weights=counts), ss.SparseSVR(y[rows], X[rows])
    distances = (model.fit().outliers()["distance"] for model in (weighted, repeated))
    assert_allclose(next(distances)[rows], next(distances))


def test_weights_that_sum_to_two_but_for_rounding_are_enough():
    weights = np.full(20, 0.1) * (1 - 1e-15)
    assert len(ss.SparseOLS(DRAW.y[:20], DRAW.X[:20], weights=weights).y) == 20
    with pytest.raises(ValueError, match="sum to 2e-12"):
        ss.SparseOLS(DRAW.y[:20], DRAW.X[:20], weights=1e-12 * weights)


@pytest.mark.parametrize("family", [ss.SparseSVR, ss.KernelSVR])
def test_the_rows_inside_a_raw_responses_tube_are_counted(family):
    X, y = {"g": list("aaaabbbbb")}, [0, 0, 1, -1, 0.5, 0.5, 1.5, -0.5, 9]
    with pytest.warns(UserWarning, match="wide tube"):
        family(y, X, weights=[50, 50, 1, 1] * 2 + [0]).fit()


@pytest.mark.filterwarnings("ignore:weights count rows")
def test_so_are_those_inside_a_tube_that_hides_an_effect():
    rng = np.random.default_rng(0)
    X, counts = rng.normal(size=(60, 3)), np.repeat([1, 20], [12, 48])
    y = X @ [5, 0.15, 0] + 0.02 * rng.normal(size=60) + np.resize([3, -3], 60) * (counts == 1)
    for model in (
        ss.SparseSVR(y, X, weights=counts),
        ss.SparseSVR(y.repeat(counts), X.repeat(counts, 0)),
    ):
        with pytest.warns(UserWarning, match="inside the tube"):
            model.fit_path(cost=[0.01, 0.02], epsilon=0.2).select()
