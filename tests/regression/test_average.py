import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from known_effects import with_t
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal, assert_series_equal
from scipy.stats import norm

import sparsesvr as ss


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(150, 5)) * [1, 100, 1, 1, 1] + 50, columns=list("abcde"))
    data["site"] = rng.choice(list("pqrs"), 150)
    effect = 2 * data["a"] - 0.01 * data["b"] + 0.2 * data["c"] + 2 * (data["site"] == "s")
    return data.assign(y=effect + rng.standard_t(3, 150)).rename(index="row{}".format)


@pytest.fixture(scope="module")
def average(table):
    return ss.SparseSVR.from_formula("y ~ .", table).average()


def test_with_nothing_to_select_its_intervals_are_those_of_least_squares(table):
    X, y = table[["a", "b"]], table["y"]
    average = ss.SparseOLS(y, X, unpenalized=["a", "b"]).average()
    classical = sm.OLS(y, sm.add_constant(X)).fit()
    assert_allclose(average.params, classical.params, rtol=1e-6)
    assert (
        np.abs(
            (average.conf_int() - classical.conf_int().to_numpy()).T / classical.bse.to_numpy()
        ).max(axis=None)
        < 0.2
    )
    expected = classical.get_prediction().summary_frame(alpha=0.1)
    for kind, name in [("mean", "mean_ci"), ("prediction", "obs_ci")]:
        ends = expected[[f"{name}_lower", f"{name}_upper"]].to_numpy()
        found = average.predict_interval(kind=kind)[["lower", "upper"]].to_numpy()
        assert np.abs((found - ends) / np.diff(ends)).max() < 0.05


def test_the_draws_any_level_and_the_summary_are_those_of_least_squares_too(table):
    X, y = table[["a", "b"]], table["y"]
    average = ss.SparseOLS(y, X, unpenalized=["a", "b"]).average()
    classical = sm.OLS(y, sm.add_constant(X)).fit()
    assert_allclose(average.draws.std(), classical.bse, rtol=0.1)
    assert_allclose(
        np.diff(average.conf_int(level=0.5)), np.diff(classical.conf_int(0.5)), rtol=0.1
    )
    [row] = [line.split() for line in str(average.summary()).splitlines() if line.startswith("a ")]
    assert_allclose(
        np.array(row[-2:], float), classical.conf_int().loc["a"], atol=0.2 * classical.bse["a"]
    )


def test_the_monte_carlo_error_is_the_spread_over_seeds():
    runs = [ss.SparseOLS(*with_t(2)).average(seed=seed) for seed in range(20)]
    spread = np.std([run.inclusion["x2"] for run in runs], ddof=1)
    assert 0.6 < np.mean([run.inclusion_error["x2"] for run in runs]) / spread < 1.7


def test_a_variable_is_selected_once_it_is_more_likely_in_than_out():
    runs = [ss.SparseOLS(*with_t(t)).average() for t in np.arange(1.2, 3, 0.15)]
    chances = np.array([run.inclusion["x2"] for run in runs])
    assert np.histogram(chances, [0.35, 0.5, 0.65])[0].all()
    assert ["x2" in run.selected for run in runs] == (chances > 0.5).tolist()


def test_a_grouped_factor_with_every_level_has_the_intervals_of_sum_contrasts(table):
    table = table[:148].assign(site=np.resize(list("pq"), 148))
    table["y"] = 2 * table["a"] + (table["site"] == "p") + table["d"]
    average = ss.SparseOLS.from_formula("y ~ a + site", table).average(group_factors=True)
    expected = sm.OLS.from_formula("y ~ a + C(site, Sum)", table).fit().conf_int().iloc[1]
    intervals = average.conf_int().loc[["sitep", "siteq"]]
    assert_allclose(intervals, [expected, -expected[::-1]], atol=0.03)


