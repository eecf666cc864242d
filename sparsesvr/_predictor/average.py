"""An averaged equation, with the draws that its intervals come from."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from sparsesvr._arrays import Mask, Matrix, Vector, blocks
from sparsesvr._design import Features, Rows
from sparsesvr._predictor.linear import LinearPredictor
from sparsesvr._predictor.predictor import Plain, read_numbers
from sparsesvr._solvers.averaging.spread import CONSTANT, Spread

_CELLS_IN_BLOCK = 2**18


@dataclass(frozen=True, eq=False)
class AveragePredictor(LinearPredictor):
    """The mean coefficients, and d draws as whole multiples of ``step``, which keeps a file small.

    Attributes
    ----------
    inclusion, always : ndarray of shape (p,)
        The probability that each column is in, and whether it is unpenalised.
    center, factor : ndarray of shape (p,)
        The columns' standardisation. The factor is 0 for one that was not offered.
    step : float
        The draws' unit, in the response's.
    level : ndarray of shape (d,)
        Each draw's fit at ``center``, less the mean's.
    slopes : sparse array of shape (d, p)
        Each draw's slopes on the standardised columns.
    noise : ndarray of shape (d,)
        With each draw, the error of one new row where the ``spread`` is 1.
    spread : Spread
        How the errors' width depends on the fit, less any offset.
    """

    kind = "average"

    inclusion: Vector
    always: Mask
    center: Vector
    factor: Vector
    step: float
    level: Vector
    slopes: sparse.csr_array
    noise: Vector
    spread: Spread

    @property
    def needed(self) -> Mask:
        """Every column that was offered, so that the seed does not decide what new data need."""
        return self.factor != 0

    @property
    def in_use(self) -> Mask:
        """The columns that are more likely in than out."""
        return self.inclusion > 0.5

    @property
    def choices(self) -> list[str]:
        """Each column's name or, if every term's columns are in or out together, its term's."""
        optional = self.needed & ~self.always
        names, terms = pd.Series(list(self.features.names)), pd.Series(list(self.features.terms))
        by_term = pd.Series(self.inclusion)[optional].groupby(terms)
        if by_term.nunique().gt(1).any():
            return names.tolist()
        joined = optional & terms.map(by_term.size()).gt(1)
        # A column with the name of such a term would pass for a part of it.
        return names.mask(joined | names.isin(terms[joined]), terms).tolist()

    def draws(self, columns: slice) -> Matrix:
        """The draws of some slopes, in the data's units."""
        return self.slopes[:, columns].toarray() * (self.step * self.factor[columns])

    def intercepts(self) -> Vector:
        """The draws of the intercept."""
        return self._fits(np.zeros((1, np.count_nonzero(self.needed))))[0]

    def coefficient_quantiles(self, chances: Vector) -> Matrix:
        """A row of quantiles for each coefficient."""
        parts = [np.quantile(self.intercepts()[:, None], chances, axis=0)]
        for block in blocks(len(self.factor), len(self.level), _CELLS_IN_BLOCK):
            parts.append(np.quantile(self.draws(block), chances, axis=0))
        return np.hstack(parts).T + 0.0

    def prediction_quantiles(self, rows: Rows, chances: Vector, *, noisy: bool) -> Matrix:
        """A row of quantiles for each complete row: of a new response, or else of its centre."""
        quantiles = np.empty((len(chances), len(rows.X)))
        for block in blocks(len(rows.X), len(self.level), _CELLS_IN_BLOCK):
            fits = self._fits(rows.X[block])
            if noisy:
                fits += self.spread.at(fits) * (self.step * self.noise)
            quantiles[:, block] = np.quantile(fits, chances, axis=1)
        return (quantiles + rows.offset).T

    def to_plain(self) -> Plain:
        """The equation, a list for each property of the columns, and the draws."""
        draws = {
            "level": self.level,
            "noise": self.noise,
            "sizes": np.diff(self.slopes.indptr),
            "columns": self.slopes.indices,
            "slopes": self.slopes.data,
        }
        return super().to_plain() | {
            "inclusion": self.inclusion,
            "always": np.flatnonzero(self.always),
            "center": self.center,
            "factor": self.factor,
            "step": self.step,
            "spread": self.spread._asdict(),
            "draws": {name: [*map(int, values)] for name, values in draws.items()},
        }

    @classmethod
    def from_plain(cls, features: Features, plain: Plain) -> Self:
        """The predictor that gave this plain form."""
        draws, p = plain["draws"], len(features.names)
        d, ends = len(draws["sizes"]), np.cumsum([0, *draws["sizes"]])
        columns = np.array(draws["columns"], dtype=np.intp)
        slopes = sparse.csr_array((read_numbers(draws["slopes"], ends[-1]), columns, ends), (d, p))
        slopes.check_format()
        # Version 1 had no spread.
        spread = Spread(**plain.get("spread", CONSTANT._asdict()))
        return cls(
            features,
            coef=LinearPredictor.from_plain(features, plain).coef,
            inclusion=read_numbers(plain["inclusion"], p),
            always=np.isin(np.arange(p), plain["always"]),
            center=read_numbers(plain["center"], p),
            factor=read_numbers(plain["factor"], p),
            step=float(read_numbers(plain["step"])),
            level=read_numbers(draws["level"], d),
            slopes=slopes,
            noise=read_numbers(draws["noise"], d),
            spread=Spread(*read_numbers(spread, 2, max(len(spread.fits), 1))),
        )

    def _fits(self, X: Matrix) -> Matrix:
        """Each draw's value (across) at rows of the needed columns (down)."""
        standardised = np.zeros((len(self.factor), len(X)))
        standardised[self.needed] = ((X - self.center[self.needed]) * self.factor[self.needed]).T
        steps = np.add((self.slopes @ standardised).T, self.level, order="C")
        return self.coef[0] + self.center @ self.coef[1:] + self.step * steps
