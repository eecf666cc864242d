"""The part of R's grammar that formulas use: text to a tree, and back."""

import math
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from sparsesvr._design.limits import MAX_LENGTH, MAX_NESTING
from sparsesvr._exceptions import warn


@dataclass(frozen=True)
class Name:
    """A column; ``written`` is the user's spelling."""

    name: str
    written: str = ""


@dataclass(frozen=True)
class Constant:
    """A number, text, a logical, or None for NA."""

    value: float | str | bool | None
    written: str = ""


@dataclass(frozen=True)
class Call:
    """A function of arguments, each with its keyword or "". Brackets and signs are calls too."""

    function: str
    arguments: tuple["Node", ...]
    keywords: tuple[str, ...] = ("",)


@dataclass(frozen=True)
class Chain:
    """Operators of one precedence, applied from the left. It is flat, so a sum can be long."""

    operands: tuple["Node", ...]
    operators: tuple[str, ...]


Node = Name | Constant | Call | Chain

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
SIGNS = {"!": 4, "+": 10, "-": 10}
# The options that are true or false, after which T and F are never columns.
FLAGS = ("include.lowest", "intercept", "na.rm", "ordered", "ordered_result", "raw", "right")
_PRECEDENCE = {
    **{"~": 1, "|": 2, "&": 3, "+": 6, "-": 6, "*": 7, "/": 7, ":": 9, "^": 11},
    **dict.fromkeys(COMPARISONS, 5),
    **dict.fromkeys(["%in%", "%%", "%/%"], 8),
}
_UNSPACED = {"/", ":", "^", "%%", "%/%"}
_RESPELT = {"**": ["^"], "<-": ["<", "-"]}
_LOGICALS = {"TRUE": True, "FALSE": False, "True": True, "False": False}
_UNLESS_COLUMNS = {"T": True, "F": False, "NA": None, "Inf": math.inf, "pi": math.pi}
_ESCAPES = dict(zip("abfnrtv\\\"'", "\a\b\f\n\r\t\v\\\"'", strict=True))

