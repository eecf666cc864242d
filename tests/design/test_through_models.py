"""Offsets, contrasts and splines, from a model's constructor to its saved file."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import sparsesvr as ss


@pytest.fixture
def data():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.uniform(-2, 2, (120, 3)), columns=["x", "noise", "base"])
    data["g"] = rng.permutation(np.resize(["a", "b", "c"], 120))
    signal = 2 * np.sin(1.5 * data["x"]) + 3 * (data["g"] == "b") + 10 * data["base"]
    return data.assign(y=signal + rng.normal(0, 0.3, 120))


@pytest.mark.parametrize("family", [ss.SparseSVR, ss.SparseOLS])
def test_an_offset_is_taken_from_the_response_and_added_to_predictions(family, data, tmp_path):
    model = family.from_formula("y ~ x + g + noise + offset(10 * base)", data)
    by_hand = family.from_formula("I(y - 10 * base) ~ x + g + noise", data)
    fit, expected = model.select(), by_hand.select()
    fit.save(tmp_path / "model.json")
    assert_allclose(fit.params, expected.params)
    assert_allclose(fit.resid, expected.resid, atol=1e-12)
    for predicted in (
        fit.fittedvalues,
        fit.predict(data),
        ss.load(tmp_path / "model.json").predict(data),
    ):
        assert_allclose(predicted, expected.fittedvalues + 10 * data["base"])
    tables = [each.cross_validate(3, n_grid=3).table for each in (model, by_hand)]
    pd.testing.assert_frame_equal(*tables)
    assert "offset(10 * base)" in str(fit.summary())


@pytest.mark.parametrize("family", [ss.ConeNHSVM, ss.NHSVM])
def test_a_classifier_takes_contrasts_but_no_offset(family, data):
    model = family.from_formula("I(y > 0) ~ base + g", data, contrasts="treatment")
    assert list(model.X) == ["base", "gb", "gc"]
    with pytest.raises(ValueError, match=r"no use for offset\(base\)"):
        family.from_formula("g ~ x + offset(base)", data)


def test_unpenalised_contrasts_are_differences_of_means(data):
    means = data.groupby("g")["y"].mean().to_numpy()
    for contrasts, expected in {
        "treatment": [means[0], *(means[1:] - means[0])],
        "sum": [means.mean(), *(means[:2] - means.mean())],
    }.items():
        model = ss.SparseOLS(data["y"], data[["g"]], unpenalized="g", contrasts=contrasts)
        assert_allclose(model.fit(penalty="none").params, expected)
        assert f"contrasts={contrasts!r}" in repr(model)


@pytest.mark.parametrize(
    ("contrasts", "line"),
    [
        ("e1071", "g: every level has a column"),
        ("treatment", "g (against a): treatment"),
        ("sum", "g: sum"),
    ],
)
def test_the_summary_says_how_to_read_a_factor_that_it_shows(contrasts, line, data):
    model = ss.SparseSVR.from_formula("y ~ base + g", data, contrasts=contrasts)
    with_factor = str(model.fit(penalty="none").summary())
    without = str(model.fit(variables=["base"]).summary())
    for text in (line, "not scaled"):
        assert text in with_factor
        assert text not in without


def test_a_spline_is_kept_or_dropped_whole(data):
    model = ss.SparseSVR.from_formula("y ~ ns(x, 4) + ns(noise, 4) + base + g", data)
    kept = model.select(group_factors=True).selected
    assert [name for name in kept if name.startswith("ns")] == [f"ns(x, 4){k}" for k in range(1, 5)]


def test_a_dropped_factor_may_have_new_levels(data):
    fit = ss.SparseSVR.from_formula("y ~ base + g", data).fit(variables=["base"])
    assert_allclose(fit.predict(data.assign(g="new")), fit.fittedvalues)
