"""Files that were saved once, and never again. The numbers are those of the fits that made them."""

from pathlib import Path

import pytest
from numpy.testing import assert_allclose

import sparsesvr as ss

FROZEN = Path(__file__).parents[1] / "saved"
FLOWERS = {
    "sepal_width": [3.2, 2.8],
    "petal_length": [4.8, 5.1],
    "petal_width": [1.8, 1.5],
    "bed": ["east", "east"],
}
TUMOURS = {
    "worst_radius": [15.11, 15.93],
    "worst_texture": [19.26, 30.25],
    "worst_concave_points": [0.1288, 0.1112],
}


@pytest.mark.parametrize(
    ("name", "new", "labels", "decisions", "probabilities"),
    [
        pytest.param(
            "planes-1",
            FLOWERS,
            ["virginica", "virginica"],
            [[-1.3603258, -1.0843356, -0.0761437], [-1.7654996, -1.3341758, -1.5210819]],
            [[0.011352, 0.7697937, 0.2188543], [0.0122195, 0.223092, 0.7646885]],
            id="three classes, a factor and class weights",
        ),
        pytest.param(
            "planes-kernel-1",
            FLOWERS,
            ["virginica", "versicolor"],
            [[-0.8019951, -0.7811254, -0.1653622], [-0.9205201, -0.7134392, 0.0675472]],
            [[0.0146697, 0.2419561, 0.7433743], [0.0132097, 0.5868536, 0.3999366]],
            id="a kernel and the nearest rule",
        ),
        pytest.param(
            "planes-al0-1",
            TUMOURS,
            ["benign", "malignant"],
            [0.623001, -0.5086831],
            [[0.919196, 0.080804], [0.6412161, 0.3587839]],
            id="3 variables of 30 and a threshold",
        ),
    ],
)
def test_a_frozen_classifier_predicts_as_it_did(name, new, labels, decisions, probabilities):
    model = ss.load(FROZEN / f"{name}.json")
    assert model.predict(new).tolist() == labels
    assert_allclose(model.decision_function(new), decisions, atol=1e-7)
    assert_allclose(model.predict_proba(new), probabilities, atol=1e-7)
