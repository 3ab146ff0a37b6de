"""Pages, sitemaps, feeds and files for a test's site to serve."""

from __future__ import annotations

import random
import re
from dataclasses import dataclass, field

HTML = "text/html; charset=utf-8"
VOCABULARY = re.findall(
    r"\w+",
    "river stone garden window market bridge winter candle forest letter engine harvest "
    "mirror island ladder meadow needle orchard pepper rabbit saddle timber valley wagon "
    "anchor basket cellar desert feather glacier hammer jacket kettle lantern magnet ",
)


@dataclass
class Reply:
    body: str | bytes = b""
    type: str = HTML
    status: int = 200
    headers: dict[str, str] = field(default_factory=dict)
    etag: bool = False  # send an ETag, and answer 304 when it matches


def prose(seed: str, words: int = 40) -> str:
    """Filler that differs from page to page, so that no two pages are duplicates."""
    return " ".join(random.Random(seed).choices(VOCABULARY, k=words)).capitalize() + "."


def links(*targets: str) -> str:
    return " ".join(f'<a href="{target}">more</a>' for target in targets)


def page(word: str, *targets: str, head: str = "", body: str = "") -> str:
    """An ordinary page that `word` identifies, linking to `targets`."""
    content = f"<h1>{word}</h1><p>{word} {prose(word)}</p>{body}<p>{links(*targets)}</p>"
    return document(word, f"<main>{content}</main>", head)


def document(title: str, body: str, head: str = "", lang: str = "en") -> str:
    return (
        f'<!doctype html><html lang="{lang}"><head><title>{title}</title>{head}</head>'
        f"<body>{body}</body></html>"
    )


def canonical(target: str) -> str:
    return f'<link rel="canonical" href="{target}">'


def redirect(target: str, status: int = 301) -> Reply:
    return Reply(status=status, headers={"Location": target})


def text(body: str | bytes) -> Reply:
    return Reply(body, "text/plain")


def xml(body: str | bytes) -> Reply:
    return Reply(body, "application/xml")


def sitemap(*urls: str) -> str:
    entries = "".join(f"<url><loc>{url}</loc></url>" for url in urls)
    return (
        '<?xml version="1.0" encoding="UTF-8"?>'
        f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'
    )


def sitemap_index(*urls: str) -> str:
    entries = "".join(f"<sitemap><loc>{url}</loc></sitemap>" for url in urls)
    return (
        '<?xml version="1.0" encoding="UTF-8"?>'
        f'<sitemapindex xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</sitemapindex>'
    )


def rss(*items: str) -> Reply:
    entries = "".join(f"<item>{item}</item>" for item in items)
    return Reply(
        '<?xml version="1.0"?>'
        '<rss version="2.0" xmlns:content="http://purl.org/rss/1.0/modules/content/">'
        f"<channel><title>News</title>{entries}</channel></rss>",
        "application/rss+xml",
    )


def pdf(words: str) -> bytes:
    """A one-page PDF with no title in its metadata."""
    stream = f"BT /F1 12 Tf 40 700 Td ({words}) Tj ET"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R"
        "/Resources<</Font<</F1 5 0 R>>>>>>",
        f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    out, table = "%PDF-1.4\n", ""
    for number, body in enumerate(objects, 1):
        table += f"{len(out):010d} 00000 n \n"
        out += f"{number} 0 obj\n{body}\nendobj\n"
    trailer = f"trailer\n<</Size 6/Root 1 0 R>>\nstartxref\n{len(out)}\n%%EOF\n"
    return f"{out}xref\n0 6\n0000000000 65535 f \n{table}{trailer}".encode()


def words(value: str) -> set[str]:
    return set(re.findall(r"\w+", value.lower()))
