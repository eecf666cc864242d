"""What the two classifiers share: their classes, and how they are fitted and tuned."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd

from sparsesvr import _checks
from sparsesvr._arrays import Mask, Vector
from sparsesvr._design import Design
from sparsesvr._exceptions import ConvergenceWarning, EmptyModelWarning, InfeasibleError, warn
from sparsesvr._fitting.classification import labels
from sparsesvr._fitting.classification.costs import read_class_weight, read_threshold
from sparsesvr._fitting.classification.losses import MarginLoss
from sparsesvr._fitting.classification.pairs import widest
from sparsesvr._fitting.classification.spec import ClassifierFit, ClassifierSpec
from sparsesvr._fitting.sample import ClassSample
from sparsesvr._fitting.spec import Status
from sparsesvr._models.candidates import ClassifierCV
from sparsesvr._models.cautions import or_scale, warn_of_gross_cells, warn_of_narrow_kernel
from sparsesvr._models.classification import diagnostics
from sparsesvr._models.classification.results import ClassifierResults
from sparsesvr._models.model import Model
from sparsesvr._predictor.decisions import least_margins
from sparsesvr._solvers.kernels import Kernel
from sparsesvr._tuning.calibration import CalibratedSpec, tuned_thresholds
from sparsesvr._tuning.cross_validation import cross_validate
from sparsesvr._tuning.folds import Folds
from sparsesvr._tuning.metrics import OF_CLASSIFIERS, Metric

AnyResults = TypeVar("AnyResults", bound=ClassifierResults)
_COSTLY_GB = 2


class Classifier(Model[ClassSample], Generic[AnyResults]):
    """A response of class labels and its predictors."""

    _results: type[AnyResults]
    cross_validate: Callable[..., ClassifierCV[AnyResults]]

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

    def select(self, **options: Any) -> AnyResults:
        """The best fit in ``cross_validate``, whose options it takes, at a tuned threshold."""
        return self.cross_validate(**options).select("min")

    def _make_sample(self, design: Design, weights: Vector, scaled: Mask) -> ClassSample:
        if design.offset is not None:
            raise ValueError(
                f"A classifier has no use for {design.features.offsets[0].label}, which belongs to "
                "a regression. Leave it out, or make it a predictor."
            )
        classes, codes = labels.encode(design, weights)
        return ClassSample(design, codes, weights, scaled, np.ones_like(scaled), classes)

    def _spec(
        self,
        loss: MarginLoss,
        kernel: Kernel,
        *,
        penalty: str,
        rule: str | None,
        class_weight: object,
        threshold: object,
    ) -> ClassifierSpec:
        """The options that both classifiers take, checked and joined to a loss and a kernel."""
        loss = replace(loss, class_weight=read_class_weight(self._sample, class_weight))
        if loss.class_weight and not loss.weighs_classes and threshold is None:
            rule = "probable" if rule is None else rule
        spec = (CalibratedSpec if rule == "probable" else ClassifierSpec)(
            loss=loss,
            kernel=kernel,
            penalty=penalty,
            rule="sign" if rule is None else rule,
            threshold=read_threshold(self._sample, threshold),
        )
        self._warn_of_cost(spec)
        warn_of_gross_cells(self._sample)
        warn_of_narrow_kernel(self._sample, kernel)
        return spec

    def _warn_of_cost(self, spec: ClassifierSpec) -> None:
        """Say what a large kernel will take, before it takes it."""
        width = widest(self._sample, spec.kernel)
        gigabytes = spec.loss.kernel_copies * 8 * width**2 / 1e9
        if gigabytes > _COSTLY_GB and not spec.kernel.is_linear:
            warn(
                f"A kernel on {width:,} rows takes about {gigabytes:.1f} GB, and a time that grows "
                "with the cube of the rows. Pass landmarks=500, say, to centre it on that many "
                "rows while still fitting to all."
            )

    def _report(
        self, fit: ClassifierFit, tuning: str | None = None, table: pd.DataFrame | None = None
    ) -> AnyResults:
        """The results, after any warnings."""
        spec, loss = fit.spec, fit.spec.loss
        if not fit.converged:
            state = f"its relative duality gap is {fit.gap:.1e}"
            if np.isinf(fit.gap):
                state = "its planes do not yet meet the constraints, so do not use them"
            remedy = or_scale(self._sample, loss.remedy)
            warn(f"The fit did not converge: {state}. {remedy}", ConvergenceWarning)
        if spec.selects and not fit.predictor.needed.any():
            remedy = diagnostics.or_balance(spec, "Lower c1, or raise c2.")
            warn(f"No variable was selected. {remedy}", EmptyModelWarning)
        diagnostics.warn_of_nearest_rule(fit)
        return self._results(self, fit, tuning, table)

    def _refit(
        self, metric: Metric, folds: Folds, spec: ClassifierSpec, tuning: str, table: pd.DataFrame
    ) -> AnyResults:
        """Fit the chosen candidate, and tune its thresholds unless they are settled."""
        fit, costs = spec.fit(self._sample), metric.costs(self._sample)
        diagnostics.warn_of_outweighed_class(self._sample, costs)
        if spec.threshold is None and spec.rule != "probable":
            thresholds, held_out = tuned_thresholds(fit, folds, costs)
            fit, y = fit.at(thresholds), self._sample.y[held_out.rows]
            if thresholds.any():
                rate = OF_CLASSIFIERS["balanced" if metric.balanced else "error"]
                rate = rate.weighted(metric.class_weight)
                scores = least_margins(held_out.margins - thresholds[:, None])
                error = rate.error(y, scores, held_out.weights * costs[y])
                tuning += f"; moving the threshold then made the {rate.label} {error:.4g}"
        return self._report(fit, tuning, table)

    def _cross_validate(
        self,
        kernels: Sequence[Kernel],
        losses: Sequence[MarginLoss],
        *,
        rule: str | None,
        metric: str,
        folds: object,
        seed: int,
        n_jobs: int | None,
        **shared: Any,
    ) -> ClassifierCV[AnyResults]:
        measure = OF_CLASSIFIERS[_checks.choice("metric", metric, OF_CLASSIFIERS)]
        if metric == "log_loss" and (rule := rule or "probable") != "probable":
            raise ValueError(f"metric='log_loss' needs rule='probable', not {rule!r}.")
        spec = self._spec(losses[0], kernels[0], rule=rule, **shared)
        # Asked for twice, the classes are still balanced once.
        if not (measure.balanced and isinstance(shared["class_weight"], str)):
            measure = measure.weighted(spec.loss.class_weight)
        if measure.balanced:
            diagnostics.warn_of_imbalance(self._sample, measure, spec)
        assigned = self._folds(folds, seed, strata=self._sample.y)
        self._require_spread(assigned, in_every_fold=metric == "auc")
        losses = [replace(loss, class_weight=spec.loss.class_weight) for loss in losses]
        grid = [[replace(spec, kernel=kernel, loss=loss) for loss in losses] for kernel in kernels]
        whole = self._sample if spec.selects else None
        candidates = cross_validate(self._sample, grid, measure, assigned, n_jobs, whole)
        best_status = candidates.statuses.max(axis=0).min()
        if best_status == Status.INFEASIBLE:
            spec.fit(self._sample)  # Its error, if it has one, says which eta would work.
            raise InfeasibleError("Every eta is infeasible in some fold. Give smaller values.")
        if best_status == Status.NOT_CONVERGED:
            remedy = or_scale(self._sample, "Give another grid.")
            raise ValueError(f"No candidate converged in every fold. {remedy}")
        return ClassifierCV(self, candidates, partial(self._refit, measure, assigned))

    def _require_spread(self, folds: Folds, *, in_every_fold: bool) -> None:
        for label, rows in zip(self.classes, self._sample.members, strict=True):
            if (count := len(np.unique(folds.ids[rows]))) == 1:
                raise ValueError(
                    f"Every row of class {label!r} ({len(rows)} in all) is in one fold, so it "
                    "could never be predicted. Merge or leave out that class, or give other folds."
                )
            if in_every_fold and count <= folds.ids.max():
                raise ValueError(
                    f"metric='auc' needs every class in every fold, but {label!r} is in only "
                    f"{count}. Use fewer folds, or another metric."
                )
