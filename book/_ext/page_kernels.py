"""A Sphinx extension that prepares the environment which each page's kernel inherits."""

import os
import shutil
import subprocess
from pathlib import Path

from joblib import cpu_count
from sphinx.application import Sphinx

HERE = Path(__file__).resolve().parent


def setup(app: Sphinx) -> dict[str, bool]:
    """Run pages side by side, a thread each, with one style of plot and no progress bars."""
    app.parallel = min(cpu_count(), 4)
    os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"
    os.environ["MATPLOTLIBRC"] = str(HERE / "matplotlibrc")
    os.environ["TQDM_DISABLE"] = "1"
    app.connect("builder-inited", _install_the_r_package)
    return {"parallel_read_safe": True}


def _install_the_r_package(app: Sphinx) -> None:
    """Into the build's own library, so that R cells run the checkout's code."""
    if shutil.which("R"):
        library, source = Path(app.outdir).parent / "r", HERE.parents[1] / "r_compat" / "sparsesvr"
        library.mkdir(parents=True, exist_ok=True)
        quickly = ["--no-docs", "--no-byte-compile", "--no-test-load"]
        subprocess.run(["R", "CMD", "INSTALL", *quickly, "-l", library, source], check=True)
        os.environ["R_LIBS"] = str(library)
