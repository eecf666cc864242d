import subprocess
import warnings

import numpy as np
import pandas as pd
import pytest
from frozen import DATA, MODEL_MATRICES

import sparsesvr as ss
from sparsesvr import r

AWKWARD = [
    "my var",
    " padded ",
    "2nd",
    "if",
    "NA",
    "a`b",
    'say "hi", twice',
    "back\\slash",
    "two\nlines",
    "größe µm 😀",
    "{braces} %s",
    '"); stop("evaluated"); ("',
]
RUN_ALL = """
for (folder in commandArgs(TRUE)) try({
  setwd(folder)
  options(warn = 2)
  source("fit.R", local = made <- new.env())
  write.csv(made$fit, "fit.csv", row.names = FALSE)
})
"""


def mixed_case(formula, family=ss.SparseSVR, scale=True, contrasts="e1071", **options):
    data = pd.read_csv(DATA / "mixed.csv")
    return data, family.from_formula(formula, data, scale=scale, contrasts=contrasts).fit(**options)


def grouped_case(family=ss.SparseSVR, **options):
    data = ss.datasets.simulate("I", n=60, p=6, seed=1).data
    data["g"] = pd.Categorical.from_codes(np.arange(60) % 3, ["z", "NA", "a"])
    data["y"] += 2.0 * (data["g"] == "z")
    data.loc[3, "x2"] = np.nan
    data["constant"] = 0.3
    return data, family.from_formula("y ~ .", data).fit(**options)


def given_start_case():
    return grouped_case(start=grouped_case(cost=0.3)[1].params[::-1], cost=3)


def text_case(terms, response="y"):
    data = pd.read_csv(DATA / "mixed.csv").astype({"k": float}).rename_axis("z")
    data["high"], data["sex"] = data["x.1"] > 2, np.resize(["F", "T", "T"], len(data))
    data["T"], data["region"] = 1 + data["k"], np.resize(["NA", "EU"], len(data))
    data["gapped"] = np.resize(["a", "b", "b", None], len(data))
    model = ss.SparseSVR.from_formula(f"{response} ~ z + {terms}", data, contrasts="treatment")
    return data, model.fit(penalty="none")


def array_case():
    draw = ss.datasets.simulate("I", n=30, p=50, seed=1)
    return draw.data, ss.SparseSVR(draw.y.to_numpy(), draw.X.to_numpy()).fit(cost=3)


def selected_case():
    data = ss.datasets.simulate("I", noise="cauchy", seed=1).data
    return data, ss.SparseSVR.from_formula("y ~ .", data).select()


def empty_case():
    with warnings.catch_warnings(action="ignore", category=ss.EmptyModelWarning):
        return mixed_case("y ~ z", epsilon=10)


CASES = {
    **{
        case["formula"]: lambda case=case: mixed_case(case["formula"], penalty="none")
        for case in MODEL_MATRICES
    },
    "poly with a missing value": lambda: mixed_case("y ~ poly(z, 2)", penalty="none"),
    "Python's spellings": lambda: mixed_case("y ~ np.log(z) + C(k) + I(z**2)", penalty="none"),
    "a quote in a string": lambda: mixed_case("""y ~ z + ifelse(g == 'a"b', 1, k)""", cost=30),
    **{
        terms: lambda terms=terms: mixed_case(f"y ~ {terms}", contrasts="sum", penalty="none")
        for terms in [
            "ns(z, 3) + bs(x.1, 4) + g + offset(-k / 10) + offset(log(z))",
            "cut(x.1, 3) + ifelse(x.1 > 3, z, 0) + I(g %in% c('a', 'b')) + I((k - mean(k))^2)",
            "factor(k, c(10, 6, 4), c('p', 'q', 'p')) + (x.1 > 2) + scale(poly(z, 2, raw = TRUE))",
        ]
    },
    **{
        terms: lambda terms=terms: text_case(terms)
        for terms in ['I(k == "4")', 'I(high == "TRUE")', 'ifelse(k > 4, sex, "M")']
    },
    "text in the response": lambda: text_case("factor(k)", 'ifelse(sex == "T", y, 2 * y)'),
    "T in the response": lambda: text_case("g", "I(y / T)"),
    "NA as text": lambda: text_case('I(region == "NA")'),
    "a gap beside an empty string": lambda: text_case('I(gapped != "" & gapped != "a")'),
    "unscaled": lambda: mixed_case("y ~ x.1 + z", scale=False, penalty="none"),
    "al0": grouped_case,
    "aal0": lambda: grouped_case(penalty="aal0", c=0.3, epsilon=0.3),
    "general weight": lambda: grouped_case(q=0.5, gamma=1, delta=1e-4, cost=0.3),
    "least-squares start": lambda: grouped_case(start="ols", response_scale="mad"),
    "given start": given_start_case,
    "groups": lambda: grouped_case(group_factors=True, variables=["g", "x1", "x3"]),
    "part of a group": lambda: grouped_case(group_factors=True, variables=["gz", "ga", "x1"]),
    "least squares": lambda: grouped_case(ss.SparseOLS, lam=0.5),
    "tuned": selected_case,
    "arrays, p > n": array_case,
    "no support vectors": empty_case,
}


