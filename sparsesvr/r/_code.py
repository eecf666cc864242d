"""Values and formula terms as R code. The user's text only ever appears in string literals."""

import ast
from collections.abc import Iterable

from sparsesvr._design.coding import CodedTerm, Factor, Numeric
from sparsesvr._design.variables import Variable

_WIDTH = 72
_OPERATORS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.Pow: "^",
    ast.UAdd: "+",
    ast.USub: "-",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.And: "&",
    ast.Or: "|",
    ast.Not: "!",
}
# The script takes a factor's levels from the fit, so these only hand on their first argument.
_HANDING_ON = {"I", "C", "as.factor", "factor", "ordered", "relevel"}


def literal(value: object) -> str:
    """Text, a logical or a number. Escapes keep the script ASCII, which any locale reads alike."""
    if isinstance(value, str):
        return '"' + "".join(map(_escaped, value)) + '"'
    if isinstance(value, bool):
        return str(value).upper()
    return str(value)


def vector(values: Iterable[object]) -> str:
    """``c(...)``, on as many lines as it needs."""
    lines = [""]
    for item in map(literal, values):
        if lines[-1] and len(lines[-1]) + len(item) > _WIDTH:
            lines.append("")
        lines[-1] += f"{item}, "
    body = "\n    ".join(map(str.rstrip, lines)).removesuffix(",")
    return f"c({body})" if len(lines) == 1 else f"c(\n    {body}\n  )"


def columns(term: CodedTerm) -> str:
    """A term's columns of the design matrix."""
    first, *others = map(_part, term)
    return f"interact({', '.join([first, *others])})" if others else first


def values(variable: Variable, reader: str = "column") -> str:
    """A variable's values; ``reader`` is the script's function for a plain column."""
    return _expression(variable.code or ast.Name(variable.label), reader)


def _part(part: Numeric | Factor) -> str:
    if isinstance(part, Numeric):
        return values(part.variable)
    contrasts = "" if part.coding == "indicators" else f", contr.{part.coding}"
    return f"code({values(part.variable, 'labels_of')}, {vector(part.levels)}{contrasts})"


def _expression(node: ast.expr, reader: str = "column") -> str:
    match node:
        case ast.Name(name):
            return f"{reader}({literal(name)})"
        case ast.Constant(constant):
            return literal(constant)
        case ast.UnaryOp(sign, operand):
            return f"({_OPERATORS[type(sign)]}{_expression(operand)})"
        case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
            return _infix(op, [left, right])
        case ast.BoolOp(connective, operands):
            return _infix(connective, operands)
        case ast.Call(ast.Name(name), arguments, keywords):
            if name in _HANDING_ON:
                named = (keyword.value for keyword in keywords if keyword.arg == "x")
                return _expression([*arguments, *named][0], reader)
            given = [*map(_expression, arguments)]
            given += [f"{keyword.arg} = {_expression(keyword.value)}" for keyword in keywords]
            return f"{name.removeprefix('np.')}({', '.join(given)})"
    raise AssertionError(f"A formula cannot hold {ast.dump(node)}.")


def _infix(op: ast.AST, operands: list[ast.expr]) -> str:
    with_text = any(isinstance(getattr(operand, "value", None), str) for operand in operands)
    sides = (_expression(operand, "labels_of" if with_text else "column") for operand in operands)
    return "(" + f" {_OPERATORS[type(op)]} ".join(sides) + ")"


def _escaped(character: str) -> str:
    if character in '"\\':
        return f"\\{character}"
    return character if " " <= character <= "~" else f"\\U{{{ord(character):x}}}"
