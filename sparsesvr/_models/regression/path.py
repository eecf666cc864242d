"""Fits along a grid, compared by information criteria."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from sparsesvr._arrays import Vector
from sparsesvr._design import INTERCEPT
from sparsesvr._models.regression.results import RegressionResults
from sparsesvr._models.results import chosen_from
from sparsesvr._tuning.path import CRITERIA, Path


class RegressionPath:
    """Fits from the empty model to the full or saturated one, as ``fit_path`` returns them."""

    def __init__(
        self, model: Any, path: Path, refit: Callable[[Any, str], RegressionResults]
    ) -> None:
        self._model, self._path, self._refit = model, path, refit

    def __repr__(self) -> str:
        chosen = self.table.loc[[self.position(name) for name in CRITERIA]]
        rows, specs = chosen.set_axis(list(CRITERIA)).drop(columns="converged"), self._path.specs
        return f"{specs[0].title} path of {len(specs)} fits, best by:\n{rows}"

    @property
    def model(self) -> Any:
        """The model, which holds the data."""
        return self._model

    @property
    def table(self) -> pd.DataFrame:
        """One row for each fit, sparsest first.

        The columns are ``cost`` or ``lam``, ``c`` for AAL0, ``n_selected``, ``deviance``, ``bic``,
        ``ebic`` and ``converged``.
        """
        return self._path.table

    @property
    def params(self) -> pd.DataFrame:
        """The coefficients in the data's units, one row for each row of ``table``."""
        return self._named(self._path.units.to_data)

    @property
    def scaled_params(self) -> pd.DataFrame:
        """The same on the standardised scale."""
        return self._named(self._path.units.to_standard)

    def position(self, criterion: str = "ebic") -> int:
        """Find the best row of ``table``.

        Parameters
        ----------
        criterion : {"ebic", "bic"}, default "ebic"
            What to minimise. A fit with more variables than half the rows is never chosen.

        Returns
        -------
        int
        """
        return self._path.position(criterion)

    def select(self, criterion: str = "ebic") -> RegressionResults:
        """Take the best fit.

        Parameters
        ----------
        criterion : {"ebic", "bic"}, default "ebic"
            As for :meth:`position`.

        Returns
        -------
        RegressionResults
        """
        best, specs = self.position(criterion), self._path.specs
        how = f"the least {criterion.upper()} of {len(specs)} fits on a path"
        results = self._refit(specs[best], f"{self._path.describe(best)} has {how}")
        return chosen_from(self.table, results)

    def _named(self, convert: Callable[[Vector], Vector]) -> pd.DataFrame:
        names = [INTERCEPT, *self._path.sample.design.features.names]
        return pd.DataFrame(np.array([convert(coef) for coef in self._path.coefs]), columns=names)
