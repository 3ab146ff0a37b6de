"""What the PDF reader needs of an OCR program, which its caller hands in."""

from typing import Protocol

from msgspec import Struct


class RecognisedParagraph(Struct, frozen=True):
    """A paragraph that was read from a picture."""

    lines: list[str]
    height: float  # of its typical word, in pixels


class OcrStopped(Exception):
    """No further page can be read. The message gives the cause and the remedy."""


class OcrMissing(OcrStopped):
    """No OCR program is installed."""


class Ocr(Protocol):
    """Reads the scanned pages of one file."""

    def check(self) -> None:
        """Raise OcrStopped if no page can be read now, so that none is drawn in vain."""

    def read(self, image: bytes) -> list[RecognisedParagraph]:
        """Return the text in a PGM picture of a page. Raises OcrStopped."""
