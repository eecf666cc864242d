"""A Sphinx extension that gives each plot its true width, and insists on a text alternative."""

from pathlib import Path

from docutils import nodes
from PIL import Image
from sphinx.application import Sphinx
from sphinx.util import logging

CSS_PIXELS_PER_INCH = 96
# Anything wider would shrink too far on a phone, so there it scrolls instead.
WIDEST_TO_SHRINK = 5.8


def setup(app: Sphinx) -> dict[str, bool]:
    """Run after Sphinx has located the images, at priority 500."""
    app.connect("doctree-read", _finish_plots, priority=600)
    return {"parallel_read_safe": True}


def _finish_plots(app: Sphinx, page: nodes.document) -> None:
    for image in page.findall(nodes.image):
        with Image.open(Path(app.srcdir, image["uri"])) as file:
            inches = file.width / file.info["dpi"][0]
        image["width"] = f"{inches * CSS_PIXELS_PER_INCH:.0f}px"
        if inches > WIDEST_TO_SHRINK:
            image["classes"].append("wide")
        if not image.get("alt"):
            remedy = 'Give its cell the option :mystnb: {image: {alt: "..."}}'
            logging.getLogger(__name__).warning(f"A plot has no alt text. {remedy}", location=image)
