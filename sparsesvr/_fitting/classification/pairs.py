"""One against one: every pair of classes, with the basis in which to separate them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Self

import numpy as np

from sparsesvr._arrays import Indices, Matrix, Vector
from sparsesvr._fitting.sample import ClassSample
from sparsesvr._predictor.basis import Basis, KernelBasis
from sparsesvr._predictor.planes import Boundary
from sparsesvr._solvers.kernels import Kernel
from sparsesvr._solvers.nhsvm import ClassPair, Moments

MAX_KERNEL_ROWS = 10_000
# Of the landmarks. One or two could not trace a rare class that lies in several places.
_LEAST_SHARE = 0.05


@dataclass(frozen=True, eq=False)
class Pair:
    """Two classes of a sample.

    A centre that stands for k rows would be k equal columns sharing one coefficient. That is the
    same model as one column times ``sqrt(k)``, which is its ``multiplier``.
    """

    sample: ClassSample
    kernel: Kernel
    classes: tuple[int, int]
    basis: Basis
    multiplier: Vector

    @classmethod
    def of(cls, sample: ClassSample, kernel: Kernel, classes: tuple[int, int]) -> Self:
        """Choose the kernel's centres. All the pairs share one standardisation, as in e1071."""
        if kernel.is_linear:
            basis = Basis(sample.scaling)
            return cls(sample, kernel, classes, basis, np.ones(basis.width))
        members = sample.members[classes[0]], sample.members[classes[1]]
        (first, first_counts), (second, second_counts) = (
            _centres(rows, sample.weights, size, kernel.seed)
            for rows, size in zip(members, _shares(kernel.landmarks, members), strict=True)
        )
        rows, counts = np.append(first, second), np.concatenate([[1], first_counts, second_counts])
        basis = KernelBasis(sample.scaling, kernel, rows, sample.design.X[rows])
        return cls(sample, kernel, classes, basis, np.sqrt(counts))

    @property
    def members(self) -> list[Indices]:
        """The rows of each class."""
        return [self.sample.members[k] for k in self.classes]

    @cached_property
    def moments(self) -> ClassPair:
        """The classes' means and covariances in the basis."""
        return ClassPair(*(Moments.of(self._blocks(rows)) for rows in self.members))

    def narrowed(self, kept: Indices, multiplier: Vector) -> "Pair":
        """The pair with only some columns of its basis, the intercept's first, times these."""
        return _Narrowed(self.sample, self.kernel, self.classes, self.basis, multiplier, self, kept)

    def margins(self, planes: Matrix) -> Matrix:
        """Each plane's value at the first class's rows, and then minus that at the second's."""
        rows = np.concatenate(self.members)
        margins = np.empty((len(planes), len(rows)))
        for block in self._slices(rows):
            np.matmul(planes, self._columns(rows[block]).T, out=margins[:, block])
        margins[:, len(self.members[0]) :] *= -1
        return margins

    def boundary(self, planes: Matrix) -> Boundary:
        """A solver's planes as a predictor holds them."""
        return Boundary(self.classes, self.basis, planes * self.multiplier)

    def _columns(self, rows: Indices) -> Matrix:
        columns = self.basis(_take_rows(self.sample.design.X, rows))
        if (self.multiplier != 1).any():
            columns *= self.multiplier
        return columns

    def _blocks(self, rows: Indices) -> Iterator[tuple[Matrix, Vector]]:
        for block in self._slices(rows):
            yield self._columns(rows[block]), self.sample.weights[rows[block]]

    def _slices(self, rows: Indices) -> Iterator[slice]:
        # Each block is factorised with a triangle of the earlier ones, which it should dwarf.
        return self.basis.blocks(len(rows), at_least=4 * self.basis.width)


@dataclass(frozen=True, eq=False)
class _Narrowed(Pair):
    """Some columns of a ``whole`` pair, whose moments spare it another pass over the rows."""

    whole: Pair
    kept: Indices

    @cached_property
    def moments(self) -> ClassPair:
        """The classes' means and covariances in these columns."""
        return self.whole.moments.narrowed(self.kept, self.multiplier)

    def boundary(self, planes: Matrix) -> Boundary:
        """A solver's planes, with 0 for the other columns."""
        widened = np.zeros((2, self.basis.width))
        widened[:, self.kept] = planes * self.multiplier
        return Boundary(self.classes, self.basis, widened)

    def _columns(self, rows: Indices) -> Matrix:
        return self.whole._columns(rows)[:, self.kept] * self.multiplier


def pairs(sample: ClassSample, kernel: Kernel) -> Iterator[Pair]:
    """Every two classes, one pair at a time, in e1071's order."""
    widest(sample, kernel)
    return (Pair.of(sample, kernel, two) for two in combinations(range(len(sample.classes)), 2))


def widest(sample: ClassSample, kernel: Kernel) -> int:
    """The most columns that a pair will have; a kernel too large to hold is refused."""
    if kernel.is_linear:
        return sample.design.X.shape[1]
    n_rows = sum(sorted(map(len, sample.members))[-2:])
    if (width := min(n_rows, kernel.landmarks or n_rows)) > MAX_KERNEL_ROWS:
        raise ValueError(
            f"The kernel would be centred on {width:,} rows; the limit is "
            f"{MAX_KERNEL_ROWS:,}, since memory grows with their square. Pass landmarks=500, "
            "say, to centre it on that many rows while still fitting to all."
        )
    return width


def max_eta(sample: ClassSample, kernel: Kernel) -> float:
    """The bound below which every common ``eta`` is feasible."""
    return min(pair.moments.max_eta() for pair in pairs(sample, kernel))


def _take_rows(X: Matrix, rows: Indices) -> Matrix:
    """A copy of some rows, stored along its longer side if the matrix is."""
    if X.flags.f_contiguous and len(rows) > X.shape[1]:
        return X.T.take(rows, axis=1, mode="clip").T
    return X[rows]


def _centres(rows: Indices, weights: Vector, size: int, seed: int) -> tuple[Indices, Vector]:
    """Some rows of a class, and how many each stands for, so that theta keeps its meaning."""
    total = weights[rows].sum()
    if size < len(rows):
        rows = np.sort(np.random.default_rng(seed).choice(rows, size, replace=False))
    return rows, weights[rows] * (total / weights[rows].sum())


def _shares(landmarks: int | None, members: tuple[Indices, Indices]) -> tuple[int, int]:
    """The landmarks, split in proportion to the classes' sizes but with some for a rare one."""
    first, second = map(len, members)
    if landmarks is None or landmarks >= first + second:
        return first, second
    share = math.floor(landmarks * first / (first + second) + 0.5)
    least = max(int(_LEAST_SHARE * landmarks), 1)
    share = min(max(share, min(least, first)), landmarks - min(least, second))
    return share, landmarks - share
