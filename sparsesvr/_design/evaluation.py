"""Computing an expression on rows of data. It reaches only them and the listed functions."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.arrays import BooleanArray

from sparsesvr import _checks
from sparsesvr._arrays import Mask, Vector
from sparsesvr._design import functions, operators, syntax, values
from sparsesvr._design.syntax import Call, Chain, Constant, Name, Node
from sparsesvr._design.values import Values
from sparsesvr._exceptions import warn

_COUNTS = {"degree", "df", "dig.lab"}
_AS_GIVEN = {"center", "labels", "levels", "no", "ref", "scale", "vector", "vectors", "yes"}
_IN_R = {
    "boundary": "Boundary.knots",
    "dig_lab": "dig.lab",
    "include_lowest": "include.lowest",
    "na_rm": "na.rm",
    "categories": "x",
    "vector": "x",
}


class Evaluation:
    """One expression's evaluation.

    A number that is NaN is either missing or undefined, as ``log(-1)`` is. It counts as missing in
    the rows where a column, a condition or a level that went into the expression was missing.
    """

    def __init__(self, data: pd.DataFrame) -> None:
        self._data, self._gaps = data, np.zeros(len(data), dtype=bool)

    def remember(self, node: Node) -> Node:
        """The expression with all that its calls learn from these rows written into it."""
        if isinstance(node, Chain):
            chain = replace(node, operands=tuple(map(self.remember, node.operands)))
            _warn_of_column_as_set(chain)
            return chain
        if not isinstance(node, Call):
            return node
        name = node.function.removeprefix("np.")
        node = replace(node, function=name, arguments=tuple(map(self.remember, node.arguments)))
        if name in functions.SUMMARIES:
            return Call("(", (_tree(self._call(functions.SUMMARIES[name], node)),))
        if name not in functions.LEARNERS:
            return node
        learnt = self._call(functions.LEARNERS[name], node)
        subject = next(iter(_bind(functions.LEARNERS[name], node).values()))[0]
        keywords = ("", *(_IN_R.get(keyword, keyword) for keyword in learnt))
        return Call(name, (subject, *map(_tree, learnt.values())), keywords)

    def present(self, node: Node) -> tuple[Values, Mask]:
        """The values of a remembered expression where it is not missing, and those rows."""
        vector = self._value(node)
        if isinstance(vector, dict) or len(vector) != len(self._data):
            raise ValueError("it does not give one value for each row")
        missing = pd.isna(vector)
        present = ~((missing.any(axis=1) if vector.ndim > 1 else missing) & self._gaps)
        given = vector[present]
        return given.to_numpy(dtype=bool) if isinstance(given, BooleanArray) else given, present

    def _value(self, node: Node) -> Any:
        vector = self._computed(node)
        if isinstance(vector, dict):
            return vector
        if vector.ndim > 1 and vector.shape[1] == 1:
            return vector[:, 0]
        may_be_missing = isinstance(node, Name) or not values.is_numeric(vector)
        if may_be_missing and len(vector) in {1, len(self._gaps)}:
            self._gaps |= pd.isna(vector)
        return vector

    def _computed(self, node: Node) -> Any:
        match node:
            case Name(name):
                return operators.padded(*values.read_present(self._data[name], name))
            case Constant(value):
                return operators.constant(value)
            case Chain((first, *others), symbols) if "~" not in symbols:
                vector, name = self._value(first), _named(first)
                for symbol, other in zip(symbols, others, strict=True):
                    if symbol in operators.ON_ANY_VALUES:
                        vector = operators.ON_ANY_VALUES[symbol](vector, self._value(other))
                    else:
                        left = operators.numbers(vector, name)
                        vector = operators.ON_NUMBERS[symbol](left, self._numbers(other))
                return vector
            case Call("(", (inner,)):
                return self._value(inner)
            case Call(sign, (operand,)) if sign in operators.SIGNS:
                return operators.SIGNS[sign](self._numbers(operand))
            case Call(name) if name in functions.FUNCTIONS:
                return self._call(functions.FUNCTIONS[name], node)
        raise ValueError(f"a formula can call only {', '.join(functions.NAMES)}")

    def _numbers(self, node: Node) -> Vector:
        return operators.numbers(self._value(node), _named(node))

    def _call(self, function: Callable[..., Any], call: Call) -> Any:
        bound, kinds = _bind(function, call), inspect.signature(function).parameters
        several, single = [], {}
        for parameter, nodes in bound.items():
            given = [self._argument(parameter, node) for node in nodes]
            if kinds[parameter].kind is inspect.Parameter.VAR_POSITIONAL:
                several = given
            else:
                single[parameter] = given[0]
        return function(*several, **single)

    def _argument(self, parameter: str, node: Node) -> Any:
        """An argument as its parameter's name asks for it: most are numbers."""
        if parameter == "categories":
            return self._categories(node)
        if parameter == "coefs":
            return dict(self._value(node))
        if parameter in _AS_GIVEN:
            if isinstance(vector := self._value(node), dict):
                raise ValueError("only poly() takes a list")
            return vector
        numbers, keyword = self._numbers(node), _IN_R.get(parameter, parameter)
        if keyword not in {*syntax.FLAGS, *_COUNTS}:
            return numbers
        if numbers.size != 1 or np.isnan(numbers).any():
            raise ValueError(f"{keyword} must be one value")
        return (
            _checks.whole(keyword, numbers.item()) if keyword in _COUNTS else bool(numbers.item())
        )

    def _categories(self, node: Node) -> pd.Categorical:
        vector = self._value(node)
        if isinstance(node, Name) and (column := self._data[node.name]).dtype.kind in "iu":
            # Long codes would run together as floats.
            return values.as_factor(pd.Categorical(column))
        factor = operators.factor(vector)
        if len(factor) == len(self._gaps) and (rows := (factor.isna() & ~self._gaps)).any():
            raise ValueError(f"{_named(node)} is undefined in row {self._data.index[rows][0]}")
        return factor if isinstance(vector, pd.Categorical) else factor.remove_unused_categories()


