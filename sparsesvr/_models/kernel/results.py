"""A fitted kernel regression."""

from typing import TYPE_CHECKING

import pandas as pd

from sparsesvr._design import INTERCEPT
from sparsesvr._fitting.kernel_regression import KernelFit
from sparsesvr._models.regression.results import TubeResults
from sparsesvr._models.results import Fitted
from sparsesvr._predictor.kernel import KernelPredictor

if TYPE_CHECKING:
    from sparsesvr._models.summary import Summary


class FittedKernelSVR(Fitted[KernelPredictor]):
    """A kernel regression without its data, as :func:`load` returns it."""

    @property
    def params(self) -> pd.Series:
        """The intercept, then each support vector's coefficient, in the response's units.

        They multiply kernels, and are not slopes.
        """
        labels = [INTERCEPT, *self._predictor.centre_labels]
        return pd.Series(self._predictor.coef, labels, copy=True)


class KernelSVRResults(TubeResults[KernelFit], FittedKernelSVR):
    """A fit of :class:`KernelSVR`."""

    @property
    def scaled_params(self) -> pd.Series:
        """``params`` on the standardised scale: e1071's ``-rho``, then its ``coefs``."""
        params, units = self.params, self._fit.units
        params.iloc[0] -= units.y_mean
        return params / units.y_sd

    @property
    def objective(self) -> float:
        """The penalised loss that the fit minimises, on the scale that it was fitted on."""
        return self._fit.solution.objective

    @property
    def duality_gap(self) -> float:
        """The share of the objective by which it may at most exceed the least possible."""
        return self._fit.solution.gap

    @property
    def n_iter(self) -> int:
        """The native solver's steps on pairs of rows; 0 for R's packages, which do not tell."""
        return self._fit.solution.n_iter

    def summary(self) -> "Summary":
        from sparsesvr._models.kernel.summary import summarise

        return summarise(self._fit, repr(self.model), self.tuning, self.resid)
