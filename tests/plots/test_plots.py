"""What every plot promises."""

import io

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.text import Text

import sparsesvr as ss
from sparsesvr import plots

# Each would vanish from a legend, or break or change under mathtext.
NAMES = ["_hidden", r"$\nonsense$", "US$ to A$", r"a\$b"]
LABELS = ["_$a^$", r"$\b$"]


@pytest.fixture(scope="module")
def subjects():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(60, 4)), columns=NAMES)
    y = (X @ [4, 3, -2, 2] + rng.normal(size=60)).rename("$y_$")
    model, classifier = ss.SparseSVR(y, X), ss.ConeNHSVM(np.where(y > 0, *LABELS), X)
    return {
        "path": model.fit_path(n_grid=5),
        "cross_validation": model.cross_validate(3, n_grid=4),
        "history": model.fit(),
        "residuals": model.fit(),
        "outlier_map": model.fit(),
        "qq": model.average(),
        "stability": model.stability(3, cost=1),
        "inclusion": model.average(),
        "convergence": classifier.fit(),
        "planes": classifier.fit(),
        "roc": classifier.fit(),
        "calibration": classifier.fit(),
    }


@pytest.mark.parametrize("name", plots.__all__)
def test_a_plot_labels_and_returns_the_axes_given_and_opens_no_figure(subjects, name):
    figure, (other, ax) = pyplot.subplots(1, 2)
    assert getattr(plots, name)(subjects[name], ax=ax) is ax
    assert ax.has_data()
    assert ax.get_xlabel()
    assert ax.get_ylabel()
    assert not other.has_data()
    assert pyplot.get_fignums() == [figure.number]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("path", NAMES),
        ("history", NAMES),
        ("stability", NAMES),
        ("inclusion", NAMES),
        ("residuals", ["Fitted $y_$"]),
        ("planes", [f"{start}lane of {c}" for c in LABELS for start in ("P", "Value of the p")]),
    ],
)
def test_names_are_drawn_as_they_are_spelt(subjects, name, expected):
    figure, svg = getattr(plots, name)(subjects[name]).figure, io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        figure.savefig(svg, format="svg")
    assert [text for text in expected if f">{text}</text>" not in svg.getvalue()] == []


@pytest.mark.parametrize("name", plots.__all__)
def test_the_wrong_object_is_refused_before_a_figure_opens(name):
    with pytest.raises(ValueError, match="returns, not list"):
        getattr(plots, name)([1, 2])
    assert pyplot.get_fignums() == []


def test_an_array_of_axes_is_refused(subjects):
    with pytest.raises(ValueError, match="ax must be one matplotlib Axes"):
        plots.path(subjects["path"], pyplot.subplots(1, 2)[1])


def test_thousands_of_variables_leave_few_names_and_the_true_ones_come_first():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(60, 2500))
    fit = ss.SparseSVR(X[:, [7, 2000]] @ [5, -4] + rng.normal(size=60), X).fit(20)
    ax = plots.history(fit)
    assert [text.get_text() for text in ax.get_legend().get_texts()[:2]] == ["x8", "x2001"]
    assert len(ax.lines) <= 11
    assert len(ax.findobj(Text)) < 150
