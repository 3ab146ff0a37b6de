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

from sitesearch.web.responses import FAILURES, explain
from sitesearch.web.service import service_of

router = APIRouter(include_in_schema=False)

# They share one scope, in this order.
_PARTS = (
    "strings",
    "elements",
    "client",
    "url_state",
    "theme",
    "hits",
    "suggestions",
    "results",
    "box",
)


@cache
def script() -> bytes:
    """The parts and the style sheet as one file, so that there is nothing to build."""
    style = json.dumps(" ".join(_read("box.css").split()))
    parts = "\n".join(_read(f"{name}.js") for name in _PARTS)
    return f'(() => {{\n"use strict";\nconst STYLE = {style};\n{parts}}})();\n'.encode()


@router.api_route("/widget.js", methods=["GET", "HEAD"])
async def widget(request: Request) -> Response:
    compressed, version = _packed()
    headers = {
        "ETag": version,
        "Cache-Control": "public, max-age=3600",
        "Vary": "Accept-Encoding",
        "Access-Control-Allow-Origin": "*",
        "Cross-Origin-Resource-Policy": "cross-origin",
    }
    if version in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    if "gzip" in request.headers.get("accept-encoding", ""):
        return Response(compressed, 200, headers | {"Content-Encoding": "gzip"}, "text/javascript")
    return Response(script(), 200, headers, "text/javascript")


@router.get("/search")
async def search_page(request: Request, key: str = "") -> Response:
    service = service_of(request)
    status, content = 200, f'<site-search key="{escape(key)}" inline autofocus></site-search>'
    try:
        await service.admit(request, lambda: service.collection(key))
    except FAILURES as error:
        status, message, _ = explain(error)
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
    page = Template(_read("page.html")).substitute(content=content, nonce=nonce)
    return HTMLResponse(page, status, headers)


@cache
def _packed() -> tuple[bytes, str]:
    return gzip.compress(script(), mtime=0), f'W/"{hashlib.sha256(script()).hexdigest()[:16]}"'


@cache
def _read(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")
