"""Terms to columns, as R's ``model.matrix`` makes them."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from sparsesvr._arrays import Indices, Mask, Matrix, Vector
from sparsesvr._design import values
from sparsesvr._design.formula import Term
from sparsesvr._design.limits import check_cells, check_levels
from sparsesvr._design.values import Values
from sparsesvr._design.variables import Variable

INTERCEPT = "(Intercept)"
CODINGS = ("indicators", "treatment", "sum", "poly")


@dataclass(frozen=True)
class Numeric:
    """A variable that is one column of numbers, or several as ``poly`` gives."""

    variable: Variable
    suffixes: tuple[str, ...] = ("",)

    def columns(self, given: Values, chosen: Indices) -> Matrix:
        """Some of the variable's columns for these values."""
        numbers = values.as_numbers(given, self.variable.label)
        return numbers.reshape(len(numbers), len(self.suffixes))[:, chosen]


@dataclass(frozen=True)
class Factor:
    """A variable coded by indicators of every level, or by contrasts.

    Attributes
    ----------
    shares : tuple
        Each level's share of the training rows' weight, or None if no row had it.
    coding : {"indicators", "treatment", "sum", "poly"}
    """

    variable: Variable
    levels: tuple[str, ...]
    shares: tuple[float | None, ...]
    coding: str

    @property
    def suffixes(self) -> tuple[str, ...]:
        """What R appends to the variable's label to name each column."""
        count = len(self.levels)
        match self.coding:
            case "indicators":
                return self.levels
            case "treatment":
                return self.levels[1:]
            case "sum":
                return tuple(map(str, range(1, count)))
        return (".L", ".Q", ".C", *(f"^{degree}" for degree in range(4, count)))[: count - 1]

    def columns(self, given: Values, chosen: Indices) -> Matrix:
        """Some of the columns, matching levels by label. A missing level takes the mean coding."""
        codes = values.as_factor(given).set_categories(self.levels).codes
        coded = self._coded(codes, chosen)
        if (unknown := codes < 0).any():
            shares = np.array([share or 0.0 for share in self.shares])
            coded[unknown] = shares @ self._coded(np.arange(len(shares)), chosen)
        return coded

    def _coded(self, codes: Indices, chosen: Indices) -> Matrix:
        count = len(self.levels)
        if self.coding == "poly":
            from formulaic.transforms import poly

            return np.asarray(poly(np.arange(count), count - 1, _state={}))[:, chosen][codes]
        coded = np.equal.outer(codes, chosen + (self.coding == "treatment")).astype(float)
        if self.coding == "sum":
            coded[codes == count - 1] = -1
        return coded


CodedTerm = tuple[Numeric | Factor, ...]


def code_terms(
    terms: Sequence[Term], training: Mapping[Variable, Values], weights: Vector
) -> list[CodedTerm]:
    """Choose each variable's coding in each term.

    A factor takes contrasts where the rest of its term is part of an earlier term. e1071 removes
    the intercept column, so the first factor keeps every level.
    """
    coded, intercept_replaced = [], False
    for position, term in enumerate(terms):
        parts: list[Numeric | Factor] = []
        for variable in term:
            given = training[variable]
            if values.is_numeric(given):
                numbered = tuple(str(j + 1) for j in range(np.size(given[0])))
                parts.append(Numeric(variable, numbered if len(numbered) > 1 else ("",)))
                continue
            rest = set(term) - {variable}
            contrasts = not rest or any(rest.issubset(earlier) for earlier in terms[:position])
            factor = _as_bounded_factor(given, variable.label)
            if not intercept_replaced and len(factor.categories) > 1:
                contrasts, intercept_replaced = False, True
            levels = tuple(factor.categories)
            coding = "poly" if factor.ordered else "treatment"
            coding = coding if contrasts and len(levels) > 1 else "indicators"
            parts.append(Factor(variable, levels, _shares(factor, given, weights), coding))
        coded.append(tuple(parts))
    return coded


def width(term: CodedTerm) -> int:
    """The number of columns of a term."""
    return math.prod(len(part.suffixes) for part in term)


def label(term: CodedTerm) -> str:
    """A term as R prints it."""
    return ":".join(part.variable.label for part in term)


def column_names(terms: Sequence[CodedTerm]) -> tuple[str, ...]:
    """R's names for the columns; within a term the first variable varies fastest."""
    return tuple(
        ":".join(reversed(pieces))
        for term in terms
        for pieces in product(
            *([part.variable.label + end for end in part.suffixes] for part in reversed(term))
        )
    )


def require_distinct(names: Sequence[str]) -> None:
    """Refuse names that would make two coefficients indistinguishable."""
    name, count = Counter([INTERCEPT, *names]).most_common(1)[0]
    if count > 1:
        raise ValueError(f"Two columns of the model would be named {name!r}. Rename one.")


def choose(terms: Sequence[CodedTerm], needed: Mask | None) -> list[tuple[CodedTerm, Indices]]:
    """The terms that have a needed column, each with the positions of those among its own."""
    if needed is None:
        return [(term, np.arange(width(term))) for term in terms]
    pieces = np.split(needed, np.cumsum([width(term) for term in terms], dtype=int))
    return [(t, piece.nonzero()[0]) for t, piece in zip(terms, pieces, strict=False) if piece.any()]


def build(
    chosen: Sequence[tuple[CodedTerm, Indices]], given: Mapping[Variable, Values], n_rows: int
) -> Matrix:
    """The chosen columns of the terms, side by side."""
    n_columns = sum(len(columns) for _, columns in chosen)
    check_cells(n_rows, n_columns)
    X = np.ones((n_rows, n_columns), order="F")
    start = 0
    for term, columns in chosen:
        block, start = X[:, start : start + len(columns)], start + len(columns)
        for part in term:
            columns, own = np.divmod(columns, len(part.suffixes))
            with np.errstate(all="ignore"):
                block *= part.columns(given[part.variable], own)
    return X


def is_scaled(term: CodedTerm) -> bool:
    """Whether e1071 standardises the term: it does all but the main effects of factors."""
    return len(term) > 1 or isinstance(term[0], Numeric)


def _shares(factor: pd.Categorical, given: Values, weights: Vector) -> tuple[float | None, ...]:
    count = len(factor.categories)
    shares = np.bincount(factor.codes, weights, count) / weights.sum()
    # A logical always has both of its levels.
    occurs = np.bincount(factor.codes, minlength=count).astype(bool) | (given.dtype == bool)
    return tuple(float(share) if seen else None for share, seen in zip(shares, occurs, strict=True))


def _as_bounded_factor(given: Values, name: str) -> pd.Categorical:
    if values.is_text(given):
        values.refuse_disguised(given, name)
    factor = values.as_factor(given)
    check_levels(name, len(factor.categories))
    return factor
