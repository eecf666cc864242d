"""Level 2 of the factor Q1 is the column 'Q12', which can be another factor's name too."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import sparsesvr as ss
from sparsesvr import plots, r


@pytest.fixture(scope="module")
def survey():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({name: rng.integers(1, 6, 300) for name in ("Q1", "Q2", "Q12")})
    return table.astype("category").assign(y=2 * (table["Q1"] == 2) + rng.normal(size=300))


@pytest.mark.parametrize("family", [ss.SparseSVR, ss.SparseOLS])
@pytest.mark.parametrize("group_factors", [False, True])
def test_select_refits_what_it_would_under_other_names(survey, family, group_factors):
    shared, apart = (
        family.from_formula("y ~ .", data).select(group_factors=group_factors)
        for data in (survey, survey.rename(columns={"Q12": "last"}))
    )
    assert_allclose(shared.params, apart.params)
    assert "Q12" in shared.selected
    assert "Q122" not in shared.selected


def test_a_fits_own_names_mean_its_columns(survey):
    model = ss.SparseSVR.from_formula("y ~ .", survey)
    fit = pickle.loads(pickle.dumps(model.select()))
    assert_allclose(model.fit(**fit.options).params, fit.params)
    assert model.fit(penalty="none", variables=fit.selected).selected == fit.selected == ["Q12"]
    assert model.fit(penalty="none", variables=model.average().discoveries()).selected == ["Q12"]
    assert 'allowed = colnames(x) %in% c("Q12")' in r.script(fit)


def test_a_typed_name_with_two_meanings_takes_both_and_says_so(survey):
    both, message = ["Q12", "Q122", "Q123", "Q124", "Q125"], "a variable and a column of 'Q1'"
    with pytest.warns(UserWarning, match=f"unpenalized names 'Q12', which is both {message}"):
        model = ss.SparseOLS.from_formula("y ~ .", survey, unpenalized="Q12")
    assert model.fit(1e6).selected == both
    model = ss.SparseOLS.from_formula("y ~ .", survey)
    with pytest.warns(UserWarning, match=f"variables names 'Q12', which is both {message}"):
        assert model.fit(penalty="none", variables="Q12").selected == both
    # With Q1 named too, both meanings come to the same.
    assert len(model.fit(penalty="none", variables=["Q1", "Q12"]).selected) == 9


def test_each_grouped_factor_has_its_own_bar(survey):
    data = survey.assign(Q1=pd.Categorical(1 + (survey["Q1"] == 2)))
    model = ss.SparseOLS.from_formula("y ~ .", data, contrasts="treatment")
    ax = plots.inclusion(model.average(group_factors=True))
    assert sorted(label.get_text() for label in ax.get_yticklabels()) == ["Q1", "Q12", "Q2"]


def test_a_levels_column_does_not_hide_the_input_of_a_polynomial(survey):
    x = np.random.default_rng(1).normal(size=300)
    data = survey.assign(y=survey["y"] + 2 * x, Q12=np.append(99, x[1:]))
    with pytest.warns(ss.LeverageWarning, match="stretch the range of 'Q12'"):
        fit = ss.SparseSVR.from_formula("y ~ Q1 + poly(Q12, 2)", data).select(leverage="resist")
    assert fit.set_aside.tolist() == [0]
