"""What keeps the classes apart: the paper's chance constraints, or its soft margin."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, ClassVar, Self

import numpy as np

from sparsesvr import _checks
from sparsesvr._design.limits import check_cells
from sparsesvr._exceptions import InfeasibleError
from sparsesvr._fitting.classification.eta import Eta, overlap_error
from sparsesvr._fitting.classification.pairs import Pair, max_eta, widest
from sparsesvr._fitting.spec import Options
from sparsesvr._solvers.nhsvm import (
    FORMS,
    ChanceProblem,
    Proximity,
    SoftMargin,
    Solution,
    proximity,
    solve_chance,
)

MAX_PLAIN_COLUMNS = 2_000
# A fold needs only the side of each row, and a candidate this slow is all but infeasible.
_TRIAL_TOL, _TRIAL_MAX_ITER = 1e-4, 200


@dataclass(frozen=True, kw_only=True, eq=False)
class MarginLoss(Options, ABC):
    """A ridge and a demand on the margins. The fields are keywords of ``fit``."""

    title: ClassVar[str]
    # What to try if a fit does not converge.
    remedy: ClassVar[str]
    # Whether class weights move the planes, and not only the choice that follows.
    weighs_classes: ClassVar[bool]
    # The measured peak of a kernel fit, in matrices of the kernel's size.
    kernel_copies: ClassVar[int]

    class_weight: tuple[float, ...] | None = None

    @property
    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """The options that tuning varies, the ridge first."""

    @abstractmethod
    def solve(self, pair: Pair) -> Solution:
        """The planes of one pair of classes."""

    @classmethod
    @abstractmethod
    def solve_each(cls, losses: Sequence[Self], pair: Pair) -> Iterator[Solution | None]:
        """Trial planes, or None where there are none. Neighbours share their ridge's factors."""

    @abstractmethod
    def describe_solver(self, solutions: Sequence[Solution]) -> str:
        """What found these planes."""

    def milder(self) -> Iterator[Self]:
        """Ever milder demands, for rows that cannot meet this one."""
        return iter(())


@dataclass(frozen=True, kw_only=True, eq=False)
class ChanceConstraints(MarginLoss):
    """Models (8) and (14): a share ``eta`` of each class has a margin, under any distribution."""

    title = "Cone nonparallel-hyperplane SVM"
    remedy = (
        "The classes may all but overlap at this eta: lower it, or raise max_iter in a fit that is "
        "not tuned."
    )
    weighs_classes = False
    kernel_copies = 7

    eta: Eta
    theta: float
    solver: str = "dnpc"
    tol: float = 1e-6
    max_iter: int | None = None

    def __post_init__(self) -> None:
        self._check(_checks.positive, "theta", "tol")
        if self.tol >= 1:
            raise ValueError(f"tol is a relative gap, so it must be below 1, not {self.tol:g}.")
        _checks.choice("solver", self.solver, FORMS)
        if self.max_iter is not None:
            self._check(_checks.whole, "max_iter")

    @property
    def settings(self) -> dict[str, Any]:
        """The options that tuning varies, the ridge first."""
        return {"theta": self.theta, "eta": self.eta}

    def solve(self, pair: Pair) -> Solution:
        """The planes, or an InfeasibleError that says which ``eta`` would work."""
        sample, kernel = pair.sample, pair.kernel
        if self.solver == "dnpc-plain" and (width := widest(sample, kernel)) > MAX_PLAIN_COLUMNS:
            raise ValueError(
                f"solver='dnpc-plain' takes at most {MAX_PLAIN_COLUMNS:,} predictors or kernel "
                f"rows, not {width:,}. Use solver='dnpc', which finds the same planes."
            )
        problem = ChanceProblem(proximity(pair.moments, self.theta), self._eta_of(pair))
        try:
            return solve_chance(problem, self.solver, self.tol, self.max_iter)
        except InfeasibleError as error:
            labels = sample.classes[list(pair.classes)].tolist()
            bound = error.max_eta if len(self.eta) == 2 else max_eta(sample, kernel)
            raise overlap_error(labels, self.eta, bound, kernel.is_linear) from None

    @classmethod
    def solve_each(cls, losses: Sequence[Self], pair: Pair) -> Iterator[Solution | None]:
        """Trial planes, or None where there are none. Neighbours share their ridge's factors."""
        for theta, same in groupby(losses, lambda loss: loss.theta):
            etas = [loss._eta_of(pair) for loss in same]
            yield from _try_each(proximity(pair.moments, theta), etas)

    def describe_solver(self, solutions: Sequence[Solution]) -> str:
        """The form of DNPC, and the most iterations that it took."""
        return f"{self.solver}, {max(found.n_iter for found in solutions):,} iterations"

    def milder(self) -> Iterator[Self]:
        """Ever smaller ``eta``."""
        for share in (0.9, 0.7, 0.4, 0.1, 1e-2, 1e-4):
            yield replace(self, eta=tuple(share * eta for eta in self.eta))

    def _eta_of(self, pair: Pair) -> tuple[float, float]:
        return self.eta[pair.classes[0]], self.eta[pair.classes[1]]


@dataclass(frozen=True, kw_only=True, eq=False)
class Hinge(MarginLoss):
    """Model (1): each unit by which a row's margin falls short of 1 costs ``c2 / 2``."""

    title = "Soft-margin nonparallel-hyperplane SVM"
    remedy = "Use values of c1 and c2 nearer to 1."
    weighs_classes = True
    kernel_copies = 9

    c1: float
    c2: float

    def __post_init__(self) -> None:
        self._check(_checks.positive, "c1", "c2")

    @property
    def settings(self) -> dict[str, Any]:
        """The options that tuning varies, the ridge first."""
        return {"c1": self.c1, "c2": self.c2}

    def solve(self, pair: Pair) -> Solution:
        """The planes of one pair of classes."""
        return next(self.solve_each([self], pair))

    @classmethod
    def solve_each(cls, losses: Sequence[Self], pair: Pair) -> Iterator[Solution]:
        """The planes for each. Neighbours share their ridge's factors."""
        # Unlike the cone model, this one holds the basis at every row at once.
        check_cells(sum(map(len, pair.members)), pair.basis.width, "columns or landmarks")
        weights = pair.sample.weights[rows := np.concatenate(pair.members)]
        if costs := losses[0].class_weight:
            weights = weights * np.take(costs, pair.sample.y[rows])
        for c1, same in groupby(losses, lambda loss: loss.c1):
            problem = SoftMargin(pair.moments, pair.margins, weights, c1)
            yield from (problem.solve(loss.c2) for loss in same)

    def describe_solver(self, solutions: Sequence[Solution]) -> str:
        """The regression's solver."""
        return "native QP"


def _try_each(
    objective: Proximity, etas: Sequence[tuple[float, float]]
) -> Iterator[Solution | None]:
    failures: dict[tuple[float, float], Solution | None] = {}
    for eta in etas:
        # Asking more of both classes than has already failed would only fail more slowly.
        if easier := [low for low in failures if low[0] <= eta[0] and low[1] <= eta[1]]:
            yield failures[easier[-1]]
            continue
        try:
            solution = solve_chance(
                ChanceProblem(objective, eta), "dnpc", _TRIAL_TOL, _TRIAL_MAX_ITER
            )
        except InfeasibleError:
            solution = None
        if not (solution and solution.converged):
            failures[eta] = solution
        yield solution
