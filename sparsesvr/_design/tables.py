"""The containers that users hand over, as DataFrames and Series."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like
from scipy import sparse

from sparsesvr._arrays import Indices, Mask, Matrix, Vector, all_finite, laid_out, take_columns
from sparsesvr._design import values
from sparsesvr._design.limits import MAX_CELLS, check_cells
from sparsesvr._exceptions import warn


def to_pandas(given: Any) -> Any:
    """A polars, Arrow or similar table or series as a pandas one; anything else as it is."""
    if isinstance(given, np.ndarray | pd.DataFrame | pd.Series | Mapping | list | tuple):
        return given
    import narwhals.stable.v2 as nw

    table = nw.from_native(given, pass_through=True, allow_series=True)
    if table is given and hasattr(given, "__arrow_c_stream__") and hasattr(given, "schema"):
        table = nw.from_arrow(given, backend="pyarrow")
    if isinstance(table, nw.LazyFrame):
        table = table.collect()
    if isinstance(table, nw.DataFrame):
        columns = {column.name: _converted(column) for column in table.iter_columns()}
        return pd.DataFrame(columns, copy=False)
    return _converted(table) if isinstance(table, nw.Series) else given


def _converted(column: Any) -> pd.Series:
    """A narwhals series, without the copy through Arrow that its own ``to_pandas`` needs."""
    import narwhals.stable.v2 as nw

    dtype, name = column.dtype, column.name or None
    in_numpy = dtype.is_integer() and dtype not in (nw.Int128, nw.UInt128)
    if dtype.is_float() or (in_numpy and not column.null_count()):
        return pd.Series(column.to_numpy(), name=name, copy=False)
    if dtype == nw.Categorical and column.implementation.is_pyarrow():
        return pd.Series(_of_dictionary(column.to_native()), name=name)
    items = column.to_list()
    if dtype.is_integer():
        items = pd.array(items)
    elif dtype == nw.Enum:
        items = pd.Categorical(items, dtype.categories)
    elif dtype == nw.Categorical:
        # polars shares one pool of categories between columns, and orders them alphabetically.
        items = pd.Categorical(items)
    return pd.Series(items, name=name)


def _of_dictionary(column: Any) -> pd.Categorical:
    """Arrow's factor. Its own converter fails if the levels are intervals or include a null."""
    if not len(column):
        return pd.Categorical([])
    levels = pd.concat(chunk.dictionary.drop_null().to_pandas() for chunk in column.chunks)
    items = pd.concat(chunk.dictionary_decode().to_pandas() for chunk in column.chunks)
    return pd.Categorical(items, levels.unique(), column.type.ordered)


def has_labels(table: object) -> bool:
    """Whether a table's rows have labels of the user's, by which to match other columns."""
    if isinstance(table, Mapping):
        return any(isinstance(column, pd.Series) for column in table.values())
    return isinstance(table, pd.DataFrame | pd.Series)


def is_default(labels: pd.Index) -> bool:
    """Whether these are 0, 1, 2, ..., as pandas gives to rows that have no labels."""
    return labels.equals(pd.RangeIndex(len(labels)))


def has_names(table: object) -> bool:
    """Whether a table's columns are known by name rather than by position."""
    return isinstance(table, pd.DataFrame | Mapping) or (
        isinstance(table, pd.Series) and table.name is not None
    )


class Numbered(Sequence[str]):
    """The names x1, x2, ... of columns that have none, spelt out only when they are asked for."""

    def __init__(self, count: int, prefix: str = "x") -> None:
        self._numbers, self._prefix = range(1, count + 1), prefix

    def __len__(self) -> int:
        return len(self._numbers)

    def __iter__(self) -> Iterator[str]:
        return (f"{self._prefix}{number}" for number in self._numbers)

    def __getitem__(self, position: Any) -> Any:
        if isinstance(position, slice):
            return list(self)[position]
        return f"{self._prefix}{self._numbers[position]}"


