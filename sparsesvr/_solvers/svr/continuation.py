"""The native solver for a run of fits to the same rows, at one cost after another."""

import numpy as np

from sparsesvr._arrays import Vector
from sparsesvr._solvers.solution import LinearSolution
from sparsesvr._solvers.svr.native import NativeSolver
from sparsesvr._solvers.svr.problem import SVRProblem


class Continuation(NativeSolver):
    """Starts the early steps of each reweighting loop from the same steps of the loop before.

    Those steps differ more from each other than from one cost to the next. Only the start of each
    convex problem changes, so every fit is the one that it would be alone.
    """

    def __init__(self) -> None:
        super().__init__()
        self._step = 0
        self._earlier: dict[int, tuple[Vector, Vector, LinearSolution]] = {}

    def solve(self, problem: SVRProblem, start: LinearSolution | None = None) -> LinearSolution:
        """The certified solution. A loop begins with each call that has no ``start``."""
        self._step = self._step + 1 if start else 0
        if start and not problem.wide:
            return super().solve(problem, start)
        solution = None
        if earlier := self._earlier.get(self._step):
            cost, ridge, near = earlier
            coef = start.coef if start else near.coef
            inside = (np.abs(near.dual) < np.minimum(cost, problem.cost)).all()
            if np.array_equal(ridge, problem.ridge) and inside:
                # With no row beyond the tube, a higher cost changes nothing.
                solution = problem.certify(near.coef, near.dual, self.tol)
            if len(coef) == len(problem.ridge):
                start = near._replace(coef=coef, dual=near.dual / cost * problem.cost)
        if not (solution and solution.converged):
            solution = super().solve(problem, start)
        self._earlier[self._step] = problem.cost, problem.ridge, solution
        return solution
