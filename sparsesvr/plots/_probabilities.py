"""How well a classifier's probabilities rank rows, and whether they come true."""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from sparsesvr import _checks
from sparsesvr._arrays import Mask, Vector
from sparsesvr._design import tables
from sparsesvr._models.classification.results import ClassifierResults, FittedClassifier
from sparsesvr._models.results import fit_of, predictor_of
from sparsesvr._tuning.metrics import area_under, roc_curve
from sparsesvr.plots import _canvas
from sparsesvr.plots._canvas import GUIDE, Entry, shortened


def roc(
    fit: FittedClassifier, new: object = None, actual: object = None, *, ax: Axes | None = None
) -> Axes:
    """Draw the ROC curve of ``predict_proba``, with a dot where ``predict`` lies.

    Of two classes the second is the positive one, as in ``glm``. With more, each class has a curve
    against the rest.

    Parameters
    ----------
    fit : ConeNHSVMResults, NHSVMResults or FittedClassifier
        The classifier.
    new : DataFrame or array_like, optional
        Held-out rows, of which incomplete ones are left out. By default the training rows, with
        their weights, which flatter a fit.
    actual : array_like, optional
        The classes of ``new``; by default its response, as the formula makes it. A loaded model
        needs a column with the response's name.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    classes = list(_against_the_rest(fit, new, actual))
    ax = _square(ax, "False positive rate", "True positive rate", new)
    entries: list[Entry] = []
    for label, own, chances, chosen, weights in classes:
        line = ax.plot(*(curve := roc_curve(own, chances, weights)), _dashes(len(entries)))[0]
        rates = (np.average(chosen[rows], weights=weights[rows]) for rows in (~own, own))
        ax.plot(*rates, "o", color=line.get_color())
        entries.append((line, f"{shortened(label, fit.classes)}, AUC {area_under(*curve):.3f}"))
    _canvas.legend(ax, entries)
    return ax


def calibration(
    fit: FittedClassifier,
    new: object = None,
    actual: object = None,
    *,
    bins: int = 10,
    ax: Axes | None = None,
) -> Axes:
    """Draw how often a class occurs against the probability that it was given.

    Parameters
    ----------
    fit, new, actual, ax
        As for :func:`roc`.
    bins : int
        The rows are grouped at so many quantiles of the probability.

    Returns
    -------
    matplotlib.axes.Axes
    """
    cuts = np.linspace(0, 1, _checks.whole("bins", bins) + 1)[1:-1]
    classes = list(_against_the_rest(fit, new, actual))
    ax = _square(ax, "Predicted probability", "Observed share", new)
    entries: list[Entry] = []
    for label, own, chances, _, weights in classes:
        below = weights[order := chances.argsort()].cumsum()
        edges = chances[order][below.searchsorted(cuts * (below[-1] - 1), side="right")]
        groups = edges.searchsorted(chances)
        sizes, *totals = (np.bincount(groups, weights * each) for each in (1, chances, own))
        means = (total[sizes > 0] / sizes[sizes > 0] for total in totals)
        line = ax.plot(*means, "o" + _dashes(len(entries)))[0]
        brier = np.average((chances - own) ** 2, weights=weights)
        entries.append((line, f"{shortened(label, fit.classes)}, Brier score {brier:.3f}"))
    _canvas.legend(ax, entries)
    return ax


class _OneClass(NamedTuple):
    """For each row: whether it is of this class, its probability, and whether it was predicted."""

    label: Hashable
    own: Mask
    chances: Vector
    chosen: Mask
    weights: Vector


def _against_the_rest(fit: FittedClassifier, new: object, actual: object) -> Iterator[_OneClass]:
    _canvas.require("fit", fit, FittedClassifier, "a classifier's fit() or select()")
    chances = pd.DataFrame(found := fit.predict_proba(new))
    weights = np.ones(len(chances))
    if new is None and isinstance(fit, ClassifierResults):
        weights = fit_of(fit).sample.weights
        actual = fit.model.y if actual is None else actual
    elif actual is None:
        actual = _classes_in(tables.to_pandas(new), fit)
    labels = tables.as_column(actual, "actual", chances.index, isinstance(found, pd.DataFrame))
    used = labels.notna().to_numpy() & chances.notna().all(axis=1).to_numpy() & (weights > 0)
    codes, predicted = (
        pd.Index(fit.classes, dtype=object).get_indexer(pd.Index(np.asarray(given, object)[used]))
        for given in (labels, fit.predict(new))
    )
    if (unknown := labels[used][codes < 0]).size:
        raise ValueError(f"actual has {unknown.tolist()[0]!r}, but the classes are {fit.classes}.")
    if len(present := np.unique(codes)) < 2:
        raise ValueError("The rows must have at least two of the classes.")
    for k in present[1:] if len(fit.classes) == 2 else present:
        chance = chances.to_numpy()[used, k]
        yield _OneClass(fit.classes[k], codes == k, chance, predicted == k, weights[used])


def _classes_in(table: object, fit: FittedClassifier) -> object:
    features, remedy = predictor_of(fit).features, "Give the rows' classes as actual."
    columns = table if isinstance(table, pd.DataFrame | dict) else {}
    if (name := features.response) in features.inputs:
        raise ValueError(f"{name!r} is a predictor. {remedy}")
    if name in columns:
        return columns[name]
    # A saved model lacks what its response learnt from the data, such as a median.
    if isinstance(fit, ClassifierResults):
        response = fit_of(fit).sample.design.response
        if not (absent := [column for column in response.columns if column not in columns]):
            return response.as_response(tables.as_frame(table, "new"))
        name = absent[0]
    raise ValueError(f"new has no column {name!r}. {remedy}")


def _dashes(position: int) -> str:
    """Another kind of line each time that the ten colours are used up."""
    return ("-", "--", "-.", ":")[position // 10 % 4]


def _square(ax: Axes | None, xlabel: str, ylabel: str, new: object) -> Axes:
    ax = _canvas.labelled_axes(ax, xlabel + ", in the training rows" * (new is None), ylabel)
    ax.plot([0, 1], [0, 1], ":", **GUIDE)
    return ax
