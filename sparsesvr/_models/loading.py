"""From a saved file to the public class for its kind of model."""

import os
from pathlib import Path
from typing import Any

from sparsesvr._exceptions import ConvergenceWarning, warn
from sparsesvr._models.classification.results import FittedClassifier
from sparsesvr._models.kernel.results import FittedKernelSVR
from sparsesvr._models.regression.average import FittedAverage
from sparsesvr._models.regression.results import FittedRegression
from sparsesvr._models.results import Fitted
from sparsesvr._predictor import saved
from sparsesvr._predictor.average import AveragePredictor
from sparsesvr._predictor.kernel import KernelPredictor
from sparsesvr._predictor.linear import LinearPredictor
from sparsesvr._predictor.planes import PlanesPredictor
from sparsesvr._predictor.predictor import Predictor

_CLASSES: dict[type[Predictor], type[Fitted[Any]]] = {
    LinearPredictor: FittedRegression,
    KernelPredictor: FittedKernelSVR,
    AveragePredictor: FittedAverage,
    PlanesPredictor: FittedClassifier,
}


def load(path: str | os.PathLike[str]) -> Any:
    """Read a model that ``save`` wrote, in this release or an earlier one.

    The file is only data: loading it runs no code but the formula language's own functions.

    Parameters
    ----------
    path : str or path
        The file.

    Returns
    -------
    FittedRegression, FittedAverage, FittedKernelSVR or FittedClassifier
        It predicts the same numbers as the fit that was saved.

    Raises
    ------
    ValueError
        If the file was cut short or edited, or is from a newer release.
    """
    predictor, method, converged = saved.read(Path(path), _CLASSES)
    if not converged:
        warn(f"The fit saved in {path} had not converged.", ConvergenceWarning)
    return _CLASSES[type(predictor)](predictor, method, converged)
