"""An option that does nothing warns by name, and sizes past the limits are refused at once."""

import tracemalloc

import joblib
import numpy as np
import pytest
from two_classes import blobs

import sparsesvr as ss
import sparsesvr.sklearn
from sparsesvr._fitting.sample import as_counts
from sparsesvr.sklearn import ConeNHSVMClassifier, SparseSVRRegressor

DRAW = ss.datasets.simulate("I", n=60, p=6, seed=0)
MODEL, FOLDS = ss.SparseSVR(DRAW.y, DRAW.X), np.arange(60) % 3


@pytest.mark.parametrize(
    ("verb", "options", "unused"),
    [
        ("select", {"q": 1, "gamma": 3}, ["gamma", "q"]),
        ("select", {"n_jobs": 0}, ["n_jobs"]),
        ("fit", {"c": 99}, ["c"]),
        ("fit", {"penalty": "none", "start": "ols", "tol": 1e-3}, ["start", "tol"]),
        ("fit", {"q": 2, "delta": 0.1}, ["delta"]),
        ("fit", {"group_factors": True}, ["group_factors"]),
        ("select", {"group_factors": True}, ["group_factors"]),
        ("average", {"group_factors": True}, ["group_factors"]),
        ("cross_validate", {"cost": 1, "group_factors": True}, ["group_factors"]),
        ("fit_path", {"cost": [[1, 2]], "c": [1, 2], "n_grid": 5}, ["c", "n_grid"]),
        ("cross_validate", {"folds": FOLDS, "seed": 3, "cost": 1}, ["seed"]),
        ("stability", {"n_resamples": 2, "cost": 1, "c": 2}, ["c"]),
    ],
)
def test_an_option_that_does_nothing_is_named(verb, options, unused):
    with pytest.warns(ss.UnusedOptionWarning) as caught:
        getattr(MODEL, verb)(**options)
    assert sorted(str(warning.message).split()[0] for warning in caught) == unused
    assert {warning.filename for warning in caught} == {__file__}


def test_a_ridge_has_no_use_for_groups():
    model = ss.SparseSVR.from_formula("y ~ poly(x1, 2)", DRAW.X.assign(y=DRAW.y))
    with pytest.warns(ss.UnusedOptionWarning, match="group_factors has no effect here: q=2"):
        grouped = model.fit(q=2, group_factors=True)
    np.testing.assert_allclose(grouped.params, model.fit(q=2).params)


@pytest.mark.parametrize("family", [ss.SparseSVR, ss.KernelSVR, ss.ConeNHSVM])
def test_a_kind_of_weight_needs_weights(family):
    with pytest.warns(ss.UnusedOptionWarning, match="weight_type has no effect"):
        family(*blobs(shift=4.0), weight_type="relative")


@pytest.mark.parametrize("weight", [0.1, 1, 7])
def test_equal_relative_weights_count_each_row_exactly_once(weight):
    assert all(np.all(as_counts(np.full(n, weight), "relative") == 1) for n in range(2, 300))


@pytest.mark.parametrize("family", [ss.SparseSVR, ss.KernelSVR, ss.ConeNHSVM])
def test_scaling_needs_a_number(family):
    y, X = blobs(shift=4.0)
    with pytest.warns(ss.UnusedOptionWarning, match="scale has no effect"):
        family(y, {"side": np.where(X[:, 0] > 0, "right", "left")}, scale=False)


@pytest.mark.parametrize("family", [ss.SparseSVR, ss.KernelSVR, ss.ConeNHSVM])
def test_contrasts_need_a_factor(family):
    with pytest.warns(ss.UnusedOptionWarning, match="contrasts has no effect"):
        family(*blobs(shift=4.0), contrasts="sum")


def test_an_average_standardises_whatever_scale_says():
    with pytest.warns(ss.UnusedOptionWarning, match="scale has no effect"):
        unscaled = ss.SparseSVR(DRAW.y, DRAW.X, scale=False).average()
    np.testing.assert_allclose(unscaled.params, MODEL.average().params)


