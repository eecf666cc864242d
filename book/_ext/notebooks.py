"""A Sphinx extension that offers each page with code as a notebook that stands alone.

Its Markdown is plain, with the book's macros written out. A cell that needs more than the package
becomes text, one whose code is not shown becomes its output, and the checks of the
prose are left out.
"""

import re
from pathlib import Path
from typing import Any

import cells
import nbformat
from docutils import nodes
from sphinx.application import Sphinx


def setup(app: Sphinx) -> dict[str, bool]:
    """Run before the theme lays out its download buttons, at priority 501."""
    app.connect("html-page-context", _offer_notebook, priority=400)
    return {"parallel_read_safe": True}


def _offer_notebook(app: Sphinx, page: str, _: str, context: dict[str, Any], tree: object) -> None:
    if "kernelspec" not in app.env.metadata.get(page, {}):
        return
    executed = Path(app.env.mystnb_config.output_folder, f"{page}.ipynb")
    notebook = nbformat.read(executed, nbformat.NO_CONVERT)
    notebook.metadata = {"kernelspec": notebook.metadata["kernelspec"]}
    notebook.cells = [
        _standing_alone(cell, app, page)
        for cell in notebook.cells
        if "remove-cell" not in cell.metadata.get("tags", [])
    ]
    if not any(cell.cell_type == "code" for cell in notebook.cells):
        return
    target = Path(app.outdir, "_sources", f"{page}.ipynb")
    target.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(notebook, target)
    context["ipynb_source"] = f"{page}.ipynb"


def _standing_alone(cell: nbformat.NotebookNode, app: Sphinx, page: str) -> nbformat.NotebookNode:
    if cell.cell_type == "markdown":
        return nbformat.v4.new_markdown_cell(_plain(cell.source, app, page))
    if "remove-input" in cell.metadata.get("tags", []):
        return nbformat.v4.new_markdown_cell("\n\n".join(map(_shown, cell.outputs)))
    if needed := cells.needs(cell.metadata.get("tags"), cell.source):
        text = f"*This needs {cells.describe(needed)}:*\n\n{cells.as_text(cell.source)}"
        return nbformat.v4.new_markdown_cell(text)
    cell.metadata = {}
    return cell


def _shown(output: nbformat.NotebookNode) -> str:
    return f"```\n{output.text}```" if output.output_type == "stream" else output.data["text/html"]


def _plain(text: str, app: Sphinx, page: str) -> str:
    """MyST's roles, directives and links to other pages, as any notebook can show them."""
    folder = app.env.doc2path(page)
    rules = {
        r"```\{include\} (\S+)\n```": lambda m: (Path(folder).parent / m[1]).read_text("utf-8"),
        r"(?s)```\{(note|tip|warning)\}\n(.*?)```": lambda m: f"**{m[1].title()}.** {m[2]}",
        r"(?m)^\$\$ \(([\w-]+)\)$": lambda m: f"\\tag{{{_equation_number(m[1], app)}}}\n$$",
        r"\{eq\}`(.+?)`": lambda m: f"({_equation_number(m[1], app)})",
        r"\{cite:\w+\}`(.+?)`": lambda m: f"({_citations(m[1], app)})",
        r"\{py:\w+\}`~?(.+?)`": r"`\1`",
        r"\[([^][]+)\]\((?:[\w./-]+\.md)?(?:#[\w-]+)?\)": r"\1",
    }
    for pattern, replacement in rules.items():
        text = re.sub(pattern, replacement, text)
    return _without_macros(text, app.config.mathjax3_config["tex"]["macros"])


def _equation_number(label: str, app: Sphinx) -> int:
    page, _ = app.env.get_domain("math").equations[label]
    return app.env.toc_fignumbers[page]["displaymath"][nodes.make_id(f"equation-{label}")][-1]


def _citations(keys: str, app: Sphinx) -> str:
    entries = app.env.get_domain("cite").bibdata.data.entries
    titles = (re.sub("[{}]", "", entries[key.strip()].fields["title"]) for key in keys.split(","))
    return "; ".join(f"*{title}*" for title in titles)


def _without_macros(text: str, macros: dict[str, Any]) -> str:
    """Each macro has no argument, or one in braces."""
    for name, definition in macros.items():
        if isinstance(definition, str):
            text = re.sub(rf"\\{name}(?![A-Za-z])", _literal(definition), text)
            continue
        while (start := text.find(f"\\{name}{{")) >= 0:
            opening = start + len(name) + 1
            closing = _closing_brace(text, opening)
            written_out = definition[0].replace("#1", text[opening + 1 : closing])
            text = f"{text[:start]}{{{written_out}}}{text[closing + 1 :]}"
    return text


def _literal(definition: str) -> str:
    """Braced, so that it can follow ^ or _, unless it is an operator and takes limits."""
    braced = definition if definition.startswith(r"\operatorname") else f"{{{definition}}}"
    return braced.replace("\\", r"\\")


def _closing_brace(text: str, opening: int) -> int:
    depth = 0
    for position in range(opening, len(text)):
        depth += {"{": 1, "}": -1}.get(text[position], 0)
        if not depth:
            return position
    raise ValueError(f"A brace is never closed: {text[opening : opening + 40]}")
