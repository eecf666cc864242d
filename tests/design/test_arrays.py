"""Bare arrays skip pandas where they can, which must make no difference."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import sparsesvr as ss


@pytest.fixture
def arrays():
    X = np.random.default_rng(0).normal(size=(40, 3))
    return X[:, 0] + X[:, 2] ** 3, X


@pytest.mark.parametrize("order", "CF")
def test_arrays_give_what_a_frame_of_them_does(arrays, order):
    y, X = arrays
    frame = pd.DataFrame(X, columns=["x1", "x2", "x3"])
    expected = ss.SparseSVR(y, frame, unpenalized="x2").fit()
    model = ss.SparseSVR(y, np.asarray(X, order=order), unpenalized="x2")
    fit = pickle.loads(pickle.dumps(model.fit()))
    pd.testing.assert_series_equal(fit.params, expected.params)
    pd.testing.assert_series_equal(fit.resid, expected.resid)
    assert fit.selected == expected.selected
    assert_allclose(fit.predict(frame[["x3", "x1", "x2"]]), expected.predict(X))


@pytest.mark.parametrize("order", "CF")
def test_the_model_keeps_its_own_copy(arrays, order):
    y, X = arrays[0], np.asarray(arrays[1], order=order)
    model = ss.SparseSVR(y, X)
    before = model.fit()
    params, resid = before.params, before.resid
    y[:], X[:] = 0, 0
    assert_array_equal(model.fit().params, params)
    assert_array_equal(before.resid, resid)


@pytest.mark.parametrize("part", [0, 1], ids=["y", "X"])
def test_a_missing_value_drops_its_row_and_an_infinite_one_is_refused(arrays, part):
    arrays[part][5] = np.nan
    assert 5 not in ss.SparseSVR(*arrays).fit().resid.index
    arrays[part][5] = np.inf
    with pytest.raises(ValueError, match=r"infinite \(inf\) in row 5"):
        ss.SparseSVR(*arrays)


def test_a_masked_value_is_missing(arrays):
    y, X = arrays
    assert ss.SparseSVR(y, np.ma.masked_equal(X, X[5, 1])).fit().nobs == 39


def test_missing_is_checked_even_if_nothing_is(arrays):
    with pytest.raises(ValueError, match="missing must be"):
        ss.SparseSVR(*arrays, missing="omit")


@pytest.mark.parametrize("repeats", ["y", "X"])
def test_labels_that_repeat_on_one_side_are_not_matched(repeats):
    draw, labels = ss.datasets.simulate("I", n=30, seed=0), [0, 0, *range(2, 30)]
    data = {"y": draw.y, "X": draw.X}
    with pytest.raises(ValueError, match="different indexes"):
        ss.SparseSVR(**data | {repeats: data[repeats].set_axis(labels)})


def test_a_response_may_be_a_column_matrix_but_predictors_no_cube():
    draw = ss.datasets.simulate("I", n=30, seed=0)
    fit = ss.SparseSVR(draw.y.to_numpy()[:, None], draw.X).fit()
    assert_allclose(fit.params, ss.SparseSVR(draw.y, draw.X).fit().params)
    with pytest.raises(ValueError, match="rows and columns, not ndarray of shape"):
        ss.SparseSVR(draw.y, np.ones((30, 2, 2)))
