"""What every fit offers: with its data as ``Results``, and without them as ``Fitted``."""

import os
from abc import ABC, abstractmethod
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sparsesvr import _checks
from sparsesvr._arrays import take_columns
from sparsesvr._design import Rows
from sparsesvr._design.features import UNSEEN
from sparsesvr._fitting.spec import Fit
from sparsesvr._predictor import saved
from sparsesvr._predictor.predictor import Predictor

if TYPE_CHECKING:
    from sparsesvr._models.summary import Summary

AnyPredictor = TypeVar("AnyPredictor", bound=Predictor, covariant=True)
AnyFit = TypeVar("AnyFit", bound=Fit, covariant=True)


class Fitted(Generic[AnyPredictor]):
    """A fit that stands apart from its data."""

    def __init__(self, predictor: AnyPredictor, method: str, converged: bool) -> None:
        self._predictor, self._method, self._converged = predictor, method, converged

    def __repr__(self) -> str:
        needed, response = self._predictor.needed, self._predictor.features.response
        return f"<{self._method} of {response}: {needed.sum():,} of {len(needed):,} variables>"

    @property
    def converged(self) -> bool:
        """Whether the solver met its tolerance, so that the fit can be relied on."""
        return self._converged

    def predict(self, new: object = None, *, unseen: str = "raise") -> pd.Series | NDArray[Any]:
        """Predict the response.

        Parameters
        ----------
        new : DataFrame, dict or array_like, optional
            New rows. Named columns are matched by name, and only the variables that the fit kept
            are needed. By default, the rows that were fitted; a loaded model has none.
        unseen : {"raise", "missing", "average"}, default "raise"
            What a factor level that the fit never saw gets: an error, a missing prediction, or
            the mean coding of that factor in the training rows. An empty cell of an interaction
            gets a warning, a missing prediction, or the other terms' prediction.

        Returns
        -------
        Series or ndarray
            A number, or a label of the response's type, for each row; missing where a variable
            that it needs is missing. It is a Series with the index of ``new`` if that has one.
        """
        return self._predictor.predict(self._rows(new, unseen))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write what predicting needs as JSON, which :func:`sparsesvr.load` reads in any release.

        Parameters
        ----------
        path : str or path
            The file, which is written whole or not at all. It holds no training rows but those
            on which a kernel is centred.

        Raises
        ------
        ValueError
            If the kernel is a Python function.
        """
        saved.write(Path(path), self._predictor, self._method, self._converged)

    def _rows(self, new: object, unseen: str) -> Rows:
        if new is None:
            _checks.choice("unseen", unseen, UNSEEN)
            return self._training_rows()
        return self._predictor.features.encode(new, needed=self._predictor.needed, unseen=unseen)

    def _training_rows(self) -> Rows:
        raise ValueError("A loaded model holds no training rows. Give it the rows to predict.")


class Results(Fitted[Any], ABC, Generic[AnyFit]):
    """A fit with the model that made it."""

    def __init__(
        self, model: Any, fit: AnyFit, tuning: str | None = None, table: pd.DataFrame | None = None
    ) -> None:
        super().__init__(fit.predictor, fit.spec.title, fit.converged)
        self._model, self._fit, self._tuning, self._tuning_table = model, fit, tuning, table

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, {self.nobs:,} rows>"

    @property
    def model(self) -> Any:
        """The model, which holds the data."""
        return self._model

    @property
    def tuning(self) -> str | None:
        """What tuning chose and how, if it did."""
        return self._tuning

    @property
    def tuning_table(self) -> pd.DataFrame | None:
        """The scores that it chose by: the candidates' ``table``, or the variables' inclusion."""
        return None if self._tuning_table is None else self._tuning_table.copy()

    @property
    def options(self) -> dict[str, Any]:
        """The keywords that make this fit again, through the model's ``fit`` or ``average``."""
        options = self._fit.spec.options.items()
        return {name: value if callable(value) else copy(value) for name, value in options}

    @property
    def nobs(self) -> int:
        """The number of rows used: those with no missing value and a weight above 0."""
        return self._fit.sample.nobs

    @property
    def fittedvalues(self) -> pd.Series:
        """The prediction for each complete row."""
        return pd.Series(self.predict())

    @abstractmethod
    def summary(self) -> "Summary":
        """Describe the fit.

        Returns
        -------
        statsmodels.iolib.summary2.Summary
            It prints as text, shows as HTML in a notebook, and has ``as_text``, ``as_html`` and
            ``as_latex``.
        """

    def _training_rows(self) -> Rows:
        design, needed = self._fit.sample.design, self._predictor.needed
        X = design.X if needed.all() else take_columns(design.X, needed)
        offset = 0.0 if design.offset is None else design.offset
        return Rows(X, offset, np.ones(len(X), dtype=bool), design.y.index)


AnyResults = TypeVar("AnyResults", bound=Results[Any])


def fit_of(results: Results[AnyFit]) -> AnyFit:
    """The record behind the public names, for the package's plots, scripts and bridges."""
    return results._fit


def predictor_of(fitted: Fitted[AnyPredictor]) -> AnyPredictor:
    """The same for a fit that may have been loaded."""
    return fitted._predictor
