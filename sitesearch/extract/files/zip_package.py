"""Open the zip archive of XML parts that an Office, OpenDocument or EPUB file is."""

import io
import zipfile
from collections.abc import Iterable
from typing import Any

from lxml import etree

from sitesearch.model.errors import Unreadable

Element = Any

HAS_PASSWORD = "it needs a password; publish a copy without one"
_ENCRYPTED_FLAG = 1


class ZipPackage:
    """The parts of a zip archive, of which at most `limit` bytes are unpacked.

    The names of parts are compared without regard to case.
    """

    def __init__(self, body: bytes, limit: int) -> None:
        self._archive = zipfile.ZipFile(io.BytesIO(body))
        self._entries = {e.filename.lower().lstrip("/"): e for e in self._archive.infolist()}
        self._limit = self._left = limit
        for entry in self._entries.values():
            if entry.flag_bits & _ENCRYPTED_FLAG:
                raise Unreadable(HAS_PASSWORD)
            # These formats allow no other method, and zipfile cannot limit what the others unpack.
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise ValueError("a part is compressed with another method than deflate")
        # Pictures are never unpacked, so they do not count.
        self.check_size(name for name in self._entries if name.endswith(".xml"))

    def require(self, name: str) -> None:
        """Raise ValueError if the file lacks `name`, its main part."""
        if name.lower() not in self._entries:
            raise ValueError("its main part is missing")

    def check_size(self, names: Iterable[str]) -> None:
        """Raise Unreadable if unpacking these parts would pass the limit."""
        entries = (self._entries.get(name.lower()) for name in names)
        if sum(entry.file_size for entry in entries if entry) > self._left:
            raise Unreadable(f"it unpacks to over {self._limit:,} bytes; raise max_file_size")

    def read(self, name: str) -> bytes:
        """Return the bytes of a part, or none if the part is missing."""
        if (entry := self._entries.get(name.lower())) is None:
            return b""
        self.check_size([name])
        self._left -= entry.file_size
        with self._archive.open(entry) as stream:
            return stream.read(entry.file_size)  # no more, even if the stated size is false

    def part(self, name: str) -> Element:
        """Return the root element of a part, or an empty element if the part is missing."""
        if name.lower() not in self._entries:
            return etree.Element("missing")
        parser = etree.XMLParser(resolve_entities=False, no_network=True)
        return etree.fromstring(self.read(name), parser)


def attribute(element: Element, name: str) -> str:
    """Return an attribute in any namespace, since the versions of a format differ in it."""
    pairs = () if element is None else element.items()
    return next((value for key, value in pairs if key.endswith("}" + name)), "")


def texts_of(root: Element, name: str) -> list[str]:
    """Return the text of each element below `root` that has this name, in any namespace."""
    return [element.text for element in root.iter("{*}" + name) if element.text]
