"""Sparse support vector regression and nonparallel-hyperplane classifiers, with R's numbers."""

from sparsesvr import datasets, metrics
from sparsesvr._exceptions import (
    ConvergenceWarning,
    EmptyModelWarning,
    InfeasibleError,
    LeverageWarning,
    UnusedOptionWarning,
)
from sparsesvr._models.candidates import ClassifierCV, RegressionCV
from sparsesvr._models.classification.cone import ConeNHSVM, ConeNHSVMResults
from sparsesvr._models.classification.results import FittedClassifier
from sparsesvr._models.classification.soft import NHSVM, NHSVMResults
from sparsesvr._models.kernel.model import KernelSVR
from sparsesvr._models.kernel.results import FittedKernelSVR, KernelSVRResults
from sparsesvr._models.loading import load
from sparsesvr._models.regression.average import AverageResults, FittedAverage
from sparsesvr._models.regression.models import SparseOLS, SparseSVR
from sparsesvr._models.regression.path import RegressionPath
from sparsesvr._models.regression.results import FittedRegression, RegressionResults

__version__ = "0.2.1"

__all__ = [
    "NHSVM",
    "AverageResults",
    "ClassifierCV",
    "ConeNHSVM",
    "ConeNHSVMResults",
    "ConvergenceWarning",
    "EmptyModelWarning",
    "FittedAverage",
    "FittedClassifier",
    "FittedKernelSVR",
    "FittedRegression",
    "InfeasibleError",
    "KernelSVR",
    "KernelSVRResults",
    "LeverageWarning",
    "NHSVMResults",
    "RegressionCV",
    "RegressionPath",
    "RegressionResults",
    "SparseOLS",
    "SparseSVR",
    "UnusedOptionWarning",
    "datasets",
    "load",
    "metrics",
]
