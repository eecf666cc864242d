"""Rows that are far out in the predictors: warnings, resistance and diagnostics."""

import numpy as np
import pandas as pd
import pytest
from frozen import DATA
from numpy.testing import assert_allclose

import sparsesvr as ss
from sparsesvr import plots
from sparsesvr.sklearn import SparseSVRRegressor

pytestmark = pytest.mark.filterwarnings("ignore::sparsesvr.EmptyModelWarning")
CONCRETE = ss.datasets.load("concrete")
SLIPPED = CONCRETE.assign(cement=CONCRETE["cement"].mask(CONCRETE.index == 0, 54_000))
RESIST = {"leverage": "resist"}


def classic(name):
    data = pd.read_csv(DATA / f"{name}.csv").rename(index=lambda row: row + 1)
    return ss.SparseSVR.from_formula(f"{data.columns[-1]} ~ .", data)


def contaminated(seed=0, n=100, p=6):
    """Three effects, and five rows with a slipped decimal point in the first."""
    rng = np.random.default_rng(seed)
    X = rng.normal(5, 1, size=(n, p))
    y = X[:, :3] @ [2, -1.5, 1] + rng.normal(size=n) / 2
    X[:5, 0] *= 10
    return y, X


def test_the_giant_stars_are_set_aside_and_the_slope_is_near_lmrobs():
    fit = classic("stars").select(**RESIST)
    assert {11, 20, 30, 34} <= set(fit.set_aside)
    assert fit.params["log.Te"] == pytest.approx(2.253, abs=0.8)
    assert f"{len(fit.set_aside)} set aside" in str(fit.summary())


@pytest.mark.parametrize("verb", ["fit", "select", "average"])
def test_hbk_loses_its_bad_leverage_points_and_keeps_its_good_ones(verb):
    fit = getattr(classic("hbk"), verb)(**RESIST)
    assert (fit.set_aside.tolist(), fit.nobs) == (list(range(1, 11)), 65)
    if verb != "fit":
        kinds = fit.outliers()["kind"]
        assert kinds[:14].tolist() == ["bad leverage"] * 10 + ["good leverage"] * 4
        assert not kinds[14:].str.contains("leverage").any()


@pytest.mark.parametrize(
    ("verb", "options"),
    [
        ("select", {}),
        ("fit", {"variables": ["water"]}),
        ("average", {}),
        ("fit_path", {"cost": 1}),
        ("cross_validate", {"folds": 2, "cost": 1}),
        ("stability", {"n_resamples": 2, "cost": 1}),
    ],
)
@pytest.mark.filterwarnings("ignore:The residuals of neighbouring rows")
def test_a_gross_cell_is_named_once_even_if_its_column_is_dropped(verb, options):
    model = ss.SparseSVR.from_formula("strength ~ .", SLIPPED[:300])
    with pytest.warns(ss.LeverageWarning, match="'cement' is 54000 in row 0") as caught:
        getattr(model, verb)(**options)
    assert [warning.category for warning in caught].count(ss.LeverageWarning) == 1


@pytest.mark.parametrize("term", ["ns(cement, 3)", "poly(cement, 2)", "cement:factor(age > 28)"])
def test_a_gross_cell_is_found_behind_a_term_of_several_columns(term):
    with pytest.warns(ss.LeverageWarning, match="'cement' is 54000"):
        ss.SparseSVR.from_formula(f"strength ~ water + {term}", SLIPPED).fit()


def test_a_gross_cell_is_found_in_an_amount_that_is_mostly_zero_and_without_scaling():
    data = CONCRETE.assign(ash=CONCRETE["ash"].mask(CONCRETE.index == 200, 9_510))
    with pytest.warns(ss.LeverageWarning, match="'ash' is 9510 in row 200"):
        ss.SparseOLS.from_formula("strength ~ .", data, scale=False).fit()


@pytest.mark.parametrize(("code", "count"), [(-999, 20), (-99_999, 2), (99_999, 70), (9.97e36, 5)])
def test_a_code_for_missing_values_is_named_though_no_one_cell_dominates(code, count):
    data = CONCRETE.assign(cement=CONCRETE["cement"].mask(CONCRETE.index < count, code))
    with pytest.warns(ss.LeverageWarning, match=f"'cement' .* row 0 and far out in {count - 1} "):
        ss.SparseSVR.from_formula("strength ~ .", data).fit()


