"""New rows to the columns that a model was fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from sparsesvr._arrays import Matrix
from sparsesvr._design import coding, tables
from sparsesvr._design.coding import CodedTerm
from sparsesvr._design.variables import Variable, require_columns


@dataclass(frozen=True)
class Encoder:
    """Remembers how the training data were coded.

    Attributes
    ----------
    inputs : sequence of str
        The columns of the data that are used.
    terms : tuple or None
        Their coding, or None where each input is one numeric column.
    matching : {"name", "position", "either"}
        How new columns are found: a formula needs names, an array has only positions, and a
        model of a DataFrame takes an array too.
    """

    inputs: Sequence[str]
    terms: tuple[CodedTerm, ...] | None
    matching: str

    def encode(self, new: object) -> tuple[Matrix, pd.Index | None]:
        """One row for each new row, all NaN if it has a missing value; and their index, if any."""
        frame = self._columns_of(new)
        complete = frame.notna().all(axis="columns").to_numpy()
        rows = frame if complete.all() else frame[complete]
        if self.terms is None and tables.all_numeric(rows):
            X, names = tables.to_matrix(rows), self.inputs
        else:
            terms = self.terms or [
                (coding.Numeric(Variable.column(n), ("",)),) for n in self.inputs
            ]
            variables = {part.variable for term in terms for part in term}
            X = coding.build(terms, {v: v.evaluate(rows)[0] for v in variables}, len(rows))
            names = coding.column_names(terms)
        tables.require_finite(X, names, rows.index)
        if not complete.all():
            X, coded = np.full((len(frame), len(names)), np.nan), X
            X[complete] = coded
        return X, frame.index if tables.has_names(new) else None

    def _columns_of(self, new: object) -> pd.DataFrame:
        if isinstance(new, pd.Series) and self.inputs and set(self.inputs) <= set(new.index):
            new = new.to_frame().T.infer_objects()
        frame = tables.as_frame(new, "The new data")
        named = tables.has_names(new)
        if self.matching == "name" and not named:
            raise ValueError("A model made from a formula predicts from a DataFrame or a dict.")
        if named and (self.matching != "position" or set(self.inputs) <= set(frame.columns)):
            require_columns(frame, self.inputs)
            return frame[list(self.inputs)]
        if frame.shape[1] != len(self.inputs):
            raise ValueError(
                f"The model has {len(self.inputs)} predictors, but the new data have "
                f"{frame.shape[1]} columns. Give one row as [[a, b, ...]]."
            )
        return frame.set_axis(list(self.inputs), axis="columns")
