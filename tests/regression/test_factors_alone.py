"""With no column to scale, e1071 leaves the response in its units, and they must not mislead."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import sparsesvr as ss

RAW = "the response is not standardised"
RIDGE_FITS = [
    lambda y, X, **options: ss.KernelSVR(y, X).fit(**options),
    lambda y, X, **options: ss.SparseSVR(y, X).fit(penalty="none", **options),
    lambda y, X, **options: ss.SparseSVR(y, X).fit(penalty="aal0", **options),
]


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"g": rng.choice(list("uvw"), 200), "h": rng.random(200) < 0.5})
    return 1.5 * (X["g"] == "v") + X["h"] + 0.5 * rng.normal(size=200), X


def excess(fit, y, X):
    """The residuals' variance over that of the cell means, which is the least there can be."""
    return fit.resid.var() / (y - y.groupby([X["g"], X["h"]]).transform("mean")).var()


@pytest.mark.parametrize("unit", [1, 1e3, 1e7])
@pytest.mark.parametrize("kernel", ["radial", "linear", "polynomial"])
def test_kernel_tuning_reaches_the_costs_that_large_units_need(data, unit, kernel):
    y, X = unit * data[0], data[1]
    fit = ss.KernelSVR(y, X).select(kernel=kernel)
    assert excess(fit, y, X) < 1.1
    assert fit.tube == 0.1


def test_a_large_effect_of_a_minority_counts_though_the_mad_misses_it(data):
    y, X = data
    y = y + 1e4 * ((X["g"] == "u") & X["h"])
    assert ss.KernelSVR(y, X).select().resid.std() < 1


@pytest.mark.parametrize("n_rows", [4, 9])
def test_so_does_that_of_a_level_too_rare_for_any_quantile(data, n_rows):
    y, X = data
    rare = y.index < n_rows
    fit = ss.KernelSVR(y + 1e4 * rare, X.assign(g=X["g"].mask(rare, "z"))).select()
    assert fit.resid.std() < 1


@pytest.mark.parametrize("kernel", ["radial", "linear"])
def test_tuning_reaches_them_too_if_numbers_are_left_unscaled(kernel):
    x, noise = np.random.default_rng(0).normal(size=(2, 200))
    fit = ss.KernelSVR(1e5 * x + 1e4 * noise, x[:, None], scale=False).select(kernel=kernel)
    assert fit.resid.std() < 1.2e4


def test_a_kernel_of_large_values_needs_no_higher_costs():
    x, noise = np.random.default_rng(0).normal(size=(2, 60))
    cv = ss.KernelSVR(1e3 * x + 100 * noise, 100 * x[:, None], scale=False).cross_validate(
        kernel="linear"
    )
    assert cv.table["cost"].max() == 64
    assert cv.table["error"].min() < 100


@pytest.mark.filterwarnings("ignore:weights count rows")
def test_nor_do_large_counts(data):
    y, X = 1e3 * data[0], data[1]
    with pytest.warns(UserWarning, match="frequency table"):
        cv = ss.KernelSVR(y, X, weights=np.full(len(y), 1000)).cross_validate()
    assert cv.table["cost"].max() == 64
    assert excess(cv.select("min"), y, X) < 1.1


def test_a_constant_column_is_no_large_value(data):
    y, X = 1e5 * data[0], data[1]
    assert excess(ss.KernelSVR(y, X.assign(year=2024.0)).select(kernel="linear"), y, X) < 1.1


def test_a_row_of_no_weight_may_be_outside_the_kernels_domain():
    X = np.random.default_rng(0).random((60, 1))
    y, X[0] = np.sqrt(X[:, 0]) * 10, -1
    model = ss.KernelSVR(y, X, weights=np.arange(60) > 0, scale=False)
    fit = model.select(kernel=lambda A, B: np.sqrt(A) @ np.sqrt(B).T)
    assert_allclose(fit.predict(X[1:]), y[1:], atol=0.11)


def test_an_outlier_changes_neither_the_grid_nor_the_fit_of_the_other_rows(data):
    y, X = data
    spoilt = ss.KernelSVR(y.mask(y.index == 0, 99_999), X)
    assert spoilt.cross_validate().table["cost"].max() == 64
    assert_allclose(spoilt.fit().fittedvalues, ss.KernelSVR(y, X).fit().fittedvalues, atol=0.1)


@pytest.mark.parametrize("fit", RIDGE_FITS)
@pytest.mark.parametrize(("unit", "cause"), [(0.1, "epsilon=0.1"), (1e5, "cost=1 ")])
def test_unsuitable_units_draw_a_warning_whose_remedy_works(data, fit, unit, cause):
    y, X = unit * data[0], data[1]
    with pytest.warns(UserWarning, match=f"{RAW}.*{cause}"):
        fit(y, X)
    assert excess(fit(y, X, response_scale="mad"), y, X) < 1.1


@pytest.mark.parametrize("fit", [*RIDGE_FITS, lambda y, X, **more: ss.SparseSVR(y, X).fit(**more)])
def test_a_tube_wider_than_the_noise_of_proportions_draws_it_too(fit):
    X = pd.DataFrame({"g": np.repeat(["a", "b"], 150)})
    means = np.repeat([0.3, 0.6], 150)
    y = means + np.random.default_rng(0).normal(0, 0.01, 300)
    with pytest.warns(UserWarning, match=f"{RAW}.*wide tube"):
        fit(y, X)
    assert_allclose(fit(y, X, response_scale="mad").fittedvalues, means, atol=0.02)


@pytest.mark.parametrize("fit", RIDGE_FITS)
def test_a_rare_levels_effect_does_not_make_the_tube_narrow(fit):
    X = pd.DataFrame({"g": ["z"] * 3 + ["a", "b"] * 100})
    y = X["g"].map({"a": 0.1, "b": 0, "z": 2}) + np.random.default_rng(0).normal(0, 0.02, 203)
    with pytest.warns(UserWarning, match=f"{RAW}.*wide tube"):
        fit(y, X)


def found_effect(n, effect, noise):
    """The share of the true difference between two groups that a plain fit finds."""
    treated = np.arange(n) % 2 == 0
    y = np.random.default_rng(0).normal(effect * treated, noise)
    fit = ss.SparseSVR(y, pd.DataFrame({"treated": treated})).fit(penalty="none")
    return np.ptp(fit.fittedvalues) / effect


@pytest.mark.parametrize(("n", "effect", "noise"), [(200, 75, 15), (8, 16, 1)])
def test_everyday_units_draw_it_once_the_cost_shrinks_an_effect(n, effect, noise):
    with pytest.warns(UserWarning, match=f"{RAW}.*cost=1 "):
        assert found_effect(n, effect, noise) < 0.9


@pytest.mark.parametrize(
    ("n", "effect", "noise"), [(200, 0.6, 0.15), (200, 1.5, 0.02), (200, 20, 3), (20, 5, 0.4)]
)
def test_everyday_units_that_leave_an_effect_whole_do_not(n, effect, noise):
    assert found_effect(n, effect, noise) == pytest.approx(1, abs=0.15)


def test_fits_that_the_units_do_not_harm_draw_no_warning(data):
    y, X = 1e5 * data[0], data[1]
    numeric = X.assign(h=X["h"].astype(float))
    fits = [ss.SparseSVR(y, X).fit(), ss.SparseOLS(y, X).fit(penalty="none")]
    fits += [fit(y, X, cost=1e5) for fit in RIDGE_FITS] + [fit(y, numeric) for fit in RIDGE_FITS]
    assert max(excess(fit, y, X) for fit in fits) < 1.1
