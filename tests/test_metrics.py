import numpy as np
import pandas as pd
import pytest
from scipy.stats import gmean
from sklearn import metrics as theirs

from sparsesvr import metrics

ACTUAL, PREDICTED = list("aaaabbbbbb"), list("aaabaabbbb")


def test_two_classes_give_the_values_worked_by_hand():
    assert metrics.confusion_table(ACTUAL, PREDICTED).values.tolist() == [[3, 1], [2, 4]]
    assert metrics.accuracy(ACTUAL, PREDICTED) == pytest.approx(7 / 10)
    assert metrics.balanced_accuracy(ACTUAL, PREDICTED) == pytest.approx((3 / 4 + 4 / 6) / 2)
    assert metrics.g_mean(ACTUAL, PREDICTED) == pytest.approx(np.sqrt(3 / 4 * 4 / 6))
    assert metrics.f_measure(ACTUAL, PREDICTED, positive="a") == pytest.approx(6 / 9)
    assert metrics.f_measure(ACTUAL, PREDICTED, positive="b") == pytest.approx(8 / 11)


def test_weighted_classes_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    labels, weights = rng.integers(4, size=(2, 200)), rng.random(200)
    assert metrics.balanced_accuracy(*labels, weights=weights) == pytest.approx(
        theirs.balanced_accuracy_score(*labels, sample_weight=weights)
    )
    assert metrics.f_measure(*labels, positive=2, weights=weights) == pytest.approx(
        theirs.f1_score(*labels, average=None, sample_weight=weights)[2]
    )
    assert metrics.g_mean(*labels, weights=weights) == pytest.approx(
        gmean(theirs.recall_score(*labels, average=None, sample_weight=weights))
    )


def test_a_class_that_is_never_predicted_scores_zero():
    assert metrics.f_measure([True, False], [False, False], positive=True) == 0
    assert metrics.g_mean([True, False], [False, False]) == 0


@pytest.mark.parametrize(
    ("actual", "predicted", "message"),
    [
        ([1, 2], [1], "predicted has 1 values"),
        ([1, 2], [1, np.nan], "predicted is missing"),
        ([1, 2], ["1", "2"], "can never agree"),
        ([], [], "no rows"),
        ([3, 4], [3, 4], "positive must be a label that occurs"),
        (pd.Series([1, 2]), pd.Series([1, 2], [1, 2]), "different indexes"),
    ],
)
def test_labels_that_cannot_be_compared_are_refused(actual, predicted, message):
    with pytest.raises(ValueError, match=message):
        metrics.f_measure(actual, predicted, positive=1)


def test_a_table_of_one_column_goes_by_position_and_says_so_if_that_matters():
    actual = pd.Series([1, 0, 0], [2, 1, 0])
    assert metrics.accuracy(actual.to_frame(), actual) == 1
    with pytest.warns(UserWarning, match="taken by position. Give actual as a Series"):
        assert metrics.accuracy(actual.to_frame(), actual.reset_index(drop=True)) == 1


def test_probabilities_in_place_of_labels_are_pointed_out():
    with pytest.warns(UserWarning, match="not probabilities"):
        metrics.accuracy([0, 1, 1], [0.2, 0.7, 0.9])


def test_a_factors_order_holds_beside_a_plain_list():
    actual = pd.Categorical(["lo", "hi", "mid"], ["lo", "mid", "hi"])
    assert list(metrics.confusion_table(actual, ["hi", "hi", "lo"])) == ["lo", "mid", "hi"]