def test_an_unpenalised_factor_with_every_level_has_the_intervals_of_sum_contrasts(table):
    table = table[:148].assign(site=np.resize(list("pqrs"), 148))
    model = ss.SparseOLS.from_formula("y ~ a + site", table, unpenalized=["a", "site"])
    expected = sm.OLS.from_formula("y ~ a + C(site, Sum)", table).fit().conf_int()
    intervals = model.average().conf_int().loc[["sitep", "siteq", "siter"]]
    assert_allclose(intervals, expected.iloc[1:4], atol=0.1)


@pytest.mark.filterwarnings("ignore::sparsesvr.ConvergenceWarning")
def test_intervals_stay_honest_when_unpenalised_variables_use_up_the_rows():
    covered, names = [], [f"x{j}" for j in range(1, 19)]
    for rng in map(np.random.default_rng, range(12)):
        X, y = rng.normal(size=(20, 20)), rng.normal(size=20)
        lower, upper = (
            ss.SparseSVR(y, X, unpenalized=names).average(n_draws=200).conf_int().values.T
        )
        covered.append((lower * upper)[1:19] < 0)
    assert np.mean(covered) > 0.8


def test_prediction_intervals_cover_new_rows_under_heavy_tails():
    draw = ss.datasets.simulate("II", n=3400, noise="t2", seed=0)
    band = ss.SparseSVR(draw.y[:400], draw.X[:400]).average().predict_interval(draw.X[400:])
    assert 0.86 <= draw.y[400:].between(band["lower"], band["upper"]).mean() <= 0.94


@pytest.mark.parametrize("pattern", ["rising", "falling", "skewed"])
def test_prediction_intervals_cover_at_low_and_high_fits_when_the_spread_varies(pattern):
    rng = np.random.default_rng(0)
    X, z = rng.uniform(-1, 1, (9000, 4)), rng.normal(size=9000)
    scale = np.exp(1.5 * X[:, 0] * (-1 if pattern == "falling" else 1))
    y = 8 * X[:, 0] + scale * (np.expm1(z / 2) if pattern == "skewed" else z)
    average = ss.SparseSVR(y[:1000], X[:1000]).average(n_draws=500)
    band = average.predict_interval(X[1000:]).assign(y=y[1000:])
    inside = band["y"].between(band["lower"], band["upper"])
    assert_allclose(inside.groupby(pd.qcut(band["fit"], 3), observed=True).mean(), 0.9, atol=0.05)
    assert "spread varies" in str(average.summary())


@pytest.mark.filterwarnings("ignore::sparsesvr.ConvergenceWarning")
@pytest.mark.parametrize(("n_columns", "slope"), [(5, 1.0), (150, 0.0)])
def test_one_spread_is_seldom_said_to_vary(n_columns, slope):
    def said_to_vary(rng):
        X = rng.normal(size=(60, n_columns))
        average = ss.SparseSVR(slope * X[:, 0] + rng.exponential(size=60), X).average(n_draws=100)
        return "spread varies" in str(average.summary())

    # At the test's level of 1%, three in thirty have a chance of 0.003.
    assert sum(map(said_to_vary, np.random.default_rng(0).spawn(30))) < 3


@pytest.mark.parametrize("coded", [slice(None, None, 16), slice(-4, None)], ids=["all over", "top"])
def test_gross_responses_do_not_widen_a_varying_spread(coded):
    x = np.linspace(1, 10, 400)
    y = 10 * x + x * np.random.default_rng(0).normal(size=400)
    y[coded] = 9999
    band = ss.SparseSVR(y, x).average().predict_interval(x, level=0.95)
    lower, upper = (band[["lower", "upper"]].to_numpy().T - 10 * x) / x
    assert np.mean(norm.cdf(upper) - norm.cdf(lower)) > 0.93
    assert np.max(upper - lower) < 3 * (2 * 1.96)


@pytest.mark.parametrize("growth", [0, 1], ids=["one spread", "a varying one"])
def test_outliers_that_intervals_would_miss_are_counted(growth):
    rng = np.random.default_rng(0)
    x, fifth = rng.uniform(1, 10, 300), np.arange(300) % 5 == 0
    clean, gross = 10 * x + x**growth * rng.normal(size=300), rng.uniform(300, 1000, 300)
    with pytest.warns(UserWarning, match="2[01]% of the responses are outliers that lie beyond"):
        ss.SparseSVR(clean + fifth * gross, x).average(n_draws=250)
    ss.SparseSVR(clean + fifth * gross, x, weights=1 - 0.9 * fifth).average(n_draws=250)
    ss.SparseSVR(clean + rng.standard_cauchy(300), x).average(n_draws=250)


