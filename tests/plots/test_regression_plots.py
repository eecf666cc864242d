import numpy as np
import pandas as pd
import pytest

import sparsesvr as ss
from sparsesvr import plots


@pytest.fixture(scope="module")
def data():
    return ss.datasets.load("concrete").iloc[::8]


@pytest.fixture(scope="module")
def model(data):
    return ss.SparseSVR.from_formula("strength ~ .", data)


def line(ax, name):
    """The one line that has the look of a legend entry."""
    names = [text.get_text() for text in ax.get_legend().get_texts()]
    (handle,) = [
        h for n, h in zip(names, ax.get_legend().legend_handles, strict=True) if n.startswith(name)
    ]

    def look(drawn):
        return drawn.get_color(), drawn.get_marker(), drawn.get_linestyle()

    (found,) = [drawn for drawn in ax.lines if look(drawn) == look(handle)]
    return found.get_xydata()


@pytest.mark.parametrize("options", [{}, {"penalty": "aal0", "c": [0.1, 1]}])
def test_path_names_each_curve_and_marks_the_least_ebic(model, options):
    path = model.fit_path(n_grid=6, **options)
    ax, table, best = plots.path(path), path.table, path.select("ebic")
    rows = table["c"] == best.options["c"] if options else slice(None)
    for name in best.selected:
        expected = np.column_stack([table["cost"], path.scaled_params[name]])[rows]
        np.testing.assert_array_equal(line(ax, name), expected)
    assert line(ax, "Least EBIC")[0, 0] == best.options["cost"]


@pytest.mark.parametrize("options", [{}, {"penalty": "aal0", "c": [0.1, 1]}])
def test_cross_validation_marks_both_rules_on_one_curve(model, options):
    cv = model.cross_validate(3, n_grid=6, **options)
    ax = plots.cross_validation(cv)
    curve = line(ax, "Error")
    assert len(curve) == 6
    assert curve[:, 1].min() == cv.table["error"].min()
    for rule in ("min", "1se"):
        (mark,) = line(ax, rule)
        assert mark[0] == cv.select(rule).options["cost"]
        assert mark.tolist() in curve.tolist()


def test_one_gross_response_does_not_flatten_the_held_out_error():
    X = np.random.default_rng(0).normal(size=(60, 3))
    cv = ss.SparseSVR(np.append(9999, X[1:] @ [2, 1, 0.5]), X[:, :2]).cross_validate(n_grid=6)
    ax = plots.cross_validation(cv)
    (low, high), errors = ax.get_ylim(), cv.table["error"]
    assert ax.get_legend().get_texts()[0].get_text().endswith("cut off")
    assert low < errors.min() < errors.max() < high < low + 2 * np.ptp(errors)


def test_least_squares_is_drawn_against_lam_and_without_a_tube(data):
    model = ss.SparseOLS.from_formula("strength ~ .", data)
    assert plots.path(model.fit_path(n_grid=4)).get_xlabel() == "lam"
    assert plots.cross_validation(model.cross_validate(3, n_grid=4)).get_xlabel() == "lam"
    assert not plots.residuals(model.fit()).patches


def test_history_runs_from_the_plain_svr_to_the_fit(model):
    fit = model.fit(0.5)
    trace = line(plots.history(fit), "cement")[:, 1]
    assert trace[0] == pytest.approx(model.fit(0.5, penalty="none").scaled_params["cement"], 1e-4)
    assert trace[-1] == pytest.approx(fit.scaled_params["cement"], 1e-4)


def test_the_tube_parts_the_support_vectors_from_the_rest(data):
    weights = np.arange(len(data)) % 10 > 0
    repeated = data.set_axis([0] * len(data))
    fit = ss.SparseSVR.from_formula("strength ~ .", repeated, weights=weights).fit(epsilon=0.4)
    ax, half_width = plots.residuals(fit), 0.4 * data["strength"][weights].std()
    outside, inside = (np.abs(line(ax, name)[:, 1]) for name in ("Support", "Other"))
    assert len(outside) + len(inside) == weights.sum()
    assert inside.max() < half_width < outside.min() * 1.001
    band = ax.patches[0].get_window_extent().transformed(ax.transData.inverted())
    assert [band.y0, band.y1] == pytest.approx([-half_width, half_width])


def test_an_empty_model_is_drawn(model):
    with pytest.warns(ss.EmptyModelWarning):
        fit = model.fit(1e-6)
    for plot in (plots.history, plots.residuals):
        plot(fit).figure.canvas.draw()
        assert plot(fit).has_data()


def test_stability_shows_the_most_frequent_first_and_says_how_many_there_are():
    ax = plots.stability(pd.Series({"a": 0.2, "b": 0.9, "c": 0.0, "d": 0.5}), top=3)
    assert [label.get_text() for label in ax.get_yticklabels()] == ["b", "d", "a"]
    assert [bar.get_width() for bar in ax.patches] == [0.9, 0.5, 0.2]
    assert ax.yaxis_inverted()
    assert ax.get_ylabel() == "Top 3 of 4 variables"


def test_stability_refuses_coefficients(model):
    with pytest.raises(ValueError, match="shares from 0 to 1"):
        plots.stability(model.fit().params)


def test_long_names_that_differ_only_in_the_middle_are_told_apart(data):
    long = {name: f"Kilograms in a cubic metre of {name} as weighed at the plant" for name in data}
    model = ss.SparseSVR(data["strength"], data[["cement", "slag", "water"]].rename(columns=long))
    ticks = plots.inclusion(model.average()).get_yticklabels()
    for texts in ticks, plots.path(model.fit_path(n_grid=5)).get_legend().get_texts()[:3]:
        labels = [text.get_text() for text in texts]
        assert max(map(len, labels)) <= 40
        assert all(name in " ".join(labels) for name in ("cement", "slag", "water"))


@pytest.mark.parametrize("tail", ["", ":dose", ":dose_in_milligrams"])
def test_long_names_that_differ_in_two_places_are_told_apart(tail):
    cells = [(arm, kind) for arm in ("low", "high", "placebo") for kind in ("ductal", "lobular")]
    names = [f"treatment_arm_at_randomisation{a}:histological_subtype{k}{tail}" for a, k in cells]
    ticks = plots.stability(pd.Series(0.5, names)).get_yticklabels()
    for (arm, kind), tick in zip(cells, ticks, strict=True):
        assert arm in tick.get_text()
        assert kind in tick.get_text()
        assert len(tick.get_text()) <= 45


@pytest.mark.parametrize(
    ("scale", "label"), [(True, "Standardised coefficient"), (False, "Coefficient")]
)
def test_the_axis_says_whether_the_coefficients_are_standardised(scale, label, data):
    model = ss.SparseSVR.from_formula("strength ~ cement + age", data, scale=scale)
    assert plots.history(model.fit()).get_ylabel() == label
    assert plots.path(model.fit_path(n_grid=5)).get_ylabel() == label
