import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_frame_equal
from scipy.optimize import minimize
from scipy.special import expit, softmax
from two_classes import blobs

import sparsesvr as ss
from sparsesvr._solvers.probabilities import couple, fit_sigmoid

each_model = pytest.mark.parametrize("model", [ss.ConeNHSVM, ss.NHSVM])


def normal_classes(seed, n, shares):
    """Classes of unit variance, with each row's true probabilities."""
    rng, means = np.random.default_rng(seed), 1.5 * np.eye(len(shares), 3)
    y = rng.choice(len(shares), n, p=shares)
    X = rng.normal(size=(n, 3)) + means[y]
    return y, X, softmax(X @ means.T + np.log(shares), axis=1)


@pytest.mark.parametrize("shift", [0.5, 3, 50])
def test_the_sigmoid_is_logistic_regression_on_platts_targets(shift):
    rng, first = np.random.default_rng(0), np.arange(60) < 12
    values, weights = rng.normal(size=60) + shift * first, rng.uniform(0.5, 2, 60)
    counts = np.where(first, weights[first].sum(), weights[~first].sum())
    targets = np.where(first, counts + 1, 1) / (counts + 2)
    peer = sm.GLM(targets, sm.add_constant(values), sm.families.Binomial(), var_weights=weights)
    expected = peer.fit(tol=1e-12).params
    assert_allclose(fit_sigmoid(values, first, weights), expected, rtol=1e-6)


@pytest.mark.parametrize("far", [-1e6, -200, 200, 1e6])
def test_one_far_value_does_not_flatten_the_sigmoid(far):
    # Unit normals 2 apart have log odds of twice the distance from their midpoint.
    rng, first = np.random.default_rng(0), np.arange(400) < 200
    values = np.append(far, rng.normal(np.where(first, 1, -1))[1:])
    assert_allclose(fit_sigmoid(values, first, np.ones(400)), [0, 2], atol=0.4)


def test_a_far_group_that_is_mostly_of_one_class_keeps_its_probability():
    rng, far = np.random.default_rng(0), np.arange(1000) < 30
    first = np.where(far, np.arange(1000) < 24, rng.random(1000) < 0.3)
    intercept, slope = fit_sigmoid(50 * far + rng.normal(size=1000), first, np.ones(1000))
    assert expit(intercept + 50 * slope) == pytest.approx(0.8, abs=0.02)


@pytest.mark.parametrize("values", [np.zeros(400), np.arange(400.0)], ids=["constant", "reversed"])
def test_values_that_tell_nothing_give_the_share_of_the_class(values):
    intercept, slope = fit_sigmoid(values, np.arange(400) < 100, np.ones(400))
    assert slope > 0
    assert_allclose(expit(intercept + slope * values), 0.25, atol=1e-3)


@pytest.mark.parametrize("k", [3, 5])
def test_coupling_minimises_wu_lin_and_wengs_criterion(k):
    first, second = np.triu_indices(k, 1)
    log_odds = np.random.default_rng(k).normal(scale=2, size=(len(first), 3))
    for r, found in zip(expit(log_odds.T), couple(log_odds).T, strict=True):
        best = minimize(
            lambda p, r=r: np.sum(((1 - r) * p[first] - r * p[second]) ** 2),
            np.full(k, 1 / k),
            constraints={"type": "eq", "fun": lambda p: p.sum() - 1},
            tol=1e-14,
        )
        assert_allclose(found, best.x, atol=1e-5)


@each_model
@pytest.mark.parametrize("shares", [(0.9, 0.1), (0.6, 0.3, 0.1)])
def test_probabilities_are_near_the_true_ones(model, shares):
    (y, X, _), (_, new, truth) = (normal_classes(seed, 2000, shares) for seed in (0, 1))
    found = model(y, X).fit().predict_proba(new)
    assert_allclose(found.sum(axis=1), 1)
    assert np.abs(found - truth).mean() < 0.025


