import pickle

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal
from statsmodels.stats.weightstats import DescrStatsW
from two_classes import blobs, task

import sparsesvr as ss


def held_out(model, y, X, folds, weights=None, **options):
    """Predictions from ordinary fits to the other folds."""
    predicted = np.empty_like(y)
    for test in (folds == fold for fold in set(folds)):
        counts = None if weights is None else weights[~test]
        predicted[test] = model(y[~test], X[~test], weights=counts).fit(**options).predict(X[test])
    return predicted


@pytest.mark.parametrize(
    ("model", "grid", "fixed"),
    [
        (ss.ConeNHSVM, {"eta": [0.05, 0.2], "theta": [1, 50]}, {}),
        (ss.ConeNHSVM, {"eta": [0.1, 0.2], "theta": 1, "gamma": [0.1, 1]}, {"kernel": "radial"}),
        (ss.ConeNHSVM, {"eta": 0.1, "theta": [1, 9]}, {"kernel": "radial", "rule": "nearest"}),
        (ss.NHSVM, {"c1": [1, 50], "c2": [0.1, 10]}, {}),
    ],
)
def test_each_error_is_that_of_separate_fits_to_the_folds(model, grid, fixed):
    y, X = blobs(sizes=(30, 20, 20), shift=1.0)
    folds = np.arange(70) % 3
    table = model(y, X).cross_validate(folds=folds, **grid, **fixed).table
    for row in table.to_dict("records"):
        error, _, _ = map(row.pop, ["error", "se", "status"])
        assert error == pytest.approx(np.mean(held_out(model, y, X, folds, **row, **fixed) != y))


@pytest.mark.parametrize(
    ("metric", "measure"),
    [("error", ss.metrics.accuracy), ("balanced", ss.metrics.balanced_accuracy)],
)
def test_the_score_honours_the_weights_and_the_metric(metric, measure):
    (y, X), folds = blobs(sizes=(60, 15), shift=1.0), np.arange(75) % 3
    weights = np.random.default_rng(0).integers(0, 4, 75)
    model = ss.ConeNHSVM(y, X, weights=weights)
    cv = model.cross_validate(eta=[(0.1, 0.2)], theta=1, folds=folds, metric=metric)
    predicted = held_out(ss.ConeNHSVM, y, X, folds, weights, eta=(0.1, 0.2))
    assert cv.table.loc[0, ["eta[0]", "eta[1]"]].tolist() == [0.1, 0.2]
    assert cv.table["error"][0] == pytest.approx(1 - measure(y, predicted, weights=weights))


def test_folds_are_stratified_and_fixed_by_the_seed_whatever_the_workers():
    model = ss.ConeNHSVM(*blobs(sizes=(60, 10), shift=1.0))
    cv = model.cross_validate(seed=1)
    assert pd.crosstab(model.y, cv.folds).values.tolist() == [[12] * 5, [2] * 5]
    assert_frame_equal(model.cross_validate(seed=1, n_jobs=2).table, cv.table, check_exact=True)
    assert not model.cross_validate(seed=2).folds.equals(cv.folds)


def test_the_rules_pick_the_least_error_and_the_smoothest_model_near_it():
    cv = pickle.loads(pickle.dumps(ss.ConeNHSVM(*task("ionosphere")).cross_validate()))
    table = cv.table.set_index(["theta", "eta"])
    best = table["error"].idxmin()
    differences, sizes = cv.fold_errors - cv.fold_errors.loc[cv.position()], cv.folds.value_counts()
    paired = DescrStatsW(differences.T, weights=sizes.sort_index())
    near = table.index[paired.mean <= paired.std / np.sqrt(5 - 1) + 1e-12]
    fit, smooth = cv.select("min"), cv.select("1se")
    assert (fit.theta, fit.eta[0]) == best
    assert (smooth.theta, smooth.eta[0]) == min(near, key=lambda at: (-at[0], at[1]))
    assert fit.planes.equals(cv.model.fit(eta=fit.eta, theta=fit.theta).planes)
    assert "5-fold cross-validation" in str(fit.summary())


