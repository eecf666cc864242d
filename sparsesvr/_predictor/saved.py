"""The saved format: JSON with a version and a checksum. The book's page on it has the fields."""

import hashlib
import json
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from sparsesvr import _checks, _files
from sparsesvr._design import Features
from sparsesvr._predictor.predictor import Plain, Predictor

FORMAT = "sparsesvr model"
# A release that changes the format raises this number, and still reads the earlier ones.
VERSION = 2


def write(path: Path, predictor: Predictor, method: str, converged: bool) -> None:
    """Write the file whole, or not at all."""
    content = {
        "format": FORMAT,
        "version": VERSION,
        "written_by": version("sparsesvr"),
        "method": method,
        "converged": converged,
        "kind": predictor.kind,
        "model": predictor.to_plain(),
        "features": predictor.features.to_plain(),
    }
    content = json.loads(json.dumps(content, default=np.ndarray.tolist, allow_nan=False))
    _files.write_whole(path, _indented(content | {"checksum": _checksum(content)}) + "\n")


def read(path: Path, kinds: Iterable[type[Predictor]]) -> tuple[Predictor, str, bool]:
    """A predictor of one of these kinds, the method that made it, and whether that converged."""
    content = _content(path)
    by_name = {kind.kind: kind for kind in kinds}
    if isinstance(name := content.get("kind"), str) and name not in by_name:
        raise ValueError(f"{path} holds a newer kind of model, {name:.40}. Update sparsesvr.")
    try:
        features = Features.from_plain(content["features"])
        predictor = by_name[content["kind"]].from_plain(features, content["model"])
        return predictor, content["method"], _checks.flag("converged", content["converged"])
    except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
        cause = f"it has no {error}" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise ValueError(f"{path} is not a valid model: {cause}.") from None


def _content(path: Path) -> Plain:
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(
            f"{path} is not complete JSON ({error}). It was cut short, or is no saved model."
        ) from None
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise ValueError(f"{path} is JSON, but no model that save() or --save wrote.")
    if isinstance(found := content.get("version"), int) and found > VERSION:
        raise ValueError(
            f"{path} has format version {found}, which is newer than the {VERSION} that this "
            "release reads. Update sparsesvr."
        )
    if content.pop("checksum", None) != _checksum(content):
        raise ValueError(
            f"{path} was edited or damaged after it was saved: its checksum does not match. "
            "Use the original file, or save the fit again."
        )
    return content


def _checksum(content: Plain) -> str:
    """Of the values alone, so that spacing, line ends, key order and 1 for 1.0 do not matter."""
    as_floats = json.loads(json.dumps(content), parse_int=_as_float_if_exact)
    canonical = json.dumps(as_floats, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()


def _as_float_if_exact(digits: str) -> float:
    return float(digits) if len(digits) <= 15 else int(digits)


def _indented(value: Any, margin: str = "\n") -> str:
    """JSON in which a list of plain values, such as a row of numbers, stays on one line."""
    inner = margin + "  "
    if isinstance(value, dict) and value:
        items = (f"{_indented(key)}: {_indented(item, inner)}" for key, item in value.items())
        return "{" + inner + f",{inner}".join(items) + margin + "}"
    if isinstance(value, list) and any(isinstance(item, dict | list) for item in value):
        return (
            "[" + inner + f",{inner}".join(_indented(item, inner) for item in value) + margin + "]"
        )
    return json.dumps(value, ensure_ascii=False)