def test_a_gross_cell_is_named_if_its_row_counts_twice():
    weights = np.where(SLIPPED.index == 0, 2, 1)
    with pytest.warns(ss.LeverageWarning, match="'cement' is 54000 in row 0"):
        ss.SparseSVR.from_formula("strength ~ .", SLIPPED, weights=weights).fit()


@pytest.mark.parametrize("verb", ["fit", "select"])
@pytest.mark.parametrize("family", [ss.KernelSVR, ss.ConeNHSVM, ss.NHSVM])
@pytest.mark.filterwarnings("ignore:The default grid ends")
def test_every_model_names_a_gross_cell_once(family, verb):
    response = "strength" if family is ss.KernelSVR else "I(strength > 35)"
    model = family.from_formula(f"{response} ~ cement + age", SLIPPED[:120])
    with pytest.warns(ss.LeverageWarning, match="54000 in row 0.*mark it as missing") as caught:
        getattr(model, verb)()
    assert sum("The default grid ends" not in str(each.message) for each in caught) == 1


def test_a_cell_that_flattens_the_rest_of_a_kernels_column_is_named():
    X = np.random.default_rng(0).normal(size=(200, 2))
    y = np.sin(2 * X[:, 0]) + X[:, 1]
    clean, X[0, 0] = ss.KernelSVR(y, X).fit(), 60
    with pytest.warns(ss.LeverageWarning, match="'x1' is 60 in row 0"):
        assert ss.KernelSVR(y, X).fit().resid[1:].std() > 2 * clean.resid.std()


@pytest.mark.parametrize("n_rows", [10, 30, 300])
def test_rare_dummies_and_skewed_columns_are_no_gross_cells(n_rows, recwarn):
    rng = np.random.default_rng(0)
    X = np.c_[rng.random((n_rows, 200)) < 0.03, rng.gamma(4, size=(n_rows, 20))]
    ss.SparseSVR(X[:, -1] + rng.normal(size=n_rows), X).fit(penalty="none")
    assert not recwarn


@pytest.mark.parametrize("name", ["concrete", "wine_red", "wine_white", "power_plant"])
def test_no_bundled_set_warns(name, recwarn):
    data = ss.datasets.load(name)
    ss.SparseSVR(data.iloc[:, -1], data.iloc[:, :-1]).fit()
    assert not recwarn


def test_resisting_keeps_cement():
    fit = ss.SparseSVR.from_formula("strength ~ .", SLIPPED).select(**RESIST)
    clean = ss.SparseSVR.from_formula("strength ~ .", CONCRETE).select()
    assert 0 in fit.set_aside
    assert fit.params["cement"] == pytest.approx(clean.params["cement"], rel=0.15)
    assert fit.outliers().loc[0, ["kind", "column"]].tolist() == ["bad leverage", "cement"]


@pytest.mark.parametrize("family", [ss.SparseSVR, ss.SparseOLS])
def test_a_resistant_fit_is_the_plain_fit_of_the_other_rows(family):
    y, X = contaminated()
    fit = family(y, X).fit(**RESIST)
    assert fit.set_aside.tolist() == [0, 1, 2, 3, 4]
    assert_allclose(fit.params, family(y[5:], X[5:]).fit().params, atol=1e-8)
    assert_allclose(family(y, X).fit(**fit.options).params, fit.params)
    with pytest.warns(ss.LeverageWarning):
        assert family(y, X).fit().set_aside.empty


def test_every_tuning_verb_finds_the_true_variables():
    model, true = ss.SparseSVR(*contaminated()), ["x1", "x2", "x3"]
    assert model.fit_path(n_grid=10, **RESIST).select().selected == true
    assert model.select(penalty="aal0", c=1, **RESIST).selected[:3] == true
    assert model.stability(5, **RESIST)[true].min() == 1
    estimator = SparseSVRRegressor("select", **RESIST).fit(*contaminated()[::-1])
    assert_allclose(estimator.coef_, [2, -1.5, 1, 0, 0, 0], atol=0.2)


def test_cross_validation_decides_inside_each_fold_and_scores_no_rejected_row():
    (y, X), folds = contaminated(), np.arange(100) % 4
    cv = ss.SparseSVR(y, X).cross_validate(folds, cost=1, **RESIST)
    for fold, error in cv.fold_errors.iloc[0].items():
        training = ss.SparseSVR(y[folds != fold], X[folds != fold])
        fit, test = training.fit(response_scale="mad", **RESIST), (folds == fold) & (X[:, 0] < 20)
        assert error == pytest.approx(np.abs(y[test] - fit.predict(X[test])).mean())
    assert cv.select().set_aside.tolist() == [0, 1, 2, 3, 4]
    assert "without 5 of the held-out rows" in cv.select().tuning


