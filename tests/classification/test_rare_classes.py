import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score
from two_classes import blobs

import sparsesvr as ss

each_model = pytest.mark.parametrize("model", [ss.ConeNHSVM, ss.NHSVM])


def rare(seed, n, shift, share=0.04):
    rng, y = np.random.default_rng(seed), np.arange(n) < share * n
    return y, rng.normal(size=(n, 3)) + shift * y[:, None]


@pytest.mark.parametrize("share", [0.02, 0.05])
@pytest.mark.parametrize("shift", [0, 0.5, 1, 2])
def test_tuning_does_no_worse_than_always_saying_no(share, shift):
    actual, new = rare(1, 20_000, shift, share)
    fit = ss.ConeNHSVM(*rare(0, 1500, shift, share)).select()
    assert np.mean(fit.predict(new) != actual) <= (share / 2 if shift == 2 else share)
    assert ("No row is predicted to be True" in str(fit.summary())) == (not fit.predict().any())


def test_a_few_rows_that_stand_well_apart_are_still_predicted():
    y, X = rare(0, 200, 5.0, share=0.02)
    assert_array_equal(ss.ConeNHSVM(y, X).select().predict(X), y)


@each_model
@pytest.mark.parametrize("share", [0.17, 0.25])
def test_the_smaller_class_of_a_small_table_is_found_about_as_well_as_by_a_logit(model, share):
    actual, new = rare(100, 20_000, 1.4, share)
    ours, logit = [], []
    for y, X in (rare(seed, 60, 1.4, share) for seed in range(40)):
        ours.append(model(y, X).select().predict(new) != actual)
        logit.append(LogisticRegression().fit(X, y).predict(new) != actual)
    assert np.mean(ours) < 1.15 * np.mean(logit)


@each_model
@pytest.mark.filterwarnings("ignore::sparsesvr.LeverageWarning")
def test_a_skewed_margin_does_not_lead_the_threshold_astray(model):
    def draw(seed, n):
        y, X = rare(seed, n, 0, share=0.35)
        return y, np.column_stack([np.exp(1.5 * (X[:, 0] + 2 * y)), X[:, 1:]])

    actual, new = draw(100, 5000)
    fits = [model(*draw(seed, 200)).select() for seed in range(8)]
    at_zero = [fit.model.fit(**fit.options | {"threshold": 0}) for fit in fits]
    tuned, plain = (np.mean([f.predict(new) != actual for f in each]) for each in (fits, at_zero))
    assert tuned < plain + 0.005


@each_model
@pytest.mark.filterwarnings("ignore:These data look like a frequency table")
def test_a_frequency_table_is_not_tuned_to_the_constant(model):
    # R's UCBAdmissions, where glm errs in 29.4% and the constant in 38.8%.
    cells = pd.MultiIndex.from_product([list("ABCDEF"), ["m", "f"], ["in", "out"]])
    table = cells.to_frame(index=False, name=["dept", "sex", "admit"])
    counts = [512, 313, 89, 19, 353, 207, 17, 8, 120, 205, 202, 391]
    counts += [138, 279, 131, 244, 53, 138, 94, 299, 22, 351, 24, 317]
    fit = model.from_formula("admit ~ .", table, weights=counts).select()
    assert np.average(fit.predict(table) != table["admit"], weights=counts) < 0.3


@pytest.mark.parametrize("flipped", [False, True])
def test_the_tuned_threshold_is_an_option_and_the_worst_case_is_taken_there(flipped):
    y, X = rare(0, 1500, 1.6)
    fit = ss.ConeNHSVM(y := y ^ flipped, X).select()
    heights, values = fit.plane_values(X), fit.decision_function(X)
    assert abs(fit.threshold) > 0.5
    assert_allclose(values, heights[:, 0] - heights[:, 1] - fit.threshold)
    assert_allclose(values, fit.params.iloc[0] + X @ fit.params.iloc[1:])
    assert_array_equal(fit.model.fit(**fit.options).predict(X), values <= 0)
    for label, margins in [(False, values[~y]), (True, -values[y])]:
        bound = 1 / (1 + margins.var() / margins.mean() ** 2)
        assert fit.worst_case_accuracy[label] == pytest.approx(bound)


def test_a_threshold_that_is_given_is_scored_and_kept():
    (y, X), grid = rare(0, 500, 1.0), {"eta": 0.1, "theta": 1}
    cv = ss.ConeNHSVM(y, X).cross_validate(threshold=-1e3, **grid)
    assert cv.table["error"][0] == pytest.approx(0.04)
    assert ss.ConeNHSVM(y, X).select(threshold=0, **grid).threshold == 0


