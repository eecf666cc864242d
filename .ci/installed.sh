#!/usr/bin/env bash
# Use the copy of the package that is installed in the given environment, from an empty folder and
# with nothing else on the PATH.
set -euo pipefail
prefix=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

bare() { env -u PYTHONPATH -u R_HOME PATH="$prefix/bin" MPLCONFIGDIR="$scratch" "$@"; }
data=$(bare python -c 'import sparsesvr.datasets as d; print(d.__path__[0])')/data
bare sparsesvr fit "$data/concrete.csv" "strength ~ ."
bare python -m sparsesvr classify "$data/wdbc.csv" "diagnosis ~ ." --output fit.json
bare python - << 'PYTHON'
import json
from importlib.resources import files
from pathlib import Path

import sparsesvr as ss
from sparsesvr import experiments, plots, r

assert json.loads(Path("fit.json").read_text())["converged"]
assert (files(ss) / "py.typed").is_file()
bundled = ss.datasets.catalogue().query("not source.str.contains('download')").index
assert [len(ss.datasets.load(name)) > 100 for name in bundled] == [True] * 8

model = ss.SparseSVR.from_formula("strength ~ .", ss.datasets.load("concrete"))
fit = model.fit(cost=0.1, backend="auto")
assert fit.backend == "native"
assert fit.selected == ["cement", "slag", "ash", "water", "age"]
assert "e1071" in r.script(fit)
plots.cross_validation(model.cross_validate(2, n_grid=3, n_jobs=2)).figure.savefig("cv.png")
PYTHON
