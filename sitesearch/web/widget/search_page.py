"""The search page that the service hosts, for owners who would rather link than embed."""

import re
import secrets
from functools import cache
from html import escape
from importlib.resources import files
from string import Template

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse

from sitesearch.model.access import Visitor
from sitesearch.search.access import VisibleIndex
from sitesearch.web.responses import EXPECTED_ERRORS, describe_error
from sitesearch.web.service import Service, service_of
from sitesearch.web.widget.translations import ENGLISH, shipped_language, translation

router = APIRouter(include_in_schema=False)

# A language tag in Accept-Language, and its weight if it has one.
_ACCEPTED = re.compile(
    r"(?:^|,)\s*([a-z]{2,3}(?:[-_][a-z\d]{2,8}){0,3})\s*(?:;\s*q=([01](?:\.\d*)?))?\s*(?=,|$)",
    re.IGNORECASE | re.ASCII,
)
_MAX_HEADER_LENGTH = 500


@router.get("/search")
async def search_page(request: Request, key: str = "", lang: str = "") -> Response:
    """Serve a page that holds only an inline search box, or that says why there is none.

    Its language is the first that has strings: of `lang`, the visitor's, and the collection's.
    """
    service = service_of(request)
    wanted = [*_language_tags(lang), *_language_tags(request.headers.get("accept-language", ""))]
    status, content = 200, f'<site-search key="{escape(key)}" inline autofocus></site-search>'
    try:
        tag = await service.run_limited(request, lambda: _page_language(service, key, wanted))
    except EXPECTED_ERRORS as error:
        status, tag = describe_error(error)[0], _first_with_strings(wanted) or ENGLISH
    texts, nonce = translation(shipped_language([tag])), secrets.token_urlsafe()
    if status != 200:
        names = ["misconfigured", "misconfiguredHint"] if status in (401, 403) else ["unavailable"]
        content = "".join(f"<p>{escape(str(texts.strings[name]))}</p>" for name in names)
    headers = {
        "Content-Security-Policy": (
            "default-src 'none'; script-src 'self'; connect-src 'self'; "
            f"style-src 'nonce-{nonce}'; img-src data: http: https:; base-uri 'none'"
        ),
        "Referrer-Policy": "no-referrer",  # the address holds the key
        "Vary": "Accept-Language",
        "X-Robots-Tag": "noindex",
    }
    page = _template().substitute(
        language=escape(tag),
        direction=texts.direction,
        title=escape(str(texts.strings["search"])),
        content=content,
        nonce=nonce,
    )
    return HTMLResponse(page, status, headers)


def _page_language(service: Service, key: str, wanted: list[str]) -> str:
    """Return the page's language tag. It keeps its region, which formats dates and prices."""
    collection = service.collection_for_key(key)
    if tag := _first_with_strings(wanted):
        return tag
    try:
        index = VisibleIndex(service.searcher(collection.name).index, Visitor())
        pages = index.statistics([]).pages_by_language
    except EXPECTED_ERRORS:  # the box tells the visitor that search is away, and can try again
        return ENGLISH
    return _first_with_strings(sorted(pages, key=lambda language: -pages[language])) or ENGLISH


def _first_with_strings(tags: list[str]) -> str:
    return next((tag for tag in tags if shipped_language([tag])), "")


def _language_tags(header: str) -> list[str]:
    """Return the tags that an Accept-Language header accepts, the preferred first."""
    found = _ACCEPTED.findall(header[:_MAX_HEADER_LENGTH])
    weights = {tag.replace("_", "-"): float(weight or 1) for tag, weight in found}
    return sorted(filter(weights.get, weights), key=lambda tag: -weights[tag])


@cache
def _template() -> Template:
    return Template(files(__package__).joinpath("page.html").read_text(encoding="utf-8"))
