"""Read the text, headings and metadata of a Rich Text Format document.

The libraries for this return deleted and hidden text along with the rest, so none is used.
"""

import re
from collections import defaultdict
from copy import copy

from msgspec import Struct
from w3lib.encoding import resolve_encoding

from sitesearch.extract.files.rtf_tokens import CHARACTERS, CHARSETS, tokens
from sitesearch.model.page import Block

_MAX_DEPTH = 1000
_BODY, _ASIDE, _STYLE, _SKIPPED = "body", "aside", "style", "skipped"
# Where the text of a group goes, by the control word that opens it.
_DESTINATIONS = (
    {"title": "title", "subject": "subject", "keywords": "keywords", "doccomm": "description"}
    | {"stylesheet": _STYLE, "info": "info", "fonttbl": "fonts", "shpinst": "shape"}
    | {"creatim": "created", "revtim": "modified"}
    | dict.fromkeys(["footnote", "shptxt"], _ASIDE)
    | {margin + pages: _ASIDE for margin in ("header", "footer") for pages in ("", *"lrf")}
    | dict.fromkeys(
        ["colortbl", "pict", "objdata", "fldinst", "annotation", "listtext", "pntext", "sp",
         "shprslt", "nonesttables", "xe", "tc"],
        _SKIPPED,
    )
)  # fmt: skip
_PARAGRAPH_ENDS = frozenset(["par", "cell", "nestcell", "row", "sect", "page", "\n", "\r"])
_HEADING_STYLE = re.compile(r"(?i)\s*(?:title|heading ([1-6]))\s*[;,]")


class _Group(Struct):
    """The state that holds inside a pair of braces. An inner group starts with a copy."""

    destination: str = _BODY
    font: int | None = None
    style: int = 0
    level: int = 0
    is_hidden: bool = False
    is_deleted: bool = False
    fallback_length: int = 1  # how many bytes follow a Unicode character, for older programs


def read_rtf(body: bytes) -> tuple[list[Block], dict[str, str]]:
    """Return the body and then its notes, text boxes, headers and footers, and the metadata."""
    if (start := body.find(b"{\\rtf", 0, 100)) < 0:
        raise ValueError("it does not start as one")
    reader = _Reader()
    reader.read(body[start:])
    blocks = reader.blocks[_BODY] + list(dict.fromkeys(reader.blocks[_ASIDE]))
    metadata = {name: reader.take(name) for name in ("title", "subject", "keywords", "description")}
    for name, parts in reader.dates.items():
        if parts.get("yr"):
            metadata[name] = "{:04}-{:02}-{:02}".format(*(parts[p] for p in ("yr", "mo", "dy")))
    return blocks, metadata


class _Reader:
    def __init__(self) -> None:
        self.blocks: dict[str, list[Block]] = {_BODY: [], _ASIDE: []}
        self.dates: dict[str, dict[str, int]] = defaultdict(lambda: defaultdict(int))
        self._texts: dict[str, list[str]] = defaultdict(list)  # by destination
        self._group = _Group()
        self._bytes = bytearray()  # not decoded yet, since a character may take several
        self._to_skip = 0
        self._encoding = "cp1252"
        self._default_font: int | None = None
        self._font_encodings: dict[int | None, str] = {}
        self._style_levels: dict[int, int] = {}

    def read(self, body: bytes) -> None:
        outer: list[_Group] = []
        previous = ""
        for token in tokens(body):
            if isinstance(token, bytes):
                self._bytes += token[self._to_skip :]
                self._to_skip = max(self._to_skip - len(token), 0)
                continue
            word, number = token
            self._decode_bytes()
            self._to_skip = 0
            if word == "{":
                outer.append(self._group)
                self._group = copy(self._group)
                if len(outer) > _MAX_DEPTH:
                    raise ValueError(f"its groups nest over {_MAX_DEPTH:,} deep")
            elif word == "}":
                self._end_group(outer.pop(), is_last=not outer)
                if not outer:
                    return
            elif self._group.destination != _SKIPPED:
                # A star marks a group that a program must skip if it does not know the next word.
                if word in _DESTINATIONS or previous == "*":
                    self._group.destination = _DESTINATIONS.get(word, _SKIPPED)
                else:
                    self._obey(word, number)
            previous = word
        raise ValueError("it ends too early")

    def take(self, destination: str) -> str:
        """Return the text that has gathered for a destination, and forget it."""
        text = "".join(self._texts.pop(destination, ()))
        # A character beyond U+FFFF is written as two halves, as in UTF-16.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")

    def _obey(self, word: str, number: int | None) -> None:
        group, value = self._group, number or 0
        if word == "u":
            self._add(chr(value & 0xFFFF))
            self._to_skip = group.fallback_length
        elif word in CHARACTERS:
            self._add(CHARACTERS[word])
        elif word in _PARAGRAPH_ENDS:
            self._end_paragraph()
        elif word == "f":
            group.font = value
        elif word == "plain":
            group.font, group.is_hidden, group.is_deleted = None, False, False
        elif word == "pard":
            group.level = 0
        elif word == "s":
            group.style, group.level = value, self._style_levels.get(value, 0)
        elif word == "outlinelevel":
            group.level = value + 1 if 0 <= value < 6 else 0
        elif word == "v":
            group.is_hidden = number != 0
        elif word == "deleted":
            group.is_deleted = number != 0
        elif word == "uc":
            group.fallback_length = max(value, 0)
        elif word == "deff":
            self._default_font = value
        elif word == "fcharset" and value in CHARSETS:
            self._font_encodings[group.font] = CHARSETS[value]
        elif word == "ansicpg":
            self._encoding = resolve_encoding(f"cp{value}") or self._encoding
        elif word in ("yr", "mo", "dy") and group.destination in ("created", "modified"):
            self.dates[group.destination][word] = value

    def _decode_bytes(self) -> None:
        if self._bytes and self._group.destination != _SKIPPED:
            font = self._default_font if self._group.font is None else self._group.font
            self._add(self._bytes.decode(self._font_encodings.get(font, self._encoding), "replace"))
        self._bytes.clear()

    def _add(self, text: str) -> None:
        if not (self._group.is_hidden or self._group.is_deleted):
            self._texts[self._group.destination].append(text)

    def _end_paragraph(self) -> None:
        destination = self._group.destination
        if destination in self.blocks and (text := self.take(destination)):
            self.blocks[destination].append(
                Block(text, self._group.level if destination == _BODY else 0)
            )

    def _end_group(self, outer: _Group, *, is_last: bool) -> None:
        group = self._group
        if group.destination == _STYLE:
            built_in = _HEADING_STYLE.match(self.take(_STYLE))
            self._style_levels.setdefault(
                group.style, int(built_in[1] or 1) if built_in else group.level
            )
        elif is_last or outer.destination != group.destination == _ASIDE:
            self._end_paragraph()
        self._group = outer
