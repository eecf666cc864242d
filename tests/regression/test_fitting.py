"""The reweighting loop and its options, against closed forms and invariants."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from oracles import clarabel_svr
from scipy.optimize import linprog
from sklearn.linear_model import Lasso, Ridge

import sparsesvr as ss


@pytest.fixture(scope="module")
def draw():
    return ss.datasets.simulate("II", n=80, rho=0.5, seed=1)


@pytest.fixture(scope="module")
def model(draw):
    return ss.SparseSVR(draw.y, draw.X)


def standardised(draw):
    return [((part - part.mean()) / part.std()).to_numpy() for part in (draw.X, draw.y)]


@pytest.mark.parametrize(
    "options", [{}, {"penalty": "aal0", "c": 0.5}, {"q": 0.5, "gamma": 1.5, "delta": 1e-4}], ids=str
)
def test_a_fit_is_a_fixed_point_of_the_papers_iteration(options, draw, model):
    fit = model.fit(tol=1e-9, **options)
    (X, y), beta = standardised(draw), fit.scaled_params.to_numpy()[1:]
    q, gamma, delta = (fit.options[name] for name in ("q", "gamma", "delta"))
    weight = (np.abs(beta) ** gamma + delta**gamma) ** ((q - 2) / gamma)
    ridge = np.append(0, 1 + options["c"] * weight if "c" in options else weight)
    again = clarabel_svr(np.column_stack([np.ones(80), X]), y, np.ones(80), 0.1, ridge)
    assert 0 < len(fit.selected) < 24
    assert_allclose(beta, again[1:], atol=2 * delta)


@pytest.mark.parametrize("family", [ss.SparseSVR, ss.SparseOLS])
@pytest.mark.parametrize("options", [{}, {"penalty": "aal0"}, {"q": 0.5}, {"gamma": 3}], ids=str)
def test_the_objective_never_rises(family, options, draw):
    history = family(draw.y, draw.X).fit(**options).history
    assert len(history) > 3
    assert history["objective"].diff().max() <= 1e-9


def test_a_ridges_objective_is_the_squares_plus_the_penalty(draw):
    fit = ss.SparseOLS(draw.y, draw.X, scale=False).fit(lam=3, penalty="none")
    assert fit.objective == pytest.approx((fit.resid**2).sum() + 3 * (fit.params[1:] ** 2).sum())


def test_the_objective_is_the_log_penalty_plus_the_loss(draw, model):
    fit = model.fit(cost=0.5)
    loss = np.maximum(fit.resid.abs() / draw.y.std() - 0.1, 0).sum()
    penalty = np.log1p((fit.scaled_params.iloc[1:] / 1e-5) ** 2).sum() / 2
    assert fit.objective == pytest.approx(penalty + 0.5 * loss)


def test_the_penalty_integrated_numerically_meets_its_closed_form(model):
    assert model.fit(gamma=2 + 1e-9).objective == pytest.approx(model.fit().objective)


def test_q_1_is_the_lasso_under_squares(draw):
    X, y = standardised(draw)
    fit = ss.SparseOLS(draw.y, draw.X).fit(lam=8, q=1, tol=1e-9, max_iter=5000)
    lasso = Lasso(alpha=8 / 80, tol=1e-12).fit(X, y)
    assert_allclose(fit.scaled_params.iloc[1:], lasso.coef_, atol=2e-4)


def test_q_1_revives_the_variables_that_a_start_of_zeros_left_out(draw, model):
    X, y = standardised(draw)
    fit = model.fit(cost=0.1, epsilon=0, q=1, start=np.append(1.0, np.zeros(23)), max_iter=2000)
    signed = np.column_stack([np.ones(80), X, np.eye(80)])
    prices = np.concatenate([[0], np.ones(24), np.full(80, 0.1)])
    lasso = linprog(np.tile(prices, 2), A_eq=np.hstack([signed, -signed]), b_eq=y)
    assert fit.objective == pytest.approx(lasso.fun, rel=1e-3)


def test_the_papers_printed_q_of_2_is_plain_svr(model):
    assert_allclose(model.fit(q=2).params, model.fit(penalty="none").params, atol=1e-9)


@pytest.mark.parametrize("n", [80, 10])
def test_least_squares_without_reweighting_is_ridge_regression(n, draw):
    X, y = draw.X[:n], draw.y[:n]
    fit, ridge = ss.SparseOLS(y, X, scale=False).fit(lam=3, penalty="none"), Ridge(3).fit(X, y)
    assert_allclose(fit.params, [ridge.intercept_, *ridge.coef_], atol=1e-10)


def test_ols_al0_on_orthonormal_columns_is_the_known_threshold():
    X = np.linalg.qr(np.column_stack([np.ones(9), np.eye(9)[:, :2]]))[0][:, 1:]
    fit = ss.SparseOLS(X @ [3.0, 1.9], X, scale=False).fit(lam=1, start="ols", tol=1e-10)
    # beta solves beta + lam / beta = b, which has a root only if b is at least 2 sqrt(lam).
    assert_allclose(fit.params, [0, (3 + np.sqrt(5)) / 2, 0], atol=1e-8)


def test_a_fit_restarted_from_its_own_params_stays_put(model):
    fit = model.fit()
    for start in (fit.params, fit.params[::-1], fit.params.to_numpy(), list(fit.params)[1:]):
        again = model.fit(start=start)
        assert again.n_iter == 1
        assert_allclose(again.params, fit.params, atol=1e-5)


@pytest.mark.parametrize("kind", [pd.Series, np.array])
def test_editing_the_options_leaves_the_fit_as_it_was(model, kind):
    slopes = model.fit().params
    fit = model.fit(start=kind(slopes))
    start = fit.options["start"]
    start[:] = 0
    assert_allclose(fit.options["start"], slopes)


def test_an_ols_start_weights_by_the_least_squares_slopes(draw, model):
    slopes = np.linalg.lstsq(np.column_stack([np.ones(80), draw.X]), draw.y, rcond=None)[0]
    assert_allclose(model.fit(start="ols").history, model.fit(start=slopes).history, atol=1e-8)


def test_an_unpenalised_variable_is_neither_dropped_nor_shrunk(draw):
    fit = ss.SparseOLS(draw.y, draw.X, unpenalized="x20").fit(lam=1e6)
    assert fit.selected == ["x20"]
    assert_allclose(fit.params[["x20", "(Intercept)"]], np.polyfit(draw.X["x20"], draw.y, 1))


def test_an_unpenalised_factor_keeps_its_levels(tiny):
    fit = ss.SparseSVR.from_formula("y ~ .", tiny, unpenalized="site").fit(cost=1e-4, epsilon=0)
    medians = tiny.groupby("site")["y"].transform("median")
    assert (fit.params[["dose.mg", "age"]] == 0).all()
    assert_allclose(fit.fittedvalues[tiny["site"] != "c"], medians[tiny["site"] != "c"])


@pytest.mark.parametrize("seed", range(4))
def test_an_unpenalised_factor_gets_the_effects_that_sum_to_zero(draw, seed):
    group = np.random.default_rng(seed).choice(list("abc"), 80)
    y, contrasts = (
        draw.y + 2 * (group == "b"),
        {"gb": 1.0 * (group == "b"), "gc": 1.0 * (group == "c")},
    )
    by_level = ss.SparseSVR(y, draw.X.assign(g=group), unpenalized="g").fit()
    by_contrast = ss.SparseSVR(y, draw.X.assign(**contrasts), unpenalized=list(contrasts)).fit()
    assert by_level.params[["ga", "gb", "gc"]].sum() == pytest.approx(0, abs=1e-10)
    assert by_level.objective == pytest.approx(by_contrast.objective, rel=1e-9)


def test_choosing_among_collinear_slopes_never_costs_the_fit(draw):
    X = draw.X.assign(x3=3 * draw.X["x2"])
    units = pd.Series({"x1": 1e-8, "x2": 1e8, "x3": 1e8}).reindex(X.columns, fill_value=1)
    models = (
        ss.SparseSVR(draw.y, Z, unpenalized=["x1", "x2", "x3"], scale=False) for Z in (X, X * units)
    )
    plain, extreme = (model.fit() for model in models)
    assert_allclose(extreme.fittedvalues, plain.fittedvalues, atol=1e-6)


def test_the_intercept_is_not_penalised(draw):
    near, far = (ss.SparseSVR(draw.y + shift, draw.X, scale=False).fit() for shift in (0, 1e6))
    assert_allclose(far.params - near.params, np.append(1e6, np.zeros(24)), atol=1e-6)


def test_named_variables_fit_as_if_the_others_were_absent(draw, model):
    fit = model.fit(penalty="none", variables=["x5", "x2"])
    alone = ss.SparseSVR(draw.y, draw.X[["x2", "x5"]]).fit(penalty="none")
    assert_allclose(fit.params[fit.params != 0], alone.params)


def test_a_factors_empty_levels_do_not_count_against_it_as_a_group():
    rng, g = np.random.default_rng(0), np.resize(list("abcdefghij"), 300)
    data = pd.DataFrame({"g": g, "x": rng.normal(size=300)})
    data["y"], rows = data["x"] + (g == "b") + rng.normal(0, 0.5, 300), g < "d"
    model = ss.SparseSVR.from_formula
    expected = model("y ~ g + x", data[rows]).fit(group_factors=True).params
    assert expected["gb"] > 0.5
    for fit in [
        model("y ~ g + x", data.astype({"g": "category"})[rows]).fit(group_factors=True),
        model("y ~ g + x", data, weights=1.0 * rows).fit(group_factors=True),
    ]:
        assert_allclose(fit.params[expected.index], expected, atol=1e-5)


def test_running_out_of_iterations_warns_at_the_callers_line_and_is_recorded(model):
    with pytest.warns(ss.ConvergenceWarning, match="max_iter=2") as caught:
        fit = model.fit(max_iter=2)
    assert caught[0].filename == __file__
    assert (fit.converged, fit.n_iter, len(fit.history)) == (False, 2, 2)
    assert "NO" in str(fit.summary())


def test_an_inner_fit_that_cannot_be_certified_warns(draw):
    with pytest.warns(UserWarning) as caught:  # noqa: PT030
        fit = ss.SparseSVR(draw.y, draw.X * 1e200, scale=False).fit(penalty="none")
    assert "duality gap" in str(caught[0].message)
    assert not fit.converged


def test_empty_least_squares_asks_for_a_lower_penalty(draw):
    with pytest.warns(ss.EmptyModelWarning, match="Lower lam"):
        ss.SparseOLS(draw.y, draw.X).fit(lam=1e4)


def test_an_empty_model_is_the_median_and_says_what_to_change(draw, model):
    with pytest.warns(ss.EmptyModelWarning, match="Raise cost"):
        fit = model.fit(cost=1e-4, epsilon=0)
    assert (fit.selected, fit.converged) == ([], True)
    assert_allclose(fit.predict(draw.X), draw.y.median())
    assert "0 of 24" in str(fit.summary())


def test_an_empty_model_caused_by_an_outlier_says_so(draw):
    model = ss.SparseSVR(draw.y.mask(draw.y.index == 0, 1e9), draw.X)
    with pytest.warns(ss.EmptyModelWarning, match="response_scale='mad'"):
        model.fit()
    assert set(draw.selected) <= set(model.fit(response_scale="mad").selected)


def test_history_ends_at_the_fit(model):
    fit = model.fit()
    assert fit.history["n_selected"].iloc[[0, -1]].tolist() == [24, len(fit.selected)]
    assert fit.history["duality_gap"].max() <= 1e-8
    assert_allclose(fit.scaled_params_history.iloc[0], model.fit(penalty="none").scaled_params)
    assert_allclose(fit.scaled_params_history.iloc[-1], fit.scaled_params)


def test_results_cannot_be_changed(model):
    fit = model.fit()
    params = fit.params
    params[:] = 0
    assert fit.params.any()
    with pytest.raises(AttributeError):
        fit.params = params


def test_a_pickled_fit_predicts_the_same(mixed):
    fit = ss.SparseSVR.from_formula("y ~ poly(x.1, 2) + g * log(z)", mixed).fit(penalty="none")
    pd.testing.assert_series_equal(
        pickle.loads(pickle.dumps(fit)).predict(mixed), fit.predict(mixed)
    )


def test_a_start_under_numbered_columns_goes_by_label():
    x, z, noise = np.random.default_rng(0).normal(size=(3, 80))
    model = ss.SparseSVR(x + noise / 10, pd.DataFrame({0: x, 1: z}))
    assert model.fit(start=pd.Series([0.0, 1.0], range(1, -1, -1))).selected == ["0"]
