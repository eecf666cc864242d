"""A fitted classifier: planes, predictions, probabilities and a summary."""

import os
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from sparsesvr import metrics
from sparsesvr._arrays import Matrix
from sparsesvr._fitting.classification.spec import ClassifierFit
from sparsesvr._models.results import Fitted, Results, predictor_of
from sparsesvr._predictor.planes import PlanesPredictor
from sparsesvr._predictor.predictor import as_series, as_table
from sparsesvr._solvers.kernels import KernelFunction
from sparsesvr._tuning.calibration import calibrated
from sparsesvr._tuning.calibration_folds import TooFewRowsError

if TYPE_CHECKING:
    from sparsesvr._models.summary import Summary


class FittedClassifier(Fitted[PlanesPredictor]):
    """A classifier without its data, as :func:`load` returns it."""

    @property
    def classes(self) -> list[Any]:
        """The labels, in level order if the response is categorical, else sorted."""
        return self._predictor.classes.tolist()

    @property
    def kernel(self) -> str | KernelFunction:
        """The kernel's name, or the user's function."""
        return self._predictor.kernel.function

    @property
    def gamma(self) -> float | None:
        """The kernel's ``gamma``, if it has one."""
        return self._predictor.kernel.gamma

    @property
    def rule(self) -> str:
        """How the planes decide: "sign", "nearest" or "probable"."""
        return self._predictor.rule

    @property
    def threshold(self) -> float | pd.Series:
        """The margin above which the first of two classes is chosen; with more, each pair's.

        Under ``rule="probable"`` it is where the two classes' weighted probabilities are equal.
        """
        thresholds, names = self._predictor.thresholds, self._predictor.pair_names
        if len(names) == 1:
            return thresholds.item()
        return pd.Series(thresholds, names, name="threshold", copy=True)

    @property
    def selected(self) -> list[str]:
        """The variables that some pair of classes uses, which are all that predicting needs."""
        return self._predictor.selected

    @property
    def params(self) -> pd.Series | pd.DataFrame:
        """The linear boundary in the data's units, with ``(Intercept)`` first.

        It is the first plane less the second and the threshold, so it is positive for the first
        class. With more than two classes there is a column for each pair. Under ``rule="nearest"``,
        whose boundary is not one plane, it is that of ``rule="sign"``. A kernel fit has none.
        """
        if not self._predictor.kernel.is_linear:
            raise AttributeError("Only the linear kernel has params. A kernel fit has planes.")
        equations = self._predictor.equations()
        return equations.iloc[:, 0] if equations.shape[1] == 1 else equations

    @property
    def planes(self) -> pd.DataFrame:
        """One plane in each column, named for its class, with ``(Intercept)`` in the first row.

        A linear fit has a row for each predictor, in the data's units. A kernel fit has a row for
        each training row on which the kernel is centred. With more than two classes the columns
        have two levels: the pair, then the class.
        """
        return self._predictor.table(scaled=False)

    @property
    def scaled_planes(self) -> pd.DataFrame:
        """The planes on the standardised predictors; for a kernel fit, the same as ``planes``."""
        return self._predictor.table(scaled=True)

    def decision_function(
        self, new: object = None, *, unseen: str = "raise"
    ) -> pd.Series | pd.DataFrame | Matrix:
        """For each row a value that, as in e1071, is positive for the first of two classes.

        It is the margin less ``threshold``. The margin is ``f1 - f2`` or, under ``rule="nearest"``,
        the distance to the second plane less that to the first. With more than two classes there is
        a column for each pair. The arguments are those of :meth:`predict`; an array gives an array.
        """
        rows, names = self._rows(new, unseen), self._predictor.pair_names
        values = self._predictor.decisions(self._predictor.widened(rows))
        if len(names) == 1:
            return as_series(rows, values[0], names[0])
        return as_table(rows, values.T, pd.Index(names))

    def predict_proba(self, new: object = None, *, unseen: str = "raise") -> pd.DataFrame | Matrix:
        """The probability of each class, with a column for each in the order of ``classes``.

        As in LIBSVM, a sigmoid is fitted to each pair's margins at held-out rows, and the pairs are
        then coupled. That takes five more fits, made when probabilities are first asked for or
        saved. Only ``rule="probable"`` with no ``class_weight`` always predicts the most probable
        class. The arguments are those of :meth:`predict`; an array gives an array.

        Raises
        ------
        ValueError
            If a class had fewer than three rows.
        """
        X = self._predictor.widened(rows := self._rows(new, unseen))
        return as_table(rows, self._calibrated.probabilities(X).T, pd.Index(self.classes))

    def plane_values(self, new: object = None, *, unseen: str = "raise") -> pd.DataFrame | Matrix:
        """The value of each plane at each row, with the columns of ``planes``."""
        X = self._predictor.widened(rows := self._rows(new, unseen))
        values = np.vstack([boundary.values(X) for boundary in self._predictor.boundaries])
        return as_table(rows, values.T, self._predictor.plane_names)

    @property
    def _calibrated(self) -> PlanesPredictor:
        return self._predictor


class ClassifierResults(Results[ClassifierFit], FittedClassifier):
    """Two planes for every two classes."""

    @property
    def objective(self) -> float:
        """The model's objective on the standardised predictors, summed over pairs of classes."""
        return self._fit.objective

    @property
    def gap(self) -> float:
        """The relative duality gap, which bounds the objective's error; the worst of the pairs."""
        return self._fit.gap

    @property
    def worst_case_accuracy(self) -> pd.Series:
        """For each class, the least chance of a correct prediction, at the fit's threshold.

        The least is over all distributions with the class's sample mean and covariance (of the
        kernel's values, for a kernel fit). It takes those moments as known, so it says little
        where columns are many beside rows. With more than two classes, a class's chances of losing
        to each other class are added, which bounds the vote. A fit with ``rule="nearest"`` has no
        such bound, and gives that of ``rule="sign"`` at 0.
        """
        bounds = self._fit.worst_case_accuracy
        return pd.Series(bounds, self.classes, name="worst_case_accuracy", copy=True)

    @property
    def confusion(self) -> pd.DataFrame:
        """The rows used, counted by actual class (down) and predicted class (across)."""
        sample = self._fit.sample
        weights = None if np.all(sample.weights == 1) else sample.weights
        table = metrics.confusion_table(sample.design.y, self.fittedvalues, weights=weights)
        return table.reindex(index=self.classes, columns=self.classes)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write what predicting needs as JSON, which :func:`sparsesvr.load` reads in any release.

        The probabilities are calibrated and saved too, unless a class is too small for that.

        Parameters
        ----------
        path : str or path
            The file, which is written whole or not at all. It holds no training rows but those
            on which a kernel is centred.

        Raises
        ------
        ValueError
            If the kernel is a Python function.
        """
        predictor = self._predictor if callable(self.kernel) else with_probabilities(self)
        FittedClassifier(predictor, self._method, self._converged).save(path)

    def summary(self) -> "Summary":
        from sparsesvr._models.classification.summary import summarise

        return summarise(self._fit, self.tuning, self.confusion.to_numpy())

    @cached_property
    def _calibrated(self) -> PlanesPredictor:
        return calibrated(self._fit)


def with_probabilities(fitted: FittedClassifier) -> PlanesPredictor:
    """The predictor, calibrated unless a class is too small, for a file or for R to keep."""
    try:
        return fitted._calibrated
    except TooFewRowsError:
        return predictor_of(fitted)
