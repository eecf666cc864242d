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


@pytest.mark.parametrize("terms", ["log(age) * arm", "arm + log(age):arm", "log(age):treated"])
def test_a_row_is_as_far_out_in_an_interaction_as_in_its_variable(terms):
    crossed, alone = (
        ss.SparseSVR.from_formula(f"y ~ {each}", trial(0)).fit().outliers()["distance"]
        for each in (terms, "log(age)")
    )
    assert_allclose(crossed, alone)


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
