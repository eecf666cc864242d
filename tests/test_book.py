"""The book's own machinery, tried on a book of one page."""

import os
import re
import runpy
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest
from needs import require

ROOT = Path(__file__).parents[1]
PAGE = r"""---
jupytext:
  text_representation: {extension: .md, format_name: myst}
kernelspec: {display_name: Python 3, language: python, name: python3}
---

# Maths

Inline, $\norm{\abs{\beta_{1}}}^2$, and displayed in {eq}`least`, as in {cite:p}`cortes1995`:

$$
\argmin_{\beta \in \R^p} \boldsymbol{x}^\T \beta + \eps + \epsilon
$$ (least)

```{code-cell}
%%bash
echo one; sleep 0.3; echo; echo "  two"
```

```{code-cell}
:tags: [needs-pytest]

import pytest
```

```{code-cell}
:tags: [needs-no_such_module]

import no_such_module
```

```{code-cell}
:tags: [remove-cell]

assert "a check of the prose"
```

```{code-cell}
import matplotlib.pyplot as plt

plt.plot([0, 1]);
```

```{code-cell}
:tags: [remove-input]

print("A table " + "made by hidden code")
```

```{code-cell}
:tags: [needs-warnings]

import warnings

warnings.warn("Nobody " + "expected this")
```

```{bibliography}
```

```{eval-rst}
.. autoclass:: sparsesvr.SparseSVR
.. autoclass:: sparsesvr.RegressionResults()
.. autoclass:: sparsesvr.sklearn.SparseSVRRegressor
   :no-members:
   :no-inherited-members:
```
"""


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    """The folder of HTML, and the warnings of a build under CI."""
    require(find_spec("jupyter_book"), "jupyter-book")
    book = tmp_path_factory.mktemp("book")
    for name in ["_ext", "_static", "_config.yml", "references.bib"]:
        (book / name).symlink_to(ROOT / "book" / name)
    (book / "_toc.yml").write_text("format: jb-book\nroot: index\n")
    (book / "index.md").write_text(PAGE)
    build = [sys.executable, "-c", "from jupyter_book.cli.main import main; main()", "build", book]
    done = subprocess.run(build, env=os.environ | {"CI": "true"}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return SimpleNamespace(html=book / "_build/html", warnings=done.stderr)


def text_of(html):
    return re.sub("<.*?>", "", html, flags=re.DOTALL)


def test_a_shell_cell_is_shown_as_a_shell_would_take_and_print_it(built):
    page = (built.html / "index.html").read_text("utf-8")
    assert "%%bash" not in text_of(page)
    assert "In a shell" in page
    assert "one\n\n  two" in text_of(page)


def test_a_cell_says_what_it_needs_and_leaving_it_out_fails_in_ci(built):
    page = (built.html / "index.html").read_text("utf-8")
    assert "Needs pytest" in page
    assert "This build lacks no_such_module" in page
    assert "This build lacks no_such_module" in built.warnings


def test_a_plot_must_have_alt_text(built):
    assert "A plot has no alt text" in built.warnings


def test_a_cells_warning_is_the_builds_too_with_its_text(built):
    assert re.search("WARNING: A cell wrote to stderr: .*Nobody expected this", built.warnings)


def test_the_api_keeps_trailing_underscores_and_links_return_types(built):
    page = (built.html / "index.html").read_text("utf-8")
    assert "coef_, scaled_coef_" in text_of(page)
    assert re.search(r'sig-return-typehint"><a[^>]*href="#sparsesvr.RegressionResults"', page)


def test_the_download_stands_alone(built):
    import nbformat

    assert 'href="_sources/index.ipynb"' in (built.html / "index.html").read_text("utf-8")
    cells = nbformat.read(built.html / "_sources/index.ipynb", 4).cells
    code = [cell.source.splitlines()[0] for cell in cells if cell.cell_type == "code"]
    assert code == ["%%bash", "import matplotlib.pyplot as plt"]
    assert any("A table made by hidden code" in cell.source for cell in cells)
    prose = cells[0].source
    assert r"${\lVert {\lvert \beta_{1} \rvert} \rVert}^2$" in prose
    assert "in (1), as in (*Support-Vector Networks*)" in prose
    assert r"^{\mathsf{T}} \beta + {\varepsilon} + \epsilon" + "\n\\tag{1}\n$$" in prose


def test_maths_renders_in_a_browser_with_no_network(built, tmp_path):
    mathjax = runpy.run_path(ROOT / "book/_ext/offline_maths.py")["MATHJAX"]
    require(mathjax.exists(), "conda's MathJax")
    require(chromium := shutil.which("chromium") or shutil.which("chromium-browser"), "Chromium")
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    browser = [
        chromium,
        "--headless",
        "--disable-gpu",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--host-resolver-rules=MAP * ~NOTFOUND",
        "--virtual-time-budget=10000",
        f"--user-data-dir={tmp_path / 'profile'}",
        *(["--no-sandbox"] if as_root else []),
    ]
    page = (built.html / "index.html").as_uri()
    dom = subprocess.check_output([*browser, "--dump-dom", page], encoding="utf-8", timeout=120)

    formulas = re.findall(r"<mjx-container.*?</mjx-container>", dom, flags=re.DOTALL)
    assert len(formulas) == 2
    assert all("<svg" in formula for formula in formulas)
    # MathJax draws a macro that it does not know in red.
    assert not re.search('merror|fill="red"', "".join(formulas))
    assert not re.search(r'<(script|link|img)[^>]* (src|href)="(https?:)?//', dom)
