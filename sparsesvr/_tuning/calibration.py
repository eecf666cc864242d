"""A classifier's probabilities and thresholds, from its margins at rows that it has not seen."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Self

import numpy as np

from sparsesvr._arrays import Indices, Mask, Matrix, Vector, first_least
from sparsesvr._fitting.classification.spec import ClassifierFit, ClassifierSpec
from sparsesvr._fitting.sample import ClassSample, row_unit
from sparsesvr._fitting.spec import Trial
from sparsesvr._predictor.decisions import probabilities
from sparsesvr._predictor.planes import PlanesPredictor
from sparsesvr._solvers.probabilities import fit_sigmoid
from sparsesvr._tuning.calibration_folds import calibration_folds, dealt_out
from sparsesvr._tuning.folds import Folds, is_cross_table
from sparsesvr._tuning.parallel import one_blas_thread

# The standard errors on which a rare class is predicted, as its share of the cost rises.
_RARE, _EVIDENCE = (0.07, 0.15), (2.5, 0.0)
# With less, Platt's target for the heavier class would round to 1.
_LEAST_UNIT = 1e-9


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Some ``rows`` of a sample, with the ``margins`` of fits made without them, pair by pair."""

    sample: ClassSample
    rows: Indices
    weights: Vector
    margins: Matrix

    def by_pair(self) -> Iterator[tuple[Vector, Mask, Vector]]:
        """Each pair's margins at its own rows, which are of its first class, and the weights.

        An oversampled class has little weight but the evidence of all its rows, so the weights are
        scaled up until those count as much as its rival's did.
        """
        sample = self.sample
        y, classes = sample.y[self.rows], range(len(sample.classes))
        units = [max(row_unit(sample.weights[rows]), _LEAST_UNIT) for rows in sample.members]
        for margins, (first, second) in zip(self.margins, combinations(classes, 2), strict=True):
            own = (y == first) | (y == second)
            lighter, heavier = sorted([units[first], units[second]])
            yield margins[own], y[own] == first, self.weights[own] * (heavier / lighter)

    def sigmoids(self) -> Matrix:
        """The intercept and the slope of each pair's log odds."""
        return np.array([fit_sigmoid(*pair, len(self.sample.classes)) for pair in self.by_pair()])


@dataclass(frozen=True, kw_only=True, eq=False)
class CalibratedSpec(ClassifierSpec):
    """A classifier under ``rule="probable"``, whose every fit includes its calibration."""

    def fit(self, sample: ClassSample) -> ClassifierFit:
        """Fit and calibrate, without warning of anything."""
        predictor = calibrated(fit := super().fit(sample))
        assert predictor.sigmoids is not None
        costs = np.ones(len(sample.classes)) if self.class_weight is None else self.class_weight
        thresholds = _break_even(predictor.sigmoids, costs)
        return replace(fit, predictor=replace(predictor, thresholds=thresholds))

    @classmethod
    def trials(cls, series: Sequence[Self], sample: ClassSample, X: Matrix) -> list[Trial]:
        """Each one's probabilities at the rows ``X``, calibrated by folds within the sample."""
        folds, n_rows = calibration_folds(sample, series[0].kernel.seed), len(sample.y)
        trials = cls.margins(series, sample, np.vstack([sample.design.X, X]))
        solved = {i: trial.values for i, trial in enumerate(trials) if trial.values is not None}
        fitted = [margins[:, :n_rows] for margins in solved.values()]
        held_out = _held_out([series[i] for i in solved], fitted, sample, folds) if solved else []
        for (i, margins), held in zip(solved.items(), held_out, strict=True):
            values = probabilities(margins[:, n_rows:], held.sigmoids(), series[i].class_weight)
            trials[i] = trials[i]._replace(values=values)
        return trials


def calibrated(fit: ClassifierFit) -> PlanesPredictor:
    """The fit's predictor with its probabilities, which cost a fit to each of five folds."""
    if fit.predictor.sigmoids is not None:
        return fit.predictor
    held_out = _held_out_of(fit, calibration_folds(fit.sample, fit.spec.kernel.seed))
    return replace(fit.predictor, sigmoids=held_out.sigmoids())


