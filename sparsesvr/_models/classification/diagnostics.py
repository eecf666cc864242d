"""Warnings about a classifier's options and weights that work against each other."""

import numpy as np

from sparsesvr._arrays import Vector
from sparsesvr._exceptions import warn
from sparsesvr._fitting.classification.spec import ClassifierFit, ClassifierSpec
from sparsesvr._fitting.sample import ClassSample
from sparsesvr._tuning.metrics import Metric

# Costs that are nearer than this ratio move a boundary little.
_UNEQUAL = 1.5
_MUCH_WORSE = 0.15
# A class with no more rows than this may be a table's cells.
_FEW_CELLS = 10


def or_balance(spec: ClassifierSpec, remedy: str) -> str:
    """Advice on a boundary that ignores the predictors, as one does that gives up a rare class."""
    if spec.class_weight is not None:
        return remedy
    return f"{remedy} Or, if a class is rare, give class_weight='balanced'."


def warn_of_imbalance(sample: ClassSample, balanced: Metric, spec: ClassifierSpec) -> None:
    """Say if other options keep the balanced metric from counting the classes equally."""
    costs, classes = balanced.costs(sample), sample.classes.tolist()
    given = np.array(spec.loss.class_weight or [1.0])
    if given.max() < _UNEQUAL * given.min():
        if spec.rule == "probable" and costs.max() >= _UNEQUAL * costs.min():
            warn(
                "rule='probable' predicts the likeliest class, which neglects a small one even "
                "under metric='balanced'. Give class_weight='balanced' as well."
            )
    elif balanced.class_weight:
        heavy, light = given.argmax(), given.argmin()
        warn(
            "metric='balanced' counts the classes equally, and class_weight multiplies that: in "
            f"the score, a row of {classes[heavy]!r} counts as {costs[heavy] / costs[light]:.3g} "
            f"of {classes[light]!r}. If the weights only undo the classes' sizes, use "
            "metric='error'."
        )


def warn_of_outweighed_class(sample: ClassSample, costs: Vector) -> None:
    """Warn if an error in one sampled row costs more than missing a whole other class."""
    totals = costs * sample.class_sizes
    classes, rare = sample.classes.tolist(), int(totals.argmin())
    for label, rows, cost in zip(classes, sample.members, costs, strict=True):
        weights = sample.weights[rows]
        # Whole weights that vary may be a table's true counts.
        counted = np.ptp(weights) and not np.any(weights % 1)
        if len(rows) > _FEW_CELLS and not counted and cost * np.median(weights) > totals[rare]:
            warn(
                f"One row of {label!r} outweighs all those of {classes[rare]!r}, so its "
                f"{len(rows):,} rows cannot show whether predicting {classes[rare]!r} ever pays. "
                "The error and the probabilities can be far off. Tune with metric='balanced', "
                f"or find more rows of {label!r}."
            )
            return


def warn_of_nearest_rule(fit: ClassifierFit) -> None:
    """A heavy class's plane flattens, which puts it far from every row, its own included."""
    sample, costs = fit.sample, fit.spec.class_weight
    if fit.spec.rule != "nearest" or costs is None:
        return
    for boundary, threshold in zip(fit.predictor.boundaries, fit.predictor.thresholds, strict=True):
        rows = np.hstack([sample.members[k] for k in boundary.classes])
        X, y = sample.design.X[rows], sample.y[rows]
        margins = boundary.margins(X, "nearest")
        chosen = np.array([margins > threshold, margins > 0, boundary.margins(X, "sign") > 0])
        weights = sample.weights[rows] * costs[y]
        nearest, unmoved, sign = np.average(chosen != (y == y[0]), axis=1, weights=weights)
        # A threshold may mend the rule's fault, or be itself to blame.
        if min(nearest, unmoved) > sign + _MUCH_WORSE:
            first, second = (sample.classes.tolist()[k] for k in boundary.classes)
            warn(
                f"rule='nearest' works against class_weight: between {first!r} and {second!r} its "
                f"weighted training error is {nearest:.2f}. With rule='sign'"
                f"{' and no threshold' * bool(threshold)} it is {sign:.2f}."
            )


def warn_of_lost_guarantee(fit: ClassifierFit, eta: tuple[float, ...]) -> None:
    """A class with a larger eta than another was meant to have it, which a threshold can undo."""
    if fit.spec.rule == "nearest":
        return
    remedy = "threshold=0" if fit.spec.rule == "sign" else "rule='sign' and threshold=0"
    predictor, classes = fit.predictor, fit.sample.classes.tolist()
    for pair, threshold in enumerate(predictor.thresholds):
        # A positive threshold asks more of the first class, and a negative one of the second.
        k, rival = predictor.boundaries[pair].classes[:: 1 if threshold > 0 else -1]
        if abs(threshold) > 1 and eta[k] > min(eta) and 1 - fit.risks[pair, k] < eta[k]:
            warn(
                f"eta={eta[k]:g} no longer holds for {classes[k]!r} against {classes[rival]!r}, as "
                f"the threshold moved to {threshold:.3g}. Give {remedy} to keep it."
            )