_PLAIN_NAME = re.compile(r"(?:[^\W\d]|\.(?!\d))[\w.]*")
NAME = re.compile(rf"`(?:[^`\\]|\\.)+`|{_PLAIN_NAME.pattern}", re.DOTALL)
_NUMBER = re.compile(r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?L?")
_STRING = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'""", re.DOTALL)
_ESCAPE = re.compile(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|.)")
_TOKEN = re.compile(
    rf"{NAME.pattern}|{_STRING.pattern}|{_NUMBER.pattern}|%[\w/]*%|[<>=!]=|<-|\*\*|\S", re.DOTALL
)


def tokenize(text: str) -> list[str]:
    """Split R code into names, numbers, strings and operators."""
    return _TOKEN.findall(text)


def parse(text: str, columns: Collection[str] = ()) -> Node:
    """The tree of R code. T, F, NA, Inf and pi are constants, unless they are among ``columns``."""
    if len(text) > MAX_LENGTH:
        raise ValueError(
            f"The formula has {len(text):,} characters; the limit is {MAX_LENGTH:,}. "
            "Write `.` for the columns of the data."
        )
    parser = _Parser(text, columns)
    tree = parser.expression(0, depth=0)
    parser.expect("")
    level = [tree]
    for _ in range(MAX_NESTING):
        level = [child for node in level for child in children(node)]
    if level:
        raise _too_deep()
    return tree


def children(node: Node) -> tuple[Node, ...]:
    """A call's arguments or a chain's operands."""
    if isinstance(node, Call):
        return node.arguments
    return node.operands if isinstance(node, Chain) else ()


def walk(node: Node) -> Iterator[Node]:
    """A tree's nodes, in the order that they are written."""
    yield node
    for child in children(node):
        yield from walk(child)


def deparse(node: Node, leaf: Callable[[Name | Constant], str] | None = None) -> str:
    """A tree spaced as R prints it. It parses to the same tree, unless ``leaf`` spells it."""
    if isinstance(node, Name | Constant):
        return (leaf or _exact)(node)
    first, *others = parts = [deparse(child, leaf) for child in children(node)] or [""]
    if isinstance(node, Chain):
        spaced = (op if op in _UNSPACED else f" {op} " for op in node.operators)
        return first + "".join(op + other for op, other in zip(spaced, others, strict=True))
    if node.function in SIGNS:
        return node.function + first
    named = (f"{key} = {p}" if key else p for key, p in zip(node.keywords, parts, strict=False))
    return f"{node.function.removesuffix('(')}({', '.join(named)})"


def label(node: Node) -> str:
    """A tree as a column's name, with names and numbers as the user spelt them."""
    return deparse(node, lambda leaf: leaf.written or _exact(leaf))


def shortened(text: str) -> str:
    """As much of some code as a message has room for."""
    return text if len(text) <= 120 else f"{text[:100]} ..."


def quoted(name: str) -> str:
    """A column's name as it must be written in a formula."""
    if _PLAIN_NAME.fullmatch(name) and name not in {".", *_LOGICALS, *_UNLESS_COLUMNS}:
        return name
    return "`" + re.sub(r"([`\\])", r"\\\1", name) + "`"


def unquoted(token: str) -> str:
    """The column's name that a token stands for."""
    return re.sub(r"\\([`\\])", r"\1", token[1:-1]) if token[0] == "`" else token


def _exact(leaf: Name | Constant) -> str:
    match leaf:
        case Name(name):
            return quoted(name)
        case Constant(bool(logical)):
            return str(logical).upper()
        case Constant(str(text)):
            escaped = {ord(raw): f"\\{code}" for code, raw in _ESCAPES.items() if code != "'"}
            return f'"{text.translate(escaped)}"'
        case Constant(float(number)) if not math.isnan(number):
            return repr(number).removesuffix(".0").replace("inf", "Inf")
    return "NA"


def _too_deep() -> ValueError:
    return ValueError(
        f"The formula nests brackets, calls and operators more than {MAX_NESTING} deep, which is "
        "the limit. Compute a part of it as a column of the data."
    )


class _Parser:
    """Precedence climbing over the tokens; "" marks their end."""

    def __init__(self, text: str, columns: Collection[str]) -> None:
        self._text, self._columns = text, columns
        tokens = tokenize(text)
        if "<-" in tokens:
            warn("In R, <- in a formula would assign. Here it is read as < -; write it so.")
        respelt = [part for token in tokens for part in _RESPELT.get(token, [token])]
        self._stack = ["", "", *reversed(respelt)]

    def expression(self, floor: int, depth: int) -> Node:
        """The longest expression whose operators bind more tightly than ``floor``."""
        if depth > MAX_NESTING:
            raise _too_deep()
        node = self._operand(depth + 1)
        while (precedence := _PRECEDENCE.get(self._stack[-1], 0)) > floor:
            operands, operators = [node], list[str]()
            while _PRECEDENCE.get(self._stack[-1]) == precedence:
                if operators and operators[0] in COMPARISONS:
                    raise self._unexpected(self._stack[-1])
                operators.append(self._stack.pop())
                # Powers alone group from the right.
                operands.append(self.expression(precedence - (operators[0] == "^"), depth + 1))
            node = Chain(tuple(operands), tuple(operators))
        return node

    def expect(self, token: str) -> None:
        """Pass over a token that must come next."""
        if (found := self._stack.pop()) != token:
            raise self._unexpected(found)

    def _operand(self, depth: int) -> Node:
        token = self._stack.pop()
        if token in SIGNS:
            return Call(token, (self.expression(SIGNS[token], depth),))
        if token == "(":
            inner = self.expression(0, depth)
            self.expect(")")
            return Call("(", (inner,))
        if _NUMBER.fullmatch(token):
            return Constant(float(digits := token.removesuffix("L")), digits)
        if _STRING.fullmatch(token):
            text = token[1:-1]
            # R refuses adjacent strings, but formulas here may rely on their being joined.
            while _STRING.fullmatch(self._stack[-1]):
                text += self._stack.pop()[1:-1]
            return Constant(_ESCAPE.sub(self._unescaped, text))
        if token in _LOGICALS:
            return Constant(_LOGICALS[token], token)
        if not NAME.fullmatch(token):
            raise self._unexpected(token)
        name = unquoted(token)
        if self._stack[-1] == "(" and _PLAIN_NAME.fullmatch(name):
            return self._call(name, depth)
        if token in _UNLESS_COLUMNS and token not in self._columns:
            return Constant(_UNLESS_COLUMNS[token], token)
        return Name(name, token)

    def _call(self, function: str, depth: int) -> Call:
        arguments, keywords = list[Node](), list[str]()
        self.expect("(")
        while self._stack[-1] != ")":
            keyword = ""
            if _PLAIN_NAME.fullmatch(self._stack[-1]) and self._stack[-2] == "=":
                keyword, _ = self._stack.pop(), self._stack.pop()
            if keyword in FLAGS and self._stack[-1] in {"T", "F"}:
                self._stack[-1] = "TRUE" if self._stack[-1] == "T" else "FALSE"
            keywords.append(keyword)
            arguments.append(self.expression(0, depth))
            if self._stack[-1] != ")":
                self.expect(",")
        self.expect(")")
        return Call(function, tuple(arguments), tuple(keywords))

    def _unescaped(self, escape: re.Match[str]) -> str:
        if len(code := escape[1]) > 1:
            return chr(int(code[1:], 16))
        if code not in _ESCAPES:
            raise self._unexpected(escape[0])
        return _ESCAPES[code]

    def _unexpected(self, token: str) -> ValueError:
        fault = f"{shortened(token)!r} is out of place" if token else "it ends too soon"
        return ValueError(
            f"Cannot read the formula {shortened(self._text)!r}: {fault}. It must read "
            "'response ~ terms', with any name that has spaces or symbols in backticks."
        )
