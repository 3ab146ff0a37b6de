"""Read what a page says of its translations, and of the version that it documents."""

import re

from sitesearch.extract.html.parsing.dom import DomTree, attribute, clean_text
from sitesearch.model.address import resolve

MAX_TRANSLATIONS = 300
MAX_VERSION = 40

_LOCALE = re.compile(r"[A-Za-z]{2,3}(-[A-Za-z0-9]{2,4}){1,2}")
_VERSION_METAS = ("docsearch:version", "docusaurus_version", "readthedocs-version-slug")


def read_translations(tree: DomTree, base: str) -> tuple[str, ...]:
    """Return the sorted URLs of the page's hreflang links.

    The one for "x-default" is left out, since it often leads to a page for choosing a language.
    """
    targets = {
        resolve(base, reference)
        for node in tree.links_by_rel["alternate"][:MAX_TRANSLATIONS]
        if attribute(node, "hreflang").lower() not in ("", "x-default")
        and attribute(node, "type").lower() in ("", "text/html")
        and (reference := attribute(node, "href"))
    }
    return tuple(sorted(filter(None, targets)))


def read_locale(tree: DomTree, url: str, base: str) -> str:
    """Return the page's own hreflang or its `lang`, if that has a region or a script."""
    own = (
        attribute(node, "hreflang")
        for node in tree.links_by_rel["alternate"][:MAX_TRANSLATIONS]
        if "-" in attribute(node, "hreflang") and resolve(base, attribute(node, "href")) == url
    )
    tags = (tag.replace("_", "-") for tag in (*own, attribute(tree.root, "lang")))
    return next(filter(_LOCALE.fullmatch, tags), "")


def read_version(tree: DomTree) -> str:
    """Return the version that a meta tag names. Of a list, such as "2.0,latest", all of it."""
    versions = (clean_text(content) for name, content in tree.metas if name in _VERSION_METAS)
    return next(filter(None, versions), "")[:MAX_VERSION]
