import cvxpy as cp
import numpy as np
import pytest

from sparsesvr._solvers.cone import Ellipsoids


def test_intervals_touch_when_their_half_widths_sum_to_the_distance():
    intervals = Ellipsoids((np.array([0.0]), np.array([10.0])), (np.eye(1), 3 * np.eye(1)))
    assert intervals.clearance((2.0, 1.0)) == pytest.approx(10 / (2 * 1 + 1 * 3))


def test_parallel_flat_ellipsoids_never_touch():
    flat = np.array([[1.0, 1.0]])
    assert Ellipsoids((np.zeros(2), np.array([0, 1.0])), (flat, flat)).clearance((9, 9)) == np.inf


@pytest.mark.parametrize("seed", range(10))
def test_clearance_is_the_least_growth_at_which_clarabel_finds_a_common_point(seed):
    rng = np.random.default_rng(seed)
    means, kappa = rng.normal(size=(2, 4)), rng.uniform(0.2, 3, 2)
    spreads = rng.normal(size=(rng.integers(1, 6), 4)), rng.normal(size=(5, 4))
    u, growth = [cp.Variable(len(spread)) for spread in spreads], cp.Variable()
    meet = means[0] + u[0] @ spreads[0] == means[1] + u[1] @ spreads[1]
    inside = [cp.SOC(growth * kappa[k], u[k]) for k in (0, 1)]
    expected = cp.Problem(cp.Minimize(growth), [meet, *inside]).solve(cp.CLARABEL)

    units = 10.0 ** rng.integers(-8, 8, 4)
    ellipsoids = Ellipsoids(tuple(means * units), tuple(spread * units for spread in spreads))
    assert ellipsoids.clearance(tuple(kappa)) == pytest.approx(expected, rel=1e-5)
