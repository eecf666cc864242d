"""Warnings about a fit that is not what the user is likely to have wanted."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from sparsesvr._arrays import Mask, take_columns
from sparsesvr._design import Rows
from sparsesvr._exceptions import ConvergenceWarning, EmptyModelWarning, warn
from sparsesvr._fitting.regression.average import AverageFit
from sparsesvr._fitting.regression.exact_fit import as_exact_fit, as_missing_code, warn_of_exact_fit
from sparsesvr._fitting.regression.rounding import warn_of_rounding
from sparsesvr._fitting.regression.spec import RegressionFit, RegressionSpec
from sparsesvr._fitting.regression.standardised import Standardised
from sparsesvr._fitting.sample import Sample
from sparsesvr._models.cautions import as_tied_majority
from sparsesvr._models.raw_response import has_only_factors, warn_of_raw_response
from sparsesvr._solvers.averaging.posterior import MOST_ERROR
from sparsesvr._solvers.collinearity import spanned
from sparsesvr._solvers.medians import median, quantiles

# Even Cauchy errors put only 6% of the responses so many robust standard deviations out.
_GROSS, _MANY_GROSS = 7, 0.15
_MOST_INSIDE = 0.9
# The share of residuals that is capped at each end, the z that is clear, and the slopes' ratio.
_CAPPED, _CLEAR, _TIMES = 0.05, 3, 4
# An interval that should miss this share of the rows is doubted if it clearly misses twice that.
_MISSED = 0.05
_ROWS_CHECKED = 1000


def warn_of_faults(fit: RegressionFit, *, tuned: bool) -> None:
    """Warn if the fit did not converge, lost a variable to its units, or is empty."""
    loop, backend = fit.loop, fit.backend.name
    if not loop.certified:
        remedy = (
            "Scale the data or lower the cost" if backend == "native" else "Use backend='native'"
        )
        warn(
            f"An inner fit by {backend} stopped with a relative duality gap of "
            f"{max(loop.gaps):.1e}, so the coefficients may be wrong. {remedy}.",
            ConvergenceWarning,
        )
    if not loop.settled:
        warn(
            f"The coefficients had not settled after max_iter={fit.spec.max_iter} iterations. "
            "Raise max_iter or tol.",
            ConvergenceWarning,
        )
    if why := _lost_to_units(fit):
        warn(why)
    elif tuned and (name := _lost_to_ties(fit)):
        warn(
            f"{name!r} was chosen, but its slope is 0 or nearly so: SVR follows the median, which "
            "ties in the response can hold still. SparseOLS follows the mean.",
            UserWarning if fit.coef[1:].any() else EmptyModelWarning,
        )
    elif not fit.coef[1:].any():
        warn(f"No variable was selected. {_why_empty(fit, tuned)}", EmptyModelWarning)
    elif tuned and _lost_to_tube(fit):
        warn(
            f"Nearly every row lies inside the tube, of half-width {fit.tube:.3g}, which hides any "
            "smaller effect. Lower epsilon, or let select() choose."
        )
    elif tuned and fit.spec.loss.robust:
        warn_of_exact_fit(fit.sample, fit.units, fit.coef)
    elif (spec := fit.spec).response_scale is None and has_only_factors(fit.sample):
        # An L0 penalty has no units, but a ridge has.
        has_ridge = spec.penalty != "al0" or spec.q == 2
        cost = spec.loss.options.get("cost", np.inf) if has_ridge else np.inf
        warn_of_raw_response(fit.sample, fit.resid, spec.loss.tube, cost)


def warn_of_units(sample: Sample, spec: RegressionSpec) -> None:
    """Warn before tuning if unscaled data will lose a variable even at this setting."""
    if not sample.scaled.any() and (why := _lost_to_units(replace(spec, max_iter=1).fit(sample))):
        warn(why)


def warn_of_shared_start(spec: RegressionSpec) -> None:
    """Slopes to start from set the first penalties, and so tell each resample what to select."""
    if not isinstance(spec.start, str) and "start" not in spec.unused:
        warn(
            "Every resample starts from the slopes in start. If those were fitted to these rows, "
            "the rows left out leak in, and noise looks like signal. Leave start out."
        )


def warn_of_unconverged(converged: ArrayLike) -> None:
    """Warn once if some of the many fits that tuning makes did not converge."""
    if failed := np.size(converged) - np.count_nonzero(converged):
        warn(
            f"{failed} of the {np.size(converged)} fits did not converge. Raise max_iter or tol.",
            ConvergenceWarning,
        )


def warn_of_doubts(fit: AverageFit) -> None:
    """Warn if an average's chains tell different stories, or it took many rows for outliers."""
    empty = not np.any(fit.sample.penalised & fit.predictor.in_use)
    if empty and fit.spec.robust and (why := _piled_up(fit.sample)):
        warn(f"No variable is probable. {why}", EmptyModelWarning)
    elif fit.spec.robust and (
        why := as_exact_fit(fit.sample, fit.units, fit.posterior.typical_draw) or _uncovered(fit)
    ):
        warn(why)
    warn_of_rounding(fit)
    if not fit.converged:
        warn(f"The chains disagree: {_disagreement(fit)}", ConvergenceWarning)


