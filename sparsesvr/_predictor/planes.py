"""Two planes for every pair of classes, and the classes and probabilities that they give."""

from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import combinations
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sparsesvr import _checks
from sparsesvr._arrays import Indices, Mask, Matrix, Vector, blocks
from sparsesvr._design import INTERCEPT, Features, Rows, Scaling
from sparsesvr._design.values import make_unique
from sparsesvr._predictor import labels
from sparsesvr._predictor.basis import Basis, KernelBasis
from sparsesvr._predictor.decisions import least_margins, probabilities, vote
from sparsesvr._predictor.predictor import Plain, Predictor, read_numbers, read_scaling
from sparsesvr._solvers.kernels import Kernel

RULES = ("sign", "nearest", "probable")
_MOST_MARGINS = 2**23


class Boundary(NamedTuple):
    """The planes of one pair of classes, one in each row; several fits' may be stacked."""

    classes: tuple[int, int]
    basis: Basis
    planes: Matrix

    def values(self, X: Matrix) -> Matrix:
        """Each plane's value at each row."""
        return self.basis.values(X, self.planes)

    def margins(self, X: Matrix, rule: str) -> Matrix:
        """Each row's margin, which rises towards the first class."""
        if rule != "nearest":
            return self.basis.values(X, self.planes[..., 0, :] - self.planes[..., 1, :])
        return self.nearness(self.values(X))

    def nearness(self, values: Matrix) -> Matrix:
        """How much nearer to the first plane than the second the rows with these values are."""
        # A plane with no normal vector is infinitely far from every row.
        lengths = np.maximum(self.basis.lengths(self.planes), 1e-150)
        distances = np.abs(values) / lengths[..., None]
        return distances[..., 1, :] - distances[..., 0, :]


