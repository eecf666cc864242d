import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from two_classes import blobs, radial, standardised, task

import sparsesvr as ss


def equation_1(y, features, c1, c2):
    """Clarabel's objective and planes."""
    H, first = np.column_stack([np.ones(len(y)), features]), np.asarray(y == np.min(y))
    v = cp.Variable((2, H.shape[1]))
    margins = cp.multiply(np.where(first, 1, -1), H @ (v[0] - v[1]))
    near = cp.sum_squares(H[first] @ v[0]) + cp.sum_squares(H[~first] @ v[1])
    total = near + c1 * cp.sum_squares(v) + np.full(len(y), c2) @ cp.pos(1 - margins)
    return cp.Problem(cp.Minimize(total / 2)).solve(cp.CLARABEL), v.value


@pytest.mark.parametrize("name", ["ionosphere", "wdbc"])
def test_real_data_get_clarabels_planes(name):
    y, X = task(name)
    objective, planes = equation_1(y, standardised(X), 1.0, 1.0)
    fit = ss.NHSVM(y, X).fit()
    assert fit.objective == pytest.approx(objective, rel=1e-6)
    assert_allclose(fit.scaled_planes.T, planes, atol=1e-4)


@pytest.mark.parametrize("seed", range(30))
def test_random_problems_get_clarabels_objective(seed):
    rng = np.random.default_rng(seed)
    y, X = blobs(seed, rng.integers(1, 30, 2), int(80 ** rng.random()), rng.uniform(0, 2))
    (c1, c2), Z, kernel = 10 ** rng.uniform(-2, 2, 2), standardised(X), "linear"
    if seed % 3 == 0:
        Z, kernel = radial(Z, Z, 1 / X.shape[1]), "radial"
    fit = ss.NHSVM(y, X).fit(c1=c1, c2=c2, kernel=kernel)
    assert fit.objective == pytest.approx(equation_1(y, Z, c1, c2)[0], rel=1e-5, abs=1e-7)


def test_a_row_far_on_its_own_side_costs_nothing():
    y, X = blobs(shift=3.0)
    X[0] = -500
    with pytest.warns(ss.LeverageWarning, match="-500 in row 0"):
        fit = ss.NHSVM(y, X, scale=False).fit(c2=100)
    assert fit.decision_function(X)[0] > 100
    assert fit.objective == pytest.approx(equation_1(y, X, 1.0, 100.0)[0], rel=1e-6)


def test_many_predictors_and_no_row_on_the_margin():
    y, X = blobs(0, (100, 100), 50, 0.5)
    fit = ss.NHSVM(y, X).fit(c2=1e-4)
    assert fit.objective == pytest.approx(equation_1(y, standardised(X), 1.0, 1e-4)[0], rel=1e-5)


def test_overlapping_classes_still_have_a_fit():
    y, X = blobs()
    with pytest.warns(ss.EmptyModelWarning, match="is flat"):
        fit = ss.NHSVM(np.tile([0, 1], 70), np.repeat(X, 2, axis=0)).fit()
    assert fit.objective == pytest.approx(2 * len(y) / 2)
