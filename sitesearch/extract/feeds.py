"""Read the entries of RSS, Atom and JSON Feed documents."""

import html
import io
import json
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from msgspec import Struct
from w3lib.encoding import html_to_unicode

from sitesearch.extract.values import parse_or_report
from sitesearch.model.address import resolve
from sitesearch.model.errors import Unreadable
from sitesearch.model.seed import SeedEntry

# Generators cut summaries at about 50 to 100 words, so a much longer one is the article.
_MAX_SUMMARY_LENGTH = 1500
_TEASER_END = re.compile(
    r"(?i)(…|\.\.\.|\b(read (more|on|the (full|rest|whole))|continue reading|weiterlesen"
    r"|lire la suite|leer más|leia mais|lees meer|läs mer|continua a leggere)\b[^.!?]{0,120})\W*$"
)
_FEED_FOOTER = re.compile(r"The post .{1,300} (appeared first|first appeared) on .{1,200}$")
_BARE_AMPERSAND = re.compile(r"(<!\[CDATA\[.*?(?:\]\]>|\Z))|&(?!#?\w+;)", re.S)
# feedparser would mistake these elements for the entry's own title and content.
_CAPTION = re.compile(r"<(/?)(?:media:title|media:description|itunes:summary|dc:description)\b")
# A fragment that is neither a route, such as #/guide, nor a tracking parameter, such as #ref=rss.
_ANCHOR = re.compile(r"#[^/!=#][^=#]*$")
_XML_DECLARATION = re.compile(r"<\?xml\s[^>]*>")


class FeedEntry(Struct, frozen=True, kw_only=True):
    """One entry of a feed, in the same form for every feed format."""

    url: str  # "" where it has no usable link
    title: str
    summary: str  # HTML
    content: str  # HTML
    keywords: tuple[str, ...]
    language: str
    image: str
    published: str  # ISO 8601, or ""
    modified: str  # ISO 8601, or ""
    is_public: bool = True
    is_part: bool = False  # it links to a part of its page, as a comment does

    def has_full_text(self) -> bool:
        """Tell whether the entry carries the whole article, and not only a teaser."""
        text = _FEED_FOOTER.sub("", _strip_tags(self.content or self.summary)).strip()
        if _TEASER_END.search(text[-200:]):
            return False
        if self.content and len(text) > len(_strip_tags(self.summary)):
            return True
        return len(text) > _MAX_SUMMARY_LENGTH

    def as_html(self) -> str:
        """Return the entry as an HTML page whose whole body is marked to be indexed."""
        body = self.content or self.summary
        metadata = {
            'name="description"': _strip_tags(self.summary) if self.summary != body else "",
            'name="keywords"': ", ".join(self.keywords),
            'property="og:image"': self.image,
            'property="article:published_time"': self.published,
            'property="article:modified_time"': self.modified,
        }
        tags = "".join(f'<meta {k} content="{html.escape(v)}">' for k, v in metadata.items() if v)
        return (
            f'<!doctype html><html lang="{html.escape(self.language)}"><head><meta charset="utf-8">'
            f"<title>{html.escape(self.title)}</title>{tags}</head>"
            f'<body data-swiftype-index="true">{body}</body></html>'
        )


def read_feed(body: bytes, url: str, content_type: str) -> list[SeedEntry]:
    """Return each public page that the feed lists, once and in order, with any full text."""
    entries: dict[str, SeedEntry] = {}
    for item in read_entries(html_to_unicode(content_type, body)[1], url):
        if item.url and item.is_public and item.url not in entries:
            changed = item.modified or item.published
            seconds = datetime.fromisoformat(changed).timestamp() if changed else None
            page = item.as_html() if item.has_full_text() else ""
            published, updated = ("", "") if item.is_part else (item.published, item.modified)
            entries[item.url] = SeedEntry(
                item.url, seconds, html=page, published=published, updated=updated
            )
    return list(entries.values())


def read_entries(text: str, url: str) -> Iterator[FeedEntry]:
    """Yield every entry of a feed. Raises Unreadable if `text` is damaged or is not a feed."""
    text = text.lstrip("\ufeff \t\r\n")
    if text:
        yield from (_json_entries if text[0] in "{[" else _xml_entries)(text, url)


