"""An average over sets of variables."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from sparsesvr import _checks
from sparsesvr._arrays import Vector
from sparsesvr._design import Rows
from sparsesvr._exceptions import warn
from sparsesvr._fitting.regression.average import AverageFit
from sparsesvr._models.regression.results import FittedRegression, NumericResults
from sparsesvr._predictor.average import AveragePredictor
from sparsesvr._predictor.predictor import as_table
from sparsesvr._solvers.averaging.choice import sharing_credit

if TYPE_CHECKING:
    from sparsesvr._models.summary import Summary


class FittedAverage(FittedRegression):
    """An average over sets of variables without its data, as :func:`load` returns it."""

    _predictor: AveragePredictor

    def __repr__(self) -> str:
        features = self._predictor.features
        probable = f"{len(self.selected):,} of {len(features.names):,} variables probable"
        return f"<{self._method} of {features.response}: {probable}>"

    @property
    def params(self) -> pd.Series:
        """The mean coefficients over all sets, in the data's units, with the intercept first."""
        return super().params

    @property
    def inclusion(self) -> pd.Series:
        """The probability that each variable belongs in the model."""
        names = list(self._predictor.features.names)
        return pd.Series(self._predictor.inclusion, names, name="inclusion", copy=True)

    @property
    def selected(self) -> list[str]:
        """The names of the variables that are more likely in than out."""
        return super().selected

    @property
    def draws(self) -> pd.DataFrame:
        """Up to 2,000 draws of the coefficients, from which to find the interval of anything."""
        draws = np.column_stack([self._predictor.intercepts(), self._predictor.draws(slice(None))])
        return pd.DataFrame(draws, columns=self.params.index)

    def discoveries(self, fdr: float = 0.1) -> list[str]:
        """List as many variables as a false discovery rate allows.

        Parameters
        ----------
        fdr : float, default 0.1
            The most that the expected share of false variables in the list may be. If each
            term's columns share one probability, as under ``group_factors``, a term counts once.
            Otherwise each column counts, so many sure levels leave room for more false variables.

        Returns
        -------
        list of str
            The most probable first. Unpenalised variables were never in question, and are left out.
            Variables that share the credit can all be missing: the summary names those.
        """
        predictor, fdr = self._predictor, _share("fdr", fdr)
        ranked = np.argsort(-predictor.inclusion, kind="stable")
        ranked = ranked[(predictor.needed & ~predictor.always)[ranked]]
        inclusion, terms = predictor.inclusion[ranked], np.array(predictor.features.terms)[ranked]
        counted = ~pd.Index(predictor.choices)[ranked].duplicated()
        allowed = np.cumsum(counted * (1 - inclusion)) <= fdr * np.cumsum(counted)
        # The list may not end among columns that come and go together.
        allowed[:-1] &= (terms[:-1] != terms[1:]) | (inclusion[:-1] != inclusion[1:])
        count = np.flatnonzero(allowed).max(initial=-1) + 1
        return [predictor.features.names[j] for j in ranked[:count].tolist()]

    def conf_int(self, *, level: float = 0.95) -> pd.DataFrame:
        """Give a credible interval for each coefficient, which allows for the choice of variables.

        Parameters
        ----------
        level : float, default 0.95
            The probability inside the interval; the rest is split between the two sides.

        Returns
        -------
        DataFrame
            ``lower`` and ``upper`` by name. A variable that is seldom in has both at 0.
        """
        ends = self._predictor.coefficient_quantiles(self._chances(level))
        return pd.DataFrame(ends, self.params.index, ["lower", "upper"])

    def predict_interval(
        self,
        new: object = None,
        *,
        level: float = 0.9,
        kind: str = "prediction",
        unseen: str = "raise",
    ) -> pd.DataFrame:
        """Predict the response, with an interval.

        Under ``SparseSVR``, a prediction interval follows the errors' spread if that clearly
        varies with the fit.

        Parameters
        ----------
        new, unseen
            As for :meth:`predict`.
        level : float, default 0.9
            The probability inside the interval.
        kind : {"prediction", "mean"}, default "prediction"
            Whether the interval is for a new response, or only for the regression line.

        Returns
        -------
        DataFrame
            ``fit``, ``lower`` and ``upper`` for each row, missing where a variable is.
        """
        noisy = _checks.choice("kind", kind, ["prediction", "mean"]) == "prediction"
        chances, rows = self._chances(level), self._rows(new, unseen)
        if rows.averaged:
            warn(
                "The interval for a row with an unseen level is for the mean of the levels. It "
                "leaves out how much they differ, so it can be far too narrow."
            )
        if noisy:
            self._warn_of_outgrown(rows)
        ends = self._predictor.prediction_quantiles(rows, chances, noisy=noisy)
        columns = pd.Index(["lower", "upper"])
        table = pd.DataFrame(as_table(rows, ends, columns), columns=columns)
        table.insert(0, "fit", np.asarray(self._predictor.predict(rows)))
        return table

    def _warn_of_outgrown(self, rows: Rows) -> None:
        fits = np.asarray(self._predictor.predict(rows._replace(offset=0.0)))
        if count := self._predictor.spread.outgrown(fits).sum():
            warn(
                f"The fit at {count:,} of the rows lies far beyond those where the errors' spread "
                "was measured. If it goes on growing, their intervals are far too narrow."
            )

    def _chances(self, level: float) -> Vector:
        tail, n_draws = (1 - _share("level", level)) / 2, len(self._predictor.level)
        if tail * n_draws < 1:
            warn(f"{n_draws:,} draws cannot resolve level={level:g}: the interval is too narrow.")
        return np.array([tail, 1 - tail])


class AverageResults(NumericResults[AverageFit], FittedAverage):
    """What ``average`` of :class:`SparseSVR` or :class:`SparseOLS` returns.

    ``converged`` says that the chains agree: no inclusion probability has a Monte Carlo standard
    error above 0.02, and no split R-hat is above 1.1. ``model.average(**options)`` repeats it.
    """

    @property
    def inclusion_error(self) -> pd.Series:
        """The Monte Carlo standard error of each inclusion probability."""
        return pd.Series(
            self._fit.posterior.error[1:], self.inclusion.index, name="error", copy=True
        )

    @property
    def n_draws(self) -> int:
        """The number of draws that each chain made after its warm-up."""
        return self._fit.posterior.n_draws

    @property
    def clusters(self) -> pd.DataFrame:
        """The ``variables`` that share the credit, and the ``probability`` of any of them.

        They are correlated, or are the columns of one term, such as a factor's levels.
        """
        found = sharing_credit(self._fit.posterior, np.append(0, 1 + self._fit.sample.terms))
        names = self.params.index
        variables = [names[cluster.columns].tolist() for cluster in found]
        chances = np.array([cluster.probability for cluster in found])
        return pd.DataFrame(
            {"variables": pd.Series(variables, dtype=object), "probability": chances}
        )

    def summary(self) -> "Summary":
        from sparsesvr._models.regression.summary import summarise_average

        table = self.conf_int().set_axis(["2.5%", "97.5%"], axis="columns")
        table.insert(0, "Mean", self.params)
        return summarise_average(
            self._fit, repr(self.model), table, self.discoveries(), self.clusters, self.resid
        )


def inclusion_by_choice(average: FittedAverage) -> pd.Series:
    """The probabilities, with one for a term whose columns are in or out together."""
    return average.inclusion.groupby(np.array(average._predictor.choices), sort=False).max()


def _share(name: str, value: object) -> float:
    if not 0 < (share := _checks.number(name, value)) < 1:
        raise ValueError(f"{name} must lie strictly between 0 and 1, not {share:g}.")
    return share
