"""The ``sparsesvr`` command: whatever goes wrong becomes one plain message and an exit status."""

import atexit
import gc
import os
import sys
import warnings
from collections.abc import Sequence

from sparsesvr._cli import commands
from sparsesvr._cli.advice import as_flags
from sparsesvr._cli.arguments import parser

# What a shell reports of a program that SIGINT or SIGPIPE ended.
_INTERRUPTED, _PIPE_CLOSED = 130, 141
# No message is this long unless it quotes a vast cell or name. Its ends hold the cause and remedy.
_LONGEST_MESSAGE, _HEAD, _TAIL = 600, 140, 240


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command line, by default the process's own, and return its exit status."""
    # Collecting numba's objects as the process ends would take a sixth of a short command's time.
    atexit.register(gc.freeze)
    argv = sys.argv[1:] if argv is None else argv
    arguments = vars(parser().parse_args(argv))
    try:
        with warnings.catch_warnings(action="default", category=UserWarning):
            warnings.showwarning = lambda message, *_, **__: _say(f"warning: {message}", argv)
            getattr(commands, arguments.pop("command"))(**arguments)
    except KeyboardInterrupt:
        _say("interrupted")
        return _INTERRUPTED
    except BrokenPipeError:
        # Python flushes again as it exits, and would complain of the same pipe.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _PIPE_CLOSED
    except (ValueError, OSError, MemoryError) as error:
        _say(f"error: {_explained(error)}", argv)
        return 1
    return 0


def _explained(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    if isinstance(error, MemoryError):
        return f"Out of memory. {error}"
    return str(error)


def _say(line: str, arguments: Sequence[str] = ()) -> None:
    line = as_flags(line, arguments)
    if len(line) > _LONGEST_MESSAGE:
        line = f"{line[:_HEAD]} ... {line[-_TAIL:]}"
    if sys.stderr:
        print(f"sparsesvr: {line}", file=sys.stderr)
