import pytest
from two_classes import SETS, task

from sparsesvr import experiments
from sparsesvr.experiments import _classification


@pytest.fixture
def one_set(monkeypatch):
    monkeypatch.setattr(_classification, "SETS", ["ionosphere"])


@pytest.mark.parametrize("name", SETS)
def test_each_task_has_the_size_and_imbalance_of_table_1(name):
    (y, X), printed = task(name), experiments.printed_classification(1).loc[name]
    assert X.shape == (printed["examples"], printed["variables"])
    assert sum(y == 1) / sum(y == 2) == pytest.approx(printed["imbalance"], abs=0.05)


def test_sets_that_are_not_downloaded_are_left_out(monkeypatch, tmp_path):
    monkeypatch.setenv("SPARSESVR_DATA", str(tmp_path))
    assert list(experiments.classification_tasks()) == ["musk", "ionosphere", "wdbc"]


@pytest.mark.usefixtures("one_set")
def test_the_solvers_agree_on_the_objective_and_the_held_out_accuracy():
    table = experiments.classification_solvers("linear").loc["ionosphere"]
    assert table["objective"].tolist() == pytest.approx([table["objective"]["Clarabel"]] * 3, 1e-5)
    assert table["accuracy"].nunique() == 1


@pytest.mark.usefixtures("one_set")
def test_scores_and_baselines_come_from_the_same_folds():
    scores = experiments.classification_scores(repeats=2).loc["ionosphere"]
    baselines = experiments.classification_baselines().loc["ionosphere"]
    assert baselines["linear"] in (scores["accuracy", "min"], scores["accuracy", "max"])
    assert scores["G-mean", "mean"] < scores["balanced accuracy", "mean"]
    assert baselines["naive Bayes"] == pytest.approx(0.8857, abs=0.01)


def test_options_of_an_unknown_set_name_the_known_ones():
    with pytest.raises(ValueError, match=r"name must be one of .*'wdbc'"):
        experiments.classification_options("wdcb", "linear")
