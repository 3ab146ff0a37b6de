"""Find the folders of a site that hold versions of one manual, as /docs/1.0/ and /docs/latest/ do.

A folder's name proves nothing alone: /lessons/1.2/ is no version. So the folders must also have
pages in common, with the same path below them and the same title.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import Protocol

from msgspec import Struct

# The names of the version that readers should get, the likeliest first. "" is the manual's own
# folder, in which Docusaurus keeps that version.
_CURRENT = ("", "stable", "current", "latest")
_UNRELEASED = (
    "next",
    "dev",
    "devel",
    "develop",
    "development",
    "main",
    "master",
    "nightly",
    "beta",
)
_NAMES = "|".join((*_CURRENT[1:], *_UNRELEASED))
_NUMBER = r"(?:v|version-)?\d{1,4}(?:\.(?:\d{1,4}|x))*(?:[-.]?(?:alpha|beta|rc|dev|lts)[.\d]*)?"
_SEGMENT = re.compile(rf"(?i)/(?!(?:19|20)\d\d(?:/|$))({_NUMBER}|{_NAMES})(?=/|$)")
_IN_TITLE = re.compile(rf"(?i)\b(?:{_NAMES})\b|v?\d[\w.]*|\W")
_MANUAL_FOLDER = re.compile(r"(?i)\b(docs?|documentation|manuals?|reference|api)\b")
_INDEX_PAGES = ("", "index.html")
_FEW_PAGES, _MANY_PAGES = 3, 5
MAX_VERSIONS = 300


class VersionFields(Protocol):
    """The fields of a page record that show which version it belongs to."""

    @property
    def title(self) -> str: ...
    @property
    def fingerprint(self) -> str: ...
    @property
    def version(self) -> str: ...


class PathVersion(Struct, frozen=True, gc=False):
    """Where a page stands in a manual that has several versions."""

    key: str  # its URL without the version, which it shares with the same page in other versions
    name: str  # of the version's folder, or "" in the manual's own folder
    rank: int  # 0 for the current version, then the others from the newest down


def path_versions(pages: Mapping[str, VersionFields]) -> dict[str, PathVersion]:
    """Given a site's pages by URL, return the version of each that is in a versioned manual."""
    below: defaultdict[str, list[str]] = defaultdict(list)  # by the folder above a version
    for url in pages:
        for segment in _SEGMENT.finditer(url, url.index("/", 8)):
            below[url[: segment.start()]].append(url)
    found: dict[str, PathVersion] = {}
    for folder, urls in sorted(below.items()):
        # For each path below the version, its URL in each version.
        paths: defaultdict[str, dict[str, str]] = defaultdict(dict)
        for url in sorted(urls):
            name, _, rest = url[len(folder) + 1 :].partition("/")
            paths[rest].setdefault(name, url)
        for rest, copies in paths.items():
            if (plain := f"{folder}/{rest}") in pages and plain not in found:
                copies[""] = plain
        if names := _version_names(folder, paths, pages):
            ranks = {name: rank for rank, name in enumerate(sorted(names, key=_precedence))}
            for rest, copies in paths.items():
                for name in copies.keys() & ranks.keys():
                    version = PathVersion(f"{folder}/{rest}", name, ranks[name])
                    found.setdefault(copies[name], version)
    return found


def version_in_path(path: str) -> str:
    """Return the first segment of a URL's path that could name a version, or ""."""
    return segment[1] if (segment := _SEGMENT.search(path)) else ""


def _version_names(
    folder: str, paths: Mapping[str, Mapping[str, str]], pages: Mapping[str, VersionFields]
) -> set[str]:
    """Return those of a folder's subfolders that are versions of each other."""
    shared = {rest: copies for rest, copies in paths.items() if len(copies) > 1}
    alike = {rest: same for rest, copies in shared.items() if (same := _alike(copies, pages))}
    if not alike or len(alike) * 2 < len(shared):
        return set()
    deep = [same for rest, same in alike.items() if rest not in _INDEX_PAGES]
    names = {name for same in alike.values() for name in same}
    if not any("" in same for same in deep):  # a page that only leads to the versions
        names.discard("")
    copies = [[pages[url] for url in same.values()] for same in alike.values()]
    if len({page.version for same in copies for page in same}) > 1:
        return names
    is_manual = bool(_MANUAL_FOLDER.search(folder))
    is_named = any(name.lower() in _CURRENT[1:] for name in names)
    numbers = [name for name in names if name and name.lower() not in (*_CURRENT, *_UNRELEASED)]
    if not numbers:
        is_evident = (is_named and len(names - {""}) > 1) or (is_manual and len(deep) >= _FEW_PAGES)
    elif all(map(str.isdigit, numbers)):  # as issues, posts and later pages have too
        is_evident = is_manual and (is_named or len(deep) >= _FEW_PAGES)
    else:  # as lessons and chapters have too
        is_evident = is_named or (
            bool(deep)
            and (
                is_manual
                or all(name.lower().startswith("v") for name in numbers)
                or len(deep) >= _MANY_PAGES
                or any(len({page.fingerprint for page in same}) < len(same) for same in copies)
            )
        )
    return names if is_evident and 1 < len(names) <= MAX_VERSIONS else set()


def _alike(copies: Mapping[str, str], pages: Mapping[str, VersionFields]) -> dict[str, str]:
    """Return the copies that share their title with another, apart from numbers and versions."""
    by_title = defaultdict(list)
    for name, url in copies.items():
        by_title[_IN_TITLE.sub("", pages[url].title).casefold()].append(name)
    return {name: copies[name] for names in by_title.values() if len(names) > 1 for name in names}


def _precedence(name: str) -> tuple[int, list[int], str]:
    name = name.lower()
    if name in _CURRENT:
        return _CURRENT.index(name), [], name
    is_unreleased = name in _UNRELEASED or re.search("alpha|beta|rc|dev", name)
    # "2.x" and "2" stand for the newest of their kind, so they come before "2.9".
    numbers = [-int(number) for number in re.findall(r"\d+", name)]
    return len(_CURRENT) + bool(is_unreleased), numbers, name
