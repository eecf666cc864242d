import re
import warnings

import numpy as np
import pandas as pd
import pytest
from known_effects import with_t
from numpy.testing import assert_allclose

import sparsesvr as ss

pytestmark = pytest.mark.filterwarnings("ignore::sparsesvr.EmptyModelWarning")
every_noise = pytest.mark.parametrize("noise", ["normal", "t2", "contaminated", "cauchy"])


@every_noise
def test_the_true_variables_are_found_among_more_columns_than_rows(noise):
    draws = [ss.datasets.simulate("spaced", n=200, rho=0.5, noise=noise, seed=s) for s in range(3)]
    errors = [set(ss.SparseSVR(d.y, d.X).select().selected) ^ set(d.selected) for d in draws]
    assert sum(map(len, errors)) <= 2


@every_noise
def test_pure_noise_nearly_always_selects_nothing(noise):
    draws = [ss.datasets.simulate("II", noise=noise, seed=seed) for seed in range(20)]
    fits = [ss.SparseSVR(d.y - d.X @ d.params, d.X).select() for d in draws]
    assert sum(not fit.selected for fit in fits) >= 18


def normal_draws(n, p, count):
    for rng in map(np.random.default_rng, range(count)):
        yield rng.normal(size=(n, p)), rng.normal(size=n)


def f1(selected, true):
    return 2 * len(set(selected) & set(true)) / (len(selected) + len(true))


def test_ordinary_effects_are_found():
    true = [f"x{j}" for j in range(1, 9)]
    draws = normal_draws(150, 200, 6)
    fits = [ss.SparseSVR(0.39 * X[:, :8].sum(axis=1) + e, X).select() for X, e in draws]
    assert np.mean([f1(fit.selected, true) for fit in fits]) >= 0.78


def test_with_twenty_rows_it_keeps_the_effects_and_not_the_noise():
    fits = [
        ss.SparseSVR(2 * X[:, 0] + 2 * X[:, 1] + e, X).select() for X, e in normal_draws(20, 60, 15)
    ]
    assert np.mean([f1(fit.selected, ["x1", "x2"]) for fit in fits]) >= 0.9


@pytest.mark.parametrize("shape", [(20, 60), (10, 20)])
def test_with_few_rows_pure_noise_selects_less_than_one_variable(shape):
    fits = [ss.SparseSVR(e, X).select() for X, e in normal_draws(*shape, 15)]
    assert np.mean([len(fit.selected) for fit in fits]) < 1


@pytest.mark.parametrize("zeros", [0.5, 0.8])
def test_a_response_that_is_mostly_zero_keeps_its_variables(zeros):
    scores = []
    for X, e in normal_draws(200, 10, 8):
        latent = X[:, :3].sum(axis=1) + e
        y = np.maximum(latent - np.quantile(latent, zeros), 0)
        scores.append(f1(ss.SparseSVR(y, X).select().selected, ["x1", "x2", "x3"]))
    assert np.mean(scores) >= 0.95


def test_the_refit_of_a_response_that_is_mostly_zero_is_not_flat():
    for X, e in normal_draws(200, 10, 3):
        latent = X[:, :3].sum(axis=1) + e
        y = np.maximum(latent - np.quantile(latent, 0.8), 0)
        least_squares = np.linalg.lstsq(np.c_[np.ones(200), X[:, :3]], y, rcond=None)[1][0]
        explained = 1 - ss.SparseSVR(y, X).select().resid.var(ddof=0) / y.var()
        assert explained > (1 - least_squares / 200 / y.var()) / 2


@pytest.mark.parametrize("gross", [999, 1e6])
def test_a_response_that_is_mostly_zero_may_have_a_gross_value_too(gross):
    ((X, e),) = normal_draws(300, 6, 1)
    y = np.maximum(2 * X[:, 0] + X[:, 1] - 0.6 + e / 2, 0)
    clean, spoilt = (ss.SparseSVR(v, X).select() for v in (y, np.where(y == y.max(), gross, y)))
    assert_allclose(spoilt.params, clean.params, atol=0.03)