def test_a_rare_class_among_three_gets_its_own_thresholds():
    (y, X), (actual, new) = (
        blobs(0, sizes, shift=0.7) for sizes in [(500, 500, 30), (5000, 5000, 300)]
    )
    fit = ss.ConeNHSVM(y, X).select()
    plain = fit.model.fit(**fit.options | {"threshold": 0})
    assert list(fit.threshold.index) == list(fit.params) == ["0/1", "0/2", "1/2"]
    assert np.mean(fit.predict(new) != actual) < np.mean(plain.predict(new) != actual) - 0.03


@each_model
@pytest.mark.parametrize("names", [["metric"], ["class_weight"], ["metric", "class_weight"]])
def test_balancing_finds_the_rare_class_nearly_as_well_as_can_be(model, names):
    (actual, new), options = rare(1, 20_000, 1.0), dict.fromkeys(names, "balanced")
    fits = [model(*rare(seed, 1000, 1.0)).select(folds=3, **options) for seed in (0, 2, 3)]
    found = np.mean([ss.metrics.balanced_accuracy(actual, fit.predict(new)) for fit in fits])
    assert found > ss.metrics.balanced_accuracy(actual, new.sum(axis=1) > 1.5) - 0.03


def test_the_summary_names_the_weights_in_its_errors():
    (y, X), folds = rare(0, 300, 1.0, share=0.2), np.arange(300) % 3
    cv = ss.NHSVM(y, X).cross_validate(folds, c1=1, c2=1, class_weight={True: 5})
    wrong = np.empty(300)
    for test in (folds == fold for fold in range(3)):
        fit = ss.NHSVM(y[~test], X[~test]).fit(class_weight={True: 5})
        wrong[test] = fit.predict(X[test]) != y[test]
    error, tuning = np.average(wrong, weights=1 + 4 * y), cv.select().tuning
    assert f"cross-validated class-weighted error rate of {error:.4g}" in tuning
    assert "made the class-weighted error rate" in tuning


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"class_weight": {True: 4}}, "a row of True counts as 16 of False"),
        ({"class_weight": {True: 0.25}}, "a row of False counts as 1 of True"),
        ({"class_weight": [2, 2], "rule": "probable"}, "Give class_weight='balanced' as well"),
        ({"rule": "probable"}, "Give class_weight='balanced' as well"),
    ],
)
def test_options_that_unbalance_the_balanced_metric_are_pointed_out(options, message):
    with pytest.warns(UserWarning, match=message):
        ss.NHSVM(*rare(0, 100, 1.0, share=0.2)).select(metric="balanced", c1=1, c2=1, **options)


@each_model
def test_a_dearer_class_is_predicted_more_often_but_is_no_more_probable(model):
    y, X = rare(0, 1000, 1.0, share=0.2)
    fits = [model(y, X).fit(class_weight={True: cost}) for cost in (1, 4, 16)]
    assert np.all(np.diff([fit.predict().mean() for fit in fits]) > 0.1)
    assert_allclose([fit.predict_proba(X)[:, 1].mean() for fit in fits], 0.2, atol=0.01)


def test_the_cone_model_predicts_the_class_of_least_expected_cost():
    y, X = rare(0, 500, 1.0)
    fit = ss.ConeNHSVM(y, X).fit(class_weight={True: 9})
    assert_array_equal(fit.predict(X), fit.predict_proba(X)[:, 1] > 0.1)
    assert_array_equal(fit.predict(X), fit.decision_function(X) < 0)
    with pytest.warns(ss.UnusedOptionWarning, match="class_weight has no effect"):
        fit.model.fit(class_weight={True: 9}, rule="sign")


@pytest.mark.parametrize(
    ("shift", "options"),
    [
        (1, {"rule": "sign"}),
        (0, {"rule": "sign"}),
        (1, {"threshold": 0}),
        (1, {"threshold": 0.2}),
        (1, {"rule": "sign", "threshold": 0.2}),
    ],
)
def test_class_weights_that_the_cone_models_rule_ignores_are_pointed_out(shift, options):
    with pytest.warns(ss.UnusedOptionWarning, match="class_weight has no effect"):
        ss.ConeNHSVM(*rare(0, 500, shift, share=0.3)).fit(class_weight={True: 9}, **options)


def test_equal_class_weights_multiply_the_soft_margins_cost():
    model = ss.NHSVM(*blobs(shift=1.0))
    assert_allclose(model.fit(class_weight=[3, 3]).planes, model.fit(c2=3).planes, atol=1e-6)


