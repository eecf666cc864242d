"""A fit as an R script: the functions of ``_script.R``, then the calls that make this fit."""

import os
from importlib.metadata import version
from importlib.resources import files

from sparsesvr._backends.solvers import RSolver
from sparsesvr._design import Design
from sparsesvr._design.coding import Factor
from sparsesvr._design.formula import sides
from sparsesvr._design.variables import Variable
from sparsesvr._fitting.regression.spec import RegressionFit
from sparsesvr._models.regression.results import RegressionResults
from sparsesvr._models.results import fit_of
from sparsesvr.r import _code
from sparsesvr.r._code import literal, vector

_SCRIPT = """\
# A fit of sparsesvr {version}, made again from the data in plain R with e1071.
# Run it as `Rscript <this file> [<data>.csv]`, or source() it: the coefficients are in `fit`.

path <- {path}
if (sys.nframe() == 0 && length(commandArgs(TRUE))) path <- commandArgs(TRUE)[1]

{functions}
# This fit -----------------------------------------------------------------------------------------

{data}

fit <- sparse_fit(
  x[used, , drop = FALSE], y[used],
  {arguments}
)
print(fit, digits = 8, max = 2 * nrow(fit))
"""


def script(fit: RegressionResults, path: str | os.PathLike[str] = "data.csv") -> str:
    """Write a fit as a self-contained R script that needs only e1071.

    The script reads the data, codes and scales them, runs the reweighting loop over
    ``e1071::svm`` and prints the coefficients. Writing it needs no R.

    Parameters
    ----------
    fit : RegressionResults
        A fit of :class:`~sparsesvr.SparseSVR` or :class:`~sparsesvr.SparseOLS`.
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
        If the model has weights or unpenalised variables, which e1071 cannot honour.
    """
    if not isinstance(fit, RegressionResults):
        raise ValueError(f"script() needs a fit of SparseSVR or SparseOLS, not {fit!r:.80}.")
    sample = fit_of(fit).sample
    for option, used in {
        "weights": sample.weights != 1,
        "unpenalized": ~sample.penalised,
    }.items():
        if used.any():
            raise ValueError(f"script() cannot honour {option}, as e1071 has no such option.")
    return _SCRIPT.format(
        version=version("sparsesvr"),
        path=literal(os.fspath(path)),
        functions=(files("sparsesvr.r") / "_script.R").read_text(encoding="utf-8"),
        data=_data(sample.design),
        arguments=",\n  ".join(
            f"{name} = {code}" for name, code in _arguments(fit_of(fit)).items()
        ),
    )


def _data(design: Design) -> str:
    """The lines that make ``x``, ``y`` and ``used``."""
    inputs, response = design.features.inputs, _response(design)
    terms = design.features.coded_terms
    factors = [part for term in terms for part in term if isinstance(part, Factor)]
    missing = [mark for mark in ("", "NA") if not any(mark in f.levels for f in factors)]
    columns = ",\n  ".join(map(_code.columns, terms))
    offsets = "".join(f" - {_code.values(offset)}" for offset in design.features.offsets)
    return f"""\
data <- read_text(
  path,
  columns = {vector(dict.fromkeys([*response.columns, *inputs]))},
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


def _response(design: Design) -> Variable:
    if design.features.formula:
        return sides(design.features.formula, [design.features.response, *design.features.inputs])[
            0
        ]
    if (name := str(design.y.name)) in design.features.inputs:
        raise ValueError(f"The response and a predictor are both named {name!r}. Rename one.")
    return Variable.column(name)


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
    arguments["scaled"] = vector(scaled.tolist()) if len(set(scaled)) > 1 else literal(all(scaled))

    if options["response_scale"] is not None:
        arguments["y_unit"] = literal(fit.units.y_unit)
    if not isinstance(start := options["start"], str):
        arguments["start"] = vector(fit.spec.starting_slopes(features.names).tolist())
    elif start == "ols":
        arguments["start"] = literal(start)
    if (chosen := options["variables"]) is not None:
        pairs = zip(features.names, features.terms, strict=True)
        allowed = [name for name, term in pairs if name in chosen or term in chosen]
        arguments["allowed"] = f"colnames(x) %in% {vector(allowed)}"
    if options["group_factors"]:
        arguments["groups"] = vector(features.terms)
    return arguments