def clean_numbers(y: Any, X: Any) -> tuple[Vector, Matrix] | None:
    """Copies of a response and its predictors, if they are bare arrays that need no checking."""
    if not all(type(part) is np.ndarray and part.dtype == float for part in (y, X)):
        return None
    if X.ndim != 2 or y.shape != X.shape[:1] or len(y) < 2 or not 0 < X.size <= MAX_CELLS:
        return None
    return (y.copy(), laid_out(X)) if np.isfinite(y).all() and all_finite(X) else None


def clean_columns(X: Any, needed: Mask) -> Matrix | None:
    """A copy of the needed columns, if they are of a bare array and need no checking."""
    if type(X) is not np.ndarray or X.dtype != float or X.shape[1:] != needed.shape:
        return None
    check_cells(len(X), int(needed.sum()))
    columns = take_columns(X, needed)
    return columns if all_finite(columns) else None


def as_frame(table: Any, argument: str) -> pd.DataFrame:
    """A DataFrame with text for column names: x1, x2, ... if it had none."""
    if isinstance(table, Mapping):
        one_row = all(np.ndim(column) == 0 for column in table.values())
        table = pd.DataFrame([table]) if one_row else _of_columns(table)
    elif isinstance(table, pd.Series):
        table = table.to_frame("x1" if table.name is None else table.name)
    if isinstance(table, pd.DataFrame):
        # Before pandas 3, set_axis would copy the numbers too.
        frame = table.copy(deep=False)
        frame.columns = pd.Index(list(map(str, table.columns.tolist())), dtype=object)
        return frame
    if sparse.issparse(table):
        check_cells(*table.shape)
        table = table.toarray()
    _require_even(table, argument)
    if (listed := isinstance(table, list | tuple)) and any(map(np.ma.isMaskedArray, table)):
        table = np.ma.array(table, dtype=object)
    # As objects, a list that mixes numbers with text keeps its numbers.
    array = np.asanyarray(table, dtype=object if listed else None)
    if array.ndim not in (1, 2) or array.dtype.names:
        raise ValueError(
            f"{argument} must be a DataFrame or an array of rows and columns, "
            f"not {type(table).__name__} of shape {array.shape}."
        )
    array = array[:, None] if array.ndim == 1 else array
    array = array if array.dtype.isnative else array.astype(array.dtype.newbyteorder())
    frame = pd.DataFrame(array, columns=list(Numbered(array.shape[1])), copy=False)
    return frame.infer_objects() if array.dtype == object else frame


def _of_columns(table: Mapping[Any, Any]) -> pd.DataFrame:
    """Where a Series only lacks some rows, the order stays, though pandas would sort them."""
    columns = {name: _unlabelled(column) for name, column in table.items()}
    indexes = [column.index for column in columns.values() if isinstance(column, pd.Series)]
    rows = max(indexes, key=len, default=None)
    if rows is None or all(rows.equals(i) or rows[rows.isin(i)].equals(i) for i in indexes):
        return pd.DataFrame(columns, rows)
    if bare := [k for k, v in columns.items() if np.ndim(v) and not isinstance(v, pd.Series)]:
        warn(
            f"{bare[0]!r} has no labels, and the Series beside it differ in their rows, so it may "
            "be paired with the wrong ones. Put the columns in one DataFrame."
        )
    return pd.DataFrame(columns)


def _unlabelled(column: Any) -> Any:
    """A column of a dict. One from another library must not bring row labels of its own."""
    converted = to_pandas(column)
    return column if converted is column else converted.array


def _require_even(given: Any, argument: str) -> None:
    """Rows of unlike lengths would pass for one column of labels."""
    if isinstance(given, list | tuple) and given and is_list_like(given[0]):
        try:
            np.shape(given)
        except ValueError:
            raise ValueError(f"{argument} is a list of parts of different lengths.") from None


