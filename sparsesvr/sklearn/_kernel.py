"""Kernel SVR as a scikit-learn estimator."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import RegressorMixin

from sparsesvr import KernelSVR, _checks
from sparsesvr._arrays import Vector
from sparsesvr._solvers.kernels import KernelFunction
from sparsesvr.sklearn._estimator import Estimator


class KernelSVRRegressor(RegressorMixin, Estimator):  # type: ignore[misc]
    """:class:`sparsesvr.KernelSVR` as a scikit-learn regressor.

    Unlike scikit-learn's ``SVR``, it standardises the columns and the response, as e1071 does. With
    ``scale=False`` it is ``SVR(C=cost, gamma="auto")``, with any constant column set to 0.

    Parameters
    ----------
    cost : float or "select", default 1
        Smaller is smoother. "select" tunes it, and ``gamma`` unless that is given, with
        :meth:`sparsesvr.KernelSVR.select`.
    epsilon, kernel, gamma, degree, coef0, backend, response_scale, tol, max_iter
        As for :meth:`sparsesvr.KernelSVR.fit`.
    scale
        As for :class:`sparsesvr.KernelSVR`.
    weight_type : {"count", "relative"}, optional
        Whether ``sample_weight`` counts rows. With None it does, unless it sums to under 2.

    Attributes
    ----------
    support_ : ndarray of int
        The positions of the support vectors among the training rows.
    n_iter_ : int
        The solver's steps on pairs of rows.
    results_ : KernelSVRResults
        The whole fit, with its ``summary()``.
    """

    def __init__(
        self,
        cost: float | str = 1.0,
        *,
        epsilon: float = 0.1,
        kernel: str | KernelFunction = "radial",
        gamma: float | None = None,
        degree: int | None = None,
        coef0: float | None = None,
        scale: bool = True,
        response_scale: str | float | None = None,
        backend: str = "native",
        tol: float = 1e-8,
        max_iter: int = 10_000_000,
        weight_type: str | None = None,
    ) -> None:
        self.cost, self.epsilon = cost, epsilon
        self.kernel, self.gamma, self.degree, self.coef0 = kernel, gamma, degree, coef0
        self.scale, self.response_scale = scale, response_scale
        self.backend, self.tol, self.max_iter = backend, tol, max_iter
        self.weight_type = weight_type

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the model. ``weight_type`` says what ``sample_weight`` means."""
        model = KernelSVR(*self._training(X, y), **self._weighting(sample_weight), scale=self.scale)
        options = self._options("cost", "scale")
        if isinstance(self.cost, str):
            _checks.choice("cost, if it is no number,", self.cost, ["select"])
            fit = model.select(**options)
        else:
            fit = model.fit(self.cost, **options)
        self.results_, self.n_iter_, self.support_ = fit, fit.n_iter, np.array(fit.support_vectors)
        return self

    def predict(self, X: ArrayLike) -> Vector:
        """The predicted response of each row."""
        rows = self._new(X)
        return np.asarray(self.results_.predict(rows))
