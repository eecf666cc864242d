"""From the decisions between pairs of classes, a row for each pair, to one between all of them."""

import math
from itertools import combinations

import numpy as np

from sparsesvr._arrays import Indices, Matrix, Vector
from sparsesvr._solvers.probabilities import couple


def vote(decisions: Matrix) -> Indices:
    """The class that wins most pairs; as in e1071, the earliest of a tie."""
    n_classes = math.isqrt(2 * len(decisions)) + 1
    votes = np.zeros((n_classes, decisions.shape[1]), dtype=np.int16)
    for (first, second), decision in zip(combinations(range(n_classes), 2), decisions, strict=True):
        votes[first] += decision > 0
        votes[second] += decision <= 0
    return votes.argmax(axis=0)


def least_margins(decisions: Matrix) -> Matrix:
    """Each class's least margin over another: a continuous score, greatest for the vote's winner.

    Where no class beats every other, the winner's is raised just enough for that.
    """
    n_classes = math.isqrt(2 * len(decisions)) + 1
    scores = np.full((n_classes, decisions.shape[1]), np.inf)
    for (first, second), decision in zip(combinations(range(n_classes), 2), decisions, strict=True):
        np.minimum(scores[first], decision, out=scores[first])
        np.minimum(scores[second], -decision, out=scores[second])
    winners = vote(decisions)
    behind = np.flatnonzero(scores.argmax(axis=0) != winners)
    scores[winners[behind], behind] = np.nextafter(scores[:, behind].max(axis=0), np.inf)
    return scores


def probabilities(margins: Matrix, sigmoids: Matrix, class_weight: Vector | None = None) -> Matrix:
    """Each class's probability, from each pair's intercept and slope, and tilted by any weights."""
    coupled = couple(sigmoids[:, :1] + sigmoids[:, 1:] * margins)
    if class_weight is None:
        return coupled
    tilted = class_weight[:, None] * coupled
    return tilted / tilted.sum(axis=0)