@dataclass(frozen=True, eq=False)
class PlanesPredictor(Predictor):
    """A boundary for every pair of ``classes``, in e1071's order.

    Attributes
    ----------
    centre_labels : Index
        Those of the rows on which any pair's kernel is centred, in their order.
    thresholds : ndarray of shape (pairs,)
        The margin above which each pair chooses its first class.
    class_weight : ndarray of shape (classes,) or None
        What ``rule="probable"`` multiplies the probabilities by.
    sigmoids : ndarray of shape (pairs, 2) or None
        The intercept and the slope that turn each pair's margin into log odds, once calibrated.
    """

    kind = "planes"

    classes: pd.Series
    scaling: Scaling
    kernel: Kernel
    rule: str
    boundaries: tuple[Boundary, ...]
    centre_labels: pd.Index
    thresholds: Vector
    class_weight: Vector | None
    sigmoids: Matrix | None = None

    @cached_property
    def needed(self) -> Mask:
        """The columns that some plane uses; a kernel takes them all."""
        if not self.kernel.is_linear:
            return np.ones(len(self.features.names), dtype=bool)
        return np.any([boundary.planes[:, 1:] for boundary in self.boundaries], axis=(0, 1))

    def predict(self, rows: Rows) -> pd.Series | NDArray[Any]:
        """The class that the rule chooses for each row."""
        codes = np.full(len(rows.complete), -1)
        codes[rows.complete] = self.choose(self.widened(rows))
        return labels.decode(self.classes, codes, rows.index)

    def widened(self, rows: Rows) -> Matrix:
        """The complete rows with every column of the design, as the bases take them."""
        if self.needed.all():
            return rows.X
        X = np.zeros((len(rows.X), len(self.needed)))
        X[:, self.needed] = rows.X
        return X

    def margins(self, X: Matrix) -> Matrix:
        """One row for each pair of classes, and a column for each row of the design."""
        return np.array([boundary.margins(X, self.rule) for boundary in self.boundaries])

    def decisions(self, X: Matrix) -> Matrix:
        """The margins less their thresholds: positive for the first class of each pair."""
        return self.margins(X) - self.thresholds[:, None]

    def probabilities(self, X: Matrix, class_weight: Vector | None = None) -> Matrix:
        """One row for each class."""
        if self.sigmoids is None:
            raise ValueError(
                "This model was saved without probabilities: a class had too few rows to "
                "calibrate them on."
            )
        margins = map(self.margins, self._in_blocks(X))
        return np.hstack([probabilities(part, self.sigmoids, class_weight) for part in margins])

    def scores(self, X: Matrix) -> Matrix:
        """One row for each class, greatest for the one that is chosen."""
        if self.rule == "probable":
            return self.probabilities(X, self.class_weight)
        return np.hstack([least_margins(self.decisions(rows)) for rows in self._in_blocks(X)])

    def choose(self, X: Matrix) -> Indices:
        """The number of each row's class."""
        if self.rule == "probable":
            return self.scores(X).argmax(axis=0)
        return np.hstack([vote(self.decisions(rows)) for rows in self._in_blocks(X)])

    @property
    def pair_names(self) -> list[str]:
        """Those of the pairs of classes."""
        return pair_names(self.classes)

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

    def equations(self) -> pd.DataFrame:
        """For each pair a column: its first plane less its second and its threshold."""
        planes = self.table(scaled=False)
        differences = planes.to_numpy()[:, ::2] - planes.to_numpy()[:, 1::2]
        differences[0] -= self.thresholds * (self.rule != "nearest")
        return pd.DataFrame(differences, planes.index, self.pair_names)

    def to_plain(self) -> Plain:
        """The planes on the standardised scale, and each centre once."""
        plain = {
            "classes": labels.classes_to_plain(self.classes),
            "rule": self.rule,
            "kernel": self.kernel.to_plain(),
            "scaling": asdict(self.scaling),
            "thresholds": self.thresholds,
            "class_weight": self.class_weight,
            "sigmoids": self.sigmoids,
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
        classes = labels.classes_from_plain(plain["classes"], features.response)
        p = len(features.names)
        scaling = read_scaling(plain["scaling"], p)
        kernel = Kernel.of(n_columns=p, **plain["kernel"])
        centre_labels = pd.Index(plain["centre_labels"])
        basis, boundaries = Basis(scaling), []
        centres = (
            None if kernel.is_linear else read_numbers(plain["centres"], len(centre_labels), p)
        )
        for pair, saved in zip(combinations(range(len(classes)), 2), plain["pairs"], strict=True):
            if centres is not None:
                rows = np.array(saved["centres"], dtype=np.intp)
                basis = KernelBasis(scaling, kernel, rows, centres[rows])
            boundaries.append(Boundary(pair, basis, read_numbers(saved["planes"], 2, basis.width)))
        rule, weights, sigmoids = plain["rule"], plain["class_weight"], plain["sigmoids"]
        return cls(
            features,
            classes,
            scaling,
            kernel,
            _checks.choice("rule", rule, RULES),
            tuple(boundaries),
            centre_labels,
            read_numbers(plain["thresholds"], len(boundaries)),
            None if weights is None else read_numbers(weights, len(classes)),
            None if sigmoids is None else read_numbers(sigmoids, len(boundaries), 2),
        )

    def _in_blocks(self, X: Matrix) -> list[Matrix]:
        """The rows, a few at a time if there are many pairs to hold margins for."""
        return [X[rows] for rows in blocks(len(X), len(self.boundaries), _MOST_MARGINS)] or [X]

    def _columns(self) -> list[Indices]:
        """Where each pair's own columns lie among the predictors, or among all the centres."""
        bases = [b.basis for b in self.boundaries if isinstance(b.basis, KernelBasis)]
        if not bases:
            return [np.arange(len(self.features.names))] * len(self.boundaries)
        every = np.unique(np.concatenate([basis.rows for basis in bases]))
        return [every.searchsorted(basis.rows) for basis in bases]


def pair_names(classes: pd.Series) -> list[str]:
    """As e1071 heads its decision values."""
    return make_unique(f"{first}/{second}" for first, second in combinations(classes.tolist(), 2))
