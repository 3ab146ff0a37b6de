"""The search box's strings in each language, and the route from which a page loads its own.

To add a language, put its file in `strings/`, named by its language tag.
"""

import json
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files
from typing import Literal

from fastapi import APIRouter, Request
from msgspec import Struct

from sitesearch.web.responses import JsonResponse

router = APIRouter(include_in_schema=False)

ENGLISH = "en"
_RIGHT_TO_LEFT = ("ar", "fa", "he")
_MAX_TAG_LENGTH = 35
# On CLDR's scale, this admits a language that the readers of another mostly read too, such as
# Norwegian Bokmål for Nynorsk.
_MAX_DISTANCE = 20


class Translation(Struct, frozen=True):
    """The strings of one language. One that holds a number has a form for each plural category."""

    language: str
    direction: Literal["ltr", "rtl"]
    strings: dict[str, str | dict[str, str]]


@router.get("/api/v1/strings")
def strings(request: Request) -> JsonResponse:
    """The strings in the shipped language that is nearest to `language`, or else in English."""
    language = shipped_language([request.query_params.get("language", "")]) or ENGLISH
    return JsonResponse(translation(language), headers={"Cache-Control": "public, max-age=3600"})


@cache
def languages() -> tuple[str, ...]:
    """Return the tags of the shipped languages."""
    names = (file.name for file in files(__package__).joinpath("strings").iterdir())
    return tuple(sorted(name.removesuffix(".json") for name in names if name.endswith(".json")))


@cache
def translation(language: str) -> Translation:
    """Return the strings of one of the `languages`."""
    text = files(__package__).joinpath("strings", f"{language}.json").read_text(encoding="utf-8")
    return Translation(language, "rtl" if language in _RIGHT_TO_LEFT else "ltr", json.loads(text))


def shipped_language(tags: Iterable[str]) -> str:
    """Return the shipped language for the first of these language tags that has one, or ""."""
    return next(filter(None, (_nearest(tag.strip()[:_MAX_TAG_LENGTH]) for tag in tags)), "")


@lru_cache(maxsize=500)
def _nearest(tag: str) -> str:
    from langcodes import closest_supported_match

    if tag.lower() in ("", "und"):
        return ""
    try:
        return closest_supported_match(tag, languages(), _MAX_DISTANCE) or ""
    except ValueError:
        return ""
