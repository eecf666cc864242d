import shutil
import subprocess

import numpy as np
import pytest
from needs import require

import sparsesvr as ss
from sparsesvr import experiments

SETS = ["concrete", "wine_red", "wine_white", "power_plant"]


@pytest.mark.parametrize("name", SETS)
def test_every_printed_row_has_unit_length_and_one_entry_for_each_predictor(name):
    printed = experiments.printed_coefficients(name)
    assert len(printed) == ss.datasets.load(name).shape[1] - 1
    np.testing.assert_allclose(np.linalg.norm(printed, axis=0), 1, atol=2e-5)


def test_the_printed_simulation_keeps_each_figure_with_its_cell():
    printed = experiments.printed_simulation().sort_index()
    assert printed.loc[("II", 24, 0.8, "SVR-AAL0")].tolist() == [0.9956, 0.5343]
    assert printed.loc[("III", 1000, 0, "OLS-AL0")].tolist() == [0.8029, 0.8650]


@pytest.mark.parametrize("name", ["concrete", "wine_red"])
def test_the_radial_recipe_gives_the_printed_row_but_for_e1071s_tolerance(name):
    require(shutil.which("Rscript"), "R")
    code = (
        "d <- read.csv(file('stdin')); X <- as.matrix(d[-ncol(d)]); for (tol in c(1e-3, 1e-8)) {"
        "m <- e1071::svm(X, d[[ncol(d)]], tolerance = tol); g <- crossprod(m$coefs, X[m$index, ]);"
        "cat(g / sqrt(sum(g^2)), '') }"
    )
    table = ss.datasets.load(name).to_csv(index=False)
    output = subprocess.check_output(["Rscript", "-e", code], input=table, text=True)
    default, tight = np.array(output.split(), dtype=float).reshape(2, -1)
    printed = experiments.printed_coefficients(name)["SVR"]
    np.testing.assert_allclose(default, printed, atol=1e-5, rtol=0)
    np.testing.assert_allclose(experiments.radial_recipe(name), tight, atol=1e-5, rtol=0)


def test_the_plain_column_is_e1071s_linear_fit():
    # svm(strength ~ ., kernel = "linear", tolerance = 1e-8), in the data's units.
    in_r = [0.141119, 0.125597, 0.110525, -0.096947, 0.233945, 0.030814, 0.041803, 0.149944]
    sd = ss.datasets.load("concrete").std()
    expected = in_r * sd.iloc[:-1] / sd.iloc[-1]
    np.testing.assert_allclose(
        experiments.coefficient_table("concrete")["SVR"], expected, atol=1e-4
    )


def test_held_out_error_is_what_cross_validation_gives_on_the_same_folds():
    model = ss.SparseSVR.from_formula("strength ~ .", ss.datasets.load("concrete"))
    cv = model.cross_validate(3, seed=1, cost=[1], response_scale=None).table.iloc[0]
    row = experiments.held_out_table("concrete", 3, seed=1).loc["SVR-AL0"]
    assert [row["mae"], row["mae_se"]] == pytest.approx([cv["error"], cv["se"]])


@pytest.mark.parametrize("table", ["coefficient_table", "printed_coefficients"])
def test_a_classification_set_is_refused(table):
    with pytest.raises(ValueError, match="name must be one of 'concrete'"):
        getattr(experiments, table)("iris")
