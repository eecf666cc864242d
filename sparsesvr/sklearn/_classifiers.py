"""The classifiers as scikit-learn estimators."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets

from sparsesvr import NHSVM, ConeNHSVM, _checks
from sparsesvr._arrays import Matrix, Vector
from sparsesvr._exceptions import warn, warn_unused
from sparsesvr._fitting.classification.costs import ClassWeight
from sparsesvr._models.results import predictor_of
from sparsesvr._solvers.kernels import KernelFunction
from sparsesvr._tuning.calibration_folds import TooFewRowsError
from sparsesvr.sklearn._estimator import Estimator


class _Classifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    """Either classifier, with scikit-learn's signs and shapes."""

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the model. ``weight_type`` says what ``sample_weight`` means."""
        labels, predictors = self._training(X, y)
        check_classification_targets(labels)
        data = {"y": pd.Categorical(labels), "X": predictors, "scale": self.scale}
        self.results_ = self._solve(data | self._weighting(sample_weight))
        self.classes_ = np.array(self.results_.classes, dtype=labels.dtype)
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The predicted class of each row."""
        rows = self._new(X)
        return np.asarray(self.results_.predict(rows), dtype=self.classes_.dtype)

    def predict_proba(self, X: ArrayLike) -> Matrix:
        """The probability of each class. The first call calibrates them, by five more fits.

        As with ``SVC``, the most probable class need not be the predicted one, unless
        ``rule="probable"`` with no ``class_weight``. If a class is too small to calibrate on, as it
        may be in an ensemble's resample, the predicted class gets 1, with a warning.
        """
        rows = self._new(X)
        try:
            return np.asarray(self.results_.predict_proba(rows))
        except TooFewRowsError as error:
            warn(f"{error} Until then, the predicted class has probability 1.")
            return np.equal.outer(self.predict(X), self.classes_).astype(float)

    def decision_function(self, X: ArrayLike) -> Vector | Matrix:
        """With two classes, a value that is positive for the second; with more, each one's score.

        The sign is scikit-learn's, which is the opposite of e1071's and so of ``results_``'s. A
        class's score is its least margin over another or, under ``rule="probable"``, its weighted
        probability. The predicted class has the greatest.
        """
        rows, predictor = self._new(X), predictor_of(self.results_)
        if len(self.classes_) == 2:
            return -np.asarray(self.results_.decision_function(rows))
        coded = predictor.features.encode(rows, needed=predictor.needed)
        return predictor.scores(predictor.widened(coded)).T

    @property
    def coef_(self) -> Matrix:
        """The linear kernel's slopes in the data's units, with a row for each pair of classes.

        As in ``SVC``, one pair's are positive for the second class, and several for the first.
        They are the boundary of ``rule="sign"``: that of "nearest" is not one plane.
        """
        return self._equations()[:, 1:]

    @property
    def intercept_(self) -> Vector:
        """The intercepts that go with ``coef_``."""
        return self._equations()[:, 0]

    def _equations(self) -> Matrix:
        params = np.array(self.results_.params)
        return 0.0 - params[None] if params.ndim == 1 else params.T

    def _solve(self, data: dict[str, Any]) -> Any:
        """The results of this estimator's model, made with these keywords."""
        raise NotImplementedError

    def _untuned(self, *others: str) -> dict[str, Any]:
        if self.metric is not None:
            warn_unused({"metric": "nothing is tuned"})
        return self._options("scale", "metric", *others)