@pytest.mark.filterwarnings("ignore::sparsesvr.ConvergenceWarning")
def test_neither_a_tiny_exact_table_nor_a_few_draws_pass_for_outliers():
    X, e = np.random.default_rng(19).normal(size=(2, 2000, 2))
    exact = ss.SparseSVR(1 + 2 * X[:4, 0], X[:4]).average()
    hasty = ss.SparseSVR(2 * X[:, 0] + e[:, 0], X).average(n_draws=4, n_chains=1)
    assert exact.selected == hasty.selected == ["x1"]


def test_counts_by_group_get_intervals_as_wide_as_poissons():
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(3000, 2))
    means = 3 + X @ [10, 5]
    band = ss.SparseSVR(rng.poisson(means), X).average(n_draws=500).predict_interval(X)
    assert_allclose(band["upper"] - band["lower"], 2 * 1.645 * np.sqrt(means), rtol=0.2)


def test_so_do_counts_in_groups_that_share_no_value():
    rng = np.random.default_rng(0)
    means = rng.choice([4, 20, 60], 1000)
    band = ss.SparseSVR(rng.poisson(means), means).average(n_draws=500).predict_interval(means)
    assert_allclose(band["upper"] - band["lower"], 2 * 1.645 * np.sqrt(means), rtol=0.2)


def test_an_interval_warns_where_the_spread_would_have_outgrown_it():
    rng = np.random.default_rng(0)
    x, noise = rng.uniform(1, 10, 500), rng.normal(size=500)
    far = [[-50], [11], [np.nan], [20], [50]]
    average = ss.SparseSVR(x * (5 + noise), x).average(n_draws=250)
    with pytest.warns(UserWarning, match="at 2 of the rows lies far beyond"):
        average.predict_interval(far)
    average.predict_interval(far, kind="mean")
    ss.SparseSVR(5 * x + noise, x).average(n_draws=250).predict_interval(far)


def test_one_outlier_among_few_rows_is_no_code_for_missing():
    x, y = [-0.39, 0.05, -0.17, -0.17, 0.06], [-0.02, -2.49, -0.15, -0.14, -0.01]
    with pytest.warns(ss.EmptyModelWarning, match="the other 20% count as outliers"):
        ss.SparseSVR(y, x).average()


@pytest.mark.parametrize("slope", [2, 20])
def test_copies_of_rounded_rows_seldom_pass_for_a_varying_spread(slope):
    def said_to_vary(rng):
        x, weights = rng.integers(5, size=200), rng.integers(1, 20, 200)
        model = ss.SparseSVR(np.round(slope * x + 1.5 * rng.normal(size=200)), x, weights=weights)
        return "spread varies" in str(model.average(n_draws=100).summary())

    assert sum(map(said_to_vary, np.random.default_rng(0).spawn(30))) < 3


@pytest.mark.filterwarnings("ignore:weights count rows")
def test_copies_of_rows_are_no_evidence_that_the_spread_varies():
    rng = np.random.default_rng(0)
    x, weights = rng.uniform(1, 10, 100), rng.integers(1, 20, 100)
    average = ss.SparseSVR(10 * x + rng.normal(size=100), x, weights=weights).average()
    assert "spread varies" not in str(average.summary())


def test_a_varying_spread_counts_weights_as_rows_and_is_saved(tmp_path):
    rng = np.random.default_rng(0)
    x, counts = rng.uniform(1, 10, (200, 1)), rng.choice(3, 200, p=[0.1, 0.8, 0.1])
    y, rows = x[:, 0] * rng.normal(3, 1, 200), np.arange(200).repeat(counts)
    ss.SparseSVR(y, x, weights=counts).average().save(tmp_path / "average.json")
    band = ss.load(tmp_path / "average.json").predict_interval([[1.0], [10.0]])
    assert_allclose(
        band, ss.SparseSVR(y[rows], x[rows]).average().predict_interval([[1.0], [10.0]]), rtol=0.01
    )
    low, high = band["upper"] - band["lower"]
    assert high > 3 * low


