"""Two planes for every pair of classes, each pair's decision, and the vote among the pairs."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sparsesvr import _checks
from sparsesvr._arrays import Indices, Mask, Matrix
from sparsesvr._design import INTERCEPT, Features, Rows, Scaling
from sparsesvr._predictor import labels
from sparsesvr._predictor.basis import Basis, KernelBasis
from sparsesvr._predictor.predictor import Plain, Predictor, read_numbers
from sparsesvr._solvers.kernels import Kernel

RULES = ("sign", "nearest")


class Boundary(NamedTuple):
    """The planes of one pair of classes, one in each row; several fits' may be stacked."""

    classes: tuple[int, int]
    basis: Basis
    planes: Matrix

    def values(self, X: Matrix) -> Matrix:
        """Each plane's value at each row."""
        return self.basis.values(X, self.planes)

    def decide(self, X: Matrix, rule: str) -> Matrix:
        """A value for each row that is positive for the first class."""
        if rule == "sign":
            return self.basis.values(X, self.planes[..., 0, :] - self.planes[..., 1, :])
        # A plane with no normal vector is infinitely far from every row.
        lengths = np.maximum(self.basis.lengths(self.planes), 1e-150)
        distances = np.abs(self.values(X)) / lengths[..., None]
        return distances[..., 1, :] - distances[..., 0, :]


def vote(decisions: Matrix) -> Indices:
    """The class that wins most pairs, from a row for each; as in e1071, the earliest of a tie."""
    n_classes = math.isqrt(2 * len(decisions)) + 1
    votes = np.zeros((n_classes, decisions.shape[1]), dtype=np.int16)
    for (first, second), decision in zip(combinations(range(n_classes), 2), decisions, strict=True):
        votes[first] += decision > 0
        votes[second] += decision <= 0
    return votes.argmax(axis=0)


@dataclass(frozen=True, eq=False)
class PlanesPredictor(Predictor):
    """A boundary for every pair of ``classes``, in e1071's order.

    ``centre_labels`` are those of the rows on which any pair's kernel is centred, in their order.
    """

    kind = "planes"

    classes: pd.Series
    scaling: Scaling
    kernel: Kernel
    rule: str
    boundaries: tuple[Boundary, ...]
    centre_labels: pd.Index

    @cached_property
    def needed(self) -> Mask:
        """The columns that some plane uses; a kernel takes them all."""
        if not self.kernel.is_linear:
            return np.ones(len(self.features.names), dtype=bool)
        return np.any([boundary.planes[:, 1:] for boundary in self.boundaries], axis=(0, 1))

    def predict(self, rows: Rows) -> pd.Series | NDArray[Any]:
        """The class that wins each row's vote."""
        codes = np.full(len(rows.complete), -1)
        codes[rows.complete] = vote(self.decisions(self.widened(rows)))
        return labels.decode(self.classes, codes, rows.index)

    def widened(self, rows: Rows) -> Matrix:
        """The complete rows with every column of the design, as the bases take them."""
        if self.needed.all():
            return rows.X
        X = np.zeros((len(rows.X), len(self.needed)))
        X[:, self.needed] = rows.X
        return X

    def decisions(self, X: Matrix) -> Matrix:
        """One row for each pair of classes, and a column for each row of the design."""
        return np.array([boundary.decide(X, self.rule) for boundary in self.boundaries])

    @property
    def pair_names(self) -> list[str]:
        """As e1071 heads its decision values."""
        return [f"{first}/{second}" for first, second in combinations(self.classes.tolist(), 2)]

    @property
    def plane_names(self) -> pd.Index:
        """Each plane's class, after its pair if there are several."""
        classes = self.classes.tolist()
        if len(classes) == 2:
            return pd.Index(classes, name="class")
        pairs = zip(self.pair_names, combinations(classes, 2), strict=True)
        names = [(name, label) for name, pair in pairs for label in pair]
        return pd.MultiIndex.from_tuples(names, names=["pair", "class"])

    def table(self, *, scaled: bool) -> pd.DataFrame:
        """One plane in each column, with a row for each predictor or for each centre."""
        names = self.features.names if self.kernel.is_linear else self.centre_labels
        planes: Matrix = np.zeros((len(self.boundaries), 2, 1 + len(names)))
        for pair, boundary, columns in zip(planes, self.boundaries, self._columns(), strict=True):
            pair[:, np.append(0, 1 + columns)] = boundary.planes
        planes = planes.reshape(-1, 1 + len(names))
        if self.kernel.is_linear and not scaled:
            planes = np.array([np.append(*self.scaling.in_data_units(v[0], v[1:])) for v in planes])
        return pd.DataFrame(planes.T, [INTERCEPT, *names], self.plane_names)

    def to_plain(self) -> Plain:
        """The planes on the standardised scale, and each centre once."""
        plain = {
            "classes": labels.classes_to_plain(self.classes),
            "rule": self.rule,
            "kernel": self.kernel.to_plain(),
            "scaling": {"center": self.scaling.center, "factor": self.scaling.factor},
        }
        pairs: list[Plain] = [{"planes": boundary.planes} for boundary in self.boundaries]
        centres = np.empty((len(self.centre_labels), len(self.features.names)))
        for pair, (_, basis, _), columns in zip(
            pairs, self.boundaries, self._columns(), strict=True
        ):
            if isinstance(basis, KernelBasis):
                pair["centres"], centres[columns] = columns, basis.centres
        centre_labels = labels.as_scalars(self.centre_labels)
        return plain | {"pairs": pairs, "centre_labels": centre_labels, "centres": centres}

    @classmethod
    def from_plain(cls, features: Features, plain: Plain) -> Self:
        """The predictor that gave this plain form."""
        classes, p = (
            labels.classes_from_plain(plain["classes"], features.response),
            len(features.names),
        )
        scaling = Scaling(*(read_numbers(plain["scaling"][key], p) for key in ("center", "factor")))
        kernel, centre_labels = (
            Kernel.of(n_columns=p, **plain["kernel"]),
            pd.Index(plain["centre_labels"]),
        )
        basis, boundaries = Basis(scaling), []
        centres = (
            None if kernel.is_linear else read_numbers(plain["centres"], len(centre_labels), p)
        )
        for pair, saved in zip(combinations(range(len(classes)), 2), plain["pairs"], strict=True):
            if centres is not None:
                rows = np.array(saved["centres"], dtype=np.intp)
                basis = KernelBasis(scaling, kernel, rows, centres[rows])
            boundaries.append(Boundary(pair, basis, read_numbers(saved["planes"], 2, basis.width)))
        rule = _checks.choice("rule", plain["rule"], RULES)
        return cls(features, classes, scaling, kernel, rule, tuple(boundaries), centre_labels)

    def _columns(self) -> list[Indices]:
        """Where each pair's own columns lie among the predictors, or among all the centres."""
        bases = [b.basis for b in self.boundaries if isinstance(b.basis, KernelBasis)]
        if not bases:
            return [np.arange(len(self.features.names))] * len(self.boundaries)
        every = np.unique(np.concatenate([basis.rows for basis in bases]))
        return [every.searchsorted(basis.rows) for basis in bases]
