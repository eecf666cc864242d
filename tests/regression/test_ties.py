"""Values that are equal but for the rounding of a subtraction count as tied."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

import sparsesvr as ss
from sparsesvr._solvers.ties import restore_ties


@pytest.fixture
def visits():
    """Most of the changes are 0.3."""
    rng = np.random.default_rng(0)
    x, z, noise = rng.normal(size=(3, 200))
    before = rng.uniform(50, 150, 200).round(1)
    change = (0.3 + np.maximum(2 * x + noise - 0.8, 0)).round(1)
    after = (before + change).round(1)
    return pd.DataFrame({"x": x, "z": z, "before": before, "change": change, "after": after})


VERBS = {
    "select": lambda *given: ss.SparseSVR.from_formula(*given).select(),
    "path": lambda *given: ss.SparseOLS.from_formula(*given).fit_path().select(),
    "folds": lambda *given: ss.SparseOLS.from_formula(*given).cross_validate(3).select(),
}


@pytest.mark.filterwarnings("ignore:.* of the responses are")
@pytest.mark.parametrize("verb", VERBS.values(), ids=list(VERBS))
@pytest.mark.parametrize(
    "formula",
    [
        "after ~ x + z + offset(before)",
        "I(after - before) ~ x + z",
        "I(after - before - 0.3) ~ x + z",
    ],
)
def test_a_computed_change_gives_the_slopes_of_the_recorded_one(verb, formula, visits):
    recorded = verb("change ~ x + z", visits)
    assert recorded.selected == ["x"]
    assert_allclose(verb(formula, visits).params[1:], recorded.params[1:], rtol=1e-4)


def test_a_kernel_fit_scales_a_computed_change_as_the_recorded_one(visits):
    computed, recorded = (
        ss.KernelSVR(y, visits[["x"]]).fit(response_scale="mad").fittedvalues
        for y in (visits["after"] - visits["before"], visits["change"])
    )
    assert_allclose(computed, recorded, atol=1e-5)


def test_a_computed_change_is_as_far_out_as_the_recorded_one(visits):
    computed, recorded = (
        ss.SparseSVR.from_formula(f"x ~ {term}", visits).fit().outliers()["distance"]
        for term in ("I(after - before)", "change")
    )
    assert_allclose(computed, recorded, atol=1e-9)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("size", [1, 1e2, 1e4])
def test_common_changes_become_one_value_each_and_hardly_move(size, seed):
    rng = np.random.default_rng(seed)
    before, change = rng.uniform(0, size, 400).round(2), rng.choice([-1.1, 0.3, 0.7], 400)
    restored = restore_ties((before + change).round(2) - before)
    assert len(set(restored)) == 3
    assert_allclose(restored, change, atol=1e-11)


@pytest.mark.parametrize(
    "values",
    [
        pytest.param(np.append(np.tile([1.0, 2, 3], 20), 1e12), id="ratings beside a code"),
        pytest.param(np.append(1.7e12 + np.tile([1.0, 2, 3], 20), 0), id="timestamps and a slip"),
        pytest.param(np.append(1e-12 * np.tile([0.0, 1, 2], 20), -999), id="picoamps and a code"),
        pytest.param(np.append(1 + 1e-12 * np.arange(60), [0, 0]), id="close measurements"),
        pytest.param(1 + 1e-12 * np.tile([1.0, 2, 3], 20), id="nothing but close ones"),
        pytest.param(1 + 1e-12 * np.append(np.tile([1.0, 2, 3], 20), 500), id="a near outlier"),
    ],
)
def test_values_that_really_differ_stay_apart(values):
    assert_array_equal(restore_ties(values), values)


@pytest.mark.parametrize(
    ("family", "grid"),
    [(ss.SparseSVR, {"n_grid": 5}), (ss.SparseOLS, {"n_grid": 5}), (ss.KernelSVR, {"gamma": 1})],
)
def test_folds_warn_where_the_absolute_error_only_finds_the_tied_majority(family, grid):
    rng = np.random.default_rng(0)
    x, noise = rng.normal(size=(2, 300))
    y = np.where(rng.random(300) < 0.7, 0, 2 * x + noise)
    with pytest.warns(UserWarning, match=f"{np.mean(y == 0):.0%} of the responses are 0"):
        family(y, x[:, None]).cross_validate(3, **grid)
    advised = ss.SparseOLS(y, x[:, None]).cross_validate(3, loss="squared")
    assert advised.select("min").selected == ["x1"]


def test_a_path_that_ties_leave_empty_blames_them_and_not_the_evidence():
    model = ss.SparseSVR(*censored(0.85))
    with pytest.warns(ss.EmptyModelWarning, match="85% of the responses are 0.*Use select"):
        model.fit_path().select()
    assert model.select().selected == ["x1", "x2"]


def test_nor_is_the_evidence_blamed_for_a_grid_of_empty_fits():
    with pytest.warns(ss.EmptyModelWarning, match="The grid has no clearly better fit"):
        ss.SparseSVR(*censored(0.1)).fit_path(cost=[1e-7, 1e-6]).select()


def test_rows_without_weight_do_not_decide_whether_weights_look_like_copies():
    X = np.random.default_rng(0).normal(size=(300, 20))
    weights = np.where(np.arange(300) < 100, 3, 0)
    with pytest.warns(UserWarning, match="weights count rows"):
        ss.SparseOLS(np.sign(weights) * (X[:, 0] + X[::-1, 1]), X, weights=weights).fit_path()


def test_ties_that_single_precision_broke_draw_a_warning(visits):
    single = visits.astype("float32")
    share = (visits["change"] == 0.3).mean()
    with pytest.warns(UserWarning, match=f"{share:.0%} of the responses are within .* of 0.3,"):
        ss.SparseSVR(single["after"] - single["before"], visits[["x"]]).average()


def test_a_percentage_change_in_single_precision_draws_the_warning_too():
    rng = np.random.default_rng(0)
    x, before = rng.normal(size=2000), rng.uniform(50, 100, 2000).round(2)
    after = before * (1.003 + np.where(rng.random(2000) < 0.7, 0, x / 50))
    after, before = np.float32([after, before])
    with pytest.warns(UserWarning, match="computed in single precision"):
        ss.SparseOLS(100 * (after - before) / before, x).select()


def test_small_measurements_beside_far_larger_ones_are_no_broken_ties():
    rng = np.random.default_rng(0)
    small, large = rng.normal(8, 2, 400).round(1), rng.normal(3e5, 5e4, 400)
    order = rng.permutation(800)
    model = ss.SparseOLS(np.append(small, large)[order], order >= 400)
    assert model.select().selected == ["x1TRUE"]


def test_a_level_midway_between_two_others_is_not_lost_to_ties():
    level = np.resize([-1, 0, 1], 300)
    y = 5 * level + np.resize([-2, -1, 0, 1, 2], 300)
    model = ss.SparseSVR.from_formula("y ~ factor(g)", {"y": y, "g": level})
    fit = model.cross_validate(3, penalty="none", cost=1).select()
    assert_allclose(fit.predict({"g": [-1, 0, 1]}), [-5, 0, 5], atol=1)


def test_ratings_beside_codes_are_no_broken_ties(visits):
    y = visits["x"].round().mask(visits.index % 8 == 0, 999_999)
    assert ss.SparseSVR(y, visits[["x", "z"]]).select().selected == ["x"]


CONSTANTS = {
    "a difference": lambda x: (x + 0.1) - x,
    "a remainder": lambda x: (x + 0.1) - x - 0.1,
    "shares": lambda x: (x / 150).astype("float32") + (1 - x / 150).round(7),
    "a sine at its zeros": lambda x: np.sin(np.pi * x.round()),
}


@pytest.mark.parametrize("family", [ss.SparseSVR, ss.KernelSVR, ss.ConeNHSVM])
@pytest.mark.parametrize("constant", CONSTANTS.values(), ids=list(CONSTANTS))
def test_a_constant_that_rounding_has_stirred_is_named(constant, family, visits):
    with pytest.warns(UserWarning, match="^'k' varies by only [^;]*$"):
        family(1 * (visits["x"] > 0), visits[["z"]].assign(k=constant(visits["before"])))


@pytest.mark.parametrize(("center", "spread"), [(0, 1e-12), (1.7e9, 1), (52.4, 1e-4), (0, 1e-30)])
def test_small_units_and_distant_origins_are_not(center, spread, visits):
    fit = ss.SparseOLS(visits["x"] + visits["z"], center + spread * visits[["x"]]).select()
    assert fit.params["x"] * spread == pytest.approx(1, abs=0.2)


def censored(share):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(400, 6))
    latent = 2 * X[:, 0] + X[:, 1] + rng.normal(size=400)
    return (latent - np.quantile(latent, share)).clip(0), X


def unit(y):
    model = ss.SparseSVR(y, y + np.cos(np.arange(len(y))))
    return model.fit(epsilon=1e-3, response_scale="mad").tube * 1e3


@pytest.mark.parametrize("share", [0.48, 0.5, 0.52])
def test_the_unit_and_the_choice_hold_as_the_zeros_pass_one_half(share):
    y, X = censored(share)
    others = np.median(y[y > 0]) * (1 - share) / stats.norm.ppf(0.75)
    assert unit(y) == pytest.approx(others, rel=0.1)
    assert ss.SparseSVR(y, X).fit_path().select().selected == ["x1", "x2"]


@pytest.mark.parametrize(
    "y",
    [
        censored(0.35)[0],
        np.repeat([0.0, 49, 50, 51, 100], 8),
        np.repeat([1.0, 2, 3, 4, 5], [18, 23, 20, 22, 17]),
        np.repeat([0.0, 1, 2, 3], [45, 35, 15, 5]),
        np.append(np.linspace(-1, 1, 58), np.full(42, 999)),
    ],
)
def test_ties_that_do_not_bring_the_mad_down_leave_it_the_unit(y):
    assert unit(y) == pytest.approx(stats.median_abs_deviation(y, scale="normal"))
