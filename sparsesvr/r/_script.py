"""A fit as an R script: the functions of the ``.R`` files here, then the calls that make it."""

import os
from importlib.metadata import version
from importlib.resources import files
from itertools import compress

import numpy as np

from sparsesvr._arrays import Mask, Vector
from sparsesvr._backends.solvers import RSolver
from sparsesvr._design import Design
from sparsesvr._design.coding import Factor
from sparsesvr._fitting.kernel_regression import KernelFit
from sparsesvr._fitting.regression.spec import RegressionFit
from sparsesvr._fitting.sample import Sample
from sparsesvr._models.classification.results import ClassifierResults
from sparsesvr._models.kernel.results import KernelSVRResults
from sparsesvr._models.regression.results import RegressionResults
from sparsesvr._models.results import fit_of
from sparsesvr.r import _code
from sparsesvr.r._code import literal, vector

# The script compares so many fitted values with ours, to this share of the response's spread.
_ROWS_CHECKED, _AGREEMENT = 20, 0.005
_SCRIPT = """\
# A fit of sparsesvr {version}, made again from the data in plain R with e1071.
# Run it as `Rscript <this file> [<data>.csv]`, or source() it: the result is in `fit`.

path <- {path}
if (sys.nframe() == 0 && length(commandArgs(TRUE))) path <- commandArgs(TRUE)[1]

{functions}
# This fit -----------------------------------------------------------------------------------------

{data}

{fit}
compare_with_fit(
  {check}
)
"""
_SPARSE_FIT = """\
fit <- sparse_fit(
  x[used, , drop = FALSE], y[used],
  {arguments}
)
print(fit, digits = 8, max = 2 * nrow(fit))
fitted_values <- drop(cbind(1, x[used, , drop = FALSE]) %*% fit$params){offsets}
"""
_KERNEL_FIT = """\
fit <- e1071::svm(
  x[used, {columns}, drop = FALSE], y[used],
  {arguments}
)
print(fit)
fitted_values <- fitted(fit){offsets}
print(head(fitted_values), digits = 8)
"""


def script(
    fit: RegressionResults | KernelSVRResults, path: str | os.PathLike[str] = "data.csv"
) -> str:
    """Write a fit as a self-contained R script that needs only e1071.

    The script reads the data, codes and scales them, runs the reweighting loop over
    ``e1071::svm`` and prints the coefficients. For a kernel SVR it calls ``e1071::svm`` once, and
    leaves that model in ``fit``. The fitted values are in ``fitted_values``, and the script warns
    if they are not this fit's. Writing it needs no R.

    Parameters
    ----------
    fit : RegressionResults or KernelSVRResults
        A fit of :class:`~sparsesvr.SparseSVR`, :class:`~sparsesvr.SparseOLS` or
        :class:`~sparsesvr.KernelSVR`.
    path : str or path, default "data.csv"
        The file that the script reads, unless it is given another on its command line: the
        model's data as ``data.to_csv(path)`` or R's ``write.csv`` saves them. For a model of
        arrays, the columns are y, x1, x2, ...

    Returns
    -------
    str
        The R code.

    Raises
    ------
    ValueError
        If the model has weights, unpenalised variables or rows set aside, which e1071 cannot
        honour, or a Python function as its kernel; or if it is a classifier, which e1071 lacks.
    """
    if isinstance(fit, ClassifierResults):
        raise ValueError(
            "script() writes R that needs only e1071, which does not have this classifier. In R, "
            "fit it with nhsvm() of the sparsesvr package; r.compare(fit) sets its classes beside "
            "those of e1071's ordinary SVM."
        )
    if not isinstance(fit, RegressionResults | KernelSVRResults):
        raise ValueError(
            f"script() needs a fit of SparseSVR, SparseOLS or KernelSVR, not {fit!r:.80}."
        )
    if isinstance(fit, RegressionResults):
        sample, sources = fit_of(fit).sample, ["_reading.R", "_script.R"]
        arguments = _listed(_arguments(fit_of(fit)))
        call = _SPARSE_FIT.format(arguments=arguments, offsets=_offsets(sample.design))
    else:
        sample, sources, call = fit_of(fit).sample, ["_reading.R"], _kernel_fit(fit_of(fit))
    beyond_r = {
        "leverage": sample.set_aside,
        "weights": sample.weights != 1,
        "unpenalized": ~sample.penalised,
    }
    for option, used in beyond_r.items():
        if used.any():
            raise ValueError(f"script() cannot honour {option}, as e1071 has no such option.")
    return _SCRIPT.format(
        version=version("sparsesvr"),
        path=literal(os.fspath(path)),
        functions="\n".join((files("sparsesvr.r") / name).read_text("utf-8") for name in sources),
        data=_data(sample.design),
        fit=call,
        check=_listed(_check(sample, fit.fittedvalues.to_numpy())),
    )


