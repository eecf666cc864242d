"""Pictures of fits and of their tuning.

Each function draws on the matplotlib Axes given as ``ax``, or on a new figure, and returns the
Axes, so a plot can be changed, arranged and saved like any other.
"""

from sparsesvr.plots._classification import convergence, planes
from sparsesvr.plots._outliers import outlier_map, qq
from sparsesvr.plots._probabilities import calibration, roc
from sparsesvr.plots._regression import history, inclusion, path, residuals, stability
from sparsesvr.plots._tuning import cross_validation

__all__ = [
    "calibration",
    "convergence",
    "cross_validation",
    "history",
    "inclusion",
    "outlier_map",
    "path",
    "planes",
    "qq",
    "residuals",
    "roc",
    "stability",
]