class ConeNHSVMClassifier(_Classifier):
    """:class:`sparsesvr.ConeNHSVM` as a scikit-learn classifier.

    Parameters
    ----------
    eta : float, sequence, mapping, "auto" or "select", default "auto"
        The accuracy to guarantee. "auto" is 0.3 or, where the classes overlap too much for that,
        half of the most that they allow. "select" tunes it, with ``theta`` and ``gamma`` unless
        those are set, by :meth:`sparsesvr.ConeNHSVM.select`.
    theta, gamma, degree, coef0, landmarks, solver, tol, max_iter : optional
        As for :meth:`sparsesvr.ConeNHSVM.fit`. None is its default, or the value that is tuned.
    kernel, seed, rule, penalty, class_weight, threshold
        As for :meth:`sparsesvr.ConeNHSVM.fit`. With ``penalty="al0"``, ``SelectFromModel`` keeps
        the variables whose ``coef_`` is at least 1e-5. If the data's units make real ones smaller,
        give it ``threshold=1e-300``.
    metric : str, optional
        What "select" tunes for, as in :meth:`sparsesvr.ConeNHSVM.cross_validate`.
    scale
        As for :class:`sparsesvr.ConeNHSVM`.
    weight_type : {"count", "relative"}, optional
        Whether ``sample_weight`` counts rows. With None it does, unless it sums to under 2.

    Attributes
    ----------
    classes_ : ndarray
        The labels, sorted.
    coef_, intercept_ : ndarray
        The linear kernel's boundary for each pair of classes, with the signs of ``SVC``.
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
        rule: str | None = None,
        penalty: str | None = None,
        class_weight: ClassWeight = None,
        threshold: float | Sequence[float] | None = None,
        metric: str | None = None,
        scale: bool = True,
        solver: str | None = None,
        tol: float | None = None,
        max_iter: int | None = None,
        weight_type: str | None = None,
    ) -> None:
        self.eta, self.theta, self.rule, self.scale = eta, theta, rule, scale
        self.kernel, self.gamma, self.degree, self.coef0 = kernel, gamma, degree, coef0
        self.landmarks, self.seed = landmarks, seed
        self.penalty, self.class_weight, self.threshold = penalty, class_weight, threshold
        self.metric, self.solver, self.tol, self.max_iter = metric, solver, tol, max_iter
        self.weight_type = weight_type

    def _solve(self, data: dict[str, Any]) -> Any:
        model = ConeNHSVM(**data)
        if not isinstance(self.eta, str):
            fit = model.fit(**self._untuned())
        elif _checks.choice("eta, if it is no number,", self.eta, ["auto", "select"]) == "auto":
            fit = model.fit(**self._untuned("eta"))
        else:
            options = self._options("eta", "scale")
            if unused := sorted(options.keys() & {"solver", "tol", "max_iter"}):
                raise ValueError(f"eta='select' takes no {unused[0]}. Leave it as None.")
            fit = model.select(**options)
        self.eta_, self.n_iter_ = fit.eta, fit.n_iter
        return fit


class NHSVMClassifier(_Classifier):
    """:class:`sparsesvr.NHSVM` as a scikit-learn classifier.

    Parameters
    ----------
    c1 : float, optional
        The ridge penalty. None is 1, or the value that is tuned.
    c2 : float or "select", default 1
        The cost of a violation. "select" tunes it, with ``c1`` and ``gamma`` unless those are set,
        by :meth:`sparsesvr.NHSVM.select`.
    kernel, gamma, degree, coef0, landmarks, seed, rule, penalty, class_weight, threshold
        As for :meth:`sparsesvr.NHSVM.fit`.
    metric, scale
        As for :class:`ConeNHSVMClassifier`.
    weight_type : {"count", "relative"}, optional
        Whether ``sample_weight`` counts rows. With None it does, unless it sums to under 2.

    Attributes
    ----------
    classes_, coef_, intercept_
        As for :class:`ConeNHSVMClassifier`.
    results_ : NHSVMResults
        The whole fit, with its ``planes`` and ``summary()``.
    """

    def __init__(
        self,
        c1: float | None = None,
        c2: float | str = 1.0,
        *,
        kernel: str | KernelFunction = "linear",
        gamma: float | None = None,
        degree: int | None = None,
        coef0: float | None = None,
        landmarks: int | None = None,
        seed: int = 0,
        rule: str | None = None,
        penalty: str | None = None,
        class_weight: ClassWeight = None,
        threshold: float | Sequence[float] | None = None,
        metric: str | None = None,
        scale: bool = True,
        weight_type: str | None = None,
    ) -> None:
        self.c1, self.c2, self.rule, self.scale = c1, c2, rule, scale
        self.kernel, self.gamma, self.degree, self.coef0 = kernel, gamma, degree, coef0
        self.landmarks, self.seed, self.metric = landmarks, seed, metric
        self.penalty, self.class_weight, self.threshold = penalty, class_weight, threshold
        self.weight_type = weight_type

    def _solve(self, data: dict[str, Any]) -> Any:
        if not isinstance(self.c2, str):
            return NHSVM(**data).fit(**self._untuned())
        _checks.choice("c2, if it is no number,", self.c2, ["select"])
        return NHSVM(**data).select(**self._options("c2", "scale"))
