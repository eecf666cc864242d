"""Fits whose answers come from e1071, Clarabel or an exact QP."""

import numpy as np
import pandas as pd
import pytest
from frozen import MODEL_MATRICES, SVR_REFERENCE
from numpy.testing import assert_allclose

import sparsesvr as ss

M = "y ~ dose.mg + age"


def plain(formula, data, cost=1.0, **options):
    return ss.SparseSVR.from_formula(formula, data, **options).fit(cost=cost, penalty="none")


def close(actual, expected, atol=2e-6):
    assert_allclose(actual, expected, rtol=0, atol=atol)


@pytest.mark.parametrize("case", SVR_REFERENCE, ids="{0[data]}-{0[penalty]}-{0[cost]}".format)
def test_fits_on_the_papers_data_match_an_exact_qp(case):
    data = ss.datasets.load(case["data"])
    model = ss.SparseSVR.from_formula(f"{data.columns[-1]} ~ .", data)
    fit, expected = model.fit(cost=case["cost"], penalty=case["penalty"]), case["scaled_params"]
    assert fit.converged
    assert list(fit.scaled_params.index) == list(expected)
    close(fit.scaled_params, list(expected.values()), atol=1e-4)
    assert fit.selected == [name for name, value in list(expected.items())[1:] if value]


@pytest.mark.parametrize("case", MODEL_MATRICES, ids=lambda case: case["formula"])
def test_a_plain_fit_predicts_what_e1071_does(case, mixed):
    close(plain(case["formula"], mixed).fittedvalues, case["fitted"], atol=1e-4)


def test_concrete_in_its_own_units_is_e1071s():
    data = ss.datasets.load("concrete")
    fit, spread = plain("strength ~ .", data), data.std()
    slopes = [0.141119, 0.125597, 0.110525, -0.096947, 0.233945, 0.030814, 0.041803, 0.149944]
    # e1071's single-precision kernel is good to about 1e-5 on the standardised scale.
    close((fit.params.iloc[1:] - slopes) * spread.iloc[:-1] / spread["strength"], 0, atol=1e-4)
    # Which of two identical rows on the wall gets the pull is arbitrary.
    assert len(data.loc[fit.support_vectors].drop_duplicates()) == 865


def test_the_equation_is_given_in_both_units(tiny):
    fit = plain(M, tiny)
    close(fit.params, [6.136168, 0.32, 1.4])
    close(fit.scaled_params, [0.023999, 0.756478, 0.371342])
    close(fit.fittedvalues[0], 13.536168)
    close(fit.resid[0], 12.5 - 13.536168)


def test_unscaled_fit_is_e1071s(tiny):
    fit = plain(M, tiny, scale=False)
    close(fit.params, [5.264286, 0.324286, 1.364286])
    close(fit.scaled_params, fit.params, atol=1e-12)


def test_a_missing_predictor_keeps_its_place_in_a_prediction(tiny):
    new = pd.DataFrame({"dose.mg": [25, None, 65], "age": [2, 3, 4]}, index=list("abc"))
    predicted = plain(M, tiny).predict(new)
    close(predicted, [16.936168, np.nan, 32.536167])
    assert list(predicted.index) == list("abc")


def test_the_first_factor_gets_every_level(tiny):
    params = plain("y ~ .", tiny).params
    assert list(params.index) == ["(Intercept)", "dose.mg", "age", "sitea", "siteb", "sitec"]
    close(params, [6.370518, 0.331804, 1.173541, -0.607730, 0.607730, 0], atol=1e-5)
    assert params["sitec"] == 0


def test_an_unseen_level_is_named(tiny):
    with pytest.raises(ValueError, match="'site' has the level 'z'"):
        plain("y ~ .", tiny).predict(tiny.assign(site="z"))


@pytest.mark.parametrize("k", [1, [0.3, 0.1 + 0.2] * 4], ids=["exactly", "up to rounding"])
def test_a_constant_column_changes_nothing(k, tiny):
    fit = plain(M + " + k", tiny.assign(k=k))
    close(fit.params, [6.136168, 0.32, 1.4, 0])
    assert fit.params["k"] == fit.scaled_params["k"] == 0


def test_rows_all_inside_the_tube_give_the_midrange_and_a_warning():
    with pytest.warns(ss.EmptyModelWarning, match="half-width 0.1 .* Lower epsilon"):
        fit = plain("y ~ x", {"x": [1, 2, 3, 4], "y": [0.01, 0.02, 0.04, 0.09]}, scale=False)
    close(fit.params, [0.05, 0], atol=1e-15)
    assert (fit.selected, len(fit.support_vectors), fit.converged) == ([], 0, True)


def test_an_intercept_that_is_not_unique_is_libsvms_midpoint():
    fit = plain("y ~ x", {"x": [1, 2, 3, 4], "y": [1, 2, 4, 9]}, cost=0.01, scale=False)
    close(fit.params, [2.9, 0.04], atol=1e-12)


@pytest.fixture
def huge_column(tiny):
    return {"x1": np.arange(1, 9) * 1e5, "x2": tiny["age"], "y": [2, 1, 5, 3, 7, 12, 5, 10]}


def test_a_huge_column_does_not_stall_the_solver(huge_column):
    fit = plain("y ~ .", huge_column, scale=False)
    assert_allclose(fit.params, [-1.133333, 5.888889e-6, 1.055556], rtol=1e-6)


def test_a_variable_dropped_only_for_its_units_is_named(huge_column):
    with pytest.warns(UserWarning, match="'x1' was dropped only because"):
        ss.SparseSVR.from_formula("y ~ .", huge_column, scale=False).fit()


def test_so_is_one_whose_effect_is_small_beside_anothers_but_clear():
    a, b, noise = np.random.default_rng(0).normal(size=(3, 200))
    y, X = a + 0.02 * b + 0.01 * noise, np.column_stack([a, 1e6 * b])
    with pytest.warns(UserWarning, match="'x2' was dropped only because"):
        assert ss.SparseSVR(y, X, scale=False).fit(100, epsilon=0).selected == ["x1"]
    assert ss.SparseSVR(y, X).fit(100, epsilon=0).params["x2"] == pytest.approx(2e-8, rel=0.2)


def test_whole_numbers_may_be_floats_as_they_are_in_r(tiny):
    model = ss.SparseSVR.from_formula(M, tiny)
    assert model.fit(max_iter=1000.0).options["max_iter"] == 1000
    with pytest.raises(ValueError, match="max_iter must be a whole number"):
        model.fit(max_iter=1000.5)
