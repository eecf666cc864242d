"""Averaging over sets of variables, and choosing one of them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from sparsesvr._arrays import Mask, Matrix, Vector
from sparsesvr._exceptions import ConvergenceWarning, warn
from sparsesvr._fitting.regression.average import AverageFit, AverageSpec
from sparsesvr._fitting.regression.exact_fit import warn_of_exact_fit
from sparsesvr._fitting.regression.rounding import warn_of_rounding
from sparsesvr._fitting.regression.spec import RegressionSpec
from sparsesvr._fitting.regression.standardised import Standardised
from sparsesvr._fitting.sample import Sample
from sparsesvr._solvers.averaging import choice
from sparsesvr._solvers.averaging.posterior import Effort, Posterior
from sparsesvr._solvers.averaging.screening import plain_fit
from sparsesvr._solvers.medians import median, robust_spread
from sparsesvr._tuning import parallel

# The options that steer the choice.
STEERING = ("group_factors", "variables")

_TO_SELECT = Effort(n_chains=4, block=40, n_rounds=14, error=0.02, decide=True, overtime=66)
_MOST_NAMED = 30
# So many standard deviations hold nearly all the noise, and the ridge takes up any room beyond.
_WIDE_TUBE = 2.5


def average(sample: Sample, spec: AverageSpec, n_jobs: object) -> AverageFit:
    """Fit the average, with its chains on threads and a progress bar."""
    with parallel.threads(n_jobs) as run:
        return spec.fit(sample, run=run, progress=_progress)


def select(
    sample: Sample, spec: RegressionSpec, of_refit: Mapping[str, Any], n_jobs: object
) -> tuple[RegressionSpec, str, pd.DataFrame]:
    """The spec that refits the chosen variables, an account of the choice, and its scores."""
    loss, names = type(spec.loss), sample.design.features.names
    with parallel.threads(n_jobs) as run:
        fit = averaging(spec).fit(sample, effort=_TO_SELECT, run=run, progress=_progress)
        found = fit.posterior
        chosen, data = fit.widened.chosen, Standardised.of(sample, "mad")
        coef = _pilot(X := data.X[:, chosen], data.y, data.weights, robust=loss.robust)
    _warn_of_dispute(found, names)
    warn_of_rounding(fit)
    # The refit is checked too, but either can be exact in most rows where the other is not.
    if loss.robust and chosen[1:].any():
        warn_of_exact_fit(sample, fit.units, found.typical_draw)
    # The ridge is to be no more than a prior as wide as the largest slope, or as the response.
    noise = max(robust_spread(data.y - X @ coef, data.weights), 1e-6)
    prior_sd, per_unit = max(1.0, *np.abs(coef)), 1.0
    if "response_scale" in of_refit:
        per_unit = data.units.y_unit / Standardised.of(sample, spec.response_scale).units.y_unit
    # Rounded on the MAD's scale, so that another unit gives the same fit.
    suited, asked = (loss.for_noise(k * noise, k * prior_sd) for k in (1.0, per_unit))
    options = {name: float(f"{v:.2g}") * float(asked[name] / v) for name, v in suited.items()}
    refit = RegressionSpec.of(
        loss,
        **options | {"response_scale": "mad", **of_refit},
        penalty="none",
        variables=[names[j] for j in np.flatnonzero(chosen[1:]).tolist()],
    )
    if chosen[1:].any():
        mad = data.units.y_unit
        # The pilot passes through some rows, so among few it sees too little noise.
        _warn_of_wide_tube(refit.loss.tube / per_unit * mad, max(noise * mad, fit.noise_scale))
    table = {"variable": list(names), "inclusion": found.inclusion[1:], "selected": chosen[1:]}
    return refit, _account(fit, chosen, names), pd.DataFrame(table)


def averaging(spec: RegressionSpec) -> AverageSpec:
    """The average that chooses this spec's variables."""
    return AverageSpec(robust=spec.loss.robust, **{name: spec.options[name] for name in STEERING})


def _pilot(X: Matrix, y: Vector, weights: Vector, *, robust: bool) -> Vector:
    """A rough fit, to a response centred at its median, whose residuals show the noise."""
    if robust and y.any() and not median(sizes := np.abs(y), weights):
        # With most rows tied, absolute deviations would see no noise. Squares need outliers capped.
        cap = 5 * median(sizes[sizes > 0], weights[sizes > 0])
        y, robust = np.clip(y, -cap, cap), False
    return plain_fit(X, y, weights, robust=robust)


def _progress(rounds: range) -> Iterable[int]:
    return parallel.progress(rounds, len(rounds), "Sampling")


def _warn_of_dispute(found: Posterior, names: Sequence[str]) -> None:
    if count := int(found.disputed.sum()):
        name = names[int((found.error * found.disputed)[1:].argmax())]
        warn(
            f"The chains disagree on {name!r}{f' and {count - 1:,} more' * (count > 1)}, so other "
            "random numbers could choose differently. The summary names the close calls, and "
            f"average() with n_draws={found.advised_draws} weighs them with longer chains. If "
            "they are a factor's levels, weigh it whole with group_factors=True.",
            ConvergenceWarning,
        )


def _warn_of_wide_tube(tube: float, noise: float) -> None:
    if tube > _WIDE_TUBE * noise:
        warn(
            f"epsilon makes a tube of half-width {tube:.3g} in the response's units, where the "
            f"noise is about {noise:.3g}. Few rows then steer the fit, and the slopes can shrink "
            "until they fill the tube. Lower epsilon, or leave it out."
        )


def _account(fit: AverageFit, chosen: Mask, names: Sequence[str]) -> str:
    found = fit.posterior
    text = (
        f"the probable variables in an average over sets ({found.n_chains * found.n_draws:,} "
        f"draws, {found.errors}), refitted; the package's own method, with no AL0 iteration"
    )
    if held := [names[j] for j in np.flatnonzero(fit.widened.held[1:]).tolist()]:
        text += f". Chosen together, as their effect lies in a difference: {', '.join(held)}"
    close = np.flatnonzero(choice.close_calls(found, chosen))
    close = close[np.argsort(-found.inclusion[close], kind="stable")]
    calls = [f"{names[j - 1]} {found.inclusion[j]:.2f}" for j in close[:_MOST_NAMED].tolist()]
    calls += [f"and {len(close) - len(calls):,} more"] * (len(close) > len(calls))
    return text + (f". Close calls, with their probabilities: {', '.join(calls)}" if calls else "")
