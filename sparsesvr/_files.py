"""Writing a file whole or not at all."""

import errno
import os
import shutil
import stat
import tempfile
from pathlib import Path

_ANYONE_WRITES = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


def check_writable(path: Path) -> None:
    """Refuse a write-protected file, which renaming another onto it would replace all the same."""
    if path.is_file() and not (os.access(path, os.W_OK) and path.stat().st_mode & _ANYONE_WRITES):
        raise PermissionError(errno.EACCES, "The file is write-protected", str(path))


def write_whole(path: Path, text: str) -> None:
    """Put all of the text in place at once, or leave whatever was there as it was."""
    if _is_stream(path):
        with path.open("a", encoding="utf-8") as stream:
            stream.write(text)
        return
    check_writable(path)
    file = Path(os.path.realpath(path))
    try:
        with tempfile.TemporaryDirectory(dir=file.parent) as scratch:
            draft = Path(scratch) / file.name
            draft.write_text(text, "utf-8")
            if file.exists():
                shutil.copymode(file, draft)
            draft.replace(file)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def _is_stream(path: Path) -> bool:
    """Whether it is a pipe, a device, or a name such as /dev/stdout for what is already open."""
    if not path.is_file():
        return path.exists()
    if path.parent.resolve() == Path("/dev/fd").resolve():
        return True
    return path.is_symlink() and _is_stream(path.parent / path.readlink())
