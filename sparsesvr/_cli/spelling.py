"""Text that no one can tell apart is read as the same, though a saved model may spell it oddly."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable

import pandas as pd

from sparsesvr._exceptions import warn
from sparsesvr._predictor.predictor import Predictor


def as_seen(text: str) -> str:
    """The text with one spelling for each accent, and for a space."""
    return unicodedata.normalize("NFC", text).replace("\xa0", " ")


def as_read(field: str) -> str:
    """What the reader makes of a name or a level."""
    return as_seen(field).strip()


def as_fitted(data: pd.DataFrame, predictor: Predictor) -> pd.DataFrame:
    """A file's names and levels as the model spells them, which pandas may have left padded."""
    features = predictor.features
    data = data.rename(columns=_respelling(features.inputs, data.columns))
    for name, known in features.text_values(predictor.needed).items():
        if list(data.columns).count(name) == 1:
            data[name] = data[name].replace(_respelling(known, data[name]))
    return data


def _respelling(known: Iterable[str], read: Iterable[str]) -> dict[str, str]:
    given, alike = set(read), defaultdict(list)
    for spelling in known:
        if (text := as_read(spelling)) in given:
            alike[text].append(spelling)
    for text, (first, *others) in alike.items():
        if others:
            warn(
                f"The model has both {first!a} and {others[0]!a}, but in a file both are read as "
                f"{text!a}. Merge them and fit again, or predict in Python."
            )
    return {text: first for text, (first, *others) in alike.items() if not others and first != text}
