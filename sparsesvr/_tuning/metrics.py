"""The held-out errors that cross-validation can minimise."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sparsesvr._arrays import Indices, Matrix, Vector
from sparsesvr._fitting.sample import Sample
from sparsesvr._predictor.planes import vote


@dataclass(frozen=True)
class Metric:
    """An ``error`` of the response, a trial's values and the weights, under its two names."""

    name: str
    label: str
    error: Callable[[NDArray[Any], Matrix, Vector], float]
    balanced: bool = False

    def weights(self, sample: Sample) -> Vector:
        """What an error in each row costs; if ``balanced``, each class's rows cost 1 together."""
        if not self.balanced:
            return sample.weights
        codes = np.maximum(sample.y, 0)
        return sample.weights / np.bincount(codes, sample.weights)[codes]


def _absolute(y: Vector, predicted: Vector, weights: Vector) -> float:
    return float(np.average(np.abs(y - predicted), weights=weights))


def _squared(y: Vector, predicted: Vector, weights: Vector) -> float:
    return float(np.average(np.square(y - predicted), weights=weights))


def _misclassified(y: Indices, decisions: Matrix, weights: Vector) -> float:
    return float(np.average(vote(decisions) != y, weights=weights))


def _by_name(*metrics: Metric) -> dict[str, Metric]:
    return {metric.name: metric for metric in metrics}


OF_REGRESSION = _by_name(
    Metric("absolute", "mean absolute error", _absolute),
    Metric("squared", "mean squared error", _squared),
)
OF_CLASSIFIERS = _by_name(
    Metric("error", "error rate", _misclassified),
    Metric("balanced", "balanced error rate", _misclassified, balanced=True),
)
