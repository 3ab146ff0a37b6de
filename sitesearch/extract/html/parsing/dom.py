"""Decode and parse a page into a DOM tree, using selectolax's Lexbor parser."""

import re
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from html import escape
from itertools import accumulate
from unicodedata import is_normalized, normalize

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode
from w3lib.encoding import html_encoding, html_to_unicode

from sitesearch.model.errors import Unreadable

Node = LexborNode

MAX_DEPTH = 25_000

_ROLE_MAIN = re.compile(rb"""role\s*=\s*["']?main""")
_VOID = "area|base|br|col|embed|hr|img|input|link|meta|param|source|track|wbr"
_UNCLOSED_TAG = re.compile(rf"<(?!(?:{_VOID})\b)([a-z][\w:-]*+)[^<>]*+".encode())
_TAG_END = re.compile(rb"/>")  # splitting by a pattern is quicker than by `bytes.split`
_CDATA = re.compile(rb"(?s)<script\b.*?(?:</script>|\Z)|<!\[CDATA\[(.*?)(?:\]\]>|\Z)")
_NESTING = re.compile(
    rb"<(/?)(?:div|[uod]l|section|article|aside|nav|main|header|footer|pre|blockquote|center"
    rb"|[biu]|em|strong)[\s>]"
)
_SPACES = re.compile("   *")  # two or more; a literal start is quicker to search for
_CONTROL_CHARACTERS = re.compile("[\x01-\x08\x0e-\x1f\x7f\xad\u2060\ufeff]")
# After fewer than three letters, as in "km²", superscript digits are an exponent.
_FOOTNOTE_DIGITS = re.compile(r"[⁰¹²³⁴-⁹](?<=[^\W\d_⁰¹²³⁴-⁹]{3}.)")


def tag_ids(tags: str) -> dict[int, str]:
    """Map the `tag_id` of each of these standard tags to its name. An id is quicker to read."""
    parser = LexborHTMLParser("")
    return {parser.create_node(tag).tag_id: tag for tag in tags.split()}


TEXT_ID, COMMENT_ID = (
    node.tag_id for node in LexborHTMLParser("<p>text<!---->").css("p")[0].iter(include_text=True)
)
# The name under which `DomTree.find_all` gives each kind of node. "embeds" are the elements other
# than <a> that may link to another document or embed it.
_COLLECTED = {
    **tag_ids("a base link meta title script template time main input"),
    **dict.fromkeys(tag_ids("area frame iframe embed object param"), "embeds"),
    COMMENT_ID: "comments",
}


class DomTree:
    """A parsed page. The elements that most steps need are collected once, in a single pass.

    The constructor raises Unreadable if the elements nest too deeply to parse in good time.
    """

    def __init__(self, body: bytes, url: str, content_type: str) -> None:
        source = _as_utf8_html(body, url, content_type)
        self.lowercase_source = source.lower()
        _check_depth(self.lowercase_source)
        self.url = url
        self.size = len(source)
        self._pattern_results: dict[bytes, bool] = {}
        self._parser = LexborHTMLParser(source, options=LexborDocumentOptions.WO_EVENTS)
        assert self._parser.root  # the parser makes <html> of any input
        self.root: Node = self._parser.root
        self.body: Node = self._parser.body or self.root
        self._collect_elements()
        if self._open_shadow_roots():
            self._collect_elements()

    def find_all(self, tag: str) -> list[Node]:
        """Return the nodes of a kind that `_COLLECTED` names. "main" includes role=main."""
        return self._by_tag[tag]

    def search_tag(self, tag: str) -> list[Node]:
        """Search the tree for a tag that is not collected, because only some steps need it."""
        return self._parser.tags(tag)

    @cached_property
    def metas(self) -> list[tuple[str, str]]:
        """A pair of lower-case name and content for each name that a <meta> element has."""
        return [
            (name.strip().lower(), content.strip())
            for node in self.find_all("meta")
            if (content := (attributes := node.attributes).get("content"))
            for key in ("name", "property", "itemprop", "http-equiv")
            if (name := attributes.get(key))
        ]

    @cached_property
    def links_by_rel(self) -> dict[str, list[Node]]:
        """The <link> elements, grouped by each word of their `rel` attribute."""
        found = defaultdict(list)
        for node in self.find_all("link"):
            for relation in (node.attributes.get("rel") or "").lower().split():
                found[relation].append(node)
        return found

    def erase_attributes(self, nodes: list[Node]) -> None:
        """Delete every attribute of these elements except `id` and `class`."""
        for node in nodes:
            for name in node.attributes.keys() - {"id", "class"}:
                del node.attrs[name]
        if nodes:
            self.__dict__.pop("metas", None)

    def html_with_empty_templates(self) -> str:
        """Return the tree as HTML, leaving out the content of its <template> elements."""
        copy = self._parser.clone()
        for template in copy.tags("template"):
            for fragment in template.template_fragments():
                for child in list(fragment.iter(include_text=True)):
                    child.decompose()
        return copy.html or ""

    def source_contains(self, text: bytes) -> bool:
        """Tell whether the page's source, in lower case, contains `text`.

        This is quicker than a CSS selector, so callers use it to skip selectors that cannot match.
        """
        return self.lowercase_source.rfind(text) >= 0  # which takes half the time of `in`

    def source_matches(self, pattern: bytes) -> bool:
        """Like `source_contains`, for a regular expression. It should begin with literal text."""
        if pattern not in self._pattern_results:
            self._pattern_results[pattern] = re.search(pattern, self.lowercase_source) is not None
        return self._pattern_results[pattern]

    def _collect_elements(self) -> None:
        # This loop is quicker than a CSS selector with as many alternatives.
        self._by_tag: dict[str, list[Node]] = defaultdict(list)
        for node in (self.root.parent or self.root).traverse():  # a comment may precede <html>
            if node.tag_id in _COLLECTED:
                self._by_tag[_COLLECTED[node.tag_id]].append(node)
        roles = len(_ROLE_MAIN.findall(self.lowercase_source))
        if roles == 1 and not self._by_tag["main"]:  # the search may stop at the first
            main = self.root.css_first("[role=main]")
            self._by_tag["main"] = [] if main is None else [main]
        elif roles:
            self._by_tag["main"] = self.root.css(":is(main,[role=main])")

    def _open_shadow_roots(self) -> bool:
        """Move declarative shadow DOM out of its <template>, since a browser shows it.

        Return whether the page had any.
        """
        hosts = [node for node in self.find_all("template") if "shadowrootmode" in node.attrs]
        for template in hosts:
            for child in list(template.template_fragments()[0].iter(include_text=True)):
                template.insert_before(child, move=True)
        return bool(hosts)


