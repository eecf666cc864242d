import subprocess

import numpy as np
import pytest

import sparsesvr as ss
from sparsesvr import r


def test_each_package_gives_e1071s_predictions(package, tiny):
    fit = ss.KernelSVR.from_formula("y ~ dose.mg + age", tiny).fit(backend=package)
    assert (fit.backend, fit.converged) == (package, True)
    predicted = fit.predict({"dose.mg": [25, 65], "age": [2, 4]})
    np.testing.assert_allclose(predicted, [16.361967, 32.212633], atol=1e-5)


def test_auto_solves_natively_what_r_cannot(live_r, tiny):
    assert ss.KernelSVR.from_formula("y ~ .", tiny).fit(backend="auto").backend == "e1071"
    weighted = ss.KernelSVR.from_formula("y ~ .", tiny, weights="age")
    assert weighted.fit(backend="auto").backend == "native"
    with pytest.raises(ValueError, match="cannot honour weights"):
        weighted.fit(backend="e1071")
    with pytest.raises(ValueError, match="cannot honour weights"):
        r.script(weighted.fit())


def test_an_answer_that_single_precision_spoils_is_reported_or_replaced(live_r, tiny):
    model = ss.KernelSVR(tiny["y"], tiny[["dose.mg", "age"]] + 3000, scale=False)
    with pytest.warns(ss.ConvergenceWarning, match="backend='native'"):
        assert not model.fit(kernel="linear", backend="e1071").converged
    assert model.fit(kernel="linear", backend="auto").backend == "native"


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("y ~ . + offset(z / 3)", {"cost": 3, "response_scale": "mad"}),
        ("y ~ g + ns(z, 2)", {"kernel": "polynomial", "coef0": 1, "degree": 2}),
    ],
)
def test_the_script_reproduces_the_fit(live_r, mixed, tmp_path, formula, options):
    data = mixed.assign(constant=0.3)
    data.loc[2, "g"] = None
    data.to_csv(tmp_path / "data.csv")
    fit = ss.KernelSVR.from_formula(formula, data).fit(**options)
    code = f"options(warn = 2)\n{r.script(fit)}cat(fitted_values, file = 'out')\n"
    (tmp_path / "fit.R").write_text(code)
    subprocess.run(["Rscript", "fit.R"], cwd=tmp_path, check=True, capture_output=True)
    np.testing.assert_allclose(np.loadtxt(tmp_path / "out"), fit.fittedvalues, atol=1e-5)
