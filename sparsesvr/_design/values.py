"""What a column holds (numbers, logicals, text or a factor), and when text is a mistake."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from decimal import Decimal, InvalidOperation
from itertools import count
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import infer_dtype

from sparsesvr._arrays import Mask, Vector
from sparsesvr._design.syntax import quoted
from sparsesvr._exceptions import NotNumericError, warn

# Floats, booleans, text as objects, or a factor. Missing rows are already taken out.
Values: TypeAlias = NDArray[Any] | pd.Categorical

_NUMERIC = {"floating", "integer", "mixed-integer-float", "decimal", "empty"}
_TEXTUAL = {"string", "mixed", "mixed-integer"}
_WRITTEN_NUMBER = re.compile(
    r"[\s(<>=~+\-\u2212$€£¥']*[.,]?\d[\d\s.,'\u2019]*([eE][+-]?\d+)?[\s)%$€£¥*\-]*"
)
_WRITTEN_DATE = re.compile(r"\s*\d{1,4}([-/.])(\d{1,2}|[A-Za-z]{3})\1\d{1,4}([ T]\d.*)?")
# More values than this are measurements beside a detection limit, and no bands.
_MOST_BANDS = 6
_LOGICALS = {"T": "1", "TRUE": "1", "F": "0", "FALSE": "0"}
_IDENTIFIER_NAME = re.compile(
    r"(?i:(.*[ _.])?id|id[ _.].*|index|row[ _.]?(names?|number)|Unnamed: \d+)|.*[a-z]I[dD]"
    r"|__index_level_\d+__"
)


def in_usual_form(column: pd.Series) -> pd.Series:
    """The column dense, and with any NaN marked as missing, as a nullable type need not have it."""
    if isinstance(dtype := column.dtype, pd.SparseDtype):
        return pd.Series(np.asarray(column), column.index, name=column.name)
    if dtype.kind == "f" and not isinstance(dtype, np.dtype):
        return column.mask(np.isnan(column.to_numpy(dtype=float, na_value=np.nan)))
    return column


def holds_bare_levels(column: pd.Series) -> bool:
    """Whether a column is no factor, yet holds what only one can, such as intervals or dates."""
    kind = infer_dtype(_decoded(column).dropna())
    return kind not in {"categorical", "boolean", *_NUMERIC, *_TEXTUAL}


def read(column: pd.Series, name: str) -> Values:
    """The values of a column that has no missing rows."""
    kind = infer_dtype(column := _decoded(column))
    if kind == "categorical":
        return pd.Categorical(column)
    if kind == "boolean":
        return column.to_numpy(dtype=bool)
    if kind in _NUMERIC:
        return column.to_numpy(dtype=float)
    if kind in _TEXTUAL:
        return column.astype(str).to_numpy(dtype=object)
    raise ValueError(
        f"Column {name!r} holds {kind} values such as {column.iloc[0]}, which are neither "
        "numbers nor categories. Convert it (a date to days since a start, say) or leave it out."
    )


def read_present(column: pd.Series, name: str) -> tuple[Values, Mask]:
    """The values that are not missing, and their rows."""
    present = (column := in_usual_form(column)).notna().to_numpy()
    if not present.any():
        return np.empty(0), present
    return read(column if present.all() else column[present], name), present


def is_text(values: Values) -> bool:
    """Whether the values are text that nobody has declared to be a factor."""
    return isinstance(values, np.ndarray) and values.dtype.kind in "OU"


def holds_text(column: pd.Series) -> bool:
    """Whether a column is text, or a factor whose levels are."""
    categorical = isinstance((column := _decoded(column)).dtype, pd.CategoricalDtype)
    return infer_dtype(column.cat.categories if categorical else column.dropna()) in _TEXTUAL


def is_numeric(values: Values) -> bool:
    """Whether the values are numbers, as opposed to text, logicals or a factor."""
    return isinstance(values, np.ndarray) and values.dtype.kind == "f"


def as_numbers(values: Values, name: str) -> Vector:
    """The values as floats, with logicals as 0 and 1."""
    if isinstance(values, pd.Categorical):
        raise ValueError(f"{name!r} is a factor, but numbers are needed here.")
    if is_text(values):
        raise NotNumericError(
            f"{name!r} must hold numbers, but it holds text such as {_text_example(values)}."
        )
    return np.asarray(values, dtype=float)


def numbers_of(column: pd.Series, name: str) -> Vector:
    """A column as floats, with NaN where a value is missing."""
    (given, present), numbers = read_present(column, name), np.full(len(column), np.nan)
    numbers[present] = as_numbers(given, name)
    return numbers


def as_factor(values: Values) -> pd.Categorical:
    """The values as a factor whose levels are spelt and ordered as in R."""
    if isinstance(values, pd.Categorical):
        if values.categories.inferred_type == "string":
            return values
        codes, levels, ordered = values.codes, values.categories.tolist(), bool(values.ordered)
    elif values.dtype == bool:
        codes, levels, ordered = values.astype(int), [False, True], False
    else:
        codes, distinct = pd.factorize(values, sort=True)
        levels, ordered = distinct.tolist(), False
    return factor_of(codes, [level_name(level) for level in levels], ordered)


def factor_of(codes: NDArray[Any], names: Sequence[str], ordered: bool) -> pd.Categorical:
    """A factor from its codes, -1 where missing. Levels that share a name merge, as in R."""
    merged, levels = pd.factorize(np.array(names, dtype=object))
    return pd.Categorical.from_codes(
        np.append(merged, -1)[codes], pd.Index(levels, dtype=object), ordered
    )


def make_unique(names: Iterable[str]) -> list[str]:
    """As R's ``make.unique``: a name that comes again gets .1, .2, ... unless that is taken."""
    given, suffixes = list(names), dict[str, Iterator[int]]()
    taken = set(given)
    for position, name in enumerate(given):
        if name in suffixes:
            numbered = (f"{name}.{k}" for k in suffixes[name])
            given[position] = next(new for new in numbered if new not in taken)
        else:
            suffixes[name] = count(1)
    return given


