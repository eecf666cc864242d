"""A level with no column of its own that stands far from the others, against the true means."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import sparsesvr as ss

N = 300


def trial(seed, n_controls=30, shares=(1,) * 9, n_others=3):
    """Arm 0 is the control. The response ``y`` is ``x0`` plus noise, and needs an effect added."""
    rng = np.random.default_rng(seed)
    arm = 1 + rng.choice(len(shares), N, p=np.divide(shares, np.sum(shares)))
    arm[:n_controls] = 0
    data = pd.DataFrame(rng.normal(size=(N, n_others))).add_prefix("x")
    return data.assign(arm=pd.Categorical(arm), y=data["x0"] + rng.normal(size=N))


def assert_found(data, effect, formula="y ~ .", contrasts="treatment"):
    """Each row's mean is found within a few standard errors of a level's mean."""
    coding = {"contrasts": contrasts} if "arm" in data else {}
    model = ss.SparseSVR.from_formula(formula, data.assign(y=data["y"] + effect), **coding)
    assert_allclose(model.average().predict(), data["x0"] + effect, atol=2)
    assert np.mean(np.abs(model.select().predict() - data["x0"] - effect)) < 0.4


@pytest.mark.parametrize("size", [5, -20, 1e4])
@pytest.mark.parametrize("n_controls", [6, 30, 90])
def test_a_control_far_from_every_treatment_is_not_taken_for_outliers(n_controls, size):
    data = trial(n_controls, n_controls)
    assert_found(data, size * (data["arm"] == 0))


@pytest.mark.parametrize("size", [{"shares": np.arange(1, 20) ** -1.5}, {"n_others": 400}])
@pytest.mark.parametrize("by_hand", [False, True])
def test_it_is_found_beside_rare_levels_or_many_columns_whoever_coded_it(size, by_hand):
    data = trial(0, **size)
    coded = pd.get_dummies(data, drop_first=True, dtype=float) if by_hand else data
    assert_found(coded, 30 * (data["arm"] == 0))


# Under sum contrasts, the last level's indicator and nine small slopes can be about as probable.
@pytest.mark.filterwarnings("ignore:The chains disagree")
@pytest.mark.parametrize(("contrasts", "ordered"), [("sum", False), ("treatment", True)])
@pytest.mark.parametrize("level", [0, 4, 9])
def test_any_level_is_found_under_contrasts_that_give_none_a_column(contrasts, ordered, level):
    data = trial(1)
    data["arm"] = pd.Categorical(data["arm"], ordered=ordered)
    assert_found(data, 30 * (data["arm"] == level), contrasts=contrasts)


def test_a_slope_of_the_control_alone_is_found():
    data = trial(2)
    assert_found(data, 10 * data["x1"] * (data["arm"] == 0), "y ~ x0 + x1 * arm")


def test_the_intervals_are_those_of_the_control_against_the_rest():
    data = trial(3)
    treated = (data["arm"] != 0).to_numpy()
    data["y"] += 20 * treated
    X = np.column_stack([treated, data["x0"], np.ones(N)])
    coef, (rss,), *_ = np.linalg.lstsq(X, data["y"], rcond=None)
    error = np.sqrt(rss / (N - 3) * np.linalg.inv(X.T @ X)[0, 0])
    average = ss.SparseSVR.from_formula("y ~ .", data, contrasts="treatment").average()
    ends = average.conf_int().filter(like="arm", axis=0).median()
    assert_allclose(ends, stats.norm.interval(0.95, coef[0], error), atol=error)
    assert "choose another baseline" in " ".join(str(average.summary()).split())


@pytest.mark.parametrize("share", [0.1, 0.3])
def test_outliers_in_some_of_the_controls_are_no_effect(share):
    for seed in range(5):
        data = trial(seed)
        gross = (np.arange(N) < 30 * share) | (np.random.default_rng(seed).random(N) < 0.05)
        model = ss.SparseSVR.from_formula(
            "y ~ .", data.assign(y=data["y"] + 50 * gross), contrasts="treatment"
        )
        assert_allclose(model.select().predict(), data["x0"], atol=1.5)


def test_a_control_that_is_only_noisier_is_seldom_an_effect():
    """Taking it for one would select every arm. At most a twentieth of the draws may."""
    mistaken = 0
    for data in map(trial, range(60)):
        data["y"] += 3 * (data["y"] - data["x0"]) * (data["arm"] == 0)
        model = ss.SparseSVR.from_formula("y ~ x0 + x1 * arm", data, contrasts="treatment")
        mistaken += model.select().params.filter(like="arm").astype(bool).sum() >= 9
    assert mistaken <= 3


def test_a_baseline_of_three_rows_warns_and_a_common_one_narrows_the_intervals():
    data = trial(0, n_controls=3, shares=(1, 1, 1))
    options = {"formula": "y ~ x0 + arm", "contrasts": "treatment", "unpenalized": "arm"}
    with pytest.warns(ss.LeverageWarning, match="baseline level '0' of 'arm' has 3 rows"):
        thin = ss.SparseOLS.from_formula(data=data, **options).average(n_draws=500)
    data["arm"] = data["arm"].cat.reorder_categories([1, 0, 2, 3])
    common = ss.SparseOLS.from_formula(data=data, **options).average(n_draws=500)
    assert np.ptp(thin.conf_int().loc["arm2"]) > 3 * np.ptp(common.conf_int().loc["arm2"])


def test_a_baseline_that_is_about_as_small_as_the_other_levels_draws_no_warning():
    arm = np.repeat(list("abc"), [4, 7, 7])
    data = {"arm": arm, "y": np.random.default_rng(0).normal(10 * (arm == "c"))}
    fit = ss.SparseOLS.from_formula("y ~ arm", data, contrasts="treatment").select()
    assert fit.params["armc"] == pytest.approx(10, abs=2)


def design(*sizes):
    """The levels of each factor in a full factorial, whose last size is its replicates."""
    return np.indices(sizes).reshape(len(sizes), -1)[:-1]


@pytest.mark.parametrize("seed", range(3))
def test_one_high_corner_of_a_two_level_factorial_is_found(seed):
    a, b, c = 2 * design(2, 2, 2, 6) - 1
    mean = 20 * (a + b + c == 3)
    data = {"a": a, "b": b, "c": c, "y": np.random.default_rng(seed).normal(mean)}
    model = ss.SparseSVR.from_formula("y ~ a * b * c", pd.DataFrame(data))
    assert_allclose(model.average().params, 20 / 8, atol=0.5)
    assert_allclose(model.select().params, 20 / 8, atol=0.5)


@pytest.mark.parametrize("contrasts", ["e1071", "treatment"])
def test_a_high_cell_takes_only_the_columns_that_make_it(contrasts):
    a, b = design(4, 5, 8)
    mean = 12 * (a == 2) * (b == 0)
    data = pd.DataFrame({"a": a, "b": b}, dtype="category")
    data["y"] = np.random.default_rng(0).normal(mean)
    average = ss.SparseSVR.from_formula("y ~ a * b", data, contrasts=contrasts).average()
    assert_allclose(average.predict(), mean, atol=1.2)
    assert np.abs(average.conf_int()).max(axis=None) < 15
    assert {name for name in average.selected if ":" in name} == {f"a2:b{j}" for j in range(1, 5)}


@pytest.mark.parametrize("contrasts", ["e1071", "treatment"])
def test_one_groups_slope_makes_no_discovery_of_the_others(contrasts):
    group = np.repeat(list("ABCDEFGH"), 25)
    for rng in map(np.random.default_rng, range(5)):
        x = rng.normal(170, 7, 200)
        data = pd.DataFrame({"g": group, "x": x, "y": rng.normal(0.3 * (x - 170) * (group == "D"))})
        average = ss.SparseSVR.from_formula("y ~ x * g", data, contrasts=contrasts).average()
        assert sorted(average.selected) == ["gD", "x:gD"]


@pytest.mark.filterwarnings("ignore:The residuals are larger than usual")
def test_a_few_bad_rows_where_twins_differ_are_no_effect():
    bad = np.arange(200) < 6
    for rng in map(np.random.default_rng, range(5)):
        x, noise, error = rng.normal(size=(3, 200))
        X = pd.DataFrame({"x": x, "twin": x + 0.1 * noise + 4 * bad})
        assert abs(ss.SparseSVR(x + error + 30 * bad, X).average().params["twin"]) < 1.5
