"""Kernel SVR's options, and the fit that they make of a sample."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from sparsesvr import _checks
from sparsesvr._arrays import Indices, Matrix
from sparsesvr._backends.kernel import solve_in_r
from sparsesvr._backends.solvers import BACKENDS, Backend, choose_package
from sparsesvr._fitting.regression.standardised import Standardised, Units, check_response_scale
from sparsesvr._fitting.sample import Sample
from sparsesvr._fitting.spec import Status, Trial, Tunable
from sparsesvr._predictor.basis import KernelBasis
from sparsesvr._predictor.kernel import KernelPredictor
from sparsesvr._solvers.kernel_svr import native
from sparsesvr._solvers.kernel_svr.problem import KernelProblem, KernelSolution
from sparsesvr._solvers.kernels import Kernel

TOL, MAX_ITER = 1e-8, 10_000_000


@dataclass(frozen=True, kw_only=True, eq=False)
class KernelSpec(Tunable):
    """A kernel with the other keywords of ``fit``."""

    cost: float
    epsilon: float
    kernel: Kernel
    backend: str = "native"
    response_scale: str | float | None
    tol: float
    max_iter: int

    def __post_init__(self) -> None:
        self._check(_checks.positive, "cost", "tol")
        self._check(_checks.non_negative, "epsilon")
        self._check(_checks.whole, "max_iter")
        self._check(check_response_scale, "response_scale")
        _checks.choice("backend", self.backend, BACKENDS)

    @property
    def options(self) -> dict[str, Any]:
        """The keywords of ``fit``."""
        return {n: v for n, v in super().options.items() if n not in ("landmarks", "seed")}

    @property
    def title(self) -> str:
        """The method's name."""
        return "Kernel SVR"

    @property
    def settings(self) -> dict[str, float]:
        """The kernel's gamma if it has one, and the cost."""
        return self.kernel.settings | {"cost": self.cost}

    def fit(self, sample: Sample) -> "KernelFit":
        """Fit, without warning of anything."""
        data = Standardised.of(sample, self.response_scale)
        problem = self._problem(data)
        beyond_r = {
            "weights": (data.weights != 1).any(),
            "a Python function as kernel": callable(self.kernel.function),
        }
        if package := choose_package(self.backend, [name for name in beyond_r if beyond_r[name]]):
            insist = self.backend == package
            try:
                solution, raised = solve_in_r(package, problem, self.tol, self.max_iter)
            except ValueError:
                if insist:
                    raise
            else:
                if insist or (solution.converged and not raised):
                    backend = Backend.of(package)
                    return KernelFit(self, sample, data.units, solution, backend, raised)
        solution = native.solve(problem, self.tol, self.max_iter)
        return KernelFit(self, sample, data.units, solution, Backend.of("native"))

    @classmethod
    def trials(cls, series: Sequence[Self], sample: Sample, X: Matrix) -> list[Trial]:
        """Solve natively along rising costs, and predict the rows ``X`` from each fit."""
        first = series[0]
        data = Standardised.of(sample, first.response_scale)
        problems = [spec._problem(data) for spec in series]
        solutions = list(native.solve_each(problems, first.tol, first.max_iter))
        basis, coefs = _expansions(first.kernel, sample, data.units, solutions)
        return [
            Trial(values, Status.OK if solution.converged else Status.NOT_CONVERGED)
            for values, solution in zip(basis.values(X, coefs), solutions, strict=True)
        ]

    def _problem(self, data: Standardised) -> KernelProblem:
        # Unlike a linear fit, a polynomial one would change if unscaled columns were centred.
        sample = data.sample
        X = sample.scaling.apply(sample.design.X[sample.weights > 0])
        return KernelProblem(self.kernel, X, data.y, self.cost * data.weights, self.epsilon)


@dataclass(frozen=True, eq=False)
class KernelFit:
    """What a spec made of a sample, on the solver's scale, with any warnings that R raised."""

    spec: KernelSpec
    sample: Sample
    units: Units
    solution: KernelSolution
    backend: Backend
    raised: tuple[str, ...] = ()

    @cached_property
    def predictor(self) -> KernelPredictor:
        """The sum of kernels, in the response's units."""
        design = self.sample.design
        basis, (coef,) = _expansions(self.spec.kernel, self.sample, self.units, [self.solution])
        return KernelPredictor(design.features, basis, coef, design.y.index[basis.rows])

    @property
    def converged(self) -> bool:
        """Whether the solution was certified."""
        return self.solution.converged

    @property
    def tube(self) -> float:
        """The tube's half-width in the response's units."""
        return self.units.y_unit * self.spec.epsilon

    @property
    def support_vectors(self) -> Indices:
        """The numbers of the rows that determine the fit."""
        return self.predictor.basis.rows


def _expansions(
    kernel: Kernel, sample: Sample, units: Units, solutions: Sequence[KernelSolution]
) -> tuple[KernelBasis, Matrix]:
    """The basis on any solution's support vectors, and each one's coefficients in that."""
    duals = np.array([solution.dual for solution in solutions])
    kept = duals.any(axis=0)
    rows = np.flatnonzero(sample.weights)[kept]
    coefs = units.y_unit * np.column_stack([[s.intercept for s in solutions], duals[:, kept]])
    coefs[:, 0] += units.y_center
    return KernelBasis(sample.scaling, kernel, rows, sample.design.X[rows]), coefs
