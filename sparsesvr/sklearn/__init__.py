"""The models as scikit-learn estimators, for pipelines, grid searches and feature selection."""

try:
    from sklearn.base import BaseEstimator  # noqa: F401
    from sklearn.utils.validation import validate_data  # noqa: F401  New in 1.6.
except ImportError as error:
    raise ImportError(
        "sparsesvr.sklearn needs scikit-learn 1.6 or later. Run `conda install -c conda-forge "
        "scikit-learn`, or `pip install --upgrade scikit-learn`."
    ) from error

from sparsesvr.sklearn._classifiers import ConeNHSVMClassifier, NHSVMClassifier
from sparsesvr.sklearn._kernel import KernelSVRRegressor
from sparsesvr.sklearn._regressors import AveragingRegressor, SparseSVRRegressor

__all__ = [
    "AveragingRegressor",
    "ConeNHSVMClassifier",
    "KernelSVRRegressor",
    "NHSVMClassifier",
    "SparseSVRRegressor",
]
