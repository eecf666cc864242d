"""Held-out error for any model's candidates, and the two rules that choose among them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from sparsesvr import _checks
from sparsesvr._arrays import Indices, Mask, Matrix, Vector, first_least
from sparsesvr._exceptions import LeverageWarning, warn
from sparsesvr._fitting.sample import Sample
from sparsesvr._fitting.spec import Tunable
from sparsesvr._tuning import parallel
from sparsesvr._tuning.candidates import Candidates
from sparsesvr._tuning.folds import Folds, mean_and_standard_error
from sparsesvr._tuning.metrics import Metric

RULES = ("min", "1se")
# A difference that lies in one fold alone equals its standard error, up to rounding.
_TIES_INCLUDED = 1 + 1e-9
# Random folds judge a few borderline rows otherwise than all the rows do.
_FEW_UNSCORED = 0.1


@dataclass(frozen=True, eq=False)
class CrossValidated(Candidates):
    """Candidates scored by ``error`` and its ``se``, after ``n_selected`` if they select.

    ``errors`` and ``statuses`` have a row for each fold; the statuses have one more, first, if
    all the rows were fitted too. ``unscored`` are the rows that their fold's screen set aside.
    """

    metric: Metric
    folds: Folds
    errors: Matrix
    statuses: Indices
    fold_weights: Vector
    unscored: Mask

    def position(self, rule: str, passed_over: Sequence[int] = ()) -> int:
        """The first candidate with the least error, or the first of its series that is near it."""
        error = self.scores["error"].drop(list(passed_over))
        best = int(error.index[first_least(error.to_numpy())])
        if _checks.choice("rule", rule, RULES) == "min":
            return best
        near = error - error[best] <= self.paired_se(best)[error.index] * _TIES_INCLUDED
        return int(near.loc[best - best % len(self.grid[0]) :].idxmax())

    def paired_se(self, best: int) -> Vector:
        """The standard error of each one's difference from the best, fold by fold.

        Whatever all the candidates get wrong alike, such as a gross response, cancels in it.
        """
        return mean_and_standard_error(self.errors - self.errors[:, [best]], self.fold_weights)[1]


def cross_validate(
    sample: Sample,
    grid: Sequence[Sequence[Tunable]],
    metric: Metric,
    folds: Folds,
    n_jobs: object,
    whole: Sample | None = None,
    screen: Callable[[Sample], Sample] | None = None,
) -> CrossValidated:
    """Score every candidate on every fold, with the scaling redone inside each.

    The selected variables are counted in fits to the ``whole`` sample, if that is given. A
    ``screen`` sets rows aside by what the training rows show; held-out ones then go unscored.
    """
    weights, splits = metric.weights(sample), [(whole, folds.ids < 0)] if whole else []
    for held_out in folds.held_out:
        training = screen(sample.without(held_out)) if screen else sample.without(held_out)
        splits.append((training, held_out & (weights > 0) & ~training.set_aside))
    unscored = (weights > 0) & ~np.any([scored for _, scored in splits], axis=0)
    _check_unscored(unscored, sample, whole or sample)
    tasks = list(product(splits, grid))
    runs = parallel.run(partial(_score, metric, weights), tasks, n_jobs, "Folds")
    errors, statuses, sizes = np.concatenate(runs).T.reshape(3, len(splits), -1)
    first_fold = 1 if whole else 0
    # A candidate can fail on all the rows together, though it did on no fold.
    errors, failed = errors[first_fold:], np.isnan(errors[0])
    fold_weights = np.array([weights[scored].sum() for _, scored in splits[first_fold:]])
    error, se = np.where(failed, np.nan, mean_and_standard_error(errors, fold_weights))
    counted = {"n_selected": sizes[0].astype(int)} if whole else {}
    scores = pd.DataFrame(counted | {"error": error, "se": se})
    return CrossValidated(
        sample,
        grid,
        scores,
        metric,
        folds,
        errors,
        statuses.astype(np.intp),
        fold_weights,
        unscored,
    )


def _check_unscored(unscored: Mask, sample: Sample, whole: Sample) -> None:
    """A fold that lies apart, such as a site, can be set aside although the whole fit keeps it."""
    remedy = "Use folds that mix the rows, or leverage='none'."
    if unscored.sum() == sample.nobs:
        raise ValueError(f"Every fold lies too far from the others to be scored. {remedy}")
    if (count := np.sum(unscored & ~whole.set_aside)) > _FEW_UNSCORED * sample.nobs:
        warn(
            f"{count:,} rows that the fit keeps lie far from the other folds and are not scored, "
            f"so the error may be much too low. {remedy}",
            LeverageWarning,
        )


def _score(
    metric: Metric, weights: Vector, task: tuple[tuple[Sample, Mask], Sequence[Tunable]]
) -> Matrix:
    """Each of a series' error in some rows, status and size, when it is fitted to the others."""
    (training, rows), series = task
    y, weights, scores = training.y[rows], weights[rows], []
    for values, status, n_selected in series[0].trials(series, training, training.design.X[rows]):
        if values is None:
            error = np.nan
        else:
            error = metric.error(y, values, weights) if weights.any() else 0.0
        scores.append((error, status, n_selected))
    return np.array(scores, dtype=float)