def one_column(column: Any, argument: str) -> Any:
    """Values in one dimension, though they may come as a table of one column."""
    _require_even(column, argument)
    if np.ndim(column := to_pandas(column)) == 2 and np.shape(column)[1] == 1:
        column = column.iloc[:, 0] if isinstance(column, pd.DataFrame) else np.ravel(column)
    if len(shape := np.shape(column)) != 1:
        order = " The response comes first: Model(y, X)." if argument == "y" else ""
        raise ValueError(f"{argument} must be one column, but its shape is {shape}.{order}")
    return column


def as_column(column: Any, argument: str, rows: pd.Index, indexed: bool) -> pd.Series:
    """One value for each row. Where both sides have labels, they are matched by them."""
    indexed = indexed and isinstance(column, pd.Series | pd.DataFrame)
    if (count := len(column := one_column(column, argument))) != len(rows):
        raise ValueError(f"{argument} has {count:,} values, but there are {len(rows):,} rows.")
    if not isinstance(column, pd.Series):
        return pd.Series(column, index=rows)
    if not indexed:
        return column.set_axis(rows)
    if (aligned := align(column, argument, rows)) is None:
        raise ValueError(
            f"{argument} and the other data have different indexes, so their rows may not match. "
            f"Align them, or pass {argument}.to_numpy() to pair the rows by position."
        )
    return aligned


def align(column: pd.Series, argument: str, rows: pd.Index) -> pd.Series | None:
    """The column in the order of these rows, if it has the same labels."""
    if column.index.equals(rows):
        return column.set_axis(rows)
    if (positions := _positions(column.index, rows)) is None:
        return None
    # Labels 0, 1, 2, ... may be left by a step that lost the real ones, such as scaling X alone.
    if is_default(column.index) or (argument == "y" and is_default(rows)):
        warn(
            f"{argument} is matched to the rows by label, though one side has only the default "
            f"index. If they are in the same order already, pass {argument}.to_numpy()."
        )
    return column.iloc[positions].set_axis(rows)


def share_labels(rows: pd.Index, **columns: object) -> bool:
    """Whether each column that has labels has these. If not, position must do, with a warning."""
    for argument, column in columns.items():
        labels = column.index if isinstance(column, pd.Series | pd.DataFrame) else rows
        if not labels.equals(rows) and _positions(labels, rows) is None:
            warn_of_other_labels(argument)
            return False
    return True


def warn_of_other_labels(argument: str) -> None:
    """Say that a column is taken by position, in spite of its labels."""
    warn(
        f"The index of {argument} is not the data's, so it is taken by position. "
        f"Align the two, or pass {argument}.to_numpy()."
    )


def _positions(labels: pd.Index, rows: pd.Index) -> Indices | None:
    """Where each row is among the labels, if those are the rows' own, each once."""
    if len(labels) != len(rows) or not (labels.is_unique and rows.is_unique):
        return None
    positions = labels.get_indexer(rows)
    return None if (positions < 0).any() else positions


def all_numeric(frame: pd.DataFrame) -> bool:
    """Whether every column holds real numbers, so that there is nothing to code."""
    return all(dtype.kind in "fiu" for dtype in set(frame.dtypes.tolist()))


def to_matrix(frame: pd.DataFrame) -> Matrix:
    """A copy of columns that must hold numbers, with NaN where one is missing."""
    check_cells(*frame.shape)
    if not all_numeric(frame):
        return np.array([values.numbers_of(frame[name], name) for name in frame.columns]).T
    return laid_out(frame.to_numpy(dtype=float, na_value=np.nan))


def require_finite(X: Matrix, names: Sequence[str], rows: pd.Index) -> None:
    """Refuse infinite or undefined values, naming the first."""
    if not all_finite(X):
        row, column = np.argwhere(~np.isfinite(X))[0]
        kind = "undefined" if np.isnan(X[row, column]) else "infinite"
        raise ValueError(
            f"{names[column]!r} is {kind} ({X[row, column]}) in row {rows[row]}. "
            "Correct the value, or mark it as missing."
        )
