"""The soft-margin classifier: the paper's model (1), and its kernel form."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.linalg import svdvals

from sparsesvr._arrays import SQUARABLE
from sparsesvr._exceptions import EmptyModelWarning, warn
from sparsesvr._fitting.classification.costs import ClassWeight
from sparsesvr._fitting.classification.losses import Hinge
from sparsesvr._fitting.classification.spec import ClassifierFit
from sparsesvr._fitting.sample import Sample
from sparsesvr._models.candidates import ClassifierCV, warn_of_short_grid
from sparsesvr._models.classification.diagnostics import or_balance
from sparsesvr._models.classification.model import Classifier
from sparsesvr._models.classification.results import ClassifierResults
from sparsesvr._solvers.kernels import Kernel, KernelFunction
from sparsesvr._solvers.probabilities import FLAT
from sparsesvr._tuning import grids

_USUAL = (0.1, 1.0, 10.0, 100.0)
_WEAKER = (1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8)
# A direction with less than this share of the greatest variance is taken to have none.
_COLLINEAR = 1e-20


class NHSVMResults(ClassifierResults):
    """A fitted :class:`NHSVM`."""

    @property
    def c1(self) -> float:
        """The ridge penalty."""
        return self.options["c1"]

    @property
    def c2(self) -> float:
        """The cost of a margin violation."""
        return self.options["c2"]


class NHSVM(Classifier[NHSVMResults]):
    """Two nonparallel planes, each close to its own class, with a soft margin between the classes.

    More than two classes are fitted one against one and vote, as in e1071.

    Parameters
    ----------
    y, X, weights, weight_type, scale, missing, contrasts
        As for :class:`ConeNHSVM`.
    """

    _results = NHSVMResults

    def fit(
        self,
        *,
        c1: float = 1.0,
        c2: float = 1.0,
        kernel: str | KernelFunction = "linear",
        gamma: float | None = None,
        degree: int | None = None,
        coef0: float | None = None,
        landmarks: int | None = None,
        seed: int = 0,
        rule: str | None = None,
        penalty: str = "none",
        class_weight: ClassWeight = None,
        threshold: float | Sequence[float] | None = None,
    ) -> NHSVMResults:
        """Fit the planes.

        Parameters
        ----------
        c1 : float
            The ridge penalty, above 0. With ``penalty="al0"``, larger is sparser.
        c2 : float
            Each unit by which a row's margin falls short of 1 costs ``c2 / 2``.
        class_weight : mapping, sequence or "balanced", optional
            Multiplies ``c2`` for each class's rows, as e1071's ``class.weights`` does its cost.
        kernel, gamma, degree, coef0, landmarks, seed, rule, penalty, threshold
            As for :meth:`ConeNHSVM.fit`. The default rule is always "sign".
        """
        shape = {"gamma": gamma, "degree": degree, "coef0": coef0}
        chosen = Kernel.of(kernel, self._n_columns, landmarks=landmarks, seed=seed, **shape)
        loss = Hinge(c1=c1, c2=c2)
        spec = self._spec(
            loss, chosen, penalty=penalty, rule=rule, class_weight=class_weight, threshold=threshold
        )
        return self._report(spec.fit(self._sample))

    def cross_validate(
        self,
        folds: object = 5,
        *,
        c1: object = None,
        c2: object = None,
        kernel: str | KernelFunction = "linear",
        gamma: object = None,
        degree: int | None = None,
        coef0: float | None = None,
        landmarks: int | None = None,
        rule: str | None = None,
        penalty: str = "none",
        class_weight: ClassWeight = None,
        threshold: float | Sequence[float] | None = None,
        metric: str = "error",
        seed: int = 0,
        n_jobs: int | None = None,
    ) -> ClassifierCV[NHSVMResults]:
        """Estimate the error of every combination of ``c1``, ``c2`` and ``gamma``.

        Parameters
        ----------
        c1, c2 : list, optional
            The values to try; by default 0.1, 1, 10 and 100 for each. With the linear kernel
            and no penalty, ``c1`` goes on down as far as collinear or small columns need.
        kernel, gamma, degree, coef0, landmarks, rule, penalty, class_weight, threshold
            As for :meth:`ConeNHSVM.cross_validate`.
        metric, folds, seed, n_jobs
            As for :meth:`ConeNHSVM.cross_validate`.
        """
        fixed = {"degree": degree, "coef0": coef0, "landmarks": landmarks}
        kernels = grids.kernels(kernel, self._sample, gamma, seed=seed, **fixed)
        plain = c1 is None and kernels[0].is_linear and penalty == "none"
        weaker = _weaker_ridges(self._sample) if plain else []
        ridges = sorted(grids.values("c1", c1, [*_USUAL, *weaker]), reverse=True)
        costs = sorted(grids.values("c2", c2, _USUAL))
        cv = self._cross_validate(
            kernels,
            [Hinge(c1=ridge, c2=cost) for ridge in ridges for cost in costs],
            rule=rule,
            penalty=penalty,
            class_weight=class_weight,
            threshold=threshold,
            metric=metric,
            folds=folds,
            seed=seed,
            n_jobs=n_jobs,
        )
        if c1 is None:
            warn_of_short_grid(cv, "c1")
        return cv

    def _report(
        self, fit: ClassifierFit, tuning: str | None = None, table: pd.DataFrame | None = None
    ) -> NHSVMResults:
        """Giving up a rare class can cost less than any boundary, which leaves one that is flat."""
        X = self._sample.design.X
        for boundary in fit.predictor.boundaries if fit.predictor.needed.any() else ():
            # A few rows nearly always settle it.
            if all(np.ptp(boundary.margins(rows, "sign")) < FLAT for rows in (X[:8], X)):
                first, second = (self.classes[k] for k in boundary.classes)
                remedy = or_balance(fit.spec, "Try another kernel.")
                warn(
                    f"The boundary between {first!r} and {second!r} is flat, so its classes and "
                    f"probabilities ignore the predictors. {remedy}",
                    EmptyModelWarning,
                )
        return super()._report(fit, tuning, table)


def _weaker_ridges(sample: Sample) -> list[float]:
    """Those that are needed to free the direction in which the columns vary least."""
    X, weights = sample.scaling.apply(sample.design.X), sample.weights
    X = (X - np.average(X, axis=0, weights=weights)) * np.sqrt(weights)[:, None]
    squares = svdvals(X).clip(max=SQUARABLE) ** 2
    least = squares[squares > _COLLINEAR * squares[0]].min(initial=np.inf)
    return [ridge for ridge in _WEAKER if ridge > least / 10] if least < _WEAKER[0] else []
