"""The checked data of a model: its response, design matrix, weights and names."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from sparsesvr import _checks
from sparsesvr._arrays import Indices, Mask, Matrix, Vector, layout
from sparsesvr._design import coding, rows, tables, values
from sparsesvr._design.encoder import Encoder
from sparsesvr._design.formula import Term, parse
from sparsesvr._design.variables import Variable, require_columns


@dataclass(frozen=True, eq=False)
class Design:
    """The complete rows of the user's data, copied and coded, in the data's own units.

    Attributes
    ----------
    y : Series
        The response as given, numbers or labels, named and with the data's index.
    X : ndarray of shape (n, p)
        The design matrix, without an intercept column.
    weights : ndarray of shape (n,)
        How many rows each row counts as; all 1 unless weights were given.
    names, terms : sequence of str
        Each column's name, and the label of the term that it codes.
    scalable : ndarray of bool, shape (p,)
        The columns that e1071 standardises.
    kept : ndarray of bool
        Which of the user's rows these are.
    formula : str or None
        The formula, if there was one.
    encoder : Encoder
        Codes new rows in the same way.
    """

    y: pd.Series
    X: Matrix
    weights: Vector
    names: Sequence[str]
    terms: Sequence[str]
    scalable: Mask
    kept: Mask
    formula: str | None
    encoder: Encoder

    def __post_init__(self) -> None:
        self.X.flags.writeable = self.weights.flags.writeable = False

    @classmethod
    def from_arrays(
        cls, y: object, X: object, *, weights: object = None, missing: str = "drop"
    ) -> Self:
        """Code every column of ``X``, as the formula ``y ~ .`` would."""
        if isinstance(y, str):
            raise ValueError(
                f"y is the text {y!r}. For a formula, use from_formula(formula, data)."
            )
        if weights is None and (clean := tables.clean_numbers(y, X)):
            _checks.choice("missing", missing, rows.MISSING)
            return cls._of_numbers(*clean)
        frame = tables.as_frame(X, "X")
        indexed = isinstance(X, pd.DataFrame | pd.Series)
        if not indexed and isinstance(y, pd.Series) and len(y) == len(frame):
            frame, indexed = frame.set_axis(y.index), True
        response = tables.as_column(y, "y", frame.index, indexed)
        response = response.rename("y" if response.name is None else str(response.name))
        named = tables.has_names(X)
        if named:
            require_columns(frame, list(frame.columns))
            if response.name in frame.columns and response.equals(frame[response.name]):
                raise ValueError(f"X contains the response, {response.name!r}. Drop it from X.")
        counts = rows.read_weights(weights, frame.index, indexed)
        kept = rows.complete(response, frame, counts, missing)
        numeric = tables.all_numeric(frame)
        if named or not numeric:
            _refuse_identifiers(frame, frame.columns, kept)
        terms = None if numeric else [(Variable.column(name),) for name in frame.columns]
        return cls._of(response, frame, terms, counts, kept, "either" if named else "position")

    @classmethod
    def from_formula(
        cls, formula: str, data: object, *, weights: object = None, missing: str = "drop"
    ) -> Self:
        """Code the terms of an R formula. ``weights`` may name a column, which ``.`` then skips."""
        if not isinstance(formula, str):
            raise ValueError("The formula comes first, as text such as 'y ~ .'; then the data.")
        if not tables.has_names(data):
            raise ValueError(f"data must be a DataFrame or a dict, not {type(data).__name__}.")
        frame = tables.as_frame(data, "data")
        candidates = list(frame.columns)
        if isinstance(weights, str):
            require_columns(frame, [weights])
            candidates.remove(weights)
            weights = frame[weights]
        parsed = parse(formula, candidates)
        inputs = list(dict.fromkeys(n for term in parsed.terms for v in term for n in v.columns))
        require_columns(frame, parsed.mentioned)
        require_columns(frame, inputs)
        response, frame = _response(parsed.response, frame), frame[inputs]
        counts = rows.read_weights(weights, frame.index, indexed=True)
        kept = rows.complete(response, frame, counts, missing)
        _refuse_identifiers(frame, pd.Index(inputs).difference(pd.Index(parsed.mentioned)), kept)
        plain = all(len(term) == 1 and term[0].code is None for term in parsed.terms)
        terms = None if plain and tables.all_numeric(frame) else parsed.terms
        return replace(cls._of(response, frame, terms, counts, kept, "name"), formula=formula)

    @classmethod
    def _of_numbers(cls, y: Vector, X: Matrix) -> Self:
        """Clean arrays have nothing to match, drop or code, so they skip the DataFrame."""
        (n_rows, n_columns), response = X.shape, pd.Series(y, name="y", copy=False)
        names = tables.Numbered(n_columns)
        scalable, kept = np.ones(n_columns, dtype=bool), np.ones(n_rows, dtype=bool)
        encoder = Encoder(names, None, "position")
        return cls(response, X, np.ones(n_rows), names, names, scalable, kept, None, encoder)

    @classmethod
    def _of(
        cls,
        response: pd.Series,
        frame: pd.DataFrame,
        terms: Sequence[Term] | None,
        weights: Vector,
        kept: Mask,
        matching: str,
    ) -> Self:
        """With ``terms`` None, each column of ``frame`` is one column of the design."""
        inputs, coded = tuple(frame.columns.tolist()), None
        if terms is None:
            X = tables.to_matrix(frame if kept.all() else frame[kept])
            names, labels, scalable = inputs, inputs, np.ones(len(inputs), dtype=bool)
        else:
            training = {}
            for variable in dict.fromkeys(variable for term in terms for variable in term):
                given, present = variable.evaluate(frame)
                training[variable] = given[kept[present]]
            coded = tuple(coding.code_terms(terms, training))
            X = coding.build(coded, training, int(kept.sum()))
            names = coding.column_names(coded)
            of_column = [term for term in coded for _ in range(coding.width(term))]
            labels = tuple(":".join(part.variable.label for part in term) for term in of_column)
            scalable = np.array([coding.is_scaled(term) for term in of_column])
        if not names:
            raise ValueError("The model has no predictors.")
        coding.require_distinct(names)
        y = response[kept].copy()
        tables.require_finite(X, names, y.index)
        encoder = Encoder(inputs, coded, matching)
        return cls(y, X, weights[kept], names, labels, scalable, kept, None, encoder)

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

    def take(self, chosen: Indices) -> Self:
        """The design of some of the rows."""
        return replace(
            self,
            y=self.y.iloc[chosen],
            X=np.asarray(self.X[chosen], order=layout(len(chosen), len(self.names))),
            weights=self.weights[chosen],
            kept=np.ones(len(chosen), dtype=bool),
        )


def _response(variable: Variable, frame: pd.DataFrame) -> pd.Series:
    if variable.code is None:
        return frame[variable.label]
    computed, present = variable.evaluate(frame)
    if computed.ndim > 1:
        raise ValueError(f"The response {variable.label} must be one column.")
    if values.is_numeric(computed):
        tables.require_finite(np.asarray(computed)[:, None], [variable.label], frame.index[present])
    response = pd.Series(computed, index=np.flatnonzero(present), name=variable.label)
    return response.reindex(range(len(frame))).set_axis(frame.index)


def _refuse_identifiers(frame: pd.DataFrame, swept: Iterable[str], kept: Mask) -> None:
    """Check the columns that the user did not ask for by name."""
    numeric = {name for name, dtype in frame.dtypes.items() if dtype.kind in "fiu"}
    for name in swept:
        if name not in numeric or values.may_name_identifier(name):
            given = values.read(frame[name][kept], name)
            if values.is_text(given):
                values.refuse_disguised(given, name)
            values.refuse_identifier(given, name)
