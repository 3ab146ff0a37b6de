"""Open an Office Open XML package: the zip archive of XML parts that every Office file is."""

import posixpath
from collections.abc import Iterator
from urllib.parse import unquote

from lxml import etree

from sitesearch.extract.files.zip_package import HAS_PASSWORD, Element, ZipPackage
from sitesearch.extract.sniff import OLE
from sitesearch.model.errors import Unreadable
from sitesearch.model.page import Block

# Fallback repeats a text box for older programs; the others are text that a reader is not shown.
_INVISIBLE = ("{*}Fallback", "{*}del", "{*}moveFrom", "{*}rt")
_CHARACTERS = {"tab": " ", "br": " ", "cr": " ", "noBreakHyphen": "-"}
_TEXT = tuple(f"{{*}}{name}" for name in ("t", *_CHARACTERS))


class OfficePackage(ZipPackage):
    """The parts of a DOCX, PPTX or XLSX file, of which at most `limit` bytes are unpacked."""

    def __init__(self, body: bytes, limit: int) -> None:
        if body.startswith(OLE):
            raise Unreadable(HAS_PASSWORD)
        super().__init__(body, limit)
        self.main = next(self.related("", "officeDocument"), "")
        self.require(self.main)

    def relations(self, name: str) -> dict[str, tuple[str, str]]:
        """Map each relationship id of the part `name` to its type and its target part."""
        folder, file = posixpath.split(name)
        return {
            link.get("Id"): (
                link.get("Type", "").rpartition("/")[2],
                posixpath.normpath(posixpath.join(folder, unquote(link.get("Target")))).lstrip("/"),
            )
            for link in self.part(posixpath.join(folder, "_rels", f"{file}.rels")).iter("{*}*")
            if link.get("Target")
        }

    def related(self, name: str, *kinds: str) -> Iterator[str]:
        """Yield the names of the parts that the part `name` refers to with these types."""
        links = dict.fromkeys(self.relations(name).values())
        return (target for wanted in kinds for kind, target in links if kind == wanted)

    def properties(self) -> dict[str, str]:
        """Return the file's core properties, such as its title and dates."""
        core = self.part(next(self.related("", "core-properties"), ""))
        return {etree.QName(child).localname: child.text or "" for child in core.iter("{*}*")}


def paragraphs(root: Element) -> list[tuple[Element, str]]:
    """Return each paragraph below `root` with its text. A text box follows its own paragraph."""
    etree.strip_elements(root, *_INVISIBLE)
    texts: dict[Element, list[str]] = {paragraph: [] for paragraph in root.iter("{*}p")}
    for node in root.iter(*_TEXT):
        if (paragraph := next(node.iterancestors("{*}p"), None)) is not None:
            texts[paragraph].append(node.text or _CHARACTERS.get(node.tag.rpartition("}")[2], ""))
    return [(paragraph, "".join(pieces)) for paragraph, pieces in texts.items() if pieces]


def plain_blocks(root: Element) -> list[Block]:
    """Return a block for each paragraph below `root`, treating none as a heading."""
    return [Block(text) for _, text in paragraphs(root)]
