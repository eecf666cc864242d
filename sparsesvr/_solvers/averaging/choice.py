"""From the average to one set of variables, where correlated ones may share the credit."""

from typing import NamedTuple

import numpy as np

from sparsesvr._arrays import Indices, Mask
from sparsesvr._solvers.averaging.posterior import Posterior

_LEAST_CORRELATION = 0.5
_TWINS = 0.95
# A group with this probability needs no cluster, and a cluster with it needs no more members.
_SURE = 0.95
_NEGLIGIBLE = 0.01
_NEAR = 0.12
_COLLINEAR = 1e-10


class Cluster(NamedTuple):
    """Groups that stand in for each other, the most probable first.

    Attributes
    ----------
    members : list of ndarray
        Each group's columns.
    probability : float
        That at least one is in.
    size : int
        The median number that are in.
    """

    members: list[Indices]
    probability: float
    size: int

    @property
    def columns(self) -> Indices:
        """The columns of all the members."""
        return np.concatenate(self.members)


def clusters(posterior: Posterior, *, loose: bool = False) -> list[Cluster]:
    """Clusters of which one member at least is more likely in than out.

    From the most probable group down, each gathers its stand-ins. But among many that are alike,
    one's absence hardly raises another's chance. So a ``loose`` cluster, which is only reported,
    starts from all its leader's twins, or failing all else is its neighbours, if they are sure.
    """
    problem, found = posterior.problem, []
    correlations = problem.correlations
    firsts = problem.source[problem.prior.bounds[: len(correlations)]]
    inclusion, present = posterior.inclusion[firsts], posterior.draws[:, firsts].toarray() != 0
    free = (inclusion > _NEGLIGIBLE) & (inclusion < _SURE)
    for leader in np.argsort(-inclusion, kind="stable"):
        near = np.flatnonzero(free & (correlations[leader] >= _LEAST_CORRELATION))
        if not free[leader] or len(near) < 2:
            continue
        least = 0.1 * inclusion[leader]
        notable = inclusion[near] >= least
        first = notable & (correlations[leader, near] > _TWINS) if loose else near == leader
        members = near[_with_stand_ins(present[:, near], first, least)]
        if loose and len(members) == 1 and present[:, near[notable]].any(axis=1).mean() >= _SURE:
            members = near[notable]
        counts = present[:, members].sum(axis=1)
        if len(members) > 1 and (probability := float(np.mean(counts > 0))) > 0.5:
            free[members] = False
            ranked = members[np.argsort(-inclusion[members], kind="stable")]
            columns = [problem.members(group) for group in ranked]
            found.append(Cluster(columns, probability, int(np.median(counts))))
    return found


def _with_stand_ins(present: Mask, members: Mask, least_gain: float) -> Mask:
    """Add the groups that are in when the members are out, first the one that fills most draws."""
    # A stand-in is in more often when the others are out. A mere neighbour is not.
    usual, members = present.mean(axis=0), members.copy()
    least = np.minimum(1.2 * usual, (1 + usual) / 2)
    while (covered := present[:, members].any(axis=1)).mean() < _SURE:
        gains = present[~covered].sum(axis=0) / len(present)
        gains[gains < least * (1 - covered.mean())] = 0
        if gains.max() < least_gain:
            break
        members[gains.argmax()] = True
    return members


def sharing_credit(posterior: Posterior, terms: Indices) -> list[Cluster]:
    """The clusters, and each of the numbered terms that is sure though none of its columns is.

    A factor's levels are hardly correlated, yet if half are high, either half can carry the effect.
    """
    ranked, found = np.argsort(-posterior.inclusion, kind="stable"), clusters(posterior, loose=True)
    ranked = ranked[posterior.inclusion[ranked] > _NEGLIGIBLE]
    for term in np.flatnonzero(np.bincount(terms[ranked]) > 1):
        columns = ranked[terms[ranked] == term]
        counts = np.count_nonzero(posterior.draws[:, columns].toarray(), axis=1)
        if posterior.inclusion[columns[0]] < _SURE <= (probability := float(np.mean(counts > 0))):
            found = [cluster for cluster in found if np.any(terms[cluster.columns] != term)]
            found.append(Cluster(list(columns[:, None]), probability, int(np.median(counts))))
    return found


def choose(posterior: Posterior) -> Mask:
    """The columns more likely in than out, but of a cluster as many as it usually has in."""
    chosen = posterior.inclusion > 0.5
    for cluster in clusters(posterior):
        for rank, columns in enumerate(cluster.members):
            chosen[columns] = rank < cluster.size
    # The prior likes to split a large effect between twins. A second must be needed for the fit.
    for twins in posterior.problem.duplicates(_TWINS):
        ranked = twins[np.argsort(-posterior.inclusion[twins], kind="stable")]
        chosen[ranked[chosen[ranked]][1:]] = False
    return _complete(posterior, chosen)


def _complete(posterior: Posterior, chosen: Mask) -> Mask:
    """Add groups until the set can come as near to the average's fit as a typical draw does.

    Among very collinear columns, such as a spectrum's, many are needed though none is probable.
    """
    problem, bounds = posterior.problem, posterior.problem.prior.bounds
    places = np.flatnonzero(posterior.inclusion[problem.source] > _NEGLIGIBLE)
    given, factors = problem.source[places[1:]], problem.signs[places[1:]] / problem.spread
    weighted = problem.columns[places[1:]] * np.sqrt(problem.counts / problem.counts.sum())
    gram, mean = weighted @ weighted.T, posterior.mean[given] * factors
    deviations = (
        posterior.draws[:: len(posterior.sigma) // 100 + 1][:, given].toarray() * factors - mean
    )
    typical = np.vdot(deviations @ gram, deviations) / len(deviations)
    entering = chosen[given]
    while True:
        # What is left of the Gram matrix once the chosen columns are regressed out.
        for j in np.flatnonzero(entering):
            if gram[j, j] > _COLLINEAR:
                gram -= np.outer(gram[j], gram[j] / gram[j, j])
        gains = (gram @ mean) ** 2 / np.maximum(gram.diagonal(), _COLLINEAR) * ~chosen[given]
        if not (mean @ gram @ mean > typical and gains.any()):
            return chosen
        group = bounds.searchsorted(places[1 + gains.argmax()], side="right") - 1
        entering = np.isin(given, problem.members(group))
        chosen[given] |= entering


def close_calls(posterior: Posterior, chosen: Mask) -> Mask:
    """The columns that other random numbers could have put on the other side."""
    doubtful = (np.abs(posterior.inclusion - 0.5) <= _NEAR) | ~posterior.decided
    for cluster in clusters(posterior):
        doubtful[cluster.columns] = True
    return doubtful | (chosen != (posterior.inclusion > 0.5))
