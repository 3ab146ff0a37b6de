"""What a parsing worker does: one parse gives a page's links, directives and content."""

import importlib
import resource
from contextlib import suppress

from msgspec.structs import replace

from sitesearch.extract.packing import digest_of, pack
from sitesearch.extract.reader import read_page
from sitesearch.extract.sniff import ContentKind
from sitesearch.model.fetch import PackedContent, ParseData
from sitesearch.model.page import Template
from sitesearch.model.site import Site
from sitesearch.policy.scope import authority


class _Parser:
    def __init__(self, site: Site, template: Template) -> None:
        self._site, self._template, self._digest = site, template, digest_of(template)
        host = authority(site.url)
        self._origins = tuple(f"http{s}://{www}{host}/" for s in ("s", "") for www in ("", "www."))

    def parse(
        self, body: bytes, url: str, content_type: str, kind: ContentKind, disposition: str
    ) -> tuple[ParseData, PackedContent]:
        ocr = None
        if kind is not ContentKind.HTML:
            from sitesearch.crawl.workers.tesseract import Tesseract  # it is slow to import

            ocr = Tesseract(self._site)
        page = read_page(
            body, url, content_type, self._site, kind, disposition=disposition, ocr=ocr
        )
        if "#" in url:  # these belong to the app's document, and not to each of its routes
            page = replace(page, translations=())
        links = [link for link in page.links if link.url.startswith(self._origins)]
        parse_data = ParseData(
            links=tuple(dict.fromkeys([link.url for link in links])),
            robots=page.robots,
            canonical=page.canonical,
            refresh=page.refresh,
            feeds=page.feeds,
            shell=page.shell,
            empty=page.is_empty,
            soft_error=page.soft_error,
            ocr_setup=ocr.setup if ocr else "",
            unmatched_selectors=page.unmatched_selectors,
        )
        if self._site.has_credentials and kind is ContentKind.HTML:
            from sitesearch.extract.html.action_links import read_action_links

            found, links = read_action_links(body, url, content_type, links)
            ours = tuple(link for link in found if link.startswith(self._origins))
            parse_data = replace(parse_data, action_links=ours)
        return parse_data, pack(page, links, self._template, self._digest)


_parser: _Parser


def initialize(site: Site, template: Template, *, for_files: bool) -> None:
    """The first call in a new process."""
    global _parser
    _parser = _Parser(site, template)
    if for_files:
        with suppress(ValueError):  # the process already has a lower cap
            resource.setrlimit(resource.RLIMIT_DATA, (site.file_memory, site.file_memory))
    else:
        importlib.import_module("sitesearch.extract.html")  # while robots.txt is being fetched


def parse_response(
    body: bytes, url: str, content_type: str, kind: ContentKind, disposition: str = ""
) -> tuple[ParseData, PackedContent]:
    return _parser.parse(body, url, content_type, kind, disposition)
