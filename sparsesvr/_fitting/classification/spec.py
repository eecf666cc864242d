"""A classifier's options, and the fit that they make of a sample."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from sparsesvr import _checks
from sparsesvr._arrays import Matrix, Vector
from sparsesvr._fitting.classification.al0 import select_variables
from sparsesvr._fitting.classification.losses import MarginLoss
from sparsesvr._fitting.classification.pairs import Pair, pairs
from sparsesvr._fitting.sample import ClassSample
from sparsesvr._fitting.spec import Status, Trial, Tunable
from sparsesvr._predictor.basis import KernelBasis
from sparsesvr._predictor.decisions import least_margins
from sparsesvr._predictor.planes import RULES, Boundary, PlanesPredictor
from sparsesvr._solvers.kernels import Kernel
from sparsesvr._solvers.nhsvm import Solution

PENALTIES = ("none", "al0")


@dataclass(frozen=True, kw_only=True, eq=False)
class ClassifierSpec(Tunable):
    """A loss, a kernel, a penalty, and how each pair's two planes decide."""

    loss: MarginLoss
    kernel: Kernel
    rule: str
    penalty: str = "none"
    threshold: tuple[float, ...] | None = None

    def __post_init__(self) -> None:
        _checks.choice("rule", self.rule, RULES)
        _checks.choice("penalty", self.penalty, PENALTIES)
        if self.selects and not self.kernel.is_linear:
            raise ValueError("penalty='al0' selects variables only with kernel='linear'.")
        if self.rule == "probable" and self.threshold is not None:
            raise ValueError(
                "rule='probable' sets its own threshold. To favour a class, give class_weight."
            )

    @property
    def title(self) -> str:
        """The paper's name for the model, and our penalty if it has that."""
        return self.loss.title + " with adaptive L0" * self.selects

    @property
    def settings(self) -> dict[str, Any]:
        """The kernel's gamma if it has one, and the loss's two parameters."""
        return self.kernel.settings | self.loss.settings

    @property
    def selects(self) -> bool:
        """Whether the penalty drops variables."""
        return self.penalty == "al0"

    @property
    def class_weight(self) -> Vector | None:
        """What an error in each class costs, if that was given."""
        return None if self.loss.class_weight is None else np.array(self.loss.class_weight)

    def fit(self, sample: ClassSample) -> "ClassifierFit":
        """Fit, without warning of anything."""
        boundaries, solutions = [], []
        centres = np.zeros(len(sample.y), dtype=bool)
        for whole in pairs(sample, self.kernel):
            pair = select_variables(self.loss, whole) if self.selects else whole
            solutions.append(solution := self.loss.solve(pair))
            boundaries.append(boundary := pair.boundary(solution.planes))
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
            np.array(self.threshold or [0.0] * len(boundaries)),
            self.class_weight,
        )
        return ClassifierFit(self, sample, predictor, tuple(solutions))

    @classmethod
    def trials(cls, series: Sequence[Self], sample: ClassSample, X: Matrix) -> list[Trial]:
        """Each one's scores at the rows ``X``: a row for each class, greatest for its choice."""
        thresholds = np.array(series[0].threshold or [0.0])[:, None]
        return [
            trial
            if trial.values is None
            else trial._replace(values=least_margins(trial.values - thresholds))
            for trial in cls.margins(series, sample, X)
        ]

    @classmethod
    def margins(cls, series: Sequence[Self], sample: ClassSample, X: Matrix) -> list[Trial]:
        """Trials whose values have a row for each pair of classes, before any threshold."""
        first, statuses, margins = series[0], [Status.OK] * len(series), []
        used = np.zeros((len(series), X.shape[1]), dtype=bool)
        for whole in pairs(sample, first.kernel):
            planes = np.zeros((len(series), 2, whole.basis.width))
            for i, (pair, solution) in enumerate(_solve_each(series, whole)):
                if solution and solution.converged:
                    planes[i] = pair.boundary(solution.planes).planes
                else:
                    failure = Status.NOT_CONVERGED if solution else Status.INFEASIBLE
                    statuses[i] = max(statuses[i], failure)
            if first.selects:
                used |= planes[..., 1:].any(axis=1)
            margins.append(Boundary(whole.classes, whole.basis, planes).margins(X, first.rule))
        each = zip(np.stack(margins, axis=1), statuses, used.sum(axis=1), strict=True)
        return [Trial(None if status else values, status, size) for values, status, size in each]


@dataclass(frozen=True, eq=False)
class ClassifierFit:
    """What a spec made of a sample, with a solution for each pair of classes."""

    spec: ClassifierSpec
    sample: ClassSample
    predictor: PlanesPredictor
    solutions: tuple[Solution, ...]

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

    @cached_property
    def risks(self) -> Matrix:
        """For each pair and class, the one-sided Chebyshev bound on the chance of losing."""
        sample, predictor = self.sample, self.predictor
        risks = np.zeros((len(predictor.boundaries), len(sample.classes)))
        # The nearest rule's threshold is a distance, which says nothing of the sign rule's.
        thresholds = predictor.thresholds * (predictor.rule != "nearest")
        for risk, boundary, threshold in zip(risks, predictor.boundaries, thresholds, strict=True):
            for k, sign in zip(boundary.classes, (1, -1), strict=True):
                rows = sample.members[k]
                margins = sign * (boundary.margins(sample.design.X[rows], "sign") - threshold)
                mean, square = np.average([margins, margins**2], 1, sample.weights[rows])
                risk[k] = 1 - mean**2 / square if mean > 0 else 1
        return risks

    @property
    def worst_case_accuracy(self) -> Vector:
        """One less the bounds on each class's chances of losing a pair."""
        return np.clip(1 - self.risks.sum(axis=0), 0, 1)

    def at(self, thresholds: Vector) -> Self:
        """The fit with the same planes and these thresholds."""
        spec = replace(self.spec, threshold=tuple(thresholds.tolist()))
        return replace(self, spec=spec, predictor=replace(self.predictor, thresholds=thresholds))


def _solve_each(
    series: Sequence[ClassifierSpec], whole: Pair
) -> Iterator[tuple[Pair, Solution | None]]:
    """Each spec's trial planes, after the pair that has their columns."""
    losses = [spec.loss for spec in series]
    if not series[0].selects:
        yield from ((whole, solution) for solution in losses[0].solve_each(losses, whole))
        return
    for loss in losses:
        pair = select_variables(loss, whole)
        yield pair, next(loss.solve_each([loss], pair))