@pytest.mark.parametrize("metric", ["auc", "log_loss"])
@pytest.mark.parametrize("sizes", [(60, 30), (30, 30, 30)])
def test_auc_and_log_loss_are_scikit_learns_of_separate_fits(metric, sizes):
    (y, X), folds = blobs(sizes=sizes, shift=1.0), np.arange(90) % 3
    options, expected = {"c1": 1, "c2": 1, "rule": "probable"}, []
    for test in (folds == fold for fold in range(3)):
        found = ss.NHSVM(y[~test], X[~test]).fit(**options).predict_proba(X[test])
        areas = [roc_auc_score(y[test] == k, column) for k, column in enumerate(found.T)]
        expected.append(1 - np.mean(areas) if metric == "auc" else log_loss(y[test], found))
    cv = ss.NHSVM(y, X).cross_validate(folds, metric=metric, **options)
    assert list(cv.table) == ["c1", "c2", "error", "se", "status"]
    assert_allclose(cv.fold_errors.loc[0], expected, atol=1e-5)


def test_the_default_eta_is_lowered_only_where_it_must_be_and_a_given_one_never():
    # The means are 1 apart and each variance is 4, so kappa is 1 / 4 and the most eta 1 / 17.
    model = ss.ConeNHSVM([0, 0, 1, 1], [-2, 2, -1, 3])
    assert model.fit().eta == pytest.approx([1 / 34] * 2, rel=1e-3)
    assert "eta was lowered" in str(model.fit().summary())
    with pytest.raises(ss.InfeasibleError):
        model.fit(eta=0.3)
    assert ss.ConeNHSVM(*blobs()).fit().eta == (0.3, 0.3)


@pytest.mark.parametrize("excess", [-1e-9, 1e-9, 1e-6, 1e-3])
def test_the_default_eta_fits_at_the_very_bound(excess):
    y, X = blobs(shift=0)
    Z = X - np.array([X[y == k].mean(axis=0) for k in (0, 1)])[y]
    # The bound's kappa is proportional to the distance between the means.
    unit = ss.ConeNHSVM(y, Z + y[:, None]).max_eta()
    distance = np.sqrt(3 / 7 * (1 - unit) / unit) * (1 + excess)
    assert ss.ConeNHSVM(y, Z + distance * y[:, None]).fit().converged


@each_model
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rule": "1se"}, "rule must be one of"),
        ({"penalty": "l1"}, "penalty must be one of"),
        ({"penalty": "al0"}, "only with kernel='linear'"),
        ({"metric": "logloss"}, "Did you mean 'log_loss'"),
        ({"metric": "log_loss", "rule": "nearest"}, "needs rule='probable'"),
        ({"metric": "auc", "folds": 35}, "every class in every fold"),
        ({"class_weight": {2: 1}}, "class_weight names 2"),
        ({"class_weight": [1, 0]}, "class_weight must be above 0"),
        ({"class_weight": 3}, "one weight for each"),
        ({"threshold": [0, 1]}, "one for each pair"),
        ({"threshold": 1, "rule": "probable"}, "sets its own threshold"),
        ({"folds": 1}, "folds must be"),
        ({"n_jobs": 0}, "n_jobs must be"),
    ],
)
def test_a_bad_option_to_select_is_refused_before_any_fit(model, options, message):
    with pytest.raises(ValueError, match=message):
        model(*blobs()).select(kernel=lambda X, Z: pytest.fail("work began"), **options)


def test_a_soft_margin_that_gives_up_the_rare_class_says_so():
    x = np.append(np.linspace(-2, 2, 200), np.linspace(0, 2, 10))
    y = np.arange(210) >= 200
    with pytest.warns(ss.EmptyModelWarning, match="between False and True is flat"):
        assert not ss.NHSVM(y, x).fit().predict().any()
    assert ss.NHSVM(y, x).fit(class_weight="balanced").predict()[y].mean() > 0.7


def test_thresholds_and_etas_in_a_series_are_matched_by_label():
    model = ss.ConeNHSVM.from_formula("species ~ .", ss.datasets.load("iris"))
    given = pd.Series([0.9, 0.1, -0.2], model.fit().threshold.index[::-1])
    assert model.fit(threshold=given).threshold.to_dict() == given.to_dict()
    with pytest.warns(UserWarning, match="threshold is taken by position"):
        assert model.fit(threshold=given.set_axis(list("abc"))).threshold.iloc[0] == 0.9
    etas = pd.Series([0.4, 0.3, 0.2], model.classes[::-1])
    assert model.select(eta=etas, theta=1).eta == (0.2, 0.3, 0.4)


