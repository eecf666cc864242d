"""Many unpenalised columns, as of a level for each pair of rows, count by their rank alone."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

import sparsesvr as ss

NESTED = ["unit", "site", "region"]


def panel(size, seed=0):
    """Thirty units of so many rows, within sites and regions. Of six columns, two matter."""
    rng, unit = np.random.default_rng(seed), np.arange(30).repeat(size)
    data = pd.DataFrame(rng.normal(size=(len(unit), 6)), columns=[f"x{j + 1}" for j in range(6)])
    y = 2 * data["x1"] + 1.5 * data["x2"] + rng.normal(0, 2, 30)[unit] + rng.normal(size=len(unit))
    blocks = {name: [f"g{u // k}" for u in unit] for name, k in zip(NESTED, (1, 2, 5), strict=True)}
    return data.assign(y=y, **blocks)


def within(family, data, blocks):
    return family.from_formula(
        "y ~ .", data.filter(regex="|".join(["^x", "^y", *blocks])), unpenalized=blocks
    )


def nested_blocks():
    """Ten pairs of rows, in ever coarser groups: more dummies than rows, of rank ten."""
    rng = np.random.default_rng(0)
    blocks = {f"by{size}": (np.arange(20) // size).astype(str) for size in (2, 4, 6, 8, 10)}
    data = pd.DataFrame({name: "g" + pd.Series(levels) for name, levels in blocks.items()})
    data = data.assign(x=rng.normal(size=20), z=rng.normal(size=20))
    return data.assign(y=2 * data["x"] + rng.normal(size=20)), list(blocks)


def test_redundant_unpenalised_columns_cost_no_degrees_of_freedom():
    data, blocks = nested_blocks()
    model = ss.SparseOLS.from_formula("y ~ . - z", data, unpenalized=[*blocks, "x"])
    classical = sm.OLS.from_formula("y ~ by2 + x", data).fit()
    width = np.diff(model.average(n_draws=2000).conf_int().loc["x"])
    assert_allclose(width, np.diff(classical.conf_int().loc["x"]), rtol=0.1)


@pytest.mark.parametrize("model", [ss.SparseSVR, ss.SparseOLS])
def test_redundant_unpenalised_columns_change_no_inclusion(model):
    data, blocks = nested_blocks()
    nested = model.from_formula("y ~ .", data, unpenalized=blocks)
    plain = model.from_formula("y ~ by2 + x + z", data, unpenalized="by2")
    found, expected = (each.average().inclusion[["x", "z"]] for each in (nested, plain))
    assert_allclose(found, expected, atol=0.06)
    assert "x" in nested.select().selected


@pytest.mark.filterwarnings("ignore::sparsesvr.ConvergenceWarning", "ignore:weights count rows")
@pytest.mark.parametrize("verb", ["average", "select"])
@pytest.mark.parametrize(("n", "n_free", "weight"), [(10, 9, 1), (10, 20, 1), (100, 20, 0.1)])
def test_unpenalised_variables_that_take_every_row_warn_and_stay_finite(verb, n, n_free, weight):
    rng = np.random.default_rng(0)
    names, weights = [f"x{j + 1}" for j in range(n_free)], np.full(n, weight)
    model = ss.SparseSVR(
        rng.normal(size=n), rng.normal(size=(n, 25)), weights=weights, unpenalized=names
    )
    with pytest.warns(UserWarning, match=f"take {min(n, n_free + 1)} degrees .* only 10\\. "):
        fit = model.average(n_draws=500) if verb == "average" else model.select()
    assert np.isfinite(fit.conf_int() if verb == "average" else fit.params).all(axis=None)


@pytest.mark.parametrize("family", [ss.SparseSVR, ss.SparseOLS])
@pytest.mark.parametrize(("size", "blocks"), [(2, ["unit"]), (3, NESTED)])
def test_a_path_reaches_clear_effects_beside_a_level_for_every_few_rows(family, size, blocks):
    fit = within(family, panel(size), blocks).fit_path().select()
    assert_allclose(fit.params[["x1", "x2"]], [2, 1.5], atol=0.6)


@pytest.mark.parametrize("family", [ss.SparseSVR, ss.SparseOLS])
def test_an_effect_in_a_difference_of_columns_is_found_within_pairs(family):
    for seed in range(5):
        data = panel(2, seed)
        data["x2"] = data["x3"] + data["x2"] / 100
        assert {"x2", "x3"} <= set(within(family, data, ["unit"]).select().selected)


def test_the_square_of_an_unpenalised_year_is_weighed_by_itself():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"year": rng.uniform(1990, 2020, 80)})
    data["y"] = (data["year"] - 2005) ** 2 / 50 + rng.normal(size=80)
    model = ss.SparseOLS.from_formula("y ~ year + I(year^2)", data, unpenalized="year")
    average, classical = model.average(), sm.OLS.from_formula("y ~ year + I(year**2)", data).fit()
    assert_allclose(average.params, classical.params, rtol=0.05)
    assert "together" not in str(average.summary())


def test_stability_warns_where_its_subsets_split_pairs():
    model = within(ss.SparseOLS, panel(2), ["unit"])
    with pytest.warns(UserWarning, match="all the rows have 30, .* Raise fraction"):
        model.stability(2)
    assert model.stability(5, fraction=0.85)[["x1", "x2"]].min() == 1


@pytest.mark.parametrize("family", [ss.SparseSVR, ss.SparseOLS])
@pytest.mark.parametrize("span", [3, 86_400])
def test_a_sum_of_unpenalised_times_changes_no_prediction(family, span):
    data, rng = panel(4), np.random.default_rng(1)
    data["start"] = 1.7e9 + rng.uniform(0, span, len(data))
    data["duration"] = rng.uniform(0, span / 10, len(data))
    data["end"] = data["start"] + data["duration"]
    free = ["region", "start", "duration"]
    with_sum, without = (within(family, data[::2], blocks) for blocks in ([*free, "end"], free))
    for verb in (family.fit, family.select, lambda model: model.fit_path().select()):
        assert_allclose(verb(with_sum).predict(data), verb(without).predict(data), atol=1e-4)


def test_raw_powers_of_an_unpenalised_year_are_not_taken_for_rounding():
    year, y = np.arange(1980.0, 2030.0), np.random.default_rng(0).normal(size=50)
    powers = pd.DataFrame({f"x{k}": year**k for k in range(1, 5)})
    with pytest.warns(UserWarning, match="centre a variable before taking its powers"):
        fit = ss.SparseOLS(y, powers, unpenalized=list(powers)).fit()
    assert_allclose(fit.predict(), np.polynomial.Polynomial.fit(year, y, 4)(year), atol=1e-5)