def _data(design: Design) -> str:
    """The lines that make ``x``, ``y`` and ``used``."""
    inputs, response = design.features.inputs, design.response
    if not design.features.formula and (name := response.label) in inputs:
        raise ValueError(f"The response and a predictor are both named {name!r}. Rename one.")
    terms = design.features.coded_terms
    parts = [part for term in terms for part in term]
    variables = [response, *(part.variable for part in parts), *design.features.offsets]
    # A quoted "" proves nothing: formulas test for it where the file has gaps.
    meant = {"NA" for variable in variables if "NA" in variable.strings}
    meant.update(*(part.levels for part in parts if isinstance(part, Factor)))
    missing = [mark for mark in ("", "NA") if mark not in meant]
    columns = ",\n  ".join(map(_code.columns, terms))
    offsets = "".join(f" - {_code.values(offset)}" for offset in design.features.offsets)
    # Nothing records the types of the response's columns, but only text is compared with text.
    text = [*design.features.text_inputs, *_code.compared_with_text(response)]
    return f"""\
data <- read_text(
  path,
  columns = {vector(dict.fromkeys([*response.columns, *inputs]))},
  text = {vector(text)},
  missing = {vector(missing)}
)
y <- as.numeric({_code.values(response)}){offsets}
x <- cbind(
  {columns}
)
colnames(x) <- {vector(design.features.names)}
used <- complete.cases(x, y)
if (sum(used) != {len(design.y)}) warning("The fit had {len(design.y)} rows, not ", sum(used), ".")\
"""


def _arguments(fit: RegressionFit) -> dict[str, str]:
    """The arguments of the script's ``sparse_fit``, as R code."""
    options, features, scaled = fit.spec.options, fit.predictor.features, fit.sample.scaled
    if "cost" in options:
        inner = f"svr(cost = {options['cost']}, epsilon = {options['epsilon']})"
        options["tol"] = max(options["tol"], RSolver.precision)
    else:
        inner = f"ridge(lam = {options['lam']})"
    plain = ("penalty", "c", "q", "gamma", "delta", "tol", "max_iter")
    arguments = {"inner": inner} | {name: literal(options[name]) for name in plain}
    arguments["scaled"] = _flags(scaled)

    if options["response_scale"] is not None:
        arguments["y_unit"] = literal(fit.units.y_unit)
    if not isinstance(start := options["start"], str):
        arguments["start"] = vector(fit.spec.starting_slopes(features.names).tolist())
    elif start == "ols":
        arguments["start"] = literal(start)
    if (chosen := options["variables"]) is not None:
        allowed = compress(features.names, features.find("variables", chosen))
        arguments["allowed"] = f"colnames(x) %in% {vector(allowed)}"
    if options["group_factors"]:
        arguments["groups"] = vector(features.terms)
    return arguments


def _kernel_fit(fit: KernelFit) -> str:
    """The call of ``svm``. A constant column is left out, as it would turn all scaling off."""
    spec, varies = fit.spec, ~fit.sample.scaling.constant
    if callable(spec.kernel.function):
        raise ValueError("script() cannot write a kernel that is a Python function.")
    if not (fit.solution.dual.any() and varies.any()):
        raise ValueError("This fit is a constant, which e1071 refuses to fit.")
    # svm() measures these two in the response's standard deviations.
    unit = fit.units.y_unit / fit.units.y_sd
    options = {"cost": spec.cost * unit, "epsilon": spec.epsilon * unit} | spec.kernel.to_plain()
    arguments = {name: literal(value) for name, value in options.items()}
    arguments |= {"scale": _flags(fit.sample.scaled[varies]), "tolerance": str(RSolver.tolerance)}
    return _KERNEL_FIT.format(
        columns="" if varies.all() else _flags(varies),
        arguments=_listed(arguments),
        offsets=_offsets(fit.sample.design),
    )


def _offsets(design: Design) -> str:
    return "".join(f" + {_code.values(offset)}[used]" for offset in design.features.offsets)


def _check(sample: Sample, fitted: Vector) -> dict[str, str]:
    """A few of the fit's values, since neither another file nor e1071 says when it goes astray."""
    rows = np.arange(0, len(fitted), 1 + len(fitted) // _ROWS_CHECKED)
    return {
        "values": "fitted_values",
        "rows": vector((rows + 1).tolist()),
        "expected": vector(fitted[rows].tolist()),
        "within": f"{_AGREEMENT * sample.y_spread:.2g}",
    }


def _flags(mask: Mask) -> str:
    return vector(mask.tolist()) if len(set(mask)) > 1 else literal(all(mask))


def _listed(arguments: dict[str, str]) -> str:
    return ",\n  ".join(f"{name} = {code}" for name, code in arguments.items())
