"""Mean reciprocal rank in the top ten, judged by manuals' own back-of-book indexes.

Usage: python benchmarks/relevance.py [MANUAL ...] [--server URL]

Each entry of an index is a query, and the pages that it points to are the right answers. The
index pages are withheld from the crawl. The manuals are Debian's packages, downloaded on first
use. With --server, the search runs on that Elasticsearch or OpenSearch.
"""

import argparse
import functools
import json
import random
import re
import subprocess
import sys
import tempfile
import threading
import urllib.parse
from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing, contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple

import parsel

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.support.product import Product

CACHE = Path(tempfile.gettempdir()) / "sitesearch-docsites"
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


def unpacked(manual: Manual) -> Path:
    target = CACHE / manual.package
    if not target.exists():
        CACHE.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            subprocess.run(["apt-get", "-qq", "download", manual.package], cwd=scratch, check=True)
            subprocess.run(["dpkg", "-x", next(Path(scratch).glob("*.deb")), target], check=True)
    return target / "usr/share/doc" / manual.folder


@contextmanager
def served(root: Path, withheld: str) -> Iterator[str]:
    class Handler(SimpleHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_error(404) if re.search(withheld, self.path) else super().do_GET()

        def log_message(self, *args: object) -> None:
            pass

    ThreadingHTTPServer.request_queue_size = 128
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), functools.partial(Handler, directory=root)
    ) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


def answers(manual: Manual, root: Path) -> dict[str, set[str]]:
    right = defaultdict(set)
    for entry in parsel.Selector((root / manual.index).read_text(), "html").xpath(manual.entries):
        query = entry.xpath(manual.text).get("").strip().rstrip(",")
        for target in entry.xpath(manual.targets).getall():
            path = target.partition("#")[0]
            if re.search("[A-Za-z]{3}", query) and (root / path).is_file():
                right[query].add(path)
    return right


def mistype(query: str, dice: random.Random) -> str | None:
    """The query with one slip in its longest word, where that has six letters or more."""
    word = max(re.findall(r"[A-Za-z]+", query), key=len)
    if len(word) < 6:
        return None
    at, slip = dice.randrange(2, len(word) - 1), dice.choice("dst")
    if slip == "d":
        wrong = word[:at] + word[at + 1 :]
    elif slip == "t":
        wrong = word[:at] + word[at + 1] + word[at] + word[at + 2 :]
    else:
        wrong = word[:at] + dice.choice("aeiostn") + word[at + 1 :]
    return query.replace(word, wrong, 1) if wrong != word else None


def score(manual: Manual, server: str) -> dict[str, float]:
    root, dice = unpacked(manual), random.Random(7)
    right = answers(manual, root)
    sample = dice.sample(sorted(right), QUERIES)
    cases = {
        "exact": [(query, query) for query in sample],
        "mistyped": [(wrong, query) for query in sample if (wrong := mistype(query, dice))],
    }
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(Product(Path(scratch), server)) as product,
    ):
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
