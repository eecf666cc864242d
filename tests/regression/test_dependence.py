"""Rows that depend on their neighbours draw a warning, and an order that means nothing does not."""

import numpy as np
import pytest
from scipy.signal import lfilter

import sparsesvr as ss

NEIGHBOURS = "residuals of neighbouring rows are correlated"


def series(seed, n=300, of_columns=0.9, of_errors=0.9):
    """Five AR(1) columns of variance 1, and a response to the first two."""
    rng = np.random.default_rng(seed)
    X, e = (
        lfilter([np.sqrt(1 - rho**2)], [1, -rho], rng.normal(size=(n, k)), axis=0)
        for rho, k in [(of_columns, 5), (of_errors, 1)]
    )
    return X[:, 0] + X[:, 1] + e[:, 0], X


@pytest.mark.parametrize("family", [ss.SparseSVR, ss.SparseOLS])
@pytest.mark.parametrize("verb", ["select", "average"])
def test_a_time_series_draws_a_warning_that_names_the_variables(family, verb):
    y, X = series(0)
    with pytest.warns(UserWarning, match=rf"{NEIGHBOURS} \(0\.[7-9]\d\).*'x1'; 'x2'"):
        getattr(family(y, X), verb)()


def test_an_outlier_and_rows_of_no_weight_do_not_hide_it():
    y, X = series(1)
    y[7] = 1e6
    y, X, weights = y.repeat(2), X.repeat(2, axis=0), np.tile([1, 0], len(y))
    y[weights == 0] = np.random.default_rng(1).normal(size=300)
    with pytest.warns(UserWarning, match=NEIGHBOURS):
        ss.SparseSVR(y, X, weights=weights).select()


@pytest.mark.parametrize("seed", range(3))
def test_each_remedy_ends_the_warning(seed):
    y, X = series(seed)
    differenced = ss.SparseSVR(np.diff(y), np.diff(X, axis=0))
    lagged = ss.SparseSVR(y[1:], np.column_stack([X[1:], X[:-1], y[:-1]]))
    for model in (differenced, lagged):
        assert model.select().selected[:2] == ["x1", "x2"]


@pytest.mark.parametrize("independent", ["of_columns", "of_errors"])
def test_dependence_on_one_side_alone_leaves_a_slope_its_variance(independent):
    y, X = series(2, **{independent: 0})
    assert ss.SparseSVR(y, X).select().selected[:2] == ["x1", "x2"]


@pytest.mark.parametrize("seed", range(3))
def test_sorting_independent_rows_draws_no_warning(seed):
    y, X = series(seed, of_columns=0, of_errors=0)
    X[:, 2] = X[:, 2] > 0
    y += 2 * X[:, 2]
    for keys in ([y], [-y], [X[:, 0]], [y, X[:, 2]], [X[:, 0], X[:, 2]]):
        rows = np.lexsort(keys)
        assert ss.SparseSVR(y[rows], X[rows]).select().selected[:3] == ["x1", "x2", "x3"]


@pytest.mark.parametrize("mean", [0.2, 1, 3])
def test_counts_in_the_order_of_a_predictor_draw_no_warning(mean):
    rng = np.random.default_rng(4)
    X = np.column_stack([np.linspace(0.1, 1, 1000), rng.normal(size=1000)])
    assert "x1" in ss.SparseOLS(rng.poisson(mean * X[:, 0]), X).select().selected


def test_an_exact_fit_to_smooth_columns_draws_no_warning():
    _, X = series(3)
    assert ss.SparseSVR(X[:, 0] - X[:, 1], X).select().selected == ["x1", "x2"]


@pytest.mark.parametrize(
    "choose",
    [
        lambda model: model.select(penalty="aal0", c=1, n_grid=5),
        lambda model: model.fit_path(n_grid=8).select(),
        lambda model: model.cross_validate(3, n_grid=8).select(),
    ],
)
def test_every_way_to_choose_a_fit_warns_once(choose):
    with pytest.warns(UserWarning, match=NEIGHBOURS) as caught:
        choose(ss.SparseSVR(*series(0)))
    assert len(caught) == 1


@pytest.mark.parametrize("family", [ss.SparseSVR, ss.SparseOLS])
def test_unrelated_random_walks_look_stable_and_draw_the_warning(family):
    walks = np.random.default_rng(0).normal(size=(150, 11)).cumsum(axis=0)
    model = family(walks[:, 0], walks[:, 1:], weights=np.arange(150) % 7 > 0)
    with pytest.warns(UserWarning, match=NEIGHBOURS):
        assert model.stability(10).max() == 1


@pytest.mark.parametrize("independent", ["of_columns", "of_errors"])
def test_stability_is_silent_about_dependence_on_one_side_alone(independent):
    y, X = series(2, **{independent: 0})
    assert ss.SparseSVR(y, X * 1e-170, scale=False).stability(10).iloc[:2].min() == 1


@pytest.mark.parametrize("slope", [-2, 2])
def test_a_trend_does_not_pass_for_a_sorted_response(slope):
    y, X = series(0)
    time = np.arange(len(y))
    with pytest.warns(UserWarning, match=NEIGHBOURS):
        ss.SparseSVR(y + slope * time, np.column_stack([X, time])).select()