@pytest.mark.filterwarnings("ignore::sparsesvr.ConvergenceWarning")
def test_a_clear_effect_in_a_short_list_is_covered_among_few_rows():
    covered = []
    for rng in np.random.default_rng(0).spawn(200):
        x = rng.normal(size=12)
        average = ss.SparseSVR(x + rng.normal(size=12), x).average(n_draws=125)
        lower, upper = average.conf_int().iloc[1]
        covered.append(lower < 1 < upper)
    assert np.mean(covered) > 0.85


def test_where_every_variable_matters_it_is_near_the_ridge_that_knows_their_size():
    errors = []
    for rng in map(np.random.default_rng, range(12)):
        X, beta = rng.normal(size=(100, 20)), rng.choice([-1, 1], 20) / np.sqrt(20)
        y = X @ beta + rng.normal(size=100)
        ridge = np.linalg.solve(X.T @ X + 20 * np.eye(20), X.T @ y)
        errors.append([ss.SparseOLS(y, X).average().params.to_numpy()[1:] - beta, ridge - beta])
    ours, best = np.square(errors).sum(axis=(0, 2))
    assert ours < 1.35 * best


def test_the_seed_decides_the_draws_and_the_workers_do_not(average):
    again, other = average.model.average(n_jobs=2), average.model.average(seed=1)
    assert_frame_equal(again.draws, average.draws, check_exact=True)
    assert 0 < (other.inclusion - average.inclusion).abs().max() < 0.06
    assert other.params.equals(other.model.average(**other.options).params)


@pytest.mark.parametrize("fdr", [0.01, 0.1, 0.4])
def test_discoveries_are_the_longest_list_within_the_rate(average, fdr):
    ranked, found = (
        average.inclusion.sort_values(ascending=False, kind="stable"),
        average.discoveries(fdr),
    )
    assert found == list(ranked.index[: len(found)])
    assert 1 - ranked[found].mean() <= fdr < 1 - ranked.head(len(found) + 1).mean()


def test_groups_unpenalised_and_unoffered_variables_are_respected(table):
    model = ss.SparseSVR.from_formula("y ~ .", table.assign(k=1.0), unpenalized="e")
    average = model.average(group_factors=True, variables=["a", "b", "site", "k"])
    assert average.inclusion.filter(like="site").nunique() == 1
    assert average.inclusion[["c", "k", "e"]].tolist() == [0, 0, 1]
    assert set(average.discoveries()) == {"a", "b", "sitep", "siteq", "siter", "sites"}
    assert_series_equal(
        average.predict(table.drop(columns="c")).rename("fitted"), average.predict()
    )


def test_correlated_variables_that_share_the_credit_are_named(table):
    twins = table.assign(copy=3 - 2 * table["a"], near=table["b"] + table["d"])
    average = ss.SparseSVR.from_formula("y ~ . - d", twins).average()
    assert average.inclusion["a"] == pytest.approx(average.inclusion["copy"], abs=0.05)
    assert sorted(map(sorted, average.clusters["variables"])) == [["a", "copy"], ["b", "near"]]
    assert average.clusters["probability"].min() > 0.99
    text = " ".join(str(average.summary()).split())
    assert "Duplicate columns: a = copy" in text
    assert "at least one belongs with probability 1.00" in text


@pytest.mark.filterwarnings("ignore:The chains disagree")
@pytest.mark.parametrize("apart", [0, 0.05, 0.3])
@pytest.mark.parametrize("seed", range(3))
def test_many_measures_of_one_cause_are_named_as_a_cluster(apart, seed):
    rng = np.random.default_rng(seed)
    cause, X = rng.normal(size=120), rng.normal(size=(120, 14))
    X[:, :10] = cause[:, None] + apart * X[:, :10]
    average = ss.SparseSVR(0.7 * cause + rng.normal(size=120), X).average(n_draws=500)
    measures = average.inclusion[:10]
    assert measures.max() > 0.95 or len(average.clusters) == 1
    for variables, probability in average.clusters.itertuples(index=False):
        assert set(variables) <= set(measures.index)
        assert probability == (average.draws[variables] != 0).any(axis="columns").mean()


