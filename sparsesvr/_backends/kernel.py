"""The kernel models of e1071 and kernlab: SVR, checked against the exact optimum, and the SVM."""

import numpy as np
from numpy.typing import ArrayLike

from sparsesvr._arrays import Indices, Matrix
from sparsesvr._backends import session
from sparsesvr._backends.solvers import MAX_ERROR, RSolver
from sparsesvr._exceptions import warn
from sparsesvr._solvers.kernel_svr import native
from sparsesvr._solvers.kernel_svr.problem import KernelProblem, KernelSolution
from sparsesvr._solvers.kernels import Kernel


def solve_in_r(
    package: str, problem: KernelProblem, tol: float, max_iter: int
) -> tuple[KernelSolution, tuple[str, ...]]:
    """R's answer with its duality gap, and R's warnings.

    R's kernel is in single precision, so its gap stays large beside the harm done. The answer has
    converged if its fitted values lie near the exact ones.
    """
    X, y, kernel, tolerance = problem.X, problem.y, problem.kernel, RSolver.tolerance
    exact = native.solve(problem, tol, max_iter)
    if np.ptp(y) <= 2 * problem.epsilon + tolerance:
        # R refuses a model with no support vectors, which is just a constant.
        return exact, ()
    reply = _call(package, kernel, X, y, problem.cost[0], problem.epsilon, tolerance)
    dual = np.zeros(len(y))
    dual[reply.values["rows"] - 1] = reply.values["dual"]
    solution = native.certify(problem, dual, tol)
    error = np.abs(solution.resid - solution.intercept - exact.resid + exact.intercept).mean()
    near = exact.converged and error <= MAX_ERROR * problem.unit
    return solution._replace(converged=bool(solution.converged or near)), reply.warnings


def classify_in_r(package: str, kernel: Kernel, X: Matrix, codes: Indices) -> Indices:
    """The classes that the package's ordinary SVM, at a cost of 1, gives its own rows."""
    session.version_of(package)
    reply = _call(f"{package}_classes", kernel, X, codes)
    for message in reply.warnings:
        warn(f"{package} warned: {message}", RuntimeWarning)
    return reply.values["codes"]


def _call(function: str, kernel: Kernel, *arguments: ArrayLike) -> session.Reply:
    shape = str(kernel.function), kernel.gamma or 1.0, kernel.degree or 1, kernel.coef0 or 0.0
    reply = session.call(function, *arguments, *shape)
    if reply.error:
        raise ValueError(f"R failed in {function}: {reply.error}.")
    return reply
