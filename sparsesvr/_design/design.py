"""The checked data of a model: its response, design matrix, weights and features."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sparsesvr import _checks
from sparsesvr._arrays import Indices, Mask, Matrix, Vector, all_finite
from sparsesvr._design import coding, interactions, limits, rows, tables, values
from sparsesvr._design.crossings import NO_CROSSINGS, Crossings
from sparsesvr._design.features import Features, total_offset
from sparsesvr._design.formula import Term, parse
from sparsesvr._design.matching import require_columns
from sparsesvr._design.variables import Variable, evaluate


@dataclass(frozen=True)
class _Recipe:
    """What the user asked to be made of a table.

    ``swept`` are the inputs that were not asked for by name. With ``terms`` None, each input is
    one column of the design.
    """

    formula: str | None
    inputs: Sequence[str]
    matching: str
    swept: Sequence[str]
    indexed: bool
    terms: Sequence[Term] | None
    contrasts: str
    offsets: tuple[Variable, ...] = ()
    intercept: bool = True
    width: int = 0


class Measurements(NamedTuple):
    """Named numeric columns, each with its place in the design, or -1 if it has none."""

    names: Sequence[str]
    X: Matrix
    columns: Indices


@dataclass(frozen=True, eq=False)
class Design:
    """The complete rows of the user's data, copied and coded, in the data's own units.

    Attributes
    ----------
    features : Features
        Names the columns, and codes new rows in the same way.
    y : Series
        The response as given, numbers or labels, named and with the data's index.
    X : ndarray of shape (n, p)
        The design matrix, without an intercept column.
    weights : ndarray of shape (n,)
        How many rows each row counts as; all 1 unless weights were given.
    offset : ndarray of shape (n,) or None
        The sum of the formula's offsets. It has not been taken from ``y``.
    kept : ndarray of bool
        Which of the user's rows these are.
    labels : Index or None
        The labels of all the user's rows, if they had any.
    expanded : mapping
        The numeric inputs that enter only through variables of several columns, such as splines.
    crossings : Crossings
        What the interactions are made of.
    factors : mapping
        The values of the variables that are coded as factors.
    left_side : Variable or None
        That of the formula, trained, if there was one.
    """

    features: Features
    y: pd.Series
    X: Matrix
    weights: Vector
    offset: Vector | None
    kept: Mask
    labels: pd.Index | None
    expanded: Mapping[str, Vector] = field(default_factory=dict)
    crossings: Crossings = NO_CROSSINGS
    factors: Mapping[Variable, values.Values] = field(default_factory=dict)
    left_side: Variable | None = None

    def __post_init__(self) -> None:
        self.X.flags.writeable = self.weights.flags.writeable = False

    @classmethod
    def from_arrays(
        cls,
        y: object,
        X: object,
        *,
        weights: object = None,
        missing: str = "drop",
        contrasts: str = "e1071",
    ) -> Self:
        """Code every column of ``X``, as the formula ``y ~ .`` would."""
        if isinstance(y, str):
            raise ValueError(
                f"y is the text {y!r}. For a formula, use from_formula(formula, data)."
            )
        _checks.choice("contrasts", contrasts, coding.CONTRASTS)
        if weights is None and (clean := tables.clean_numbers(y, X)):
            _checks.choice("missing", missing, rows.MISSING)
            return cls._of_numbers(*clean)
        table = tables.to_pandas(X)
        frame, named = tables.as_frame(table, "X"), tables.has_names(table)
        limits.check_cells(*frame.shape)
        if (indexed := tables.has_labels(X)) and isinstance(X, Mapping):
            indexed = tables.share_labels(frame.index, y=y, weights=weights)
        if not indexed and isinstance(y, pd.Series | pd.DataFrame) and len(y) == len(frame):
            # A frame that is made from an array gets a default index, which means nothing.
            labelled = not tables.is_default(y.index)
            indexed = isinstance(y, pd.Series) or (
                labelled and tables.share_labels(y.index, weights=weights)
            )
            frame = frame.set_axis(y.index) if indexed else frame
        response = tables.as_column(y, "y", frame.index, indexed)
        response = response.rename("y" if response.name is None else str(response.name))
        if named:
            require_columns(frame, frame.columns.tolist())
            if response.name in frame.columns and response.equals(frame[response.name]):
                raise ValueError(f"X contains the response, {response.name!r}. Drop it from X.")
        counts = rows.read_weights(weights, frame.index, indexed)
        numeric = tables.all_numeric(frame)
        terms = None if numeric else [(Variable.column(name),) for name in frame.columns]
        inputs = tuple(frame.columns.tolist()) if named else tables.Numbered(frame.shape[1])
        rule = "either" if named and table is X else "position"
        swept = inputs if named or not numeric else ()
        recipe = _Recipe(None, inputs, rule, swept, indexed, terms, contrasts)
        return cls._of(response, frame, counts, missing, recipe)

    @classmethod
    def from_formula(
        cls,
        formula: str,
        data: object,
        *,
        weights: object = None,
        missing: str = "drop",
        contrasts: str = "e1071",
    ) -> Self:
        """Code the terms of an R formula. ``weights`` may name a column, which ``.`` then skips."""
        if not isinstance(formula, str):
            raise ValueError("The formula comes first, as text such as 'y ~ .'; then the data.")
        _checks.choice("contrasts", contrasts, coding.CONTRASTS)
        if not tables.has_names(table := tables.to_pandas(data)):
            raise ValueError(f"data must be a DataFrame or a dict, not {type(data).__name__}.")
        frame, indexed = tables.as_frame(table, "data"), tables.has_labels(data)
        candidates = frame.columns.tolist()
        headerless = candidates == list(tables.Numbered(len(candidates), "V"))
        width = len(candidates) if headerless else 0
        if isinstance(weights, str):
            require_columns(frame, [weights])
            candidates.remove(weights)
            weights = frame[weights]
        parsed = parse(formula, candidates)
        variables = [*(variable for term in parsed.terms for variable in term), *parsed.offsets]
        inputs = tuple(dict.fromkeys(name for v in variables for name in v.columns))
        advice = " A formula knows no other names, such as your variables, NULL or contr.sum."
        require_columns(frame, parsed.mentioned, advice)
        require_columns(frame, inputs)
        limits.check_cells(len(frame), len(parsed.terms))
        left_side = parsed.response.trained(frame)
        response, frame = left_side.as_response(frame), frame[list(inputs)]
        counts = rows.read_weights(weights, frame.index, indexed)
        plain = all(len(term) == 1 and term[0].code is None for term in parsed.terms)
        terms = None if plain and not parsed.offsets and tables.all_numeric(frame) else parsed.terms
        swept = sorted(set(inputs).difference(parsed.mentioned))
        recipe = _Recipe(
            formula,
            inputs,
            "name",
            swept,
            indexed,
            terms,
            contrasts,
            parsed.offsets,
            parsed.intercept,
            width,
        )
        return replace(cls._of(response, frame, counts, missing, recipe), left_side=left_side)

    @classmethod
    def from_coded(
        cls,
        y: object,
        X: object,
        *,
        names: Sequence[str],
        terms: Sequence[str],
        scalable: Sequence[bool] | Mask,
        weights: object = None,
    ) -> Self:
        """Take a complete matrix that R has coded, with R's account of its columns."""
        names = coding.distinct(names, terms)
        design = cls.from_arrays(y, X, weights=weights, missing="raise")
        described = replace(
            design.features,
            names=names,
            inputs=names,
            matching="either",
            terms=tuple(terms),
            scalable=np.array(scalable, dtype=bool),
        )
        return replace(design, features=described)

    @classmethod
    def _of_numbers(cls, y: Vector, X: Matrix) -> Self:
        """Clean arrays have nothing to match, drop or code, so they skip the DataFrame."""
        features = Features.of("y", None, tables.Numbered(X.shape[1]), "position")
        response, kept = pd.Series(y, name="y", copy=False), np.ones(len(y), dtype=bool)
        return cls(features, response, X, np.ones(len(y)), None, kept, None)

    @classmethod
    def _of(
        cls,
        response: pd.Series,
        frame: pd.DataFrame,
        weights: Vector,
        missing: str,
        recipe: _Recipe,
    ) -> Self:
        written = [*(variable for term in recipe.terms or () for variable in term), *recipe.offsets]
        trained = {variable: variable.trained(frame) for variable in dict.fromkeys(written)}
        evaluated = evaluate(trained.values(), frame)
        gaps = {variable.label: ~present for variable, (_, present) in evaluated.items()}
        if recipe.terms is None and not all_finite(X := tables.to_matrix(frame)):
            gaps = dict(zip(frame.columns, np.isnan(X).T, strict=True))
        kept = rows.complete(response := values.in_usual_form(response), gaps, weights, missing)
        if recipe.swept:
            _refuse_identifiers(frame, recipe.swept, kept)
        y, weights, coded = response[kept].copy(), weights[kept], None
        training = {v: given[kept[present]] for v, (given, present) in evaluated.items()}
        if recipe.terms is None:
            X = X if kept.all() else X.T.compress(kept, axis=1).T
        else:
            terms = [tuple(trained[variable] for variable in term) for term in recipe.terms]
            coded = coding.code_terms(terms, training, weights, recipe.contrasts, recipe.intercept)
            limits.check_cells(len(y), n_columns := sum(map(coding.width, coded)))
            limits.check_columns(n_columns)
            X = coding.build(coding.choose(coded, np.ones(n_columns, dtype=bool)), training, len(y))
        offsets = tuple(trained[variable] for variable in recipe.offsets)
        wordy = [n for n, dtype in frame.dtypes.items() if dtype.kind in "OU"] if coded else []
        text = tuple(name for name in map(str, wordy) if values.holds_text(frame[name]))
        features = Features.of(
            str(y.name),
            recipe.formula,
            recipe.inputs,
            recipe.matching,
            coded,
            offsets=offsets,
            text_inputs=text,
            width=recipe.width,
            empty_cells=interactions.empty_cells(coded or (), training, weights),
        )
        tables.require_finite(X, features.names, y.index)
        offset = total_offset(offsets, training, y.index) if offsets else None
        labels = frame.index if recipe.indexed else None
        expanded = _expanded(features, frame, kept)
        crossings = Crossings.of(coded or (), training)
        factors = {v: given for v, given in training.items() if not values.is_numeric(given)}
        return cls(features, y, X, weights, offset, kept, labels, expanded, crossings, factors)

    def knowing_only(self, weights: Vector) -> Self:
        """The design that takes a level or a cell without these weights for an unseen one."""
        if not self.factors:
            return self
        return replace(self, features=self.features.weighted(self.factors, weights))

    @cached_property
    def measurements(self) -> Measurements:
        """The numbers in which a row can be far out.

        Dummies are none. A spline is judged by its input, and so is a product with a dummy, in
        which a whole level would be far.
        """
        features, columns = self.features, np.arange(self.X.shape[1])
        if features.terms is features.names:
            return Measurements(features.names, self.X, columns)
        widths = Counter(features.terms)
        apart = {term for term, width in widths.items() if width > 1} | self.crossings.by_level
        plain = [term not in apart for term in features.terms]
        crossed = {n: x for n, x in self.crossings.measured_in(apart).items() if n not in widths}
        columns, behind = columns[features.scalable & plain], {**self.expanded, **crossed}
        return Measurements(
            [*(features.names[j] for j in columns.tolist()), *behind],
            np.column_stack([self.X[:, columns], *behind.values()]),
            np.append(columns, np.full(len(behind), -1)),
        )

    def slopes_by_level(self) -> Iterator[tuple[Indices, Indices]]:
        """Each grouping's levels, and the places of the measurements with a slope for each."""
        names, _, columns = self.measurements
        for levels, variables in self.crossings.groupings():
            terms = [names[k] if j < 0 else self.features.terms[j] for k, j in enumerate(columns)]
            yield levels, np.flatnonzero(np.isin(terms, variables))

    def levels(self) -> Iterator[tuple[str, Indices]]:
        """For each factor, a number from 0 that the rows of one level share."""
        dummies = np.flatnonzero(~self.features.scalable).tolist()
        for factor, columns in groupby(dummies, self.features.terms.__getitem__):
            hashes = np.zeros(len(self.y), dtype=np.uint64)
            for j in columns:
                hashes = pd.util.hash_array(hashes ^ self.X[:, j].view(np.uint64))
            yield factor, pd.factorize(hashes)[0]

    def strata(self, most_values: int) -> Iterator[tuple[str, Indices]]:
        """The same for each factor, and each numeric column with so few values."""
        yield from self.levels()
        names, X, _ = self.measurements
        for name, column in zip(names, X.T, strict=True):
            # The first rows rule out most columns at no cost.
            if len(set(column[: 2 * most_values].tolist())) <= most_values:
                levels, distinct = pd.factorize(column)
                if 1 < len(distinct) <= most_values:
                    yield name, levels

    def confined_levels(self, groups: NDArray[Any]) -> Iterator[tuple[str, Mask]]:
        """For each factor, the rows whose level has all its weight in one of these groups."""
        used = self.weights > 0
        for factor, levels in self.levels():
            some_group = np.zeros(levels.max() + 1, dtype=groups.dtype)
            some_group[levels[used]] = groups[used]
            elsewhere = np.bincount(levels, used & (groups != some_group[levels]))
            yield factor, used & (elsewhere == 0)[levels]

    @property
    def response(self) -> Variable:
        """What ``y`` was made from."""
        return self.left_side or Variable.column(str(self.y.name))

    @property
    def n_dropped(self) -> int:
        """The number of the user's rows that a missing value took out."""
        return len(self.kept) - len(self.y)

    def numeric_response(self) -> Vector:
        """The response as finite numbers."""
        name = str(self.y.name)
        y = values.as_numbers(values.read(self.y, name), name)
        tables.require_finite(y[:, None], [name], self.y.index)
        return y

    def per_row(self, argument: str, given: object) -> NDArray[Any]:
        """A value for each row, from values for these rows or for all of the user's."""
        array = np.asarray(column := tables.one_column(given, argument))
        if len(array) not in {len(self.y), len(self.kept)}:
            raise ValueError(
                f"{argument} has {len(array):,} values, but there are {len(self.y):,} rows."
            )
        for_all = len(array) > len(self.y)
        if isinstance(given, pd.Series | pd.DataFrame) and self.labels is not None:
            aligned = tables.align(column, argument, self.labels if for_all else self.y.index)
            if aligned is None:
                tables.warn_of_other_labels(argument)
            else:
                array = np.asarray(aligned)
        return array[self.kept] if for_all else array


def _expanded(features: Features, frame: pd.DataFrame, kept: Mask) -> dict[str, Vector]:
    parts = (p for term in features.coded or () for p in term if isinstance(p, coding.Numeric))
    inputs = (n for part in parts if len(part.suffixes) > 1 for n in part.variable.columns)
    read = {n: values.read_present(frame[n][kept], n) for n in inputs if n not in features.terms}
    return {
        name: np.asarray(given)
        for name, (given, present) in read.items()
        if values.is_numeric(given) and present.all() and np.isfinite(given).all()
    }


def _refuse_identifiers(frame: pd.DataFrame, swept: Iterable[str], kept: Mask) -> None:
    """Check the columns that the user did not ask for by name."""
    dtypes = dict(zip(frame.columns.tolist(), frame.dtypes.tolist(), strict=True))
    for name in swept:
        if dtypes[name].kind not in "fiu" or values.may_name_identifier(name):
            given = values.read(frame[name][kept], name)
            if values.is_text(given):
                values.refuse_disguised(given, name)
            values.refuse_identifier(given, name)
