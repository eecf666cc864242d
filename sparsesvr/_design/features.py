"""How rows of data become the columns that a model is fitted to."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from sparsesvr import _checks
from sparsesvr._arrays import Mask, Matrix, Vector
from sparsesvr._design import coding, interactions, matching, plain, tables, values
from sparsesvr._design.coding import INTERCEPT, CodedTerm, ColumnName, Factor, Numeric
from sparsesvr._design.values import Values
from sparsesvr._design.variables import Variable, evaluate
from sparsesvr._exceptions import warn

UNSEEN = ("raise", "missing", "average")


class Rows(NamedTuple):
    """New rows, coded.

    Attributes
    ----------
    X : ndarray
        The needed columns of the complete rows.
    offset : ndarray or 0.0
        The formula's offset in those rows.
    complete : ndarray of bool
        Which of the new rows those are.
    index : Index or None
        The labels of all the new rows, if they had any.
    averaged : bool
        Whether any of them has an unseen level or cell, and was coded all the same.
    """

    X: Matrix
    offset: Vector | float
    complete: Mask
    index: pd.Index | None  # type: ignore[assignment]
    averaged: bool = False

    @classmethod
    def of(cls, X: Matrix) -> "Rows":
        """Complete rows with no offset and no labels."""
        return cls(X, 0.0, np.ones(len(X), dtype=bool), None)


@dataclass(frozen=True, eq=False)
class Features:
    """How the training data were coded, without any of their rows.

    Attributes
    ----------
    names, terms : sequence of str
        Each design column's name, and the label of the term that it codes.
    scalable : ndarray of bool
        The columns that e1071 standardises.
    response : str
        The response's name.
    formula : str or None
        The formula, if there was one.
    inputs : sequence of str
        The columns of the data that are used.
    matching : {"name", "position", "either"}
        How new columns are found; see ``matching.columns``.
    coded : tuple or None
        The terms' coding, or None where each input is one numeric column.
    offsets : tuple
        The variables that are added to the prediction with no coefficient.
    text_inputs : tuple of str
        The inputs that held text, so that a file's reader keeps their spelling.
    width : int
        The data's number of columns if they were V1, V2, ..., as with no header; otherwise 0.
    empty_cells : mapping
        Under an interaction's label, the combinations of levels that had no weight.
    """

    names: Sequence[str]
    terms: Sequence[str]
    scalable: Mask
    response: str
    formula: str | None
    inputs: Sequence[str]
    matching: str
    coded: tuple[CodedTerm, ...] | None = None
    offsets: tuple[Variable, ...] = ()
    text_inputs: tuple[str, ...] = ()
    width: int = 0
    empty_cells: interactions.EmptyCells = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        response: str,
        formula: str | None,
        inputs: Sequence[str],
        matching: str,
        coded: tuple[CodedTerm, ...] | None = None,
        *,
        offsets: tuple[Variable, ...] = (),
        text_inputs: tuple[str, ...] = (),
        width: int = 0,
        empty_cells: interactions.EmptyCells | None = None,
    ) -> Self:
        """Name the columns that a coding gives."""
        names, terms, scalable = inputs, inputs, np.ones(len(inputs), dtype=bool)
        if coded is not None:
            of_column = [term for term in coded for _ in range(coding.width(term))]
            names, terms = coding.column_names(coded), tuple(map(coding.label, of_column))
            scalable = np.array([coding.is_scaled(term) for term in of_column], dtype=bool)
        if not names:
            raise ValueError("The model has no predictors.")
        if not isinstance(names, tables.Numbered):
            names = coding.distinct(names, terms)
        return cls(
            names,
            terms,
            scalable,
            response,
            formula,
            inputs,
            matching,
            coded,
            offsets,
            text_inputs,
            width,
            empty_cells or {},
        )

    def weighted(self, factors: Mapping[Variable, Values], weights: Vector) -> Self:
        """The same columns, with the levels' shares and the empty cells of other weights."""
        coded = self.coded and tuple(
            tuple(
                part.weighted(factors[part.variable], weights) if isinstance(part, Factor) else part
                for part in term
            )
            for term in self.coded
        )
        empty = interactions.empty_cells(coded or (), factors, weights)
        return replace(self, coded=coded, empty_cells=empty)

    def find(self, argument: str, names: Sequence[str]) -> Mask:
        """The columns that some names stand for. A term's name, as a factor's, takes them all."""
        if not (wanted := set(names)):
            return np.zeros(len(self.names), dtype=bool)
        known = {INTERCEPT, *self.names, *self.terms}
        if self.matching == "position" and wanted - known:
            # The first release knew a polars or Arrow table's columns only as x1, x2, ...
            numbered = dict(zip(tables.Numbered(len(self.inputs)), self.inputs, strict=True))
            for old in sorted((wanted - known) & numbered.keys()):
                warn(f"{argument} names {old!r}, which is taken by position as {numbered[old]!r}.")
                wanted = wanted - {old} | {numbered[old]}
        if (name := min(wanted - known, default=None)) is not None:
            hint = _checks.hint(name, known) or f" The first is {self.names[0]!r}."
            raise ValueError(f"{argument} names {name!r}, which is no variable of the model.{hint}")
        # These can stand for a term: the names taken by position, and those that were typed.
        whole = wanted.difference(names) | {n for n in names if not isinstance(n, ColumnName)}
        pairs = list(zip(self.names, self.terms, strict=True))
        for name, term in pairs:
            if isinstance(name, ColumnName) and name in whole and term not in whole:
                warn(
                    f"{argument} names {name!r}, which is both a variable and a column of "
                    f"{term!r}, and both are taken. To mean only one, rename a variable."
                )
        return np.array([name in wanted or term in whole for name, term in pairs])

    def encode(self, new: object, *, needed: Mask | None = None, unseen: str = "raise") -> Rows:
        """Code new rows, reading only the data that the ``needed`` columns are made from.

        A level that the training rows lacked is refused (``unseen="raise"``), leaves its row
        incomplete ("missing"), or takes the training rows' mean coding ("average").
        """
        _checks.choice("unseen", unseen, UNSEEN)
        needed = np.ones(len(self.names), dtype=bool) if needed is None else needed
        takes_arrays = self.coded is None and self.matching != "name"
        if takes_arrays and (X := tables.clean_columns(new, needed)) is not None:
            return Rows.of(X)
        names = list(compress(self.names, needed))
        if self.coded is None:
            frame, index = matching.columns(new, self.inputs, names, self.matching)
            X = tables.to_matrix(frame)
            complete = ~np.isnan(X).any(axis=1)
            X = X if complete.all() else X[complete]
            tables.require_finite(X, names, frame.index[complete])
            return Rows(X, 0.0, complete, index)

        chosen = coding.choose(self.coded, needed)
        parts = {part.variable: part for term, _ in chosen for part in term}
        variables = [*parts, *self.offsets]
        wanted = list(dict.fromkeys(name for variable in variables for name in variable.columns))
        frame, index = matching.columns(new, self.inputs, wanted, self.matching)
        # One row of a table, or a dict, has lost the type that made a column a factor.
        factors = [v.label for v, part in parts.items() if isinstance(part, Factor) and not v.code]
        if bare := [name for name in factors if values.holds_bare_levels(frame[name])]:
            frame = frame.astype(dict.fromkeys(bare, "category"))
        given, complete = _complete_values(variables, frame)
        known = np.ones(complete.sum(), dtype=bool)
        for variable, part in parts.items():
            if isinstance(part, Factor):
                once_text = (frame[name] for name in variable.columns if name in self.text_inputs)
                given[variable] = _seen_levels(part, given[variable], unseen, once_text)
                known &= pd.notna(given[variable])
        for term, _ in chosen:
            if empty := self.empty_cells.get(coding.label(term)):
                known &= ~interactions.in_empty_cell(term, empty, given, quietly=unseen != "raise")
        if unseen == "missing":
            given = {variable: value[known] for variable, value in given.items()}
            complete[complete] = known
        labels = frame.index[complete]
        X = coding.build(chosen, given, len(labels))
        tables.require_finite(X, names, labels)
        offset = total_offset(self.offsets, given, labels) if self.offsets else 0.0
        return Rows(X, offset, complete, index, averaged=unseen == "average" and not known.all())

    def to_plain(self) -> dict[str, Any]:
        """Plain data that JSON holds exactly; the book describes the layout."""
        numbered = isinstance(self.inputs, tables.Numbered)
        saved: dict[str, Any] = {
            "response": self.response,
            "formula": self.formula,
            "matching": self.matching,
            "inputs": len(self.inputs) if numbered else list(self.inputs),
            "text_inputs": list(self.text_inputs),
        }
        if_any = {"width": self.width, "empty_cells": self.empty_cells}
        saved |= {name: value for name, value in if_any.items() if value}
        return saved if self.coded is None else saved | plain.write(self.coded, self.offsets)

    @classmethod
    def from_plain(cls, saved: Mapping[str, Any]) -> Self:
        """The inverse of ``to_plain``. Nonsense raises ValueError, KeyError or TypeError."""
        inputs = plain.read_inputs(saved["inputs"])
        coded, offsets = plain.read(saved, inputs) if "terms" in saved else (None, ())
        return cls.of(
            plain.text(saved["response"]),
            None if saved["formula"] is None else plain.text(saved["formula"]),
            inputs,
            _checks.choice("matching", saved["matching"], matching.RULES),
            coded,
            offsets=offsets,
            text_inputs=plain.names(saved["text_inputs"]),
            width=_checks.whole("width", saved.get("width", 0), minimum=0),
            empty_cells=plain.read_cells(saved.get("empty_cells", {})),
        )

    def text_values(self, needed: Mask) -> dict[str, list[str]]:
        """For each text input of the ``needed`` columns, its levels and the text quoted with it."""
        parts = [part for term, _ in coding.choose(self.coded or (), needed) for part in term]
        found: dict[str, set[str]] = {}
        for part in [*parts, *map(Numeric, self.offsets)]:
            levels = part.levels if isinstance(part, Factor) else ()
            for name in set(part.variable.columns).intersection(self.text_inputs):
                found.setdefault(name, set()).update(levels, part.variable.strings)
        return {name: sorted(texts) for name, texts in found.items()}

    def how_to_read(self, shown: Mask) -> list[str]:
        """A line on each kind of coding among the factors of the ``shown`` columns."""
        return coding.explain([term for term, _ in coding.choose(self.coded or (), shown)])

    @property
    def has_factors(self) -> bool:
        """Whether any term has a factor in it."""
        return any(isinstance(part, Factor) for term in self.coded or () for part in term)

    @cached_property
    def only_single_numbers(self) -> bool:
        """Whether each term is one column, and none a factor's. This holds of R's coding too."""
        return bool(self.scalable.all()) and len(set(self.terms)) == len(self.terms)

    @property
    def coded_terms(self) -> Sequence[CodedTerm]:
        """The coding of every term, spelt out even where each is one numeric column."""
        return self.coded or [(Numeric(Variable.column(name)),) for name in self.inputs]