def tuned_thresholds(fit: ClassifierFit, folds: Folds, costs: Vector) -> tuple[Vector, HeldOut]:
    """For each pair, a threshold that suits these costs of an error in each class.

    It is the margin at which the calibrated costs break even, kept between -1 and 1, where ``eta``
    holds, unless the held-out rows prefer 0 or the whole way. A rare class is then predicted only
    if that clearly beats never predicting it; otherwise the threshold is put beyond all margins.
    """
    if folds.random and is_cross_table(fit.sample):
        shares = dealt_out(fit.sample, fit.spec.kernel.seed)
    else:
        shares = [fit.sample.weights * rows for rows in folds.held_out]
    held_out = _held_out_of(fit, shares)
    thresholds = _break_even(held_out.sigmoids(), costs)
    each = zip(held_out.by_pair(), combinations(costs, 2), strict=True)
    for i, ((margins, first, weights), two_costs) in enumerate(each):
        cost, tried = np.where(first, *two_costs), [thresholds[i].clip(-1, 1), 0.0, thresholds[i]]
        losses = [cost * ((margins > t) != first) for t in tried]
        best = first_least(np.array([weights @ each for each in losses]))
        thresholds[i], moved = tried[best], losses[best]
        share = float(np.average(first, weights=weights * cost))
        never = cost * (first == (share < 0.5))
        evidence = float(np.interp(min(share, 1 - share), _RARE, _EVIDENCE))
        # A few rows can never give that many standard errors, however well they stand apart.
        clear = _beats(moved, never, weights, evidence) or 4 * weights @ moved <= weights @ never
        if evidence and not clear:
            thresholds[i] = math.copysign(10 * np.abs(margins).max() + 1, 0.5 - share)
    return thresholds, held_out


def _beats(losses: Vector, others: Vector, weights: Vector, standard_errors: float) -> bool:
    """McNemar's comparison of two rules' losses in the same rows."""
    gains = others - losses
    return bool(0 < weights @ gains >= standard_errors * math.sqrt(weights @ gains**2))


def _break_even(sigmoids: Matrix, costs: Vector) -> Vector:
    """The margins at which either answer has the same expected cost."""
    log_odds = np.log([second / first for first, second in combinations(costs, 2)])
    return (log_odds - sigmoids[:, 0]) / sigmoids[:, 1]


def _held_out_of(fit: ClassifierFit, folds: Iterable[Vector]) -> HeldOut:
    with one_blas_thread():
        fitted = fit.predictor.margins(fit.sample.design.X)
        return _held_out([fit.spec], [fitted], fit.sample, folds)[0]


def _held_out(
    series: Sequence[ClassifierSpec],
    fitted: Sequence[Matrix],
    sample: ClassSample,
    folds: Iterable[Vector],
) -> list[HeldOut]:
    """Each spec's held-out margins, in the units of those that it ``fitted`` to the whole sample.

    The units matter because the cone model's planes grow without limit as ``eta`` nears its bound,
    which differs from fold to fold.
    """
    rows, weights, margins = [], [], []
    for held in folds:
        rest = replace(sample, weights=sample.weights - held)
        rows.append(out := np.flatnonzero(held))
        weights.append(held[out])
        trials = series[0].margins(series, rest, sample.design.X)
        found = [_eased(spec, trial, rest) for spec, trial in zip(series, trials, strict=True)]
        margins.append([values[:, out] / _spreads(values, rest) for values in found])
    pooled, every = np.concatenate(margins, axis=-1), (np.hstack(rows), np.hstack(weights))
    return [
        HeldOut(sample, *every, values * _spreads(own, sample))
        for values, own in zip(pooled, fitted, strict=True)
    ]


def _eased(spec: ClassifierSpec, trial: Trial, sample: ClassSample) -> Matrix:
    """A fold's margins, under a milder demand if it fails the spec's; 0 if it meets none."""
    milder = spec.loss.milder()
    while trial.values is None and (loss := next(milder, None)):
        [trial] = spec.margins([replace(spec, loss=loss)], sample, sample.design.X)
    if trial.values is None:
        return np.zeros((math.comb(len(sample.classes), 2), len(sample.y)))
    return trial.values


def _spreads(margins: Matrix, sample: ClassSample) -> Matrix:
    """The root mean square of each pair's margins in its own rows, as a column; 1 for 0."""
    squares = [
        np.average(values[rows] ** 2, weights=sample.weights[rows]) or 1.0
        for values, rows in zip(
            margins, map(np.hstack, combinations(sample.members, 2)), strict=True
        )
    ]
    return np.sqrt(squares)[:, None]
