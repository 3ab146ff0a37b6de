"""Mean reciprocal rank in the top ten, judged by manuals' own back-of-book indexes.

Usage: python -m benchmarks.relevance [MANUAL ...] [--server URL]

Each entry of an index is a query, and the pages that it points to are the right answers. The
index pages are withheld from the crawl. The manuals are Debian's packages, downloaded on first
use. With --server, the search runs on that Elasticsearch or OpenSearch.
"""

import argparse
import json
import random
import re
import urllib.parse
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import parsel

from benchmarks.harness import installation, served, unpacked

QUERIES = 400


class Manual(NamedTuple):
    package: str
    folder: str
    index: str
    withheld: str  # a pattern for the pages that would give the answers away
    entries: str  # XPath; and from each entry, those of its text and its targets
    text: str = "string()"
    targets: str = "@href"


SPHINX = (
    '//table[contains(@class, "indextable")]//td/ul/li[a]',
    'substring-before(concat(a[1], " ("), " (")',
    'a/@href | ul/li/a[starts-with(., "(")]/@href',
)
MANUALS = {
    "postgresql": Manual(
        "postgresql-doc-15", "postgresql-doc-15/html", "bookindex.html", "bookindex",
        '//div[@class="indexdiv"]/dl/dt', "text()[not(preceding-sibling::*)]",
        'a[@class="indexterm"]/@href',
    ),
    "python": Manual("python3.11-doc", "python3.11/html", "genindex-all.html", "genindex", *SPHINX),
    "django": Manual(
        "python-django-doc", "python-django-doc/html", "genindex.html", "genindex|_modules", *SPHINX
    ),
    "sqlite": Manual(
        "sqlite3-doc", "sqlite3", "keyword_index.html", "keyword_index|crossref|sitemap",
        '//ul[@class="lessindent"]/li/a',
    ),
    "octave": Manual(
        "octave-doc", "octave/octave.html", "Concept-Index.html", r"-Index\.html",
        '//table[@class="index-cp"]//td[2]/a',
    ),
}  # fmt: skip


def answers(manual: Manual, root: Path) -> dict[str, set[str]]:
    right = defaultdict(set)
    for entry in parsel.Selector((root / manual.index).read_text(), "html").xpath(manual.entries):
        query = entry.xpath(manual.text).get("").strip().rstrip(",")
        for target in entry.xpath(manual.targets).getall():
            path = target.partition("#")[0]
            if re.search("[A-Za-z]{3}", query) and (root / path).is_file():
                right[query].add(path)
    return right


def mistype(query: str, rng: random.Random) -> str | None:
    """The query with one typo in its longest word, where that has six letters or more."""
    word = max(re.findall(r"[A-Za-z]+", query), key=len)
    if len(word) < 6:
        return None
    at, edit = rng.randrange(2, len(word) - 1), rng.choice("dst")
    if edit == "d":
        wrong = word[:at] + word[at + 1 :]
    elif edit == "t":
        wrong = word[:at] + word[at + 1] + word[at] + word[at + 2 :]
    else:
        wrong = word[:at] + rng.choice("aeiostn") + word[at + 1 :]
    return query.replace(word, wrong, 1) if wrong != word else None


def score(manual: Manual, server: str) -> dict[str, float]:
    root, rng = unpacked(manual.package, manual.folder), random.Random(7)
    right = answers(manual, root)
    sample = rng.sample(sorted(right), QUERIES)
    cases = {
        "exact": [(query, query) for query in sample],
        "mistyped": [(wrong, query) for query in sample if (wrong := mistype(query, rng))],
    }
    with installation(server) as product:
        with served(root, manual.withheld) as url:
            product.crawl(url)
        with product.serve() as service:

            def reciprocal_rank(typed: str, query: str) -> float:
                for rank, path in enumerate(service.paths(typed, limit=10), 1):
                    if urllib.parse.unquote(re.sub("/$", "/index.html", path))[1:] in right[query]:
                        return 1 / rank
                return 0

            return {
                kind: round(sum(reciprocal_rank(*case) for case in each) / len(each), 3)
                for kind, each in cases.items()
            }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("manuals", nargs="*", help=f"any of {', '.join(MANUALS)}; default: all")
    parser.add_argument("--server", default="")
    arguments = parser.parse_args()
    if unknown := set(arguments.manuals) - set(MANUALS):
        parser.error(f"no manual is named {min(unknown)}")
    for name in arguments.manuals or MANUALS:
        print(name, json.dumps(score(MANUALS[name], arguments.server)), flush=True)


if __name__ == "__main__":
    main()
