"""A fitted sparse regression."""

from typing import TYPE_CHECKING, TypeVar

import numpy as np
import pandas as pd

from sparsesvr._arrays import Vector
from sparsesvr._design import INTERCEPT
from sparsesvr._fitting.kernel_regression import KernelFit
from sparsesvr._fitting.regression.spec import RegressionFit
from sparsesvr._models.regression.outliers import classify_rows
from sparsesvr._models.results import AnyFit, Fitted, Results
from sparsesvr._predictor.linear import LinearPredictor

if TYPE_CHECKING:
    from sparsesvr._models.summary import Summary

TubeFit = TypeVar("TubeFit", bound=RegressionFit | KernelFit, covariant=True)


class FittedRegression(Fitted[LinearPredictor]):
    """A linear regression without its data, as :func:`load` returns it."""

    @property
    def params(self) -> pd.Series:
        """Coefficients in the data's units: the intercept first, dropped variables exactly 0."""
        return self._named(self._predictor.coef)

    @property
    def selected(self) -> list[str]:
        """The names of the variables whose coefficient is not 0."""
        return self._predictor.selected

    def _named(self, coef: Vector) -> pd.Series:
        return pd.Series(coef, [INTERCEPT, *self._predictor.features.names], copy=True)


class NumericResults(Results[AnyFit]):
    """A fit of a numeric response."""

    def predict(self, new: object = None, *, unseen: str = "raise") -> pd.Series | Vector:
        predicted = super().predict(new, unseen=unseen)
        return pd.Series(predicted, name="fitted") if new is None else predicted

    @property
    def resid(self) -> pd.Series:
        """The response less the fitted values."""
        return (self._fit.sample.design.numeric_response() - self.fittedvalues).rename("resid")

    @property
    def set_aside(self) -> pd.Index:
        """The labels of the rows that ``leverage="resist"`` left out."""
        return self._fit.sample.labels_set_aside

    def outliers(self) -> pd.DataFrame:
        """Sort the rows, those set aside included, by how they are odd.

        Returns
        -------
        DataFrame
            A row for each row of the data that has a weight:

            - ``residual``, in robust standard deviations. Beyond 2.5 it is large. A fit that
              follows its rows closely, as a kernel's can, makes many ordinary ones seem so.
            - ``distance`` in the predictors, scaled so that beyond 1 is far. It is the larger of
              the farthest cell's, in any column, and a robust Mahalanobis distance in the
              selected ones that are terms by themselves, as a ``poly`` or a spline's are not.
              That needs ten rows a column, and skips any in which a quarter of the rows tie.
            - ``kind``: "regular", "vertical outlier" (a large residual), "good leverage" (far) or
              "bad leverage" (both).
            - ``column``, the one most to blame if the row is far.
        """
        return classify_rows(self._fit.sample, self.resid.to_numpy(), self._predictor.in_use)


class TubeResults(NumericResults[TubeFit]):
    """A fit with a tube, linear or not."""

    @property
    def tube(self) -> float:
        """The tube's half-width, ``epsilon``, in the response's units; 0 for least squares."""
        return self._fit.tube

    @property
    def support_vectors(self) -> pd.Index:
        """The labels of the rows that determine the fit; under least squares, all do."""
        return self._fit.sample.design.y.index[self._fit.support_vectors]

    @property
    def backend(self) -> str:
        """The solver that ran: "native", "e1071" or "kernlab"."""
        return self._fit.backend.name

    @property
    def backend_version(self) -> str:
        """Its version."""
        return self._fit.backend.version


class RegressionResults(TubeResults[RegressionFit], FittedRegression):
    """A fit of :class:`SparseSVR` or :class:`SparseOLS`.

    There are no standard errors or p-values: after variables have been selected on the same
    data, the usual ones are invalid. Use the model's ``average`` instead.
    """

    @property
    def scaled_params(self) -> pd.Series:
        """Coefficients on the standardised scale, as R's ``coef(svm(...))`` gives them."""
        return self._named(self._fit.units.to_standard(self._fit.coef))

    @property
    def objective(self) -> float:
        """The penalised loss that the fit minimises, on the scale that it was fitted on."""
        return self._fit.objective(-1)

    @property
    def n_iter(self) -> int:
        """The number of inner fits."""
        return len(self._fit.loop.iterates)

    @property
    def history(self) -> pd.DataFrame:
        """One row for each inner fit.

        The columns are ``objective``, ``change`` (the most that a standardised slope moved),
        ``n_selected`` and ``duality_gap`` (relative).
        """
        loop, slopes = self._fit.loop, self.scaled_params_history.iloc[:, 1:]
        # A slope that collapses at one step is left out of the next.
        remaining = np.vstack([loop.iterates[1:], self._fit.coef])[:, 1:]
        columns = {
            "objective": [self._fit.objective(step) for step in range(self.n_iter)],
            "change": slopes.diff().abs().max(axis="columns"),
            "n_selected": np.count_nonzero((remaining != 0) & (loop.iterates[:, 1:] != 0), axis=1),
            "duality_gap": loop.gaps,
        }
        return pd.DataFrame(columns, slopes.index)

    @property
    def scaled_params_history(self) -> pd.DataFrame:
        """The standardised coefficients after each inner fit."""
        rows = [self._fit.units.to_standard(coef) for coef in self._fit.loop.iterates]
        index = pd.RangeIndex(1, len(rows) + 1, name="iteration")
        return pd.DataFrame(np.array(rows), index, self.params.index)

    def summary(self) -> "Summary":
        from sparsesvr._models.regression.summary import summarise

        coefficients = pd.DataFrame({"Estimate": self.params, "Standardised": self.scaled_params})
        return summarise(self._fit, repr(self.model), self.tuning, coefficients, self.resid)
