"""The options of an average over sets of variables, and the fit that they make of a sample."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from sparsesvr import _checks
from sparsesvr._arrays import Indices, Mask, Matrix, Vector
from sparsesvr._fitting.regression.standardised import Standardised, Units
from sparsesvr._fitting.sample import Sample
from sparsesvr._fitting.spec import LEVERAGE, Spec
from sparsesvr._predictor.average import AveragePredictor
from sparsesvr._solvers.averaging import posterior
from sparsesvr._solvers.averaging.cancelling import Widened, widen
from sparsesvr._solvers.averaging.posterior import Effort, Map, Posterior
from sparsesvr._solvers.averaging.problem import ALWAYS, NEVER, Problem
from sparsesvr._solvers.averaging.spread import CONSTANT, Spread, varying_spread
from sparsesvr._solvers.collinearity import spanned

# At this standard error, two seeds agree on every inclusion probability within about 0.05.
_UNTIL_PRECISE = Effort(n_chains=4, block=250, n_rounds=40, error=0.012)
# Draws are rounded to this share of the uncertainty in the fit at the columns' means.
_RESOLUTION = 1e-3
# The errors' spread is judged from a tenth of the draws, up to so many or so many residuals.
_DRAWS, _RESIDUALS = 100, 100_000
# A value recurs if it is in so many distinct rows. With fewer responses, widths are rounding.
_RECURRING, _FEWEST_RESPONSES = 1.5, 10


@dataclass(frozen=True, kw_only=True, eq=False)
class AverageSpec(Spec):
    """Whether the errors may have heavy tails. The other fields are keywords of ``average``."""

    robust: bool
    seed: int = 0
    n_draws: int | None = None
    n_chains: int = 4
    group_factors: bool = False
    variables: Sequence[str] | None = None
    leverage: str = "none"

    def __post_init__(self) -> None:
        self._check(partial(_checks.whole, minimum=0), "seed")
        _checks.choice("leverage", self.leverage, LEVERAGE)
        self._check(_checks.whole, "n_chains")
        self._check(_checks.flag, "group_factors")
        if self.n_draws is not None:
            self._check(partial(_checks.whole, minimum=4), "n_draws")
        if self.variables is not None:
            self._check(_checks.names, "variables")

    @property
    def options(self) -> dict[str, Any]:
        """The keywords of ``average``; the errors come with the model."""
        return {name: value for name, value in super().options.items() if name != "robust"}

    @property
    def title(self) -> str:
        """The method's name."""
        return "Robust model average" if self.robust else "Model average"

    def fit(
        self,
        sample: Sample,
        *,
        effort: Effort | None = None,
        run: Map = map,
        progress: Callable[[range], Iterable[int]] = iter,
    ) -> "AverageFit":
        """Fit, without warning of anything. The keywords are the sampler's."""
        data, groups = self._prepare(sample)

        def draw(X: Matrix, groups: Indices) -> Posterior:
            problem = Problem.of(X, data.y, data.weights, groups, robust=self.robust)
            planned = effort.within_reach(problem) if effort else self._effort(problem)
            return posterior.sample(problem, planned, self.seed, run=run, progress=progress)

        widened = widen(draw, data.X, groups, np.append(0, 1 + sample.terms))
        return AverageFit(self, sample, data.units, widened)

    def _effort(self, problem: Problem) -> Effort:
        if self.n_draws is None:
            return _UNTIL_PRECISE._replace(n_chains=self.n_chains).within_reach(problem)
        return Effort.exactly(self.n_chains, self.n_draws)

    def _prepare(self, sample: Sample) -> tuple[Standardised, Indices]:
        """The columns, all standardised since they share one prior, and the group of each."""
        sample = replace(sample, scaled=np.ones_like(sample.scaled))
        data = Standardised.of(sample, "mad")
        groups = sample.terms if self.group_factors else np.arange(len(sample.scaled))
        groups[~sample.penalised] = ALWAYS
        groups = np.append(ALWAYS, np.where(sample.offered(self.variables), groups, NEVER))
        groups[_redundant(data.X, groups, np.append(-1, sample.terms))] = NEVER
        return data, groups


