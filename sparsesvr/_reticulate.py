"""The Python half of the R package in r_compat/sparsesvr: plain data in, plain data out.

R codes the formula itself and sends the matrix. It insists on the same version of both halves,
so nothing here is a promise to anyone else.
"""

import inspect
import multiprocessing
import re
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import singledispatch
from typing import Any

import numpy as np
import pandas as pd

import sparsesvr as ss
from sparsesvr import _checks
from sparsesvr._arrays import Mask
from sparsesvr._design import Design, Scaling, limits, values
from sparsesvr._design.crossings import Crossings
from sparsesvr._exceptions import CODE
from sparsesvr._models.classification.results import ClassifierResults, with_probabilities
from sparsesvr._models.results import fit_of
from sparsesvr._predictor.basis import KernelBasis
from sparsesvr._solvers.kernels import Kernel
from sparsesvr._tuning.parallel import is_fork

Plain = dict[str, Any]

# Under the names that R's argument ``method`` gives them.
_MODELS = {
    "svr": ss.SparseSVR,
    "ols": ss.SparseOLS,
    "kernel": ss.KernelSVR,
    "cone": ss.ConeNHSVM,
    "soft": ss.NHSVM,
}
# The constructors' options; R has dealt with the others.
_SETTINGS = {"scale", "unpenalized", "weight_type"}

_IN_R = {
    "True": "TRUE",
    "False": "FALSE",
    "None": "NULL",
    "fit()": "tune = FALSE",
    "select()": "tune = TRUE",
    "fit_path()": "path.sparsesvr()",
    "cross_validate()": "cv.sparsesvr()",
    "stability()": "stability.sparsesvr()",
    "average()": "average.sparsesvr()",
    "KernelSVR": "kernelsvr()",
    "SparseSVR": 'sparsesvr(method = "svr")',
    "SparseSVR.select()": "sparsesvr(tune = TRUE)",
    "SparseOLS": 'sparsesvr(method = "ols")',
    "NHSVM": 'nhsvm(method = "soft")',
}


class UnknownOptionError(ValueError):
    """R adds what to use instead, if ``option`` is another package's."""

    def __init__(self, option: str, hint: str) -> None:
        super().__init__(hint.strip())
        self.option = option


def call(function: str, *arguments: Any) -> Plain:
    """Call a function of this module, and hand back its error and warnings for R to signal."""
    reply: Plain = {}
    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
        try:
            reply["value"] = globals()[function](*arguments)
        except Exception as error:
            reply["error"] = _condition(error)
    # A path or a cross-validation makes two fits, which may have the same to say.
    distinct = {str(warning.message): warning.message for warning in caught}
    return reply | {"warnings": [_condition(warning) for warning in distinct.values()]}


def stop_workers() -> None:
    """End the processes that joblib keeps for the next call, if any, and remove their folder."""
    from joblib.externals.loky import get_reusable_executor

    if multiprocessing.active_children() and not is_fork():
        get_reusable_executor(reuse=True).terminate()


def check_cells(n_rows: float, n_columns: float) -> None:
    """Refuse a matrix that is too large, before R makes it."""
    limits.check_cells(int(n_rows), int(n_columns))


def check_columns(columns: Plain, swept: list[str]) -> None:
    """Refuse what a DataFrame's columns would be refused for, before R expands the factors."""
    unnamed = set(swept)
    for name, column in dict(columns).items():
        given = values.read(_series(column).dropna(), name)
        if values.is_text(given):
            values.refuse_disguised(given, name, column.get("written"))
        if name in unnamed:
            values.refuse_identifier(given, name)


def run(family: str, verb: str, given: Plain, options: Plain, probability: bool) -> Plain:
    """Make a model of R's design, and call one of its verbs."""
    options, make = dict(options), _MODELS[family]
    settings = _SETTINGS & _parameters(make)
    known = settings | _options(make, verb)
    for name in options:
        if name in known:
            continue
        if verb == "select" and name in _options(make, "fit"):
            raise ValueError(f"{name} is for fit(), and does not apply with select().")
        raise UnknownOptionError(name, _checks.hint(name, known))
    for name in ("start", "threshold"):
        if isinstance(options.get(name), dict):
            options[name] = pd.Series(options[name])

    design = _design(given)
    model = make(design.y, design, **{name: options.pop(name) for name in settings & {*options}})
    result = getattr(model, verb)(**options)
    return _classifier(result, probability) if probability else _plain(result)


