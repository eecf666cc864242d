"""Values and formula terms as R code. The user's text only ever appears in string literals."""

from collections.abc import Iterable
from dataclasses import replace

from sparsesvr._design import syntax
from sparsesvr._design.coding import CodedTerm, Factor, Numeric
from sparsesvr._design.operators import ON_ANY_VALUES
from sparsesvr._design.syntax import Call, Chain, Constant, Name, Node
from sparsesvr._design.variables import Variable

_WIDTH = 72
# The script takes a factor's levels from the fit, so these only hand on their first argument.
_HANDING_ON = {"I", "C", "as.factor", "factor", "offset", "ordered", "relevel"}
_IN_SPLINES = {"bs", "ns"}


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
    return syntax.deparse(_in_script(_tree(variable), reader), _leaf)


def compared_with_text(variable: Variable) -> list[str]:
    """The columns that an expression holds against text in quotes."""
    return [
        side.name
        for node in syntax.walk(_tree(variable))
        if isinstance(node, Chain) and node.operators[0] in ON_ANY_VALUES
        for side in node.operands
        if isinstance(side, Name) and '"' in syntax.deparse(node)
    ]


def _tree(variable: Variable) -> Node:
    return Name(variable.label) if variable.code is None else syntax.parse(variable.code)


def _part(part: Numeric | Factor) -> str:
    if isinstance(part, Numeric):
        return values(part.variable)
    contrasts = "" if part.coding == "indicators" else f", contr.{part.coding}"
    return f"code({values(part.variable, 'labels_of')}, {vector(part.levels)}{contrasts})"


def _in_script(node: Node, reader: str = "column") -> Node:
    """An expression that reads its columns with the script's functions."""
    match node:
        case Name(name):
            return Call(reader, (Constant(name),))
        case Chain(operands):
            return replace(node, operands=tuple(map(_in_script, operands)))
        case Call(function, arguments, keywords):
            name, given = function.removeprefix("np."), dict(zip(keywords, arguments, strict=True))
            if name not in _HANDING_ON:
                name = f"splines::{name}" if name in _IN_SPLINES else name
                return Call(name, tuple(map(_in_script, arguments)), keywords)
            subject = given["x"] if "x" in given else arguments[keywords.index("")]
            if "labels" not in given:
                return Call("(", (_in_script(subject, reader),))
            parts = _in_script(subject, "labels_of"), given["levels"], given["labels"]
            return Call("relabel", parts, ("",) * 3)
    return node


def _leaf(leaf: Name | Constant) -> str:
    if isinstance(leaf, Constant) and isinstance(leaf.value, str):
        return literal(leaf.value)
    return syntax.deparse(leaf)


def _escaped(character: str) -> str:
    if character in '"\\':
        return f"\\{character}"
    return character if " " <= character <= "~" else f"\\U{{{ord(character):x}}}"
