"""What interactions are made of, for telling which rows are far out in them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from sparsesvr._arrays import Indices, Vector, is_dummy
from sparsesvr._design.coding import CodedTerm, Factor, label
from sparsesvr._design.values import Values
from sparsesvr._design.variables import Variable


@dataclass(frozen=True, eq=False)
class Crossings:
    """Each interaction's variables of one column, and their numbers, which are codes in factors."""

    terms: Mapping[str, Sequence[str]]
    numbers: Mapping[str, Vector]
    factors: Collection[str]

    @classmethod
    def of(cls, coded: Sequence[CodedTerm], training: Mapping[Variable, Values]) -> Self:
        """Those of a formula's terms."""
        terms, numbers, factors = {}, dict[str, Any](), set()
        for term in coded:
            if len(term) == 1:
                continue
            parts = [part for part in term if isinstance(part, Factor) or len(part.suffixes) == 1]
            terms[label(term)] = [part.variable.label for part in parts]
            for part in parts:
                if (name := part.variable.label) in numbers:
                    continue
                given = training[part.variable]
                if isinstance(part, Factor):
                    factors.add(name)
                numbers[name] = np.ravel(part.codes(given) if isinstance(part, Factor) else given)
        return cls(terms, numbers, factors)

    @property
    def by_level(self) -> set[str]:
        """The terms that give slopes for each level of a factor, or of a two-valued variable."""
        return {term for term, names in self.terms.items() if self._levels.keys() & set(names)}

    def measured_in(self, terms: Collection[str]) -> Mapping[str, Vector]:
        """The variables of these terms that are no factors or dummies."""
        names = (name for term, parts in self.terms.items() if term in terms for name in parts)
        return {name: self.numbers[name] for name in names if name not in self._levels}

    def groupings(self) -> Iterator[tuple[Indices, list[str]]]:
        """For each factor or dummy, the rows' levels and the variables with a slope in each."""
        for grouping, levels in self._levels.items():
            crossed = {n for names in self.terms.values() if grouping in names for n in names}
            if names := sorted(crossed - self._levels.keys()):
                yield levels, names

    @cached_property
    def _levels(self) -> Mapping[str, Indices]:
        return {
            name: (x if name in self.factors else x > x.min()).astype(np.intp)
            for name, x in self.numbers.items()
            if name in self.factors or is_dummy(x)
        }


NO_CROSSINGS = Crossings({}, {}, ())
