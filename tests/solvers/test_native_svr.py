from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from oracles import clarabel_svr, svr_objective

from sparsesvr._solvers.svr import NativeSolver, SVRProblem
from sparsesvr._solvers.svr.band import Band
from sparsesvr._solvers.svr.block_pivots import block_pivots
from sparsesvr._solvers.svr.kernel import Kernel
from sparsesvr._solvers.svr.problem import Point

solve = NativeSolver().solve
QUIRKS = ["ties", "duplicate rows", "duplicate columns", "bad scales", "weights", "ridge", "free"]


def make_problem(seed, n, p, cost=1.0, epsilon=0.1, quirks=()):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, p))
    y = X[:, 0] + rng.standard_t(2, n)
    costs, ridge = np.full(n, cost), np.append(0.0, np.ones(p))
    if "ties" in quirks:
        X, y = X.round(), y.round()
    if "duplicate rows" in quirks:
        rows = rng.integers(0, n // 2 + 1, n)
        X, y = X[rows], y[rows]
    if "duplicate columns" in quirks:
        X[:, -1] = X[:, 0]
    if "bad scales" in quirks:
        X *= 10 ** rng.uniform(-4, 4, p)
    if "weights" in quirks:
        costs *= rng.integers(1, 5, n)
    if "ridge" in quirks:
        ridge[1:] = 10 ** rng.uniform(-1, 10, p)
    if "free" in quirks:
        ridge[[1, -1]] = 0
    return SVRProblem(np.column_stack([np.ones(n), X - X.mean(axis=0)]), y, costs, epsilon, ridge)


def assert_as_good_as_clarabel(problem, solution):
    parts = problem.X, problem.y, problem.cost, problem.epsilon, problem.ridge
    answers = solution.coef, clarabel_svr(*parts, problem.one_sided)
    ours, theirs = (svr_objective(*parts, coef, problem.one_sided) for coef in answers)
    assert solution.converged
    assert ours == pytest.approx(solution.objective)
    # The second term is the loss that rounding in the residuals alone can cause.
    assert ours <= theirs * (1 + 1e-8) + 1e-11 * problem.cost.sum()


problems = st.builds(
    make_problem,
    seed=st.integers(0, 2**32),
    n=st.sampled_from([2, 5, 12, 40, 90]),
    p=st.sampled_from([1, 3, 10, 60]),
    cost=st.integers(-6, 6).map(lambda power: 10.0**power),
    epsilon=st.sampled_from([0.0, 0.1, 1.0, 50.0]),
    quirks=st.sets(st.sampled_from(QUIRKS), max_size=4),
)


@settings(max_examples=250)
@given(problems)
def test_any_problem_is_certified_and_solved_as_well_as_clarabel_does(problem):
    assert_as_good_as_clarabel(problem, solve(problem))


@settings(max_examples=100)
@given(problems, st.floats(-2, 2))
def test_a_warm_start_from_another_ridge_reaches_the_same_optimum(problem, power):
    change = np.logspace(0, power, len(problem.ridge))
    moved = replace(problem, ridge=problem.ridge * change)
    assert_as_good_as_clarabel(moved, solve(moved, solve(problem)))


@settings(max_examples=100)
@given(problems)
def test_a_tube_with_one_wall_is_solved_as_well_as_clarabel_does(problem):
    hinged = replace(problem, ridge=np.maximum(problem.ridge, 1), one_sided=True)
    assert_as_good_as_clarabel(hinged, solve(hinged))


@pytest.mark.parametrize(("n", "p"), [(200, 8), (700, 15), (30, 200)])
def test_coefficients_are_clarabels(n, p):
    problem = make_problem(0, n, p)
    expected = clarabel_svr(problem.X, problem.y, problem.cost, problem.epsilon, problem.ridge)
    assert_allclose(solve(problem).coef, expected, atol=1e-7)


@pytest.mark.parametrize("quirks", [(), ("ties",), ("weights", "duplicate rows")], ids=str)
@pytest.mark.parametrize("strength", [1.1, 1e4])
def test_solving_near_the_walls_of_a_tall_problem_loses_nothing(quirks, strength):
    problem = make_problem(1, 1500, 3, quirks=quirks)
    moved = replace(problem, ridge=problem.ridge * strength)
    assert_as_good_as_clarabel(moved, solve(moved, solve(problem)))


@pytest.mark.parametrize("one_sided", [False, True])
@pytest.mark.parametrize("epsilon", [0.0, 0.001, 0.5, 1e3])
def test_a_band_keeps_the_optimum_however_wide_the_tube(epsilon, one_sided):
    problem = make_problem(6, 600, 3, epsilon=epsilon, quirks=["weights"])
    problem = replace(problem, ridge=np.ones(4), one_sided=one_sided)
    best = solve(problem)
    band = Band.around(problem, best.coef, 40)
    inner = solve(band.problem)
    assert inner.objective == pytest.approx(best.objective, rel=1e-9, abs=1e-12)
    assert problem.certify(*band.extend(Point(inner.coef, inner.dual)), tol=1e-8).converged


def test_a_band_takes_in_the_rows_that_strayed_unless_they_are_many():
    y, ones = np.array([-9.0, -3, -1.1, 0, 0.9, 2, 4, 9]), np.ones(8)
    problem = SVRProblem(ones[:, None], y, ones, 1.0, np.zeros(1))
    band = Band.around(problem, np.zeros(1), 1)
    # Rows below the fit are negated, and the last is the mean of those beyond the tube.
    assert_allclose(band.problem.y, [1.1, 0.9, (9 + 3 + 2 + 4 + 9) / 5])
    wider = band.with_strays(np.array([1.5]), at_most=2)
    assert_allclose(wider.problem.y, [1.1, 0, -0.9, 2, (9 + 3 + 4 + 9) / 4])
    assert band.with_strays(np.array([1.5]), at_most=1) is None


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "cost", [1e-6, 1e-3, 1.0], ids=["none pinned", "some pinned", "all pinned"]
)
@pytest.mark.parametrize("stiffest", [1, 5])
def test_block_pivots_alone_solve_a_very_wide_problem(seed, cost, stiffest):
    problem = make_problem(seed, 32, 1000, cost, quirks=["weights"])
    problem = replace(problem, ridge=problem.ridge * np.linspace(1, stiffest, 1001))
    point = block_pivots(Kernel(problem), np.zeros(32))
    assert_as_good_as_clarabel(problem, problem.certify(*point, tol=1e-8))