@pytest.mark.filterwarnings("ignore:The chains disagree")
def test_whole_weights_on_many_columns_are_warned_of_as_copies_are():
    ((X, e),) = normal_draws(60, 100, 1)
    y, weights = 2 * X[:, 0] + e, 1 + np.arange(60) % 3
    with pytest.warns(UserWarning, match="count as 120 rows.*weight_type='relative'"):
        ss.SparseOLS(y, X, weights=weights).select()
    assert ss.SparseOLS(y, X, weights=weights, weight_type="relative").select().selected == ["x1"]


def test_weights_that_quarter_the_evidence_warn_that_a_clear_effect_becomes_doubtful():
    (y, X), weights = with_t(4), np.full(100, 0.25)
    with pytest.warns(UserWarning, match="100 count as only 25,"):
        counted = ss.SparseOLS(y, X, weights=weights).average()
    relative = ss.SparseOLS(y, X, weights=weights, weight_type="relative").average()
    assert counted.inclusion["x2"] < 0.85 < relative.inclusion["x2"]


def test_a_chosen_variable_that_does_not_move_the_median_is_named():
    for rng in map(np.random.default_rng, range(6)):
        X = 1.0 * rng.integers(2, size=(300, 4))
        y = 1.0 * (rng.random(300) < 0.05 + 0.3 * X[:, 0])
        with pytest.warns(ss.EmptyModelWarning, match="'x1' was chosen, but its slope is 0"):
            assert not ss.SparseSVR(y, X).select().selected
        assert "x1" in ss.SparseOLS(y, X).select().selected


def test_so_is_one_that_moves_an_amount_which_is_mostly_zero():
    rng, X = np.random.default_rng(0), np.arange(400) % 2
    y = (rng.random(400) < 0.1 + 0.25 * X) * rng.uniform(1, 2, 400)
    with pytest.warns(ss.EmptyModelWarning, match="'x1' was chosen, but its slope is 0"):
        assert not ss.SparseSVR(y, X).select().selected
    assert ss.SparseOLS(y, X).select().params["x1"] == pytest.approx(0.25 * 1.5, abs=0.2)


def test_so_is_one_that_hardly_moves_it():
    nearly = 0
    for rng in map(np.random.default_rng, range(8)):
        X = np.column_stack([rng.integers(10, size=400), rng.integers(2, size=400)])
        y = np.round(X @ [1, 0.35] + 0.5 * rng.normal(size=400))
        with warnings.catch_warnings(record=True, action="always") as caught:
            slope = ss.SparseSVR(y, X).select().params["x2"]
        said = " ".join(str(warning.message) for warning in caught)
        assert "SparseOLS" in said or slope > 0.35 / 5
        nearly += slope > 0 and "'x2' was chosen, but" in said
    assert nearly


@pytest.mark.parametrize("verb", ["select", "average"])
@pytest.mark.parametrize("jitter", [1e-9, 0.02])
def test_responses_above_a_noisy_floor_are_not_discounted_in_silence(verb, jitter):
    ((X, e),) = normal_draws(200, 6, 1)
    latent = X[:, :3].sum(axis=1) + e
    y = np.maximum(latent - np.quantile(latent, 0.7), 0) + jitter * np.abs(X[:, -1])
    with pytest.warns(ss.EmptyModelWarning, match="count as outliers.*detection limit"):
        getattr(ss.SparseSVR(y, X[:, :-1]), verb)()
    assert ss.SparseOLS(y, X[:, :-1]).select().selected == ["x1", "x2", "x3"]


@pytest.mark.filterwarnings("ignore:Rows repeat", "ignore:weights count rows")
@pytest.mark.filterwarnings("ignore:The residuals are larger than usual")
@pytest.mark.parametrize("family", [ss.SparseSVR, ss.SparseOLS])
def test_weights_in_place_of_copies_change_no_probability(family):
    for X, e in normal_draws(80, 30, 3):
        X[:, 1:] += 0.8 * X[:, :-1]
        y, counts = np.round(0.4 * X[:, :20:5].sum(axis=1) + e, 1), 1 + np.arange(80) % 3
        weighted = family(y, X, weights=counts).select()
        copied = family(y.repeat(counts)[::-1], X.repeat(counts, axis=0)[::-1]).select()
        assert_allclose(*(f.tuning_table["inclusion"] for f in (weighted, copied)), atol=1e-8)
        assert weighted.selected == copied.selected


