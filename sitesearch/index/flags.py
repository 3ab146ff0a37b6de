"""The terms that say who may read a page, whether it is a listing, and which variant it is.

Others serve to count the pages of a site that have the same picture, date or section.
"""

import hashlib
import re
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import unquote

import msgspec

from sitesearch.model.document import Document

PRIVATE = "private"
INDEX_LISTING = "index-listing"
HAS_VARIANTS = "has-variants"
SUPERSEDED = "superseded"
_FOLDERS_OWN_PAGE = re.compile(r"/([^/]+)/(?:index\.\w+)?(?:\?.*)?$")


class VariantEntry(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """What an engine can list of a page that has variants, without reading its document."""

    set_id: str
    order: int
    language: str
    locale: str
    versions: tuple[str, ...]
    url: str


decode_entry = msgspec.json.Decoder(VariantEntry).decode


def encode_entry(document: Document) -> str | None:
    """Return the page's VariantEntry as text, or None if the page has no variants."""
    if not ((variant := document.variant) and variant.set_id):
        return None
    place = variant.set_id, variant.order, document.language, variant.locale, variant.versions
    return msgspec.json.encode(VariantEntry(*place, document.url)).decode()


def flags_of(document: Document) -> Iterator[str]:
    """Yield the terms of `Field.FLAGS`."""
    yield site_flag(document)
    if document.image:
        yield image_flag(document)
    if date := document.stated_date:
        yield day_flag(document, date)
    if _is_inside_section(document):
        yield section_flag(document.site_section)
    if document.groups:
        yield PRIVATE
        yield from map(group_flag, document.groups)
    if document.listing == "index":
        yield INDEX_LISTING
    if (variant := document.variant) and variant.set_id:
        yield from (HAS_VARIANTS, set_flag(variant.set_id))
        yield from map(version_flag, variant.versions)
        yield from map(other_version_flag, variant.other_versions)
        yield from map(other_language_flag, variant.other_languages)
        if variant.superseded:
            yield SUPERSEDED


def site_flag(document: Document) -> str:
    return _flag("site", document.site)


def image_flag(document: Document) -> str:
    return _flag("image", f"{document.site} {document.image}")


def day_flag(document: Document, date: str) -> str:
    return _flag("day", f"{document.site} {date[:10]}")


def section_flag(section: str) -> str:
    return _flag("section", section)


def group_flag(group: str) -> str:
    return _flag("group", group)


def set_flag(set_id: str) -> str:
    return f"set:{set_id}"


def version_flag(version: str) -> str:
    return _flag("version", version_key(version))


def other_version_flag(version: str) -> str:
    return _flag("other-version", version_key(version))


def other_language_flag(language: str) -> str:
    return _flag("other-language", language)


def version_key(version: str) -> str:
    """Return the form in which the names of versions are compared, so that "V1.0" is "1.0"."""
    return version.strip().lower().removeprefix("v")


def _is_inside_section(document: Document) -> bool:
    """Tell whether the page shows that its first folder is a section of the site.

    The folder's own page does not, since many sites give every page a folder, as in /contact/. Nor
    does an archive, such as /tag/roses/.
    """
    if not document.site_section or document.listing == "archive":
        return False
    folder = _FOLDERS_OWN_PAGE.search(document.url)
    return not folder or unquote(folder[1]) != document.site_section


@lru_cache(maxsize=1000)
def _flag(kind: str, name: str) -> str:
    """A name is hashed, since it may hold spaces and be longer than an engine's terms."""
    return f"{kind}:{hashlib.sha256(name.encode(errors='surrogatepass')).hexdigest()[:32]}"
