"""The text of an import file, which is read line by line and as often as needed."""

import codecs
import io
from collections.abc import Callable, Iterator
from typing import BinaryIO

from w3lib.encoding import html_to_unicode

from sitesearch.extract.sniff import OLE
from sitesearch.model.errors import Unreadable

Source = bytes | Callable[[], BinaryIO]  # a file's bytes, or a function that opens it

_CHUNK_BYTES = 2**16


class SourceText:
    """A file's text. Only one that is not UTF-8 is kept in memory, to detect its encoding.

    Raises Unreadable for a file that holds no text.
    """

    def __init__(self, source: Source) -> None:
        self._source = source
        self.failed_encoding = ""  # the file's encoding, if some of its bytes do not fit that
        with self._open() as file:
            is_document = file.read(len(OLE)).startswith((b"%PDF", OLE))
        if not (is_document or self._is_utf8()):
            self._convert_to_utf8()
        if is_document or "\0" in self.read(10):
            raise Unreadable("it is not UTF-8 text; save it as CSV UTF-8 or JSON Lines")
        if all(line.isspace() for line in self.lines()):
            raise Unreadable("it is empty; export it again")

    def read(self, length: int = -1) -> str:
        """Return the first `length` characters, or all."""
        with io.TextIOWrapper(self._open(), "utf-8-sig", "replace", newline="") as file:
            return file.read(length)

    def lines(self, newline: str | None = "") -> Iterator[str]:
        """Yield the lines with their ends. `newline` is as for `open`."""
        with io.TextIOWrapper(self._open(), "utf-8-sig", "replace", newline=newline) as file:
            yield from file

    def _open(self) -> BinaryIO:
        source = self._source
        return io.BytesIO(source) if isinstance(source, bytes) else source()

    def _is_utf8(self) -> bool:
        decoder = codecs.getincrementaldecoder("utf-8")()
        with self._open() as file:
            try:
                while chunk := file.read(_CHUNK_BYTES):
                    decoder.decode(chunk)
                decoder.decode(b"", final=True)
            except UnicodeDecodeError:
                return False
        return True

    def _convert_to_utf8(self) -> None:
        with self._open() as file:
            body = file.read()
        # Detection would take a few bad bytes for a sign of another encoding, and garble every row.
        if _is_mostly_utf8(body):
            self.failed_encoding = "UTF-8"
            return
        encoding, text = html_to_unicode(None, body)
        if "\ufffd" in text and "\ufffd".encode(encoding, "replace") not in body:
            self.failed_encoding = encoding
        del body
        self._source = text.encode()


def _is_mostly_utf8(body: bytes) -> bool:
    """Whether UTF-8's longer characters far outnumber the bad bytes, as they do not by chance."""
    text = body.decode("utf-8", "ignore")
    bad_bytes = len(body) - len(text.encode())
    return len(text) - len(text.encode("ascii", "ignore")) > 2 * bad_bytes