def _warn_of_column_as_set(chain: Chain) -> None:
    for symbol, right in zip(chain.operators, chain.operands[1:], strict=True):
        if symbol == "%in%" and any(isinstance(node, Name) for node in syntax.walk(right)):
            warn(
                f"%in% looks among all the rows of {_named(right)}, so a row's prediction depends "
                "on the other new rows. To compare row by row, use ==."
            )


def _bind(function: Callable[..., Any], call: Call) -> dict[str, list[Node]]:
    """Match arguments to parameters as R does: by keyword first, and the rest in order."""
    parameters = inspect.signature(function).parameters
    spelt = {
        _IN_R.get(name, name): name for name, p in parameters.items() if p.kind != p.VAR_POSITIONAL
    }
    bound: dict[str, list[Node]] = {name: [] for name in parameters}
    unnamed = []
    for keyword, argument in zip(call.keywords, call.arguments, strict=True):
        if not keyword:
            unnamed.append(argument)
        elif keyword not in spelt:
            hint = _checks.hint(keyword, spelt)
            raise ValueError(f"{call.function}() takes no argument {keyword!r} here.{hint}")
        elif bound[spelt[keyword]]:
            raise ValueError(f"{call.function}() is given {keyword!r} twice")
        else:
            bound[spelt[keyword]].append(argument)
    for name, parameter in parameters.items():
        if parameter.kind == parameter.VAR_POSITIONAL:
            bound[name], unnamed = unnamed, []
        elif not bound[name] and unnamed and parameter.kind != parameter.KEYWORD_ONLY:
            bound[name].append(unnamed.pop(0))
        elif not bound[name] and parameter.default is parameter.empty:
            raise ValueError(f"{call.function}() needs the argument {_IN_R.get(name, name)!r}")
    if unnamed:
        raise ValueError(f"{call.function}() has too many arguments; it takes {', '.join(spelt)}")
    return {name: nodes for name, nodes in bound.items() if nodes}


def _named(node: Node) -> str:
    return node.name if isinstance(node, Name) else syntax.shortened(syntax.label(node))


def _tree(value: Any) -> Node:
    """What a function learnt, as R code."""
    if isinstance(value, dict):
        return Call("list", tuple(map(_tree, value.values())), tuple(value))
    items = np.asarray(value, dtype=object).ravel().tolist()
    constants = tuple(
        Constant(item if isinstance(item, bool | str) else float(item)) for item in items
    )
    return constants[0] if len(constants) == 1 else Call("c", constants, ("",) * len(constants))
