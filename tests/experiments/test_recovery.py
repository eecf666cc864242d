import warnings

import numpy as np
import pandas as pd
import pytest

import sparsesvr as ss
from sparsesvr import experiments
from sparsesvr.experiments import _recovery

MODEL_II = [{"model": "II"}]


def first_five(y, X):
    return np.arange(X.shape[1]) < 5


def test_scores_are_those_counted_by_hand():
    # Of x1 to x5, Model II has x2 and x5; it has 5 true variables and 19 others.
    row = experiments.recovery(MODEL_II, {"five": first_five}, 2).loc[("II", "five")]
    measures = ["true_positives", "true_negatives", "f1", "n_selected", "f1_se", "warned"]
    assert row[measures].tolist() == pytest.approx([2 / 5, 16 / 19, 2 / 5, 5, 0, 0])


@pytest.mark.parametrize(
    "method",
    [
        lambda y, X: ss.SparseSVR(y, X.iloc[:, ::-1]).select(),
        lambda y, X: ss.SparseSVR(y, X.to_numpy()).select(),
        lambda y, X: ss.SparseSVR(y, X).average(),
        lambda y, X: pd.Series([1, 1] + [0] * 18, X.columns).sort_values(),
        lambda y, X: [1, 1] + [np.nan] * 18,
    ],
    ids=["reordered", "array", "average", "sorted slopes", "NaN for dropped"],
)
def test_the_true_variables_score_1_however_they_are_given(method):
    assert experiments.recovery([{"model": "I"}], {"m": method}, 2)["f1"].item() == 1


def test_the_standard_error_is_that_of_the_mean_over_draws():
    sizes = iter([1, 2, 6])
    table = experiments.recovery(MODEL_II, {"m": lambda y, X: np.arange(24) < next(sizes)}, 3)
    assert table.iloc[0][["n_selected", "n_selected_se"]].tolist() == pytest.approx(
        [3, np.sqrt(7 / 3)]
    )


def test_methods_share_draws_and_a_longer_run_begins_with_a_shorter_one():
    def responses(replications):
        seen = []
        record = dict.fromkeys("ab", lambda y, X: seen.append(y[0]) or first_five(y, X))
        experiments.recovery(MODEL_II, record, replications)
        return seen

    longer = responses(3)
    assert longer[::2] == longer[1::2]
    assert len(set(longer)) == 3
    assert responses(2) == longer[:4]


def test_warnings_are_counted_but_an_empty_model_is_not_one():
    methods = {
        "empty": lambda y, X: ss.SparseSVR(y, X).fit(cost=1e-4),
        "noisy": lambda y, X: warnings.warn("slow", stacklevel=1) or first_five(y, X),
    }
    table = experiments.recovery(MODEL_II, methods, 2)
    assert table["warned"].tolist() == [0, 2]
    assert table["n_selected"].tolist() == [0, 5]


def test_workers_do_not_change_the_result():
    methods = {"al0": lambda y, X: ss.SparseSVR(y, X).fit(cost=5)}
    alone, shared = (experiments.recovery(MODEL_II, methods, 3, n_jobs=n) for n in (1, 2))
    pd.testing.assert_frame_equal(alone, shared)


@pytest.mark.parametrize(
    ("designs", "method", "replications", "message"),
    [
        (MODEL_II, first_five, 1, "replications"),
        ([], first_five, 2, "one design"),
        ([{"model": "I"}, {"model": "I", "p": 30}], first_five, 2, "same keys"),
        (MODEL_II, lambda y, X: np.ones(25), 2, "24 slopes"),
    ],
)
def test_bad_input_is_refused(designs, method, replications, message):
    with pytest.raises(ValueError, match=message):
        experiments.recovery(designs, {"method": method}, replications)


def test_the_simulation_has_a_row_for_each_printed_one_and_for_p_of_2500(monkeypatch):
    def unfitted(designs, methods, *arguments, **options):
        return experiments.recovery(designs, dict.fromkeys(methods, first_five), 2)

    monkeypatch.setattr(_recovery, "recovery", unfitted)
    rows = experiments.simulation_table().index
    assert experiments.printed_simulation().index.isin(rows).all()
    assert rows.unique("p").max() == 2500


def test_every_method_finds_the_two_variables_of_model_one(monkeypatch):
    monkeypatch.setattr(_recovery, "_SIZES", [("I", 20)])
    table = experiments.simulation_table(2).query("rho == 0")
    assert table["true_positives"].tolist() == [1, 1, 1, 1]
    assert table["true_negatives"].min() > 0.8


def test_a_designs_own_seed_does_not_split_its_draws():
    with pytest.warns(UserWarning, match="seed is ignored"):
        table = experiments.recovery([{"model": "II", "seed": 1}], {"five": first_five}, 3)
    assert table.index.tolist() == [("II", "five")]
