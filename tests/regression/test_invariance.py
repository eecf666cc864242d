"""What must not matter: the order of rows and columns, units, and weights against repeats."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import sparsesvr as ss

FITS = {
    "al0": lambda y, X, **given: ss.SparseSVR(y, X, **given).fit(tol=1e-8, max_iter=5000),
    "aal0": lambda y, X, **given: ss.SparseSVR(y, X, **given).fit(penalty="aal0", tol=1e-8),
    "plain": lambda y, X, **given: ss.SparseSVR(y, X, **given).fit(penalty="none"),
    "ols": lambda y, X, **given: ss.SparseOLS(y, X, **given).fit(lam=0.3, tol=1e-8),
    "select": lambda y, X, **given: ss.SparseSVR(y, X, **given).select(),
}


def for_every_fit(test):
    seeded = settings(max_examples=5)(given(seed=st.integers(0, 2**32))(test))
    return pytest.mark.parametrize("fit", FITS.values(), ids=FITS)(seeded)


def draw(seed):
    drawn = ss.datasets.simulate("I", n=60, p=8, rho=0.3, noise="t2", seed=seed)
    return drawn.y + 3 * drawn.X["x1"], drawn.X, np.random.default_rng(seed)


def assert_same(actual, expected):
    assert set(actual.selected) == set(expected.selected) != set()
    assert_allclose(actual.params[expected.params.index], expected.params, atol=1e-5)


@for_every_fit
def test_order_of_rows_and_columns(fit, seed):
    y, X, rng = draw(seed)
    rows = rng.permutation(60)
    assert_same(fit(y.iloc[rows], X.iloc[rows, rng.permutation(8)]), fit(y, X))


@for_every_fit
def test_units_of_predictors_and_response(fit, seed):
    y, X, rng = draw(seed)
    factor = rng.choice([-1, 1], 8) * 10 ** rng.uniform(-9, 9, 8)
    converted = (X + rng.normal(0, 1000, 8)) * factor
    original, other = fit(y, X), fit(1e7 * (y + 50), converted)
    assert other.selected == original.selected
    assert_allclose(other.predict(converted) / 1e7 - 50, original.fittedvalues, atol=1e-5)


@pytest.mark.filterwarnings("ignore:Rows repeat", "ignore:weights count rows")
@for_every_fit
def test_whole_weights_are_repeated_rows(fit, seed):
    y, X, rng = draw(seed)
    counts = rng.integers(0, 4, 60)
    rows = np.repeat(np.arange(60), counts)
    weighted, repeated = fit(y, X, weights=counts), fit(y.iloc[rows], X.iloc[rows])
    assert_same(weighted, repeated)
    assert_allclose(weighted.scaled_params, repeated.scaled_params, atol=1e-5)
