from statistics import stdev

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from sparsesvr._design import Scaling


@pytest.mark.parametrize("heaviest", [1, 4])
@pytest.mark.parametrize("size", [1e-200, 1e-150, 1.0, 1e160, 1e200])
def test_standard_deviations_are_exact_at_any_size_and_offset(size, heaviest):
    rng = np.random.default_rng(0)
    X = (rng.normal(size=(50, 6)) + np.array([0, 2.5, 3.5, 1e2, 1e5, 1e8])) * size
    counts = rng.integers(1, heaviest + 1, 50)
    scaling = Scaling.of(X, counts.astype(float), np.ones(6, dtype=bool))
    # The standard library sums in exact fractions.
    expected = [stdev(np.repeat(column, counts).tolist()) for column in X.T]
    assert_allclose(1 / scaling.factor, expected, rtol=1e-13)


@pytest.mark.parametrize("scaled", [False, True])
def test_a_column_that_varies_only_by_rounding_is_constant(scaled):
    X = np.array([[0.3, 0.0, 1e200, 1.0], [0.1 + 0.2, 0.0, 1e200, 1.0 + 1e-12]])
    scaling = Scaling.of(X, np.ones(2), np.full(4, scaled))
    assert_array_equal(scaling.constant, [True, True, True, False])
