"""A file, as R, a spreadsheet or a repository saves it, to a DataFrame."""

import io
import re
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Self

import pandas as pd

from sparsesvr import _checks
from sparsesvr._cli.layout import Layout
from sparsesvr._cli.numerals import as_numbers_if_all_are, decimal_mark, text_columns
from sparsesvr._cli.spelling import as_read, as_seen
from sparsesvr._design import Features
from sparsesvr._design.syntax import NAME, unquoted
from sparsesvr._design.tables import Numbered
from sparsesvr._design.values import level_name
from sparsesvr._exceptions import warn

STDIN = "-"

_EMPTY_ROW = re.compile(r'(?:[\s,;|]|"")*')
_COLUMN = rf"\s*({NAME.pattern})\s*"
_FACTOR = re.compile(rf"\b(?:factor|ordered|relevel|C)\s*\((?:\s*x\s*=)?{_COLUMN}[,)]")
_NUMBERED = re.compile(r"\bV\d{1,6}\b")
_EXCEL_SEPARATOR = re.compile(r'"?sep=(.)"?[\s,;]*')
# From 3.1 on, pandas reads floats exactly unasked, and warns if it is asked.
_OLD_PANDAS = [int(part) for part in pd.__version__.split(".")[:2]] < [3, 1]
_EXACT_FLOATS: dict[str, Any] = {"float_precision": "round_trip"} if _OLD_PANDAS else {}


class Table(NamedTuple):
    """A file's rows, and its decimal mark if anything settled that."""

    data: pd.DataFrame
    decimal: str | None


@dataclass(frozen=True)
class Expected:
    """What a model already says about a file.

    Attributes
    ----------
    factors : collection of str
        Columns that the formula declares to be factors.
    text : collection of str
        Columns to read as they are spelt.
    fitted : sequence of str, optional
        For a file that is to be predicted, the fitted file's columns, as far as they are known.
    decimal, response : str, optional
        The fitted file's decimal mark, and its response's column if it had no header.
    enough : int, optional
        A number of leading columns that holds all that the model reads.
    """

    factors: Collection[str] = ()
    text: Collection[str] = ()
    fitted: Sequence[str] | None = None
    response: str | None = None
    decimal: str | None = None
    enough: int | None = None

    @classmethod
    def by_formula(cls, formula: str, *, of_classes: bool = False) -> Self:
        """For the file that is to be fitted. A classifier's response is a factor too."""
        response = re.findall(rf"^{_COLUMN}~", formula) if of_classes else []
        return cls(factors=set(map(unquoted, response + _FACTOR.findall(formula))))

    @classmethod
    def like(cls, table: Table, formula: str) -> Self:
        """For new rows, beside the fitted file."""
        data, response = table.data, _response_column(formula.split("~")[0])
        text = {*data.columns[text_columns(data)], *data.select_dtypes("category")}
        return cls((), text, list(data.columns), response, table.decimal)

    @classmethod
    def by_model(cls, features: Features) -> Self:
        """For new rows, beside a saved model. Only V1, V2, ... and an array's have places."""
        names = [features.response, *features.inputs]
        last = max((int(name[1:]) for name in names if _NUMBERED.fullmatch(name)), default=0)
        fitted = Numbered(features.width or last, "V") if features.formula else features.inputs
        text = set(map(as_read, features.text_inputs))
        return cls((), text, fitted, _response_column(features.response), enough=last)


@dataclass(frozen=True)
class Reader:
    """The flags that say how to read a file. What they leave open is taken from the file."""

    sep: str | None = None
    decimal: str | None = None
    skip: int = 0
    encoding: str = "utf-8-sig"
    header: bool = True
    na: Sequence[str] = ("NA", "NaN", "nan", "#N/A")

    def read(self, file: str, expected: Expected | None = None) -> Table:
        """The table in a file, indexed by its row names or else from 1.

        In a file that is to be predicted, an empty row inside the table keeps its place.
        """
        with blaming(file):
            return self._table(self._lines(file), expected or Expected())

    def _lines(self, file: str) -> list[str]:
        """The file's lines; those skipped are emptied, so that the rest keep their numbers."""
        if file == STDIN and sys.stdin is None:
            raise ValueError("It is closed. Name a file instead of -.")
        content = sys.stdin.buffer.read() if file == STDIN else Path(file).read_bytes()
        remedy = (
            "Give its --encoding, such as cp1252 (Windows) or utf-16 (Excel's Unicode text). "
            "A workbook must first be saved as CSV."
        )
        try:
            text = io.TextIOWrapper(io.BytesIO(content), self.encoding).read()
        except LookupError:
            raise ValueError(f"--encoding {self.encoding} is not an encoding of text.") from None
        except UnicodeError:
            raise ValueError(
                f"It is not {self.encoding.removesuffix('-sig')} text. {remedy}"
            ) from None
        if "\0" in text:
            raise ValueError(f"It has null characters, which text does not. {remedy}")
        lines = as_seen(text.removeprefix("\ufeff")).split("\n")
        skip = _checks.whole("--skip", self.skip, minimum=0)
        return ["" if i < skip else line for i, line in enumerate(lines)]

    def _table(self, lines: list[str], expected: Expected) -> Table:
        sep = self.sep
        if declared := _EXCEL_SEPARATOR.fullmatch(lines[0]):
            sep, lines[0] = sep or declared[1], ""
        lines = _without_empty_rows(lines, self.header, keep_inner=expected.fitted is not None)
        # With no header, 1,9 is one number only if the model can do with one column.
        may_be_one_column = self.header or 0 < len(expected.fitted or ()) <= 2
        mark = (self.decimal or expected.decimal) if may_be_one_column else None
        layout = Layout.of(lines, sep, mark, self.header, expected.text)
        if expected.fitted is not None:
            if not self.header:
                layout = replace(layout, names=_names_by_position(len(layout.names), expected))
            if len(layout.names) == 1:
                lines = _with_empty_cells(lines, layout.header_line)
        decimal = self.decimal or decimal_mark(layout, expected.decimal)
        codes = [
            j
            for j, name in enumerate(layout.names)
            if name in expected.factors and layout.is_quoted(j, lines)
        ]
        verbatim = [j for j, name in enumerate(layout.names) if name in expected.text or not name]

        def parse(**options: Any) -> pd.DataFrame:
            return pd.read_csv(
                io.BytesIO("\n".join(lines[layout.header_line :]).encode()),
                sep=r"\s+" if layout.sep == " " else layout.sep,
                header=None,
                dtype=dict.fromkeys(verbatim + codes, str) or None,
                decimal=decimal or ".",
                na_values=["", *self.na],
                keep_default_na=False,
                skipinitialspace=True,
                low_memory=False,
                **_EXACT_FLOATS | options,
            )

        data = parse()
        # A gap turns whole numbers into floats, in which long codes would run together.
        if long := _rounded_columns(data):
            whole = parse(usecols=long, dtype_backend="numpy_nullable").select_dtypes("integer")
            data[whole.columns] = whole
        numeric_na = pd.to_numeric(list(self.na), errors="coerce")
        for j in text_columns(data):
            stripped = data[j].str.strip()
            data[j] = stripped.mask(stripped.isin(["", *self.na]))
            if j in codes:
                data[j] = _as_codes(data[j], decimal or ".")
            elif decimal and j not in verbatim:
                column = as_numbers_if_all_are(data[j], decimal)
                data[j] = column.mask(column.isin(numeric_na))
        return Table(_labelled(data, layout), decimal)


