"""A classifier's options, and the fit that they make of a sample."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from sparsesvr import _checks
from sparsesvr._arrays import Matrix, Vector
from sparsesvr._fitting.classification.losses import MarginLoss
from sparsesvr._fitting.classification.pairs import pairs
from sparsesvr._fitting.sample import ClassSample
from sparsesvr._fitting.spec import Spec, Status, Trial
from sparsesvr._predictor.basis import KernelBasis
from sparsesvr._predictor.planes import RULES, PlanesPredictor
from sparsesvr._solvers.kernels import Kernel
from sparsesvr._solvers.nhsvm import Solution


@dataclass(frozen=True, kw_only=True, eq=False)
class ClassifierSpec(Spec):
    """A loss, a kernel, and the rule by which two planes decide."""

    loss: MarginLoss
    kernel: Kernel
    rule: str

    def __post_init__(self) -> None:
        _checks.choice("rule", self.rule, RULES)

    @property
    def options(self) -> dict[str, Any]:
        """The keywords of ``fit``."""
        return self.loss.options | self.kernel.options | {"rule": self.rule}

    @property
    def title(self) -> str:
        """The paper's name for the model."""
        return self.loss.title

    @property
    def settings(self) -> dict[str, Any]:
        """The kernel's gamma if it has one, and the loss's two parameters."""
        gamma = self.kernel.gamma
        return ({} if gamma is None else {"gamma": gamma}) | self.loss.settings

    @property
    def series(self) -> Hashable:
        """A kernel is computed once for all its losses."""
        return self.kernel.gamma

    def fit(self, sample: ClassSample) -> "ClassifierFit":
        """Fit, without warning of anything."""
        boundaries, solutions, risk = [], [], np.zeros(len(sample.classes))
        centres = np.zeros(len(sample.y), dtype=bool)
        for pair in pairs(sample, self.kernel):
            solutions.append(solution := self.loss.solve(pair))
            boundaries.append(boundary := pair.boundary(solution.planes))
            risk[list(pair.classes)] += 1 - pair.moments.worst_case_accuracy(solution.planes)
            if isinstance(pair.basis, KernelBasis):
                centres[pair.basis.rows] = True
            if self.rule == "nearest":
                # A kernel that has no distances is refused now, not at the first prediction.
                pair.basis.lengths(boundary.planes)
        predictor = PlanesPredictor(
            sample.design.features,
            sample.classes,
            sample.scaling,
            self.kernel,
            self.rule,
            tuple(boundaries),
            sample.design.y.index[centres],
        )
        return ClassifierFit(self, sample, predictor, tuple(solutions), np.maximum(1 - risk, 0))

    @classmethod
    def trials(cls, series: Sequence[Self], sample: ClassSample, X: Matrix) -> list[Trial]:
        """Each one's decision values at the rows ``X``, with a row for each pair of classes."""
        first, losses = series[0], [spec.loss for spec in series]
        statuses, decisions = [Status.OK] * len(series), []
        for pair in pairs(sample, first.kernel):
            planes = np.zeros((len(series), 2, pair.basis.width))
            for i, solution in enumerate(first.loss.solve_each(losses, pair)):
                if solution and solution.converged:
                    planes[i] = solution.planes
                else:
                    failure = Status.NOT_CONVERGED if solution else Status.INFEASIBLE
                    statuses[i] = max(statuses[i], failure)
            decisions.append(pair.boundary(planes).decide(X, first.rule))
        each = zip(np.stack(decisions, axis=1), statuses, strict=True)
        return [Trial(values if status is Status.OK else None, status) for values, status in each]


@dataclass(frozen=True, eq=False)
class ClassifierFit:
    """What a spec made of a sample, with a solution for each pair of classes."""

    spec: ClassifierSpec
    sample: ClassSample
    predictor: PlanesPredictor
    solutions: tuple[Solution, ...]
    worst_case_accuracy: Vector

    @property
    def converged(self) -> bool:
        """Whether the gap is within the solver's tolerance for every pair."""
        return all(solution.converged for solution in self.solutions)

    @property
    def gap(self) -> float:
        """The worst of the pairs' relative duality gaps."""
        return max(solution.gap for solution in self.solutions)

    @property
    def objective(self) -> float:
        """The sum of the pairs' objectives."""
        return sum(solution.objective for solution in self.solutions)
