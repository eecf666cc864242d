"""An R formula as a response, terms and offsets, by the algebra of R's ``terms``."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from sparsesvr._design import syntax
from sparsesvr._design.limits import MAX_INTERACTIONS, MAX_STEPS
from sparsesvr._design.syntax import Call, Chain, Constant, Name, Node
from sparsesvr._design.variables import Variable
from sparsesvr._exceptions import warn

Term = tuple[Variable, ...]
# An ordered set of terms, each a set of the variables' numbers.
_Terms = dict[frozenset[int], None]


@dataclass(frozen=True)
class Formula:
    """Terms in R's order; ``mentioned`` lists the columns that the text itself names."""

    response: Variable
    terms: list[Term]
    offsets: tuple[Variable, ...]
    intercept: bool
    mentioned: list[str]


def _sides(text: str, columns: Sequence[str]) -> tuple[Variable, Node]:
    """A formula's response, and the tree of its right side."""
    match syntax.parse(text, set(columns)):
        case Chain((Name() | Call() as left, right), ("~",)) if not _is_dot(left):
            return Variable.of(left), right
    raise ValueError(
        f"The formula {syntax.shortened(text)!r} must read 'response ~ terms', with one response. "
        "Put arithmetic inside I(), and a name with spaces or symbols in backticks."
    )


def parse(text: str, columns: Sequence[str]) -> Formula:
    """Read a formula, in which ``.`` stands for those of ``columns`` that the response leaves."""
    response, right = _sides(text, columns)
    dot = [name for name in columns if name not in response.columns]
    expansion = _Expansion(syntax.shortened(text), response, dot)
    expanded, variables = sorted(expansion.terms(right), key=len), expansion.variables
    expansion.check_count(sum(len(term) > 1 for term in expanded))
    if frozenset([0]) in expanded:
        raise ValueError(f"The response {response.label!r} is on both sides of the formula.")
    name, count = Counter(variable.label for variable in variables).most_common(1)[0]
    if count > 1:
        raise ValueError(f"{name!r} is both a column's name and an expression. Rename the column.")

    offsets = expansion.offsets
    with_offset = {term for term in expanded if not offsets.isdisjoint(term)}
    if with_offset != {frozenset([offset]) for offset in offsets}:
        raise ValueError(
            "An offset can only be added, as in y ~ x + offset(z). To subtract one, write "
            "offset(-z)."
        )
    if not expansion.intercept:
        warn("The formula removes the intercept, but one is always fitted, as in e1071.")
    named = [
        node.name for node in syntax.walk(right) if isinstance(node, Name) and not _is_dot(node)
    ]
    return Formula(
        response,
        # R orders the variables of an interaction by their first appearance in the formula.
        [tuple(variables[i] for i in sorted(term)) for term in expanded if term not in with_offset],
        tuple(variables[i] for i in sorted(offsets)),
        expansion.intercept,
        [*response.columns, *named],
    )


def _is_dot(node: Node) -> bool:
    return isinstance(node, Name) and node.written == "."


def _warn_of_idle_power(node: Node) -> None:
    written = syntax.shortened(syntax.label(node))
    warn(
        f"In a formula ^ crosses terms, so {written} takes no power. For that, write I({written})."
    )


