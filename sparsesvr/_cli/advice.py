"""The library's messages advise Python code, which the command line spells as flags."""

import re
from collections.abc import Sequence

from sparsesvr._exceptions import CODE

_IN_WORDS = {
    "scale=True": "the default scaling",
    "group_factors=True": "--group-factors",
    "loss='squared'": "the squared loss",
    "select()": "a tuned fit",
    "SparseSVR.select()": "a tuned fit",
    "average()": "the average command",
    "SparseSVR": "a linear fit (the fit command)",
    "SparseOLS": "Python's SparseOLS",
    "NHSVM": "model (--soft)",
}
# An option that is given a word is a flag. Of those given a number, some are only reported.
_COUNTS = {"n_draws", "landmarks", "threshold"}


def as_flags(message: str, arguments: Sequence[str]) -> str:
    """The message with its code respelt, but for what the user typed, such as a file's name."""

    def respelt(code: re.Match[str]) -> str:
        option, value = code["option"], code["value"] or ""
        if any(code[0] in argument for argument in arguments):
            return code[0]
        if code[0] in _IN_WORDS:
            return _IN_WORDS[code[0]]
        if value.startswith("'") or option in _COUNTS:
            return f"--{option.replace('_', '-')} " + value.strip("'")
        return code[0]

    return CODE.sub(respelt, message)
