"""Choosing variables by a search over sets of them, and how often that choice repeats."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from sparsesvr._arrays import Mask, Vector
from sparsesvr._fitting.regression.spec import RegressionSpec
from sparsesvr._fitting.regression.standardised import Standardised
from sparsesvr._fitting.sample import Sample
from sparsesvr._solvers.medians import robust_spread
from sparsesvr._solvers.selection.likelihood import Likelihood
from sparsesvr._solvers.selection.search import ALWAYS, NEVER, Found, SubsetSearch
from sparsesvr._tuning import criteria, parallel
from sparsesvr._tuning.grids import saturation

# The options that steer the search.
STEERING = ("group_factors", "variables")


def best_subset(
    sample: Sample, spec: RegressionSpec, of_refit: Mapping[str, Any]
) -> tuple[RegressionSpec, str]:
    """The spec that refits the best set of variables, and an account of how it was found."""
    data, loss = Standardised.of(sample, "mad"), type(spec.loss)
    found = _search(spec, data)
    fit = found.fit
    # The ridge is to be no more than a prior as wide as the largest slope, or as the response.
    noise = max(robust_spread(fit.resid(data.X, data.y), data.weights), 1e-6)
    suited = loss.for_noise(noise, prior_variance=max(1.0, *fit.coef**2))
    options = {name: float(f"{value:.2g}") for name, value in suited.items()}
    refit = RegressionSpec.of(
        loss,
        **options | {"response_scale": "mad", **of_refit},
        penalty="none",
        variables=[sample.design.features.names[j - 1] for j in fit.columns[1:]],
    )
    return refit, (
        f"the best of {found.n_sets:,} sets of variables, tried by adding, dropping and swapping, "
        f"by a modified BIC under {fit.noise}; then refitted"
    )


def frequencies(
    sample: Sample, spec: RegressionSpec, search: bool, subsets: list[Mask], n_jobs: object
) -> tuple[Vector, Mask]:
    """The share of the subsets of rows that select each variable, and which fits converged."""
    runs = parallel.run(partial(_selected, sample, spec, search), subsets, n_jobs, "Resamples")
    selected, converged = zip(*runs, strict=True)
    return np.mean(selected, axis=0), np.array(converged)


def _selected(sample: Sample, spec: RegressionSpec, search: bool, rows: Mask) -> tuple[Mask, bool]:
    if search:
        data = Standardised.of(sample.without(~rows), "mad")
        return np.isin(np.arange(1, data.X.shape[1]), _search(spec, data).fit.columns), True
    fit = spec.fit(sample.without(~rows))
    return fit.predictor.needed, fit.converged


def _search(spec: RegressionSpec, data: Standardised) -> Found:
    allowed = spec.allowed(data)
    optional = allowed & data.penalised
    groups = np.where(allowed, ALWAYS, NEVER)
    groups[optional] = np.unique(spec.groups(data)[optional], return_inverse=True)[1]
    likelihood = Likelihood.of(data.y, data.weights, robust=spec.loss.robust)
    charge = partial(criteria.search_charge, n=likelihood.n, p=groups.max() + 1)
    room = max(saturation(data.sample) - int(np.sum(groups[1:] == ALWAYS)), 0)
    with parallel.one_blas_thread():
        return SubsetSearch(data.X, data.y, likelihood, groups, charge, room).run()
