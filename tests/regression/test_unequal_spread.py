"""An effect that its own rows' noise can account for draws a warning, and a sound one does not."""

import re
import warnings

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from choosing import WAYS_TO_CHOOSE
from scipy.stats import norm

import sparsesvr as ss

LARGER = "residuals are larger than usual"


def groups(noisier=6, effect=2.5, n=400):
    """A tenth of the rows are in group b. Each group's errors are the normal's quantiles."""
    b = np.arange(n) < n // 10
    of_b, of_rest = (norm.ppf((np.arange(size) + 0.5) / size) for size in (b.sum(), n - b.sum()))
    x = np.random.default_rng(0).normal(size=n)
    data = pd.DataFrame({"y": x + np.r_[effect + noisier * of_b, of_rest], "x": x, "b": 1.0 * b})
    return data.sample(frac=1, random_state=0)


def model(data, **options):
    return ss.SparseOLS.from_formula("y ~ .", data, **options)


def ratios(choose):
    """A fit, and how many times noisier its warning says that each variable's rows are."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        fit = choose()
    said = " ".join(str(each.message) for each in caught if LARGER in str(each.message))
    return fit, {name: float(k) for name, k in re.findall(r"'([^']+)' \(([\d.]+) times", said)}


@pytest.mark.parametrize("family", [ss.SparseSVR, ss.SparseOLS])
def test_most_effects_that_a_noisy_group_only_seems_to_have_are_named(family):
    named = []
    for rng in map(np.random.default_rng, range(30)):
        X = rng.normal(size=(400, 4))
        X[:, 1] = rng.random(400) < 0.1
        y = X[:, 0] + rng.normal(0, 1 + 9 * X[:, 1])
        fit, said = ratios(family(y, X).select)
        assert "x1" not in said
        named += ["x2" in said] * ("x2" in fit.selected)
    assert len(named) >= 5
    assert np.mean(named) > 0.8


@pytest.mark.parametrize("choose", WAYS_TO_CHOOSE)
def test_every_way_to_choose_warns_once_of_the_group_alone(choose):
    with pytest.warns(UserWarning, match=rf"{LARGER}.* of 'b' \([\d.]+ times\)\. ") as caught:
        choose(model(groups()))
    assert len(caught) == 1


@pytest.mark.parametrize(("effect", "doubted"), [(2.5, True), (8, False)])
def test_an_effect_is_doubted_where_whites_standard_errors_doubt_it(effect, doubted):
    data = groups(effect=effect)
    white = sm.OLS(data["y"], sm.add_constant(data[["x", "b"]])).fit(cov_type="HC3")
    assert (white.tvalues["b"] < 4) == doubted
    fit, said = ratios(model(data).select)
    assert fit.selected == ["x", "b"]
    assert ("b" in said) == doubted


def test_the_ratio_is_of_median_residuals_in_any_units():
    data = groups(effect=1, n=4000)
    sizes = (data["y"] - data["x"] - data["b"]).abs()
    # The group's 400 rows have nine times the say of the other 3,600 in the difference of means.
    local = np.median(sizes.repeat(np.where(data["b"], 81, 1)))
    for units in ([1, 1, 1], [1e-170, 1e-100, 1e100]):
        said = ratios(model(data * units).select)[1]
        assert said == {"b": pytest.approx(local / sizes.median(), abs=0.1)}


def test_a_noisy_baseline_casts_doubt_on_the_levels_measured_from_it():
    data = groups()
    data["g"] = np.where(data.pop("b"), "a", np.where(data.index % 2, "b", "c"))
    assert ratios(model(data, contrasts="treatment").select)[1].keys() == {"gb", "gc"}


@pytest.mark.parametrize("contrasts", ["treatment", "e1071"])
@pytest.mark.parametrize(("of_quiet_level", "doubted"), [(0, {"g"}), (3, set())])
def test_a_factor_that_is_taken_whole_is_judged_whole(contrasts, of_quiet_level, doubted):
    data = groups(effect=3)
    data["g"] = np.where(data.pop("b"), "c", np.where(data.index % 2, "a", "b"))
    data["y"] += of_quiet_level * (data["g"] == "b")
    fit, said = ratios(lambda: model(data, contrasts=contrasts).select(group_factors=True))
    assert "gc" in fit.selected
    assert said.keys() == doubted


def test_noise_that_grows_along_a_column_is_found():
    rng = np.random.default_rng(4)
    x, error = np.tile(rng.lognormal(size=200), 2), rng.normal(size=200)
    y = 0.3 * x + x * np.r_[error, -error]
    rows = rng.permutation(400)
    assert ratios(ss.SparseOLS(y[rows], x[rows, None]).select)[1].keys() == {"x1"}


def test_an_average_that_huge_outliers_carry_off_overflows_nothing():
    data = groups(noisier=1)
    data.loc[data["x"].nlargest(40).index, "y"] = 1e200
    with np.errstate(over="raise"):
        assert ratios(model(data).average)[0].selected[0] == "x"


def test_rows_of_no_weight_do_not_hide_it():
    data = pd.concat([groups(), groups(noisier=0.01, n=4000)], ignore_index=True)
    weighted = model(data, weights=data.index < 400)
    assert ratios(weighted.select)[1] == ratios(model(groups()).select)[1] != {}


def test_inverse_variance_weights_allow_for_the_noise():
    data = groups(noisier=3, effect=1.8)
    assert "b" in ratios(model(data).select)[1]
    weights = np.where(data["b"], 1 / 9, 1)
    assert model(data, weights=weights, weight_type="relative").select().selected == ["x", "b"]


@pytest.mark.parametrize("df", [1, 3, 100])
def test_weak_effects_under_one_scale_draw_no_warning(df):
    kept = 0
    for rng in map(np.random.default_rng, range(10)):
        X = np.column_stack([rng.random(200) < 0.1, rng.lognormal(size=200), rng.normal(size=200)])
        y = 0.35 * (X / X.std(axis=0)).sum(axis=1) + rng.standard_t(df, 200)
        fit, said = ratios(ss.SparseSVR(y, X).select)
        assert not said
        kept += len(fit.selected)
    assert kept >= 10