@pytest.mark.filterwarnings("ignore:The chains disagree")
@pytest.mark.parametrize(("high", "named"), [("pq", [list("pqrs")]), ("p", []), ("", [])])
def test_a_factor_whose_levels_share_the_credit_is_named(table, high, named):
    noise = np.random.default_rng(0).normal(size=len(table))
    data = table.assign(y=2 * table["site"].isin(list(high)) + table["a"] + noise)
    model = ss.SparseSVR.from_formula("y ~ .", data)
    clusters = model.average().clusters
    assert [sorted(name[-1] for name in names) for names in clusters["variables"]] == named
    assert (clusters["probability"] > 0.99).all()
    assert ("sitep" in model.average(group_factors=True).selected) == bool(high)


@pytest.mark.parametrize("family", [ss.SparseSVR, ss.SparseOLS])
def test_a_tiny_effect_is_found_when_the_fit_is_nearly_exact(table, family):
    y = table["a"] + 1e-4 * table["c"] + 1e-5 * np.random.default_rng(1).normal(size=150)
    average = family(y, table[list("abcde")]).average()
    assert average.selected == ["a", "c"]
    assert_allclose(average.conf_int().loc["c"], 1e-4, rtol=0.05)


@pytest.mark.parametrize("verb", ["select", "average"])
@pytest.mark.parametrize("family", [ss.SparseSVR, ss.SparseOLS])
def test_noise_too_small_to_be_seen_warns_but_no_noise_does_not(family, verb):
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"start": rng.uniform(1.6e9, 1.7e9, 100), "load": rng.normal(size=100)})
    exact = getattr(family(data["start"] + 60, data), verb)()
    assert exact.selected == ["start"]
    data["end"] = data["start"] + 60 + 3 * data["load"] + rng.normal(size=100)
    with pytest.warns(ss.ConvergenceWarning, match="offset"):
        getattr(family.from_formula("end ~ .", data), verb)()
    advised = family.from_formula("end ~ load + offset(start)", data)
    assert getattr(advised, verb)().selected == ["load"]


def test_a_factor_of_two_levels_is_one_variable(table):
    table = table.assign(site=np.where(table["site"] == "s", "s", "other"))
    full, treatment = (
        ss.SparseSVR.from_formula("y ~ .", table, **coding).average()
        for coding in ({}, {"contrasts": "treatment"})
    )
    assert "sites" in full.discoveries()
    assert_allclose(full.conf_int().drop("siteother"), treatment.conf_int(), atol=1e-3)
    assert "Redundant columns:  siteother" in str(full.summary())
    assert full.model.average(variables=["a", "siteother"]).inclusion["siteother"] > 0.95
    assert full.model.average(group_factors=True).inclusion["siteother"] > 0.95


def test_a_variable_that_the_unpenalised_ones_determine_takes_no_credit(table):
    table = table.assign(altitude=table["site"].map({"p": 20, "q": 310, "r": 95, "s": 1200}))
    aliased, plain = (
        ss.SparseSVR.from_formula(formula, table, unpenalized="site").average()
        for formula in ("y ~ a + site + altitude", "y ~ a + site")
    )
    assert aliased.inclusion["altitude"] == 0
    assert_allclose(aliased.conf_int().drop("altitude"), plain.conf_int(), atol=1e-3)


@pytest.mark.parametrize("verb", ["average", "select"])
def test_a_fit_that_is_exact_in_most_rows_says_that_it_ignores_the_others(verb):
    rng = np.random.default_rng(0)
    x, before = rng.normal(size=200), rng.uniform(50, 150, 200).round(1)
    change = np.maximum(2 * x + rng.normal(size=200) - 0.8, 0)
    data = {"x": x, "before": before, "after": (before + change + 0.3).round(1)}
    model = ss.SparseSVR.from_formula("after ~ x + before", pd.DataFrame(data))
    with pytest.warns(UserWarning, match="Most rows are fitted almost exactly"):
        getattr(model, verb)()