def test_many_classes_that_lie_far_apart_are_no_less_sure_than_by_laplaces_rule():
    rng, y = np.random.default_rng(0), np.arange(20).repeat(10)
    means = 100 * rng.normal(size=(20, 8))
    found = ss.ConeNHSVM(y, means[y] + rng.normal(size=(200, 8))).fit().predict_proba(means)
    assert 11 / 12 < found.diagonal().min() < 0.99


def test_a_fit_that_has_learnt_noise_by_heart_is_not_sure_of_new_rows():
    y, X = blobs(sizes=(60, 60), n_columns=200, shift=0)
    fit, new = ss.ConeNHSVM(y, X).fit(), np.random.default_rng(1).normal(size=(200, 200))
    assert_array_equal(fit.predict(X), y)
    assert np.abs(fit.predict_proba(new) - 0.5).mean() < 0.15


@each_model
@pytest.mark.parametrize("seed", range(3))
def test_copies_of_noise_make_no_fit_sure_of_new_rows(model, seed):
    rng = np.random.default_rng(seed)
    (X, new), y, counts = rng.normal(size=(2, 100, 10)), np.arange(100) % 2, rng.integers(1, 6, 100)
    cases = rng.permutation(np.arange(100).repeat(counts))
    found = model(y, X, weights=counts).fit(kernel="radial").predict_proba(new)
    assert np.abs(found - 0.5).mean() < 0.15
    copied = model(y[cases], X[cases]).fit(kernel="radial").predict_proba(new)
    assert_allclose(copied, found, atol=1e-3)


@each_model
@pytest.mark.parametrize(("n_columns", "weights"), [(8, [9]), (40, [9]), (40, [8, 9, 10])])
def test_whole_weights_on_binary_predictors_keep_the_prevalence(model, n_columns, weights):
    rng = np.random.default_rng(0)
    X, new = (rng.random((2, 200, n_columns)) < 0.3) * 1.0
    case = np.arange(200) < 100
    fit = model(case, X, weights=np.where(case, 1, rng.choice(weights, 200))).fit(kernel="radial")
    # The columns tell nothing, so every row's true probability is the prevalence.
    assert np.abs(fit.predict_proba(new)[:, 1] - 0.1).mean() < 0.05


def test_copies_make_no_fit_sure_where_a_splines_input_was_filled_in():
    rng = np.random.default_rng(0)
    data = {"y": rng.random(100) < 0.5, "x": np.append(np.nan, rng.normal(size=99))}
    formula = "y ~ ns(ifelse(is.na(x), 0, x), 3)"
    fit = ss.NHSVM.from_formula(formula, data, weights=np.full(100, 5)).fit(
        kernel="radial", gamma=50
    )
    assert np.abs(fit.predict_proba({"x": rng.normal(size=100)}) - 0.5).mean(axis=None) < 0.15


def test_the_cells_of_a_table_of_dummies_keep_their_rates():
    rng = np.random.default_rng(0)
    a, b = rng.integers(6, size=(2, 600))
    X, y = np.hstack([np.eye(6)[a], np.eye(6)[b]]), (rng.random((6, 6)) < 0.5)[a, b]
    assert np.abs(ss.NHSVM(y, X).fit(kernel="radial").predict_proba(X)[:, 1] - y).mean() < 0.05


@pytest.mark.parametrize("formula", ["y ~ factor(g)", "y ~ factor(g) + sin(g) + cos(g)"])
@pytest.mark.parametrize("rate", [0, 0.2])
def test_the_levels_of_a_factor_keep_their_rates(formula, rate):
    g, odd = np.arange(40).repeat(50), np.arange(2000) % 50 < 50 * rate
    fit = ss.ConeNHSVM.from_formula(formula, {"g": g, "y": (g % 2 == 1) != odd}).fit()
    assert np.abs(fit.predict_proba()[True] - np.abs(g % 2 - rate)).mean() < 0.05


@pytest.mark.parametrize("seed", range(3))
def test_eta_near_its_bound_spoils_no_probability(seed):
    (y, X, _), (_, new, truth) = (normal_classes(s, 500, (0.5, 0.5)) for s in (seed, 9))
    model = ss.ConeNHSVM(y, X)
    found = model.fit(eta=0.995 * model.max_eta()).predict_proba(new)
    assert np.abs(found - truth).mean() < 0.05


