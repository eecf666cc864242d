import io
import json

import pandas as pd
from numpy.testing import assert_allclose

import sparsesvr as ss

IRIS = ss.datasets.load("iris")


def test_probabilities_are_the_librarys_from_a_fit_and_from_its_file(run):
    IRIS.to_csv("iris.csv", index=False)
    options = {"penalty": "al0", "theta": 30, "metric": "auc", "folds": 2}
    expected = ss.ConeNHSVM.from_formula("species ~ .", IRIS).select(**options)
    flags = [f"--{name}={value}" for name, value in options.items()]
    flags += ["--save=model.json", "--predict=iris.csv", "--probabilities", "--format=json"]
    report = json.loads(run("classify", "iris.csv", "species ~ .", *flags).out)
    assert report["selected"] == expected.selected
    assert_allclose(report["P(virginica)"], expected.predict_proba()["virginica"])

    IRIS[expected.selected].to_csv("new.csv", index=False)
    predict = ["predict", "model.json", "new.csv", "--probabilities"]
    table = pd.read_csv(io.StringIO(run(*predict, "--format=csv").out))
    assert_allclose(table.filter(like="P("), expected.predict_proba())
    assert run(*predict).out.split()[:3] == ["Row", "Predicted", "P(setosa)"]


def test_class_weights_go_in_the_order_of_the_classes(run):
    IRIS.to_csv("iris.csv", index=False)
    flags = ["--eta=0.3", "--class-weight=1,1,50", "--format=json"]
    report = json.loads(run("classify", "iris.csv", "species ~ .", *flags).out)
    assert (report["rule"], report["confusion"]["virginica"]["virginica"]) == ("probable", 50)
    assert report["confusion"]["versicolor"]["virginica"] > 10


def test_a_regression_has_no_probabilities(refusal):
    IRIS.to_csv("iris.csv", index=False)
    ss.SparseOLS.from_formula("sepal_length ~ .", IRIS).fit(1).save("model.json")
    assert "classify command" in refusal("predict", "model.json", "iris.csv", "--probabilities")
