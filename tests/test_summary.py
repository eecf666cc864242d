"""What a summary says, and that users' names stay text in it."""

from html.parser import HTMLParser

import pytest

import sparsesvr as ss

NAME = r"<b>50%</b> & $x_1$ \input{a}"


@pytest.fixture
def summary(tiny):
    data = tiny.rename(columns={"age": NAME, "y": "<i>y</i>"}).assign(k=1)
    return ss.SparseSVR.from_formula("`<i>y</i>` ~ .", data).fit(cost=10).summary()


def test_the_text_gives_what_an_r_user_looks_for():
    data = ss.datasets.load("concrete")
    fit = ss.SparseSVR.from_formula("strength ~ .", data).fit(cost=0.1)
    text = " ".join(str(fit.summary()).split())
    assert "from_formula('strength ~ .', data).fit(cost=0.1, epsilon=0.1, penalty='al0')" in text
    assert "Rows: 1,030 used, 0 dropped" in text
    assert "Dropped variables: superplasticizer, coarse_aggregate, fine_aggregate" in text
    assert f"RMSE {(fit.resid**2).mean() ** 0.5:.4g}" in text
    assert f"age {fit.params['age']:.6g} 0.5276" in text
    assert all(label in text for label in ["Support vectors", "Converged: yes", "Backend: native"])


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
    text = " ".join(str(ss.SparseOLS(y, draw.X, weights=[0] + [1] * 99).fit().summary()).split())
    assert f"RMSE {unit * (usual.resid**2).mean() ** 0.5:.4g}" in text
    assert f"R-squared {1 - usual.resid.var() / draw.y[1:].var():.3f}" in text
