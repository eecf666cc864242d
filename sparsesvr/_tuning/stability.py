"""How often each variable is selected in random subsets of the rows."""

from dataclasses import replace
from functools import partial

import numpy as np

from sparsesvr import _checks
from sparsesvr._arrays import Mask, Vector
from sparsesvr._fitting.regression.spec import RegressionSpec
from sparsesvr._fitting.regression.standardised import Standardised
from sparsesvr._fitting.sample import Sample
from sparsesvr._solvers.averaging import posterior
from sparsesvr._solvers.averaging.screening import plain_fit
from sparsesvr._tuning import parallel
from sparsesvr._tuning.selection import averaging

_TO_RESAMPLE = posterior.Effort(n_chains=2, block=20, n_rounds=5)


def draw_subsets(weights: Vector, count: object, fraction: object, seed: object) -> list[Mask]:
    """Random subsets, without replacement, of the rows that have a weight."""
    rows, share = np.flatnonzero(weights), _checks.positive("fraction", fraction)
    if not 2 <= (size := round(share * len(rows))) < len(rows):
        raise ValueError(
            f"fraction={share:g} takes {size} of {len(rows)} rows; it must take at least 2 and "
            "leave some out."
        )
    rng = np.random.default_rng(_checks.whole("seed", seed, minimum=0))
    subsets = np.zeros((_checks.whole("n_resamples", count), len(weights)), dtype=bool)
    for subset in subsets:
        subset[rng.choice(rows, size, replace=False)] = True
    return list(subsets)


def frequencies(
    sample: Sample, spec: RegressionSpec, search: bool, subsets: list[Mask], n_jobs: object
) -> tuple[Vector, Mask]:
    """The share of the subsets of rows that select each variable, and which fits converged."""
    runs = parallel.run(partial(_selected, sample, spec, search), subsets, n_jobs, "Resamples")
    selected, converged = zip(*runs, strict=True)
    # A level goes with its factor, even where a subset has no row of it.
    kept = [spec.with_their_terms(sample, columns) for columns in selected]
    return np.mean(kept, axis=0), np.array(converged)


def residuals(sample: Sample, columns: Mask, *, robust: bool) -> Vector:
    """Those of a rough, unpenalised fit to some columns; 0 in a row that has no weight."""
    data = Standardised.of(replace(sample, scaled=np.ones_like(sample.scaled)), "mad")
    X, resid = data.X[:, np.append(True, columns)], np.zeros(len(sample.y))
    resid[sample.weights > 0] = data.y - X @ plain_fit(X, data.y, data.weights, robust=robust)
    return resid * data.units.y_unit


def _selected(sample: Sample, spec: RegressionSpec, search: bool, rows: Mask) -> tuple[Mask, bool]:
    if search:
        average = averaging(spec).fit(sample.without(~rows), effort=_TO_RESAMPLE)
        return average.widened.chosen[1:], True
    fit = spec.fit(sample.without(~rows))
    return fit.predictor.needed, fit.converged
