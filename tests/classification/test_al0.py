import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from two_classes import clarabel, standardised, task

import sparsesvr as ss


def sparse(seed=0, n=300, p=30):
    """Only the first three columns tell the classes apart."""
    X, y = np.random.default_rng(seed).normal(size=(n, p)), np.arange(n) % 2
    X[:, :3] += 1.2 * y[:, None]
    return y, pd.DataFrame(X).add_prefix("v")


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("model", "options"), [(ss.ConeNHSVM, {"theta": 30}), (ss.NHSVM, {"c1": 10, "c2": 10})]
)
def test_the_true_variables_are_selected_and_are_all_that_predicting_needs(model, options, seed):
    y, X = sparse(seed)
    fit = model(y, X).fit(penalty="al0", **options)
    assert fit.selected == list(fit.params[1:][fit.params != 0].index)
    assert fit.selected[:3] == ["v0", "v1", "v2"]
    assert len(fit.selected) <= 4
    assert fit.predict(X[fit.selected]).equals(fit.predict(X))
    assert fit.predict_proba(
        X.assign(**dict.fromkeys(X.columns.difference(fit.selected), np.nan))
    ).equals(fit.predict_proba(X))


@pytest.mark.parametrize("name", ["wdbc", "ionosphere"])
@pytest.mark.parametrize("share", [0.3, 0.9, 0.999])
def test_the_planes_are_the_cone_models_on_the_selected_columns_and_keep_eta(name, share):
    y, X = task(name)
    model = ss.ConeNHSVM(y, X)
    fit = model.fit(penalty="al0", theta=30, eta=(eta := share * model.max_eta()))
    expected = clarabel(y, standardised(X[fit.selected]), (eta, eta), 30)
    assert len(fit.selected) < X.shape[1] or share == 0.999
    assert fit.objective == pytest.approx(expected.objective, rel=1e-4)
    assert fit.worst_case_accuracy.min() > eta


def test_theta_thins_the_variables_and_eta_sets_their_floor():
    model = ss.ConeNHSVM(*task("wdbc"))
    sizes = [
        [len(model.fit(penalty="al0", theta=theta, eta=eta).selected) for theta in (0.1, 10, 1e4)]
        for eta in (0.3, 0.75)
    ]
    assert np.all(np.diff(sizes, axis=1) < 0)
    assert sizes[0][-1] == 1 < sizes[1][-1]
    with pytest.raises(ss.InfeasibleError, match="largest common eta"):
        model.fit(penalty="al0", eta=0.8)


def test_selection_ignores_units_and_order_and_counts_weights_as_rows():
    (y, X), weights = sparse(n=120), np.arange(120) % 3
    fit = ss.ConeNHSVM(y, X, weights=weights).fit(penalty="al0")
    other = (X * 10.0 ** (np.arange(30) % 9 - 4) + 3).iloc[:, ::-1].loc[X.index.repeat(weights)]
    assert ss.ConeNHSVM(y.repeat(weights), other).fit(penalty="al0").selected[::-1] == fit.selected


@pytest.mark.parametrize(("n", "p"), [(300, 12), (100, 110)])
def test_tuning_finds_the_true_variables_and_counts_them(n, p):
    (y, X), (actual, new) = sparse(0, n, p), sparse(1, 2000, p)
    cv = ss.ConeNHSVM(y, X).cross_validate(3, penalty="al0", theta=[3, 30])
    fit = cv.select()
    assert {"v0", "v1", "v2"} <= set(fit.selected)
    assert cv.table["n_selected"][cv.position()] == len(fit.selected) < 15
    assert np.mean(fit.predict(new) == actual) > 0.78
    assert "extension of the two papers" in str(fit.summary())


def test_each_pair_of_classes_has_its_own_variables_and_equation():
    y, X = np.arange(300) % 3, sparse()[1].iloc[:, 3:13]
    X = X.assign(v3=X["v3"] + 4 * (y == 1), v4=X["v4"] + 4 * (y == 2))
    fit = ss.ConeNHSVM(y, X).fit(penalty="al0", theta=30)
    assert fit.selected == ["v3", "v4"]
    assert_array_equal(fit.params.loc[fit.selected, ["0/1", "0/2"]] != 0, np.eye(2))
    assert_allclose(
        fit.params.values[0] + X.values @ fit.params.values[1:], fit.decision_function()
    )


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_class_weights_are_advised_only_where_there_are_none(class_weight):
    model = ss.NHSVM(np.arange(300) % 3 == 0, sparse()[1])
    with pytest.warns(ss.EmptyModelWarning) as said:
        model.fit(penalty="al0", c1=1e6, class_weight=class_weight)
    assert ("class_weight" in str(said[0].message)) == (class_weight is None)


def test_a_soft_margin_that_keeps_nothing_warns_and_predicts_the_larger_class():
    with pytest.warns(ss.EmptyModelWarning):
        fit = ss.NHSVM(np.arange(300) % 3 == 0, sparse()[1]).fit(penalty="al0", c1=1e4)
    assert (fit.selected, fit.predict().any()) == ([], False)
    assert_allclose(fit.predict_proba()[True], 1 / 3, atol=0.01)
    assert "Selected:" in str(fit.summary())


def test_a_kernel_fit_has_no_params():
    assert not hasattr(ss.ConeNHSVM(*sparse(n=30)).fit(kernel="radial"), "params")


@pytest.mark.parametrize("n", [100, 1000])
def test_the_default_charges_run_from_a_few_variables_to_many_for_any_number_of_rows(n):
    sizes = ss.ConeNHSVM(*sparse(n=n)).cross_validate(2, penalty="al0", eta=0.3).table["n_selected"]
    assert sizes.iloc[0] <= 3 < sizes.iloc[-1]


def test_an_eta_that_only_the_folds_can_meet_is_not_chosen():
    model = ss.ConeNHSVM(*sparse(n=24, p=14))
    cv = model.cross_validate(penalty="al0", theta=1, eta=[0.1, 1.001 * model.max_eta()])
    assert cv.fold_errors.notna().all(axis=None)
    assert (cv.table["status"][1], np.isnan(cv.table["error"][1])) == ("infeasible", True)
