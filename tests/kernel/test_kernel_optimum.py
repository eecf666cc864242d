"""KernelSVR against Clarabel, e1071's frozen output and invariants."""

import json

import cvxpy as cp
import numpy as np
import pandas as pd
import pytest
from frozen import DATA
from numpy.testing import assert_allclose
from scipy.spatial.distance import cdist

import sparsesvr as ss
from sparsesvr._solvers.kernel_svr import columns, native

E1071 = json.loads((DATA / "kernel_svr.json").read_text())
KERNELS = {
    "radial": ({"gamma": 0.7}, lambda X: np.exp(-0.7 * cdist(X, X, "sqeuclidean"))),
    "polynomial": ({"gamma": 0.5, "degree": 2, "coef0": 1}, lambda X: (X @ X.T / 2 + 1) ** 2),
    "linear": ({}, lambda X: X @ X.T),
}


def wavy(n=60, p=3, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, p))
    return np.sin(2 * X[:, 0]) + X[:, -1] ** 2 / 2 + rng.standard_t(3, n) / 4, X


def primal(K, y, cost, epsilon):
    """Clarabel's least objective and its fit less the intercept, in the kernel's own space."""
    values, vectors = np.linalg.eigh(K)
    features = (vectors * np.sqrt(values.clip(0)))[:, values > 1e-13 * values[-1]]
    w, b = cp.Variable(features.shape[1]), cp.Variable()
    loss = cost @ cp.pos(cp.abs(y - features @ w - b) - epsilon)
    problem = cp.Problem(cp.Minimize(cp.sum_squares(w) / 2 + loss))
    problem.solve(cp.CLARABEL, tol_gap_abs=1e-10, tol_gap_rel=1e-10, tol_feas=1e-10)
    return problem.value, features @ w.value


def test_the_defaults_are_e1071s(tiny):
    fit = ss.KernelSVR.from_formula("y ~ dose.mg + age", tiny).fit()
    predicted = fit.predict({"dose.mg": [25, np.nan, 65], "age": [2, 3, 4]})
    assert_allclose(predicted, [16.361967, np.nan, 32.212633], atol=1e-6)


@pytest.mark.parametrize("name", E1071["sets"])
def test_predictions_are_e1071s_on_the_regression_sets(name):
    data = ss.datasets.load(name)
    fit = ss.KernelSVR(y := data.iloc[:, -1], data.iloc[:, :-1]).fit()
    assert_allclose(fit.predict(data[::50]), E1071["sets"][name], rtol=0, atol=1e-4 * y.std())


@pytest.mark.parametrize("case", E1071["cases"], ids=lambda case: case["formula"])
def test_factors_scaling_and_kernels_are_e1071s(case):
    data = pd.read_csv(DATA / "mixed.csv").dropna()
    model = ss.KernelSVR.from_formula(case["formula"], data, scale=case["scale"])
    fit = model.fit(**case["options"])
    assert_allclose(fit.fittedvalues, case["fitted"], rtol=0, atol=1e-4 * model.y.std())
    assert list(data.index.get_indexer(fit.support_vectors) + 1) == case["index"]
    assert_allclose(fit.scaled_params, case["coefs"], atol=1e-4)


@pytest.mark.parametrize("seed", range(18))
def test_the_fit_is_clarabels_with_ties_repeats_and_weights(seed):
    rng, kernel = np.random.default_rng(seed), list(KERNELS)[seed % 3]
    y, X = wavy(rng.integers(5, 70), rng.integers(1, 5), seed)
    if seed % 2:
        y, X = y.round(), X.round()
    weights, (options, gram) = rng.uniform(0.5, 3, len(y)), KERNELS[kernel]
    cost, epsilon = 10 ** rng.uniform(-2, 3), rng.choice([0, 0.1, 0.4])
    model = ss.KernelSVR(y, X, weights=weights, scale=False)
    fit = model.fit(cost, epsilon=epsilon, kernel=kernel, **options)
    X[:, np.ptp(X, axis=0) == 0] = 0
    objective, fitted = primal(gram(X), y, cost * weights, epsilon)
    assert fit.converged
    assert fit.objective == pytest.approx(objective, rel=1e-7)
    assert_allclose(fit.fittedvalues - fit.params.iloc[0], fitted, atol=1e-4)


@pytest.mark.parametrize("max_iter", [20, 60, 150])
def test_a_fit_cut_short_warns_and_its_gap_bounds_its_excess(max_iter):
    y, X = wavy()
    least, _ = primal(KERNELS["radial"][1](X), y, np.full(len(y), 3.0), 0.1)
    with pytest.warns(ss.ConvergenceWarning, match="duality gap"):
        fit = ss.KernelSVR(y, X, scale=False).fit(3, gamma=0.7, max_iter=max_iter)
    assert (fit.converged, fit.n_iter) == (False, max_iter)
    assert 0 < 1 - least / fit.objective <= fit.duality_gap


def test_a_small_cache_and_small_working_sets_change_nothing(monkeypatch):
    model = ss.KernelSVR(*wavy(400))
    roomy = model.fit(5)
    monkeypatch.setattr(columns, "CACHE_BYTES", 8 * 400 * 7)
    monkeypatch.setattr(native, "_ENTERING", 8)
    monkeypatch.setattr(native, "_FREE", 20)
    assert_allclose(model.fit(5).fittedvalues, roomy.fittedvalues, atol=1e-5)


def test_weights_count_rows():
    y, X = wavy()
    counts = np.arange(len(y)) % 4
    weighted = ss.KernelSVR(y, X, weights=counts).fit()
    repeated = ss.KernelSVR(y.repeat(counts), X.repeat(counts, axis=0)).fit()
    assert_allclose(weighted.predict(X), repeated.predict(X), atol=1e-6)
    assert counts[weighted.support_vectors].all()


def test_a_vast_outlier_pulls_no_more_than_a_mild_one():
    y, X = wavy()
    mild, vast = (
        ss.KernelSVR(np.append(far, y[1:]), X, scale=False).fit().predict(X) for far in (50, 1e13)
    )
    assert_allclose(vast, mild, atol=1e-6)


@pytest.mark.parametrize("cost", [1e-9, 1e9])
def test_extreme_costs_give_a_constant_and_an_interpolant(cost):
    y, X = wavy()
    fit = ss.KernelSVR(y, X).fit(cost, gamma=1)
    if cost < 1:
        assert np.ptp(fit.fittedvalues) < 1e-7
    else:
        assert fit.resid.abs().max() == pytest.approx(fit.tube, rel=1e-6)


def test_a_kernel_too_vast_for_double_precision_is_not_certified():
    y, X = wavy(12, 1)
    with pytest.warns(ss.ConvergenceWarning, match="Scale the data"):
        ss.KernelSVR(y, X + 300, scale=False).fit(kernel="polynomial", max_iter=20_000)


def test_the_solver_stops_once_its_steps_are_only_rounding():
    rng = np.random.default_rng(0)
    X, y = rng.normal(100, 20, (5, 2)).round(), rng.normal(size=10).round(1)
    with pytest.warns(ss.ConvergenceWarning, match="Scale the data"):
        fit = ss.KernelSVR(y, [*X, *X], scale=False).fit(kernel="polynomial", max_iter=20_000)
    assert fit.n_iter < 2000
    # A cubic can pass anywhere between each row's two responses.
    least = np.maximum(np.abs(y[:5] - y[5:]) - 2 * fit.tube, 0).sum()
    assert np.maximum(fit.resid.abs() - fit.tube, 0).sum() == pytest.approx(least, rel=0.01)
