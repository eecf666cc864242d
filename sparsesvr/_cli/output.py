"""A fit as text, CSV or JSON, and its safe passage to a file."""

import csv
import io
import json
import math
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from sparsesvr import AverageResults, FittedClassifier, KernelSVRResults, RegressionResults, _files
from sparsesvr._cli.numerals import is_number
from sparsesvr._cli.reading import STDIN
from sparsesvr._design.values import level_name, make_unique
from sparsesvr._models.classification.results import ClassifierResults
from sparsesvr._models.results import Results

Fit: TypeAlias = Results[Any] | None

_REPORTED = (
    *("params", "scaled_params", "selected", "options"),
    *("inclusion", "n_draws"),
    *("classes", "planes", "eta", "theta", "c1", "c2", "kernel", "gamma", "rule", "threshold"),
    *("worst_case_accuracy", "confusion"),
    *("nobs", "set_aside"),
    *("objective", "duality_gap", "converged", "n_iter", "backend", "tuning"),
)


def as_text(fit: Fit, predictions: pd.DataFrame | None) -> str:
    """The summary if there is a fit, then any predictions."""
    parts = [] if fit is None else [fit.summary().as_text()]
    if predictions is not None:
        table = _spelt(predictions).rename(columns=lambda name: name[0].upper() + name[1:])
        table = table.reset_index(names="Row")
        parts.append(table.to_string(index=False, na_rep="NA", float_format="{:.7g}".format))
    return "\n\n".join(parts) + "\n"


def as_csv(fit: Fit, predictions: pd.DataFrame | None) -> str:
    """The predictions if there are any, or else the coefficients."""
    if predictions is not None:
        table = _spelt(predictions).reset_index(names="row")
    else:
        table = _coefficients(fit).reset_index(names="term", allow_duplicates=True)
    cells = table.astype(object).map(_inert).set_axis(list(map(_inert, table)), axis="columns")
    return cells.to_csv(index=False, na_rep="NA", quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")


def as_json(fit: Fit, predictions: pd.DataFrame | None) -> str:
    """The fit's attributes under their own names, with null for what is not a finite number."""
    report = {name: getattr(fit, name) for name in _REPORTED if hasattr(fit, name)}
    if isinstance(fit, ClassifierResults):
        report |= {"planes": _planes(fit), "confusion": fit.confusion.T}
    if isinstance(fit, AverageResults):
        report |= {"conf_int": fit.conf_int(), "discoveries": fit.discoveries()}
    if predictions is not None:
        table = predictions.rename(columns={"predicted": "predictions"})
        report |= {str(name): column.tolist() for name, column in table.items()}
    return json.dumps(_plain(report), indent=2, allow_nan=False) + "\n"


FORMATS = {"text": as_text, "csv": as_csv, "json": as_json}


def check_destination(flag: str, file: str | None, inputs: Iterable[str]) -> None:
    """Refuse, before the work is done, a place that cannot or must not be written."""
    if file is None:
        if sys.stdout is None:
            raise ValueError("stdout is closed. Name a file with --output.")
        return
    path = Path(file)
    if path.is_dir() or not Path(os.path.realpath(path)).parent.is_dir():
        raise ValueError(f"{flag} {file} must be a file in a folder that exists.")
    for source in inputs if path.is_file() else ():
        if os.path.samestat(path.stat(), os.fstat(0) if source == STDIN else Path(source).stat()):
            raise ValueError(f"{flag} {file} would overwrite the input. Name another file.")
    _files.check_writable(path)


def write(text: str, file: str | None) -> None:
    """Print the text, or put all of it in a file at once."""
    if file is not None:
        _files.write_whole(Path(file), text)
        return
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    print(text, end="", flush=True)


def _spelt(predictions: pd.DataFrame) -> pd.DataFrame:
    """Labels as R prints them."""
    if predictions["predicted"].dtype != object:
        return predictions
    labels = [np.nan if pd.isna(label) else level_name(label) for label in predictions["predicted"]]
    return predictions.assign(predicted=labels)


def _coefficients(fit: Fit) -> pd.DataFrame:
    if isinstance(fit, RegressionResults | KernelSVRResults):
        return pd.DataFrame({"estimate": fit.params, "standardised": fit.scaled_params})
    if isinstance(fit, AverageResults):
        return fit.params.to_frame("estimate").join([fit.conf_int(), fit.inclusion]).fillna(1.0)
    assert isinstance(fit, FittedClassifier)
    return _planes(fit)


def _planes(fit: FittedClassifier) -> pd.DataFrame:
    """The planes under one line of headings: the class, after its pair if there are several."""
    planes = fit.planes
    headings = [name if isinstance(name, tuple) else (name,) for name in planes.columns]
    return planes.set_axis([": ".join(map(level_name, name)) for name in headings], axis="columns")


def _inert(cell: Any) -> Any:
    """A cell that no spreadsheet runs as a formula: an apostrophe marks it as text."""
    if isinstance(cell, str) and cell.lstrip()[:1] in tuple("=+-@") and not is_number(cell, "."):
        return f"'{cell}"
    return cell


def _plain(value: Any) -> Any:
    match value:
        case dict() | pd.Series() | pd.DataFrame():
            # A kernel's coefficients are labelled as the rows are, and those labels can repeat.
            keys = make_unique(map(level_name, value.keys()))
            return {key: _plain(item) for key, (_, item) in zip(keys, value.items(), strict=True)}
        case list() | tuple() | np.ndarray() | pd.Index():
            return [_plain(item) for item in value]
        case np.generic():
            return _plain(value.item())
        case float() if not math.isfinite(value):
            return None
    return None if value is pd.NA else value