def test_etas_under_consecutive_numbers_are_matched_or_said_to_be_ambiguous():
    y, X = rare(0, 200, 3, share=0.5)
    etas = pd.Series([0.1, 0.4], range(1, 3))
    assert ss.ConeNHSVM(y + 1, X).select(eta=etas, theta=1).eta == (0.1, 0.4)
    with pytest.warns(UserWarning, match=r"pass eta\.to_dict\(\)"):
        cv = ss.ConeNHSVM(y + 0, X).cross_validate(eta=etas.reset_index(drop=True), theta=1)
    assert cv.table["eta"].tolist() == [0.1, 0.4]


def test_the_nearest_rule_warns_where_a_weight_drives_it_from_the_favoured_class():
    y, X = rare(0, 400, 1.3, share=0.5)
    assert ss.NHSVM(y, X).fit(class_weight={True: 2}, rule="nearest").predict()[y].mean() > 0.9
    with pytest.warns(UserWarning, match="rule='nearest' works against class_weight"):
        fit = ss.NHSVM(y, X).fit(class_weight={True: 10}, rule="nearest")
    assert fit.predict()[y].mean() < 0.7


@pytest.mark.parametrize(("verb", "options"), [("select", {}), ("fit", {"class_weight": [1, 2]})])
def test_a_threshold_that_takes_the_favoured_classes_guarantee_warns(verb, options):
    formula, eta = (
        "diagnosis ~ worst_radius + worst_concave_points",
        {"benign": 0.2, "malignant": 0.7},
    )
    model = ss.ConeNHSVM.from_formula(formula, ss.datasets.load("wdbc"))
    with pytest.warns(UserWarning, match="eta=0.7 no longer holds for 'malignant'"):
        assert getattr(model, verb)(eta=eta, **options).worst_case_accuracy["malignant"] < 0.7
    assert model.select(eta=eta, threshold=0).worst_case_accuracy["malignant"] >= 0.7


def test_the_advice_on_a_lost_guarantee_can_be_followed():
    model = ss.ConeNHSVM.from_formula("diagnosis ~ worst_radius", ss.datasets.load("wdbc"))
    eta = {"benign": 0.1, "malignant": 0.6}
    with pytest.warns(UserWarning, match="Give rule='sign' and threshold=0"):
        model.fit(eta=eta, rule="probable")
    assert model.fit(eta=eta, rule="sign", threshold=0).worst_case_accuracy["malignant"] >= 0.6


def test_a_guarantee_that_is_lost_to_an_equally_favoured_class_warns():
    model = ss.ConeNHSVM.from_formula("species ~ .", ss.datasets.load("iris"))
    with pytest.warns(UserWarning, match="eta=0.7 no longer holds for 'versicolor'"):
        fit = model.fit(eta=[0.3, 0.7, 0.7], threshold=[0, 0, 10])
    assert fit.worst_case_accuracy["versicolor"] < 0.7


def test_one_pairs_threshold_does_not_hide_the_nearest_rules_fault_in_another():
    y, X = rare(0, 400, 1.3, share=0.5)
    y, X = np.r_[np.where(y, "c", "b"), ["a"] * 50], np.vstack([X, X[:50] - 10])
    with pytest.warns(UserWarning, match="against class_weight: between 'b' and 'c'"):
        ss.NHSVM(y, X).fit(class_weight={"c": 10}, rule="nearest", threshold=[0.001, 0, 0])


def test_a_small_threshold_does_not_hide_the_nearest_rules_fault():
    model = ss.NHSVM(*rare(0, 400, 1.3, share=0.5))
    with pytest.warns(UserWarning, match="With rule='sign' and no threshold it is"):
        model.fit(class_weight={True: 10}, rule="nearest", threshold=0.001)


def test_a_lost_guarantee_is_that_of_the_pair_whose_threshold_took_it():
    """Among four classes the bound for the whole vote is below eta with no threshold at all."""
    y = np.repeat([0, 1, 2, 3], 100)
    model = ss.ConeNHSVM(y, np.random.default_rng(0).normal(size=(400, 4)) + 2.5 * np.eye(4)[y])
    eta = [0.3, 0.5, 0.3, 0.3]
    assert model.fit(eta=eta, threshold=0).worst_case_accuracy[1] < 0.5
    with pytest.warns(UserWarning, match="no longer holds") as caught:
        model.fit(eta=eta, threshold=10)
    assert [str(w.message).split(",")[0] for w in caught] == [
        f"eta=0.5 no longer holds for 1 against {rival}" for rival in (2, 3)
    ]