class _Expansion:
    """Expands one formula, numbering its variables as they appear, from 0 for the response."""

    def __init__(self, text: str, response: Variable, dot: Sequence[str]) -> None:
        self.variables, self.offsets, self.intercept = list[Variable](), set[int](), True
        self._text, self._dot, self._steps = text, dot, 0
        self._numbers: dict[object, int] = {}
        self._number(response)

    def terms(self, node: Node, adding: bool = True) -> _Terms:
        """The terms that a part of the formula stands for."""
        match node:
            case Name() if _is_dot(node):
                self._spend(len(self._dot))
                return {frozenset([self._number(Variable.column(n))]): None for n in self._dot}
            case Constant(0 | 1 as value):
                self.intercept = bool(value) == adding
                return {}
            case Call("(", (inner,)) if _is_condition(inner):
                return {frozenset([self._number(Variable.of(inner))]): None}
            case Call("(" | "+", (inner,)):
                return self.terms(inner, adding)
            case Call("-", (inner,)):
                self.terms(inner, not adding)
                return {}
            case Chain((base, Constant(float(n)) | Call("(", (Constant(float(n)),))), ("^",)) if (
                n >= 1 and n.is_integer()
            ):
                terms = self.terms(base, adding)
                if n > 1 and sum(map(len, terms)) == 1 and not any(map(_is_dot, syntax.walk(base))):
                    _warn_of_idle_power(node)
                return self._power(terms, int(n))
            case Chain((first, *others), operators) if operators[0] in {"+", "-"}:
                terms = self.terms(first, adding)
                for operator, other in zip(operators, others, strict=True):
                    if operator == "+":
                        terms.update(self.terms(other, adding))
                        continue
                    self._take_out(other, terms, adding)
                return terms
            case Chain(operands, operators) if {"*", "/", ":", "%in%"}.issuperset(operators):
                terms, *rights = (self.terms(operand, adding) for operand in operands)
                self._count_product(terms, operators, rights)
                for operator, right in zip(operators, rights, strict=True):
                    terms = self._combine(terms, operator, right)
                return terms
            case Name() | Call() if not _is_condition(node):
                number = self._number(Variable.of(node))
                if isinstance(node, Call) and node.function == "offset":
                    self.offsets.add(number)
                return {frozenset([number]): None}
        raise ValueError(
            f"Cannot read the formula {self._text!r}: {syntax.shortened(syntax.label(node))} is no "
            "term. Join terms with + - : * / %in% or ^ and a whole number, and put arithmetic and "
            "logic inside I()."
        )

    def check_count(self, interactions: int) -> None:
        """Refuse more interactions than the limit."""
        if interactions > MAX_INTERACTIONS:
            raise ValueError(
                f"The formula {self._text!r} asks for at least {interactions:,} interactions; "
                f"the limit is {MAX_INTERACTIONS:,}. Name those that you need."
            )

    def _take_out(self, node: Node, terms: _Terms, adding: bool) -> None:
        taken = self.terms(node, not adding)
        # A column that is no term, such as the weights, is out as the user wants.
        if taken and not isinstance(node, Name) and terms.keys().isdisjoint(taken):
            warn(
                f"The formula takes out {syntax.shortened(syntax.label(node))}, which is not among "
                "its terms, so nothing is left out. Name each term, as in . - a - b."
            )
        for term in taken:
            terms.pop(term, None)

    def _number(self, variable: Variable) -> int:
        number = self._numbers.setdefault((variable.columns, variable.code), len(self.variables))
        if number == len(self.variables):
            self.variables.append(variable)
        return number

    def _count_product(self, first: _Terms, operators: Sequence[str], rest: list[_Terms]) -> None:
        """Count ahead, for as long as sides share no variable and so no two crossings coincide."""
        count, used = len(first), set[int]().union(*first)
        for operator, side in zip(operators, rest, strict=True):
            if operator not in {"*", ":"} or not all(map(used.isdisjoint, side)):
                return
            count = count * len(side) + (count + len(side)) * (operator == "*")
            self.check_count(count - len(self.variables))
            used.update(*side)

    def _combine(self, left: _Terms, operator: str, right: _Terms) -> _Terms:
        if not left or (not right and operator == ":"):
            warn(
                f"One side of {operator} in the formula has no variable, so, as in R, the other is "
                "left out. Put arithmetic inside I()."
            )
            return {}
        match operator:
            case ":":
                return self._cross(left, right)
            case "*":
                return left | right | self._cross(left, right)
            case "/":
                return left | self._cross(right, [frozenset[int]().union(*left)])
        return self._cross(left, [frozenset[int]().union(*right)])

    def _power(self, base: _Terms, exponent: int) -> _Terms:
        singles = sum(len(term) == 1 for term in base)
        count = 0
        for degree in range(2, min(exponent, singles) + 1):
            self.check_count(count := count + math.comb(singles, degree))
        terms = base
        for _ in range(exponent - 1):
            terms, previous = self._cross(base, terms), terms
            if list(terms) == list(previous):
                break
        return terms

    def _cross(self, left: _Terms, right: _Terms | list[frozenset[int]]) -> _Terms:
        terms: _Terms = {}
        size = sum(map(len, right))
        for one in left:
            self._spend(len(one) * len(right) + size)
            terms.update(dict.fromkeys(one | other for other in right))
            self.check_count(len(terms) - len(self.variables))
        return terms

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MAX_STEPS:
            raise ValueError(
                f"The formula {self._text!r} takes more than {MAX_STEPS:,} steps to expand, which "
                "is the limit. Name the interactions that you need."
            )


def _is_condition(node: Node) -> bool:
    """Whether it is logic, which in brackets is a term. A bar would more likely mean groups."""
    if isinstance(node, Chain):
        return node.operators[0] in {"&", *syntax.COMPARISONS}
    return isinstance(node, Call) and node.function == "!"
