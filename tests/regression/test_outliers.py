"""The table of odd rows."""

import numpy as np
import pandas as pd
import pytest
from known_effects import with_t
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.covariance import MinCovDet

import sparsesvr as ss


def test_residuals_are_in_the_mad_of_the_repeated_rows_and_large_beyond_two_and_a_half():
    y, X = with_t(0)
    counts = np.arange(100) % 4 * np.where(np.abs(y - X[:, 0]) < 0.7, 2, 1)
    fit = ss.SparseOLS(y, X, weights=counts).fit(penalty="none")
    table, mad = (
        fit.outliers(),
        stats.median_abs_deviation(fit.resid.repeat(counts), scale="normal"),
    )
    expected = fit.resid[counts > 0] / mad
    pd.testing.assert_series_equal(table["residual"], expected, check_names=False)
    large = table["kind"].isin(["vertical outlier", "bad leverage"])
    assert large.any()
    assert large.tolist() == (expected.abs() > 2.5).tolist()


def test_the_column_that_breaks_ranks_is_blamed():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 1)) + rng.normal(0, 0.2, (200, 4))
    X[0] = 0.5, 0.5, -1.5, 0.5
    table = ss.SparseOLS(X.sum(axis=1) + rng.normal(size=200), X).fit(penalty="none").outliers()
    assert table["column"][0] == "x3"


@pytest.mark.filterwarnings("ignore::sparsesvr.LeverageWarning")
@pytest.mark.parametrize("seed", range(8))
def test_weights_give_the_distances_of_repeated_rows(seed):
    rng = np.random.default_rng(seed)
    X, counts = rng.standard_t(2, size=(60, 3)), rng.integers(1, 9, 60)
    y = X.sum(axis=1) + rng.normal(size=60)
    weighted = ss.SparseSVR(y, X, weights=counts).fit().outliers()
    repeated = ss.SparseSVR(y.repeat(counts), X.repeat(counts, axis=0)).fit().outliers()
    assert_allclose(weighted["distance"].repeat(counts), repeated["distance"])


@pytest.mark.parametrize(
    ("family", "options"), [(ss.SparseSVR, {"epsilon": 0}), (ss.SparseOLS, {})]
)
def test_one_step_of_a_rounded_response_is_no_outlier_but_a_few_are(family, options):
    group = np.arange(200) % 2
    y = 10.0 * group + np.repeat([-1, 0, 1], [34, 130, 36])
    y[100] += 4
    table = family(y, group).fit(**options).outliers()
    assert table.query("kind != 'regular'").index.tolist() == [100]


def test_a_row_that_is_odd_only_in_combination_is_a_leverage_point():
    rng = np.random.default_rng(0)
    X = rng.multivariate_normal([0, 0], [[1, 0.97], [0.97, 1]], 200)
    X[0] = 1.5, -1.5
    y = X @ [3, 3] + rng.normal(size=200) / 10
    y[1] += 5
    table = ss.SparseSVR(y, X).select().outliers()
    assert table["kind"][:2].tolist() == ["good leverage", "vertical outlier"]
    assert table["distance"].idxmax() == 0
    assert (table["kind"] == "regular").mean() > 0.93


def test_a_lone_row_that_is_one_step_out_is_an_outlier():
    group = np.arange(200) % 2
    y = 10.0 * group + (np.arange(200) == 100)
    assert ss.SparseOLS(y, group).fit().outliers().query("kind != 'regular'").index.tolist() == [
        100
    ]


def test_with_factors_alone_no_row_is_far():
    y, X = with_t(0)
    data = {"y": y, "sign": np.where(X[:, 0] > 0, "up", "down")}
    fit = ss.SparseSVR.from_formula("y ~ sign", data).fit(leverage="resist")
    assert (fit.set_aside.size, fit.outliers()["distance"].max()) == (0, 0)


def test_a_calibrations_set_levels_are_not_taken_for_rounding():
    y = np.repeat([0.0, 10, 20, 30, 40], 20)
    x = y + np.random.default_rng(0).normal(0, 0.1, 100)
    x[::5] += np.resize([6, -6], 20)
    assert ss.SparseSVR(y, x).fit(10, epsilon=0.01).outliers()["residual"][::5].abs().min() > 10


def test_the_curve_between_a_variable_and_its_root_makes_no_row_far():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(
        {"x": rng.uniform(size=300), "z": rng.normal(size=300), "g": list("abc") * 100}
    )
    data["y"] = data["x"] ** 0.5 * (1 + (data["g"] == "a")) + data["z"] + rng.normal(0, 0.1, 300)
    table = ss.SparseSVR.from_formula("y ~ sqrt(x) * g + z", data).fit().outliers()
    assert (table["distance"] > 1).mean() < 0.05


def test_a_faint_slope_does_not_put_ordinary_ratings_far_out():
    x, noise = np.random.default_rng(0).normal(size=(2, 400))
    y = np.round(3 + 0.1 * x + 0.3 * noise)
    fit = ss.SparseSVR(y, x).fit(penalty="none")
    assert 0 < fit.params.iloc[1] < 0.1
    spread = np.mean(y != 3) / 0.67449
    np.testing.assert_allclose(fit.outliers()["residual"], fit.resid / spread, rtol=1e-5)


@pytest.mark.parametrize("seed", range(3))
def test_rows_odd_in_combination_are_as_far_as_scikit_learns_mcd_puts_them(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(1000, 1)) + rng.normal(0, 0.3, (1000, 3))
    X[:100, :2] += [1.5, -1.5]
    table = ss.SparseSVR(X.sum(axis=1) + rng.normal(size=1000), X).fit(penalty="none").outliers()
    squares = MinCovDet(support_fraction=0.75, random_state=0).fit(X).mahalanobis(X)
    # The two correct for trimming in different ways, so put scikit-learn's median at chi-squared's.
    squares *= stats.chi2.median(3) / np.median(squares) / stats.chi2.isf(0.01, 3)
    assert_allclose(table["distance"][:100], np.sqrt(squares[:100]), rtol=0.1)


def test_counts_make_up_the_rows_that_a_joint_distance_needs():
    x, z, noise = np.random.default_rng(0).normal(size=(3, 15))
    X = np.column_stack([x, x + 0.3 * z])
    X[0], y = (1, -1), x + noise
    counted = ss.SparseSVR(y, X, weights=np.full(15, 3)).fit(penalty="none").outliers()
    copied = ss.SparseSVR(y.repeat(3), X.repeat(3, 0)).fit(penalty="none").outliers()
    assert counted["distance"][0] > 1
    np.testing.assert_allclose(counted["distance"], copied["distance"][::3])