def _uncovered(fit: AverageFit) -> str | None:
    """Word of outliers that are more, or further out, than the errors' distribution allows."""
    sample, predictor = fit.sample, fit.predictor
    tails = np.array([_MISSED / 2, 1 - _MISSED / 2])
    # An interval from so few draws is too narrow whatever the data.
    if len(predictor.noise) < 2 / _MISSED:
        return None
    some = np.random.default_rng(0).permutation(np.flatnonzero(sample.weights))[:_ROWS_CHECKED]
    X, y = take_columns(sample.design.X[some], predictor.needed), sample.y[some]
    lower, upper = predictor.prediction_quantiles(Rows.of(X), tails, noisy=True).T
    shares = sample.weights[some] / sample.weights[some].sum()
    missed = shares @ ((y < lower) | (y > upper))
    standard_error = float(np.sqrt(_MISSED * (shares @ shares)))
    if missed <= _MISSED + max(_MISSED, _CLEAR * standard_error):
        return None
    return (
        f"{missed:.0%} of the responses are outliers that lie beyond a {1 - _MISSED:.0%} "
        "prediction interval. If new rows can be as far out, those intervals cover too few: "
        "transform the response, or find what sets these rows apart."
    )


def _disagreement(fit: AverageFit) -> str:
    """Its worst sign, and what to do about it."""
    posterior, features = fit.posterior, fit.predictor.features
    cause = f"the estimates' largest R-hat is {posterior.rhat:.2f}"
    remedy = (
        f"Try n_draws={posterior.advised_draws}. If that does not help, several quite different "
        "models fit: merge near-duplicate columns and rare levels, weigh factors whole with "
        "group_factors=True, and look for outlying rows."
    )
    if (error := posterior.error.max()) > MOST_ERROR:
        worst = int(posterior.error[1:].argmax())
        name, term = features.names[worst], features.terms[worst]
        cause = f"the inclusion probability of {name!r} has a standard error of {error:.3f}"
        if not fit.spec.group_factors and list(features.terms).count(term) > 2:
            remedy = (
                f"Several sets of the columns of {term!r} may fit alike. Weigh them as one with "
                f"group_factors=True, or try n_draws={posterior.advised_draws}."
            )
    return f"{cause}. {remedy}"


def _lost_to_units(fit: RegressionFit) -> str | None:
    """Word of a variable that collapsed at its first fit although it mattered to that fit."""
    sample, units, first = fit.sample, fit.units, np.abs(fit.loop.iterates[0, 1:])
    collapsed = (fit.coef[1:] == 0) & (first > 0) & (first <= fit.spec.delta)
    if not (suspects := np.flatnonzero(collapsed)).size:
        return None
    used = sample.weights > 0
    deviations = sample.design.X[:, suspects][used] - units.columns.center[suspects]
    effects = (first * units.columns.factor)[suspects] * np.abs(deviations).mean(axis=0)
    if effects.max() * units.y_unit <= 0.01 * np.abs(sample.y_used - units.y_center).mean():
        return None
    return (
        f"{sample.design.features.names[suspects[effects.argmax()]]!r} was dropped only because "
        f"its coefficient is below delta={fit.spec.delta:g} in these units. Use scale=True, "
        "or rescale it."
    )


