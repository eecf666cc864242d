"""The soft-margin problem (1), as a support vector regression whose tube has one edge.

The hinges see only the difference of the planes. In whitened coordinates the cheapest planes with
a given difference cost ``|coef|^2 / 2``, which leaves an ordinary support vector machine.
"""

from collections.abc import Callable

import numpy as np

from sparsesvr._arrays import Matrix, Vector
from sparsesvr._solvers.dense import backward, triangle
from sparsesvr._solvers.nhsvm.moments import ClassPair
from sparsesvr._solvers.nhsvm.problem import Solution
from sparsesvr._solvers.nhsvm.proximity import ByQR
from sparsesvr._solvers.svr import NativeSolver, SVRProblem


class SoftMargin:
    """The problem for one ``c1``, factorised once for any number of ``c2``.

    ``margins`` gives each of some planes' margins at every row, which ``weights`` counts.
    """

    def __init__(
        self, pair: ClassPair, margins: Callable[[Matrix], Matrix], weights: Vector, c1: float
    ) -> None:
        self._proximity, self._weights = ByQR(pair, c1), weights
        # With T'T = P1^-1 + P2^-1, the difference T' coef of the planes costs |coef|^2 / 2.
        self._T = triangle(np.hstack(self._proximity.inverses))
        self._X = margins(self._proximity.widened(self._T)).T

    def solve(self, c2: float) -> Solution:
        """The certified planes. The hinge ``max(1 - margin, 0)`` is the loss beyond that edge."""
        n_rows, n_columns = self._X.shape
        margins, cost, ridge = np.ones(n_rows), c2 / 2 * self._weights, np.ones(n_columns)
        found = NativeSolver().solve(SVRProblem(self._X, margins, cost, 0.0, ridge, one_sided=True))
        planes = self._proximity.of_slope(backward(self._T, found.coef.copy()))
        return Solution(planes, found.objective, found.gap, found.converged)
