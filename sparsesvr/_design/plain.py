"""A coding as plain data, and back. What is read is checked, since a file can hold anything."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from sparsesvr import _checks
from sparsesvr._design import coding, limits, syntax
from sparsesvr._design.coding import CodedTerm, Factor, Numeric
from sparsesvr._design.tables import Numbered
from sparsesvr._design.variables import Variable

Plain = dict[str, Any]


def write(terms: Sequence[CodedTerm], offsets: Sequence[Variable]) -> Plain:
    """Each variable once, under its label; each term as its variables' labels and codings."""
    parts = {part.variable.label: part for term in terms for part in term}
    described = {label: _describe(part) for label, part in parts.items()}
    described |= {offset.label: _describe(Numeric(offset)) for offset in offsets}
    return {
        "variables": {label: details for label, details in described.items() if details},
        "terms": [[_mention(part) for part in term] for term in terms],
        "offsets": [offset.label for offset in offsets],
    }


def read(
    saved: Mapping[str, Any], inputs: Sequence[str]
) -> tuple[tuple[CodedTerm, ...], tuple[Variable, ...]]:
    """The terms and offsets that ``write`` described."""
    parts = {text(label): _part(label, dict(d)) for label, d in dict(saved["variables"]).items()}

    def mentioned(mention: object) -> Numeric | Factor:
        match mention:
            case str(label) if isinstance(
                part := parts.get(label) or Numeric(Variable.column(label)), Numeric
            ):
                return part
            case [str(label), how] if isinstance(part := parts[label], Factor):
                too_long = len(part.levels) > limits.MAX_ORDERED_LEVELS
                codings = [each for each in coding.CODINGS if each != "poly" or not too_long]
                return replace(part, coding=_checks.choice("coding", how, codings))
        raise ValueError(f"{mention!r:.60} is neither a numeric variable nor a coded factor.")

    terms = tuple(tuple(map(mentioned, _list(term))) for term in _list(saved["terms"]))
    offsets = tuple(mentioned(text(label)).variable for label in _list(saved["offsets"]))
    if not all(term and coding.width(term) for term in terms):
        raise ValueError("A term has no columns.")
    limits.check_columns(sum(map(coding.width, terms)))
    variables = [*(part.variable for term in terms for part in term), *offsets]
    if stray := {name for variable in variables for name in variable.columns}.difference(inputs):
        raise ValueError(f"The terms use {min(stray)!r}, which is not among the inputs.")
    return terms, offsets


def read_inputs(saved: object) -> Sequence[str]:
    """The names of the data's columns, or just their number if they had none."""
    if isinstance(saved, list):
        return names(saved)
    if not isinstance(saved, int) or not 0 < saved <= limits.MAX_COLUMNS:
        raise ValueError(
            f"inputs must be a list of names, or a count up to {limits.MAX_COLUMNS:,}."
        )
    return Numbered(saved)


def read_cells(saved: Mapping[str, object]) -> dict[str, list[int]]:
    """Under each term's label, the numbers of some of its cells."""
    return {
        term: [_checks.whole("a cell", cell, minimum=0) for cell in _list(cells)]
        for term, cells in saved.items()
    }


def text(saved: object) -> str:
    """Text, and nothing that could merely be made into it."""
    if not isinstance(saved, str):
        raise TypeError(f"Text was expected, not {saved!r:.60}.")
    return saved


def _describe(part: Numeric | Factor) -> Plain:
    details: Plain = {} if part.variable.code is None else {"expression": part.variable.code}
    if isinstance(part, Factor):
        return details | {"levels": list(part.levels), "shares": list(part.shares)}
    return details


def _mention(part: Numeric | Factor) -> str | list[str]:
    return [part.variable.label, part.coding] if isinstance(part, Factor) else part.variable.label


def _part(label: str, details: Plain) -> Numeric | Factor:
    variable, width = Variable.column(label), 1
    if "expression" in details:
        variable = Variable.of(syntax.parse(text(details["expression"])), label)
        # No rows are enough to show that it can be computed, and has nothing left to learn.
        given, _ = variable.evaluate(pd.DataFrame(columns=list(variable.columns)))
        width = math.prod(given.shape[1:])
    if "levels" in details:
        levels = names(details["levels"])
        shares = tuple(_list(details["shares"]))
        known = [share for share in shares if share is not None]
        valid = all(0 <= share <= 1 + 1e-6 for share in known) and abs(sum(known) - 1) < 1e-6
        if len(shares) != len(levels) or not valid:
            raise ValueError(f"{label!r} needs a share for each level, and they must sum to 1.")
        limits.check_levels(label, len(levels))
        return Factor(variable, levels, shares, "indicators")
    return Numeric(variable, tuple(Numbered(width, prefix="")) if width > 1 else ("",))


def _list(saved: object) -> list[Any]:
    if not isinstance(saved, list):
        raise TypeError(f"A list was expected, not {saved!r:.60}.")
    return saved


def names(saved: object) -> tuple[str, ...]:
    """A list of distinct names."""
    listed = tuple(map(text, _list(saved)))
    if len(set(listed)) < len(listed):
        raise ValueError(f"The names that start with {listed[0]!r:.60} are not distinct.")
    return listed
