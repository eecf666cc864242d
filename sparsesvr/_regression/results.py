"""A fitted sparse regression."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from sparsesvr._arrays import Vector
from sparsesvr._design import INTERCEPT, Design
from sparsesvr._regression.methods import SVR, Method, Outcome
from sparsesvr._regression.working import Units

if TYPE_CHECKING:
    from sparsesvr._regression.models import SparseModel
    from sparsesvr._summary import Summary

# No backend places a row on the tube's wall more exactly than this.
_ON_WALL = 1e-4


@dataclass(frozen=True, eq=False, repr=False)
class RegressionResults:
    """A fit of :class:`SparseSVR` or :class:`SparseOLS`.

    There are no standard errors or p-values: after variables have been selected on the same
    data, the usual ones are invalid. Use the model's ``stability`` instead.

    Attributes
    ----------
    model : SparseSVR or SparseOLS
        The model, which holds the data.
    tuning : str or None
        What tuning chose and how, if it did.
    """

    model: "SparseModel"
    _method: Method
    _units: Units
    _outcome: Outcome
    tuning: str | None = field(default=None)

    def __repr__(self) -> str:
        kept = f"{len(self.selected)} of {len(self._design.names)} variables"
        return f"<{self._method.title} fit: {kept}, {self.nobs:,} rows>"

    @property
    def options(self) -> dict[str, Any]:
        """The keywords that make this fit again: ``fit.model.fit(**fit.options)``."""
        return self._method.options

    @property
    def params(self) -> pd.Series:
        """Coefficients in the data's units: the intercept first, dropped variables exactly 0."""
        return self._named(self._units.to_data(self._outcome.coef))

    @property
    def scaled_params(self) -> pd.Series:
        """Coefficients on the standardised scale, as R's ``coef(svm(...))`` gives them."""
        return self._named(self._units.to_standard(self._outcome.coef))

    @property
    def selected(self) -> list[str]:
        """The names of the variables whose coefficient is not 0."""
        return [self._design.names[j] for j in np.flatnonzero(self._outcome.coef[1:]).tolist()]

    @property
    def fittedvalues(self) -> pd.Series:
        """The fitted values of the rows used, in the response's units."""
        return pd.Series(self._linear(self._design.X), self._design.y.index, name="fitted")

    @property
    def resid(self) -> pd.Series:
        """The response less the fitted values."""
        return (self.model._data.y - self.fittedvalues).rename("resid")

    @property
    def nobs(self) -> int:
        """The number of rows used: those with no missing value and a weight above 0."""
        return len(self._outcome.resid)

    @property
    def tube(self) -> float:
        """The tube's half-width, ``epsilon``, in the response's units; 0 for least squares."""
        return self._units.y_unit * getattr(self._method, "epsilon", 0.0)

    @property
    def support_vectors(self) -> pd.Index:
        """The labels of the rows that determine the fit; under least squares, all do."""
        rows = self._design.y.index[self._design.weights > 0]
        if not isinstance(self._method, SVR):
            return rows
        reaches_wall = np.abs(self._outcome.resid) >= self._method.epsilon * (1 - _ON_WALL)
        return rows[reaches_wall & (self._outcome.loop.last.dual != 0)]

    @property
    def objective(self) -> float:
        """The penalised loss that the fit minimises, on the scale that it was fitted on."""
        return self._method.objective(self._outcome.loop, -1)

    @property
    def converged(self) -> bool:
        """Whether the coefficients settled and every inner fit was certified."""
        return self._outcome.loop.converged

    @property
    def n_iter(self) -> int:
        """The number of inner fits."""
        return len(self._outcome.loop.iterates)

    @property
    def history(self) -> pd.DataFrame:
        """One row for each inner fit.

        The columns are ``objective``, ``change`` (the most that a standardised slope moved),
        ``n_selected`` and ``duality_gap`` (relative).
        """
        loop, slopes = self._outcome.loop, self.scaled_params_history.iloc[:, 1:]
        # A slope that collapses at one step is left out of the next.
        remaining = np.vstack([loop.iterates[1:], self._outcome.coef])[:, 1:]
        columns = {
            "objective": [self._method.objective(loop, step) for step in range(self.n_iter)],
            "change": slopes.diff().abs().max(axis="columns"),
            "n_selected": np.count_nonzero((remaining != 0) & (loop.iterates[:, 1:] != 0), axis=1),
            "duality_gap": loop.gaps,
        }
        return pd.DataFrame(columns, slopes.index)

    @property
    def scaled_params_history(self) -> pd.DataFrame:
        """The standardised coefficients after each inner fit."""
        rows = [self._units.to_standard(coef) for coef in self._outcome.loop.iterates]
        index = pd.RangeIndex(1, len(rows) + 1, name="iteration")
        return pd.DataFrame(np.array(rows), index, [INTERCEPT, *self._design.names])

    @property
    def backend(self) -> str:
        """The inner solver that ran: "native", "e1071" or "kernlab"."""
        return self._outcome.backend

    @property
    def backend_version(self) -> str:
        """Its version."""
        return self._outcome.backend_version

    def predict(self, new: object = None) -> pd.Series | Vector:
        """Predict the response.

        Parameters
        ----------
        new : DataFrame, dict or array_like, optional
            New rows. Named columns are matched by name and others are ignored. By default, the
            rows that were fitted.

        Returns
        -------
        Series or ndarray
            One value for each row, NaN where a predictor is missing: a Series with the index
            of ``new``, or an array if ``new`` is one.
        """
        if new is None:
            return self.fittedvalues
        X, index = self._design.encoder.encode(new)
        values = self._linear(X)
        return values if index is None else pd.Series(values, index, name="predicted")

    def summary(self) -> "Summary":
        """Describe the fit.

        Returns
        -------
        statsmodels.iolib.summary2.Summary
            It prints as text, shows as HTML in a notebook, and has ``as_text``, ``as_html`` and
            ``as_latex``.
        """
        from sparsesvr._regression.summary import summarise

        return summarise(self)

    @property
    def _design(self) -> Design:
        return self.model._data.design

    def _named(self, coef: Vector) -> pd.Series:
        return pd.Series(coef, [INTERCEPT, *self._design.names])

    def _linear(self, X: Vector) -> Vector:
        params = self._units.to_data(self._outcome.coef)
        # Some BLAS builds skip a column whose slope is 0, and with it a row's NaN.
        return np.where(np.isnan(X[:, 0]), np.nan, params[0] + X @ params[1:])
