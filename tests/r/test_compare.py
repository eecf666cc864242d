import numpy as np
import pytest

import sparsesvr as ss
from sparsesvr import r


@pytest.fixture
def model(tiny):
    return ss.SparseSVR.from_formula("y ~ dose.mg + age", tiny)


@pytest.mark.parametrize("backend", ["native", "kernlab"])
def test_the_table_has_each_backend_and_their_largest_difference(live_r, model, backend):
    table = r.compare(model.fit(penalty="none", backend=backend))
    assert list(table) == ["native", "e1071", "kernlab", "max_difference"]
    assert list(table.index) == ["(Intercept)", "dose.mg", "age"]
    np.testing.assert_allclose(table.iloc[:, :3].T, [[6.136168, 0.32, 1.4]] * 3, atol=1e-5)
    np.testing.assert_array_equal(table["max_difference"], np.ptp(table.to_numpy()[:, :3], axis=1))
    assert table["max_difference"].max() > 0


def test_one_package_on_the_standardised_scale(live_r, model):
    table = r.compare(model.fit(penalty="none"), scaled=True, packages="e1071")
    assert list(table) == ["native", "e1071", "max_difference"]
    np.testing.assert_allclose(table["e1071"], [0.023999, 0.756478, 0.371342], atol=1e-5)


def test_only_a_support_vector_fit_can_be_compared(model, tiny):
    for other in (model, ss.SparseOLS.from_formula("y ~ dose.mg", tiny).fit(lam=0.1)):
        with pytest.raises(ValueError, match="needs a fit of SparseSVR"):
            r.compare(other)


@pytest.mark.parametrize(
    "options",
    [{}, {"kernel": "polynomial", "degree": 2, "coef0": 1}, {"kernel": "linear"}],
    ids=str,
)
def test_a_kernel_fit_is_compared_by_its_fitted_values(live_r, tiny, options):
    fit = ss.KernelSVR.from_formula("y ~ .", tiny).fit(2, **options)
    table, scaled = r.compare(fit), r.compare(fit, scaled=True)
    np.testing.assert_array_equal(table["native"], fit.fittedvalues)
    assert 0 < table["max_difference"].max() < 1e-4
    np.testing.assert_allclose(scaled["e1071"] * tiny["y"].std() + tiny["y"].mean(), table["e1071"])


def test_a_classifier_is_set_beside_rs_ordinary_svm(live_r):
    fit = ss.NHSVM.from_formula("species ~ .", ss.datasets.load("iris")).fit(kernel="radial")
    table = r.compare(fit)
    assert list(table) == ["actual", "fitted", "e1071 SVM", "kernlab SVM"]
    assert list(table["fitted"]) == list(fit.predict())
    # which(fitted(svm(Species ~ ., iris)) != iris$Species)
    for svm in table.columns[2:]:
        assert list(table.index[table[svm] != table["actual"]] + 1) == [78, 84, 120, 134]
    with pytest.raises(ValueError, match=r"nhsvm\(\)"):
        r.script(fit)
