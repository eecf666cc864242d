"""A coding as plain data, and back. What is read is checked, since a file can hold anything."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from sparsesvr import _checks
from sparsesvr._design import coding, limits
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
                return replace(part, coding=_checks.choice("coding", how, coding.CODINGS))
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
        return _distinct(saved)
    limits.check_columns(count := _checks.whole("inputs", saved))
    return Numbered(count)


def text(saved: object) -> str:
    """Text, and nothing that could merely be made into it."""
    if not isinstance(saved, str):
        raise TypeError(f"Text was expected, not {saved!r:.60}.")
    return saved


def _describe(part: Numeric | Factor) -> Plain:
    details: Plain = part.variable.to_plain()
    if isinstance(part, Factor):
        return details | {"levels": list(part.levels), "shares": list(part.shares)}
    return details if part.suffixes == ("",) else details | {"columns": len(part.suffixes)}


def _mention(part: Numeric | Factor) -> str | list[str]:
    return [part.variable.label, part.coding] if isinstance(part, Factor) else part.variable.label


def _part(label: str, details: Plain) -> Numeric | Factor:
    variable = Variable.from_plain(label, details)
    if "levels" in details:
        levels = _distinct(details["levels"])
        shares = tuple(
            None if share is None else _checks.non_negative("A share", share)
            for share in _list(details["shares"])
        )
        if len(shares) != len(levels) or abs(sum(filter(None, shares)) - 1) > 1e-6:
            raise ValueError(f"{label!r} needs a share for each level, and they must sum to 1.")
        limits.check_levels(label, len(levels))
        return Factor(variable, levels, shares, "indicators")
    if "columns" not in details:
        return Numeric(variable)
    limits.check_columns(count := _checks.whole("columns", details["columns"]))
    return Numeric(variable, tuple(Numbered(count, prefix="")))


def _list(saved: object) -> list[Any]:
    if not isinstance(saved, list):
        raise TypeError(f"A list was expected, not {saved!r:.60}.")
    return saved


def _distinct(saved: object) -> tuple[str, ...]:
    names = tuple(map(text, _list(saved)))
    if len(set(names)) < len(names):
        raise ValueError(f"The names that start with {names[0]!r} are not distinct.")
    return names
