import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import AdaBoostClassifier
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, roc_auc_score
from two_classes import blobs, task

import sparsesvr as ss
from sparsesvr.sklearn import ConeNHSVMClassifier, NHSVMClassifier

each = pytest.mark.parametrize("classifier", [ConeNHSVMClassifier, NHSVMClassifier])


@each
@pytest.mark.parametrize("name", ["wdbc", "ionosphere"])
def test_boosting_and_scikit_learns_calibration_work(classifier, name):
    y, X = task(name)
    boosted = AdaBoostClassifier(classifier(), n_estimators=15).fit(X[::2], y[::2])
    calibrated = CalibratedClassifierCV(classifier()).fit(X[::2], y[::2])
    assert len(boosted.estimators_) > 1
    assert boosted.score(X[1::2], y[1::2]) > 0.8
    assert brier_score_loss(y[1::2] == 2, calibrated.predict_proba(X[1::2])[:, 1]) < 0.15


@each
def test_multiclass_scores_rank_rows_and_agree_with_the_vote(classifier):
    rng, y = np.random.default_rng(0), np.arange(2400) % 4
    X = rng.normal(size=(2400, 4)) + 1.5 * np.eye(4)[y]
    fit, peer = (each.fit(X[:400], y[:400]) for each in (classifier(), LogisticRegression()))
    scores, actual = fit.decision_function(X[400:]), np.eye(4)[y[400:]]
    assert_array_equal(scores.argmax(axis=1), fit.predict(X[400:]))
    assert roc_auc_score(actual, scores) > roc_auc_score(actual, peer.predict_proba(X[400:])) - 0.01


@each
def test_the_coefficients_give_the_decision_values(classifier):
    y, X = blobs(shift=1.0)
    fit = classifier(class_weight={1: 3}).fit(X, y)
    assert_allclose((X @ fit.coef_.T + fit.intercept_)[:, 0], fit.decision_function(X))
    assert classifier().fit(*blobs(sizes=(9,) * 4)[::-1]).coef_.shape == (6, 3)
    assert not hasattr(classifier(kernel="rbf").fit(X, y), "coef_")


def test_select_from_model_keeps_the_selected_variables():
    y, X = task("wdbc")
    selector = SelectFromModel(ConeNHSVMClassifier(penalty="al0", theta=10)).fit(X, y)
    expected = ss.ConeNHSVM(y, X).fit(penalty="al0", theta=10).selected
    assert selector.get_feature_names_out().tolist() == expected


def test_the_soft_margin_tunes_as_the_model_does():
    y, X = blobs(shift=1.0)
    tuned = NHSVMClassifier(c2="select", metric="auc").fit(X, y)
    assert_allclose(tuned.predict_proba(X), ss.NHSVM(y, X).select(metric="auc").predict_proba(X))
    with pytest.warns(ss.UnusedOptionWarning, match="metric has no effect"):
        NHSVMClassifier(metric="auc").fit(X, y)
