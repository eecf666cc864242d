"""Held-out error for any model's candidates, and the two rules that choose among them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby, product

import numpy as np
import pandas as pd

from sparsesvr import _checks
from sparsesvr._arrays import Indices, Mask, Matrix, Vector
from sparsesvr._fitting.sample import Sample
from sparsesvr._fitting.spec import Spec
from sparsesvr._tuning import parallel
from sparsesvr._tuning.candidates import Candidates
from sparsesvr._tuning.folds import Folds, mean_and_standard_error
from sparsesvr._tuning.metrics import Metric

RULES = ("min", "1se")
_NO_FOLD = -1
# A difference that lies in one fold alone equals its standard error, up to rounding.
_TIES_INCLUDED = 1 + 1e-9


@dataclass(frozen=True, eq=False)
class CrossValidated(Candidates):
    """Candidates scored by ``error`` and its ``se``, after ``n_selected`` if they select.

    ``errors`` and ``statuses`` have a row for each fold; the statuses have one more, first, if
    all the rows were fitted too.
    """

    sample: Sample
    metric: Metric
    folds: Folds
    errors: Matrix
    statuses: Indices

    def position(self, rule: str, among: Mask | None = None) -> int:
        """The candidate that a rule picks."""
        among = np.ones(len(self.specs), dtype=bool) if among is None else among
        best = self.least("error", among)
        if _checks.choice("rule", rule, RULES) == "min":
            return best
        return self.simplest_near(best, "error", self.paired_se(best) * _TIES_INCLUDED, among)

    def paired_se(self, best: int) -> Vector:
        """The standard error of each one's difference from the best, fold by fold.

        Whatever all the candidates get wrong alike, such as a gross response, cancels in it.
        """
        sizes = np.bincount(self.folds.ids, self.metric.weights(self.sample))
        return mean_and_standard_error(self.errors - self.errors[:, [best]], sizes)[1]


def cross_validate(
    sample: Sample, specs: Sequence[Spec], metric: Metric, folds: Folds, n_jobs: object
) -> CrossValidated:
    """Score every candidate on every fold, with the scaling redone inside each."""
    weights, selects = metric.weights(sample), specs[0].selects
    n_folds = folds.ids.max() + 1
    held_out = [folds.ids == fold for fold in range(_NO_FOLD if selects else 0, n_folds)]
    series = [list(same) for _, same in groupby(specs, lambda spec: spec.series)]
    work = partial(_score, sample, metric, weights)
    runs = parallel.run(work, list(product(held_out, series)), n_jobs, "Folds")
    errors, statuses, sizes = np.concatenate(runs).T.reshape(3, len(held_out), len(specs))
    errors = errors[-n_folds:]
    error, se = mean_and_standard_error(errors, np.bincount(folds.ids, weights))
    scores = ({"n_selected": sizes[0].astype(int)} if selects else {}) | {"error": error, "se": se}
    return CrossValidated(
        specs, pd.DataFrame(scores), sample, metric, folds, errors, statuses.astype(np.intp)
    )


def _score(
    sample: Sample, metric: Metric, weights: Vector, task: tuple[Mask, Sequence[Spec]]
) -> Matrix:
    """The error, the status and the size of each of a series, with these rows held out."""
    held_out, series = task
    X, y, weights = sample.design.X[held_out], sample.y[held_out], weights[held_out]
    scores = []
    for values, status, n_selected in series[0].trials(series, sample.without(held_out), X):
        error = np.nan if values is None or not len(y) else metric.error(y, values, weights)
        scores.append((error, status, n_selected))
    return np.array(scores)
