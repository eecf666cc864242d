"""e1071 and kernlab as inner solvers, and the choice between them and the native QP."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import NamedTuple, Self

import numpy as np

from sparsesvr._backends import session
from sparsesvr._exceptions import warn
from sparsesvr._solvers.medians import robust_spread
from sparsesvr._solvers.solution import LinearSolution
from sparsesvr._solvers.svr import NativeSolver, SVRProblem, SVRSolver

PACKAGES = ("e1071", "kernlab")
BACKENDS = ("native", *PACKAGES, "auto")
# The most that R's fitted values may stray from the exact ones, beside the response's spread.
MAX_ERROR = 1e-3
_version = cache(version)


class Backend(NamedTuple):
    """What solved a fit."""

    name: str
    version: str

    @classmethod
    def of(cls, name: str) -> Self:
        """With the version of the R package and of R, or else of sparsesvr."""
        return cls(name, session.version_of(name) if name in PACKAGES else _version("sparsesvr"))


@dataclass(frozen=True)
class RSolver:
    """Solves in R, on columns rescaled so that the ridge is the identity (the paper's (9)).

    Attributes
    ----------
    name : {"e1071", "kernlab"}
    tolerance : float
        The package's own stopping tolerance; its default is 1e-3.
    max_gap : float
        The relative duality gap up to which an answer is taken without a second look.
        ``math.inf`` takes every answer.
    """

    name: str
    tolerance: float = 1e-8
    max_gap: float = 1e-7
    # Both packages keep the kernel matrix in single precision.
    precision = 2e-5

    def solve(self, problem: SVRProblem, start: LinearSolution | None = None) -> LinearSolution:
        """R's answer with its duality gap. Neither package can use a ``start``."""
        solution, raised = self.attempt(problem)
        for message in raised:
            warn(f"{self.name} warned: {message}", RuntimeWarning)
        return solution

    def attempt(self, problem: SVRProblem) -> tuple[LinearSolution, tuple[str, ...]]:
        """R's answer with its duality gap, and R's warnings."""
        X, y = problem.X[:, 1:], problem.y
        if X.size == 0 or np.ptp(y) <= 2 * problem.epsilon + self.tolerance:
            # R refuses a model with no columns or no support vectors, which is just a constant.
            return NativeSolver().solve(problem), ()

        stretch = problem.ridge[1:] ** -0.5
        X = X * stretch
        options = problem.cost[0], problem.epsilon, self.tolerance
        reply = session.call(self.name, X, y, *options)
        if reply.error:
            raise ValueError(f"{self.name} failed: {reply.error}. Use backend='native'.")

        dual = np.zeros(len(y))
        dual[reply.values["rows"] - 1] = reply.values["dual"]
        coef = np.append(reply.values["intercept"], stretch * (dual @ X))
        solution = problem.certify(coef, dual, self.max_gap)
        if not solution.converged:
            solution = solution._replace(converged=_is_near_optimum(problem, solution))
        return solution, reply.warnings


def _is_near_optimum(problem: SVRProblem, solution: LinearSolution) -> bool:
    """Judge an answer that its gap leaves in doubt, as a high cost magnifies harmless rounding."""
    exact = NativeSolver().solve(problem)
    spread = robust_spread(problem.y, problem.cost)
    return bool(np.abs(solution.resid - exact.resid).mean() <= MAX_ERROR * spread)


class WithFallback:
    """An R solver until it first fails, then the native QP. It is named for the latest to run."""

    def __init__(self, first: RSolver) -> None:
        self._current: SVRSolver = first

    @property
    def name(self) -> str:
        """The solver of the latest answer."""
        return self._current.name

    @property
    def precision(self) -> float:
        """Its precision."""
        return self._current.precision

    def solve(self, problem: SVRProblem, start: LinearSolution | None = None) -> LinearSolution:
        """R's answer if it is proved good and came with no warning; if not, the native one."""
        if isinstance(self._current, RSolver):
            with suppress(ValueError):
                solution, raised = self._current.attempt(problem)
                if solution.converged and not raised:
                    return solution
            self._current, start = NativeSolver(), None
        return self._current.solve(problem, start)


def choose_solver(backend: str, *, unsupported: Sequence[str]) -> SVRSolver:
    """The solver for ``backend=``. ``unsupported`` names options in use that R cannot honour.

    Under "auto" the solver may change as it works, so read its name after the fit.
    """
    if (package := choose_package(backend, unsupported)) is None:
        return NativeSolver()
    return RSolver(package) if backend == package else WithFallback(RSolver(package))


def choose_package(backend: str, unsupported: Sequence[str]) -> str | None:
    """The R package that ``backend=`` names or finds, loaded; or None for the native solver."""
    if backend in PACKAGES:
        if unsupported:
            raise ValueError(
                f"backend={backend!r} cannot honour {' or '.join(unsupported)}. "
                "Use backend='native' or 'auto'."
            )
        session.version_of(backend)
        return backend
    if backend == "auto" and not unsupported:
        for package in PACKAGES:
            with suppress(session.RUnavailableError):
                session.version_of(package)
                return package
    return None
