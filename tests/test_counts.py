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