def _design(given: Plain) -> Design:
    y = _series(given["y"]).rename(given["response"]).set_axis(given["row_names"])
    described = {name: given[name] for name in ("names", "terms", "scalable", "weights")}
    expanded, crossed = (
        dict(zip(given[f"{part}_names"], given[part].T, strict=True))
        for part in ("expanded", "crossed")
    )
    crossings = Crossings(
        {term: parts for term, *parts in given["products"]}, crossed, set(given["factors"])
    )
    design = Design.from_coded(y, given["x"], **described)
    return replace(design, expanded=expanded, crossings=crossings)


@singledispatch
def _plain(result: object) -> Plain:
    """What R keeps of a verb's result. Its positions count from 1."""
    raise NotImplementedError(type(result))


@_plain.register
def _regression(fit: ss.RegressionResults) -> Plain:
    return _with_tube(fit) | {"history": _columns(fit.history)}


@_plain.register
def _kernel_regression(fit: ss.KernelSVRResults) -> Plain:
    predictor = fit_of(fit).predictor
    basis = predictor.basis
    return (
        _with_tube(fit)
        | _standardised(predictor.needed, basis.scaling, basis.kernel)
        | {"centres": basis.scaling.apply(basis.centres)}
    )


@_plain.register
def _average(fit: ss.AverageResults) -> Plain:
    predictor = fit_of(fit).predictor
    slopes = predictor.slopes.tocoo()
    return (
        _numeric(fit)
        | _attributes(fit, "inclusion", "inclusion_error", "n_draws")
        | _attributes(predictor, "needed", "always")
        | {
            "held": fit.inclusion.index[fit_of(fit).widened.held[1:]].tolist(),
            "clusters": fit.clusters.to_dict("records"),
            "spread": predictor.spread._asdict(),
            "draws": {
                "intercepts": predictor.intercepts(),
                "noise": predictor.step * predictor.noise,
                "draw": slopes.row.astype(np.int32) + 1,
                "column": slopes.col.astype(np.int32) + 1,
                "slopes": slopes.data * (predictor.step * predictor.factor[slopes.col]),
            },
        }
    )


@_plain.register
def _cross_validation(cv: ss.RegressionCV) -> Plain:  # type: ignore[type-arg]
    return _candidates(cv, "min", "1se") | {"loss": cv.loss, "folds": (cv.folds + 1).tolist()}


@_plain.register
def _path(path: ss.RegressionPath) -> Plain:
    return _candidates(path, "ebic", "bic") | {
        "coefficients": path.params.to_numpy().T,
        "scaled_coefficients": path.scaled_params.to_numpy().T,
    }


@_plain.register
def _stability(frequency: pd.Series) -> Plain:
    return {"frequency": frequency.tolist()}


@_plain.register
def _classifier(fit: ClassifierResults, probability: bool = False) -> Plain:
    predictor, pairs = with_probabilities(fit) if probability else fit_of(fit).predictor, []
    for k, (classes, basis, planes) in enumerate(predictor.boundaries):
        threshold = float(predictor.thresholds[k])
        pair = {"classes": [1 + at for at in classes], "planes": planes.T, "threshold": threshold}
        if predictor.sigmoids is not None:
            # R has the decision value, which is the margin less the threshold.
            intercept, slope = predictor.sigmoids[k].tolist()
            pair["sigmoid"] = [intercept + slope * threshold, slope]
        if fit.rule == "nearest":
            pair["lengths"] = basis.lengths(planes).tolist()
        if isinstance(basis, KernelBasis):
            pair["centres"] = predictor.scaling.apply(basis.centres)
        pairs.append(pair)
    cone = ("eta", "theta", "solver", "n_iter") if isinstance(fit, ss.ConeNHSVMResults) else ()
    linear = predictor.kernel.is_linear
    return (
        _common(fit)
        | _attributes(fit, "classes", "rule", "objective", "worst_case_accuracy", *cone)
        | _attributes(predictor, "class_weight")
        | _standardised(predictor.needed, predictor.scaling, predictor.kernel)
        | {
            "coefficients": fit.planes.to_numpy(),
            "boundary": np.c_[fit.params] if linear and fit.rule != "nearest" else None,
            "centre_rows": [] if linear else _positions(fit, fit.planes.index[1:]),
            "duels": pairs,
        }
    )


