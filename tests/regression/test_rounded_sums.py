"""Unpenalised columns that are collinear but for a tiny difference, which may be data or not."""

import numpy as np
import pandas as pd
import pytest

import sparsesvr as ss

ROUNDINGS = {
    "single precision": lambda column: column.astype("float32"),
    "six digits": lambda column: column.map("{:.6g}".format).astype(float),
}


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(10, 1, (200, 4)), columns=["a", "b", "c", "d"])
    return table.assign(total=table["a"] + table["b"], y=table["a"] + rng.standard_t(4, 200))


@pytest.mark.parametrize("family", [ss.SparseSVR, ss.SparseOLS])
@pytest.mark.parametrize("verb", ["fit", "select", "average"])
@pytest.mark.parametrize("rounding", ROUNDINGS)
def test_slopes_that_are_fitted_to_rounding_are_named(data, family, verb, rounding):
    rounded = data.apply(ROUNDINGS[rounding])
    model = family.from_formula("y ~ .", rounded, unpenalized=["a", "b", "c", "total"])
    with pytest.warns(UserWarning, match="unpenalised 'a', 'b', 'total' are almost exactly"):
        fit = getattr(model, verb)()
    assert abs(fit.params["total"]) > 10


@pytest.mark.parametrize("scale", [True, False])
def test_an_exact_sum_gets_modest_slopes_and_no_warning(data, scale):
    free = ["a", "b", "total"]
    fit = ss.SparseOLS.from_formula("y ~ .", data, unpenalized=free, scale=scale).fit()
    assert fit.params[free].abs().max() < 1


def test_a_tiny_difference_with_a_clear_effect_gets_no_warning(data):
    times = data.assign(start=1e6 * data["b"], end=1e6 * data["b"] + data["a"])
    model = ss.SparseSVR.from_formula("y ~ start + end", times, unpenalized=["start", "end"])
    assert model.fit().params["end"] == pytest.approx(1, abs=0.3)


def test_a_year_and_its_square_get_no_warning(data):
    years = data.assign(year=np.resize(np.arange(2000, 2020), 200))
    free = ["year", "I(year^2)"]
    fit = ss.SparseOLS.from_formula("y ~ a + year + I(year^2)", years, unpenalized=free).fit()
    assert fit.selected == ["a", *free]
