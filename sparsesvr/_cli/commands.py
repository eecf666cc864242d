"""What each command does with its flags."""

import inspect
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any

import pandas as pd

from sparsesvr import (
    NHSVM,
    ConeNHSVM,
    FittedAverage,
    FittedClassifier,
    KernelSVR,
    SparseSVR,
    datasets,
    load,
)
from sparsesvr._cli import strays
from sparsesvr._cli.output import FORMATS, check_destination, write
from sparsesvr._cli.reading import Expected, Reader, blaming
from sparsesvr._cli.spelling import as_fitted
from sparsesvr._design.values import level_name
from sparsesvr._exceptions import MissingColumnError, NotNumericError, warn, warn_unused
from sparsesvr._models.results import Fitted, Results, predictor_of

Flags = dict[str, Any]
Fit = Results[Any]

_DATA_FLAGS = ("weights", "weight_type", "scale", "missing", "contrasts", "unpenalized")
_KERNEL_FLAGS = ("gamma", "degree", "coef0")
_PREDICTION_FLAGS = ("unseen", "interval", "probabilities")
_TEXT_ENDINGS = ("", "txt", "log", "out")


def fit(**flags: Any) -> None:
    """Fit a regression, tuned unless it has a cost or no penalty."""
    if "kernel" in flags:
        _refuse(flags, ["unpenalized"], "with --kernel")
        _run(KernelSVR, _regress_by_kernel, **flags)
    else:
        _refuse(flags, _KERNEL_FLAGS, "without --kernel")
        _run(SparseSVR, _regress, **flags)


def average(**flags: Any) -> None:
    """Average a regression over sets of variables."""
    _run(SparseSVR, lambda model, options: model.average(**options), **flags)


def classify(soft: bool = False, **flags: Any) -> None:
    """Fit a classifier, tuned unless its margin is given."""
    _run(NHSVM if soft else ConeNHSVM, _classify, **flags)


def predict(
    model: str, file: str, format: str | None = None, output: str | None = None, **flags: Any
) -> None:
    """Predict the rows of a file from a saved model."""
    check_destination("--output", output, [model, file])
    predictor = predictor_of(fitted := load(model))
    new = _reader(flags).read(file, Expected.by_model(predictor.features)).data
    _report(None, _predictions(fitted, as_fitted(new, predictor), file, flags), format, output)


def download(**flags: Any) -> None:
    """Fetch the data sets that are not bundled."""
    write(f"The data sets are in {datasets.download(**flags)}\n", None)


def _regress(model: SparseSVR, flags: Flags) -> Fit:
    if "c" in flags and flags.get("penalty") != "aal0":
        raise ValueError("--c applies only with --penalty aal0.")
    if "cost" in flags or flags.get("penalty") == "none":
        return model.fit(**_accepted(flags, model.fit, "to a fit that is not tuned"))
    if flags.get("penalty") != "aal0":
        _refuse(flags, ["folds", "seed"], "without --kernel or --penalty aal0")
    return model.select(**flags)


def _regress_by_kernel(model: KernelSVR, flags: Flags) -> Fit:
    if "cost" in flags:
        return model.fit(**_accepted(flags, model.fit, "with --kernel and --cost"))
    return model.select(**_accepted(flags, model.cross_validate, "with --kernel"))


def _classify(model: ConeNHSVM | NHSVM, flags: Flags) -> Fit:
    margin, kind = ("c2", "soft-margin") if isinstance(model, NHSVM) else ("eta", "cone")
    if margin in flags:
        return model.fit(**_accepted(flags, model.fit, f"to the {kind} model with --{margin}"))
    case = f"to the {kind} model while it is tuned, as it is without --{margin}"
    return model.select(**_accepted(flags, model.cross_validate, case))


