"""Effects that take huge opposite slopes, against least squares on centred columns."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import sparsesvr as ss

FAMILIES = [ss.SparseSVR, ss.SparseOLS]


def table(seed, n=150, n_others=3):
    rng = np.random.default_rng(seed)
    return (
        pd.DataFrame(rng.normal(size=(n, n_others)))
        .add_prefix("x")
        .assign(
            year=rng.integers(1995, 2021, n),
            pressure=rng.normal(1013, 8, n),
            kelvin=rng.normal(288, 5, n),
            noise=rng.normal(0, 0.3, n),
        )
    )


def curved(seed, **size):
    data = table(seed, **size)
    return data.assign(y=0.02 * (data["year"] - 2008) ** 2 + data["x0"] + data.pop("noise"))


def least_squares(y, *columns):
    """The first column's slope, its standard error, and the fitted values."""
    X = np.column_stack([*columns, np.ones(len(y))])
    coef, (rss,), *_ = np.linalg.lstsq(X, y, rcond=None)
    return coef[0], np.sqrt(rss / (len(y) - X.shape[1]) * np.linalg.inv(X.T @ X)[0, 0]), X @ coef


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("seed", range(3))
def test_a_curve_in_a_year_and_its_square_is_found(family, seed):
    data = curved(seed)
    since = data["year"] - 2008
    slope, error, fitted = least_squares(data["y"], since**2, since, data["x0"])
    model = family.from_formula("y ~ year + I(year^2) + x0", data)
    average, fit = model.average(), model.select()
    interval = stats.norm.interval(0.95, slope, error)
    assert_allclose(average.conf_int().loc["I(year^2)"], interval, atol=error)
    assert sorted(average.discoveries()) == ["I(year^2)", "x0", "year"]
    assert_allclose(fit.params["I(year^2)"], slope, atol=2 * error)
    assert np.std(fit.predict() - fitted) < 0.05


def test_the_summaries_name_what_was_weighed_together():
    model = ss.SparseSVR.from_formula("y ~ year + I(year^2) + x0", curved(0))
    assert "year, I(year^2) were also weighed together" in str(model.average().summary())
    assert "lies in a difference: year, I(year^2)" in model.select().tuning
    assert (model.stability(5) == 1).all()


@pytest.mark.parametrize(
    ("formula", "options", "n_others"),
    [
        ("y ~ . + I(year^2)", {}, 300),
        ("y ~ . + I(year^2) + I(year^3) + I(x0 + x1) + cut(kelvin, 4)", {}, 3),
        ("y ~ poly(year, 2, raw = TRUE) + x0 + x1", {"group_factors": True}, 3),
    ],
)
def test_it_is_found_among_many_or_collinear_columns_and_beside_outliers(
    formula, options, n_others
):
    data = curved(0, n_others=n_others)
    spoilt = data.assign(y=data["y"].mask(data.index < 8, 1e6))
    fit = ss.SparseSVR.from_formula(formula, spoilt).select(**options)
    assert np.std(data["y"] - fit.predict(data)) < 0.35


def test_a_product_of_variables_far_from_zero_is_found():
    data = table(0)
    a, b = data["pressure"] - 1013, data["kelvin"] - 288
    data["y"] = 0.03 * a * b + data["noise"]
    slope, error, _ = least_squares(data["y"], a * b, a, b)
    average = ss.SparseSVR.from_formula("y ~ pressure * kelvin", data).average()
    assert_allclose(average.params["pressure:kelvin"], slope, atol=error)


def slopes_by_site(rng, n):
    site, since = rng.integers(0, 8, n), rng.integers(-15, 16, n)
    data = pd.DataFrame({"site": np.array(list("abcdefgh"))[site], "year": 2005 + since})
    return "y ~ site * year", data, rng.normal(0, 0.15, 8)[site] * since


def surface(rng, n):
    a, b, c = z = rng.normal(size=(3, n))
    formula = "y ~ (a + b + c)^2 + I(a^2) + I(b^2) + I(c^2)"
    return formula, pd.DataFrame(40 + z.T, columns=list("abc")), a * b + b * c - 0.7 * c**2


def three_readings(rng, n):
    X = 100 * rng.normal(size=(n, 1)) + rng.normal(size=(n, 3))
    return "y ~ .", pd.DataFrame(X, columns=list("abc")), X @ [2, -1, -1]


