"""A parsed page, with the elements that its readers need found in one pass."""

import re
from codecs import BOM_UTF8
from collections import defaultdict
from functools import cached_property
from html import escape
from itertools import accumulate
from unicodedata import normalize

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode
from w3lib.encoding import html_encoding, html_to_unicode

from sitesearch.model.errors import Unreadable

Node = LexborNode

MAX_DEPTH = 25_000

_GATHERED = "base,link,meta,title,script,template,time,main,[role=main]"
_GATHERED_TAGS = frozenset(_GATHERED.split(","))
_VOID = "area|base|br|col|embed|hr|img|input|link|meta|param|source|track|wbr"
_EMPTY_XML_ELEMENT = re.compile(rf"<(?!(?:{_VOID})\b)([a-z][\w:-]*+)([^<>]*+)(?<=/)>")
_CDATA = re.compile(r"(?s)<script\b.*?(?:</script>|\Z)|<!\[CDATA\[(.*?)(?:\]\]>|\Z)")
_NESTING = re.compile(
    rb"<(/?)(?:div|[uod]l|section|article|aside|nav|main|header|footer|pre|blockquote|center"
    rb"|[biu]|em|strong)[\s>]"
)
_CONTROLS = re.compile("[\x01-\x08\x0e-\x1f\x7f\xad\u2060\ufeff]")


class Tree:
    def __init__(self, body: bytes, url: str, content_type: str) -> None:
        source = _as_utf8_html(body, url, content_type)
        self._folded_source = source.lower()
        _check_depth(self._folded_source)
        self.size = len(source)
        self._traces: dict[bytes, bool] = {}
        self._parser = LexborHTMLParser(source, options=LexborDocumentOptions.WO_EVENTS)
        assert self._parser.root  # the parser makes <html> of any input
        self.root: Node = self._parser.root
        self.body: Node = self._parser.body or self.root
        self._gather()
        if self._open_shadow_roots():
            self._gather()

    def all(self, tag: str) -> list[Node]:
        """The gathered elements with this tag. "main" also gives those with that role."""
        return self._by_tag[tag]

    def tagged(self, tag: str) -> list[Node]:
        """The elements with a tag that is not gathered, since only some readers need it."""
        return self._parser.tags(tag)

    @cached_property
    def metas(self) -> list[tuple[str, str]]:
        """Each name of each <meta>, in lower case, with its content."""
        return [
            (name.strip().lower(), content.strip())
            for attributes in (node.attributes for node in self.all("meta"))
            if (content := attributes.get("content"))
            for key in ("name", "property", "itemprop", "http-equiv")
            if (name := attributes.get(key))
        ]

    @cached_property
    def relations(self) -> dict[str, list[Node]]:
        """The <link> elements, by each word of their `rel`."""
        found = defaultdict(list)
        for node in self.all("link"):
            for relation in (node.attrs.get("rel") or "").lower().split():
                found[relation].append(node)
        return found

    def erase_attributes(self, nodes: list[Node]) -> None:
        """Leave these elements with only their id and class."""
        for node in nodes:
            for name in node.attributes.keys() - {"id", "class"}:
                del node.attrs[name]
        if nodes:
            self.__dict__.pop("metas", None)

    def mentions(self, trace: bytes) -> bool:
        """Whether the source, in lower case, matches this pattern: far quicker than selectors."""
        if trace not in self._traces:
            self._traces[trace] = re.search(trace, self._folded_source) is not None
        return self._traces[trace]

    def _gather(self) -> None:
        self._by_tag: dict[str | None, list[Node]] = defaultdict(list)
        for node in self.root.css(_GATHERED):
            tag = node.tag
            self._by_tag[tag if tag in _GATHERED_TAGS else "main"].append(node)

    def _open_shadow_roots(self) -> bool:
        """Put declarative shadow DOM, which a browser shows, in the place of its <template>."""
        hosts = [node for node in self.all("template") if "shadowrootmode" in node.attrs]
        for template in hosts:
            for child in list(template.template_fragments()[0].iter(include_text=True)):
                template.insert_before(child, move=True)
        return bool(hosts)


def attribute(node: Node, name: str) -> str:
    return (node.attrs.get(name) or "").strip()


def clean(text: str) -> str:
    """`text` on one line, without control characters, and with its accents composed."""
    if text.isprintable() and "  " not in text:
        text = text.strip()
    elif not (text := " ".join(text.split())).isprintable():
        text = " ".join(_CONTROLS.sub("", text).split())
    return text if text.isascii() else normalize("NFC", text)


def _as_utf8_html(body: bytes, url: str, content_type: str) -> bytes:
    is_xml = "xml" in content_type.lower() or body[:8].removeprefix(BOM_UTF8).startswith(b"<?xml")
    if not is_xml and html_encoding(content_type, body, url=url) == "utf-8":
        return body.removeprefix(BOM_UTF8)
    text = html_to_unicode(content_type, body, url=url)[1]
    return (_xhtml_as_html(text) if is_xml else text).encode()


def _check_depth(source: bytes) -> None:
    """The parser's time grows with the square of the depth of these elements."""
    if len(source) > 10 * MAX_DEPTH and source.count(b"<") > MAX_DEPTH:
        steps = (-1 if is_end else 1 for is_end in _NESTING.findall(source))
        if max(accumulate(steps), default=0) > MAX_DEPTH:
            raise Unreadable(f"its elements nest over {MAX_DEPTH:,} deep; add the missing end tags")


def _xhtml_as_html(source: str) -> str:
    """An HTML parser takes <script/> for a start tag, and CDATA for a comment."""
    source = _EMPTY_XML_ELEMENT.sub(lambda tag: f"<{tag[1]}{tag[2][:-1]}></{tag[1]}>", source)
    return _CDATA.sub(lambda part: part[0] if part[1] is None else escape(part[1]), source)
