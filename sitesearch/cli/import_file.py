"""The file that `sitesearch import` reads, as it was when the command began."""

import io
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from sitesearch.model.errors import ConfigError

MAX_IMPORT_BYTES = 500 * 1024 * 1024
STANDARD_INPUT = "-"


@contextmanager
def snapshot(file: str, name: str) -> Iterator[Callable[[], BinaryIO]]:
    """Copy the file, and give a function that opens the copy. `name` is what messages call it.

    An import reads its file several times, for as long as it runs. A pipe can be read only once,
    and the next export may overwrite a file meanwhile.
    """
    too_large = ConfigError(f"{name} is over 500 MB. Split it, and import each part.")
    with _open(file) as stream, tempfile.TemporaryFile(buffering=0) as copy:
        if file != STANDARD_INPUT and Path(file).stat().st_size > MAX_IMPORT_BYTES:
            raise too_large
        try:
            with open(copy.fileno(), "wb", closefd=False) as writer:
                while chunk := stream.read(2**20):
                    writer.write(chunk)
                    if writer.tell() > MAX_IMPORT_BYTES:
                        raise too_large
        except OSError as error:
            raise ConfigError(
                f"{name} cannot be copied to {tempfile.gettempdir()}: {error.strerror}. "
                "Set TMPDIR to a folder that has room for it."
            ) from None
        yield lambda: io.BufferedReader(_Reader(copy.fileno()))


def _open(file: str) -> BinaryIO:
    if file == STANDARD_INPUT:
        if sys.stdin is None or sys.stdin.isatty():
            raise ConfigError(
                "Nothing is piped in. Run it as in: cat pages.csv | sitesearch import -"
            )
        return sys.stdin.buffer
    try:
        return Path(file).open("rb")
    except OSError as error:
        raise ConfigError(f"{file} cannot be read: {error.strerror}. Check its path.") from None


class _Reader(io.RawIOBase):
    """Reads an open file at a position of its own, so that several can do so at once."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor, self._position = descriptor, 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = os.pread(self._descriptor, len(buffer), self._position)
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
