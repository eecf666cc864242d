"""What the two classifiers share: their classes, and how they are fitted and tuned."""

from collections.abc import Hashable, Sequence
from itertools import product
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd

from sparsesvr import _checks
from sparsesvr._arrays import Mask, Vector
from sparsesvr._design import Design
from sparsesvr._exceptions import ConvergenceWarning, InfeasibleError, warn, warn_unused
from sparsesvr._fitting.classification import labels
from sparsesvr._fitting.classification.losses import MarginLoss
from sparsesvr._fitting.classification.pairs import widest
from sparsesvr._fitting.classification.spec import ClassifierSpec
from sparsesvr._fitting.sample import ClassSample
from sparsesvr._fitting.spec import Status
from sparsesvr._models.classification.results import ClassifierResults
from sparsesvr._models.cross_validation import ClassifierCV
from sparsesvr._models.model import Model
from sparsesvr._solvers.kernels import Kernel
from sparsesvr._tuning import metrics
from sparsesvr._tuning.cross_validation import cross_validate
from sparsesvr._tuning.folds import assign_folds

AnyResults = TypeVar("AnyResults", bound=ClassifierResults)


class Classifier(Model[ClassSample], Generic[AnyResults]):
    """A response of class labels and its predictors."""

    _results: type[AnyResults]

    @property
    def classes(self) -> list[Any]:
        """The labels that occur, in level order if the response is categorical, else sorted."""
        return self._sample.classes.tolist()

    def moments(self, label: Hashable) -> tuple[pd.Series, pd.DataFrame]:
        """The mean and the covariance of one class, in the data's units.

        The covariance has the number of rows as its divisor, as in the model.
        """
        if label not in self.classes:
            raise ValueError(f"label must be one of {self.classes}, not {label!r}.")
        sample, names = self._sample, list(self._sample.design.features.names)
        rows = sample.members[self.classes.index(label)]
        X, weights = sample.design.X[rows], sample.weights[rows]
        covariance = np.atleast_2d(np.cov(X.T, aweights=weights, bias=True))
        return pd.Series(weights @ X / weights.sum(), names), pd.DataFrame(covariance, names, names)

    @property
    def _n_columns(self) -> int:
        return self._sample.design.X.shape[1]

    def _make_sample(self, design: Design, weights: Vector, scaled: Mask) -> ClassSample:
        if design.offset is not None:
            raise ValueError(
                f"A classifier has no use for {design.features.offsets[0].label}, which belongs to "
                "a regression. Leave it out, or make it a predictor."
            )
        classes, codes = labels.encode(design.y, weights)
        return ClassSample(design, codes, weights, scaled, np.ones_like(scaled), classes)

    def _fit(self, spec: ClassifierSpec, tuning: str | None = None) -> AnyResults:
        if spec.kernel.seed and not spec.kernel.landmarks:
            warn_unused({"seed": "only landmarks are drawn at random"})
        fit = spec.fit(self._sample)
        if not fit.converged:
            state = f"its relative duality gap is {fit.gap:.1e}"
            if np.isinf(fit.gap):
                state = "its planes do not yet meet the constraints, so do not use them"
            warn(f"The fit did not converge: {state}. {spec.loss.remedy}", ConvergenceWarning)
        return self._results(self, fit, tuning)

    def _cross_validate(
        self,
        kernels: Sequence[Kernel],
        losses: Sequence[MarginLoss],
        *,
        rule: str,
        metric: str,
        folds: object,
        seed: int,
        n_jobs: int | None,
    ) -> ClassifierCV[AnyResults]:
        widest(self._sample, kernels[0])
        grid = [
            ClassifierSpec(kernel=k, loss=loss, rule=rule) for k, loss in product(kernels, losses)
        ]
        measure = metrics.OF_CLASSIFIERS[_checks.choice("metric", metric, metrics.OF_CLASSIFIERS)]
        assigned = assign_folds(self._sample, folds, seed, seed_used=bool(kernels[0].landmarks))
        candidates = cross_validate(self._sample, grid, measure, assigned, n_jobs)
        best_status = candidates.statuses.max(axis=0).min()
        if best_status == Status.INFEASIBLE:
            grid[0].fit(self._sample)  # Its error, if it has one, says which eta would work.
            raise InfeasibleError("Every eta is infeasible in some fold. Give smaller values.")
        if best_status == Status.NOT_CONVERGED:
            raise ValueError(
                "No candidate converged in every fold. Use scale=True or another grid."
            )
        return ClassifierCV(self, candidates, self._fit)