def test_folds_that_lie_apart_do_not_go_unscored_in_silence():
    rng, site = np.random.default_rng(0), np.repeat([0, 1, 2, 2], 40)
    X = rng.normal(size=(160, 2)) + np.outer(site == 2, [12, 0])
    model = ss.SparseSVR(X @ [2, 1] - 30 * (site == 2) + rng.normal(size=160) / 2, X)
    with pytest.raises(ValueError, match="Every fold lies too far from the others"):
        model.cross_validate(site == 2, cost=1, **RESIST)
    with pytest.warns(ss.LeverageWarning, match="80 rows that the fit keeps"):
        model.cross_validate(site, cost=1, **RESIST)


def test_dummies_and_counts_that_are_mostly_zero_make_no_row_far():
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"x": rng.uniform(size=200), "dummy": np.arange(200) == 0})
    data["dummy"], data["site"] = data["dummy"].astype(int), ["rare"] * 2 + ["usual"] * 198
    data["count"] = np.append([40, 9, 7], rng.poisson(0.3, 197))
    data["y"] = data["x"] + rng.normal(size=200) + 50 * (np.arange(200) < 3)
    model = ss.SparseSVR.from_formula("y ~ .", data)
    assert model.select(**RESIST).set_aside.empty
    assert not model.fit().outliers()["kind"].str.contains("leverage").any()


@pytest.mark.parametrize("kind", ["whole dollars", "rating"])
def test_a_gross_cell_is_found_among_whole_numbers_that_are_mostly_tied(kind):
    rng = np.random.default_rng(0)
    x, slope, gross = (rng.random(300) < 0.4) * rng.normal(500, 100, 300).round(), 0.01, 50_000
    if kind == "rating":
        x, slope, gross = rng.choice([1, 2, 3, 3, 3, 3, 3, 3, 4, 5], 300), 1, -999
    y, x[0] = slope * x + rng.normal(0, 0.5, 300), gross
    with pytest.warns(ss.LeverageWarning, match=f"{gross} in row 0"):
        ss.SparseSVR(y, x).fit()
    fit = ss.SparseSVR(y, x).select(**RESIST)
    assert fit.set_aside.tolist() == [0]
    assert fit.params["x1"] == pytest.approx(slope, rel=0.1)


def test_one_large_value_of_a_rare_amount_does_not_make_its_ordinary_values_far():
    porch = np.concatenate([[500], np.arange(150, 250, 3), np.zeros(3000)])
    fit = ss.SparseSVR(np.sin(np.arange(len(porch))), porch).fit()
    assert fit.outliers().query("distance > 1").index.tolist() == [0]


def test_a_row_set_aside_that_trebles_the_range_of_a_polynomial_warns():
    x = np.linspace(10, 30, 200)
    y = np.random.default_rng(0).normal(3 * np.sin(x / 2), 0.3)
    data, formula = pd.DataFrame({"x": np.append(70, x[1:]), "y": y}), "y ~ poly(x, 5)"
    with pytest.warns(ss.LeverageWarning, match="still stretch the range of 'x'"):
        fit = ss.SparseSVR.from_formula(formula, data).fit(**RESIST)
    again = ss.SparseSVR.from_formula(formula, data[1:]).fit(**RESIST)
    assert np.std(fit.predict(data[1:]) - y[1:]) > 1.5 * again.resid.std()


def test_a_far_row_of_no_weight_is_not_said_to_be_set_aside():
    x = np.append(1000, np.linspace(10, 30, 199))
    data = {"x": x, "y": np.random.default_rng(0).normal(np.minimum(x, 30), 0.5), "w": 1 * (x < 99)}
    assert ss.SparseSVR.from_formula("y ~ poly(x, 2)", data, weights="w").fit(**RESIST).nobs == 199


@pytest.mark.parametrize("term", ["poly(x, 2)", "ns(x, 4)"])
def test_a_basis_that_was_computed_with_a_row_set_aside_warns(term):
    x = np.linspace(10, 30, 200)
    y = (x - 20) ** 2 / 10 + np.random.default_rng(0).normal(0, 0.5, 200)
    data = pd.DataFrame({"x": np.append(1000, x[1:]), "y": y})
    with pytest.warns(ss.LeverageWarning, match="still stretch the range of 'x'"):
        fit = ss.SparseSVR.from_formula(f"y ~ {term}", data).fit(**RESIST)
    again = ss.SparseSVR.from_formula(f"y ~ {term}", data.drop(fit.set_aside)).fit(**RESIST)
    assert again.resid.std() < 0.6


