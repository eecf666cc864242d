"""Numbers as people write them, with either decimal mark and with marks between the thousands."""

import re
from collections.abc import Iterator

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
    votes, unsettled = _evidence(layout, usual)
    decimal = max(votes, key=lambda mark: len(votes[mark])) if any(votes.values()) else usual
    if not unsettled:
        return decimal
    line, number = unsettled[0]
    doubt = f"In line {line:,}, the mark in {number} could be decimal or set apart the thousands."
    remedy = "Say which mark is decimal: --decimal , or --decimal ."
    if not decimal:
        raise ValueError(f"{doubt} {remedy}")
    other = _OTHER_MARK[decimal]
    value = number.replace(other, "")
    if usual == other or any(_is_mostly_numbers(layout, column) for column in {*votes[other]}):
        warn(f"{doubt} Both marks are in use, and it is read as {value}. {remedy}")
    elif not votes[decimal] and decimal not in number:
        warn(
            f"{doubt} By the fitted file's marks it is {value}. If that is wrong, --save the "
            "model, and give --decimal to the predict command."
        )
    return decimal


def as_numbers_if_all_are(column: pd.Series, decimal: str) -> pd.Series:
    """Read thousands' marks only in their proper places; pandas would take 12,5 for 125."""
    if not column.dropna().str.fullmatch(_pattern(decimal)).all():
        return column
    plain = str.maketrans(f"{decimal}\u2212", ".-", f"{_OTHER_MARK[decimal]} ")
    return column.str.translate(plain).astype(float)


def _evidence(
    layout: Layout, usual: str | None
) -> tuple[dict[str, list[int]], list[tuple[int, str]]]:
    """The columns of each mark's votes, and a line and number from each column left in doubt."""
    # People who write 1.234 for 1234 have decimal commas, and seldom commas between the fields.
    point_is_likely = layout.sep == "," or (layout.sep != ";" and usual != ",")
    votes: dict[str, list[int]] = {mark: [] for mark in _OTHER_MARK}
    settled, doubtful = set(), dict[int, tuple[int, str]]()
    for line, column, field in _marked_fields(layout):
        marks = [mark for mark in _OTHER_MARK if is_number(field, mark)]
        if len(marks) == 1 or (marks and "." in field and point_is_likely):
            votes[marks[0]].append(column)
        if len(marks) == 1:
            settled.add(column)
        elif marks:
            doubtful.setdefault(column, (line, field))
    return votes, [first for j, first in doubtful.items() if j not in settled]


def _marked_fields(layout: Layout) -> Iterator[tuple[int, int, str]]:
    """The first rows' fields that have a point or a comma, each after its line and its column."""
    for line, _, fields in layout.sample[: max(10, _FIELDS_EXAMINED // len(layout.names))]:
        for column, field in enumerate(fields):
            if "." in field or "," in field:
                yield line, column, field.strip()


def _is_mostly_numbers(layout: Layout, column: int) -> bool:
    filled = [fields[column] for _, _, fields in layout.sample if fields[column].strip()]
    return 2 * sum(map(is_number, filled)) > len(filled)


def _pattern(decimal: str) -> str:
    whole = f"(?:[1-9][0-9]{{0,2}}(?:[{_OTHER_MARK[decimal]} ][0-9]{{3}})+|[0-9]+)"
    digits = f"(?:{whole}(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)"
    return f"[-+\u2212]?{digits}(?:[eE][-+]?[0-9]+)?"
