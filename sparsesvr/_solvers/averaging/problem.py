"""The data on the scale that the prior is stated on, the prior, and which groups may swap."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.special import betaln, logsumexp, ndtri

from sparsesvr._arrays import SQUARABLE, Indices, Mask, Matrix, Vector, blocks
from sparsesvr._solvers.averaging.errors import NORMAL, as_table, robust_errors
from sparsesvr._solvers.averaging.screening import plain_fit
from sparsesvr._solvers.collinearity import idle_directions, rank
from sparsesvr._solvers.medians import median, quantiles

# In place of a group's number, for a column that is not up for selection.
ALWAYS, NEVER = -1, -2

# The table of correlations is square, so on wider data it covers the columns most related to y.
_MOST_COMPARED = 1500
_IDENTICAL = 1 - 1e-12
# In median absolute deviations: no fit to the other rows passes through a response so far out.
_FAR = 10
# Of the test that some column foretells which rows are tied.
_LEVEL = 0.01


class Prior(NamedTuple):
    """The prior, for a response of unit spread.

    Attributes
    ----------
    bounds : ndarray of int
        Group g is the columns from ``bounds[g]`` to ``bounds[g + 1]``. Earlier ones are always in.
    odds : ndarray
        That a group is in, given that 0, 1, 2, ... of the others are.
    slab_scale, slab_df : float
        A typical slope that is in is normal about mu or -mu. Its variance, tau squared, is
        ``slab_scale`` over a chi-squared on ``slab_df``.
    wide_share, wide_variance : float
        This share of the slopes that are in are instead normal about 0, with so many times that.
    typical_variance : float
        Mu, the typical size of a slope, is normal about 0 with this variance.
    noise_scale : float
        Sigma is half-Cauchy with this scale.
    robust : bool
        Whether the errors may have heavy tails.
    errors : ndarray
        A row for each of their equally likely distributions.
    """

    bounds: Indices
    odds: Vector
    slab_scale: float
    slab_df: float
    wide_share: float
    wide_variance: float
    typical_variance: float
    noise_scale: float
    robust: bool
    errors: Matrix

    @classmethod
    def of(cls, bounds: Indices, *, robust: bool, tied: float) -> Self:
        """The prior for these groups, where a share of the responses are ``tied`` at one value."""
        return cls(
            bounds,
            odds=_odds(len(bounds) - 1),
            slab_scale=0.01,
            slab_df=2.0,
            wide_share=0.25,
            wide_variance=16.0,
            # Few columns can each explain much of the response.
            typical_variance=max(0.05, 1 / max(bounds[-1] - bounds[0], 1)),
            noise_scale=0.5,
            robust=robust,
            errors=as_table(robust_errors(tied) if robust else (NORMAL,)),
        )


@dataclass(frozen=True, eq=False)
class Problem:
    """A regression whose sets of variables are to be averaged over.

    Rows and groups are sorted, copied rows merged, and columns signed, by the data alone. So
    neither their order, nor their units, nor weights in place of copies change what a chain draws.

    Attributes
    ----------
    columns : ndarray of shape (m + 1, n)
        The m usable columns, in the order of ``prior.bounds``, then the response.
    counts : ndarray of shape (n,)
        How many rows each row counts as.
    prior : Prior
    source, signs : ndarray of shape (m,)
        Each usable column's place among the ``n_given`` that were given, and its factor.
    spread : float
        What the response was divided by.
    n_free : int
        The rank of the columns that are always in.
    """

    columns: Matrix
    counts: Vector
    prior: Prior
    source: Indices
    signs: Vector
    n_given: int
    spread: float
    n_free: int

    @classmethod
    def of(cls, X: Matrix, y: Vector, counts: Vector, groups: Indices, *, robust: bool) -> Self:
        """Arrange the data.

        Parameters
        ----------
        X : ndarray of shape (n, p)
            A column of ones, then standardised columns.
        y, counts : ndarray of shape (n,)
            The response, with its median near 0, and positive weights.
        groups : ndarray of shape (p,)
            ALWAYS, NEVER, or a number shared by the columns that come and go together.
        robust : bool
            Whether the errors may have heavy tails.
        """
        spread, n = _spread(y, counts, robust), counts.sum()
        # Rounded, so that identical columns tie.
        related = np.round((counts / n * np.clip(y / spread, -2, 2)) @ X, 10)
        related[0] = np.inf
        strongest = np.zeros(groups.max() - NEVER + 1)
        np.maximum.at(strongest, groups - NEVER, np.where(groups < 0, np.inf, np.abs(related)))
        source = np.lexsort((-np.abs(related), groups, -strongest[groups - NEVER]))
        source = source[groups[source] != NEVER]
        bounds = np.append(np.flatnonzero(np.diff(groups[source])) + 1, len(source))
        n_free = 1
        if bounds[0] > 1:
            # The prior is about what the variables that are always in leave to be explained.
            always = X[:, source[: bounds[0]]]
            resid = y - always @ plain_fit(always, y / spread, counts, robust=robust) * spread
            n_free = rank(always)
            # Their residuals understate it more and more as they use up the rows.
            least = spread * np.clip((n_free / n) ** 2, 0.01, 1)
            spread = max(_spread(resid, counts, robust), float(least))

        prior = Prior.of(bounds, robust=robust, tied=_tied_share(X, y, counts))
        rows, counts = _distinct_rows(X, y, counts, X[:, 1:] @ related[1:])
        signs = np.where(related[source] < 0, -1.0, 1.0)
        columns = np.empty((len(source) + 1, len(rows)))
        for part in blocks(len(source), len(rows)):
            columns[:-1][part] = X[:, source[part]].T[:, rows] * signs[part, None]
        columns[-1] = np.clip(y[rows] / spread, -SQUARABLE, SQUARABLE)
        # With less weight than there are flat priors, the posterior would not be proper.
        counts = counts * max(n_free / n, 1.0)
        return cls(columns, counts, prior, source, signs, len(groups), spread, n_free)

    @property
    def n_groups(self) -> int:
        """The number of groups that may be in or out."""
        return len(self.prior.bounds) - 1

    @property
    def n_idle(self) -> int:
        """How many of the columns that are always in add nothing to the others."""
        return int(self.prior.bounds[0]) - self.n_free

    @property
    def capacity(self) -> int:
        """The most columns in a model: the prior allows one for each row, and the idle ones."""
        n_rows = min(len(self.counts), round(self.counts.sum()))
        return min(len(self.source), max(n_rows, self.n_free) + self.n_idle)

    def members(self, group: int) -> Indices:
        """The places of a group's columns among those that were given."""
        return self.source[self.prior.bounds[group] : self.prior.bounds[group + 1]]

    def shortest(self, coef: sparse.csr_array) -> sparse.csr_array:
        """Rows of coefficients, with the least that fit for any columns that are in together.

        If those are collinear, as a factor's are, a draw is otherwise as wide as its prior.
        """
        return coef - coef @ self._idle @ self._idle.T

    @cached_property
    def _idle(self) -> sparse.csr_array:
        m = len(self.source)
        parts = [
            sparse.eye_array(m, end - first, k=-first)
            @ sparse.csr_array(idle_directions(self.columns[first:end].T))
            for first, end in pairwise([0, *self.prior.bounds.tolist()])
            if end - first > 1
        ]
        return sparse.hstack([sparse.csr_array((m, 0)), *parts], format="csr")

    def in_given_units(self, coef: sparse.csr_array) -> sparse.csr_array:
        """Rows of coefficients of ``columns`` as coefficients of the X and y that were given."""
        m = len(self.source)
        places = (np.arange(m), self.source)
        return coef @ sparse.csr_array((self.spread * self.signs, places), (m, self.n_given))

    @cached_property
    def correlations(self) -> Matrix:
        """For each pair of leading groups, the largest absolute correlation of their columns."""
        bounds = self.prior.bounds[: 1 + np.count_nonzero(self.prior.bounds[1:] <= _MOST_COMPARED)]
        weighted = self.columns[bounds[0] : bounds[-1]] * np.sqrt(self.counts)
        weighted /= np.sqrt(np.einsum("ij,ij->i", weighted, weighted))[:, None]
        sizes, firsts = np.abs(weighted @ weighted.T), bounds[:-1] - bounds[0]
        if len(sizes) > len(firsts):
            return np.maximum.reduceat(np.maximum.reduceat(sizes, firsts), firsts, axis=1)
        return sizes

    def duplicates(self, correlation: float = _IDENTICAL) -> list[Indices]:
        """Sets of optional columns that are the same but for their units, or are so correlated."""
        single = np.flatnonzero(np.diff(self.prior.bounds)[: len(self.correlations)] == 1)
        same = self.correlations[np.ix_(single, single)] > correlation
        columns = self.source[self.prior.bounds[single]]
        return [columns[row] for j, row in enumerate(same) if row.argmax() == j and row.sum() > 1]

    def swaps(self) -> Matrix:
        """Running sums of the symmetric chances to offer one group's place to another."""
        chances = np.square(np.square(self.correlations))
        np.fill_diagonal(chances, 0)
        totals = np.maximum(chances.sum(axis=1), 0.5)
        return (chances / np.maximum.outer(totals, totals)).cumsum(axis=1)


