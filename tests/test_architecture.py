"""Imports run one way, and the heavy optional libraries load only when they are used."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import sparsesvr

PACKAGE = Path(sparsesvr.__file__).parent
# Each part may import from the layers after its own.
LAYERS = [
    {"__main__"},
    {"_cli", "_reticulate", "experiments", "plots", "sklearn"},
    {"__init__"},
    {"_classification", "_regression"},
    {"_summary", "_tuning", "datasets", "metrics", "r"},
    {"_design"},
    {"_solvers"},
    {"_arrays", "_checks", "_exceptions"},
]
DEPTH = {part: depth for depth, layer in enumerate(LAYERS) for part in layer}


def imports(node):
    """The modules that code imports when it runs, which leaves out those for type checking."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield from (f"{node.module}.{alias.name}" for alias in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imports(child)


def imports_of(part):
    files = [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]
    trees = [ast.parse(file.read_text(encoding="utf-8")) for file in files]
    return [module.split(".") for tree in trees for module in imports(tree)]


def test_every_part_has_a_layer():
    parts = {file.relative_to(PACKAGE).parts[0] for file in PACKAGE.rglob("*.py")}
    assert {part.removesuffix(".py") for part in parts} == set(DEPTH)


@pytest.mark.parametrize("part", sorted(DEPTH))
def test_imports_run_one_way(part):
    ours = [[*module, ""][1] for module in imports_of(part) if module[0] == "sparsesvr"]
    used = {name if name in DEPTH else "__init__" for name in ours} - {part}
    assert [name for name in used if DEPTH[name] <= DEPTH[part]] == []


def test_solvers_know_only_the_numerical_libraries():
    libraries = {module[0] for module in imports_of("_solvers")} - sys.stdlib_module_names
    assert libraries == {"numba", "numpy", "scipy", "sparsesvr"}


def test_only_the_r_layer_imports_rpy2():
    assert [part for part in DEPTH if any(m[0] == "rpy2" for m in imports_of(part))] == ["r"]


def test_importing_and_fitting_load_no_heavy_library():
    code = "import sys, sparsesvr as ss; ss.SparseSVR([1, 3], [1, 2]).fit(9); print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert not {"rpy2", "matplotlib", "statsmodels", "sklearn"} & set(run.stdout.split())
