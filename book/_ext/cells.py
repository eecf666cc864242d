"""A Sphinx extension that says what each code cell needs, and shows it in its own language.

A cell tagged ``needs-X`` needs X, which is R, a data set or a Python module. A build that lacks X
shows the cell without running it, and under CI it fails. A cell that starts with ``%%bash`` or
``%%script Rscript -`` is shown without that line, so that it can be copied into a shell or into R.
"""

import os
import re
import shutil
from functools import cache
from importlib.util import find_spec

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging

from sparsesvr import datasets

SHELL, R = "%%bash\n", "%%script Rscript -\n"
LANGUAGES = {SHELL: ("bash", "In a shell"), R: ("r", "In R")}
CELL = re.compile(r"^```\{code-cell\}.*\n((?::.*\n)*)\n?((?s:.*?))^```$", re.MULTILINE)


def setup(app: Sphinx) -> dict[str, bool]:
    """Register the extension."""
    app.connect("source-read", _leave_out_what_cannot_run)
    app.connect("doctree-read", _label_cells)
    return {"parallel_read_safe": True}


def needs(tags: object, code: str) -> list[str]:
    """What a cell needs beside the package. The tags are a list, or the text of one."""
    tagged = re.findall(r"needs-(\w+)", str(tags))
    return list(dict.fromkeys(["R", *tagged] if code.startswith(R) else tagged))


def describe(needed: list[str]) -> str:
    """The needs in words."""
    names = {"sklearn": "scikit-learn"} | {name: f"the {name} data" for name in _data_sets()}
    return ", ".join(names.get(need, need) for need in needed)


def as_text(code: str) -> str:
    """A cell as a Markdown block that is not run."""
    magic = _magic(code)
    language = LANGUAGES[magic][0] if magic else "python"
    return f"```{language}\n{code.removeprefix(magic).rstrip()}\n```"


def _magic(code: str) -> str:
    return next((magic for magic in LANGUAGES if code.startswith(magic)), "")


@cache
def _data_sets() -> dict[str, bool]:
    return datasets.catalogue()["available"].to_dict()


def _is_present(need: str) -> bool:
    if need == "R":
        return bool(shutil.which("Rscript"))
    return _data_sets()[need] if need in _data_sets() else bool(find_spec(need))


def _leave_out_what_cannot_run(app: Sphinx, page: str, source: list[str]) -> None:
    def replace(cell: re.Match[str]) -> str:
        options, code = cell.groups()
        missing = [need for need in needs(options, code) if not _is_present(need)]
        if not missing:
            return cell[0]
        message = f"This build lacks {describe(missing)}, so a cell here was not run."
        if os.environ.get("CI"):
            logging.getLogger(__name__).warning(message, location=page)
        shown = "" if "remove-" in options else as_text(code)
        return f"{shown}\n\n```{{warning}}\n{message}\n```"

    source[0] = CELL.sub(replace, source[0])


def _label_cells(app: Sphinx, page: nodes.document) -> None:
    for part in list(page.findall(nodes.container)):
        if "cell_input" in part["classes"]:
            _label(part)
        elif "cell_output" in part["classes"]:
            _report_stderr(part)
            _join_printed_text(part)
            _let_single_lines_wrap(part)


def _label(source: nodes.container) -> None:
    block = source.next_node(nodes.literal_block)
    code = block.astext()
    needed = needs(source.parent["cell_metadata"].get("tags"), code)
    label = f"Needs {describe(needed)}" if needed else ""
    if magic := _magic(code):
        block["language"], label = LANGUAGES[magic]
        _set_text(block, code.removeprefix(magic))
    if label:
        source.insert(0, nodes.paragraph(text=label, classes=["cell-label"]))


def _report_stderr(output: nodes.container) -> None:
    """A warning that a page does not expect fails the build. MyST-NB's report omits its text."""
    for block in output.findall(nodes.literal_block):
        if "stderr" in block["classes"]:
            message = f"A cell wrote to stderr: {block.astext().strip()}"
            logging.getLogger(__name__).warning(message, location=block)


def _join_printed_text(output: nodes.container) -> None:
    """A subprocess prints in arbitrary pieces, and MyST-NB's merging ends a line at each."""
    for first, second in reversed(list(zip(output.children, output.children[1:], strict=False))):
        if "stream" in first["classes"] and "stream" in second["classes"]:
            _set_text(first, first.astext() + second.astext())
            output.remove(second)


def _let_single_lines_wrap(output: nodes.container) -> None:
    """One line, such as an error's message, is no table that wrapping would spoil."""
    for block in output.findall(nodes.literal_block):
        if "\n" not in block.astext().strip():
            block["classes"].append("one-line")


def _set_text(block: nodes.literal_block, text: str) -> None:
    block.rawsource, block[:] = text, [nodes.Text(text)]
