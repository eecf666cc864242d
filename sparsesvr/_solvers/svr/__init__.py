"""Linear support vector regression as a quadratic program of low rank."""

from sparsesvr._solvers.svr.continuation import Continuation
from sparsesvr._solvers.svr.native import NativeSolver
from sparsesvr._solvers.svr.problem import SVRProblem, SVRSolver

__all__ = ["Continuation", "NativeSolver", "SVRProblem", "SVRSolver"]
