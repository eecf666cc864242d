import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex
from numpy.testing import assert_allclose
from sklearn.calibration import calibration_curve
from sklearn.metrics import roc_auc_score, roc_curve

import sparsesvr as ss
from sparsesvr import plots

WDBC = ss.datasets.load("wdbc")
TEST = WDBC[1::2]
MALIGNANT = TEST["diagnosis"] == "malignant"


@pytest.fixture(scope="module")
def fit():
    return ss.ConeNHSVM.from_formula("diagnosis ~ worst_texture", WDBC[::2]).fit()


def test_the_roc_curve_is_scikit_learns_with_a_dot_at_the_predictions(fit):
    ax, chances = plots.roc(fit, TEST), fit.predict_proba(TEST)["malignant"]
    _, curve, dot = ax.lines
    assert_allclose(curve.get_data(), roc_curve(MALIGNANT, chances, drop_intermediate=False)[:2])
    assert_allclose(
        dot.get_xydata()[0], fit.predict(TEST).eq("malignant").groupby(MALIGNANT).mean()
    )
    assert f"AUC {roc_auc_score(MALIGNANT, chances):.3f}" in ax.get_legend().texts[0].get_text()


def test_the_calibration_curve_is_scikit_learns(fit):
    chances = fit.predict_proba(TEST)["malignant"]
    expected = calibration_curve(MALIGNANT, chances, n_bins=6, strategy="quantile")[::-1]
    ax = plots.calibration(fit, TEST[["worst_texture"]], TEST["diagnosis"][::-1], bins=6)
    assert_allclose(ax.lines[1].get_data(), expected)


@pytest.mark.parametrize("plot", [plots.roc, plots.calibration])
def test_each_of_three_classes_has_a_curve_and_incomplete_rows_are_left_out(plot):
    y, X = np.arange(60) % 3, np.random.default_rng(0).normal(size=(60, 2))
    fit = ss.NHSVM(y, X := X + y[:, None]).fit()
    assert "training rows" in plot(fit).get_xlabel()
    X[0, 0] = np.nan
    assert len(plot(fit, X, y).get_legend().texts) == 3


@pytest.mark.parametrize("response", ["factor(k)", "I(z > median(z))"])
def test_a_computed_response_is_made_as_it_was_in_training(response):
    x, noise = np.random.default_rng(0).normal(size=(2, 201))
    data = pd.DataFrame({"x": x, "z": x + noise})
    data["k"] = 1 * (data["z"] > data["z"][:101].median())
    fit = ss.NHSVM.from_formula(f"{response} ~ x", data[:101]).fit()
    new = data[101:].query("z > -1")
    expected = roc_curve(new["k"], fit.predict_proba(new).iloc[:, 1], drop_intermediate=False)
    assert_allclose(plots.roc(fit, new).lines[1].get_data(), expected[:2])
    with pytest.raises(ValueError, match=r"no column '[kz]'"):
        plots.roc(fit, new[["x"]])


def test_the_classes_of_the_training_rows_are_matched_by_label(fit):
    backwards = plots.roc(fit, actual=WDBC["diagnosis"][::2][::-1])
    assert_allclose(backwards.lines[1].get_data(), plots.roc(fit).lines[1].get_data())


def test_rows_without_their_classes_are_refused(fit):
    with pytest.raises(ValueError, match="no column 'diagnosis'"):
        plots.roc(fit, TEST[["worst_texture"]])
    with pytest.raises(ValueError, match="but the classes are"):
        plots.roc(fit, TEST, MALIGNANT)
    with pytest.raises(ValueError, match="at least two"):
        plots.roc(fit, TEST[MALIGNANT])


def test_calibration_counts_a_weight_as_so_many_rows():
    weights = np.where(WDBC["worst_texture"] < 22, 5, 1)
    fit = ss.ConeNHSVM.from_formula("diagnosis ~ worst_texture", WDBC, weights=weights).fit()
    copied = WDBC.loc[WDBC.index.repeat(weights)]
    curves = [plots.calibration(fit, new, bins=4).lines[1].get_data() for new in (None, copied)]
    assert_allclose(*curves)


def test_twelve_classes_all_look_different():
    y, rng = np.arange(120) % 12, np.random.default_rng(0)
    X = 8 * np.column_stack([np.cos(y * np.pi / 6), np.sin(y * np.pi / 6)])
    fit = ss.NHSVM(y, X + rng.normal(size=(120, 2))).fit()
    for plot in (plots.roc, plots.calibration, plots.planes):
        looks = {(to_hex(k.get_color()), k.get_marker(), k.get_ls()) for k in plot(fit).lines}
        assert len(looks) >= 12 + (plot is not plots.planes) + 10 * (plot is plots.roc)


def test_a_predictor_named_y_is_not_taken_for_the_classes():
    x, noise, coin = np.random.default_rng(0).normal(size=(3, 60))
    X = pd.DataFrame({"x": x, "y": 1 * (coin > 0)})
    with pytest.raises(ValueError, match="'y' is a predictor"):
        plots.roc(ss.NHSVM(1 * (x + noise > 0), X).fit(), X)