def test_a_response_that_is_constant_in_the_rows_left_selects_nothing():
    x, y = np.append(np.random.default_rng(0).normal(size=99), 500), np.append(np.zeros(99), 1)
    fit = ss.SparseSVR(y, x).select(**RESIST)
    assert (fit.set_aside.tolist(), fit.params.tolist()) == ([99], [0, 0])


def test_a_column_that_is_nearly_half_zeros_makes_few_rows_far():
    table = ss.SparseSVR.from_formula("strength ~ slag", CONCRETE).fit().outliers()
    assert (table["distance"] > 1).mean() < 0.01


def test_a_slip_is_found_though_few_rows_leave_its_slope_in_doubt():
    """Along a slope of two standard errors, the band at the slip holds every ordinary response."""
    found = []
    for rng in map(np.random.default_rng, range(20)):
        X = rng.normal(5, 1, size=(30, 3))
        y = X @ [0.4, 1, 0] + rng.normal(size=30)
        X[0, 0] *= 10
        found.append(0 in ss.SparseSVR(y, X).fit(**RESIST).set_aside)
    assert np.mean(found) >= 0.7


def test_a_very_far_row_on_a_clear_line_is_seldom_lost():
    lost = []
    for rng in map(np.random.default_rng, range(40)):
        x = np.append(100, rng.normal(size=29))
        lost.append(0 in ss.SparseSVR(x + rng.normal(size=30), x).fit(**RESIST).set_aside)
    assert np.mean(lost) <= 0.1


@pytest.mark.parametrize("of_far_rows", [0, 1, 30])
def test_weights_decide_as_repeated_rows_would(of_far_rows):
    (y, X), counts = contaminated(), np.arange(100) % 3 + 1
    counts[:5] *= of_far_rows
    weighted = ss.SparseSVR(y, X, weights=counts).fit(**RESIST)
    repeated = ss.SparseSVR(y.repeat(counts), X.repeat(counts, axis=0)).fit(**RESIST)
    assert_allclose(weighted.params, repeated.params, atol=1e-6)


def test_the_order_of_many_rows_does_not_decide():
    wine = ss.datasets.load("wine_white")
    orders = [wine.sample(frac=1, random_state=seed) for seed in range(4)]
    fits = [ss.SparseSVR.from_formula("quality ~ .", data).fit(**RESIST) for data in orders]
    (aside,) = {frozenset(fit.set_aside) for fit in fits}
    assert wine["density"].idxmax() in aside


@pytest.mark.parametrize("seed", range(3))
def test_a_far_row_is_judged_by_the_spread_at_its_own_fit(seed):
    """An error of 4 is eight standard deviations in the first row, and about one in the second."""
    rng = np.random.default_rng(seed)
    X = rng.uniform(size=(600, 2))
    y = 20 * X[:, 0] + rng.normal(0, 0.5 + 4 * X[:, 0] ** 2)
    X[:2], y[:2] = [[0.05, 4], [0.95, 4]], [1 + 4, 19 + 4]
    assert ss.SparseSVR(y, X).select(**RESIST).set_aside.tolist() == [0]


def test_at_most_a_quarter_of_the_rows_are_set_aside():
    y, X = contaminated()
    X[np.arange(30), 3 + np.arange(30) % 3], y[:30] = 1000 * 0.9 ** np.arange(30), 1e9
    set_aside = ss.SparseSVR(y, X).fit(**RESIST).set_aside
    assert len(set_aside) == 25
    assert set_aside.max() < 30


@pytest.mark.parametrize("n", [2, 3, 5, 8])
def test_very_few_rows_and_a_nearly_constant_response_are_fitted(n):
    x, y = np.append(np.arange(n - 1.0), 1e3), np.append(np.zeros(n - 1), 1.0)
    fit = ss.SparseSVR(y, x).fit(**RESIST)
    assert np.isfinite(fit.outliers()[["residual", "distance"]]).all(axis=None)


def test_a_thin_baseline_is_named():
    site = ["a"] + list("bcd") * 20
    data = {"site": site, "y": np.arange(61) % 3 + np.linspace(0, 1, 61)}
    with pytest.warns(ss.LeverageWarning, match="'a' of 'site' has 1 row,"):
        ss.SparseSVR.from_formula("y ~ site", data, contrasts="treatment").fit()
    ss.SparseSVR.from_formula("y ~ relevel(site, 'b')", data, contrasts="treatment").fit()


