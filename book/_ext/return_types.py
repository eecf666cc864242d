"""A Sphinx extension that links the package's classes where the API names them as types."""

import inspect
import re
from typing import Any, TypeVar

from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.typing import stringify_annotation

import sparsesvr


def setup(app: Sphinx) -> dict[str, bool]:
    """Register the extension."""
    app.connect("config-inited", _link_only_our_classes, priority=600)
    app.connect("autodoc-process-signature", _with_return_type)
    return {"parallel_read_safe": True}


def _link_only_our_classes(app: Sphinx, config: Config) -> None:
    """Numpydoc's own table points into Python's and NumPy's manuals, which need a network."""
    config.numpydoc_xref_ignore = "all"
    classes = [name for name in sparsesvr.__all__ if name[0].isupper()]
    config.numpydoc_xref_aliases_complete = {name: f"sparsesvr.{name}" for name in classes}


def _with_return_type(
    app: Sphinx, what: str, name: str, thing: Any, options: object, signature: str, _: object
) -> tuple[str, str] | None:
    if what not in ("function", "method"):
        return None
    annotation = inspect.get_annotations(thing).get("return")
    if annotation in (None, Any) or isinstance(annotation, TypeVar):
        return None
    text = re.sub(r"NDArray\[.*?\]", "ndarray", stringify_annotation(annotation, "smart"))
    # Private modules are no part of a name, and "sparsesvr" lets a submodule's link resolve.
    text = re.sub(r"~?sparsesvr(\.[a-z]\w*)?(?:\._\w+)(?:\.\w+)*\.(\w+)", r"~sparsesvr\1.\2", text)
    return signature, text