def test_the_kernel_gives_the_same_products_before_and_after_it_is_formed():
    problem = make_problem(7, 40, 90, quirks=["ridge"])
    matrix = problem.X[:, 1:] / problem.ridge[1:] @ problem.X[:, 1:].T
    kernel, dual, rng = Kernel(problem), np.zeros(40), np.random.default_rng(7)
    for n_changed, n_rows in [(40, 2), (1, 3), (0, 1), (2, 30), (1, 2)]:
        dual[rng.choice(40, n_changed, replace=False)] = rng.normal(size=n_changed)
        rows = rng.choice(40, n_rows, replace=False)
        block, fitted = kernel.among(rows, dual)
        assert_allclose(block, matrix[np.ix_(rows, rows)], atol=1e-12)
        assert_allclose(fitted, matrix[rows] @ dual, atol=1e-12)
        assert_allclose(kernel.times(dual), matrix @ dual, atol=1e-12)


@pytest.mark.parametrize("one_sided", [False, True])
@pytest.mark.parametrize("epsilon", [0.0, 0.1, 1.0])
def test_a_start_from_a_sample_of_many_rows_reaches_the_optimum(epsilon, one_sided):
    few = make_problem(2, 500, 4, epsilon=epsilon)
    if one_sided:
        # Under one wall, a free intercept would rise until no row was beyond it.
        few = replace(few, ridge=np.ones(5), one_sided=True)
    X, y, cost = np.tile(few.X, (120, 1)), np.tile(few.y, 120), np.full(60_000, 1 / 120)
    solution = solve(replace(few, X=X, y=y, cost=cost))
    expected = clarabel_svr(few.X, few.y, few.cost, epsilon, few.ridge, one_sided)
    assert solution.converged
    assert_allclose(solution.coef, expected, atol=1e-6)


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("one_sided", [False, True])
def test_weights_may_span_many_orders_of_magnitude(seed, one_sided):
    problem = make_problem(seed, 100, 50)
    cost = 10 ** np.random.default_rng(seed).uniform(0, 6, 100)
    problem = replace(problem, cost=cost, ridge=np.ones(51), one_sided=one_sided)
    assert_as_good_as_clarabel(problem, solve(problem))


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize(("n", "p", "epsilon"), [(700, 2, 0.5), (30, 20, 0.0)])
def test_one_row_may_outweigh_all_the_others(seed, n, p, epsilon):
    problem = make_problem(seed, n, p, epsilon=epsilon)
    problem.cost[0] = 1e6
    assert_as_good_as_clarabel(problem, solve(problem))


def test_how_far_out_an_outlier_lies_changes_nothing():
    problem = make_problem(3, 60, 4)
    near, far = (replace(problem, y=np.append(value, problem.y[1:])) for value in (1e2, 1e13))
    assert_allclose(solve(far).coef, solve(near).coef, atol=1e-9)


@given(st.integers(0, 2**32), st.sampled_from([1e-5, 1e-2, 1.0]))
def test_the_gap_bounds_how_far_a_wrong_answer_is_from_the_optimum(seed, error):
    problem = make_problem(seed, 30, 3)
    best = solve(problem)
    wrong = problem.certify(best.coef + error, best.dual, tol=1e-8)
    assert not wrong.converged
    assert wrong.gap >= (1 - best.objective / wrong.objective) * (1 - 1e-4)


def test_a_dual_point_that_ignores_the_intercept_certifies_nothing():
    with_intercept = make_problem(4, 30, 3)
    shifted = replace(with_intercept, y=with_intercept.y + 1)
    without = solve(replace(shifted, X=shifted.X[:, 1:], ridge=shifted.ridge[1:]))
    assert not shifted.certify(np.append(0, without.coef), without.dual, tol=1e-3).converged


def test_vast_coefficients_that_cancel_excuse_no_error():
    problem = make_problem(8, 30, 3, quirks=["duplicate columns", "free"])
    best = solve(problem)
    wrong = best.coef + np.array([0.01, 1e15, 0, -1e15])
    assert not problem.certify(wrong, best.dual, tol=1e-8).converged


def test_an_overflow_is_reported_and_not_called_a_solution():
    problem = make_problem(5, 20, 2)
    assert not solve(replace(problem, X=problem.X * 1e200)).converged
