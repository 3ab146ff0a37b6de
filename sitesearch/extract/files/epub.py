"""Read the text and metadata of an EPUB book."""

import posixpath
from urllib.parse import unquote

from sitesearch.extract.files.embedded_html import html_blocks
from sitesearch.extract.files.zip_package import ZipPackage, texts_of
from sitesearch.model.errors import Unreadable
from sitesearch.model.page import Block


def read_epub(body: bytes, limit: int) -> tuple[list[Block], dict[str, str]]:
    """Return the chapters in reading order, and metadata under the names that Office files use."""
    package = ZipPackage(body, limit)
    root_file = package.part("META-INF/container.xml").find(".//{*}rootfile")
    path = "" if root_file is None else root_file.get("full-path", "")
    package.require(path)
    book = package.part(path)
    files = {
        item.get("id"): posixpath.normpath(
            posixpath.join(posixpath.dirname(path), unquote(item.get("href", "")))
        )
        for item in book.iterfind("{*}manifest/{*}item")
        if "html" in item.get("media-type", "")
    }
    spine = (item.get("idref") for item in book.iterfind("{*}spine/{*}itemref"))
    chapters = list(dict.fromkeys(files[key] for key in spine if key in files))
    # A book with no copy protection may still list its fonts as encrypted.
    encrypted = package.part("META-INF/encryption.xml").iter("{*}CipherReference")
    if {unquote(reference.get("URI", "")) for reference in encrypted}.intersection(chapters):
        raise Unreadable("it is encrypted for copy protection (DRM); publish a copy without that")
    package.check_size(chapters)

    blocks = [b for name in chapters for b in html_blocks(package.read(name), "text/xml")]
    names = {"title": "title", "description": "description", "created": "date"}
    metadata = {ours: next(iter(texts_of(book, theirs)), "") for ours, theirs in names.items()}
    # Catalogue programs write the description as HTML.
    description = html_blocks(metadata["description"].encode(), "text/html; charset=utf-8")
    return blocks, metadata | {
        "description": " ".join(block.text for block in description),
        "keywords": ", ".join(texts_of(book, "subject")),
        "modified": book.findtext(".//{*}meta[@property='dcterms:modified']", ""),
    }
