"""Least squares says when gross responses decide its selection, and is quiet when they do not."""

import numpy as np
import pandas as pd
import pytest
from choosing import WAYS_TO_CHOOSE

import sparsesvr as ss

SWAMPED = "least squares can miss clear effects"
pytestmark = pytest.mark.filterwarnings("ignore::sparsesvr.EmptyModelWarning")


def draw(n=120, seed=0):
    """The columns, the signal, in which x1 and x2 matter, and the random numbers to go on with."""
    X = (rng := np.random.default_rng(seed)).normal(size=(n, 5))
    return X, X[:, 0] - X[:, 1], rng


def coded(codes):
    X, signal, rng = draw()
    y = signal + rng.normal(size=len(X))
    y[3 : 3 + len(codes)] = codes
    return y, X


@pytest.mark.parametrize(
    "choose", [*WAYS_TO_CHOOSE, lambda m: m.cross_validate(3, n_grid=4).select()]
)
def test_every_way_to_choose_names_a_code(choose):
    with pytest.warns(UserWarning, match=rf"response is 999 in row 3\. .*{SWAMPED}"):
        choose(ss.SparseOLS(*coded([999])))


@pytest.mark.parametrize("count", [1, 6, 12, 24])
def test_either_remedy_restores_the_effects_that_codes_hid(count):
    y, X = coded([999] * count)
    with pytest.warns(UserWarning, match=SWAMPED):
        assert ss.SparseOLS(y, X).select().selected != ["x1", "x2"]
    assert ss.SparseOLS(y[y != 999], X[y != 999]).select().selected == ["x1", "x2"]
    if count < 18:  # SparseSVR has a warning of its own for so many codes.
        assert ss.SparseSVR(y, X).select().selected == ["x1", "x2"]


@pytest.mark.parametrize("unit", [1, 1e-170, 1e170])
def test_the_farthest_is_named_by_its_label_in_any_units(unit):
    y, X = coded([300, -900, 500])
    labels = [f"case{i}" for i in range(len(y))]
    with pytest.warns(UserWarning, match=r"is -9\S+ in row case4 and far out in 2 more\."):
        ss.SparseOLS(pd.Series(unit * y, labels), pd.DataFrame(X, labels)).average()


def test_a_code_among_counts_that_are_mostly_zero_is_the_only_one_named():
    X, signal, rng = draw()
    y = np.append(999, rng.poisson(np.exp(signal / 2 - 1))[1:])
    assert np.mean(y == 0) > 0.5
    with pytest.warns(UserWarning, match=r"response is 999 in row 0\. "):
        ss.SparseOLS(y, X).select()


@pytest.mark.filterwarnings("ignore:The residuals are larger than usual")
def test_a_code_is_named_though_a_noise_column_is_chosen_to_explain_it():
    X, signal, rng = draw(20)
    y = signal + rng.normal(size=len(X))
    y[0], X[0, 4] = 999, 4
    with pytest.warns(UserWarning, match=SWAMPED):
        fit = ss.SparseOLS(y, X).select()
    assert "x5" in fit.selected
    assert fit.resid[0] ** 2 < 0.5 * len(y) * y.var()


def test_a_code_in_a_row_of_no_weight_does_no_harm():
    y, X = coded([999])
    assert ss.SparseOLS(y, X, weights=y != 999).select().selected == ["x1", "x2"]


def test_far_responses_that_the_fit_explains_are_not_gross():
    X, signal, rng = draw()
    X[:, 2] = np.arange(len(X)) % 20 == 0
    y = signal + 999 * X[:, 2] + rng.normal(size=len(X))
    assert ss.SparseOLS(y, X).select().selected == ["x1", "x2", "x3"]


@pytest.mark.filterwarnings("ignore:The residuals are larger than usual")
@pytest.mark.parametrize(
    "respond",
    [
        lambda signal, rng: signal + rng.standard_t(5, len(signal)),
        lambda signal, rng: (signal + rng.normal(size=len(signal))).clip(0),
        lambda signal, rng: rng.poisson(np.exp(signal / 2 - 2)),
        lambda signal, rng: 1.0 * (signal + rng.logistic(size=len(signal)) > 4),
    ],
    ids=["t5", "half zeros", "rare counts", "rare events"],
)
def test_responses_that_suit_least_squares_draw_no_warning(respond):
    for seed in range(3):
        X, signal, rng = draw(600, seed)
        assert {"x1", "x2"} <= set(ss.SparseOLS(respond(signal, rng), X).select().selected)
