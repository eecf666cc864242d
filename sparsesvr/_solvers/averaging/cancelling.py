"""Effects that lie in a difference of columns, as a curve does in a year and its square.

They need huge opposite slopes, or many slopes at once, which the prior all but rules out and the
chains seldom reach. So a difference that an average overlooked becomes a candidate of its own.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from sparsesvr._arrays import Indices, Mask, Matrix
from sparsesvr._solvers.averaging import choice
from sparsesvr._solvers.averaging.differences import overlooked
from sparsesvr._solvers.averaging.posterior import Posterior
from sparsesvr._solvers.averaging.problem import Problem


class Widened(NamedTuple):
    """An average over the given columns and some differences of them.

    Attributes
    ----------
    posterior : Posterior
        Of the given columns, each of which is in whenever a difference that it is part of is.
    sampled : Posterior
        Of those columns and then the differences.
    recipes : sparse array
        A row for each of the latter, which makes it from the given columns.
    """

    posterior: Posterior
    sampled: Posterior
    recipes: sparse.csr_array

    @property
    def chosen(self) -> Mask:
        """The given columns that make one set."""
        return choice.choose(self.sampled) @ abs(self.recipes) > 0

    @property
    def held(self) -> Mask:
        """The given columns that share a probable difference with another."""
        shared = (self.recipes != 0).sum(axis=1) > 1
        return (shared & (self.sampled.inclusion > 0.5)) @ abs(self.recipes) > 0


def widen(
    sample: Callable[[Matrix, Indices], Posterior], X: Matrix, groups: Indices, terms: Indices
) -> Widened:
    """Sample from these columns, and again with more for as long as a difference is overlooked."""
    posterior = sampled = sample(X, groups)
    problem, recipes = posterior.problem, sparse.eye_array(X.shape[1], format="csr")
    offered: set[tuple[int, ...]] = set()
    while found := next((d for d in overlooked(posterior, terms) if d.places not in offered), None):
        offered.add(found.places)
        recipes = sparse.vstack([recipes, found.as_recipes(problem)], format="csr")
        groups = np.append(groups, np.full(len(found.slopes), max(groups.max() + 1, 0)))
        sampled = sample(X @ recipes.T, groups)
        posterior = _folded(sampled, recipes, problem)
    return Widened(posterior, sampled, recipes)


def _folded(sampled: Posterior, recipes: sparse.csr_array, problem: Problem) -> Posterior:
    """The posterior of the given columns alone."""
    n_given, parts = problem.n_given, (recipes != 0).astype(float)
    present = ((sampled.draws != 0) @ parts > 0).mean(axis=0)
    inclusion = np.where(parts.sum(axis=0) > 1, present, sampled.inclusion[:n_given])
    # Doubt about one way in matters only while the others are out.
    doubts = sparse.diags_array(sampled.error / np.maximum(1 - sampled.inclusion, 1e-9)) @ parts
    return replace(
        sampled,
        problem=problem,
        inclusion=inclusion,
        error=(1 - inclusion) * doubts.max(axis=0).toarray().ravel(),
        mean=sampled.mean @ recipes,
        draws=sampled.draws @ recipes,
    )
