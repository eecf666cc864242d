"""Markov chains: where they start, and how they advance by a block of sweeps."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from sparsesvr._arrays import Indices, Mask, Vector
from sparsesvr._solvers.averaging import sweep
from sparsesvr._solvers.averaging.cholesky import Factor, Rows
from sparsesvr._solvers.averaging.errors import COMPARED_AT
from sparsesvr._solvers.averaging.problem import Problem
from sparsesvr._solvers.averaging.screening import confined_effects, screen
from sparsesvr._solvers.averaging.weights import settle_errors
from sparsesvr._solvers.dense import row_products
from sparsesvr._solvers.foreign import addresses_of

# Each start's most columns, as a share of the rows, and the shrinkage that picks them.
_STARTS = [(0.3, 1.0), (0.15, 1.5), (0.0, 1.0), (0.05, 1.0)]
# Roughly the arithmetic in one compiled call, during which Ctrl-C must wait.
_WORK_A_CALL = 1e9
_ROWS_FOR_A_START = 20_000


class Block(NamedTuple):
    """Consecutive sweeps: some draws, and the means of the inclusions and of the coefficients."""

    coef: sparse.csr_array
    sigma: Vector
    kind: Indices
    inclusion: Vector
    mean: Vector


@dataclass(frozen=True, eq=False)
class Chain:
    """All that the next sweep depends on, so that any worker can take it up."""

    included: Mask
    signs: Vector
    resid: Vector
    state: sweep.State
    rng: np.random.Generator


class Sampler:
    """Runs chains on one problem."""

    def __init__(self, problem: Problem) -> None:
        self._problem, self._swaps = problem, problem.swaps()
        m, n = problem.columns.shape
        # A Gram matrix repays its cost if it is small or serves many sweeps.
        tall = m <= 50 or n >= 5 * m if problem.prior.robust else m <= max(n, 1000)
        self._gram = np.empty((m, m) if tall else (0, 0))
        # Under heavy tails the sweeps form it themselves, from each draw of the rows' weights.
        if tall and not problem.prior.robust:
            self._gram = row_products(problem.columns, problem.counts)
        # The rows' weights are dear to draw when rows are many, and then serve several sweeps.
        self._sweeps_a_weighting = min(max(n // 250, 1), 20) if tall and problem.prior.robust else 1

    def start(self, n_chains: int, seed: int) -> Iterator[Chain]:
        """Chains at adaptive ridge fits of several sizes, and at the empty model."""
        problem, prior = self._problem, self._problem.prior
        n_optional, room = prior.bounds[-1] - prior.bounds[0], problem.capacity - prior.bounds[0]
        widths, fits = np.diff(prior.bounds), {}
        for index, rng in enumerate(np.random.default_rng(seed).spawn(n_chains)):
            share, shrinkage = _STARTS[index % len(_STARTS)]
            n_keep = min(int(share * problem.counts.sum()), room)
            # Many rows get few draws of their weights, which must therefore start near a good fit.
            plan = (n_keep, shrinkage) if self._sweeps_a_weighting < 10 else (n_optional, 1.0)
            if plan not in fits:
                fits[plan] = self._first_fit(*plan)
            coef, resid, confined = fits[plan]
            n_keep, sizes = min(n_keep + widths[confined].sum(), room), self._squares(coef)
            ranked = np.argsort(-sizes, kind="stable")
            included = np.zeros(len(sizes), dtype=bool)
            included[ranked] = (widths[ranked].cumsum() <= n_keep) & (sizes[ranked] > 0)
            slab = (prior.slab_scale + sizes.sum()) / (prior.slab_df + included.sum())
            variance, kind = self._fit_errors(resid, rng)
            state = sweep.State(variance, float(slab), 0.0, kind)
            yield Chain(included, np.sign(coef), resid, state, rng)

    def advance(self, chain: Chain, n_sweeps: int, thin: int) -> tuple[Chain, Block]:
        """The chain after so many more sweeps, and every ``thin``-th of their draws."""
        problem, stride = self._problem, self._sweeps_a_weighting
        (m, n), room = problem.columns.shape, problem.capacity
        scores = np.empty(len(self._gram) or n)
        rows = Rows(problem.columns, problem.counts.copy(), self._gram, np.empty(n), scores)
        factor = Factor(
            np.empty((room, room)), np.empty(room), np.empty(room, np.intp), np.empty(room)
        )
        included, signs, resid = chain.included.copy(), chain.signs.copy(), chain.resid.copy()
        state = chain.state
        coef, sigma = np.zeros((n_sweeps, m - 1)), np.empty(n_sweeps)
        kind = np.empty(n_sweeps, np.intp)
        inclusion, mean, done = np.zeros(len(included)), np.zeros(m - 1), 0
        while done < n_sweeps:
            work = stride * n * (m + (10 + np.count_nonzero(included)) ** 2)
            part = slice(done, done := done + stride * int(1 + _WORK_A_CALL / work))
            trace = sweep.Trace(coef[part], sigma[part], kind[part], inclusion, mean)
            last = sweep.run(
                rows,
                problem.counts,
                problem.counts.sum(),
                problem.n_idle,
                problem.prior,
                self._swaps,
                factor,
                included,
                signs,
                resid,
                state,
                trace,
                stride,
                addresses_of(chain.rng),
            )
            state = sweep.State(*last)
        block = Block(
            sparse.csr_array(coef[::thin]),
            sigma[::thin],
            kind[::thin],
            inclusion / n_sweeps,
            mean / n_sweeps,
        )
        return Chain(included, signs, resid, state, chain.rng), block

    def _first_fit(self, n_keep: int, shrinkage: float) -> tuple[Vector, Vector, Mask]:
        """A start's coefficients and residuals, and the groups that have a confined effect."""
        problem, prior = self._problem, self._problem.prior
        X, y, counts = problem.columns[:-1].T, problem.columns[-1], problem.counts
        optional = np.arange(X.shape[1]) >= prior.bounds[0]
        coef = screen(X, y, counts, optional, n_keep=n_keep, shrinkage=shrinkage)
        resid = y - X @ coef
        huge = confined_effects(X, resid, counts) if prior.robust else np.zeros(len(coef))
        return coef + huge, resid - X @ huge, self._squares(huge) > 0

    def _squares(self, coef: Vector) -> Vector:
        """Each group's sum of squared slopes."""
        return np.add.reduceat(np.append(coef**2, 0), self._problem.prior.bounds)[:-1]

    def _fit_errors(self, resid: Vector, rng: np.random.Generator) -> tuple[float, int]:
        """A variance and a distribution that suit these residuals."""
        prior, some = self._problem.prior, slice(None, None, 1 + len(resid) // _ROWS_FOR_A_START)
        resid, counts = resid[some].copy(), self._problem.counts[some].copy()
        kind, n = len(prior.errors) // 3, counts.sum()
        width = np.quantile(np.abs(resid), 2 * COMPARED_AT - 1) / prior.errors[kind, 3]
        variance = max(float(width), 1e-3) ** 2
        if not prior.robust:
            return variance, kind
        return settle_errors(
            resid, counts, n, prior.errors, prior.noise_scale, variance, kind, addresses_of(rng)
        )