def _lost_to_ties(fit: RegressionFit) -> str | None:
    """A variable to which a plain fit gives little slope, because the response has few values."""
    sample, spec = fit.sample, fit.spec
    if spec.penalty != "none" or not spec.loss.robust:
        return None
    if 2 * len(sample.distinct_responses) > sample.nobs:
        return None
    if not (lost := _unspanned(fit)).any() and not as_exact_fit(sample, fit.units, fit.coef):
        lost = _moves_only_the_mean(fit)
    return sample.design.features.names[int(lost.argmax())] if lost.any() else None


def _moves_only_the_mean(fit: RegressionFit) -> Mask:
    """The columns on which the capped residuals clearly have many times the fit's slope."""
    sample, kept = fit.sample, fit.predictor.needed
    weights, used = sample.weights_used, sample.weights > 0
    resid = fit.resid.clip(*quantiles(fit.resid, weights, np.array([_CAPPED, 1 - _CAPPED])))
    X = sample.design.X[:, kept][used] - fit.units.columns.center[kept]
    X *= fit.units.columns.factor[kept]
    resid -= np.average(resid, weights=weights)
    scores, squares, found = np.abs((weights * resid) @ X), X**2, np.zeros_like(kept)
    clear = scores > _CLEAR * np.sqrt((weights * resid**2) @ squares)
    found[kept] = clear & (scores > _TIMES * np.abs(fit.coef[1:][kept]) * (weights @ squares))
    return found


def _lost_to_tube(fit: RegressionFit) -> bool:
    """Whether variables were dropped under a tube that is far wider than the noise."""
    if fit.spec.penalty == "none" or not _dropped(fit).any():
        return False
    inside = np.abs(fit.resid) < (1 - 1e-6) * fit.spec.loss.tube
    return bool(np.average(inside, weights=fit.sample.weights_used) > _MOST_INSIDE)


def _dropped(fit: RegressionFit) -> Mask:
    """The columns that were offered and got no slope."""
    return fit.sample.offered(fit.spec.variables) & ~fit.predictor.needed


def _unspanned(fit: RegressionFit) -> Mask:
    """The dropped columns that the rest do not stand in for, as they do for a middle level."""
    if (dropped := _dropped(fit)).any():
        data = Standardised.of(fit.sample, None)
        dropped &= ~spanned(data.X, np.append(True, fit.predictor.needed))[1:]
    return dropped


def _piled_up(sample: Sample) -> str | None:
    """Responses at a floor, but not exactly, pass for clean rows and the others for outliers."""
    center, spread = median(sample.y, sample.weights), sample.y_spread
    gross = np.abs(sample.y - center) > _GROSS * spread
    if (share := np.average(gross, weights=sample.weights)) < _MANY_GROSS:
        return None
    skewed = " If the response is skewed, take its logarithm." if sample.y.min() > 0 else ""
    return as_missing_code(sample, gross) or (
        f"Most responses are near {center:.3g}, so the other {share:.0%} count as outliers. If "
        "they hold the signal, as above a detection limit, use SparseOLS, or tie the rest exactly."
        + skewed
    )


def _why_none_chosen(fit: RegressionFit) -> str:
    """Only select(), whose refit has no penalty, weighs the evidence. A grid can miss effects."""
    sample, robust, on_grid = fit.sample, fit.spec.loss.robust, fit.spec.penalty != "none"
    remedy = "Use select() at its default penalty, or SparseOLS."
    if robust and on_grid and (why := as_tied_majority(sample, remedy)):
        return why
    if robust and (why := _piled_up(sample)):
        return why
    if on_grid:
        return "The grid has no clearly better fit; average() gives each variable's probability."
    return "The evidence for each is too weak; average() gives their probabilities."


def _why_empty(fit: RegressionFit, tuned: bool) -> str:
    if fit.units.columns.constant.all():
        return "Every predictor is constant."
    loss = fit.spec.loss
    if np.ptp(fit.sample.y_used) <= 2 * fit.tube:
        return (
            f"Every row lies inside the tube, of half-width {fit.tube:.3g} in the response's "
            "units. Lower epsilon."
        )
    if tuned:
        return _why_none_chosen(fit)
    if fit.sample.y_spread < fit.tube:
        return (
            "Most rows lie inside the tube, as when outliers inflate the response's standard "
            "deviation: use response_scale='mad', lower epsilon, or let select() choose."
        )
    return f"{'Raise' if loss.denser > 1 else 'Lower'} {loss.parameter}, or let select() choose."
