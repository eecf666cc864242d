"""What every plot needs: axes, a legend, and names that are shown as they are spelt."""

from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import pyplot
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from sparsesvr._arrays import Matrix

Entry = tuple[Artist, object]

# Without these, matplotlib typesets whatever stands between two dollar signs.
LITERAL: dict[str, Any] = {"parse_math": False, "usetex": False}
GUIDE: dict[str, Any] = {"color": "0.25", "linewidth": 1.0}
GREY = "0.72"

_LONGEST_NAME = 40
_MANY_POINTS = 2_000


def require(argument: str, given: object, kind: type | tuple[type, ...], source: str) -> None:
    """Refuse the wrong kind of object before a figure is opened for it."""
    if not isinstance(given, kind):
        raise ValueError(f"{argument} must be what {source} returns, not {type(given).__name__}.")


def labelled_axes(ax: Axes | None, xlabel: str, ylabel: str) -> Axes:
    """The user's axes, or those of a new figure."""
    if ax is None:
        ax = pyplot.subplots(layout="constrained")[1]
    elif not isinstance(ax, Axes):
        raise ValueError(f"ax must be one matplotlib Axes, not {type(ax).__name__}.")
    ax.set_xlabel(xlabel, **LITERAL)
    ax.set_ylabel(ylabel, **LITERAL)
    return ax


def legend(ax: Axes, entries: Sequence[Entry], *, beside: bool = False) -> None:
    """Name what was drawn: in the emptiest corner, or beside a plot that has none."""
    place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1), "frameon": False}
    # The names go in afterwards, because matplotlib hides any that starts with an underscore.
    box = ax.legend(
        [artist for artist, _ in entries],
        ["name"] * len(entries),
        fontsize="small",
        **(place if beside else {"loc": "best"}),
    )
    for text, (_, name) in zip(box.get_texts(), entries, strict=True):
        text.set(text=str(name), **LITERAL)


def shortened(name: object, among: Iterable[object] = ()) -> str:
    """A user's name, without its middle if it would crowd out the plot.

    If another name would then read the same, it is the parts where they differ that stay.
    """
    text, half = str(name), _LONGEST_NAME // 2
    if len(text) <= _LONGEST_NAME:
        return text
    short, names = f"{text[:half]}…{text[1 - half :]}", set(map(str, among))
    if sum(shortened(other) == short for other in names) < 2:
        return short
    short, end = text[: half // 2], half // 2
    while len(alike := [other for other in names if other[:end] == text[:end]]) > 1:
        shared = next(i for i, letters in enumerate(zip_longest(*alike)) if len(set(letters)) > 1)
        start = max(shared - half // 4, end)
        short += "…" * (start > end) + text[start : shared + half // 2]
        end = shared + half // 2
    return short + "…" * (end < len(text))


def scatter(ax: Axes, points: Matrix, total: int, colour: str, marker: str = "o") -> Artist:
    """Rows of (x, y), smaller as the ``total`` in the plot grows."""
    size = float(np.clip(100 / np.sqrt(total), 2.0, 5.0))
    style: dict[str, Any] = {"markersize": size, "markeredgewidth": 0, "alpha": 0.75}
    many = total > _MANY_POINTS
    return ax.plot(*points.T, marker, color=colour, rasterized=many, **style)[0]


def count_on_top(ax: Axes, sizes: pd.Series) -> None:
    """Write the number of selected variables above the plot, as glmnet does."""
    shown = sizes.iloc[np.unique(np.linspace(0, len(sizes) - 1, 8).round().astype(int))]
    top = ax.secondary_xaxis("top")
    top.set_xticks(list(shown.index), [f"{size:,}" for size in shown])
    top.minorticks_off()
    top.set_xlabel("Selected variables")