@pytest.mark.parametrize("design", [slopes_by_site, surface, three_readings])
@pytest.mark.parametrize("seed", range(3))
def test_a_difference_among_many_columns_is_fitted_nearly_as_by_least_squares(design, seed):
    rng, n = np.random.default_rng(seed), 500
    formula, data, mean = design(rng, n)
    model = ss.SparseSVR.from_formula(formula, data.assign(y=mean + rng.normal(size=n)))
    # On every column, least squares expects an error of this size.
    error = np.sqrt((1 + model.X.shape[1]) / n)
    assert np.std(model.select().predict() - mean) < 2 * error


@pytest.mark.parametrize("noise", [0, 1])
def test_a_square_with_no_effect_is_left_out(noise):
    for data in map(table, range(10)):
        data["y"] = data["x0"] + 0.1 * data["year"] + noise * data.pop("noise")
        fit = ss.SparseSVR.from_formula("y ~ . + I(year^2)", data).select()
        assert not {"year", "I(year^2)"} <= set(fit.selected)


def test_two_outliers_where_twins_differ_are_not_an_effect():
    data = table(0)
    odd = data.index < 2
    data = data.assign(twin=data["x0"] + 0.1 * odd, y=data["x1"] + data["noise"] + 100 * odd)
    assert ss.SparseSVR.from_formula("y ~ x0 + twin + x1", data).select().selected == ["x1"]


@pytest.mark.parametrize("seed", range(3))
def test_three_bad_years_are_outliers_and_not_a_curve(seed):
    data = table(seed, n=200)
    data["y"] = data["x0"] + data["noise"] + 30 * (data["year"] >= 2018)
    fit = ss.SparseSVR.from_formula("y ~ year + I(year^2) + x0", data).select()
    assert not {"year", "I(year^2)"} <= set(fit.selected)


def test_a_curve_in_a_spreadsheets_day_numbers_is_not_shrunk():
    data = curved(0)
    since = data.pop("year") - 2008
    slope, error, _ = least_squares(data["y"], since**2, since, data["x0"])
    model = ss.SparseOLS.from_formula("y ~ day + I(day^2) + x0", data.assign(day=45_000 + since))
    assert_allclose(model.average().params["I(day^2)"], slope, atol=error / 2)


@pytest.mark.parametrize("degree", [3, 4])
def test_a_higher_power_of_the_year_is_averaged_as_by_least_squares_but_warns(degree):
    data = table(0)
    since = (data["year"] - 2008) / 13
    data["y"] = 6 * since**degree + data["noise"]
    slope, error, _ = least_squares(data["y"], *(since**k for k in range(degree, 0, -1)))
    model = ss.SparseOLS.from_formula(f"y ~ poly(year, {degree}, raw = TRUE)", data)
    with pytest.warns(ss.ConvergenceWarning, match="rounding may hide.*Centre"):
        average = model.average()
    assert_allclose(average.params.iloc[-1] * 13**degree, slope, atol=error / 2)
    with pytest.warns(ss.ConvergenceWarning, match="rounding may hide.*Centre"):
        model.select()


def with_t_statistic(t, seed, mean):
    """Data in which least squares gives the square of x exactly this t."""
    data = table(seed, n=100)
    x, noise = data.pop("x2"), data.pop("noise")
    slope, error, _ = least_squares(noise, x**2, x, data["x0"])
    return data.assign(x=x + mean, y=data["x0"] + (t * error - slope) * x**2 + noise)


@pytest.mark.parametrize("mean", [5, 100])
@pytest.mark.parametrize("seed", range(3))
def test_a_moderate_curve_is_found_wherever_the_origin_is(seed, mean):
    model = ss.SparseSVR.from_formula("y ~ . + I(x^2)", with_t_statistic(4.5, seed, mean))
    assert set(model.select().selected) >= {"x0", "x", "I(x^2)"}


@pytest.mark.parametrize("seed", range(5))
def test_a_doubtful_curve_is_no_surer_than_when_centred(seed):
    raw, centred = (
        ss.SparseOLS.from_formula("y ~ x0 + x1 + x + I(x^2)", with_t_statistic(3, seed, mean))
        .average()
        .inclusion["I(x^2)"]
        for mean in (100, 0)
    )
    assert raw < min(centred + 0.06, 0.99)


def test_hundreds_of_fixed_effects_do_not_hide_a_curve():
    rng, firms = np.random.default_rng(0), np.arange(310).repeat(4)
    data = pd.DataFrame({"firm": pd.Categorical(firms), "year": rng.integers(2010, 2020, 1240)})
    data["y"] = rng.normal(size=310)[firms] + (data["year"] - 2014.5) ** 2 / 5
    data["y"] += rng.normal(size=1240)
    model = ss.SparseOLS.from_formula("y ~ firm + year + I(year^2)", data, unpenalized="firm")
    assert model.select().params["I(year^2)"] == pytest.approx(0.2, abs=0.02)
