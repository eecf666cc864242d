"""Fits along a grid, compared by information criteria."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from sparsesvr._arrays import Vector
from sparsesvr._design import INTERCEPT
from sparsesvr._models.candidates import Tuned
from sparsesvr._models.regression.results import RegressionResults
from sparsesvr._tuning.path import CRITERIA, Path


class RegressionPath(Tuned[Path, RegressionResults]):
    """Fits from the empty model to the full or saturated one, as ``fit_path`` returns them.

    Its ``table`` has a row for each fit, sparsest first. The columns are ``cost`` or ``lam``, ``c``
    for AAL0, ``n_selected``, ``deviance``, ``bic``, ``ebic`` and ``converged``.
    """

    def __repr__(self) -> str:
        chosen = self.table.iloc[[self.position(name) for name in CRITERIA], :-1]
        heading = f"{self._candidates.specs[0].title} path of {len(self.table)} fits, best by:"
        return f"{heading}\n{chosen.set_axis(list(CRITERIA))}"

    @property
    def params(self) -> pd.DataFrame:
        """The coefficients in the data's units, one row for each row of ``table``."""
        return self._named(self._candidates.units.to_data)

    @property
    def scaled_params(self) -> pd.DataFrame:
        """The same on the standardised scale."""
        return self._named(self._candidates.units.to_standard)

    def position(self, criterion: str = "ebic") -> int:
        """Find the best row of ``table``.

        Parameters
        ----------
        criterion : {"ebic", "bic"}, default "ebic"
            What to minimise. A fit with more penalised variables than half the rows that the
            others leave is chosen only if the path has none smaller.

        Returns
        -------
        int
        """
        return self._candidates.position(criterion)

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
        best, specs = self.position(criterion), self._candidates.specs
        how = f"the least {criterion.upper()} of {len(specs)} fits on a path"
        return self._refit(specs[best], f"{self._candidates.describe(best)} has {how}", self.table)

    def _named(self, convert: Callable[[Vector], Vector]) -> pd.DataFrame:
        names = [INTERCEPT, *self._candidates.sample.design.features.names]
        return pd.DataFrame(np.apply_along_axis(convert, 1, self._candidates.coefs), columns=names)
