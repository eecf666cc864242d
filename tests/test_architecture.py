"""Imports run one way, fields stay private, and heavy libraries load only when they are used."""

import ast
import graphlib
import re
import subprocess
import sys
from pathlib import Path

import pytest

import sparsesvr

PACKAGE = Path(sparsesvr.__file__).parent
PAGE = (Path(__file__).parents[1] / "book/reference/architecture.md").read_text(encoding="utf-8")
# The layers are the rows of the page's first table, so the page cannot drift from the code.
ROWS = PAGE.split("|---|---|\n")[1].split("\n\n")[0].splitlines()
DEPTH = {
    part: depth
    for depth, row in enumerate(ROWS)
    for part in re.findall(r"`(\w+)(?:/|\.py)`", row.split("|")[1])
}
TREES = {
    ".".join(file.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__"): (
        ast.parse(file.read_text(encoding="utf-8"))
    )
    for file in PACKAGE.rglob("*.py")
}


def part_of(module):
    return [*module.split("."), "__init__"][1]


def imports(module):
    """Every module that one imports, inside functions and for type checking too."""
    for node in ast.walk(TREES[module]):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in TREES else node.module for name in names)


def libraries(part):
    used = (name for module in TREES if part_of(module) == part for name in imports(module))
    return {name.split(".")[0] for name in used} - sys.stdlib_module_names


def test_every_part_has_a_layer():
    assert set(map(part_of, TREES)) == set(DEPTH)


@pytest.mark.parametrize("part", sorted(DEPTH))
def test_imports_run_down_the_layers(part):
    used = {name for m in TREES if part_of(m) == part for name in imports(m) if name in TREES}
    assert [name for name in used if DEPTH[part_of(name)] < DEPTH[part]] == []


def test_there_is_no_import_cycle():
    graph = {module: set(imports(module)) & TREES.keys() for module in TREES}
    assert set(graphlib.TopologicalSorter(graph).static_order()) == TREES.keys()


def test_no_module_reads_the_private_fields_of_another():
    found = []
    for module, tree in TREES.items():
        nodes = list(ast.walk(tree))
        fields = [n for n in nodes if isinstance(n, ast.Attribute) and re.match("_[a-z]", n.attr)]
        own = {n.attr for n in fields if isinstance(n.ctx, ast.Store)}
        own |= {ast.unparse(n.target) for n in nodes if isinstance(n, ast.AnnAssign)}
        own |= {n.name for n in nodes if isinstance(n, ast.FunctionDef)} | {"_replace", "_asdict"}
        foreign = (n for n in fields if ast.unparse(n.value) not in {"self", "cls", "super()"})
        found += [f"{module}: {ast.unparse(n)}" for n in foreign if n.attr not in own]
    assert found == []


def test_solvers_know_only_the_numerical_libraries():
    assert libraries("_solvers") == {"llvmlite", "numba", "numpy", "scipy", "sparsesvr"}


def test_only_the_backends_import_rpy2():
    assert [part for part in DEPTH if "rpy2" in libraries(part)] == ["_backends"]


def test_importing_and_fitting_load_no_heavy_library():
    code = (
        "import sys, sparsesvr as ss; print(*sys.modules)\n"
        "ss.SparseSVR([1, 3], [1, 2]).fit(9); print(*sys.modules)"
    )
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    imported, fitted = (set(line.split()) for line in run.stdout.splitlines())
    assert "numba" not in imported
    assert not {"rpy2", "matplotlib", "statsmodels", "sklearn"} & fitted
