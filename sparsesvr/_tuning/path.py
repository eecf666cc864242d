"""A regression's candidates, fitted to all the rows and scored by information criteria."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np
import pandas as pd

from sparsesvr import _checks
from sparsesvr._arrays import Matrix, Vector
from sparsesvr._fitting.regression.spec import RegressionSpec
from sparsesvr._fitting.regression.standardised import Standardised, Units
from sparsesvr._fitting.sample import Sample
from sparsesvr._solvers.likelihood import Likelihood
from sparsesvr._tuning import criteria, parallel
from sparsesvr._tuning.candidates import Candidates
from sparsesvr._tuning.grids import saturation

CRITERIA = ("bic", "ebic")
# Fits in one task start from each other. The number is fixed, so that n_jobs changes no result.
_IN_A_TASK = 10


@dataclass(frozen=True, eq=False)
class Path(Candidates):
    """Candidates with their coefficients, one row each, on the solvers' scale."""

    sample: Sample
    coefs: Matrix
    units: Units

    def position(self, criterion: str) -> int:
        """The best candidate; one with more variables than half the rows never is."""
        sizes = self.scores["n_selected"].to_numpy()
        eligible = sizes <= max(saturation(self.sample), sizes.min())
        return self.least(_checks.choice("criterion", criterion, CRITERIA), eligible)


def fit_path(sample: Sample, specs: Sequence[RegressionSpec], n_jobs: object) -> Path:
    """Fit and score every candidate."""
    data = Standardised.of(sample, specs[0].response_scale)
    spread = data.robust_spread
    likelihood = Likelihood.of(data.y / spread, data.weights, robust=specs[0].loss.robust)
    tasks = [specs[first : first + _IN_A_TASK] for first in range(0, len(specs), _IN_A_TASK)]
    runs = parallel.run(partial(_score, data, likelihood), tasks, n_jobs, "Path")
    coefs, deviances, converged = map(np.array, zip(*chain(*runs), strict=True))
    deviances += 2 * likelihood.n * np.log(spread * data.units.y_unit)
    sizes = np.count_nonzero(coefs[:, 1:], axis=1)
    n, p = likelihood.n, int(specs[0].allowed(data)[1:].sum())
    scores = {
        "n_selected": sizes,
        "deviance": deviances,
        "bic": [criteria.bic(d, k, n) for d, k in zip(deviances, sizes, strict=True)],
        "ebic": [criteria.ebic(d, k, n, p) for d, k in zip(deviances, sizes, strict=True)],
        "converged": converged,
    }
    return Path(specs, pd.DataFrame(scores), sample, coefs, data.units)


def _score(
    data: Standardised, likelihood: Likelihood, series: Sequence[RegressionSpec]
) -> list[tuple[Vector, float, bool]]:
    scores = []
    for coef, resid, loop, *_ in RegressionSpec.path(series, data):
        noise = likelihood.fit(resid / data.robust_spread, int(np.count_nonzero(coef[1:])))
        scores.append((coef, noise.deviance, loop.converged))
    return scores
