"""Generated formulas give the columns and rows of R's model.matrix, or are refused."""

import json
import shutil
import subprocess
import warnings
from itertools import cycle
from pathlib import Path

import numpy as np
from needs import require
from random_formulas import Writer, table

from sparsesvr._design import Design, Features


def answers_of_r(cases, data, folder):
    """For each case, R's names, and its row numbers, response, offset and columns; or None."""
    data.to_csv(folder / "data.csv", index=False)
    (folder / "cases.tsv").write_text("".join("\t".join(case) + "\n" for case in cases))
    script = Path(__file__).with_name("model_matrix.R")
    subprocess.run(["env", "LC_COLLATE=C", "Rscript", script, folder], check=True)
    with (folder / "numbers").open("rb") as numbers:
        for line in (folder / "names").read_text().splitlines():
            n_rows, *names = line.split("\t")
            shape = 3 + len(names), int(n_rows or 0)
            block = np.fromfile(numbers, count=shape[0] * shape[1]).reshape(shape).T
            yield (names, block) if line else None


def outcome(formula, contrasts, data, answer, reload):
    try:
        design = Design.from_formula(formula, data, contrasts=contrasts)
    except ValueError:
        usable = answer and answer[0] and len(answer[1]) > 1 and np.isfinite(answer[1]).all()
        return "refused" if usable else "both refuse"
    if answer is None:
        return "only R refuses"
    offset = np.zeros(len(design.y)) if design.offset is None else design.offset
    ours = np.column_stack([design.y.index, design.y, offset, design.X])
    names, theirs = answer
    if list(design.features.names) != names or ours.shape != theirs.shape:
        return "differs"
    pairs = [(ours, theirs)]
    if reload:
        saved = Features.from_plain(json.loads(json.dumps(design.features.to_plain())))
        again = saved.encode(data.loc[design.y.index[:2]])
        pairs += [(again.X, theirs[:2, 3:]), (again.offset, theirs[:2, 2])]
    return (
        "agrees" if all(np.allclose(*pair, rtol=1e-8, atol=1e-8) for pair in pairs) else "differs"
    )


def compare(seed, count, folder, n_reloaded=200):
    """The cases by outcome. The first ones also code new rows, after being saved and loaded."""
    writer, data, codings = Writer(seed), table(), cycle(["e1071", "treatment", "e1071", "sum"])
    cases = [(writer.formula(), next(codings)) for _ in range(count)]
    outcomes = {
        kind: [] for kind in ("agrees", "differs", "refused", "only R refuses", "both refuse")
    }
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        for i, (case, answer) in enumerate(
            zip(cases, answers_of_r(cases, data, folder), strict=True)
        ):
            outcomes[outcome(*case, data, answer, i < n_reloaded)].append(case)
    return outcomes


def test_a_thousand_formulas_never_differ_from_r_in_silence(tmp_path):
    require(shutil.which("Rscript"), "R")
    outcomes = compare(0, 1000, tmp_path)
    assert outcomes["differs"] == []
    assert len(outcomes["agrees"]) > 850
