"""Over time or a map, tuning tries kernels narrow enough to follow a surface with many turns."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import sparsesvr as ss


def hills(places):
    return np.sin(12 * np.pi * places).prod(axis=1)


def test_select_follows_a_series_of_many_cycles():
    time = np.linspace(0, 15, 200)
    cycles = np.sin(2 * np.pi * time)
    fit = ss.KernelSVR(cycles + np.random.default_rng(0).normal(0, 0.3, 200), time).select()
    assert np.mean((fit.fittedvalues - cycles) ** 2) < 0.1 * cycles.var()


def test_no_default_kernel_is_too_narrow_to_reach_between_a_few_doses():
    dose = np.repeat(np.arange(8.0), 20)
    model = ss.KernelSVR(2 * dose + np.random.default_rng(0).normal(size=160), dose)
    narrowest = model.fit(gamma=model.cross_validate(cost=1).table["gamma"].max())
    between = np.arange(7) + 0.5
    assert_allclose(narrowest.predict(between[:, None]), 2 * between, atol=1.5)


def test_select_follows_a_map_of_many_hills():
    rng = np.random.default_rng(0)
    places, new = rng.uniform(size=(2, 700, 2))
    fit = ss.KernelSVR(hills(places) + rng.normal(0, 0.1, 700), places).select(cost=4)
    assert np.mean((fit.predict(new) - hills(new)) ** 2) < 0.5 * hills(new).var()


@pytest.mark.parametrize("unit", [1 / 64, 16])
def test_the_narrow_kernels_are_tried_only_in_the_units_of_unscaled_columns(unit):
    X = np.random.default_rng(0).normal(size=(400, 2))
    cv = ss.KernelSVR(X[:, 0], unit * X, scale=False).cross_validate(2, cost=1)
    usual = np.array([1 / 8, 1 / 2, 2, 8]) / 2
    assert set(cv.table["gamma"]) == {*usual, *usual / unit**2, 32 / 2 / unit**2}


@pytest.mark.parametrize(
    ("kind", "settings"), [(ss.ConeNHSVM, {"theta": 0.1}), (ss.NHSVM, {"c1": 0.1, "c2": 10})]
)
def test_a_classifier_follows_the_seasons_of_many_years(kind, settings):
    time, new = np.random.default_rng(0).uniform(0, 12, size=(2, 240))
    fit = kind(time % 1 < 0.5, time).select(kernel="radial", **settings)
    assert np.mean(fit.predict(new[:, None]) == (new % 1 < 0.5)) > 0.8


@pytest.mark.parametrize(
    ("distinct", "columns", "multiple"), [(320, 2, 8), (330, 2, 32), (330, 3, 8), (330, 200, 8)]
)
def test_the_narrowest_kernel_covers_five_distinct_rows(distinct, columns, multiple):
    # Between normal rows in two columns, the mean of the kernel at 32 times the default is 1 / 65.
    rng = np.random.default_rng(0)
    X = rng.normal(size=(distinct, columns)).repeat(2, axis=0)
    cv = ss.KernelSVR(X[:, 0] + rng.normal(size=len(X)), X).cross_validate(2, cost=1)
    assert cv.table["gamma"].max() * columns == pytest.approx(multiple)