def test_so_is_one_that_has_weight_0_or_no_rows():
    data = pd.DataFrame({"site": pd.Categorical(list("abc") * 20), "k": ["u", "v"] * 30})
    data["y"], rows = np.arange(60) % 3 + np.linspace(0, 1, 60), data["site"] != "a"
    for model in [
        ss.SparseSVR.from_formula("y ~ site", data, weights=1.0 * rows, contrasts="treatment"),
        ss.SparseSVR.from_formula("y ~ k + site", data[rows]),
    ]:
        with pytest.warns(ss.LeverageWarning, match="'a' of 'site' (has|counts as) 0 rows,"):
            model.fit()


@pytest.mark.parametrize("term", ["site", "dummy"])
@pytest.mark.parametrize("verb", ["select", "average"])
def test_a_level_that_the_weights_all_but_hide_is_named(term, verb):
    rng, site = np.random.default_rng(0), np.repeat(list("abc"), 100)
    data = {"site": site, "dummy": 1.0 * (site == "c"), "x": rng.normal(size=300)}
    data["y"] = data["x"] + data["dummy"] + rng.normal(size=300)

    def run(weight):
        weights = np.where(site == "c", weight, 1)
        options = {"weights": weights, "weight_type": "relative"}
        getattr(ss.SparseSVR.from_formula(f"y ~ x + {term}", data, **options), verb)()

    run(0.2)
    with pytest.warns(UserWarning, match=f"the 100 rows with row 200's '{term}' as 1[.]"):
        run(0.01)


def test_so_is_an_unpenalised_level_of_next_to_no_weight():
    rng, site = np.random.default_rng(0), np.repeat(list("abc"), [50, 50, 3])
    data = {"site": site, "x": rng.normal(size=103), "y": rng.normal(size=103)}
    options = {"weights": np.where(site == "c", 0.1, 1), "unpenalized": "site"}
    with pytest.warns(UserWarning, match="the 3 rows with row 100's 'site' as 0.3[.]"):
        ss.SparseSVR.from_formula("y ~ x + site", data, **options).average(n_draws=250)


def test_weights_that_treble_the_evidence_warn_that_noise_gains_by_it():
    rng = np.random.default_rng(0)
    y, X, weights = rng.normal(size=100), rng.normal(size=(100, 14)), rng.uniform(2, 4, 100)
    with pytest.warns(UserWarning, match="weights count rows.*follow the noise"):
        counted = ss.SparseOLS(y, X, weights=weights).average()
    relative = ss.SparseOLS(y, X, weights=weights, weight_type="relative").average()
    assert counted.inclusion.sum() > relative.inclusion.sum()


@pytest.mark.parametrize(("n_columns", "most"), [(12, 5), (5, 50)])
def test_so_do_whole_weights_among_fewer_columns_the_larger_they_are(n_columns, most):
    n_false = 0
    for rng in np.random.default_rng(0).spawn(10):
        y, X = rng.normal(size=100), rng.normal(size=(100, n_columns))
        model = ss.SparseOLS(y + X[:, 0], X, weights=rng.integers(1, most + 1, 100))
        with pytest.warns(UserWarning, match="weights count rows.*follow the noise"):
            n_false += len(set(model.average().selected) - {"x1"})
    assert n_false > 10


@pytest.mark.filterwarnings("ignore:The residuals are larger than usual")
def test_uneven_fractional_weights_warn_that_they_count_rows_and_relative_ones_select_no_noise():
    sizes = []
    for rng in map(np.random.default_rng, range(5)):
        y, X, weights = rng.normal(size=200), rng.normal(size=(200, 20)), rng.lognormal(0, 2, 200)
        relative = ss.SparseSVR(y, X, weights=weights, weight_type="relative")
        sizes.append(len(relative.select().selected))
    assert np.mean(sizes) < 1
    with pytest.warns(UserWarning, match="weights count rows.*weight_type='relative'"):
        ss.SparseSVR(y, X, weights=weights).select()


@pytest.mark.parametrize("plot", [plots.outlier_map, plots.qq])
def test_the_plots_draw_every_row_and_label_the_worst(plot):
    from matplotlib.figure import Figure

    ax = plot(classic("stars").select(**RESIST), Figure().subplots(), top=4)
    assert sum(len(line.get_xdata()) for line in ax.lines if line.get_linestyle() == "None") == 47
    labels = ", ".join(text.get_text() for text in ax.texts)
    assert sorted(labels.split(", ")) == ["11", "20", "30", "34"]