def _xml_entries(text: str, url: str) -> Iterator[FeedEntry]:
    import feedparser

    text = _BARE_AMPERSAND.sub(lambda m: m[1] or "&amp;", _XML_DECLARATION.sub("", text, 1))
    text = _CAPTION.sub(r"<\1caption", text)
    try:
        # Pass a stream, because feedparser opens anything else as a file or a URL. Its sanitiser
        # would drop the attributes that mark regions, and the HTML is only ever read for its text.
        parsed = feedparser.parse(
            io.BytesIO(text.encode()), sanitize_html=False, resolve_relative_uris=False
        )
    except Exception as error:  # its forgiving parser fails in many ways
        raise Unreadable(f"the feed is damaged ({error}); check it with a validator") from error
    if not parsed.get("version") and not parsed.entries:
        raise Unreadable("it is not an RSS, Atom or JSON feed; check its address")
    base = url or parsed.feed.get("link", "")
    for entry in parsed.entries:
        contents = [_as_markup(content) for content in entry.get("content", ())]
        pictures = entry.get("media_thumbnail") or [{}]
        # FeedParserDict answers a missing "updated" with "published", and a warning.
        published, modified = (
            _date(dict.get(entry, name), dict.get(entry, f"{name}_parsed"))
            for name in ("published", "updated")
        )
        link = _link(entry, parsed.get("version", ""))
        yield FeedEntry(
            url=_absolute_url(base, link),
            is_part=bool(_ANCHOR.search(link)),
            title=_strip_tags(_as_markup(entry.get("title_detail", {}))),
            summary=_as_markup(entry.get("summary_detail", {})),
            content=max(contents, key=len, default=""),
            keywords=tuple(
                filter(None, (tag.get("label") or tag.get("term") for tag in entry.get("tags", ())))
            ),
            language=entry.get("content", [{}])[0].get("language")
            or parsed.feed.get("language", ""),
            image=_absolute_url(base, pictures[0].get("url", "")),
            published=published,
            modified=modified,
            # A WordPress export is a feed that also holds drafts, locked posts and menus.
            is_public=entry.get("wp_status", "publish") == "publish"
            and not entry.get("wp_post_password")
            and not entry.get("wp_post_type", "").startswith(("nav_menu", "wp_", "custom_css")),
        )


def _link(entry: Any, version: str) -> str:
    """Return the address of the web page that a feedparser entry stands for."""
    links = [link for link in entry.get("links", ()) if link.get("rel") == "alternate"]
    pages = [link.get("href") for link in sorted(links, key=lambda k: "html" not in k["type"])]
    # feedparser also offers an Atom id, or a guid such as "77", as the link.
    guid = entry.get("link", "") if version.startswith("rss") else ""
    permalink = guid if guid.startswith(("http://", "https://", "/")) else ""
    return next(filter(None, [entry.get("feedburner_origlink"), *pages]), permalink)


def _json_entries(text: str, url: str) -> Iterator[FeedEntry]:
    try:
        feed = json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"the feed is not valid JSON ({error}); generate it again") from error
    if not isinstance(feed, dict) or not isinstance(feed.get("items"), list):
        raise Unreadable('it is JSON, but not a JSON Feed with "items"; check its address')
    base = url or _string(feed, "home_page_url")
    for item in feed["items"]:
        tags = item.get("tags") if isinstance(item, dict) else None
        yield FeedEntry(
            url=_absolute_url(base, _string(item, "url")) or _absolute_url("", _string(item, "id")),
            is_part=bool(_ANCHOR.search(_string(item, "url"))),
            title=_string(item, "title"),
            summary=html.escape(_string(item, "summary")),
            content=_string(item, "content_html") or _paragraphs(_string(item, "content_text")),
            keywords=tuple(t for t in tags if isinstance(t, str)) if isinstance(tags, list) else (),
            language=_string(item, "language") or _string(feed, "language"),
            image=_absolute_url(base, _string(item, "image")),
            published=_date(_string(item, "date_published")),
            modified=_date(_string(item, "date_modified")),
        )


def _string(record: object, key: str) -> str:
    value = record.get(key) if isinstance(record, dict) else None
    # JSON can spell half of a surrogate pair, which nothing can store.
    return value.encode(errors="replace").decode() if isinstance(value, str) else ""


def _absolute_url(base: str, link: str) -> str:
    return (link.strip() and resolve(base, link)) or ""


def _as_markup(detail: dict[str, str]) -> str:
    value = detail.get("value", "")
    return value if "html" in detail.get("type", "") else _paragraphs(value)


def _paragraphs(text: str) -> str:
    return "".join(f"<p>{html.escape(line)}</p>" for line in text.splitlines() if line.strip())


def _strip_tags(markup: str) -> str:
    spaced = re.sub(r"(?i)</(p|div|li)>|<br\s*/?>", " ", markup)
    return " ".join(html.unescape(re.sub(r"</?[A-Za-z][^<>]*>", "", spaced)).split())


def _date(text: str | None, fields: Any = None) -> str:
    """Return a date in ISO 8601, or "" if it cannot be read.

    `fields` is feedparser's parsed form of the date. It is the fallback, because feedparser also
    knows some dates in other languages.
    """
    spellings = [text or "", "{}/{}/{} {}:{:02}:{:02}".format(*fields) if fields else ""]
    return next(filter(None, (parse_or_report("date", each, "date", []) for each in spellings)), "")