def attribute(node: Node, name: str) -> str:
    """Return an attribute's value without surrounding spaces, or "" if it is missing.

    `name` must be in lower case. `node.attrs` ignores case, but is slow to find that a name is
    missing.
    """
    return (node.attributes.get(name) or "").strip()


def ancestors(node: Node, limit: int = 30) -> Iterator[Node]:
    """Yield the nearest elements around `node`, from its parent outwards."""
    above = node.parent
    for _ in range(limit):
        if above is None or not above.is_element_node:
            break
        yield above
        above = above.parent


def remove_nodes(nodes: list[Node]) -> bool:
    """Take `nodes` out of their tree, and return whether there were any."""
    for node in nodes:
        node.decompose(recursive=False)
    return bool(nodes)


def clean_text(text: str) -> str:
    """Return `text` on one line, without control characters, and with its accents composed.

    A footnote's mark in superscript digits is set off from its word.
    """
    text = text.strip().replace("\n", " ")
    if "  " in text:
        text = _SPACES.sub(" ", text)
    if not (text.isprintable() or (text := " ".join(text.split())).isprintable()):
        text = " ".join(_CONTROL_CHARACTERS.sub("", text).split())
    if text.isascii() or is_normalized("NFKC", text):  # which no superscript digit is
        return text
    return _FOOTNOTE_DIGITS.sub(r" \g<0>", normalize("NFC", text))


def _as_utf8_html(body: bytes, url: str, content_type: str) -> bytes:
    is_xml = "xml" in content_type.lower() or body[:8].removeprefix(BOM_UTF8).startswith(b"<?xml")
    if html_encoding(content_type, body, url=url) == "utf-8":
        source = body.removeprefix(BOM_UTF8)
    else:
        source = html_to_unicode(content_type, body, url=url)[1].encode()
    return _xhtml_as_html(source) if is_xml else source


def _check_depth(source: bytes) -> None:
    """Refuse extreme nesting, because the parser's time grows with the square of the depth."""
    if len(source) <= 10 * MAX_DEPTH or (tags := source.count(b"<")) <= MAX_DEPTH:
        return
    if tags - sum(map(source.count, (b"</", b"<a ", b"<li"))) > MAX_DEPTH:  # these add no depth
        steps = (-1 if is_end else 1 for is_end in _NESTING.findall(source))
        if max(accumulate(steps), default=0) > MAX_DEPTH:
            raise Unreadable(f"its elements nest over {MAX_DEPTH:,} deep; add the missing end tags")


def _xhtml_as_html(source: bytes) -> bytes:
    """Rewrite what an HTML parser misreads: <script/> as a start tag, and CDATA as a comment."""
    *parts, last = _TAG_END.split(source)
    source = b"".join([*map(_with_end_tag, parts), last])
    return _CDATA.sub(_cdata_as_text, source) if source.rfind(b"![CDATA[") >= 0 else source


def _with_end_tag(source: bytes) -> bytes:
    """Complete the `source` that stands before a "/>", with an end tag if its element needs one."""
    tag = _UNCLOSED_TAG.fullmatch(source, max(source.rfind(b"<"), 0))
    return source + (b"></%b>" % tag[1] if tag else b"/>")


def _cdata_as_text(part: re.Match[bytes]) -> bytes:
    return part[0] if part[1] is None else escape(part[1].decode(errors="replace")).encode()
