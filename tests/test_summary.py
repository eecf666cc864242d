"""What a summary says, and that users' names stay text in it."""

from html.parser import HTMLParser

import numpy as np
import pytest
from sklearn import metrics
from two_classes import blobs

import sparsesvr as ss

NAME = r"<b>50%</b> & $x_1$ \input{a}"


def text_of(fit):
    return " ".join(str(fit.summary()).split())


@pytest.fixture
def summary(tiny):
    data = tiny.rename(columns={"age": NAME, "y": "<i>y</i>"}).assign(k=1)
    return ss.SparseSVR.from_formula("`<i>y</i>` ~ .", data).fit(cost=10).summary()


def test_the_text_gives_what_an_r_user_looks_for():
    data = ss.datasets.load("concrete")
    fit = ss.SparseSVR.from_formula("strength ~ .", data).fit(cost=0.1)
    text = text_of(fit)
    assert "from_formula('strength ~ .', data).fit(cost=0.1, epsilon=0.1, penalty='al0')" in text
    assert "Rows: 1,030 used, 0 dropped" in text
    assert "Dropped variables: superplasticizer, coarse_aggregate, fine_aggregate" in text
    assert f"RMSE {(fit.resid**2).mean() ** 0.5:.4g}" in text
    assert f"age {fit.params['age']:.6g} 0.5276" in text
    assert all(label in text for label in ["Support vectors", "Converged: yes", "Backend: native"])


@pytest.mark.parametrize(
    ("family", "verb"), [(ss.SparseSVR, "fit"), (ss.SparseSVR, "average"), (ss.KernelSVR, "fit")]
)
def test_a_regressions_rows_and_errors_are_those_of_scikit_learn(family, verb):
    draw, counts = ss.datasets.simulate("I", n=63, p=4, seed=0), np.arange(63) % 3
    fit = getattr(family(draw.y + 9, draw.X, weights=counts), verb)()
    rmse, mae, r2 = (
        measure(draw.y + 9, fit.fittedvalues, sample_weight=counts)
        for measure in (
            metrics.root_mean_squared_error,
            metrics.mean_absolute_error,
            metrics.r2_score,
        )
    )
    text, median = text_of(fit), fit.resid.abs().repeat(counts).median()
    assert f"RMSE {rmse:.4g}, MAE {mae:.4g}, median {median:.4g}; R-squared {r2:.3f}" in text
    assert "42 used, 0 dropped for missing values, 21 of weight 0; weights sum to 63" in text
    assert "Converged: yes" in text


@pytest.mark.parametrize(
    ("family", "verb", "options"),
    [
        (ss.SparseSVR, "fit", {"max_iter": 1}),
        (ss.SparseSVR, "average", {"n_draws": 4}),
        (ss.KernelSVR, "fit", {"max_iter": 1}),
    ],
)
@pytest.mark.filterwarnings("ignore:16 draws cannot resolve")
def test_a_run_cut_short_says_so(family, verb, options):
    draw = ss.datasets.simulate("I", seed=0)
    with pytest.warns(ss.ConvergenceWarning):
        fit = getattr(family(draw.y, draw.X), verb)(**options)
    assert "Converged: NO" in text_of(fit)


def test_an_average_lists_its_discoveries_and_counts_what_it_does_not_show():
    draw = ss.datasets.simulate("I", p=60, seed=0)
    average = ss.SparseSVR(draw.y, draw.X).average()
    text, lines = text_of(average), str(average.summary()).splitlines()
    shown = [line.split()[:3] for line in lines if line.startswith("x")]
    assert sorted(shown[:2]) == [
        [name, "1.00", f"{average.params[name]:.6g}"] for name in ("x1", "x2")
    ]
    assert "Selected variables: 2 of 60" in text
    assert "Discoveries: x1, x2 (" in text or "Discoveries: x2, x1 (" in text
    assert f"not shown: {60 - len(shown)}." in text


def test_a_classifiers_figures_are_those_of_scikit_learn():
    y, X = blobs(shift=1.0)
    fit = ss.NHSVM(y, X).fit(class_weight=[1, 2], threshold=0.25)
    text, labels = text_of(fit), (y, fit.predict())
    accuracy, balanced = metrics.accuracy_score(*labels), metrics.balanced_accuracy_score(*labels)
    assert f"Training accuracy: {accuracy:.4f} (balanced {balanced:.4f})" in text
    recalls = metrics.recall_score(*labels, average=None)
    for label, recall, worst in zip(fit.classes, recalls, fit.worst_case_accuracy, strict=True):
        assert f" {label} {np.sum(y == label)} {recall:.4f} {worst:.4f} " in text
    first, second = fit.classes
    assert f"Class weights: {first} 1, {second} 2 Threshold: 0.25 " in text
    assert f"{fit.params['x1']:.6g} x2 " in text
    assert f"is positive for {first}." in text


@pytest.mark.parametrize(
    ("n_classes", "rule", "bound", "ending"),
    [
        (2, "sign", "", "this threshold."),
        (2, "probable", "", "this threshold."),
        (2, "nearest", "", "threshold 0, under rule = sign"),
        (3, "sign", "a bound on ", "this threshold."),
        (3, "probable", "a bound on ", "this threshold, under rule = sign"),
    ],
)
def test_the_worst_case_says_which_rule_it_is_for(n_classes, rule, bound, ending):
    iris = ss.datasets.load("iris")[-50 * n_classes :]
    text = text_of(ss.ConeNHSVM.from_formula("species ~ .", iris).fit(rule=rule))
    assert f"Worst case: {bound}the least accuracy" in text
    assert f"covariance, at {ending}" in text


def test_names_are_unchanged_in_text(summary):
    assert NAME in summary.as_text()
    assert "Constant columns: k" in " ".join(summary.as_text().split())


def test_names_are_text_in_html(summary):
    tags, texts = [], []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.append(tag)
    parser.handle_data = texts.append
    parser.feed(summary._repr_html_())
    assert NAME in texts
    assert not {"b", "i"} & set(tags)


def test_names_are_text_in_latex(summary):
    latex = summary._repr_latex_()
    assert r"50\%\textless{}/b\textgreater{} \& \$x\_1\$ \textbackslash{}input\{a\}" in latex
    assert latex.count(r"\begin{tabular}") == 2


@pytest.mark.parametrize("unit", [1e-170, 1e170])
def test_the_training_error_holds_in_any_units_and_ignores_rows_of_no_weight(unit):
    draw = ss.datasets.simulate("I", seed=0)
    usual = ss.SparseOLS(draw.y[1:], draw.X[1:]).fit()
    y = (draw.y * unit).mask(draw.y.index == 0, 1e200)
    text = text_of(ss.SparseOLS(y, draw.X, weights=[0] + [1] * 99).fit())
    assert f"RMSE {unit * (usual.resid**2).mean() ** 0.5:.4g}" in text
    assert f"R-squared {1 - usual.resid.var() / draw.y[1:].var():.3f}" in text
