"""A formula's variables: columns, and R expressions of columns such as ``log(dose + 1)``."""

import math
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self, TypeVar

import numpy as np
import pandas as pd

from sparsesvr._arrays import Mask
from sparsesvr._design import syntax, tables, values
from sparsesvr._design.evaluation import Evaluation
from sparsesvr._design.limits import check_cells
from sparsesvr._design.syntax import Constant, Name, Node
from sparsesvr._design.values import Values
from sparsesvr._exceptions import NotNumericError, warn

Kind = TypeVar("Kind", str, float)
_COMPARING = re.compile(r"[<>]|[=!]=|%in%|\bcut\(")


@dataclass(frozen=True)
class Variable:
    """A column, or an expression of columns, under the label that R gives it.

    Attributes
    ----------
    code : str or None
        The expression, as R code. Once it is trained, what its calls learnt from the training
        rows is written into their arguments, as in R's ``predvars``.
    """

    label: str
    columns: tuple[str, ...]
    code: str | None = None

    @classmethod
    def column(cls, name: str) -> Self:
        """The variable that is just this column."""
        return cls(name, (name,))

    @classmethod
    def of(cls, tree: Node, label: str | None = None) -> Self:
        """The variable that a name or an expression stands for."""
        if isinstance(tree, Name) and label is None:
            return cls.column(tree.name)
        label = label or syntax.label(tree)
        columns = dict.fromkeys(node.name for node in syntax.walk(tree) if isinstance(node, Name))
        if not columns:
            raise ValueError(f"{syntax.shortened(label)} does not vary with a column of the data.")
        return cls(label, tuple(columns), syntax.deparse(tree))

    @property
    def written(self) -> str:
        """The variable as it is written in a formula."""
        return syntax.quoted(self.label) if self.code is None else self.label

    @property
    def strings(self) -> list[str]:
        """The text that is quoted in the expression."""
        return self._constants(str)

    def trained(self, data: pd.DataFrame) -> Self:
        """The variable that treats any rows as this one treats these."""
        if self.code is None:
            return self
        with self._computing():
            tree = Evaluation(data).remember(syntax.parse(self.code))
        return self.of(tree, self.label)

    def evaluate(self, data: pd.DataFrame) -> tuple[Values, Mask]:
        """A trained variable's values where it is not missing, and which rows those are."""
        if self.code is None:
            return values.read_present(data[self.label], self.label)
        with self._computing():
            if _COMPARING.search(self.code):
                self._warn_of_single_precision(data)
            return Evaluation(data).present(syntax.parse(self.code))

    def as_response(self, data: pd.DataFrame) -> pd.Series:
        """A trained variable's one value for each row, missing or not."""
        if self.code is None:
            return data[self.label]
        computed, present = self.evaluate(data)
        if computed.ndim > 1:
            raise ValueError(f"The response {self.label} must be one column.")
        if values.is_numeric(computed):
            tables.require_finite(np.asarray(computed)[:, None], [self.label], data.index[present])
        response = pd.Series(computed, index=np.flatnonzero(present), name=self.label)
        return response.reindex(range(len(data))).set_axis(data.index)

    def _constants(self, kind: type[Kind]) -> list[Kind]:
        nodes = syntax.walk(syntax.parse(self.code)) if self.code else ()
        return [n.value for n in nodes if isinstance(n, Constant) and isinstance(n.value, kind)]

    def _warn_of_single_precision(self, data: pd.DataFrame) -> None:
        """A float32 0.1 is not the formula's 0.1, so it can fall on the wrong side of it."""
        for name in self.columns:
            if data[name].dtype.kind == "f" and getattr(data[name].dtype, "itemsize", 8) == 4:
                held = np.abs(data[name].to_numpy(dtype=float, na_value=np.nan))
                for number in map(abs, self._constants(float)):
                    if (single := float(np.float32(number))) != number and single in held:
                        warn(
                            f"{name!r} is float32, so its {number:g} is {single:.12g}, which "
                            f"{syntax.shortened(self.label)} can put on the wrong side. Convert "
                            "it to float64, and round it."
                        )
                        return

    @contextmanager
    def _computing(self) -> Iterator[None]:
        try:
            with np.errstate(all="ignore"):
                yield
        except (TypeError, ValueError) as error:
            kind = NotNumericError if isinstance(error, NotNumericError) else ValueError
            cause = str(error).rstrip(".")
            raise kind(f"Cannot compute {syntax.shortened(self.label)}: {cause}.") from None


def evaluate(
    variables: Iterable[Variable], data: pd.DataFrame
) -> dict[Variable, tuple[Values, Mask]]:
    """Evaluate several variables, stopping once together they pass the limit on size."""
    evaluated, n_columns = {}, 0
    for variable in variables:
        given, _ = evaluated[variable] = variable.evaluate(data)
        check_cells(len(data), n_columns := n_columns + math.prod(given.shape[1:]))
    return evaluated
