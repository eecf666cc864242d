"""The held-out errors that cross-validation can minimise."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from sparsesvr._arrays import Indices, Mask, Matrix, Vector
from sparsesvr._fitting.sample import ClassSample, Sample


@dataclass(frozen=True)
class Metric:
    """An ``error`` of the response, a trial's values and the weights, under its two names.

    A classifier's values are scores, with a row for each class.
    """

    name: str
    label: str
    error: Callable[[NDArray[Any], Matrix, Vector], float]
    balanced: bool = False
    class_weight: tuple[float, ...] | None = None

    def weighted(self, class_weight: tuple[float, ...] | None) -> Self:
        """The metric with these costs of an error in each class, if any, and named for them."""
        if class_weight is None:
            return self
        return replace(self, label=f"class-weighted {self.label}", class_weight=class_weight)

    def weights(self, sample: Sample) -> Vector:
        """What an error in each row costs."""
        if not (self.balanced or self.class_weight):
            return sample.weights
        assert isinstance(sample, ClassSample)
        return sample.weights * self.costs(sample)[sample.y]

    def costs(self, sample: ClassSample) -> Vector:
        """What an error in each class costs; if ``balanced``, its rows cost 1 together."""
        costs = np.array(self.class_weight or np.ones(len(sample.classes)))
        return costs / sample.class_sizes if self.balanced else costs


def _absolute(y: Vector, predicted: Vector, weights: Vector) -> float:
    return float(np.average(np.abs(y - predicted), weights=weights))


def _squared(y: Vector, predicted: Vector, weights: Vector) -> float:
    return float(np.average(np.square(y - predicted), weights=weights))


def _misclassified(y: Indices, scores: Matrix, weights: Vector) -> float:
    return float(np.average(scores.argmax(axis=0) != y, weights=weights))


def _misranked(y: Indices, scores: Matrix, weights: Vector) -> float:
    """One less the mean area under the ROC curve of each class against the rest."""
    curves = (roc_curve(y == k, score, weights) for k, score in enumerate(scores))
    return 1 - float(np.mean([area_under(*curve) for curve in curves]))


def _log_loss(y: Indices, probabilities: Matrix, weights: Vector) -> float:
    of_actual = probabilities[y, np.arange(len(y))].clip(min=np.finfo(float).eps)
    return float(np.average(-np.log(of_actual), weights=weights))


def roc_curve(positive: Mask, scores: Vector, weights: Vector) -> tuple[Vector, Vector]:
    """The false and the true positive rate, from 0 to 1, as the threshold falls past each score."""
    ranks = np.unique(-scores, return_inverse=True)[1]
    false, true = (np.bincount(ranks, weights * own).cumsum() for own in (~positive, positive))
    return np.append(0, false / false[-1]), np.append(0, true / true[-1])


def area_under(x: Vector, y: Vector) -> float:
    """By trapezoids, so that a tie counts as half."""
    return float(np.diff(x) @ (y[1:] + y[:-1]) / 2)


def _by_name(*metrics: Metric) -> dict[str, Metric]:
    return {metric.name: metric for metric in metrics}


OF_REGRESSION = _by_name(
    Metric("absolute", "mean absolute error", _absolute),
    Metric("squared", "mean squared error", _squared),
)
OF_CLASSIFIERS = _by_name(
    Metric("error", "error rate", _misclassified),
    Metric("balanced", "balanced error rate", _misclassified, balanced=True),
    Metric("auc", "1 - AUC", _misranked),
    Metric("log_loss", "log loss", _log_loss),
)