@contextmanager
def blaming(file: str) -> Iterator[None]:
    """Say which file a refusal is about."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{'stdin' if file == STDIN else file}: {error}".strip()) from None


def _response_column(response: str) -> str | None:
    """The one column without a name that the response is made from, as V1 is for log(V1)."""
    columns = set(_NUMBERED.findall(response))
    return columns.pop() if len(columns) == 1 else None


def _without_empty_rows(lines: list[str], header: bool, keep_inner: bool) -> list[str]:
    filled = [i for i, line in enumerate(lines) if not _EMPTY_ROW.fullmatch(line)]
    kept = (
        range(filled[0] if header else 0, filled[-1] + 1) if keep_inner and filled else set(filled)
    )
    return [line if i in kept and line.strip(" ") else "" for i, line in enumerate(lines)]


def _with_empty_cells(lines: list[str], header_line: int) -> list[str]:
    """In a table of one column, an empty line between two rows is a missing value."""
    filled = [i for i, line in enumerate(lines) if line]
    inner = range(header_line or filled[0], filled[-1])
    return [line or ('""' if i in inner else "") for i, line in enumerate(lines)]


def _rounded_columns(data: pd.DataFrame) -> list[Any]:
    """Those with a gap, and a number too large for a float to hold all its digits."""
    gapped = data.loc[:, data.isna().to_numpy().any(axis=0)].select_dtypes(float)
    return gapped.columns[(gapped.abs() >= 2**53).any()].tolist()


def _as_codes(column: pd.Series, decimal: str) -> pd.Series:
    """Quoted numbers that label a factor keep their spelling, if as numbers they would lose it."""
    numbers = as_numbers_if_all_are(column, decimal)
    pairs = pd.DataFrame({"number": numbers, "text": column}).dropna().drop_duplicates()
    if all(level_name(number) == text for number, text in pairs.itertuples(index=False)):
        return numbers
    return column.astype(pd.CategoricalDtype(pairs.sort_values(["number", "text"])["text"]))


def _names_by_position(width: int, expected: Expected) -> list[str]:
    """The fitted file's columns, with or without the response, whose absence shifts the rest."""
    if not expected.fitted:
        raise ValueError("The model finds its columns by name, so this file needs a header.")
    widths, names = {len(expected.fitted), expected.enough}, [*islice(expected.fitted, width + 1)]
    if width in widths:
        if width + 1 in widths and expected.response in names[: width - 1]:
            warn(
                f"The {width} columns are taken to hold the response, {expected.response}. If they "
                "lack it, put an empty column in its place."
            )
        return names if width == len(expected.fitted) else list(Numbered(width, "V"))
    if width + 1 in widths and expected.response in names:
        return [name for name in names if name != expected.response]
    raise ValueError(
        f"It has {width} columns. With --no-header it needs the {len(expected.fitted)} of the file "
        "that is fitted, or all but the response."
    )


def _labelled(data: pd.DataFrame, layout: Layout) -> pd.DataFrame:
    """Name the rows and columns. Only the first column, which names the rows, needs no name."""
    data = data.set_axis(pd.RangeIndex(1, len(data) + 1))
    used = [j for j, name in enumerate(layout.names) if name or data[j].notna().any()]
    if not layout.names[used[0]]:
        data = data.set_axis(pd.Index(data[used.pop(0)].fillna("")))
    if unnamed := [j for j in used if not layout.names[j]]:
        raise layout.unnamed_column(unnamed[0])
    return data[used].set_axis([layout.names[j] for j in used], axis="columns")
