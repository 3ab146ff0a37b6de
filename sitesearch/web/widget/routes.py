"""The search box's script, and a search page for owners who would rather link than embed."""

import gzip
import hashlib
import json
import secrets
from functools import cache
from html import escape
from importlib.resources import files
from string import Template

from fastapi import APIRouter, Request, Response
from fastapi.responses import HTMLResponse

from sitesearch.web.responses import EXPECTED_ERRORS, describe_error
from sitesearch.web.service import service_of

router = APIRouter(include_in_schema=False)

# The script's source files, which are concatenated in this order and share one scope.
_SOURCE_FILES = (
    "strings",
    "elements",
    "client",
    "tokens",
    "url_state",
    "theme",
    "hits",
    "suggestions",
    "results",
    "box",
)


@cache
def bundle() -> bytes:
    """Join the source files and the style sheet into one script, so that no build is needed."""
    style = json.dumps(" ".join(_read_resource("box.css").split()))
    sources = "\n".join(_read_resource(f"{name}.js") for name in _SOURCE_FILES)
    return f'(() => {{\n"use strict";\nconst STYLE = {style};\n{sources}}})();\n'.encode()


@router.api_route("/widget.js", methods=["GET", "HEAD"])
async def widget(request: Request) -> Response:
    compressed, etag = _compressed_bundle()
    headers = {
        "ETag": etag,
        "Cache-Control": "public, max-age=3600",
        "Vary": "Accept-Encoding",
        "Access-Control-Allow-Origin": "*",
        "Cross-Origin-Resource-Policy": "cross-origin",
    }
    if etag in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    if "gzip" in request.headers.get("accept-encoding", ""):
        return Response(compressed, 200, headers | {"Content-Encoding": "gzip"}, "text/javascript")
    return Response(bundle(), 200, headers, "text/javascript")


@router.get("/search")
async def search_page(request: Request, key: str = "") -> Response:
    """Serve a page that holds only an inline search box, or that says why the key is refused."""
    service = service_of(request)
    status, content = 200, f'<site-search key="{escape(key)}" inline autofocus></site-search>'
    try:
        await service.run_limited(request, lambda: service.collection_for_key(key))
    except EXPECTED_ERRORS as error:
        status, message, _ = describe_error(error)
        content = f"<p>{escape(message)}</p>"
    nonce = secrets.token_urlsafe()
    headers = {
        "Content-Security-Policy": (
            "default-src 'none'; script-src 'self'; connect-src 'self'; "
            f"style-src 'nonce-{nonce}'; img-src data:; base-uri 'none'"
        ),
        "Referrer-Policy": "no-referrer",  # the address holds the key
        "X-Robots-Tag": "noindex",
    }
    page = Template(_read_resource("page.html")).substitute(content=content, nonce=nonce)
    return HTMLResponse(page, status, headers)


@cache
def _compressed_bundle() -> tuple[bytes, str]:
    """The gzipped script, and its ETag."""
    return gzip.compress(bundle(), mtime=0), f'W/"{hashlib.sha256(bundle()).hexdigest()[:16]}"'


@cache
def _read_resource(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")
