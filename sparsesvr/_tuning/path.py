"""A regression's candidates, fitted to all the rows and scored by information criteria."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain

import numpy as np
import pandas as pd

from sparsesvr import _checks
from sparsesvr._arrays import Matrix, Vector
from sparsesvr._fitting.regression.spec import RegressionSpec
from sparsesvr._fitting.regression.standardised import Standardised, Units
from sparsesvr._fitting.sample import Sample
from sparsesvr._solvers.collinearity import rank
from sparsesvr._solvers.likelihood import Likelihood
from sparsesvr._solvers.medians import robust_spread
from sparsesvr._solvers.svr import Continuation
from sparsesvr._tuning import parallel
from sparsesvr._tuning.candidates import Candidates
from sparsesvr._tuning.ends import saturation

CRITERIA = ("bic", "ebic")
# Fits in one task start from each other. The number is fixed, so that n_jobs changes no result.
_IN_A_TASK = 10


@dataclass(frozen=True, eq=False)
class Path(Candidates):
    """Candidates with their coefficients, one row each, on the solvers' scale."""

    coefs: Matrix
    units: Units

    def position(self, criterion: str) -> int:
        """The best of those that are not past saturation, or else of the smallest."""
        sizes = np.count_nonzero(self.coefs[:, 1:] * self.sample.penalised, axis=1)
        eligible = self.scores[sizes <= max(saturation(self.sample), sizes.min())]
        scores = eligible[_checks.choice("criterion", criterion, CRITERIA)]
        return int(scores.index.to_numpy()[scores.argmin()])


def fit_path(sample: Sample, grid: Sequence[Sequence[RegressionSpec]], n_jobs: object) -> Path:
    """Fit and score every candidate."""
    specs = list(chain(*grid))
    data = Standardised.of(sample, specs[0].response_scale)
    spread = robust_spread(data.y, data.weights) or 1.0
    likelihood = Likelihood.of(data.y / spread, data.weights, robust=specs[0].loss.robust)
    tasks = [specs[first : first + _IN_A_TASK] for first in range(0, len(specs), _IN_A_TASK)]
    runs = parallel.run(partial(_score, data, spread, likelihood), tasks, n_jobs, "Path")
    coefs, dfs, deviances, converged = map(np.array, zip(*chain(*runs), strict=True))
    selected, offered = coefs[:, 1:] != 0, sample.offered(specs[0].variables)
    deviances += 2 * likelihood.n * np.log(spread * data.units.y_unit)
    bic = deviances + dfs * np.log(likelihood.n)
    # The extended BIC also charges each variable, or whole term, for being the best on offer.
    n_found, n_offered = dfs, int(offered.sum())
    if specs[0].group_factors:
        terms = sample.terms
        n_found = np.array([len(set(terms[columns])) for columns in selected])
        n_offered = len(set(terms[offered]))
    ebic = bic + 2 * n_found * np.log(n_offered or 1)
    scores = {"n_selected": selected.sum(axis=1), "deviance": deviances, "bic": bic, "ebic": ebic}
    return Path(sample, grid, pd.DataFrame(scores | {"converged": converged}), coefs, data.units)


def _score(
    data: Standardised, spread: float, likelihood: Likelihood, series: Sequence[RegressionSpec]
) -> list[tuple[Vector, int, float, bool]]:
    along, scores = Continuation(), []
    # Neighbours on a path mostly select the same columns.
    degrees_of_freedom = cache(partial(_degrees_of_freedom, data))
    for fit in (spec.fit_to(data, along) for spec in series):
        # Where the loss is flat, a level of a kept factor can have a slope of exactly 0.
        kept = fit.spec.with_their_terms(data.sample, fit.coef[1:] != 0)
        df = degrees_of_freedom(tuple(np.flatnonzero(kept & data.sample.penalised)))
        noise = likelihood.fit(fit.resid / spread, df)
        scores.append((fit.coef, df, noise.deviance, fit.converged))
    return scores


def _degrees_of_freedom(data: Standardised, chosen: tuple[int, ...]) -> int:
    """The slopes of these and the unpenalised columns. A full factor has one fewer than columns."""
    sample = data.sample
    if sample.design.features.only_single_numbers:
        return sample.n_free - 1 + len(chosen)
    columns = sample.free.copy()
    columns[list(chosen)] = True
    return rank(data.X[:, np.append(True, columns)]) - 1
