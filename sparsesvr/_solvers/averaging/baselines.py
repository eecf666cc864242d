"""The level of a factor that has no column, whose effect takes every other level's slope."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sparsesvr._arrays import Indices, Mask, Vector
from sparsesvr._solvers.averaging.problem import Problem


class Baseline(NamedTuple):
    """A level's ``rows``, and the ``slopes`` at some ``places`` that standardise its indicator."""

    rows: Mask
    places: Indices
    slopes: Vector


def baselines(problem: Problem, terms: Indices) -> Iterator[Baseline]:
    """Those with under half of the rows, among the dummies that are up for selection."""
    for run, covered in _factors(problem, terms):
        if len(run) > 1 and 0 < (share := np.average(~covered, weights=problem.counts)) < 0.5:
            places = np.sort(run)
            steps = problem.signs[places] / np.ptp(problem.columns[places], axis=1)
            yield Baseline(~covered, places, steps / math.sqrt(share * (1 - share)))


def _factors(problem: Problem, terms: Indices) -> list[tuple[list[int], Mask]]:
    """The places of each factor's dummies, and the rows that they cover."""
    columns = problem.columns[:-1]
    low, high = columns.min(axis=1, keepdims=True), columns.max(axis=1, keepdims=True)
    dummies = np.flatnonzero(((columns == low) | (columns == high)).all(axis=1))
    dummies = dummies[dummies >= problem.prior.bounds[0]]
    # Dummies that the user coded are each a term, so a factor is a run of them that share no row.
    kinds = np.where(np.bincount(terms)[terms] > 1, terms, -1)
    runs: list[tuple[list[int], Mask]] = []
    for j in dummies[problem.source[dummies].argsort()]:
        ones = problem.signs[j] * columns[j] > 0
        if not runs or kinds[j] != kinds[runs[-1][0][0]] or (ones & runs[-1][1]).any():
            runs.append(([j], ones))
        else:
            runs[-1] = ([*runs[-1][0], j], ones | runs[-1][1])
    return runs
