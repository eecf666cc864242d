"""Held-out error for any model's candidates, and the two rules that choose among them."""

from collections.abc import Callable, Sequence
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
Screen = Callable[[Sample], Sample] | None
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
    fold_weights: Vector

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
        return mean_and_standard_error(self.errors - self.errors[:, [best]], self.fold_weights)[1]


def cross_validate(
    sample: Sample,
    specs: Sequence[Spec],
    metric: Metric,
    folds: Folds,
    n_jobs: object,
    screen: Screen = None,
) -> CrossValidated:
    """Score every candidate on every fold, with the scaling redone inside each.

    A ``screen`` sets rows aside by what the training rows show; held-out ones then go unscored.
    """
    weights, selects = metric.weights(sample), specs[0].selects
    n_folds = folds.ids.max() + 1
    held_out = [folds.ids == fold for fold in range(_NO_FOLD if selects else 0, n_folds)]
    series = [list(same) for _, same in groupby(specs, lambda spec: spec.series)]
    work = partial(_score, sample, metric, weights, screen)
    runs = parallel.run(work, list(product(held_out, series)), n_jobs, "Folds")
    errors, statuses, sizes, scored = np.concatenate(runs).T.reshape(4, len(held_out), len(specs))
    errors, fold_weights = errors[-n_folds:], scored[-n_folds:, 0]
    error, se = mean_and_standard_error(errors, fold_weights)
    scores = ({"n_selected": sizes[0].astype(int)} if selects else {}) | {"error": error, "se": se}
    return CrossValidated(
        specs,
        pd.DataFrame(scores),
        sample,
        metric,
        folds,
        errors,
        statuses.astype(np.intp),
        fold_weights,
    )


def _score(
    sample: Sample,
    metric: Metric,
    weights: Vector,
    screen: Screen,
    task: tuple[Mask, Sequence[Spec]],
) -> Matrix:
    """Each of a series' error, status, size and weight of rows scored, with these held out."""
    held_out, series = task
    training = sample.without(held_out)
    if screen:
        training = screen(training)
        held_out = held_out & ~training.set_aside
    X, y, weights = sample.design.X[held_out], sample.y[held_out], weights[held_out]
    scores = []
    for values, status, n_selected in series[0].trials(series, training, X):
        error = np.nan if values is None else 0.0
        if values is not None and weights.any():
            error = metric.error(y, values, weights)
        scores.append((error, status, n_selected, weights.sum()))
    return np.array(scores)
