import json

import pandas as pd
import pytest
from frozen import DATA

import sparsesvr as ss

FIT = ("fit", DATA / "tiny.csv", "y ~ dose.mg + age")


def test_a_kernel_fit_is_saved_and_predicts_as_e1071(run, tmp_path):
    (tmp_path / "new.csv").write_text("dose.mg,age\n25,2\n65,4\n")
    assert "Kernel SVR of y" in run(*FIT, "--kernel", "radial", "--cost", 1, "--save", "m.json").out
    report = json.loads(run("predict", "m.json", "new.csv", "--format", "json").out)
    assert report["predictions"] == pytest.approx([16.361967, 32.212633], abs=1e-6)


def test_without_a_cost_it_is_tuned(run, tiny, tmp_path):
    fit = ss.KernelSVR.from_formula(FIT[2], tiny).select(folds=4, seed=2, gamma=0.1)
    flags = ["--kernel", "rbf", "--folds", 4, "--seed", 2, "--gamma", 0.1]
    assert json.loads(run(*FIT, *flags, "--format", "json").out)["options"] == fit.options
    run(*FIT, *flags, "-o", "fit.csv")
    assert list(pd.read_csv(tmp_path / "fit.csv")["estimate"]) == pytest.approx(list(fit.params))


def test_the_folds_tune_aal0_too(run, tiny):
    fit = ss.SparseSVR.from_formula(FIT[2], tiny).select(penalty="aal0", folds=4, seed=2)
    assert "4-fold" in fit.tuning
    printed = run(*FIT, "--penalty", "aal0", "--folds", 4, "--seed", 2).out
    assert fit.tuning in " ".join(printed.split())


@pytest.mark.parametrize(
    "flags",
    [
        "--gamma 2",
        "--penalty al0 --kernel radial",
        "--unpenalized age --kernel radial",
        "--folds 3 --kernel radial --cost 1",
        "--folds 3",
        "--seed 1 --penalty aal0 --cost 1",
    ],
)
def test_a_flag_of_the_other_model_is_refused(refusal, flags):
    assert f"{flags.split()[0]} does not apply" in refusal(*FIT, *flags.split())


def test_the_response_can_take_its_robust_unit(run, tiny):
    fit = ss.KernelSVR.from_formula(FIT[2], tiny).fit(response_scale="mad")
    flags = ["--kernel", "radial", "--cost", 1, "--response-scale", "mad", "--format", "json"]
    assert json.loads(run(*FIT, *flags).out)["objective"] == pytest.approx(fit.objective)


@pytest.mark.parametrize("kernel", [(), ("--kernel", "radial")])
def test_the_tube_is_epsilon_times_a_given_unit(run, refusal, kernel):
    flags = [*FIT, *kernel, "--cost", 1, "--epsilon", 0.25, "--response-scale"]
    assert "tube half-width 0.75)" in run(*flags, 3).out
    assert "must be above 0" in refusal(*flags, 0)
    assert "give mad or a number, not 'sd'" in run(*flags, "sd").err
