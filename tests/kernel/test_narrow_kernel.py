"""A radial kernel that reaches from no row to another memorises them, and every model says so."""

import numpy as np
import pytest
from sklearn.datasets import load_wine

import sparsesvr as ss

X, CULTIVAR = load_wine(return_X_y=True)
# On a line of unit steps, a row's neighbours add up to about 2 exp(-gamma), which is 0.1 at 3.
STEPS = np.arange(1000.0)[:, None]
WAVE = np.sin(STEPS[:, 0])


@pytest.mark.parametrize("kind", [ss.ConeNHSVM, ss.NHSVM])
def test_a_classifier_that_memorises_warns_and_the_remedy_works(kind):
    with pytest.warns(UserWarning, match=r"gamma=0.0769 .* narrow .* Or use scale=True\.$"):
        raw = kind(CULTIVAR[::2], X[::2], scale=False).fit(kernel="radial")
    scaled = kind(CULTIVAR[::2], X[::2]).fit(kernel="radial")
    assert np.mean(raw.predict() == CULTIVAR[::2]) > 0.95
    assert np.mean(raw.predict(X[1::2]) == CULTIVAR[1::2]) < 0.5
    assert np.mean(scaled.predict(X[1::2]) == CULTIVAR[1::2]) > 0.95


def test_scaled_columns_leave_only_gamma_to_lower():
    with pytest.warns(UserWarning, match=r"narrow .* Lower gamma\.$"):
        ss.KernelSVR(X[:, 0], X[:, 1:]).fit(gamma=10)


def test_the_warning_begins_where_the_neighbours_add_up_to_a_tenth():
    model = ss.KernelSVR(WAVE, STEPS, scale=False)
    model.fit(gamma=2.9)
    with pytest.warns(UserWarning, match="narrow"):
        model.fit(gamma=3.1)


def test_copies_are_neighbours_whether_repeated_or_counted():
    repeated = ss.KernelSVR(WAVE.repeat(2), STEPS.repeat(2, axis=0), scale=False).fit(gamma=9)
    counted = ss.KernelSVR(WAVE, STEPS, weights=np.full(1000, 2), scale=False).fit(gamma=9)
    assert counted.predict(STEPS) == pytest.approx(repeated.predict(STEPS), abs=1e-3)


def test_a_row_of_weight_zero_is_no_neighbour():
    model = ss.KernelSVR(WAVE, STEPS, weights=np.arange(1000) % 2, scale=False)
    with pytest.warns(UserWarning, match="narrow"):
        model.fit(gamma=1)


@pytest.mark.parametrize("kind", [ss.KernelSVR, ss.ConeNHSVM, ss.NHSVM])
def test_tuning_warns_only_if_its_widest_kernel_is_too_narrow(kind):
    model = kind(X[:60, 0], X[:60, 1:]) if kind is ss.KernelSVR else kind(CULTIVAR[::2], X[::2])
    assert model.select(kernel="radial", gamma=[10, 0.05]).options["gamma"] == 0.05
    with pytest.warns(UserWarning, match="gamma=10 .* narrow"):
        model.cross_validate(kernel="radial", gamma=[20, 10])
