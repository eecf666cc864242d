"""Resisting must not take a small group for a batch of slips, or must say that it did."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import sparsesvr as ss


def trial(seed, controls_younger=0):
    """Fifty controls among 400, and a drug whose effect is 3."""
    rng, treated = np.random.default_rng(seed), np.arange(400) >= 50
    age = rng.normal(60, 6, 400) - controls_younger * ~treated
    y = 0.3 * age + 3 * treated + rng.normal(size=400)
    arm = np.where(treated, "drug", "control")
    return pd.DataFrame({"y": y, "age": age, "arm": arm, "treated": 1 * treated})


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("terms", "contrasts"),
    [("age * arm", "sum"), ("age * treated", "e1071"), ("arm / age", "treatment")],
)
def test_an_interaction_costs_only_the_row_with_a_slip(terms, contrasts, seed):
    data = trial(seed)
    data.loc[100, "age"] *= 10
    fit = ss.SparseSVR.from_formula(f"y ~ {terms}", data, contrasts=contrasts).fit(
        penalty="none", leverage="resist"
    )
    assert fit.set_aside.tolist() == [100]


def distances(terms, data):
    return ss.SparseSVR.from_formula(f"y ~ {terms}", data).fit().outliers()["distance"]


@pytest.mark.parametrize(
    "terms", ["log(age) * arm", "arm + log(age):arm", "log(age):I(treated + 1)"]
)
def test_a_row_is_as_far_out_in_an_interaction_as_among_all_rows_or_in_its_level(terms):
    data = trial(0)
    within = pd.concat(distances("log(age)", rows) for _, rows in data.groupby("arm"))
    assert_allclose(distances(terms, data), np.maximum(distances("log(age)", data), within))


def test_a_level_of_few_rows_is_not_judged_by_itself():
    data = trial(0).iloc[31:]
    assert_allclose(distances("age * arm", data)[:19], distances("age", data)[:19])


@pytest.mark.parametrize("levels", [["adult", "child"], ["b", "a"], [0, 1]])
def test_a_slip_that_is_far_only_within_its_level_is_set_aside(levels):
    rng, child = np.random.default_rng(0), np.arange(200) < 60
    kg = np.where(child, rng.normal(20, 3, 200), rng.normal(75, 12, 200))
    y = np.where(child, 2 * kg - 30, 0.1 * kg) + rng.normal(size=200)
    data = pd.DataFrame({"y": y, "kg": kg, "g": np.take(levels, child)})
    clean = ss.SparseSVR.from_formula("y ~ kg * g", data[3:]).fit(penalty="none")
    data.loc[:2, "kg"] *= 4
    fit = ss.SparseSVR.from_formula("y ~ kg * g", data).fit(penalty="none", leverage="resist")
    assert {0, 1, 2} <= set(fit.set_aside)
    assert fit.params.iloc[-1] == pytest.approx(clean.params.iloc[-1], rel=0.05)


def test_a_variable_that_only_multiplies_a_polynomial_is_judged():
    data = trial(0).assign(z=np.random.default_rng(1).normal(size=400))
    assert_allclose(distances("arm + poly(z, 2):age", data), distances("arm + z + age", data))


def test_a_product_of_two_measurements_is_judged_itself():
    data = trial(0).assign(z=np.random.default_rng(1).normal(size=400)).eval("y = y + age * z")
    assert_allclose(distances("age:z", data), distances("I(age * z)", data))


def test_a_dummy_whose_rows_are_all_set_aside_is_named():
    data = trial(0, controls_younger=45).eval("y = y - 10 * (1 - treated)")
    with pytest.warns(ss.LeverageWarning, match="50 of the 50 like row 0 in 'treated'"):
        ss.SparseSVR.from_formula("y ~ age + treated", data).fit(leverage="resist")


@pytest.mark.parametrize(("controls", "others", "warns"), [(12, 0, 1), (9, 0, 0), (12, 25, 0)])
def test_a_level_is_named_if_it_loses_a_fifth_and_the_others_far_less(
    controls, others, warns, recwarn
):
    data = trial(0)
    data.loc[np.r_[:controls, 50 : 50 + others], "age"] *= 10
    fit = ss.SparseSVR.from_formula("y ~ age + arm", data).fit(leverage="resist")
    assert len(fit.set_aside) == controls + others
    said = [f"{controls} of the 50 like row 0 in 'arm'" in str(w.message) for w in recwarn]
    assert said == [True] * warns


def test_a_dose_whose_rows_are_all_set_aside_is_named():
    dose = np.tile([0, 0.1, 1, 10, 100], 20)
    y = np.minimum(dose, 10) + np.random.default_rng(0).normal(size=100)
    with pytest.warns(ss.LeverageWarning, match="20 of the 20 like row 4 in 'x1'"):
        ss.SparseSVR(y, dose[:, None]).fit(leverage="resist")


def test_among_many_rare_dummies_chance_names_none():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.normal(5, 1, 400), rng.random((400, 2000)) < 0.05])
    y = 3 * X[:, 0] + rng.normal(size=400)
    X[:28, 0] *= 10
    assert len(ss.SparseSVR(y, X).fit(leverage="resist", variables=["x1"]).set_aside) >= 28
