"""Printable summaries. This module loads statsmodels, so import it only where one is made."""

import html
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
from scipy.linalg.blas import dnrm2
from statsmodels.iolib import summary2
from statsmodels.iolib.table import SimpleTable

from sparsesvr._fitting.sample import Sample
from sparsesvr._solvers.medians import median

_WIDTH = 78
_MAX_NAMES_LISTED = 20
_PARAGRAPH = r"p{0.65\linewidth}"
_IN_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
}


class Summary(summary2.Summary):  # type: ignore[misc]
    """A statsmodels summary in which the user's names stay text in HTML and LaTeX.

    Parameters
    ----------
    title : str
        The heading.
    facts : mapping
        Lines of the form "label: value"; one whose value is None or empty is left out.
    tables : sequence of DataFrame
        Tables under the facts; the name of each one's index heads its first column.
    notes : sequence of str
        Sentences under the tables.
    """

    def __init__(
        self,
        title: str,
        facts: Mapping[str, object],
        tables: Sequence[pd.DataFrame] = (),
        notes: Sequence[str] = (),
    ) -> None:
        super().__init__()
        self.add_title(title)
        facts = {label: value for label, value in facts.items() if value not in (None, "")}
        self.add_df(
            pd.DataFrame({"": [_text(v) for v in facts.values()]}, list(facts)), header=False
        )
        for table in tables:
            self.add_df(table)
        for note in notes:
            self.add_text(note)

    def __repr__(self) -> str:
        return self.as_text()

    def as_text(self) -> str:
        """The summary as plain text."""
        facts = self.tables[0].iloc[:, 0]
        indent = max(map(len, facts.index)) + 2
        lines = [
            textwrap.fill(
                value,
                _WIDTH,
                initial_indent=f"{label}:".ljust(indent),
                subsequent_indent=" " * indent,
                break_long_words=False,
                break_on_hyphens=False,
            )
            for label, value in facts.items()
        ]
        tables = [table.as_text() for table in self._rendered(str)[1:]]
        notes = "\n".join(textwrap.fill(note, _WIDTH) for note in self.extra_txt)
        text = "\n\n".join([self.title, "\n".join(lines), *tables, notes])
        return re.sub(r" +$", "", text, flags=re.MULTILINE).rstrip()

    def as_html(self) -> str:
        """The summary as HTML."""
        # MathJax would otherwise typeset the text between two dollar signs.
        parts = ['<div class="sparsesvr-summary mathjax_ignore tex2jax_ignore">']
        parts.append(f"<p><strong>{html.escape(self.title)}</strong></p>")
        parts += [table.as_html() for table in self._rendered(html.escape)]
        parts += [f"<p>{html.escape(note)}</p>" for note in self.extra_txt]
        return "\n".join([*parts, "</div>"])

    def as_latex(self, label: str = "") -> str:
        """The summary as a LaTeX table; it needs the booktabs package."""
        parts = [table.as_latex_tabular() for table in self._rendered(_latex)]
        head = rf"\caption{{{_latex(self.title)}}}" + (rf"\label{{{label}}}" if label else "")
        notes = map(_latex, self.extra_txt)
        return "\n".join([r"\begin{table}", head, *parts, *notes, r"\end{table}"])

    def _rendered(self, escape: Callable[[str], str]) -> list[SimpleTable]:
        def cells(values: Iterable[object]) -> list[str]:
            return [escape(_text(value)) for value in values]

        rendered = []
        for table, settings in zip(self.tables, self.settings, strict=True):
            headed = settings["header"]
            simple = SimpleTable(
                [cells(row) for row in table.itertuples(index=False)],
                headers=cells(table.columns) if headed else None,
                stubs=cells(table.index),
                txt_fmt={"colsep": "  ", "table_dec_above": "", "table_dec_below": ""},
                ltx_fmt={"replacements": {}, "data_aligns": "r" if headed else [_PARAGRAPH]},
                header_align="r",
            )
            if headed:
                corner = simple[0][0]
                corner.data, corner.datatype = escape(_text(table.index.name or "")), "stub"
            rendered.append(simple)
        return rendered


def describe_predictors(sample: Sample) -> str:
    """How many columns there are, and how many of them were standardised."""
    scaled = np.count_nonzero(sample.scaled & ~sample.scaling.constant)
    return f"{len(sample.scaled):,}, of which {scaled:,} standardised"


def describe_rows(sample: Sample) -> str:
    """The rows that were used, and those that were not."""
    given = sample.design.weights
    text = f"{sample.nobs:,} used, {sample.design.n_dropped:,} dropped for missing values"
    if n_weightless := np.count_nonzero(given == 0):
        text += f", {n_weightless:,} of weight 0"
    if (given != 1).any():
        rescaled = "are rescaled to " * (sample.weight_type == "relative")
        text += f"; weights {rescaled}sum to {sample.weights.sum():,.6g}"
    if len(labels := sample.labels_set_aside):
        text += f"; {len(labels):,} set aside as far out and at odds with the rest: "
        text += listed(list(labels))
    return text


def listed(names: Sequence[object]) -> str:
    """The first few names, and how many more there are."""
    more = len(names) - _MAX_NAMES_LISTED
    first = ", ".join(map(str, names[:_MAX_NAMES_LISTED]))
    return first + (f" and {more:,} more" if more > 0 else "")


def _text(value: object) -> str:
    return f"{value:.6g}" if isinstance(value, float) else " ".join(str(value).splitlines())


def _latex(text: str) -> str:
    return "".join(_IN_LATEX.get(character, character) for character in text)


def describe_errors(sample: Sample, resid: pd.Series) -> str:
    """The usual measures of the residuals in the rows used."""
    y, error = sample.y_used, np.abs(resid.to_numpy()[sample.weights > 0])
    shares = sample.weights_used / sample.weights.sum()
    # This norm scales before it squares, so no units are too large or small for it.
    rmse, sd = (dnrm2(np.sqrt(shares) * values) for values in (error, y - shares @ y))
    explained = 1 - np.square(rmse / sd) if np.ptp(y) else np.nan
    return (
        f"RMSE {rmse:.4g}, MAE {shares @ error:.4g}, "
        f"median {median(error, shares):.4g}; R-squared {explained:.3f}"
    )


def typed(value: object) -> str:
    """An option's value as it would be typed."""
    if isinstance(value, pd.Series | np.ndarray | tuple):
        return f"[{', '.join(map(typed, np.asarray(value).tolist()))}]"
    return f"{value:.6g}" if isinstance(value, float) else repr(value)
