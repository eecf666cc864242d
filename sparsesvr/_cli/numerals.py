"""Numbers as people write them, with either decimal mark and with marks between the thousands."""

import re

import pandas as pd

from sparsesvr._cli.layout import Layout
from sparsesvr._exceptions import warn

_OTHER_MARK = {".": ",", ",": "."}
_FIELDS_EXAMINED = 20_000


def is_number(field: str, decimals: str = ".,") -> bool:
    """Whether text is a number with one of these decimal marks."""
    return any(re.fullmatch(_pattern(mark), field.strip()) for mark in decimals)


def text_columns(data: pd.DataFrame) -> list[int]:
    """The places of the columns in which pandas found neither numbers nor logicals."""
    objects = (j for j, dtype in enumerate(data.dtypes) if dtype.kind == "O")
    return [j for j in objects if pd.api.types.infer_dtype(data.iloc[:, j]) == "string"]


def decimal_mark(layout: Layout, usual: str | None) -> str | None:
    """The mark that most numbers need, else the ``usual`` one. 1,234 has two readings."""
    needs, doubtful = dict.fromkeys(_OTHER_MARK, 0), None
    for line, _, fields in layout.sample[: max(10, _FIELDS_EXAMINED // len(layout.names))]:
        for field in (field for field in fields if "." in field or "," in field):
            marks = [mark for mark in _OTHER_MARK if is_number(field, mark)]
            # Only where semicolons separate the fields do people write 1.234 for 1234.
            if len(marks) == 1 or (marks and "." in field and layout.sep != ";"):
                needs[marks[0]] += 1
            elif marks:
                doubtful = doubtful or (line, field.strip())
    if any(needs.values()):
        return max(needs, key=needs.__getitem__)
    if doubtful:
        line, number = doubtful
        doubt = (
            f"In line {line:,}, the mark in {number} could be decimal or set apart the thousands."
        )
        if not usual:
            raise ValueError(f"{doubt} Say which mark is decimal: --decimal , or --decimal .")
        if usual not in number:
            warn(
                f"{doubt} By the fitted file's marks it is {number.replace(_OTHER_MARK[usual], '')}"
                ". If that is wrong, --save the model, and give --decimal to the predict command."
            )
    return usual


def as_numbers_if_all_are(column: pd.Series, decimal: str) -> pd.Series:
    """Read thousands' marks only in their proper places; pandas would take 12,5 for 125."""
    if not column.dropna().str.fullmatch(_pattern(decimal)).all():
        return column
    plain = str.maketrans(f"{decimal}\u2212", ".-", f"{_OTHER_MARK[decimal]} ")
    return column.str.translate(plain).astype(float)


def _pattern(decimal: str) -> str:
    whole = f"(?:[1-9][0-9]{{0,2}}(?:[{_OTHER_MARK[decimal]} ][0-9]{{3}})+|[0-9]+)"
    digits = f"(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)"
    return f"[-+\u2212]?{digits}(?:[eE][-+]?[0-9]+)?"