def test_an_effect_that_is_lost_beside_a_huge_one_warns_and_an_offset_finds_it():
    big, x, noise = np.random.default_rng(0).normal(size=(3, 200))
    data = {"big": 1e7 * big, "x": x, "y": 1e7 * big + x + noise}
    with pytest.warns(ss.ConvergenceWarning, match="Effects of that size cannot be seen"):
        assert ss.SparseOLS.from_formula("y ~ big + x", data).average().inclusion["x"] < 0.5
    average = ss.SparseOLS.from_formula("y ~ offset(big) + x", data).average()
    assert average.params["x"] == pytest.approx(1, abs=0.3)


def test_a_hundred_rows_are_enough_to_tell_that_intervals_miss_a_fifth():
    rng, fifth = np.random.default_rng(0), np.arange(100) % 5 == 0
    x, noise = rng.normal(size=(2, 100))
    y = x + noise + fifth * rng.uniform(100, 300, 100)
    with pytest.warns(UserWarning, match="outliers that lie beyond a 95% prediction interval"):
        band = ss.SparseSVR(y, x).average(n_draws=500).predict_interval(x, level=0.95)
    assert np.mean(y > band["upper"]) > 0.15


def test_a_gross_response_changes_little(table, average):
    spoilt = table.assign(y=table["y"].mask(table.index == "row0", 1e12))
    params = ss.SparseSVR.from_formula("y ~ .", spoilt).average().params
    assert_allclose(params[["a", "b"]], average.params[["a", "b"]], rtol=0.05)


@pytest.mark.parametrize(("n_rows", "effect"), [(3, 1e5), (16, 1e4), (30, -1e3)])
def test_a_huge_effect_of_a_rare_level_is_not_taken_for_outliers(table, n_rows, effect):
    rare = np.arange(150) < n_rows
    model = ss.SparseSVR(table["y"] + effect * rare, table.drop(columns="y").assign(rare=1 * rare))
    assert model.average().params["rare"] == pytest.approx(effect, abs=3)
    assert "rare" in model.select().selected


def test_a_rare_level_whose_gross_errors_have_no_direction_gets_no_effect(table):
    errors = np.pad([4e3, -2e3, 9e3, -5e3, 3e4, -1e3], (0, 144))
    X = table.drop(columns="y").assign(rare=1 * (errors != 0))
    assert abs(ss.SparseSVR(table["y"] + errors, X).average().params["rare"]) < 1


def test_a_rare_level_whose_rows_are_outliers_by_chance_gets_no_effect():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.normal(size=300), np.eye(100).repeat(3, axis=0)])
    coded = (rng.random(300) < 0.1) | (X[:, 1] == 1)
    y = np.where(coded, 9999, 3 * X[:, 0] + rng.normal(size=300))
    assert np.abs(ss.SparseSVR(y, X).select().params).max() < 10


def test_chains_that_disagree_say_what_to_do():
    draw = ss.datasets.simulate("III", n=50, rho=0.8, seed=0)
    with pytest.warns(ss.ConvergenceWarning, match="chains disagree.*n_draws="):
        average = ss.SparseSVR(draw.y, draw.X).average(n_draws=8)
    assert not average.converged
    assert average.n_draws == 8


def test_if_they_disagree_on_a_factors_levels_grouping_is_advised_and_helps():
    site = np.repeat(list("pqrstu"), 12)
    y = 3 * (site < "s") + np.random.default_rng(0).normal(size=72)
    model = ss.SparseSVR(y, pd.DataFrame({"site": site}))
    with pytest.warns(ss.ConvergenceWarning, match="columns of 'site'.*group_factors=True"):
        model.average(n_draws=500)
    assert model.average(n_draws=500, group_factors=True).converged


