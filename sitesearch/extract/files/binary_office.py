"""Read the DOC, XLS and PPT files of Microsoft Office 97 to 2003."""

import io
import re
from collections.abc import Iterable, Iterator
from typing import Any

import olefile
from w3lib.encoding import resolve_encoding

from sitesearch.extract.files.zip_package import HAS_PASSWORD
from sitesearch.extract.sniff import ContentKind
from sitesearch.model.errors import Unreadable
from sitesearch.model.page import Block

# The first records of a workbook: BOF, perhaps WriteProtect, and then FilePass.
_ENCRYPTED_WORKBOOK = re.compile(rb"\x09\x08\x10\0.{16}(\x86\0\0\0)?\x2f\0", re.S)


def read_binary_office(body: bytes, kind: ContentKind) -> tuple[Iterable[Block], dict[str, str]]:
    """Return a file's blocks, and its metadata under the names that newer Office files use."""
    with olefile.OleFileIO(io.BytesIO(body)) as container:
        if _is_encrypted(container):
            raise Unreadable(HAS_PASSWORD)
        metadata = _metadata(container.get_metadata())
    if kind is ContentKind.XLS:
        from sitesearch.extract.files.workbook import workbook_blocks

        return workbook_blocks(body), metadata

    from office_oxide import Document, OfficeOxideError

    try:
        document = Document.from_bytes(body, "doc" if kind is ContentKind.DOC else "ppt")
    except OfficeOxideError as error:
        if "encrypted" in str(error):
            raise Unreadable(HAS_PASSWORD) from error
        raise
    return _blocks(document.to_ir()["sections"]), metadata


def _is_encrypted(container: Any) -> bool:
    """Tell whether a file has a password. office_oxide finds that of a DOC file by itself."""
    if container.exists("EncryptedPackage") or container.exists("EncryptedSummary"):
        return True
    return container.exists("Workbook") and bool(
        _ENCRYPTED_WORKBOOK.match(container.openstream("Workbook").read(32))
    )


def _blocks(node: Any) -> Iterator[Block]:
    """Yield the paragraphs in office_oxide's tree, without hidden slides and comments."""
    if isinstance(node, list):
        for child in node:
            yield from _blocks(child)
    elif isinstance(node, dict) and not node.get("hidden") and node.get("marker") != "comment":
        if node.get("type") in ("heading", "paragraph"):
            text = "".join(run.get("text", " ") for run in node["content"])
            yield Block(text, min(node.get("level", 0), 6))
        else:
            yield from _blocks(list(node.values()))


def _metadata(summary: Any) -> dict[str, str]:
    code_page = (summary.codepage or 0) & 0xFFFF  # olefile reads it as a signed number
    encoding = resolve_encoding(f"cp{code_page}") or "cp1252"
    values = {
        "title": summary.title,
        "subject": summary.subject,
        "keywords": summary.keywords,
        "description": summary.comments,
    }
    dates = {"created": summary.create_time, "modified": summary.last_saved_time}
    # A date that is not set is stored as the year 1601.
    values |= {name: date.isoformat() for name, date in dates.items() if date and date.year > 1601}
    return {
        name: value.decode(encoding, "replace") if isinstance(value, bytes) else str(value or "")
        for name, value in values.items()
    }