def level_name(level: object) -> str:
    """A level as R prints it: 4.0 is "4", and True is "TRUE". A long code keeps every digit."""
    if isinstance(level, bool | np.bool_):
        return str(level).upper()
    if not isinstance(level, float):
        return str(level)
    whole = level.is_integer() and abs(level) < 1e20
    return str(int(level)) if whole else f"{level:.15g}".replace("inf", "Inf")


def refuse_disguised(text: Values, name: str, written: str | None = None) -> None:
    """Stop numbers or dates that arrived as text from being fitted as a factor."""
    counts = pd.Series(text).value_counts(sort=False)

    def mostly(pattern: re.Pattern[str]) -> bool:
        matches = np.array([bool(pattern.fullmatch(value)) for value in counts.index])
        return bool(max(matches.mean(), np.average(matches, weights=counts)) >= 0.5)

    as_categories = f"If its values are categories, write factor({written or quoted(name)})."
    if mostly(_WRITTEN_DATE):
        raise ValueError(
            f"Column {name!r} holds dates as text, such as {counts.index[0]!r}. Convert it to "
            f"a number of days or leave it out. {as_categories}"
        )
    # Bands such as <25, 25-29 and >35 name no number exactly.
    exact = (_WRITTEN_NUMBER.fullmatch(v) and not {"<", ">"} & set(v) for v in counts.index)
    if mostly(_WRITTEN_NUMBER) and (len(counts) > _MOST_BANDS or any(exact)):
        raise NotNumericError(
            f"Column {name!r} looks numeric but holds text, such as {_text_example(text)}. "
            f"Convert it to numbers, with missing values as NA. {as_categories}"
        )


def warn_of_respelt(text: Iterable[str], names: Collection[str]) -> None:
    """Point out text such as "1.0" or "T", which is unlike the 1 or TRUE among these names."""
    spelt = pd.Series([written for written in text if written not in names], dtype=object)
    known = {_meaning(name): name for name in names}
    for written in spelt:
        if (meaning := _meaning(written)) in known:
            warn(
                f"The text {written!r} does not equal {known[meaning]}. If it should, spell both "
                f"alike, or convert text such as {_least_numeric(spelt.to_numpy())!r}."
            )
            break


def _meaning(level: str) -> Decimal | str:
    """What stays of a level when its type changes: a number, or a date without its midnight."""
    try:
        number = Decimal(_LOGICALS.get(level.upper(), level))
    except InvalidOperation:
        return level.removesuffix(" 00:00:00")
    if not number.is_finite():
        return level
    if number == number.to_integral_value() or number.adjusted() > 7:
        return number
    single = np.float32(number)
    return Decimal(str(single)) if level_name(float(single)) == level else number


def refuse_identifier(values: Values, name: str) -> None:
    """Stop a column that only labels the rows from being swept into the model."""
    numeric = is_numeric(values)
    if numeric and (not may_name_identifier(name) or np.any(np.asarray(values) % 1)):
        return
    distinct = len(pd.unique(values))
    if numeric:
        labels_rows = distinct == len(values)
    else:
        labels_rows = 5 <= distinct == len(values) or distinct > max(20, len(values) / 2)
    if labels_rows:
        raise ValueError(
            f"Column {name!r} looks like an identifier: it has {distinct:,} distinct values in "
            f"{len(values):,} rows. Leave it out (in a formula, `. - {quoted(name)}`), or name it "
            f"in a formula{' or rename it' * numeric} to use it all the same."
        )


def may_name_identifier(name: str) -> bool:
    """Whether a name is one that people give to row numbers."""
    return bool(_IDENTIFIER_NAME.fullmatch(name))


def _decoded(column: pd.Series) -> pd.Series:
    """An Arrow dictionary as pandas' own categorical; any other column as it is."""
    if not hasattr(getattr(column.dtype, "pyarrow_dtype", None), "index_type"):
        return column
    backed: Any = column.array
    return pd.Series(backed.__arrow_array__().to_pandas().array, column.index)


def _text_example(text: Values) -> str:
    """The value to blame or, if all are numbers, where else it may be."""
    if np.isnan(pd.to_numeric(example := _least_numeric(text), errors="coerce")):
        return repr(example)
    return f"{example!r}. One word, even in an incomplete row, makes a whole column text"


def _least_numeric(text: Values) -> str:
    """The first value that is no plain number, else the first value."""
    distinct = pd.Series(np.ravel(np.asarray(text, dtype=object))).dropna().drop_duplicates()
    wordy = distinct[pd.to_numeric(distinct, errors="coerce").isna()]
    return str(next(iter([*wordy, *distinct]), ""))