def _run(
    family: type[SparseSVR | KernelSVR | ConeNHSVM | NHSVM],
    solve: Callable[[Any, Flags], Fit],
    file: str,
    formula: str,
    predict: str | None = None,
    save: str | None = None,
    format: str | None = None,
    output: str | None = None,
    **flags: Any,
) -> None:
    """Read both files before fitting, so that a fault in either shows at once."""
    inputs = [file, predict] if predict else [file]
    check_destination("--output", output, inputs)
    if save:
        check_destination("--save", save, inputs)
        if save == "-":
            warn("--save writes a file named '-'. Only --output can be stdout.")
        if output and Path(save).resolve() == Path(output).resolve():
            raise ValueError("--save and --output name the same file.")
    reader, of_prediction = _reader(flags), _taken(flags, _PREDICTION_FLAGS)
    if predict is None:
        warn_unused({f"--{name}": "it is for --predict" for name in of_prediction})
    table = reader.read(file, Expected.by_formula(formula, of_classes=family in (ConeNHSVM, NHSVM)))
    with blaming(file), _with_advice(table.data):
        strays.check(table.data, formula)
        model = family.from_formula(formula, table.data, **_taken(flags, _DATA_FLAGS))
    new = None if predict is None else reader.read(predict, Expected.like(table, formula)).data

    result = solve(model, flags)
    if save:
        result.save(save)
    predictions = None if new is None else _predictions(result, new, str(predict), of_prediction)
    _report(result, predictions, format, output)


def _reader(flags: Flags) -> Reader:
    return Reader(**_taken(flags, [field.name for field in fields(Reader)]))


def _predictions(fitted: Fitted[Any], new: pd.DataFrame, file: str, flags: Flags) -> pd.DataFrame:
    """A table in which numbers are floats and labels are objects."""
    if flags.pop("probabilities", False):
        if not isinstance(fitted, FittedClassifier):
            raise ValueError("--probabilities needs a model that the classify command saved.")
        labels = _predictions(fitted, new, file, flags)
        chances = pd.DataFrame(fitted.predict_proba(new, **flags))
        return labels.assign(**{f"P({level_name(k)})": p.to_numpy() for k, p in chances.items()})
    if (level := flags.pop("interval", None)) is not None:
        if not isinstance(fitted, FittedAverage):
            raise ValueError("--interval needs a model that the average command saved.")
        with blaming(file), _with_advice(new):
            table = fitted.predict_interval(new, level=level, **flags)
        return table.rename(columns={"fit": "predicted"})
    with blaming(file), _with_advice(new):
        predicted = pd.Series(fitted.predict(new, **flags), name="predicted")
    return predicted.astype(object if isinstance(fitted, FittedClassifier) else float).to_frame()


def _report(
    fit: Fit | None, predictions: pd.DataFrame | None, format: str | None, output: str | None
) -> None:
    ending = Path(output or "").suffix[1:].lower()
    if not format and ending not in (*FORMATS, *_TEXT_ENDINGS):
        warn(f"{output} is written as plain text. For a table, name a .csv or a .json file.")
    write(FORMATS.get(format or ending, FORMATS["text"])(fit, predictions), output)


@contextmanager
def _with_advice(data: pd.DataFrame) -> Iterator[None]:
    """Add to a model's refusal what only the reader of the file knows."""
    try:
        yield
    except MissingColumnError as error:
        listed = ", ".join(map(repr, data.columns[:10])) + ", ..." * (data.shape[1] > 10)
        split = " Give its separator with --sep." * (data.shape[1] == 1)
        raise ValueError(f"{error} The file's columns are {listed}.{split}") from None
    except NotNumericError as error:
        flags = "--na names its mark for a missing value, and --decimal its decimal mark"
        raise ValueError(f"{error} If the file was misread, {flags}.") from None


def _taken(flags: Flags, names: Collection[str]) -> Flags:
    return {name: flags.pop(name) for name in names if name in flags}


def _accepted(flags: Flags, method: Callable[..., object], case: str) -> Flags:
    """The flags, if the method takes them all: none is ever ignored."""
    _refuse(flags, flags.keys() - inspect.signature(method).parameters, case)
    return flags


def _refuse(flags: Flags, names: Collection[str], case: str) -> None:
    if given := sorted(flags.keys() & names):
        raise ValueError(f"--{given[0].replace('_', '-')} does not apply {case}.")