@pytest.mark.parametrize("tune", [ss.SparseSVR.select, lambda model: model.stability(2)])
def test_rows_that_are_copied_unevenly_are_warned_of(tune):
    ((X, e),) = normal_draws(100, 20, 1)
    rows = np.arange(100).repeat(1 + np.arange(100) % 4)
    with pytest.warns(UserWarning, match="only 100 of the 250 are distinct"):
        tune(ss.SparseSVR((X[:, 0] + e)[rows], X[rows]))


def test_copied_rows_are_warned_of_but_replicates_are_not():
    ((X, e),) = normal_draws(120, 30, 1)
    X = X[:40].repeat(3, axis=0)
    with pytest.warns(UserWarning, match="only 40 of the 120 are distinct"):
        ss.SparseSVR(X[:, 0] + X[:, 1] + e[:40].repeat(3), X).select()
    rating = np.round(X[:, 0] + X[:, 1] + e / 2)
    assert ss.SparseSVR(rating, X).select().selected == ["x1", "x2"]


def test_a_variable_that_could_go_either_way_is_named():
    ((X, e),) = normal_draws(100, 3, 1)
    ones = np.column_stack([np.ones(100), X])
    e -= ones @ np.linalg.lstsq(ones, e, rcond=None)[0]
    models = [ss.SparseOLS(X[:, 0] + slope * X[:, 1] + e, X) for slope in np.arange(0.1, 0.4, 0.02)]
    model = min(models, key=lambda model: abs(model.average().inclusion["x2"] - 0.5))
    calls = model.select().tuning.split("Close calls")[1]
    assert "x2" in calls
    assert "x1" not in calls


@pytest.mark.filterwarnings("ignore:The chains disagree")
def test_chains_that_disagree_run_on_until_they_find_many_effects_in_few_rows():
    true = [f"x{j}" for j in range(1, 8)]
    draws = normal_draws(40, 300, 12)
    fits = [ss.SparseSVR(X[:, :7].sum(axis=1) + 0.3 * e, X).select() for X, e in draws]
    assert np.mean([f1(fit.selected, true) for fit in fits]) > 0.9


def test_chains_that_settle_on_different_variables_warn():
    # Half of the rows follow x1 and half x2. A chain takes either half for outliers, and stays.
    named = []
    for X, e in normal_draws(200, 20, 10):
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            fit = ss.SparseSVR(np.append(X[:100, 0], X[100:, 1]) + 0.01 * e, X).select()
        for warning in (w for w in caught if w.category is ss.ConvergenceWarning):
            named.append(re.match("The chains disagree on '(.*?)'", str(warning.message))[1])
            assert named[-1] in fit.tuning.split("Close calls")[1]
    assert named
    assert set(named) <= {"x1", "x2"}


def test_many_near_copies_of_a_variable_do_not_hide_it():
    ((X, e),) = normal_draws(100, 30, 1)
    signal = X[:, -1].copy()
    X[:, :20] = signal[:, None] + 0.01 * X[:, :20]
    fit = ss.SparseSVR(2 * signal + e, X[:, :-1]).select()
    assert 1 <= len(fit.selected) <= 2
    assert fit.params.iloc[1:21].sum() == pytest.approx(2, abs=0.3)


@pytest.mark.parametrize("gap", [0, 0.05])
def test_a_large_effect_is_not_split_between_twins(gap):
    for X, e in normal_draws(150, 6, 5):
        X[:, 5] = X[:, 0] + gap * X[:, 5]
        selected = ss.SparseSVR(X[:, :3] @ [3, 1, 0.5] + e, X).select().selected
        assert ("x1" in selected) != ("x6" in selected)


def test_twins_both_stay_when_their_difference_matters():
    for X, e in normal_draws(150, 6, 5):
        X[:, 5] = X[:, 0] + 0.2 * X[:, 5]
        selected = ss.SparseSVR(3 * (X[:, 0] - X[:, 5]) + X[:, 1] + e, X).select().selected
        assert {"x1", "x2", "x6"} <= set(selected)