@each_model
def test_a_table_of_counts_has_the_probabilities_of_its_cases_in_any_order(model):
    y, X, counts = np.repeat([0, 1], 3), np.tile([0.0, 1, 2], 2), [20, 12, 4, 2, 9, 18]
    cases = np.random.default_rng(0).permutation(np.arange(6).repeat(counts))
    expected = model(y[cases], X[cases]).fit().predict_proba(X)
    assert_allclose(model(y, X, weights=counts).fit().predict_proba(X), expected, atol=1e-3)


def test_the_seed_fixes_the_calibration_and_leaves_the_planes_alone():
    model = ss.ConeNHSVM(*blobs(shift=1.0))
    first, again, other = (model.fit(seed=seed) for seed in (1, 1, 2))
    assert_frame_equal(first.planes, other.planes)
    assert_frame_equal(first.predict_proba(), again.predict_proba())
    assert not first.predict_proba().equals(other.predict_proba())


def test_calibration_waits_until_it_is_needed_and_is_done_once():
    calls = []

    def kernel(X, Z):
        calls.append(len(Z))
        return (X @ Z.T + 1) ** 2

    fit = ss.ConeNHSVM(*blobs()).fit(kernel=kernel)
    fit.summary()
    assert set(calls) == {70}
    fit.predict_proba()
    assert set(calls) == {70, 56}
    calls.clear()
    fit.predict_proba()
    assert set(calls) == {70}


@each_model
@pytest.mark.parametrize("kernel", ["linear", "radial"])
def test_a_loaded_model_has_the_probabilities_and_the_rule(model, kernel, tmp_path):
    y, X = blobs(sizes=(30, 20, 10), shift=1.0)
    new, costs = pd.DataFrame(X, range(5, 65), list("abc")), [1, 2, 6]
    fit = model(np.array(list("zyx"))[y], new).fit(
        kernel=kernel, rule="probable", class_weight=costs
    )
    fit.save(tmp_path / "model.json")
    new.iloc[0, 0], loaded = np.nan, ss.load(tmp_path / "model.json")
    assert_frame_equal(found := loaded.predict_proba(new), fit.predict_proba(new))
    assert (list(found), found.loc[5].isna().all()) == (["x", "y", "z"], True)
    assert loaded.predict(new)[1:].tolist() == (found[1:] * costs).idxmax(axis=1).tolist()


def test_a_class_too_small_to_calibrate_saves_without_probabilities(tmp_path):
    y, X = blobs(sizes=(30, 2), shift=4.0)
    fit = ss.ConeNHSVM(y, X).fit()
    with pytest.raises(ValueError, match=r"3 rows of each class .* 1 has 2"):
        fit.predict_proba(X)
    fit.save(tmp_path / "model.json")
    assert_array_equal((loaded := ss.load(tmp_path / "model.json")).predict(X), y)
    with pytest.raises(ValueError, match="saved without probabilities"):
        loaded.predict_proba(X)


@each_model
def test_a_class_of_weight_zero_has_no_probability(model):
    y, X = blobs(sizes=(20, 20, 20))
    fit = model(y, X, weights=1.0 * (y != 1)).select(class_weight="balanced", metric="auc", folds=2)
    assert list(fit.predict_proba()) == list(fit.confusion) == [0, 2]


@each_model
@pytest.mark.parametrize("factor", [1.0001, 1 / 30])
def test_a_table_of_fractional_counts_has_the_probabilities_of_its_cells(model, factor):
    table = pd.DataFrame({"g": list("aabbcc"), "y": ["no", "yes"] * 3})
    weights = factor * np.array([900, 100, 500, 500, 200, 800])
    fit = model.from_formula("y ~ g", table, weights=weights).fit()
    assert_allclose(fit.predict_proba(table[::2])["yes"], [0.1, 0.5, 0.8], atol=0.1)


