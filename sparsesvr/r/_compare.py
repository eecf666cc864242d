"""One fit by each backend, side by side."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from sparsesvr import _checks
from sparsesvr._backends.kernel import classify_in_r
from sparsesvr._backends.solvers import PACKAGES
from sparsesvr._models.classification.results import ClassifierResults
from sparsesvr._models.kernel.results import KernelSVRResults
from sparsesvr._models.regression.results import RegressionResults
from sparsesvr._models.results import fit_of


def compare(
    fit: RegressionResults | KernelSVRResults | ClassifierResults,
    *,
    scaled: bool = False,
    packages: str | Sequence[str] = PACKAGES,
) -> pd.DataFrame:
    """Refit with R's solvers and put the answers side by side.

    Parameters
    ----------
    fit : RegressionResults, KernelSVRResults or a classifier's results
        A fit of :class:`~sparsesvr.SparseSVR` or :class:`~sparsesvr.KernelSVR`, by any backend,
        or of a classifier.
    scaled : bool, default False
        Compare a regression on the standardised scale rather than in the data's units.
    packages : sequence of {"e1071", "kernlab"}, default both
        The R packages to run.

    Returns
    -------
    DataFrame
        For a regression, the columns ``native``, ``e1071`` and ``kernlab``, and
        ``max_difference``, the largest difference between any two of them. The rows are the
        coefficients or, with a kernel, whose coefficients need not be unique, the fitted values.

        Neither package has our classifiers, so there is nothing to check them against. The table
        instead has each row's ``actual`` class, the ``fitted`` one, and that of each package's
        ordinary SVM (``e1071 SVM``, ``kernlab SVM``) with the same kernel and a cost of 1.
        That is another model, and it may rightly differ.

    Raises
    ------
    ValueError
        If R or a package is missing, or if the model has weights, unpenalised variables or a
        Python function as its kernel.
    """
    _checks.flag("scaled", scaled)
    packages = [packages] if isinstance(packages, str) else packages
    packages = [_checks.choice("packages", name, PACKAGES) for name in packages]
    if isinstance(fit, ClassifierResults):
        if scaled:
            raise ValueError("scaled is for a regression; a classifier is compared by its classes.")
        return _beside_svm(fit, packages)
    if "backend" not in getattr(fit, "options", ()):
        raise ValueError(
            f"compare() needs a fit of SparseSVR, KernelSVR or a classifier, not {fit!r:.80}."
        )
    columns = {}
    for backend in ["native", *packages]:
        same = backend == fit.backend
        refit = fit if same else fit.model.fit(**fit.options | {"backend": backend})
        columns[backend] = _answer(refit, scaled)
    table = pd.DataFrame(columns)
    return table.assign(max_difference=table.max(axis="columns") - table.min(axis="columns"))


def _answer(fit: RegressionResults | KernelSVRResults, scaled: bool) -> pd.Series:
    if isinstance(fit, RegressionResults):
        return fit.scaled_params if scaled else fit.params
    units = fit_of(fit).units
    return (fit.fittedvalues - units.y_mean) / units.y_sd if scaled else fit.fittedvalues


def _beside_svm(fit: ClassifierResults, packages: Sequence[str]) -> pd.DataFrame:
    sample, kernel = fit_of(fit).sample, fit_of(fit).spec.kernel
    if np.any(sample.weights != 1) or callable(kernel.function):
        raise ValueError("R's SVMs cannot honour weights, or a Python function as kernel.")
    X = sample.scaling.apply(sample.design.X)
    table = pd.DataFrame({"actual": sample.design.y, "fitted": fit.fittedvalues.array})
    for package in packages:
        table[f"{package} SVM"] = sample.classes.array[classify_in_r(package, kernel, X, sample.y)]
    return table