def _distinct_rows(X: Matrix, y: Vector, counts: Vector, key: Vector) -> tuple[Indices, Vector]:
    """One of each set of copies, in order of the response and then of a key, and their counts."""
    rows = np.lexsort((key, y))
    ties = np.flatnonzero((np.diff(y[rows]) == 0) & (np.diff(key[rows]) < 1e-9))
    copies = 1 + ties[(X[rows[ties]] == X[rows[ties + 1]]).all(axis=1)]
    firsts = np.delete(np.arange(len(rows)), copies)
    return rows[firsts], np.add.reduceat(counts[rows], firsts)


def _tied_share(X: Matrix, y: Vector, counts: Vector) -> float:
    """The share at the commonest response, unless that looks like a code for missing."""
    values, places = np.unique(y, return_inverse=True)
    totals, n = np.bincount(places, counts), counts.sum()
    mode = totals.argmax()
    if (
        1 < totals[mode] < n / 3
        and abs(values[mode]) > _FAR * median(np.abs(y), counts)
        and not _foretold(X, places == mode, counts)
    ):
        totals[mode] = 0
    return float(max(totals.max() - 1, 0) / n)


def _foretold(X: Matrix, rows: Mask, counts: Vector) -> bool:
    """Whether one of the centred columns tells these rows from the rest, by Bonferroni's bound."""
    share = np.average(rows, weights=counts)
    variances = share * (1 - share) * np.einsum("i,ij,ij->j", counts, X, X)
    scores = (counts * (rows - share)) @ X
    return bool(np.any(scores**2 > ndtri(_LEVEL / 2 / X.shape[1]) ** 2 * variances))


def _odds(p: int) -> Vector:
    """Of p groups none are in, or few, or if the list is short perhaps most."""
    k, c = np.arange(p + 1), max(math.sqrt(p), min(p / 2, 12), 1)
    # The log of the chance of one set of k groups, if their share is 0, Beta(1, c) or Beta(2, 1).
    none = np.where(k == 0, 0, -np.inf)
    few, most = (betaln(a + k, b + p - k) - betaln(a, b) for a, b in [(1, c), (2, 1)])
    return np.exp(np.diff(logsumexp([none - math.log(4), few, most - p / 8], axis=0)))


def _spread(values: Vector, counts: Vector, robust: bool) -> float:
    """An estimate of the standard deviation that, if robust, survives outliers and ties."""
    center = median(values, counts) if robust else np.average(values, weights=counts)
    sizes = np.abs(values - center)
    if not (untied := sizes > 0).any():
        return 1.0
    if not robust:
        return float(sizes.max() * np.sqrt(counts @ (sizes / sizes.max()) ** 2 / counts.sum()))
    upper_quartile = float(quantiles(sizes, counts, 0.75))
    return max(1.4826 * median(sizes[untied], counts[untied]), upper_quartile / 1.15)