def test_it_is_repeatable_and_says_what_it_did():
    draw = ss.datasets.simulate("II", noise="cauchy", seed=0)
    fit, again = (ss.SparseSVR(draw.y, draw.X).select() for _ in range(2))
    assert fit.params.equals(again.params)
    assert fit.params.equals(fit.model.fit(**fit.options).params)
    assert "t errors with about 1" in " ".join(str(fit.summary()).split())


@pytest.mark.parametrize("family", [ss.SparseSVR, ss.SparseOLS])
@pytest.mark.parametrize("scale", [True, False])
def test_an_exact_relation_is_recovered_whatever_the_units(family, scale):
    X = ss.datasets.simulate("I", seed=0).X * np.logspace(-3, 3, 20)
    fit = family(7 + 5000 * X["x1"] - 0.01 * X["x20"], X, scale=scale).select()
    assert fit.selected == ["x1", "x20"]
    assert_allclose(fit.params[fit.params != 0], [7, 5000, -0.01], rtol=1e-4)


@pytest.mark.parametrize("tune", [ss.SparseSVR.select, lambda m: m.fit_path(n_grid=8).select()])
def test_a_response_whose_square_overflows_is_one_more_outlier(tune):
    draw = ss.datasets.simulate("I", seed=0)
    near, far = (
        tune(ss.SparseSVR(draw.y.mask(draw.y.index == 0, v), draw.X)) for v in (1e3, 1e200)
    )
    assert far.selected == near.selected
    assert far.selected[:2] == draw.selected
    assert_allclose(far.params, near.params, atol=0.02)


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize("tune", [ss.SparseOLS.select, lambda m: m.fit_path(n_grid=8).select()])
def test_least_squares_follows_such_a_response(tune):
    draw = ss.datasets.simulate("I", seed=0)
    with pytest.warns(UserWarning, match=r"response is 1e\+200 in row 0"):
        fit = tune(ss.SparseOLS(draw.y.mask(draw.y.index == 0, 1e200), draw.X))
    assert fit.fittedvalues.mean() == pytest.approx(1e200 / len(draw.y))


def test_a_response_with_few_values_does_not_favour_the_constant():
    draw = ss.datasets.simulate("I", n=300, seed=0)
    assert ss.SparseSVR((draw.y / 3).round(), draw.X).select().selected == draw.selected


def test_one_of_two_identical_columns_is_enough():
    draw = ss.datasets.simulate("I", seed=0)
    selected = ss.SparseSVR(draw.y, draw.X.assign(copy=draw.X["x1"], constant=1)).select().selected
    assert selected in (["x1", "x2"], ["x2", "copy"])


def test_an_unpenalised_variable_stays_and_a_variable_not_offered_stays_out():
    draw = ss.datasets.simulate("I", seed=0)
    model = ss.SparseSVR(draw.y, draw.X, unpenalized="x9")
    assert model.select().selected == ["x1", "x2", "x9"]
    assert model.select(variables=["x2", "x3"]).selected == ["x2", "x9"]


@pytest.mark.parametrize("n", [2, 3, 5])
def test_a_handful_of_rows_still_gives_a_fit(n):
    draw = ss.datasets.simulate("I", n=n, seed=0)
    assert len(ss.SparseSVR(draw.y, draw.X).select().selected) <= n / 2


@pytest.mark.parametrize("tune", [lambda m, **o: m.select(**o), lambda m, **o: m.fit(0.3, **o)])
def test_a_factors_columns_can_stay_or_go_together(tune):
    rng = np.random.default_rng(0)
    data = pd.DataFrame({name: rng.choice(list("abcd"), 200) for name in "gh"})
    data["x"] = rng.normal(size=200)
    data["y"] = data["x"] + 3 * (data["h"] == "d") + rng.normal(size=200)
    model = ss.SparseSVR.from_formula("y ~ .", data)
    assert tune(model).selected == ["hd", "x"]
    assert tune(model, group_factors=True).selected == ["hb", "hc", "hd", "x"]