def _common(fit: Any) -> Plain:
    return _attributes(fit, "converged", "tuning") | {
        "method": fit_of(fit).spec.title,
        "options": {name: np.asarray(value).tolist() for name, value in fit.options.items()},
        "tuning_table": None if fit.tuning_table is None else _columns(fit.tuning_table),
    }


def _numeric(fit: Any) -> Plain:
    odd = fit.outliers().fillna({"column": ""})
    return _common(fit) | {
        "coefficients": fit.params.tolist(),
        "set_aside": _positions(fit, fit.set_aside),
        "outliers": _columns(odd) | {"row": _positions(fit, odd.index)},
    }


def _with_tube(fit: Any) -> Plain:
    return (
        _numeric(fit)
        | _attributes(fit, "tube", "objective", "n_iter", "backend", "backend_version")
        | {
            "scaled_coefficients": fit.scaled_params.tolist(),
            "index": _positions(fit, fit.support_vectors),
        }
    )


def _standardised(needed: Mask, scaling: Scaling, kernel: Kernel) -> Plain:
    shape = _attributes(kernel, "gamma", "degree", "coef0", "landmarks")
    return {
        "needed": needed.tolist(),
        "scaling": _attributes(scaling, "center", "factor"),
        "kernel": {"name": kernel.function} | shape,
    }


def _candidates(candidates: Any, *rules: str) -> Plain:
    return {
        "table": _columns(candidates.table),
        "chosen": {rule: candidates.position(rule) + 1 for rule in rules},
        "fits": {rule: _plain(candidates.select(rule)) for rule in rules},
    }


def _positions(fit: Any, labels: pd.Index) -> list[int]:
    return [1 + position for position in fit.model.y.index.get_indexer(labels).tolist()]


def _columns(table: pd.DataFrame) -> Plain:
    return {str(name): column.tolist() for name, column in table.items()}


def _attributes(fit: object, *names: str) -> Plain:
    return {name: np.asarray(getattr(fit, name)).tolist() for name in names}


def _parameters(function: Callable[..., Any]) -> set[str]:
    return inspect.signature(function).parameters.keys() - {"self", "options"}


def _options(make: type, verb: str) -> set[str]:
    """A verb's own options, and those of the verb to which it passes any others."""
    method = getattr(make, verb)
    if verb == "fit" or inspect.getfullargspec(method).varkw is None:
        return _parameters(method)
    return _parameters(method) | _options(make, "cross_validate" if verb == "select" else "fit")


def _series(column: Plain) -> pd.Series:
    """R sends numbers, and text or a factor as codes from 1; a missing value is NaN."""
    if "levels" not in column:
        return pd.Series(column["values"])
    codes = np.nan_to_num(column["values"]).astype(int) - 1
    kind = pd.CategoricalDtype(column["levels"])
    factor = pd.Series(pd.Categorical.from_codes(codes, dtype=kind))
    return factor.astype(object) if column["text"] else factor


def _condition(raised: object) -> Plain:
    """The classes and fields of an error or a warning, with the code in its message spelt as R."""
    kinds = type(raised).__mro__
    fields = vars(raised) | {"message": CODE.sub(_in_r, str(raised))}
    return {"class": [kind.__name__ for kind in kinds[: kinds.index(Exception)]], "fields": fields}


def _in_r(code: re.Match[str]) -> str:
    if value := code["value"]:
        return f"{code['option']} = " + _IN_R.get(value, value).replace("'", '"')
    if items := code["items"]:
        return f"c({items})"
    return _IN_R.get(code[0]) or _IN_R.get(code["word"], code[0])
