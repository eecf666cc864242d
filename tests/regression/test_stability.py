"""How often a variable is selected in subsets of the rows."""

import numpy as np
import pytest
from known_effects import with_t
from pandas.testing import assert_series_equal

import sparsesvr as ss


def test_stability_tells_true_variables_from_noise():
    draw = ss.datasets.simulate("I", n=200, p=6, seed=0)
    model = ss.SparseSVR(draw.y, draw.X)
    for frequency in (model.stability(20), model.stability(20, cost=0.3)):
        assert frequency[draw.selected].min() > 0.9
        assert frequency.drop(draw.selected).mean() < 0.2


@pytest.mark.parametrize("options", [{}, {"lam": 1}])
def test_a_moderate_effect_is_found_more_often_in_larger_subsets(options):
    """Its t value is about 2, 2.8 and 3.8 in them."""
    model = ss.SparseOLS(*with_t(4))
    quarter, half, most = (
        model.stability(40, fraction=fraction, **options)["x2"] for fraction in (0.25, 0.5, 0.9)
    )
    assert 0 < quarter < half < most
    assert most > 0.9


def test_rows_of_weight_0_fill_no_place_in_a_subset():
    y, X = with_t(3)
    padded = ss.SparseOLS(np.tile(y, 2), np.vstack([X, X]), weights=np.repeat([1, 0], 100))
    assert_series_equal(padded.stability(20, lam=1), ss.SparseOLS(y, X).stability(20, lam=1))


def test_unconverged_fits_are_counted():
    with pytest.warns(ss.ConvergenceWarning, match="3 of the 3 fits"):
        ss.SparseSVR(*with_t(4)).stability(3, cost=1, max_iter=1)
