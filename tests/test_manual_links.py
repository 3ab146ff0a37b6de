"""The links within the manual, and the source's references to it, all lead somewhere."""

import re
from collections import Counter
from functools import cache
from itertools import pairwise
from urllib.parse import unquote, urlsplit

from markdown_it import MarkdownIt

from tests.support.product import PROJECT

README = PROJECT / "README.md"
PAGES = [README, PROJECT / "CHANGELOG.md", *sorted(PROJECT.glob("docs/*.md"))]
SOURCE_FOLDERS = "sitesearch", "settings", "examples", "tools", "benchmarks"
SOURCE_SUFFIXES = ".py", ".html", ".js", ".toml", ".conf"


@cache
def parsed(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


@cache
def anchors(page):
    """The anchors that GitHub gives a page's headings. It numbers those that repeat."""
    seen, found = Counter(), set()
    for opening, heading in pairwise(parsed(page)):
        if opening.type == "heading_open":
            text = "".join(part.content for part in heading.children)
            slug = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
            found.add(f"{slug}-{seen[slug]}" if seen[slug] else slug)
            seen[slug] += 1
    return found


def links(page):
    """Yield the file and the anchor of each relative link and image in a page."""
    for part in (part for token in parsed(page) for part in token.children or ()):
        target = part.attrs.get("href") or part.attrs.get("src")
        if target and not (url := urlsplit(target)).scheme:
            file = (page.parent / unquote(url.path)).resolve() if url.path else page
            yield file, unquote(url.fragment)


def resolves(file, anchor):
    return file.exists() and (not anchor or anchor in anchors(file))


def test_every_relative_link_resolves():
    assert [(page, link) for page in PAGES for link in links(page) if not resolves(*link)] == []


def test_every_page_that_the_source_names_exists_with_its_anchor():
    files = [PROJECT / name for name in ("Makefile", "Dockerfile", "compose.yaml")]
    for folder in SOURCE_FOLDERS:
        files += [file for file in (PROJECT / folder).rglob("*") if file.suffix in SOURCE_SUFFIXES]
    named = [
        (file, PROJECT / page, anchor)
        for file in files
        for page, anchor in re.findall(r"(docs/[\w-]+\.md)#?([\w-]*)", file.read_text("utf-8"))
    ]
    assert named and [each for each in named if not resolves(*each[1:])] == []


def test_every_page_is_reachable_from_the_readme():
    reached = [README]
    for page in reached:  # which grows meanwhile
        reached += {file for file, _ in links(page) if file in PAGES} - set(reached)
    assert set(reached) == set(PAGES)
