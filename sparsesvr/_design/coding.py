"""Terms to columns, as R's ``model.matrix`` makes them."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Self

import numpy as np

from sparsesvr._arrays import Indices, Mask, Matrix, Vector
from sparsesvr._design import bases, values
from sparsesvr._design.formula import Term
from sparsesvr._design.limits import MAX_ORDERED_LEVELS, check_cells, check_levels
from sparsesvr._design.tables import Numbered
from sparsesvr._design.values import Values
from sparsesvr._design.variables import Variable
from sparsesvr._exceptions import warn

INTERCEPT = "(Intercept)"
CONTRASTS = ("e1071", "treatment", "sum")
CODINGS = ("indicators", "treatment", "sum", "poly")
_READINGS = {
    "indicators": "every level has a column, as in e1071, so one level's effect against another is "
    "the difference of their coefficients. contrasts='treatment' gives lm's coding.",
    "treatment": "treatment coding, so a coefficient is the level's difference from that baseline.",
    "sum": "sum coding, so coefficient k is level k's difference from the mean of the levels.",
    "poly": "ordered, so .L, .Q, ... are the linear, quadratic, ... trends over the levels.",
}
_EXACT_IN_R = 22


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

    def codes(self, given: Values) -> Indices:
        """Each value's place among the levels, by label; -1 if it is missing or unknown."""
        factor, position = values.as_factor(given), {name: k for k, name in enumerate(self.levels)}
        places = [position.get(name, -1) for name in factor.categories]
        return np.array([*places, -1])[factor.codes]

    def weighted(self, given: Values, weights: Vector) -> Self:
        """The factor whose levels have the shares that these training rows give them."""
        totals = np.bincount(self.codes(given), weights, len(self.levels)) / weights.sum()
        pairs = zip(self.shares, totals.tolist(), strict=True)
        return replace(self, shares=tuple(None if old is None else new for old, new in pairs))

    def columns(self, given: Values, chosen: Indices) -> Matrix:
        """Some of the columns. A missing level takes the mean coding."""
        coded = self._coded(codes := self.codes(given), chosen)
        if (unknown := codes < 0).any():
            shares = np.array([share or 0.0 for share in self.shares])
            coded[unknown] = shares @ self._coded(np.arange(len(shares)), chosen)
        return coded

    def _coded(self, codes: Indices, chosen: Indices) -> Matrix:
        count = len(self.levels)
        if self.coding == "poly":
            return bases.polynomial_contrasts(count)[:, chosen][codes]
        coded = np.equal.outer(codes, chosen + (self.coding == "treatment")).astype(float)
        if self.coding == "sum":
            coded[codes == count - 1] = -1
        return coded


CodedTerm = tuple[Numeric | Factor, ...]


def code_terms(
    terms: Sequence[Term],
    training: Mapping[Variable, Values],
    weights: Vector,
    contrasts: str,
    intercept: bool,
) -> tuple[CodedTerm, ...]:
    """Choose each variable's coding in each term.

    A factor takes contrasts where the rest of its term is part of an earlier term. With no
    intercept column, which e1071 always removes, the first factor keeps every level instead.
    """
    variables = dict.fromkeys(variable for term in terms for variable in term)
    parts = {v: _part(v, training[v], weights, contrasts) for v in variables}
    coded, has_constant = [], intercept and contrasts != "e1071"
    earlier: dict[Variable, set[int]] = {variable: set() for variable in variables}
    for position, term in enumerate(terms):
        chosen = []
        for variable in term:
            part = parts[variable]
            if isinstance(part, Factor) and len(part.levels) > 1:
                rest = [earlier[other] for other in term if other != variable]
                if not has_constant or (rest and not set.intersection(*rest)):
                    part = replace(part, coding="indicators")
                has_constant = True
            chosen.append(part)
        coded.append(tuple(chosen))
        for variable in term:
            earlier[variable].add(position)
    for part in dict.fromkeys(part for term in coded for part in term if isinstance(part, Factor)):
        _check_contrasts(part)
    return tuple(coded)


def _check_contrasts(factor: Factor) -> None:
    """Refuse polynomial contrasts where R does, and warn where R's are spoilt by rounding."""
    count, name = len(factor.levels), factor.variable.label
    remedy = "Merge levels, give it as numbers, or write factor(..., ordered = FALSE)."
    if factor.coding == "poly" and count > MAX_ORDERED_LEVELS:
        raise ValueError(
            f"The ordered factor {name!r} has {count:,} levels; the limit for polynomial "
            f"contrasts is {MAX_ORDERED_LEVELS}. {remedy}"
        )
    if factor.coding == "poly" and count > _EXACT_IN_R:
        warn(
            f"The ordered factor {name!r} has {count} levels. Its polynomial contrasts are exact "
            f"here, but beyond {_EXACT_IN_R} levels R's are not, so the fits will differ. {remedy}"
        )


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


class ColumnName(str):
    """A column's name that is some term's too, as 'Q12' is for level 2 of Q1 beside a Q12.

    Wherever it is handed back, as in ``variables=fit.selected``, it means the column alone.
    """

    def __str__(self) -> str:
        # The check of an option passes its names through str(), which must keep this kind.
        return self


def distinct(names: Sequence[str], terms: Sequence[str]) -> Sequence[str]:
    """The columns' names, refused if two are the same, and told apart from the terms'."""
    name, count = Counter([INTERCEPT, *names]).most_common(1)[0]
    if count > 1:
        raise ValueError(f"Two columns of the model would be named {name!r}. Rename one.")
    if terms is names:
        return names
    shared = {term for name, term in zip(names, terms, strict=True) if name != term}
    return tuple(ColumnName(name) if name in shared else name for name in names)


def choose(terms: Sequence[CodedTerm], needed: Mask) -> list[tuple[CodedTerm, Indices]]:
    """The terms that have a needed column, each with the positions of those among its own."""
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


def explain(terms: Sequence[CodedTerm]) -> list[str]:
    """How to read the coefficients of the factors' main effects, a line for each coding."""
    factors: dict[str, list[str]] = {}
    for part, *others in terms:
        if isinstance(part, Factor) and not others:
            against = f" (against {part.levels[0]})" if part.coding == "treatment" else ""
            factors.setdefault(part.coding, []).append(part.variable.label + against)
    return [
        f"{', '.join(names[:5])}{', ...' if len(names) > 5 else ''}: {_READINGS[coding]}"
        for coding, names in factors.items()
    ]


def _part(variable: Variable, given: Values, weights: Vector, contrasts: str) -> Numeric | Factor:
    """A variable's coding where it takes contrasts."""
    if values.is_numeric(given):
        count = np.size(given[:1])
        return Numeric(variable, tuple(Numbered(count, prefix="")) if count > 1 else ("",))
    if values.is_text(given):
        values.refuse_disguised(given, variable.label, variable.written)
    factor, logical = values.as_factor(given), given.dtype == bool
    # lm drops the levels that no row has; e1071 keeps them. A logical always has both.
    if contrasts != "e1071" and not logical:
        factor = factor.remove_unused_categories()
    check_levels(variable.label, count := len(factor.categories))
    occurs = np.bincount(factor.codes, minlength=count).astype(bool) | logical
    shares = tuple(0.0 if seen else None for seen in occurs)
    coding = "poly" if factor.ordered else "sum" if contrasts == "sum" else "treatment"
    part = Factor(variable, tuple(factor.categories), shares, coding if count > 1 else "indicators")
    return part.weighted(factor, weights)
