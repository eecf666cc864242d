import importlib
import inspect
import pickle
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import LinearRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_classifiers_train, parametrize_with_checks

import sparsesvr as ss
from sparsesvr.sklearn import (
    AveragingRegressor,
    ConeNHSVMClassifier,
    NHSVMClassifier,
    SparseSVRRegressor,
)


@pytest.fixture(scope="module")
def regression():
    """Three true variables, two of which are far below the mean coefficient."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(150, 6)) * [0.01, 1, 1, 1, 100, 1], columns=list("abcdef"))
    return X, X @ [300, 0, 2, 0, -0.02, 0] + rng.normal(size=150) / 2


@pytest.fixture(scope="module")
def iris():
    data = ss.datasets.load("iris")
    return data.iloc[:, :-1], data["species"]


def known_departures(_):
    return {"check_classifiers_train": "as in SVC, the vote need not pick the most probable class"}


# Many of the checks fit pure noise, of which an empty model is the right account.
@pytest.mark.filterwarnings("ignore::sparsesvr.EmptyModelWarning")
@parametrize_with_checks(
    [SparseSVRRegressor(), ConeNHSVMClassifier(), NHSVMClassifier()],
    expected_failed_checks=known_departures,
)
def test_estimator_passes_scikit_learns_check(estimator, check):
    check(estimator)


@pytest.mark.parametrize("classifier", [ConeNHSVMClassifier, NHSVMClassifier])
def test_the_probable_rule_passes_the_check_that_the_vote_cannot(classifier):
    check_classifiers_train(classifier.__name__, classifier(rule="probable"))


# The checks fit a few rows of noise or of an exact relation, with chains kept short.
@pytest.mark.filterwarnings("ignore::sparsesvr.ConvergenceWarning", "ignore:Rows repeat")
@parametrize_with_checks([AveragingRegressor(n_draws=40, n_chains=1)])
def test_the_average_passes_scikit_learns_check(estimator, check):
    check(estimator)


def test_the_average_predicts_and_selects_as_the_model_does(regression):
    X, y = regression
    estimator, band = (
        AveragingRegressor().fit(X, y),
        ss.SparseSVR(y, X).average().predict_interval(),
    )
    np.testing.assert_allclose(np.c_[estimator.predict(X), estimator.predict_interval(X)], band)
    selector = SelectFromModel(AveragingRegressor(), importance_getter="inclusion_", threshold=0.5)
    assert selector.fit(X, y).get_feature_names_out().tolist() == ["a", "c", "e"]


def test_plain_svr_has_e1071s_coefficients(tiny):
    fit = SparseSVRRegressor(penalty="none").fit(tiny[["dose.mg", "age"]], tiny["y"])
    assert [fit.intercept_, *fit.coef_] == pytest.approx([6.136168, 0.32, 1.4], abs=1e-5)
    assert fit.results_.selected == ["dose.mg", "age"]


@pytest.mark.parametrize(
    ("estimator", "model"),
    [
        (SparseSVRRegressor, ss.SparseSVR),
        (ConeNHSVMClassifier, ss.ConeNHSVM),
        (NHSVMClassifier, ss.NHSVM),
    ],
)
def test_defaults_are_the_models_own_or_left_to_it(estimator, model):
    theirs = inspect.signature(model).parameters | inspect.signature(model.fit).parameters
    for name, default in estimator().get_params().items():
        assert default in (None, "auto") or default == theirs[name].default


def test_select_tunes_as_the_model_does(regression):
    X, y = regression
    tuned = SparseSVRRegressor("select").fit(X, y)
    np.testing.assert_allclose(tuned.predict(X), ss.SparseSVR(y, X).select().predict())


@pytest.mark.parametrize("cost", [0.1, "select"])
def test_select_from_model_keeps_exactly_the_selected_variables(regression, cost):
    pipeline = make_pipeline(SelectFromModel(SparseSVRRegressor(cost)), LinearRegression())
    restored = pickle.loads(pickle.dumps(pipeline.fit(*regression)))
    assert restored[0].get_feature_names_out().tolist() == ["a", "c", "e"]


def test_scaled_coefficients_select_whatever_the_units(regression):
    X, y = regression
    selector = SelectFromModel(SparseSVRRegressor(0.1), importance_getter="scaled_coef_")
    assert selector.fit(X * 1e9, y).get_feature_names_out().tolist() == ["a", "c", "e"]


def test_the_penalty_keeps_its_name_and_l1_is_still_refused(regression):
    estimator = clone(SparseSVRRegressor().set_params(penalty="aal0"))
    assert repr(estimator) == "SparseSVRRegressor(penalty='aal0')"
    with pytest.raises(ValueError, match="penalty must be one of"):
        SparseSVRRegressor(penalty="l1").fit(*regression)


@pytest.mark.filterwarnings("ignore::sparsesvr.EmptyModelWarning")
def test_grid_search_prefers_a_cost_that_keeps_the_true_variables(regression):
    pipeline = make_pipeline(StandardScaler(), SparseSVRRegressor())
    search = GridSearchCV(pipeline, {"sparsesvrregressor__cost": [1e-4, 0.1]}, cv=3).fit(
        *regression
    )
    assert np.flatnonzero(search.best_estimator_[-1].coef_).tolist() == [0, 2, 4]


def test_grid_search_tunes_the_classifier(iris):
    grid = {"eta": [0.2, 0.5], "kernel": ["linear", "radial"]}
    assert GridSearchCV(ConeNHSVMClassifier(), grid, cv=3).fit(*iris).best_score_ > 0.9


def test_weights_go_by_position_and_logicals_are_one_column(regression):
    X, y = regression
    X, weights = X.assign(flag=X["c"] > 0), np.arange(150) % 3
    labelled = pd.Series(weights, index=np.arange(150)[::-1])
    fit = SparseSVRRegressor(penalty="none").fit(X, y, labelled)
    repeated = clone(fit).fit(X.loc[X.index.repeat(weights)], y.repeat(weights))
    np.testing.assert_allclose(fit.coef_, repeated.coef_, rtol=1e-5)
    assert fit.coef_.shape == (7,)


def test_decision_values_rise_with_the_second_class(iris):
    X, y = (part[50:] for part in iris)
    assert roc_auc_score(y, ConeNHSVMClassifier().fit(X, y).decision_function(X)) > 0.99


def test_auto_lowers_eta_only_where_it_must_and_a_number_is_never_lowered(iris):
    assert ConeNHSVMClassifier().fit(*iris).eta_ == (0.3,) * 3
    # The means are 1 apart and each variance is 4, so kappa is 1 / 4 and the most eta 1 / 17.
    X, y = [[-2], [2], [-1], [3]], [0, 0, 1, 1]
    assert ConeNHSVMClassifier().fit(X, y).eta_ == pytest.approx([1 / 34] * 2, rel=1e-3)
    with pytest.raises(ss.InfeasibleError):
        ConeNHSVMClassifier(0.3).fit(X, y)


def test_select_tunes_the_classifier_as_the_model_does(iris):
    X, y = iris
    tuned = ConeNHSVMClassifier("select", theta=10.0).fit(X, y).results_
    assert (tuned.eta, tuned.theta) == (ss.ConeNHSVM(y, X).select(theta=10.0).eta, 10.0)
    with pytest.raises(ValueError, match="takes no solver"):
        ConeNHSVMClassifier("select", solver="dnpc-plain").fit(X, y)


def test_without_scikit_learn_the_import_says_how_to_install_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.base", None)
    monkeypatch.delitem(sys.modules, "sparsesvr.sklearn")
    with pytest.raises(ImportError, match=r"needs scikit-learn 1\.6 or later.*conda install"):
        importlib.import_module("sparsesvr.sklearn")


def test_bagging_still_votes_where_a_class_is_too_small_for_probabilities():
    from sklearn.ensemble import BaggingClassifier

    X, y = np.append(np.arange(20.0), [40, 41])[:, None], np.arange(22) >= 20
    bagged = BaggingClassifier(ConeNHSVMClassifier(), 2, bootstrap=False, random_state=0).fit(X, y)
    with pytest.warns(UserWarning, match="predicted class has probability 1"):
        assert bagged.predict([[0], [45]]).tolist() == [False, True]
