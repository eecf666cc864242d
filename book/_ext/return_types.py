"""A Sphinx extension that ends each signature in the API with its return type, as a link."""

import inspect
import re
from typing import Any

from sphinx.application import Sphinx
from sphinx.util.typing import stringify_annotation


def setup(app: Sphinx) -> dict[str, bool]:
    """Register the extension."""
    app.connect("autodoc-process-signature", _with_return_type)
    return {"parallel_read_safe": True}


def _with_return_type(
    app: Sphinx, what: str, name: str, thing: Any, options: object, signature: str, _: object
) -> tuple[str, str] | None:
    if what not in ("function", "method"):
        return None
    annotation = inspect.signature(thing).return_annotation
    if annotation in (inspect.Signature.empty, None, Any):
        return None
    text = re.sub(r"NDArray\[.*?\]", "ndarray", stringify_annotation(annotation, "smart"))
    # Private modules are no part of a name, and "sparsesvr" lets a submodule's link resolve.
    text = re.sub(r"~?sparsesvr(\.[a-z]\w*)?(?:\._\w+)(?:\.\w+)*\.(\w+)", r"~sparsesvr\1.\2", text)
    return signature, text
