"""The search box's script."""

import gzip
import hashlib
import json
import re
from functools import cache
from importlib.resources import files

from fastapi import APIRouter, Request, Response

router = APIRouter(include_in_schema=False)

# The script's source files, which are concatenated in this order and share one scope.
_SOURCE_FILES = (
    "options",
    "strings",
    "elements",
    "client",
    "tokens",
    "tracking",
    "url_state",
    "theme",
    "fields",
    "template",
    "hits",
    "notices",
    "cloud",
    "suggestions",
    "filters",
    "sorting",
    "results",
    "view",
    "frame",
    "keyboard",
    "page",
    "box",
)
_STYLE_SHEETS = ("box", "hits", "results")
# No string in the sources spans lines, so these can go without the script being parsed.
_INDENTS_AND_COMMENT_LINES = re.compile(r"^\s*(?://.*\n\s*)*", re.MULTILINE)


@cache
def bundle() -> bytes:
    """Join the sources, the style sheet and the English strings, so that no build is needed."""
    sheets = "".join(_read_resource(f"{name}.css") for name in _STYLE_SHEETS)
    style = " ".join(re.sub(r"(?s)/\*.*?\*/", "", sheets).split())
    constants = f"const STYLE = {json.dumps(style)}, STRINGS = {_read_resource('strings/en.json')};"
    sources = "\n".join([constants, *(_read_resource(f"{name}.js") for name in _SOURCE_FILES)])
    script = _INDENTS_AND_COMMENT_LINES.sub("", sources)
    return f'(() => {{\n"use strict";\n{script}}})();\n'.encode()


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
