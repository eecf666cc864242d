"""The cone model as the paper writes it, for an interior-point solver. It needs cvxpy.

Nothing here is shared with the package's own solver, so each checks the other.
"""

import math
import time
import warnings
from typing import NamedTuple

import numpy as np

from sparsesvr._arrays import Matrix


class Reference(NamedTuple):
    """An interior-point solver's answer.

    ``planes`` has one plane in each row, the intercept first, and is NaN if there is none.
    ``seconds`` is the solver's own time, without building or compiling the problem.
    """

    planes: Matrix
    objective: float
    status: str
    seconds: float


def interior_point(
    A: Matrix,
    B: Matrix,
    eta: tuple[float, float],
    theta: float,
    solver: str = "CLARABEL",
    *,
    reduced: bool = False,
) -> Reference:
    """Solve (8) for the rows of two classes, or (14) for their rows of the kernel matrix.

    With ``reduced``, the solver is spared the rows and given the objective's two matrices.
    """
    import cvxpy as cp

    n_columns = 1 + A.shape[1]
    planes = [cp.Variable(n_columns), cp.Variable(n_columns)]
    difference, terms, constraints = planes[0] - planes[1], [], []
    for rows, plane, sign, accuracy in zip((A, B), planes, (1, -1), eta, strict=True):
        H = np.column_stack([np.ones(len(rows)), rows])
        spread = np.linalg.qr((H - H.mean(axis=0)) / math.sqrt(len(H)), mode="r")
        if reduced:
            terms.append(cp.quad_form(plane, H.T @ H + theta * np.eye(n_columns), assume_PSD=True))
        else:
            terms.append(cp.sum_squares(H @ plane) + theta * cp.sum_squares(plane))
        kappa, margin = math.sqrt(accuracy / (1 - accuracy)), sign * H.mean(axis=0) @ difference
        constraints.append(cp.SOC(margin - 1, kappa * spread @ difference))
    problem = cp.Problem(cp.Minimize(sum(terms) / 2), constraints)

    data, chain, inverse = problem.get_problem_data(solver, solver_opts={})
    start = time.process_time()
    with warnings.catch_warnings():
        # The status says as much.
        warnings.filterwarnings("ignore", "Solution may be inaccurate")
        problem.unpack_results(chain.solve_via_data(problem, data), chain, inverse)
    # The solver reads the wall clock, which other work on the machine would inflate.
    seconds = min(problem.solver_stats.solve_time, time.process_time() - start)
    found = [np.full(n_columns, np.nan) if v.value is None else v.value for v in planes]
    return Reference(np.array(found), float(problem.value), problem.status, seconds)