def test_an_incomplete_row_keeps_its_place(table, average):
    new = table.head(3).assign(a=[50, np.nan, 51])
    band = average.predict_interval(new)
    assert band.isna().all(axis="columns").to_dict() == {"row0": False, "row1": True, "row2": False}
    assert_allclose(band["fit"], average.predict(new))
    assert average.predict_interval(new.head(0)).shape == (0, 3)


def test_a_saved_average_gives_the_same_answers(table, average, tmp_path):
    average.save(file := tmp_path / "average.json")
    loaded = ss.load(file)
    assert file.stat().st_size < 300_000
    assert_frame_equal(loaded.predict_interval(table), average.predict_interval(), check_exact=True)
    assert_frame_equal(loaded.conf_int(), average.conf_int(), check_exact=True)
    assert_series_equal(loaded.inclusion, average.inclusion)
    assert (loaded.selected, loaded.discoveries()) == (average.selected, average.discoveries())


@pytest.mark.parametrize(
    ("version", "discoveries"),
    [
        (1, ["x1"]),
        pytest.param(
            2, ["x1", "x2"], marks=pytest.mark.filterwarnings("ignore:.*had not converged")
        ),
    ],
)
def test_the_frozen_examples_give_what_their_draws_say(version, discoveries):
    file = Path(__file__).parents[1] / "saved" / f"average-{version}.json"
    saved, loaded = json.loads(file.read_text())["model"], ss.load(file)
    draws, new = saved["draws"], pd.DataFrame({"x1": [1.0], "x2": [-2.0], "x3": [0.5]})
    standardised = (new.to_numpy()[0] - saved["center"]) * saved["factor"]
    terms = standardised[draws["columns"]] * draws["slopes"]
    steps = np.bincount(np.arange(200).repeat(draws["sizes"]), terms) + draws["level"]
    center = saved["intercept"] + np.dot(saved["center"], list(saved["slopes"].values()))
    fits = center + saved["step"] * steps
    widths = np.interp(fits, *saved["spread"].values()) if version > 1 else 1
    ends = np.quantile(fits + widths * saved["step"] * np.array(draws["noise"]), [0.1, 0.9])
    assert_allclose(loaded.predict_interval(new, level=0.8).iloc[0, 1:], ends)
    assert (loaded.selected, loaded.discoveries()) == (["x1", "x2"], discoveries)


def test_an_offset_moves_the_intervals(table, average):
    shifted = table.assign(y=table["y"] + 1024, base=1024.0)
    other = ss.SparseSVR.from_formula("y ~ . - base + offset(base)", shifted).average()
    assert_allclose(other.predict_interval(shifted) - 1024, average.predict_interval(), atol=0.01)


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (lambda average: average.conf_int(level=95), "level"),
        (lambda average: average.discoveries(-0.1), "fdr"),
        (lambda average: average.predict_interval(kind="confidence"), "kind"),
        (lambda average: average.model.average(n_draws=0), "n_draws"),
        (lambda average: average.model.average(n_chains=0), "n_chains"),
        (lambda average: average.model.average(seed=-1), "seed"),
        (lambda average: average.model.average(n_jobs=0), "n_jobs"),
    ],
)
def test_a_bad_option_is_named(average, call, name):
    with pytest.raises(ValueError, match=f"^{name} must"):
        call(average)


def test_a_level_beyond_the_draws_is_warned_of(average):
    with pytest.warns(UserWarning, match="cannot resolve"):
        average.conf_int(level=0.99999)


def test_an_interval_at_an_unseen_level_warns_that_it_leaves_out_their_spread(table, average):
    with pytest.warns(UserWarning, match="unseen level.*far too narrow"):
        average.predict_interval(table.assign(site="z"), unseen="average")
    known = table.assign(a=table["a"].shift())
    expected = average.predict_interval(known)
    assert average.predict_interval(known, unseen="average").equals(expected)


@pytest.mark.parametrize("seed", range(4))
def test_the_default_goes_on_until_the_estimates_agree_too(seed):
    plant = ss.datasets.load("power_plant")
    average = ss.SparseSVR.from_formula("power ~ .", plant).average(seed=seed)
    assert average.converged
