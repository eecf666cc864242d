"""The Python half of the R package in r_compat/sparsesvr: plain data in, plain data out.

R codes the formula itself and sends the matrix. It insists on the same version of both halves,
so nothing here is a promise to anyone else.
"""

import inspect
import warnings
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from sparsesvr import ConeNHSVM, RegressionResults, SparseSVR, _checks
from sparsesvr._design import Design, limits, values
from sparsesvr._models.results import fit_of
from sparsesvr._predictor.basis import KernelBasis

Plain = dict[str, Any]
Model = TypeVar("Model", SparseSVR, ConeNHSVM)

# What e1071, kernlab and glmnet call our options.
_ALIASES = {"C": "cost", "tolerance": "tol", "nfolds": "folds", "foldid": "folds"}
# The remedies that messages offer, as they are written in R.
_IN_R = {"select()": "tune = TRUE", "scale=True": "scale = TRUE", "fit_path()": "cv.sparsesvr()"}


def call(function: str, *arguments: Any) -> Plain:
    """Call a function of this module, and hand back its error and warnings for R to signal."""
    reply: Plain = {}
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        try:
            reply["value"] = globals()[function](*arguments)
        except Exception as error:
            reply["error"] = _condition(error)
    return reply | {"warnings": [_condition(warning.message) for warning in caught]}


def check_columns(columns: Plain, swept: list[str], n_rows: int) -> None:
    """Refuse what a DataFrame's columns would be refused for, before R expands the factors."""
    width, unnamed = 0, set(swept)
    for name, column in dict(columns).items():
        given = values.read(_series(column).dropna(), name)
        if values.is_text(given):
            values.refuse_disguised(given, name)
        if name in unnamed:
            values.refuse_identifier(given, name)
        width += len(column.get("levels", [name]))
    limits.check_cells(n_rows, width)


def regression(design: Plain, settings: Plain, tune: bool, options: Plain) -> Plain:
    """``sparsesvr()``."""
    model = _model(SparseSVR, design, settings)
    return _regression(_run(model, model.select if tune else model.fit, options))


def cross_validation(design: Plain, settings: Plain, options: Plain) -> Plain:
    """``cv.sparsesvr()``."""
    model = _model(SparseSVR, design, settings)
    cv, rules = _run(model, model.cross_validate, options), ("min", "1se")
    return {
        "table": cv.table.to_dict("list"),
        "loss": cv.loss,
        "folds": (cv.folds + 1).tolist(),
        "chosen": {rule: cv.position(rule) + 1 for rule in rules},
        "fits": {rule: _regression(cv.select(rule)) for rule in rules},
    }


def classification(design: Plain, settings: Plain, tune: bool, options: Plain) -> Plain:
    """``nhsvm()``. Each pair of classes carries all that R needs to predict."""
    model = _model(ConeNHSVM, design, settings)
    fit = _run(model, model.select if tune else model.fit, options)
    predictor, pairs = fit_of(fit).predictor, []
    kernel, scaling = predictor.kernel, predictor.scaling
    for classes, basis, planes in predictor.boundaries:
        pair = {"classes": [k + 1 for k in classes], "planes": planes.T}
        if fit.rule == "nearest":
            pair["lengths"] = basis.lengths(planes).tolist()
        if isinstance(basis, KernelBasis):
            pair["centres"] = scaling.apply(basis.centres)
        pairs.append(pair)
    return {
        "classes": fit.classes,
        "coefficients": fit.planes.to_numpy(),
        "centre_rows": [] if kernel.is_linear else (fit.planes.index[1:] + 1).tolist(),
        "fitted.values": fit.fittedvalues.tolist(),
        "scaling": {"center": scaling.center.tolist(), "factor": scaling.factor.tolist()},
        "duels": pairs,
        "kernel": {"name": fit.kernel}
        | {name: getattr(kernel, name) for name in ("gamma", "degree", "coef0", "landmarks")},
        "worst_case_accuracy": fit.worst_case_accuracy.tolist(),
        "tuning": fit.tuning,
    } | _attributes(fit, "eta", "theta", "rule", "solver", "objective", "converged", "n_iter")


def _regression(fit: RegressionResults) -> Plain:
    return {
        "method": fit_of(fit).spec.title,
        "coefficients": fit.params.tolist(),
        "scaled_coefficients": fit.scaled_params.tolist(),
        "index": (fit.support_vectors + 1).tolist(),
        "history": fit.history.to_dict("list"),
        "options": {name: np.asarray(value).tolist() for name, value in fit.options.items()},
    } | _attributes(
        fit, "tube", "objective", "converged", "n_iter", "backend", "backend_version", "tuning"
    )


def _model(family: type[Model], given: Plain, settings: Plain) -> Model:
    y = _series(given["y"]).rename(given["response"])
    described = {name: given[name] for name in ("names", "terms", "scalable", "weights")}
    return family(y, Design.from_coded(y, given["x"], **described), **settings)


def _run(model: SparseSVR | ConeNHSVM, method: Callable[..., Any], options: Plain) -> Any:
    """Call a method with options from R, where a named vector has become a dict."""
    options = dict(options)
    methods = (method, model.fit, *([model.cross_validate] if method != model.fit else []))
    known = {name for each in methods for name in inspect.signature(each).parameters} - {"options"}
    for name in options.keys() - known:
        hint = _checks.hint(_ALIASES.get(name, name), known)
        raise ValueError(f"There is no argument {name!r}.{hint}")
    if isinstance(options.get("start"), dict):
        options["start"] = pd.Series(options["start"])
    return method(**options)


def _series(column: Plain) -> pd.Series:
    """R sends numbers, and text or a factor as codes from 1; a missing value is NaN."""
    if "levels" not in column:
        return pd.Series(column["values"])
    codes = np.nan_to_num(column["values"]).astype(int) - 1
    factor = pd.Series(pd.Categorical.from_codes(codes, pd.Index(column["levels"])))
    return factor.astype(object) if column["text"] else factor


def _attributes(fit: object, *names: str) -> Plain:
    return {name: np.asarray(getattr(fit, name)).tolist() for name in names}


def _condition(raised: object) -> Plain:
    message = str(raised)
    for python, r in _IN_R.items():
        message = message.replace(python, r)
    fields = {"message": message, "max_eta": getattr(raised, "max_eta", None)}
    return {"class": type(raised).__name__, "fields": fields}
