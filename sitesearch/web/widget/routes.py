"""The search box's script."""

import gzip
import hashlib
import json
from functools import cache
from importlib.resources import files

from fastapi import APIRouter, Request, Response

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


@cache
def _compressed_bundle() -> tuple[bytes, str]:
    """The gzipped script, and its ETag."""
    return gzip.compress(bundle(), mtime=0), f'W/"{hashlib.sha256(bundle()).hexdigest()[:16]}"'


@cache
def _read_resource(name: str) -> str:
    return files(__package__).joinpath(name).read_text(encoding="utf-8")
