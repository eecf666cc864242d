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


@pytest.mark.parametrize("unit", [0.01, 1e5])
@pytest.mark.parametrize("coded", [False, True])
def test_a_tuned_kernel_fit_is_the_same_in_any_units(data, unit, coded):
    y, X = data
    given = pd.get_dummies(X).astype(float) if coded else X
    plain, other = (ss.KernelSVR(k * y, given, scale=not coded).select() for k in (1, unit))
    assert excess(other, unit * y, X) < 1.1
    assert_allclose(other.fittedvalues / unit, plain.fittedvalues, atol=1e-4)
    assert_allclose(other.model.fit(**other.options).fittedvalues, other.fittedvalues)


@pytest.mark.parametrize("options", [{"cost": [1e4, 1e5]}, {"epsilon": 10}])
def test_a_given_cost_or_tube_is_in_the_units_of_e1071(data, options):
    y, X = data
    fit = ss.KernelSVR(100 * y, X).select(**options)
    assert fit.tube == options.get("epsilon", 0.1)


@pytest.mark.parametrize("fit", RIDGE_FITS)
@pytest.mark.parametrize(("unit", "cause"), [(0.1, "epsilon=0.1"), (1e5, "cost=1 ")])
def test_unsuitable_units_draw_a_warning_whose_remedy_works(data, fit, unit, cause):
    y, X = unit * data[0], data[1]
    with pytest.warns(UserWarning, match=f"{RAW}.*{cause}"):
        fit(y, X)
    assert excess(fit(y, X, response_scale="mad"), y, X) < 1.1


def test_fits_that_the_units_do_not_harm_draw_no_warning(data):
    y, X = 1e5 * data[0], data[1]
    numeric = X.assign(h=X["h"].astype(float))
    fits = [ss.SparseSVR(y, X).fit(), ss.SparseOLS(y, X).fit(penalty="none")]
    fits += [fit(y, X, cost=1e5) for fit in RIDGE_FITS] + [fit(y, numeric) for fit in RIDGE_FITS]
    assert max(excess(fit, y, X) for fit in fits) < 1.1
