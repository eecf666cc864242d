"""Decomposition: optimise over a working set of rows, update every residual, and check the gap."""

from collections.abc import Iterator, Sequence

import numpy as np

from sparsesvr._arrays import Indices, Mask, Matrix, Vector
from sparsesvr._solvers.kernel_svr.columns import Columns
from sparsesvr._solvers.kernel_svr.newton import step_free
from sparsesvr._solvers.kernel_svr.pairs import rates, step_pairs
from sparsesvr._solvers.kernel_svr.problem import KernelProblem, KernelSolution

# The most rows that a working set takes for each direction: at 0 or a bound, and free.
_ENTERING, _FREE = 128, 1250
# A working set is left once its worst violation has fallen to this share.
_PROGRESS = 0.25
# Steps on pairs between two of Newton's, for each row of the working set.
_RUN = 8
# If so many working sets lower neither the gap nor the objective, their steps are only rounding.
_PATIENCE = 200


def solve(problem: KernelProblem, tol: float, max_iter: int) -> KernelSolution:
    """The solution, which has converged if its relative duality gap is at most ``tol``."""
    return next(solve_each([problem], tol, max_iter))


def certify(problem: KernelProblem, dual: Vector, tol: float) -> KernelSolution:
    """Measure another solver's dual point."""
    fitted = Columns(problem.kernel, problem.X).times(np.arange(len(dual)), dual)
    return problem.certify(dual, problem.y - fitted, tol)


def solve_each(
    problems: Sequence[KernelProblem], tol: float, max_iter: int
) -> Iterator[KernelSolution]:
    """Problems that differ by a factor on the cost share one cache, and each starts the next."""
    first = problems[0]
    columns, shares = Columns(first.kernel, first.X), np.zeros(len(first.y))
    _require_semidefinite(first)
    fitted, cost = np.zeros(len(first.y)), first.cost[0]
    for problem in problems:
        resid = problem.y - fitted * (problem.cost[0] / cost)
        solution = _descend(problem, columns, shares * problem.cost, resid, tol, max_iter)
        shares, cost = solution.dual / problem.cost, problem.cost[0]
        fitted = problem.y - solution.resid
        yield solution


def _descend(
    problem: KernelProblem, columns: Columns, dual: Vector, resid: Vector, tol: float, max_iter: int
) -> KernelSolution:
    cost, epsilon, n_iter = problem.cost, problem.epsilon, 0
    lowest, stalled = np.full(2, np.inf), 0
    while not (solution := problem.certify(dual, resid, tol, n_iter)).converged:
        reached = np.array([solution.gap, problem.dual_objective(dual, resid)])
        stalled = 0 if any(reached < lowest) else stalled + 1
        if stalled == _PATIENCE:
            break
        lowest = np.minimum(lowest, reached)
        up, down = rates(dual, resid, cost, epsilon)
        rows = _working_set(up, down, (dual != 0) & (np.abs(dual) < cost))
        part, target = dual[rows], _PROGRESS * (up.max() - down.min())
        n_iter += _optimise(
            columns.among(rows), part, resid[rows], cost[rows], epsilon, target, max_iter - n_iter
        )
        if np.array_equal(part, dual[rows]):
            break
        resid -= columns.times(rows, part - dual[rows])
        dual[rows] = part
    return solution


def _working_set(up: Vector, down: Vector, free: Mask) -> Indices:
    """The free rows, and of the others those that it pays most to raise and to lower."""
    chosen = []
    for rows, count in (np.flatnonzero(free), _FREE), (np.flatnonzero(~free), _ENTERING):
        for rate in -up[rows], down[rows]:
            chosen.append(rows if len(rows) <= count else rows[rate.argpartition(count)[:count]])
    return np.unique(np.concatenate(chosen))


def _optimise(
    K: Matrix, dual: Vector, resid: Vector, cost: Vector, epsilon: float, tol: float, limit: int
) -> int:
    """Alternate runs of steps on pairs with Newton's steps, which take about as long."""
    run, steps = max(_RUN * len(dual), 100), 0
    while steps < limit:
        taken = step_pairs(K, dual, resid, cost, epsilon, tol, min(run, limit - steps))
        steps += taken
        if taken < run:
            break
        step_free(K, dual, resid, cost, epsilon)
    return steps


def _require_semidefinite(problem: KernelProblem) -> None:
    """Without that the problem is not convex, and its gap proves nothing. Try some of the rows."""
    kernel, X = problem.kernel, problem.X[:: 1 + len(problem.X) // _ENTERING]
    if callable(kernel.function) or (kernel.coef0 or 0) < 0:
        K = kernel(X, X)
        noise = 1e-6 * np.abs(K).max()
        # A constant added to the kernel changes nothing, as the dual coefficients sum to 0.
        centred = K - K.mean(axis=0) - K.mean(axis=1)[:, None] + K.mean()
        if np.abs(K - K.T).max() > noise or np.linalg.eigvalsh(centred)[0] < -noise * len(K):
            raise ValueError(
                f"The kernel ({kernel}) is not symmetric and positive semidefinite on these rows, "
                "so no fit could be proved the best. Use another, or a coef0 of 0 or more."
            )
