"""Finding a model's columns in new data: by their labels where they have any."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from sparsesvr import _checks
from sparsesvr._design import tables
from sparsesvr._design.limits import check_cells
from sparsesvr._exceptions import MissingColumnError, warn

RULES = ("name", "position", "either")


def columns(
    new: object, inputs: Sequence[str], wanted: Sequence[str], rule: str
) -> tuple[pd.DataFrame, pd.Index | None]:
    """The ``wanted`` ones of a model's inputs, and the new rows' labels if they have any.

    A model of a formula needs names (``rule="name"``). One of a DataFrame takes an array too
    ("either"). One of an array also takes a table whose names mean nothing to it ("position").
    """
    if isinstance(new, pd.Series) and _is_one_row(new, inputs):
        new = new.to_frame().T.infer_objects()
    table = _from_rows(new) if isinstance(new, list | tuple) and new else tables.to_pandas(new)
    frame, named = tables.as_frame(table, "The new data"), tables.has_names(table)
    index = frame.index if named and table is new else None
    check_cells(len(frame), len(wanted))
    if rule == "name" and not named:
        raise ValueError("A model made from a formula predicts from a DataFrame or a dict.")
    positional = rule == "position" or (rule == "either" and index is None)
    if named and not (positional and _only_places_tell(frame.columns, inputs, wanted)):
        require_columns(frame, wanted)
        return frame[list(wanted)], index
    if frame.shape[1] != len(inputs):
        raise ValueError(
            f"The model has {len(inputs)} predictors, but the new data have "
            f"{frame.shape[1]} columns. Give one row as [[a, b, ...]]."
        )
    if named and list(frame.columns) != list(map(str, range(len(inputs)))):
        theirs, ours = next(
            pair for pair in zip(frame.columns, inputs, strict=True) if pair[0] != pair[1]
        )
        warn(
            f"The new data's columns ({theirs!r}, ...) are not named as the model's "
            f"({ours!r}, ...), so they are taken by position. Rename them, or pass an array."
        )
    frame.columns = pd.Index(list(inputs))
    return frame[list(wanted)], index


def require_columns(data: pd.DataFrame, names: Sequence[str], advice: str = "") -> None:
    """Refuse data that lack one of these columns, or have it twice."""
    counts = Counter(data.columns.tolist())
    if absent := [name for name in dict.fromkeys(names) if name not in counts]:
        listed = ", ".join(map(repr, absent[:5])) + (", ..." if len(absent) > 5 else "")
        hint = _checks.hint(absent[0], data.columns.difference(pd.Index(names)))
        raise MissingColumnError(f"The data have no column {listed}.{hint or advice}")
    if len(counts) < data.shape[1] and (twice := sorted(n for n in names if counts[n] > 1)):
        raise ValueError(f"The data have duplicate columns named {twice[0]!r}. Rename one.")


def _from_rows(rows: Sequence[Any]) -> object:
    """Dicts, or Series or named tuples that are labelled alike, as a DataFrame; others as given."""
    if all(isinstance(row, Mapping) for row in rows):
        return pd.DataFrame(rows)
    if not all(isinstance(row, pd.Series) or hasattr(row, "_fields") for row in rows):
        return rows
    records = [row.to_dict() if isinstance(row, pd.Series) else row._asdict() for row in rows]
    if len(set(map(frozenset, records))) == 1 and len(records[0]) == len(rows[0]):
        return pd.DataFrame(records)
    warn(
        "The new rows' labels differ or repeat, so their values are taken by position. "
        "Label them alike, or pass an array."
    )
    return rows


def _is_one_row(series: pd.Series, inputs: Sequence[str]) -> bool:
    # Labels that are numbers may as well be those of a column's rows, unless they match exactly.
    if len(series) == len(inputs) and set(map(str, series.index)) == set(inputs):
        return True
    labelled = set(inputs).intersection(series.index)
    return len(labelled) == len(inputs) or (bool(labelled) and series.name not in set(inputs))


def _only_places_tell(given: pd.Index, inputs: Sequence[str], wanted: Sequence[str]) -> bool:
    """Whether a table has a column for each input, which its names neither find nor gainsay."""
    shared = set(inputs).intersection(given)
    if len(given) != len(inputs) or len(shared) == len(inputs):
        return False
    # Made-up names can meet real ones by chance, as x1, x2, x3 meet x0, x1, x2.
    if isinstance(inputs, tables.Numbered) or not shared:
        return True
    in_place = sum(a == b for a, b in zip(given, inputs, strict=True))
    return in_place == len(shared) and not shared.issuperset(wanted)
