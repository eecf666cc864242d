"""What KernelSVR does beside solving: tuning, saving, refusals, and the ways in and out."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from frozen import DATA
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from pandas.testing import assert_series_equal
from sklearn.svm import SVR
from sklearn.utils.estimator_checks import parametrize_with_checks

import sparsesvr as ss
from sparsesvr import plots
from sparsesvr.sklearn import KernelSVRRegressor

NEW = {"dose.mg": [25, 65], "age": [2, 4]}


@pytest.fixture
def model(tiny):
    return ss.KernelSVR.from_formula("y ~ dose.mg + age", tiny)


@pytest.fixture
def wave():
    rng = np.random.default_rng(0)
    x, base = rng.uniform(-3, 3, (2, 120))
    return pd.DataFrame({"x": x, "base": base, "y": np.sin(2 * x) + rng.normal(size=120) / 10})


def test_cross_validation_is_a_fresh_fit_to_each_fold(wave):
    wave["w"], folds = 1 + np.arange(120) % 2, np.arange(120) % 3
    fitting = {"formula": "y ~ x + offset(base / 9)", "weights": "w"}
    model = ss.KernelSVR.from_formula(data=wave, **fitting)
    cv = model.cross_validate(folds, cost=[9, 0.5], gamma=[2, 0.3], loss="squared")
    assert cv.table[["gamma", "cost"]].values.tolist() == [[0.3, 0.5], [0.3, 9], [2, 0.5], [2, 9]]
    for row in cv.table.itertuples():
        predicted = pd.concat(
            ss.KernelSVR.from_formula(data=wave[folds != k], **fitting)
            .fit(row.cost, gamma=row.gamma)
            .predict(wave[folds == k])
            for k in range(3)
        )
        error = np.average((wave["y"] - predicted) ** 2, weights=wave["w"])
        assert row.error == pytest.approx(error, rel=1e-5)


def test_select_finds_a_wave_that_the_defaults_blur(wave):
    model, grid = ss.KernelSVR.from_formula("y ~ x", wave), np.linspace(-2.8, 2.8, 50)
    fit = model.select()
    tuned, default = (np.std(f.predict({"x": grid}) - np.sin(2 * grid)) for f in (fit, model.fit()))
    assert tuned < min(default, 0.05)
    assert_series_equal(model.fit(**fit.options).params, fit.params)
    assert fit.tuning in " ".join(str(fit.summary()).split())


def test_a_grid_that_ends_too_soon_warns_and_larger_costs_do_better():
    x = np.linspace(0, 6, 60)
    model = ss.KernelSVR(np.random.default_rng(0).normal(np.sin(x), 0.1), x)
    with pytest.warns(UserWarning, match="default grid ends at cost=64.*Try larger"):
        short = model.select(folds=5, gamma=0.06)
    longer = model.select(folds=5, gamma=0.06, cost=[64, 1000])
    assert np.std(longer.predict() - np.sin(x)) < np.std(short.predict() - np.sin(x)) / 2


@pytest.mark.filterwarnings("ignore:The default grid ends")
@pytest.mark.parametrize("unit", [1 / 64, 16])
def test_the_default_gammas_follow_the_units_of_unscaled_columns(unit):
    X = np.random.default_rng(0).normal(size=(100, 3))
    y = np.sin(X[:, 0]) + X[:, 1]
    for family, response in [(ss.KernelSVR, y), (ss.NHSVM, y > 0), (ss.ConeNHSVM, y > 0)]:
        usual, other = (
            family(response, X * k, scale=False).cross_validate(3, kernel="radial").table
            for k in (1, unit)
        )
        assert set(other["gamma"]) == {*usual["gamma"], *usual["gamma"] / unit**2}
        added = other[~other["gamma"].isin(usual["gamma"])]
        assert_allclose(added["error"], usual["error"], rtol=1e-4)


@pytest.mark.parametrize(
    ("p", "unit", "noise", "options", "most"),
    [
        (40, 1, 2, {"kernel": "linear"}, 1.3),
        (3, 0.001, 0.3, {"kernel": "linear"}, 0.15),
        (2, 1, 1, {"kernel": "polynomial", "coef0": 1, "degree": 5}, 0.4),
        (2, 0.001, 0.3, {"kernel": "polynomial", "coef0": 1}, 0.15),
    ],
)
def test_the_default_grid_suits_the_size_of_the_kernel(p, unit, noise, options, most):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1100, p))
    line = X[:, 0] + X[:, 1]
    y = line[:100] + noise * rng.normal(size=100)
    fit = ss.KernelSVR(y, unit * X[:100], scale=unit == 1).select(**options)
    assert np.std(fit.predict(unit * X[100:]) - line[100:]) < most


def test_rows_that_alternate_do_not_pass_for_a_tiny_kernel():
    arm = np.arange(150) % 2
    model = ss.KernelSVR(arm + np.random.default_rng(0).normal(size=150), arm)
    assert model.cross_validate(kernel="linear", max_iter=10_000).table["cost"].max() == 64


def test_a_polynomials_gammas_follow_the_size_of_unscaled_columns_and_not_their_spread():
    X = np.random.default_rng(0).normal(size=(40, 2))
    model = ss.KernelSVR(X[:, 0], 1 + 0.01 * X, scale=False)
    table = model.cross_validate(kernel="polynomial", coef0=1, cost=1).table
    assert table["gamma"].tolist() == [1 / 128, 1 / 16, 1 / 2]


def test_a_default_grid_that_ends_while_the_error_falls_fast_warns():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, 2))
    y, X = X[:, 1] + 0.1 * rng.normal(size=100), X @ [[1, 1], [0, 0.01]]
    model = ss.KernelSVR(y, X)
    with pytest.warns(UserWarning, match="ends at cost=64, .* larger values of cost"):
        short = model.cross_validate(kernel="linear").table
    assert model.cross_validate(kernel="linear", cost=short["cost"]).table.equals(short)
    longer = model.cross_validate(kernel="linear", cost=[64, 1e4]).table
    assert longer["error"].min() < short["error"].min() / 2


def test_an_offset_is_taken_off_and_put_back(wave):
    shifted = wave.assign(y=wave["y"] + wave["base"])
    fit = ss.KernelSVR.from_formula("y ~ x + offset(base)", shifted).fit()
    plain = ss.KernelSVR.from_formula("y ~ x", wave).fit()
    assert_allclose(fit.predict(wave), plain.predict(wave) + wave["base"], atol=1e-6)
    assert_allclose(fit.resid, plain.resid, atol=1e-6)


def test_a_constant_column_does_not_turn_scaling_off(tiny):
    fit = ss.KernelSVR.from_formula("y ~ dose.mg + age + k", tiny.assign(k=1)).fit(gamma=0.5)
    assert_allclose(fit.predict(NEW | {"k": [1, 7]}), [16.361967, 32.212633], atol=1e-6)


def test_a_function_serves_as_kernel(model):
    fit = model.fit(kernel=lambda X, Z: X @ Z.T)
    assert_allclose(fit.predict(NEW), [16.936168, 32.536167], atol=1e-5)


def test_a_tube_that_holds_every_row_gives_the_midrange_and_can_be_saved(model, tmp_path):
    with pytest.warns(ss.EmptyModelWarning, match=f"tube, of half-width {9 * model.y.std():.3g} "):
        model.fit(epsilon=9).save(tmp_path / "model.json")
    midrange = (model.y.min() + model.y.max()) / 2
    assert_allclose(ss.load(tmp_path / "model.json").predict(NEW), midrange)


@pytest.mark.parametrize("kernel", ["radial", "polynomial", "linear"])
def test_a_saved_or_pickled_fit_predicts_the_same(mixed, tmp_path, kernel):
    fit = ss.KernelSVR.from_formula("y ~ g + ns(z, 2) + offset(k)", mixed).fit(kernel=kernel)
    fit.save(tmp_path / "model.json")
    for again in ss.load(tmp_path / "model.json"), pickle.loads(pickle.dumps(fit)):
        assert_series_equal(again.predict(mixed), fit.predict(mixed), rtol=1e-13)
        assert_series_equal(again.params, fit.params)


def test_the_frozen_example_still_gives_e1071s_predictions():
    model = ss.load(DATA.parent / "saved/kernel-1.json")
    assert isinstance(model, ss.FittedKernelSVR)
    assert_allclose(model.predict(NEW), [16.361967, 32.212633], atol=1e-6)


def test_the_saved_arrays_predict_as_the_book_says(model, tmp_path):
    model.fit().save(tmp_path / "model.json")
    saved = json.loads((tmp_path / "model.json").read_text())["model"]
    squares = (((np.array(saved["centres"]) - [25, 2]) * saved["scaling"]["factor"]) ** 2).sum(1)
    value = saved["intercept"] + np.exp(-saved["kernel"]["gamma"] * squares) @ saved["coefficients"]
    assert value == pytest.approx(16.361967, abs=1e-6)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cost": 0}, "cost must be above 0"),
        ({"epsilon": -1}, "epsilon must be 0 or more"),
        ({"gamma": "scale"}, "gamma must be a finite number"),
        ({"degree": 2}, "degree is for kernel='polynomial'"),
        ({"kernel": "sigmoid"}, "kernel must be one of"),
        ({"response_scale": "sd"}, "response_scale must be one of"),
        ({"kernel": "polynomial", "degree": 2, "coef0": -3}, "positive semidefinite"),
        ({"kernel": lambda X, Z: -X @ Z.T}, "positive semidefinite"),
    ],
)
def test_a_bad_option_is_refused(model, options, message):
    for verb in model.fit, model.select:
        with pytest.raises(ValueError, match=message):
            verb(**options)


def test_too_many_rows_are_refused_before_any_fit():
    with pytest.raises(ValueError, match="at most 100,000 rows, and these data have 100,001"):
        ss.KernelSVR(x := np.arange(100_001.0), x[:, None])


def test_the_plots_take_it(wave):
    cv = ss.KernelSVR.from_formula("y ~ x", wave).cross_validate(3, gamma=[1, 4])
    assert plots.cross_validation(cv, Figure().subplots()).get_xlabel() == "cost"
    fit = cv.select("min")
    supporting = plots.residuals(fit, Figure().subplots()).lines[1].get_ydata()
    assert_allclose(supporting, fit.resid[fit.support_vectors])


@parametrize_with_checks([KernelSVRRegressor()])
def test_estimator_passes_scikit_learns_check(estimator, check):
    check(estimator)


def test_the_unscaled_estimator_is_scikit_learns_svr(wave):
    X, y, weights = wave[["x", "base"]], wave["y"], np.arange(120) % 3 + 0.5
    ours = KernelSVRRegressor(3, kernel="rbf", scale=False).fit(X, y, weights)
    theirs = SVR(C=3, gamma="auto", tol=1e-9).fit(X, y, weights)
    assert_allclose(ours.predict(X), theirs.predict(X), atol=1e-4)
    assert_array_equal(ours.support_, theirs.support_)


def test_a_gross_response_warns_and_the_remedy_restores_the_fit():
    x = np.linspace(0, 6, 100)
    model = ss.KernelSVR(np.append(np.sin(x), 1e4), np.append(x, 3))
    with pytest.warns(UserWarning, match="standard deviation .* times.*response_scale='mad'"):
        model.select()
    assert_allclose(model.select(response_scale="mad").predict()[:-1], np.sin(x), atol=0.15)


def test_tuning_warns_of_weights_that_are_not_counts():
    x = np.linspace(0, 6, 40)
    with pytest.warns(UserWarning, match="weights count rows.*weight_type='relative'"):
        ss.KernelSVR(np.sin(x), x, weights=100 + x).cross_validate(2)


def test_a_fold_whose_training_response_is_constant_predicts_it():
    folds = np.repeat([0, 1], 10)
    with pytest.warns(UserWarning, match="95% of the responses are 0"):
        cv = ss.KernelSVR(np.append(np.zeros(19), 1), np.arange(20)).cross_validate(folds, cost=1)
    assert_allclose(cv.fold_errors.loc[:, 1], 0.1)


def test_a_fill_value_in_the_response_is_named_as_the_cause():
    X = np.random.default_rng(0).normal(size=(60, 2))
    model = ss.KernelSVR(np.where(np.arange(60) == 5, 1e20, X[:, 0]), X)
    with pytest.warns(UserWarning, match="robust one.*response_scale='mad'"):
        assert model.fit(max_iter=1000).converged
    with pytest.warns(UserWarning, match=r"1e\+20 in row 5"):
        model.cross_validate(3, cost=1, gamma=0.5, response_scale="mad")