@pytest.mark.parametrize("family", [ss.SparseSVR, ss.KernelSVR, ss.ConeNHSVM])
def test_random_folds_warn_of_copied_rows(family):
    y, X = blobs(shift=4.0)
    with pytest.warns(UserWarning, match="Rows repeat"):
        family(np.tile(y, 2), np.tile(X, (2, 1))).cross_validate(2)


def from_its_summary(fit, next_label):
    call = " ".join(str(fit.summary()).split("Call:")[1].split(next_label)[0].split())
    return eval(call, {**vars(ss), "y": DRAW.y, "X": DRAW.X})


def test_the_summarys_call_makes_the_fit_again():
    fit = MODEL.select()
    again = from_its_summary(fit, "Tuning:")
    np.testing.assert_allclose(again.params, fit.params)


def test_a_kernel_summarys_call_has_the_tolerance():
    fit = ss.KernelSVR(DRAW.y, DRAW.X).fit(gamma=0.1, tol=0.01)
    again = from_its_summary(fit, "Rows:")
    np.testing.assert_allclose(again.fittedvalues, fit.fittedvalues)


def test_a_summary_splits_no_name_of_a_long_formula():
    formula = "strength~" + "+".join((data := ss.datasets.load("concrete")).columns[:-1])
    assert formula in str(ss.SparseSVR.from_formula(formula + "+log(age)", data).fit().summary())


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize(("backend", "n_jobs"), [("threading", -2), ("multiprocessing", 2)])
def test_workers_mean_what_they_do_in_joblib(backend, n_jobs):
    expected = MODEL.cross_validate(FOLDS, cost=[0.3, 1]).table
    with joblib.parallel_config(backend):
        assert MODEL.cross_validate(FOLDS, cost=[0.3, 1], n_jobs=n_jobs).table.equals(expected)


@pytest.mark.parametrize("estimator", [SparseSVRRegressor(), ConeNHSVMClassifier()])
def test_scikit_learn_weights_may_be_shares_or_missing(estimator):
    y, X = blobs(shift=4.0)
    expected = estimator.fit(X[1:], y[1:]).predict(X)
    shares = np.append(np.nan, np.full(len(y) - 1, 1 / (len(y) - 1)))
    with pytest.warns(UserWarning, match="sample_weight is NaN in 1 row"):
        np.testing.assert_allclose(estimator.fit(X, y, shares).predict(X), expected)


@pytest.mark.parametrize("name", sparsesvr.sklearn.__all__)
def test_scikit_learn_weights_may_be_declared_relative(name):
    y, X = blobs(shift=4.0)
    estimator, weights = getattr(sparsesvr.sklearn, name), np.linspace(5, 50, len(y))
    declared = estimator(weight_type="relative").fit(X, y, weights).results_
    as_shares = estimator().fit(X, y, weights / weights.sum()).results_
    assert "weight_type='relative'" in repr(declared.model)
    np.testing.assert_allclose(declared.predict(X), as_shares.predict(X), atol=1e-5)


def test_scikit_learn_predicts_from_bytes_without_a_copy_in_floats():
    X = np.random.default_rng(0).integers(3, size=(30, 500), dtype="int8")
    estimator = SparseSVRRegressor(penalty="none").fit(X, X[:, 0] + X[:, 1])
    many = np.broadcast_to(X[0], (40_000, 500))
    tracemalloc.start()
    predicted = estimator.predict(many)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 8 * many.size / 4
    np.testing.assert_allclose(predicted, estimator.results_.fittedvalues[0])


@pytest.mark.parametrize("estimator", [SparseSVRRegressor(), ConeNHSVMClassifier()])
def test_a_vast_array_of_bytes_is_refused_before_it_becomes_floats(estimator):
    X = np.broadcast_to(np.int8(1), (40_000, 20_000))
    with pytest.raises(ValueError, match="the limit is"):
        estimator.fit(X, np.arange(40_000) % 2)


def test_a_vast_polynomial_is_refused_before_it_is_made():
    x = np.linspace(0, 1, 200_000)
    with pytest.raises(ValueError, match="limit is"):
        ss.SparseSVR.from_formula("y ~ poly(x, 3000)", {"y": x, "x": x})