def test_aal0_keeps_more_of_a_correlated_block_in_a_long_list():
    draw = ss.datasets.simulate("III", n=40, p=60, rho=0.8, seed=0)
    model = ss.SparseSVR(draw.y, draw.X)
    fit = model.select(penalty="aal0", c=0.01)
    assert len(fit.selected) > len(model.select().selected)
    assert "cross-validated" in fit.tuning


def test_a_huge_code_in_every_seventh_row_hides_no_slope():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(800, 3))
    y = X @ [1, 2, 0] + rng.normal(size=800)
    y[::7] = 1e20
    assert_allclose(ss.SparseSVR(y, X).select().params[1:], [1, 2, 0], atol=0.15)


@pytest.mark.parametrize("penalty", ["none", "al0"])
def test_the_size_of_a_code_in_a_third_of_the_rows_does_not_matter(penalty):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(300, 3))
    y = X @ [1, 2, 0] + 0.3 * rng.normal(size=300)
    near, *far = (
        ss.SparseSVR(np.where(np.arange(300) % 3, y, code), X)
        .fit(penalty=penalty, response_scale="mad")
        .params
        for code in (1e3, 1e11, 1e30)
    )
    assert_allclose(near[1:], [1, 2, 0], atol=0.2)
    assert_allclose(far, [near, near], atol=1e-4)


@pytest.mark.parametrize("code", [-99, 9999])
@pytest.mark.parametrize("seed", range(3))
def test_a_code_for_missing_in_a_quarter_of_the_responses_hides_no_variable(code, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(200, 10))
    y = X[:, :3].sum(axis=1) + rng.normal(size=200)
    y[:48] = code
    with pytest.warns(UserWarning, match=f"24% of the responses are exactly {code}"):
        assert ss.SparseSVR(y, X).select().selected[:3] == ["x1", "x2", "x3"]
    y[:80] = code
    with pytest.warns(ss.EmptyModelWarning, match=f"40% of the responses are exactly {code}"):
        ss.SparseSVR(y, X).select()


@pytest.mark.parametrize(("n", "code"), [(200, 0), (25, -99)])
def test_a_code_is_named_though_it_is_near_the_responses_or_in_few_rows(n, code):
    ((X, e),) = normal_draws(n, 3, 1)
    y = np.where(np.arange(n) % 5, 10 + X[:, 0] + e / 2, code)
    with pytest.warns(UserWarning, match=f"20% of the responses are exactly {code},"):
        fit = ss.SparseSVR(y, X).select()
    assert fit.fittedvalues.mean() == pytest.approx(10 + X[:, 0].mean(), abs=0.7)


@pytest.mark.filterwarnings("ignore:.*count as outliers")
@pytest.mark.parametrize("seed", range(3))
def test_zeros_that_a_variable_foretells_are_not_taken_for_a_code(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(200, 10))
    y = 100 + 3 * X[:, 0] + 3 * rng.normal(size=200)
    y[np.argsort(X[:, 1] + 0.5 * rng.normal(size=200))[:60]] = 0
    assert ss.SparseSVR(y, X).average(n_draws=500).inclusion["x2"] > 0.95


def test_a_tuned_fit_holds_the_scores_that_it_was_chosen_by():
    draw = ss.datasets.simulate("I", seed=0)
    model = ss.SparseSVR(draw.y, draw.X)
    table = (fit := model.select()).tuning_table
    assert table["variable"][table["inclusion"] > 0.9].tolist() == fit.selected == ["x1", "x2"]
    for candidates in (model.fit_path(n_grid=4), model.cross_validate(3, n_grid=4)):
        assert candidates.select().tuning_table.equals(candidates.table)
    assert model.fit().tuning_table is None


@pytest.mark.parametrize("family", [ss.SparseSVR, ss.SparseOLS])
@pytest.mark.parametrize(("unit", "response_scale"), [(1e3, 1.0), (1e-3, 1.0), (1.0, None)])
def test_the_refit_does_not_depend_on_the_unit_that_it_is_stated_in(family, unit, response_scale):
    draw = ss.datasets.simulate("I", noise="cauchy" if family is ss.SparseSVR else "t2", seed=0)
    model = family(unit * draw.y, draw.X)
    assert_allclose(
        model.select(response_scale=response_scale).params, model.select().params, atol=1e-6 * unit
    )
