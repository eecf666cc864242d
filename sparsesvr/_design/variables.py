"""A formula's variables: columns, and R expressions of columns such as ``log(dose + 1)``."""

import ast
import json
import operator
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any, Self

import numpy as np
import pandas as pd

from sparsesvr._arrays import Mask
from sparsesvr._design import values
from sparsesvr._design.functions import ON_ANY_VALUES, ON_NUMBERS, REMEMBERING, Memory
from sparsesvr._design.values import Values
from sparsesvr._exceptions import NotNumericError

_NAME = r"`(?:[^`\\]|\\.)+`|(?:[^\W\d]|\.(?!\d))[\w.]*"
_TOKEN = re.compile(
    rf"""{_NAME}|"[^"]*"|'[^']*'|(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|%\w*%|[<>=!]=|\*\*|\S"""
)
# Python's `and`, `or` and `not` bind as R's symbols do; Python's own ^, & and | do not.
_IN_PYTHON = {"^": "**", "&": "and", "|": "or", "!": "not", "TRUE": "True", "FALSE": "False"}
_SPACED = {"+", "-", "*", "<", ">", "<=", ">=", "==", "!=", "&", "|", "="}
_ARITHMETIC: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Pow: operator.pow,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.And: np.logical_and,
    ast.Or: np.logical_or,
    ast.Not: np.logical_not,
}


def tokenize(text: str) -> list[str]:
    """Split R code into names, numbers, strings and operators."""
    tokens = _TOKEN.findall(text)
    # T and F are usually columns, but as an argument's value, as in raw = T, they are logicals.
    return [
        {"T": "TRUE", "F": "FALSE"}.get(token, token) if previous == "=" else token
        for previous, token in zip(["", *tokens], tokens, strict=False)
    ]


def is_name(token: str) -> bool:
    """Whether a token is a name, plain or in backticks."""
    return bool(re.fullmatch(_NAME, token)) and token not in {"TRUE", "FALSE", "True", "False"}


