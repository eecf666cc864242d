"""The geometry of a classifier, and the progress of its solver."""

from collections.abc import Hashable, Sequence
from itertools import cycle
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.ticker import MaxNLocator

from sparsesvr._arrays import Matrix, Vector
from sparsesvr._models.classification.cone import ConeNHSVMResults
from sparsesvr._models.classification.results import ClassifierResults
from sparsesvr._models.results import fit_of
from sparsesvr._predictor.planes import Boundary, PlanesPredictor
from sparsesvr.plots import _canvas
from sparsesvr.plots._canvas import GUIDE, Entry, shortened

# Seven, so that with the ten colours no two of seventy classes look alike.
_MARKERS = "o^sDvPX"
_GRID_SIDE = 160
_MOST_NAMED = 10


def convergence(fit: ConeNHSVMResults, ax: Axes | None = None) -> Axes:
    """Draw DNPC's residual and relative duality gap at each iteration.

    The gap starts where the planes first meet the constraints.

    Parameters
    ----------
    fit : ConeNHSVMResults
        With more than two classes, each pair has its own colour.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default a new figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    _canvas.require("fit", fit, ConeNHSVMResults, "ConeNHSVM's fit() or select()")
    ax = _canvas.labelled_axes(ax, f"Iteration of {fit.solver}", "Residual and duality gap")
    ax.set_yscale("log", nonpositive="mask")
    ax.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    pairs: list[Entry] = []
    for pair, steps in fit.history.groupby("pair", sort=False):
        gap = ax.plot(steps["iteration"], steps["gap"], marker="o", markevery=[-1])[0]
        ax.plot(steps["iteration"], steps["residual"], "--", color=gap.get_color())
        pairs.append((gap, shortened(pair, fit.history["pair"])))
    colour = gap.get_color() if len(pairs) == 1 else GUIDE["color"]
    entries: list[Entry] = [
        (Line2D([], [], color=colour), "Relative duality gap"),
        (Line2D([], [], color=colour, linestyle="--"), "Residual"),
    ]
    _canvas.legend(ax, entries + (pairs if 1 < len(pairs) <= _MOST_NAMED else []))
    return ax


def planes(
    fit: ClassifierResults, ax: Axes | None = None, *, classes: Sequence[Hashable] | None = None
) -> Axes:
    """Draw the rows, the two planes and the boundary between the classes.

    With two predictors the axes are those predictors, and a kernel fit shows its curved boundary.
    With any other number the axes are the values of the two planes: a projection in which each
    row is still on its true side of the boundary. Wherever the planes are flat, a cone fit also
    shows the ellipse that its ``eta`` keeps on each class's own side. A threshold beyond -1 or 1,
    such as class weights can give, or ``rule="nearest"``, may put the boundary across it.

    Parameters
    ----------
    fit : ConeNHSVMResults or NHSVMResults
        Rows of weight 0 are left out.
    ax : matplotlib.axes.Axes, optional
        Where to draw; by default a new figure.
    classes : pair of labels, optional
        Which two of several classes to show. By default, with two predictors, all of them and
        the regions that the vote gives each; otherwise the first two.

    Returns
    -------
    matplotlib.axes.Axes
    """
    _canvas.require("fit", fit, ClassifierResults, "a classifier's fit() or select()")
    sample, view = fit_of(fit).sample, _View.of(fit_of(fit).predictor, classes)
    ax = _canvas.labelled_axes(ax, *view.axis_names)
    entries: list[Entry] = []
    for k, marker in zip(view.shown, cycle(_MARKERS)):
        rows = sample.members[k]
        points, name = view.project(sample.design.X[rows]), shortened(fit.classes[k], fit.classes)
        dots = _canvas.scatter(ax, points, fit.nobs, f"C{k}", marker)
        if isinstance(fit, ConeNHSVMResults) and view.flat:
            outline = _ellipse(points, sample.weights[rows], fit.eta[k])
            ax.add_patch(Polygon(outline, fill=False, edgecolor=f"C{k}", linewidth=2, zorder=3))
            name += f", ellipse at eta = {fit.eta[k]:.3g}"
        entries.append((dots, name))
    if (more := len(entries) - _MOST_NAMED) > 0:
        entries[_MOST_NAMED:] = [(Line2D([], [], linestyle=""), f"and {more:,} more")]

    ax.autoscale_view()
    xs, ys = (np.linspace(*limits, _GRID_SIDE) for limits in (ax.get_xlim(), ax.get_ylim()))
    grid = np.column_stack([axis.ravel() for axis in np.meshgrid(xs, ys)])
    for k, lead in zip(view.shown, view.leads(grid), strict=True):
        if (lead := lead.reshape(_GRID_SIDE, -1)).max() > 0:
            ax.contourf(xs, ys, lead, [0, np.inf], colors=f"C{k}", alpha=0.08)
            _zero_level(ax, xs, ys, lead, GUIDE["color"], "-")
    moved = ", moved by a threshold" * bool(view.thresholds.any())
    entries.append((Line2D([], [], color=GUIDE["color"]), f"Boundary{moved}"))
    if view.boundary and view.flat:
        for k, heights in zip(view.shown, view.heights(grid), strict=True):
            _zero_level(ax, xs, ys, heights.reshape(_GRID_SIDE, -1), f"C{k}", "--")
            name = f"Plane of {shortened(fit.classes[k], fit.classes)}"
            entries.append((Line2D([], [], color=f"C{k}", linestyle="--"), name))
    _canvas.legend(ax, entries)
    return ax


class _View(NamedTuple):
    """Two coordinates in which to look at one boundary, or at the vote if ``boundary`` is None."""

    predictor: PlanesPredictor
    boundary: Boundary | None
    projected: bool

    @classmethod
    def of(cls, predictor: PlanesPredictor, classes: Sequence[Hashable] | None) -> "_View":
        projected, labels = len(predictor.features.names) != 2, predictor.classes.tolist()
        if classes is None:
            single = projected or len(labels) == 2
            return cls(predictor, predictor.boundaries[0] if single else None, projected)
        wanted = list(classes) if np.iterable(classes) and not isinstance(classes, str) else []
        for boundary in predictor.boundaries:
            pair = [labels[k] for k in boundary.classes]
            if wanted in (pair, pair[::-1]):
                return cls(predictor, boundary, projected)
        raise ValueError(f"classes must be two of {labels}, not {classes!r}.")

    @property
    def shown(self) -> Sequence[int]:
        return self.boundary.classes if self.boundary else range(len(self.predictor.classes))

    @property
    def thresholds(self) -> Vector:
        of_shown = [set(b.classes) <= set(self.shown) for b in self.predictor.boundaries]
        return self.predictor.thresholds[of_shown]

    @property
    def flat(self) -> bool:
        return self.projected or self.predictor.kernel.is_linear

    @property
    def axis_names(self) -> list[str]:
        classes, names = self.predictor.classes, self.predictor.features.names
        if self.projected:
            return [f"Value of the plane of {shortened(classes[k], classes)}" for k in self.shown]
        return [shortened(name, names) for name in names]

    def project(self, X: Matrix) -> Matrix:
        return self._heights_at_rows(X).T if self.projected else X

    def heights(self, points: Matrix) -> Matrix:
        return points.T if self.projected else self._heights_at_rows(points)

    def leads(self, points: Matrix) -> Matrix:
        """For each class shown, a value at each point that is positive where that class wins."""
        if self.boundary is None:
            scores = self.predictor.scores(points)
            runner_up, best = np.sort(scores, axis=0)[-2:]
            # Fading to 0 at each boundary lets the contours run straight between nodes.
            return scores - np.where(scores == best, runner_up, best)
        if not self.projected:
            margins = self.boundary.margins(points, self.predictor.rule)
        elif self.predictor.rule != "nearest":
            margins = points[:, 0] - points[:, 1]
        else:
            margins = self.boundary.nearness(points.T)
        lead = margins - self.thresholds
        return np.array([lead, -lead])

    def _heights_at_rows(self, X: Matrix) -> Matrix:
        assert self.boundary
        return self.boundary.values(X)


def _ellipse(points: Matrix, weights: Vector, eta: float) -> Matrix:
    """The points at a Mahalanobis distance of ``sqrt(eta / (1 - eta))`` from the class's mean."""
    variances, directions = np.linalg.eigh(np.cov(points.T, aweights=weights, bias=True))
    radii = np.sqrt(np.maximum(variances, 0) * eta / (1 - eta))
    angles = np.linspace(0, 2 * np.pi, 181)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return np.average(points, axis=0, weights=weights) + (circle * radii) @ directions.T


def _zero_level(ax: Axes, xs: Vector, ys: Vector, values: Matrix, colour: str, dashes: str) -> None:
    if values.min() < 0 < values.max():
        ax.contour(xs, ys, values, [0], colors=colour, linestyles=[dashes], linewidths=1.2)
