import numpy as np
import pytest
from numpy.testing import assert_allclose

from sparsesvr._solvers.least_squares import RidgeRegression


@pytest.mark.parametrize(("n", "p"), [(40, 5), (20, 20), (15, 60)])
@pytest.mark.parametrize("weakest", [1.0, 1e-12])
@pytest.mark.parametrize("twin", [None, "penalised", "unpenalised"])
def test_a_ridge_fit_is_least_squares_on_augmented_rows(n, p, weakest, twin):
    rng = np.random.default_rng(n)
    X, y, cost = rng.normal(size=(n, p)), rng.normal(size=n), rng.uniform(0.1, 10, n)
    X[:, 0], ridge = 1.0, weakest * np.append(0, 10 ** rng.uniform(0, 4, p - 1))
    if twin:
        X[:, 2] = X[:, 1]
        ridge[1:3] *= twin == "penalised"
    rows = np.vstack([np.sqrt(cost)[:, None] * X, np.diag(np.sqrt(ridge))])
    expected = np.linalg.lstsq(rows, np.append(np.sqrt(cost) * y, np.zeros(p)), rcond=1e-13)[0]
    found = RidgeRegression(y, cost).solve(X, ridge)
    # The oracle itself loses digits as the ridge vanishes.
    assert_allclose(found.coef, expected, atol=1e-10 / weakest**0.5)