@dataclass(frozen=True)
class Variable:
    """A column, or an expression of columns, under the label that R gives it."""

    label: str
    columns: tuple[str, ...]
    code: ast.expr | None = field(default=None, compare=False)
    memory: dict[int, Memory] = field(default_factory=lambda: defaultdict(dict), compare=False)

    @classmethod
    def column(cls, name: str) -> Self:
        """The variable that is just this column."""
        return cls(name, (name,))

    @classmethod
    def parse(cls, tokens: Sequence[str]) -> Self:
        """The variable that one name, or one function call, stands for."""
        if len(tokens) == 1:
            return cls.column(_unquoted(tokens[0]))
        label = _deparse(tokens)
        python: list[str] = []
        names: list[tuple[str, bool]] = []
        for token, following in zip(tokens, [*tokens[1:], ""], strict=True):
            if is_name(token) and following != "=":
                python.append(f"_{len(names)}")
                names.append((_unquoted(token), following == "("))
            else:
                python.append(_IN_PYTHON.get(token, token))
        try:
            code = ast.parse(" ".join(python), mode="eval").body
        except SyntaxError:
            raise ValueError(
                f"Cannot read {label} in the formula. Compute it as a column of the data."
            ) from None
        for node in ast.walk(code):
            if isinstance(node, ast.Name):
                node.id = names[int(node.id[1:])][0]
        columns = dict.fromkeys(name for name, called in names if not called)
        if not columns:
            raise ValueError(f"{label} in the formula uses no column of the data.")
        return cls(label, tuple(columns), code)

    def to_plain(self) -> dict[str, Any]:
        """The expression, if there is one, and what its calls remember."""
        if self.code is None:
            return {}
        memory = json.dumps(self.memory, default=lambda value: np.asarray(value).tolist())
        return {"expression": self.label, "memory": json.loads(memory)}

    @classmethod
    def from_plain(cls, label: str, saved: dict[str, Any]) -> Self:
        """The inverse of ``to_plain``."""
        if "expression" not in saved:
            return cls.column(label)

        def numbered(pairs: dict[str, Any]) -> dict[Any, Any]:
            return {int(key) if key.isdigit() else key: value for key, value in pairs.items()}

        variable = cls.parse(tokenize(saved["expression"]))
        variable.memory.update(json.loads(json.dumps(saved["memory"]), object_hook=numbered))
        return variable

    def evaluate(self, data: pd.DataFrame) -> tuple[Values, Mask]:
        """The values on the rows where no column used is missing, and which rows those are."""
        used = {name: data[name] for name in self.columns}
        present = np.logical_and.reduce([column.notna().to_numpy() for column in used.values()])
        columns = {name: values.read(column[present], name) for name, column in used.items()}
        if self.code is None:
            return columns[self.label], present
        try:
            with np.errstate(all="ignore"):
                result = self._value(self.code, columns)
        except (TypeError, ValueError) as error:
            kind = NotNumericError if isinstance(error, NotNumericError) else ValueError
            raise kind(f"Cannot compute {self.label}: {str(error).rstrip('.')}.") from None
        if np.shape(result)[:1] != (present.sum(),):
            raise ValueError(f"{self.label} does not give one value for each row.")
        return result, present

    def _value(self, node: ast.expr, columns: dict[str, Values]) -> Any:
        def value(operand: ast.expr) -> Any:
            return self._value(operand, columns)

        def number(operand: ast.expr) -> Any:
            return values.as_numbers(value(operand), ast.unparse(operand))

        match node:
            case ast.Name(name):
                return columns[name]
            case ast.Constant(bool() | str() as constant):
                return np.array(constant)
            case ast.Constant(int() | float() as constant):
                return np.float64(constant)
            case ast.Compare(left, [ast.Eq() | ast.NotEq() as op], [right]):
                return _equal(value(left), value(right)) == isinstance(op, ast.Eq)
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]) if (
                type(op) in _ARITHMETIC
            ):
                return _ARITHMETIC[type(op)](number(left), number(right))
            case ast.UnaryOp(op, operand) if type(op) in _ARITHMETIC:
                return _ARITHMETIC[type(op)](number(operand))
            case ast.BoolOp(op, operands):
                return reduce(_ARITHMETIC[type(op)], map(number, operands))
            case ast.Call(ast.Name(name), arguments, keywords):
                name = name.removeprefix("np.")
                functions = ON_NUMBERS | ON_ANY_VALUES
                if name not in functions:
                    raise ValueError(f"a formula can call only {', '.join(sorted(functions))}")
                argument = number if name in ON_NUMBERS else value
                options = {str(keyword.arg): argument(keyword.value) for keyword in keywords}
                if name in REMEMBERING:
                    options["memory"] = self.memory[node.col_offset]
                return functions[name](*map(argument, arguments), **options)
        raise ValueError("a formula has no such operator; compute it as a column of the data")


def _equal(left: Any, right: Any) -> Mask:
    """R's ==, which compares by label as soon as one side is text or a factor."""
    sides = [side if isinstance(side, pd.Categorical) else np.ravel(side) for side in (left, right)]
    if any(values.is_text(side) or isinstance(side, pd.Categorical) for side in sides):
        sides = [np.asarray(values.as_factor(side), dtype=object) for side in sides]
    return np.equal(np.asarray(sides[0]), np.asarray(sides[1]))


def _unquoted(token: str) -> str:
    return re.sub(r"\\([`\\])", r"\1", token[1:-1]) if token.startswith("`") else token


def _deparse(tokens: Sequence[str]) -> str:
    """The tokens spaced as R prints them, so that column names are R's."""
    text = ""
    for previous, token in zip(["(", *tokens], tokens, strict=False):
        unary = previous in _SPACED | {"(", ",", "^", "/"}
        if token in _SPACED and not unary:
            text += f" {token} "
        elif token.startswith("'"):
            text += f'"{token[1:-1]}"'
        else:
            text += {",": ", ", "**": "^"}.get(token, token)
    return text