def test_a_small_class_of_a_table_is_not_taken_for_an_oversampled_one():
    X, y = np.arange(6.0).repeat(2)[:, None], np.tile([0, 1], 6)
    counts = np.array([60, 0, 50, 0, 40, 0, 10, 1, 5, 1, 1, 1])
    whole, nearly = (ss.ConeNHSVM(y, X, weights=f * counts).fit() for f in (1, 1.0001))
    assert_allclose(nearly.predict_proba(X), whole.predict_proba(X), rtol=0.2)


def test_a_table_of_shares_keeps_the_order_of_its_cells_and_warns_of_folds():
    table = pd.DataFrame({"g": list("aabbcc"), "y": ["no", "yes"] * 3})
    shares = np.array([9, 1, 5, 5, 2, 8]) / 30
    model = ss.ConeNHSVM.from_formula("y ~ g", table, weights=shares, weight_type="relative")
    assert np.diff(model.fit().predict_proba(table[::2])["yes"]).min() > 0.05
    with pytest.warns(UserWarning, match="frequency table"):
        model.cross_validate(3, eta=0.01, theta=1)


@pytest.mark.filterwarnings("ignore::sparsesvr.EmptyModelWarning")
@pytest.mark.parametrize(
    ("n_rare", "shift", "penalty", "seeds"), [(15, 1, "none", range(20)), (25, 0.7, "al0", [130])]
)
def test_margins_that_differ_by_rounding_make_no_row_certain(n_rare, shift, penalty, seeds):
    y = (np.arange(100) < n_rare) * 1
    for seed in seeds:
        X = np.random.default_rng(seed).normal(size=(100, 2)) + np.outer(y, [shift, 0])
        found = ss.NHSVM(y, X).fit(penalty=penalty).predict_proba(X)[:, 1]
        assert found.mean() == pytest.approx(y.mean(), abs=0.05)


def test_a_class_that_is_too_small_only_within_a_fold_is_said_to_be():
    with pytest.raises(ValueError, match="has 2 outside a fold"):
        ss.ConeNHSVM(*blobs(sizes=(40, 3))).cross_validate(3, metric="log_loss")


@each_model
@pytest.mark.parametrize("weight_type", ["relative", "count"])
@pytest.mark.parametrize("controls", [200, 1000])
def test_an_oversampled_class_keeps_its_prevalence_and_its_evidence(model, weight_type, controls):
    case = np.arange(400) < 200
    X = np.random.default_rng(0).normal(size=(400, 2)) + 1.5 * case[:, None]
    weights = np.where(case, 1, controls) * 2 / (1 + controls)
    fit = model(case, X, weights=weights, weight_type=weight_type).fit(class_weight="balanced")
    found = np.average(fit.predict_proba(X)[:, 1], weights=weights)
    assert found == pytest.approx(1 / (1 + controls), rel=0.1)
    # The best rule is wrong in 14% of each class.
    assert np.mean(fit.predict(X) != case) < 0.2


def test_an_oversampled_class_that_stands_apart_is_predicted():
    case = np.arange(1000) < 500
    for rng in map(np.random.default_rng, range(4)):
        X = rng.normal(size=(1000, 3)) + 1.5 * case[:, None]
        model = ss.ConeNHSVM(case, X, weights=np.where(case, 1, 20), weight_type="relative")
        fit, new = model.select(), rng.normal(size=(20_000, 3))
        # Never predicting a case costs 1, and the best rule 0.59.
        assert np.mean(~fit.predict(new + 1.5)) + 20 * np.mean(fit.predict(new)) < 0.8


def test_unequal_relative_weights_do_not_make_many_classes_look_continuous():
    y = np.arange(25).repeat(40)
    model = ss.NHSVM(y, y[:, None] % 7, weights=np.where(y < 3, 50, 1), weight_type="relative")
    assert len(model.classes) == 25


def test_cases_with_survey_weights_stay_whole_and_find_no_signal_in_noise():
    for rng in map(np.random.default_rng, range(3)):
        data = pd.DataFrame(rng.integers(0, [8, 5, 2], (150, 3)), columns=list("abc"))
        weights = rng.uniform(1, 20, 150)
        model = ss.NHSVM.from_formula("c ~ a + b", data.astype("category"), weights=weights)
        assert model.fit().predict_proba().std().max() < 0.08
