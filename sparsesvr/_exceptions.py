"""The package's errors and warnings."""

import inspect
import re
import warnings
from collections.abc import Mapping

# The Python in a message, which R and the command line respell.
# Quoted text is matched too, so that a user's names pass through whole.
CODE = re.compile(
    r"""(?P<option>\w+)=(?P<value>'[^']*'|[\w.+-]*\w)
    | (?<=not\ )\[(?P<items>[^]]*)\]
    | (?<!\w)'[^']*' | "[^"]*" | `.*`
    | (?:\w+\.)?(?P<word>\w+\(\) | \b(?:True|False|\w+(?:SV[RM]|OLS))\b | (?<=not\ )None\b)""",
    re.VERBOSE,
)


class ConvergenceWarning(UserWarning):
    """A fit stopped before it met its tolerance, or the chains that chose it disagree."""


class EmptyModelWarning(UserWarning):
    """A fit is valid but kept no variable, so it predicts a constant."""


class LeverageWarning(UserWarning):
    """An effect hangs on very few rows: gross cells, or a factor's rare baseline level."""


class UnusedOptionWarning(UserWarning):
    """An option was given that does nothing in that call."""


class InfeasibleError(ValueError):
    """No classifier meets the accuracies ``eta``, because the class ellipsoids overlap.

    Attributes
    ----------
    max_eta : float
        Every common ``eta`` below this value is feasible.
    """

    def __init__(self, message: str, max_eta: float = 0.0) -> None:
        super().__init__(message)
        self.max_eta = max_eta


class MissingColumnError(ValueError):
    """The data lack a column that the model uses."""


class NotNumericError(ValueError):
    """A column holds text where numbers are needed, or numbers that were read as text."""


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Warn at the user's own line, however deep in the package the cause lies."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("sparsesvr."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def warn_unused(reasons: Mapping[str, str]) -> None:
    """Name each of these options, and say why it does nothing."""
    for name, reason in reasons.items():
        warn(f"{name} has no effect here: {reason}.", UnusedOptionWarning)
