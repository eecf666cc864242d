"""What a file made by hand may hold besides data, and would otherwise be fitted in silence."""

import unicodedata

import numpy as np
import pandas as pd

from sparsesvr._cli.numerals import is_number, text_columns
from sparsesvr._design.syntax import tokenize, unquoted
from sparsesvr._exceptions import warn

_FEW_ROWS = 5
# A spreadsheet saves its cells as they are shown, and then they add up only so nearly.
_ROUNDING = 0.02


def check(data: pd.DataFrame, formula: str) -> None:
    """Refuse rows that are no observations, and point out levels that may be slips."""
    words = set(map(unquoted, tokenize(formula)))
    _require_header(data, words)
    if len(data) >= _FEW_ROWS:
        _refuse_units(data)
        _refuse_totals(data)
    used = data.loc[:, [bool({name, "."} & words) for name in data.columns]]
    _warn_of_thousands(used)
    for _, column in used.iloc[:, text_columns(used)].items():
        _warn_of_look_alikes(column)


def _require_header(data: pd.DataFrame, words: set[str]) -> None:
    """Wavelengths can head columns too, but then the formula names one of the columns."""
    if 2 * sum(map(is_number, data.columns)) >= data.shape[1] and words.isdisjoint(data.columns):
        raise ValueError(
            "Its first line looks like data, not like the names of columns. --no-header calls "
            "them V1, V2, ..., as R does."
        )


def _refuse_units(data: pd.DataFrame) -> None:
    first, second = (data.iloc[row].astype("string").fillna("") for row in (0, 1))
    above_numbers = first[second.map(is_number).to_numpy() & (first != "").to_numpy()]
    if len(above_numbers) > 1 and not first.map(is_number).any():
        raise ValueError(
            f"Its first row has text such as {above_numbers.iloc[0]!r} where the next has numbers. "
            "If it holds units, remove it; if it is the real header, use --skip."
        )


def _refuse_totals(data: pd.DataFrame) -> None:
    numbers = data.select_dtypes("number").to_numpy(dtype=float)
    numbers = numbers[:, np.isfinite(numbers[-1]) & ~np.isinf(numbers).any(axis=0)]
    last, sums = numbers[-1], np.nansum(numbers[:-1], axis=0)
    summed = numbers[:, equal := np.isclose(last, sums, atol=0)]
    if last.any() and equal.all():
        raise ValueError("Its last row holds the sums of the others. Remove it.")
    # A row of totals may hold a rate as well. Only in a column of amounts is one sum no accident.
    amounts = ~(summed < 0).any(axis=0) & ((summed > 0).sum(axis=0) >= _FEW_ROWS)
    if amounts.any() or (last.any() and np.allclose(last, sums, rtol=_ROUNDING, atol=0)):
        warn(
            "The last row is close to the sums of the others, in some or all of its columns. "
            "If it holds totals, remove it."
        )


def _warn_of_thousands(data: pd.DataFrame) -> None:
    """Written as 929 and 1.350, amounts read as whole hundreds beside small fractions."""
    floats = data.select_dtypes("float")
    for name, column in zip(floats.columns, floats.to_numpy().T, strict=True):
        hundreds, others = np.unique(column[column >= 100]), column[column < 100]
        if (
            np.isin(hundreds, np.arange(1000)).sum() == len(hundreds) >= _FEW_ROWS
            and len(doubtful := others[others.round(2) != others]) >= _FEW_ROWS
            and np.all((others >= 1) & (others.round(3) == others))
        ):
            warn(
                f"Column {name!r} has whole numbers such as {hundreds[0]:g} beside ones such as "
                f"{doubtful[0]:g}. If that point sets apart the thousands, pass --decimal ,"
            )


def _warn_of_look_alikes(column: pd.Series) -> None:
    """They stay apart, as in R, since Aa and aa can be different genotypes."""
    seen: dict[str, str] = {}
    for level in column.dropna().unique():
        plain = " ".join(unicodedata.normalize("NFKC", level).casefold().rstrip(".").split())
        if (other := seen.setdefault(plain, level)) != level:
            warn(
                f"Column {column.name!r} has both {other!r} and {level!r}, which are fitted as "
                "different. If they are one, spell them alike."
            )
            return