@dataclass(frozen=True, eq=False)
class AverageFit:
    """What a spec made of a sample, on the solvers' scale."""

    spec: AverageSpec
    sample: Sample
    units: Units
    widened: Widened

    @property
    def posterior(self) -> Posterior:
        """What the draws say of the sample's own columns."""
        return self.widened.posterior

    @cached_property
    def predictor(self) -> AveragePredictor:
        """The mean and the draws in the data's units."""
        found, units = self.posterior, self.units
        level = found.draws[:, [0]].toarray()[:, 0] - found.mean[0]
        step = _RESOLUTION * (np.median(np.abs(level)) or 1.0)
        slopes = found.draws[:, 1:] / step
        slopes.data = slopes.data.round()
        spread, noise = self._varying_spread() or (CONSTANT, found.noise * units.y_unit)
        return AveragePredictor(
            self.sample.design.features,
            coef=units.to_data(found.mean),
            inclusion=found.inclusion[1:],
            always=self._sampled & ~self.sample.penalised,
            center=units.columns.center,
            factor=self._sampled * units.columns.factor,
            step=step * units.y_unit,
            level=np.round(level / step),
            slopes=slopes,
            noise=np.round(noise / (step * units.y_unit)),
            spread=spread,
        )

    @property
    def converged(self) -> bool:
        """Whether the chains agree."""
        return self.posterior.converged

    @property
    def noise_scale(self) -> float:
        """The median draw of the errors' scale, in the response's units."""
        return float(np.median(self.posterior.sigma)) * self.units.y_unit

    @property
    def redundant(self) -> Mask:
        """The columns that were offered but left out, since others hold all that they do."""
        return self.sample.offered(self.spec.variables) & ~self._sampled

    @cached_property
    def _sampled(self) -> Mask:
        return np.isin(np.arange(1, len(self.posterior.mean)), self.posterior.problem.source)

    def _varying_spread(self) -> tuple[Spread, Vector] | None:
        """None under normal errors too, whose intervals are to be those of least squares."""
        found, sample, used = self.posterior, self.sample, self.sample.weights > 0
        if found.nearly_exact or not self.spec.robust:
            return None
        n_draws = len(found.noise)
        wanted = min(1 + n_draws // 10, _DRAWS, 1 + _RESIDUALS // sample.nobs)
        some = found.draws[:: 1 + n_draws // wanted].toarray()
        coef = np.array([self.units.to_data(draw) for draw in some])
        fits = coef[:, :1] + coef[:, 1:] @ sample.design.X.T
        levels = (found.noise.argsort().argsort() + 0.5) / n_draws
        weights = sample.weights_used * _independent_share(sample, found.problem.counts)
        return varying_spread(sample.y_used, weights, fits[:, used], levels)


def _independent_share(sample: Sample, counts: Vector) -> float:
    """How much of the weight is evidence of the spread, given the distinct rows' ``counts``.

    Copies of a row say no more than the row does. But where predictors recur among the distinct
    rows and responses are discrete, as with counts by group, the common rows are a coincidence,
    and the rarer ones show how often a row is copied.
    """
    if counts.max() <= 1:
        return 1.0
    few, responses = len(counts) / _RECURRING, sample.distinct_responses
    if len(responses) >= _FEWEST_RESPONSES and sample.row_hashes.nunique() <= few:
        # Groups that lie apart share no response, but most are one step from the next.
        steps = np.diff(responses)
        if len(responses) <= few or np.median(steps) < 1.5 * steps.min():
            return float(min(1 / np.quantile(counts, 0.25), 1))
    return float(min(counts.sum() / counts.dot(counts), 1))


def _redundant(X: Matrix, groups: Indices, terms: Indices) -> Mask:
    """Optional columns that could only take credit from others.

    Those that the unpenalised columns span, and the first of a two-level factor's pair, unless
    the two come and go together.
    """
    optional, found = groups >= 0, np.zeros(len(groups), dtype=bool)
    if np.count_nonzero(groups == ALWAYS) > 1:
        found = optional & spanned(X, by=groups == ALWAYS)
    for term in np.flatnonzero(np.bincount(terms[optional]) == 2):
        first, second = np.flatnonzero(optional & (terms == term))
        if groups[first] != groups[second]:
            found[first] |= np.allclose(X[:, first], -X[:, second], rtol=1e-9, atol=0)
    return found