def test_infeasible_eta_is_passed_over_and_reported():
    cv = ss.ConeNHSVM(*blobs(shift=1.0)).cross_validate(eta=[0.1, 0.95, 0.99], theta=1)
    assert cv.table["status"].tolist() == ["ok", "infeasible", "infeasible"]
    assert cv.table["error"].isna().tolist() == [False, True, True]
    assert cv.select().eta == (0.1, 0.1)
    assert "2 passed over" in repr(cv)


def test_eta_that_suits_every_fold_but_not_the_whole_is_passed_over():
    y, X = blobs(sizes=(10, 10), n_columns=12, shift=0.5)
    cv = ss.ConeNHSVM(y, X).cross_validate(eta=0.99, folds=2)
    assert set(cv.table["status"]) == {"ok"}
    with pytest.raises(ss.InfeasibleError, match="largest common eta"):
        cv.select()


def test_a_grid_with_no_feasible_eta_says_which_would_be():
    with pytest.raises(ss.InfeasibleError, match="largest common eta"):
        ss.ConeNHSVM(*blobs(shift=1.0)).select(eta=[0.95, 0.99])


@pytest.mark.parametrize("kernel", ["linear", "radial"])
@pytest.mark.parametrize("shift", [0.0, 0.3, 10.0])
def test_the_default_grid_suits_any_overlap(shift, kernel):
    assert ss.ConeNHSVM(*blobs(sizes=(80, 80), shift=shift)).select(kernel=kernel).converged


def test_the_default_radial_grid_learns_a_checkerboard():
    X, new = np.random.default_rng(0).uniform(0, 3, (2, 300, 2))
    y, truth = (np.floor(rows).sum(axis=1) % 2 for rows in (X, new))
    assert np.mean(ss.ConeNHSVM(y, X).select(kernel="radial").predict(new) == truth) > 0.85


@pytest.mark.parametrize(
    ("sizes", "options", "message"),
    [
        ((30, 1), {}, "Every row of class 1"),
        ((30, 30), {"gamma": [1, 2]}, "gamma is for"),
        ((30, 30), {"theta": []}, "theta is empty"),
        ((30, 30), {"eta": [0.2, 2]}, "eta must be above 0"),
        ((30, 30), {"metric": "brier"}, "metric must be one of"),
    ],
)
def test_a_search_that_cannot_run_is_refused(sizes, options, message):
    with pytest.raises(ValueError, match=message):
        ss.ConeNHSVM(*blobs(sizes=sizes)).select(**options)


def test_rbf_is_another_name_for_the_radial_kernel():
    model = ss.ConeNHSVM(*blobs())
    rbf, radial = (model.cross_validate(kernel=k, eta=0.2, theta=1) for k in ("rbf", "radial"))
    assert rbf.table.equals(radial.table)
    assert rbf.select().options["kernel"] == "radial"


@pytest.mark.parametrize("kind", ["collinear", "small"])
def test_the_soft_margin_grid_frees_a_direction_that_hardly_varies(kind):
    rng = np.random.default_rng(0)
    year = rng.uniform(2000, 2020, 1300)
    X = np.column_stack([year, year**2] if kind == "collinear" else [(year - 2010) ** 2 / 1e6])
    y = (year - 2010) ** 2 + 5 * rng.normal(size=1300) > 25
    fit = ss.NHSVM(y[:300], X[:300], scale=kind == "collinear").select()
    best = np.mean(((year - 2010) ** 2 > 25) != y)
    assert np.mean(fit.predict(X[300:]) != y[300:]) < best + 0.03


def test_a_ridge_that_is_still_too_strong_at_the_end_of_its_grid_warns():
    X = np.random.default_rng(0).normal(size=(200, 2))
    model = ss.NHSVM(X[:, 0] > 0.5, X / 3e5, scale=False)
    with pytest.warns(UserWarning, match="ends at c1=1e-08, .* smaller values of c1"):
        model.cross_validate()


def test_of_candidates_that_miss_as_many_rows_the_first_is_chosen():
    y = np.arange(30) % 2
    for rng in np.random.default_rng(0).spawn(30):
        X = rng.normal(size=(30, 6)) + np.outer(y, np.eye(6)[0])
        # These weights round each sum in a way that depends on where the missed rows are.
        cv = ss.NHSVM(y, X, weights=np.full(30, 1.1)).cross_validate(10)
        assert cv.position("min") == (30 * cv.table["error"]).round().argmin()
