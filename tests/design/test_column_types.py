"""However a column is stored, it gives the result of the same values as plain floats or text."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import sparsesvr as ss


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(120, 2)).round(3), columns=["a", "b"])
    table["g"] = np.tile(["p", "q", "r"], 40)
    table["y"] = table["a"] + table["a"] ** 2 + table["b"] + 0.3 * rng.normal(size=120)
    return table.assign(z=1.0 * (table["y"] > 1))


def through_arrow(values):
    """Unlike pandas' own conversion, this leaves a NaN apart from a null."""
    return pd.arrays.ArrowExtensionArray(pa.array(values))


@pytest.mark.parametrize("term", ["poly(a, 2)", "ns(a, 3)"])
@pytest.mark.parametrize("kind", [float, lambda number: Decimal(str(number))])
def test_the_input_of_a_basis_is_judged_for_leverage_as_objects_too(data, term, kind):
    data.loc[:5, "a"] += 30
    stored = data.assign(a=pd.Series(map(kind, data["a"]), dtype=object))
    model = ss.SparseSVR.from_formula(f"y ~ {term} + b", stored)
    with pytest.warns(ss.LeverageWarning, match="still stretch the range of 'a'"):
        assert model.select(leverage="resist").set_aside.tolist() == list(range(6))


def test_sorting_the_classes_of_an_arrow_factor_draws_a_warning_with_a_remedy(data):
    factor = pd.Categorical(np.where(data["z"], "sick", "healthy"), ["sick", "healthy"])
    usual, arrow = data.assign(z=factor), data.assign(z=through_arrow(factor))
    with pytest.warns(UserWarning, match=r"sorted, with 'healthy' first.*factor\(z\)"):
        assert ss.ConeNHSVM.from_formula("z ~ a + b", arrow).fit().classes == ["healthy", "sick"]
    fits = (ss.ConeNHSVM.from_formula("factor(z) ~ a + b", t) for t in (usual, arrow))
    assert_array_equal(*(model.fit(eta=(0.3, 0.1)).params for model in fits))


@pytest.mark.parametrize("formula", ["y ~ a + b", "y ~ a + g", "y ~ I(a^2) + b", "z ~ a + b"])
@pytest.mark.parametrize(
    "stored", [through_arrow, lambda v: pd.arrays.FloatingArray(v, np.zeros(len(v), dtype=bool))]
)
def test_nan_is_missing_in_a_column_that_has_nulls_of_its_own(data, formula, stored):
    data.loc[3, "a"] = data.loc[5, ["y", "z"]] = np.nan
    nullable = data.assign(**{name: stored(data[name].to_numpy(copy=True)) for name in "ayz"})
    family = ss.ConeNHSVM if formula.startswith("z") else ss.SparseSVR
    usual, other = (family.from_formula(formula, table).fit() for table in (data, nullable))
    assert other.nobs == 118
    assert_array_equal(other.params, usual.params)
    assert np.flatnonzero(other.predict(nullable).isna()).tolist() == [3]


def test_a_list_of_masked_rows_keeps_their_masks(data):
    X = np.ma.array(data[["a", "b"]].to_numpy(copy=True), mask=False)
    X[1, 0] = np.ma.masked
    fit = ss.SparseSVR(data["y"].to_numpy(), list(X)).fit()
    assert fit.nobs == 119
    assert_allclose(fit.predict([X[0], X[1]]), [fit.fittedvalues[0], np.nan])


@pytest.mark.parametrize("term", ["f", "b:f"])
@pytest.mark.parametrize(
    "levels",
    [
        pd.interval_range(0, 3),
        pd.date_range("2020-01-01", periods=3),
        pd.period_range("2020-01", periods=3, freq="M"),
    ],
)
def test_a_factor_of_intervals_or_dates_predicts_from_its_bare_levels(data, term, levels):
    data["f"] = pd.Categorical.from_codes(np.arange(120) % 3, levels)
    fit = ss.SparseSVR.from_formula(f"y ~ a + {term}", data).fit(penalty="none")
    first, expected = data[:3], fit.fittedvalues[:3]
    for new in (first.to_dict("records"), first.assign(f=levels), first.astype({"f": object})):
        assert_allclose(fit.predict(new), expected)
    assert_allclose(fit.predict(data.iloc[1]), expected[1])
    assert first["f"].dtype == "category"


def test_a_table_that_forbids_repeated_labels_can_be_classified(data):
    strict = data.set_flags(allows_duplicate_labels=False)
    usual, other = (ss.ConeNHSVM.from_formula("z ~ a + b", t).fit() for t in (data, strict))
    assert other.predict(strict).equals(usual.predict(data))


def test_sparse_classes_leave_an_incomplete_row_unpredicted(data):
    sparse = data.assign(z=pd.arrays.SparseArray(data["z"] > 0))
    fit = ss.ConeNHSVM.from_formula("z ~ a + b", sparse).fit()
    data.loc[2, "a"] = np.nan
    assert np.flatnonzero(fit.predict(data).isna()).tolist() == [2]
