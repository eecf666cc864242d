"""The classifiers as scikit-learn estimators."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets

from sparsesvr import ConeNHSVM, ConeNHSVMResults, InfeasibleError, _checks
from sparsesvr._arrays import Matrix, Vector
from sparsesvr._solvers.kernels import KernelFunction
from sparsesvr.sklearn._estimator import Estimator, weighting


class ConeNHSVMClassifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    """:class:`sparsesvr.ConeNHSVM` as a scikit-learn classifier.

    Parameters
    ----------
    eta : float, sequence, mapping, "auto" or "select", default "auto"
        The accuracy to guarantee. "auto" is 0.3 or, where the classes overlap too much for that,
        half of the most that they allow. "select" tunes it, with ``theta`` and ``gamma`` unless
        those are set, by :meth:`sparsesvr.ConeNHSVM.select`.
    theta, gamma, degree, coef0, landmarks, solver, tol, max_iter : optional
        As for :meth:`sparsesvr.ConeNHSVM.fit`. None is its default, or the value that is tuned.
    kernel, rule, seed
        As for :meth:`sparsesvr.ConeNHSVM.fit`.
    scale
        As for :class:`sparsesvr.ConeNHSVM`.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted.
    eta_ : tuple of float
        The accuracy that was asked of each.
    n_iter_ : int
        DNPC's iterations.
    results_ : ConeNHSVMResults
        The whole fit, with its ``planes`` and ``summary()``.
    """

    def __init__(
        self,
        eta: float | Sequence[float] | Mapping[Any, float] | str = "auto",
        *,
        theta: float | None = None,
        kernel: str | KernelFunction = "linear",
        gamma: float | None = None,
        degree: int | None = None,
        coef0: float | None = None,
        landmarks: int | None = None,
        seed: int = 0,
        rule: str = "sign",
        scale: bool = True,
        solver: str | None = None,
        tol: float | None = None,
        max_iter: int | None = None,
    ) -> None:
        self.eta, self.theta, self.rule, self.scale = eta, theta, rule, scale
        self.kernel, self.gamma, self.degree, self.coef0 = kernel, gamma, degree, coef0
        self.landmarks, self.seed = landmarks, seed
        self.solver, self.tol, self.max_iter = solver, tol, max_iter

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the model. ``sample_weight`` counts rows, or is relative if it sums to under 2."""
        labels, predictors = self._training(X, y)
        check_classification_targets(labels)
        weights = weighting(sample_weight)
        model = ConeNHSVM(pd.Categorical(labels), predictors, scale=self.scale, **weights)
        self.results_ = fit = self._solve(model, self._options("eta", "scale"))
        self.classes_ = np.array(fit.classes, dtype=labels.dtype)
        self.eta_, self.n_iter_ = fit.eta, fit.n_iter
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The predicted class of each row."""
        rows = self._new(X)
        return np.asarray(self.results_.predict(rows), dtype=self.classes_.dtype)

    def decision_function(self, X: ArrayLike) -> Vector | Matrix:
        """With two classes, a value that is positive for the second; with more, each one's votes.

        The sign is scikit-learn's, which is the opposite of e1071's and so of ``results_``'s.
        """
        rows = self._new(X)
        pairs = np.asarray(self.results_.decision_function(rows))
        if pairs.ndim == 1:
            return -pairs
        ballots = np.eye(len(self.classes_))
        first, second = np.array(list(combinations(ballots, 2))).swapaxes(0, 1)
        return (pairs > 0) @ first + (pairs <= 0) @ second

    def _solve(self, model: ConeNHSVM, options: dict[str, Any]) -> ConeNHSVMResults:
        if not isinstance(self.eta, str):
            return model.fit(eta=self.eta, **options)
        if _checks.choice("eta, if it is no number,", self.eta, ["auto", "select"]) == "select":
            if unused := sorted(options.keys() & {"solver", "tol", "max_iter"}):
                raise ValueError(f"eta='select' takes no {unused[0]}. Leave it as None.")
            return model.select(**options)
        try:
            return model.fit(**options)
        except InfeasibleError as overlap:
            if overlap.max_eta == 0:
                raise
            return model.fit(eta=overlap.max_eta / 2, **options)