def total_offset(
    offsets: Sequence[Variable], given: Mapping[Variable, Values], rows: pd.Index
) -> Vector:
    """The sum of a formula's offsets, which must be finite."""
    columns = np.column_stack([values.as_numbers(given[v], v.label) for v in offsets])
    if columns.shape[1] != len(offsets):
        raise ValueError("An offset must be one column.")
    tables.require_finite(columns, [variable.label for variable in offsets], rows)
    return columns.sum(axis=1)


def _complete_values(
    variables: Sequence[Variable], frame: pd.DataFrame
) -> tuple[dict[Variable, Values], Mask]:
    """The variables' values in the rows where none is missing, and which rows those are."""
    evaluated = evaluate(variables, frame)
    complete = np.ones(len(frame), dtype=bool)
    for _, present in evaluated.values():
        complete &= present
    return {v: given[complete[present]] for v, (given, present) in evaluated.items()}, complete


def _seen_levels(
    part: Factor, given: Values, unseen: str, once_text: Iterable[pd.Series]
) -> pd.Categorical:
    """The values as a factor, with those that the fit knows nothing about marked as missing."""
    factor, name = values.as_factor(given).remove_unused_categories(), part.variable.label
    shares = dict(zip(part.levels, part.shares, strict=True))
    new = [level for level in factor.categories if level not in shares]
    # Codes such as "1.1" and "1.10" differ if their column was text in the fit and still is.
    if new and not any(map(values.holds_text, once_text)):
        # The levels that labels stand for are among the term's strings.
        values.warn_of_respelt(new, [*part.variable.strings, *shares])
    if unseen != "raise":
        return factor.set_categories([level for level in part.levels if shares[level]])
    remedy = "Pass unseen='average' to predict such rows at the mean, or unseen='missing'."
    for level in factor.categories:
        if shares.get(level) is None:
            raise ValueError(
                f"Column {name!r} has the level {level!r}, which did not occur in the data that "
                f"the model was fitted to. {remedy}"
            )
    if unweighted := [level for level in factor.categories if not shares[level]]:
        warn(f"The level {unweighted[0]!r} of {name!r} had no weight in the fit. {remedy}")
    return factor