@pytest.fixture(scope="module")
def reproduced(live_r, tmp_path_factory):
    """Each case's fit, and the folder where one R process has run its script."""
    made = {}
    for name, case in CASES.items():
        (data, fit), folder = case(), tmp_path_factory.mktemp("script")
        data.to_csv(folder / "data.csv")
        (folder / "fit.R").write_text(r.script(fit))
        made[name] = fit, folder
    runner = tmp_path_factory.mktemp("script") / "all.R"
    runner.write_text(RUN_ALL)
    subprocess.run(["Rscript", runner, *(folder for _, folder in made.values())], check=True)
    return made


@pytest.mark.parametrize("name", CASES)
def test_the_script_reproduces_the_fit(reproduced, name):
    fit, folder = reproduced[name]
    in_r = pd.read_csv(folder / "fit.csv")
    np.testing.assert_allclose(in_r["scaled_params"], fit.scaled_params, rtol=0, atol=1e-4)
    np.testing.assert_allclose(in_r["params"], fit.params, rtol=1e-3, atol=1e-4)
    if fit.options["penalty"] != "none":
        np.testing.assert_array_equal(in_r["params"] == 0, fit.params == 0)


@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
def test_awkward_names_stay_text(live_r, tmp_path, monkeypatch, locale):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.standard_normal((80, len(AWKWARD))), columns=AWKWARD)
    y = (X @ np.linspace(1, 2, len(AWKWARD)) + rng.standard_normal(80)).rename("y (m/s)")
    X["level's"] = np.resize(AWKWARD, 80)
    fit = ss.SparseSVR(y, X).fit()
    path = tmp_path / 'the "data".csv'
    X.join(y).to_csv(path, index=False)
    code = r.script(fit, "elsewhere.csv") + "writeLines(format(fit$scaled_params), 'out')\n"
    (tmp_path / "fit.R").write_text(code, encoding="ascii")

    monkeypatch.setenv("LC_ALL", locale)
    done = subprocess.run(["Rscript", "fit.R", path], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert "my var" in done.stdout
    np.testing.assert_allclose(np.loadtxt(tmp_path / "out"), fit.scaled_params, atol=1e-4)


def test_the_script_says_when_it_gets_other_numbers(live_r, tiny, tmp_path):
    fit = ss.SparseSVR.from_formula("y ~ .", tiny).fit()
    tiny.assign(age=tiny["age"].to_numpy()[::-1]).to_csv(tmp_path / "data.csv")
    (tmp_path / "fit.R").write_text(r.script(fit))
    done = subprocess.run(["Rscript", "fit.R"], cwd=tmp_path, capture_output=True, text=True)
    assert "The fitted values differ from sparsesvr's" in done.stderr


@pytest.mark.parametrize("option", [{"weights": np.arange(8)}, {"unpenalized": "age"}], ids=min)
def test_what_e1071_cannot_honour_is_refused_by_name(tiny, option):
    fit = ss.SparseSVR.from_formula("y ~ dose.mg + age", tiny, **option).fit()
    with pytest.raises(ValueError, match=f"cannot honour {min(option)}"):
        r.script(fit)
