from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from oracles import clarabel_svr, svr_objective

from sparsesvr._solvers.svr import NativeSolver, SVRProblem
from sparsesvr._solvers.svr.continuation import Continuation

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
def test_a_tube_with_one_edge_is_solved_as_well_as_clarabel_does(problem):
    hinged = replace(problem, ridge=np.maximum(problem.ridge, 1), one_sided=True)
    assert_as_good_as_clarabel(hinged, solve(hinged))


@pytest.mark.parametrize(("n", "p"), [(200, 8), (700, 15), (30, 200)])
def test_coefficients_are_clarabels(n, p):
    problem = make_problem(0, n, p)
    expected = clarabel_svr(problem.X, problem.y, problem.cost, problem.epsilon, problem.ridge)
    assert_allclose(solve(problem).coef, expected, atol=1e-7)


@pytest.mark.parametrize("quirks", [(), ("ties",), ("weights", "duplicate rows")], ids=str)
@pytest.mark.parametrize("strength", [1.1, 1e4])
def test_a_tall_problem_with_ties_is_solved_from_a_warm_start(quirks, strength):
    problem = make_problem(1, 1500, 3, quirks=quirks)
    moved = replace(problem, ridge=problem.ridge * strength)
    assert_as_good_as_clarabel(moved, solve(moved, solve(problem)))


@pytest.mark.parametrize("one_sided", [False, True])
@pytest.mark.parametrize("epsilon", [0.0, 0.001, 0.5, 1e3])
def test_a_tall_problem_is_solved_from_a_warm_start_however_wide_the_tube(epsilon, one_sided):
    problem = make_problem(6, 600, 3, epsilon=epsilon, quirks=["weights"])
    problem = replace(problem, ridge=np.ones(4), one_sided=one_sided)
    moved = replace(problem, ridge=np.full(4, 30.0))
    assert_as_good_as_clarabel(moved, solve(moved, solve(problem)))


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("cost", [1e-6, 1e-3, 1.0], ids=["none", "some", "all"])
@pytest.mark.parametrize("stiffest", [1, 5])
def test_a_very_wide_problem_is_solved_however_many_rows_end_on_an_edge(seed, cost, stiffest):
    problem = make_problem(seed, 32, 1000, cost, quirks=["weights"])
    problem = replace(problem, ridge=problem.ridge * np.linspace(1, stiffest, 1001))
    assert_as_good_as_clarabel(problem, solve(problem))


@pytest.mark.parametrize(("n", "p"), [(30, 80), (80, 6)])
def test_solving_one_cost_after_another_gives_what_each_gives_alone(n, p):
    first, along = make_problem(9, n, p, quirks=["weights"]), Continuation()
    for factor in [0.001, 0.01, 1.0, 2.0, 100.0, 0.003]:
        problem, found = replace(first, cost=factor * first.cost), None
        for _ in range(3):
            found, alone = along.solve(problem, found), solve(problem)
            assert found.converged
            assert_allclose(found.coef[1:], alone.coef[1:], atol=1e-9)
            problem = replace(problem, ridge=first.ridge / (found.coef**2 + 1e-10))


@pytest.mark.parametrize("one_sided", [False, True])
@pytest.mark.parametrize("epsilon", [0.0, 0.1, 1.0])
def test_repeating_every_row_at_a_share_of_its_cost_changes_nothing(epsilon, one_sided):
    few = make_problem(2, 500, 4, epsilon=epsilon)
    if one_sided:
        # Under one edge, a free intercept would rise until no row was beyond it.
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
