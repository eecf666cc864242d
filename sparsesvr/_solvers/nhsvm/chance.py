"""Run DNPC on the chance-constrained problem until it is certified, or shown to be infeasible."""

import math

import numpy as np

from sparsesvr._solvers.nhsvm.forms import DualForm, PaperForm
from sparsesvr._solvers.nhsvm.problem import ChanceProblem, Progress, Solution
from sparsesvr._solvers.nhsvm.proximity import ByGram

FORMS: dict[str, type[DualForm | PaperForm]] = {"dnpc": DualForm, "dnpc-plain": PaperForm}
# Feasible planes settle the question, and most runs have them before the exact test is due.
_FEASIBILITY_TEST_AT = 60
_FALSE_HOPES = 4


def solve_chance(
    problem: ChanceProblem, solver: str = "dnpc", tol: float = 1e-6, max_iter: int | None = None
) -> Solution:
    """The first iterate whose gap is within ``tol``, or else the last one, marked unconverged."""
    form_type, solution = FORMS[solver], None
    try:
        form = form_type(problem)
        solution = _iterate(problem, form, float(tol), limit := max_iter or form.max_iter)
        if solution.converged or solution.n_iter == limit:
            return solution
    except np.linalg.LinAlgError:
        problem.require_feasible()
    # Rounding cut the run short.
    if isinstance(problem.proximity, ByGram):
        careful = ChanceProblem(problem.proximity.careful, problem.eta)
        return solve_chance(careful, solver, tol, max_iter)
    if solution is None:
        raise ValueError(
            "The predictors are too large or too small for DNPC's linear system. "
            "Use scale=True, or a larger theta."
        )
    return solution


def _iterate(
    problem: ChanceProblem, form: DualForm | PaperForm, tol: float, max_iter: int
) -> Solution:
    history: list[Progress] = []
    count = false_hopes = 0
    while True:
        history += form.iterate(count, max_iter, tol)
        count, residual, gap = history[-1]
        if gap <= tol or count in (_FEASIBILITY_TEST_AT, max_iter):
            false_hopes += gap <= tol
            planes, objective, gap = form.certify()
            if math.isinf(gap):
                problem.require_feasible()
            history[-1] = count, residual, gap
            if gap <= tol or count == max_iter or false_hopes > _FALSE_HOPES:
                return Solution(planes, objective, gap, gap <= tol, tuple(history))