@pytest.mark.parametrize("metric", ["auc", "log_loss"])
def test_a_folds_auc_and_log_loss_honour_the_weights(metric):
    (y, X), counts = rare(0, 90, 0.8, share=0.4), np.random.default_rng(1).integers(1, 6, 90)
    folds, options = np.arange(90) % 3, {"c1": 1, "c2": 1, "rule": "probable"}
    cv = ss.NHSVM(y, X, weights=counts).cross_validate(folds, metric=metric, **options)
    out = folds == 0
    fit = ss.NHSVM(y[~out], X[~out], weights=counts[~out]).fit(**options)
    scored = y[out], fit.predict_proba(X[out])[:, 1]
    expected = {
        "auc": 1 - roc_auc_score(*scored, sample_weight=counts[out]),
        "log_loss": log_loss(*scored, sample_weight=counts[out]),
    }
    assert cv.fold_errors.iloc[0, 0] == pytest.approx(expected[metric], abs=1e-5)


def test_cross_validation_scores_the_probable_rule_with_its_class_weights():
    (y, X), folds = rare(0, 90, 0.8, share=0.3), np.arange(90) % 3
    options, out = {"c1": 1, "c2": 1, "rule": "probable", "class_weight": {True: 5}}, folds == 0
    model, fit, costs = ss.NHSVM(y, X), ss.NHSVM(y[~out], X[~out]).fit(**options), 1 + 4 * y[out]

    wrong = fit.predict(X[out]) != y[out]
    cv = model.cross_validate(folds, **options)
    assert cv.fold_errors.iloc[0, 0] == pytest.approx(np.average(wrong, weights=costs))

    tilted = fit.predict_proba(X[out]) * [1, 5]
    expected = log_loss(y[out], tilted[:, 1] / tilted.sum(axis=1), sample_weight=costs)
    cv = model.cross_validate(folds, metric="log_loss", **options)
    assert cv.fold_errors.iloc[0, 0] == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("shift", [0.6, 0.8, 1.0, 1.2])
def test_only_the_ratio_of_the_class_weights_moves_a_tuned_threshold(shift):
    model = ss.ConeNHSVM(*rare(0, 600, shift))
    small, large = (
        model.select(rule="sign", eta=0.05, theta=1, class_weight=[unit, 2 * unit]).threshold
        for unit in (0.01, 100)
    )
    assert_allclose(small, large)


def test_a_threshold_on_distances_moves_neither_the_equation_nor_the_worst_case():
    plain, moved = (
        ss.ConeNHSVM(*blobs()).fit(rule="nearest", threshold=threshold) for threshold in (0, 0.5)
    )
    assert_allclose(moved.params, plain.params)
    assert_allclose(moved.worst_case_accuracy, plain.worst_case_accuracy)


# In these draws two thresholds have the same held-out error.
@pytest.mark.parametrize("seed", [79, 132, 140])
def test_the_order_of_the_rows_does_not_choose_between_thresholds_that_tie(seed):
    y, folds = np.repeat([0, 1, 2], [30, 18, 12]), np.arange(60) % 3
    X = (y + np.random.default_rng(seed).normal(size=60))[:, None]
    forward, backward = (
        ss.NHSVM(y[rows], X[rows]).select(folds=folds[rows], metric="balanced", c1=1, c2=1)
        for rows in (np.arange(60), np.arange(60)[::-1])
    )
    assert forward.threshold.tolist() == pytest.approx(backward.threshold.tolist(), abs=1e-3)


@each_model
def test_random_folds_warn_of_a_class_that_was_oversampled_by_copying(model):
    y, X = rare(0, 200, shift=3, share=0.1)
    rows = np.arange(200).repeat(np.where(y, 3, 1))
    copied = model(y[rows], X[rows])
    with pytest.warns(UserWarning, match="rows of class True are repeated"):
        copied.cross_validate(3)
    assert copied.cross_validate(rows % 3).table["error"].min() < 0.1


@pytest.mark.parametrize("weight_type", ["count", "relative"])
def test_tuning_warns_where_one_control_outweighs_every_case(weight_type):
    y, X = rare(0, 200, shift=2, share=0.5)
    model = ss.ConeNHSVM(y, X, weights=np.where(y, 1, 999), weight_type=weight_type)
    with pytest.warns(UserWarning, match="One row of False outweighs all those of True"):
        model.select(folds=3)
    assert np.mean(model.select(folds=3, metric="balanced").predict(X) != y) < 0.1