def test_a_weighted_row_lies_amid_its_copies_in_the_quantile_plot():
    from matplotlib.figure import Figure

    (y, X), weights = (part[5:] for part in contaminated()), np.resize([1, 1, 9], 95)
    rows = np.repeat(np.arange(95), weights)
    fits = ss.SparseOLS(y, X, weights=weights).fit(), ss.SparseOLS(y[rows], X[rows]).fit()
    weighted, copied = (plots.qq(fit, Figure().subplots()).lines[0].get_xydata() for fit in fits)
    middles = pd.Series(copied[:, 0]).groupby(copied[:, 1].round(8)).median()
    assert_allclose(weighted[:, 0], middles)


def test_a_logarithmic_axis_says_so_and_has_ticks_to_read_it_by():
    from matplotlib.figure import Figure

    y, X = (part[5:] for part in contaminated())
    ax = plots.qq(ss.SparseSVR(y + 20 * (np.arange(95) == 0), X).select(), Figure().subplots())
    assert "Logarithmic" in ax.get_ylabel()
    assert {5, 10, 20} <= set(ax.get_yticks())


def test_a_fold_with_no_scored_row_has_no_error_and_does_not_count():
    cv = ss.SparseSVR(*contaminated(n=40)).cross_validate(np.arange(40), cost=1, **RESIST)
    errors = cv.fold_errors.iloc[0]
    assert errors[:5].isna().all()
    assert_allclose(cv.table[["error", "se"]].iloc[0], [errors.mean(), errors.sem()])


def test_a_bad_row_of_great_relative_weight_leaves_no_trace():
    (y, X), weights = contaminated(), np.append(25.0, np.ones(99))
    y, X = np.delete(y, range(1, 5)), np.delete(X, range(1, 5), axis=0)
    model = ss.SparseSVR(y, X, weights=weights[:96], weight_type="relative")
    assert_allclose(model.fit(**RESIST).params, ss.SparseSVR(y[1:], X[1:]).fit().params, atol=1e-8)


def test_a_level_that_loses_every_row_is_named():
    y, X = contaminated()
    data = pd.DataFrame(X).assign(site=["c"] * 5 + ["a", "b"] * 47 + ["a"])
    with pytest.warns(ss.LeverageWarning, match="every row with row 0's level of 'site'"):
        ss.SparseSVR(y, data).fit(**RESIST)


@pytest.mark.filterwarnings("ignore::sparsesvr.LeverageWarning")
@pytest.mark.parametrize("verb", ["fit", "select", "average"])
@pytest.mark.parametrize(
    ("term", "site", "message"),
    [
        ("site", "c", "'c' of 'site' had no weight"),
        ("site:shift", "b", "No row of the fit had site = 'b' with shift = 'night'"),
    ],
)
def test_what_only_the_rows_set_aside_had_is_unseen_even_once_saved(
    verb, term, site, message, tmp_path
):
    y, X = contaminated()
    data = pd.DataFrame(X[:, :3], columns=["u", "v", "w"]).assign(
        y=y,
        site=[site] * 5 + ["a", "a", "b"] * 31 + ["a", "a"],
        shift=["night"] * 5 + ["night", "day", "day"] * 31 + ["night", "day"],
    )
    model = ss.SparseSVR.from_formula(f"y ~ u + v + w + {term}", data, unpenalized=[term])
    fit = getattr(model, verb)(**RESIST)
    fit.save(tmp_path / "fit.json")
    for each in fit, ss.load(tmp_path / "fit.json"):
        assert each.predict(data, unseen="missing").isna().tolist() == [True] * 5 + [False] * 95
        with pytest.warns(UserWarning, match=message):
            each.predict(data)
    assert fit.predict().notna().all()


@pytest.mark.filterwarnings("ignore::sparsesvr.LeverageWarning")
def test_a_new_level_is_predicted_at_the_mean_of_the_rows_that_were_used():
    y, X = contaminated()
    data = pd.DataFrame(X).assign(site=["c"] * 5 + ["a", "b"] * 47 + ["a"])
    fit = ss.SparseSVR(y + 4 * (data["site"] == "a"), data).fit(penalty="none", **RESIST)
    used = data.drop(fit.set_aside)
    averaged = fit.predict(used.assign(site="new"), unseen="average")
    assert averaged.mean() == pytest.approx(fit.predict(used).mean())
