"""A site of any size with real-looking text: the sentences of two manuals, shuffled.

Each page has a template around it, about 450 words, a few words that few other pages have, and
15 links whose text is their target's title.
"""

import html
import multiprocessing
import random
import re
from functools import cache, partial
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser

from benchmarks.harness import CACHE, unpacked
from benchmarks.speed import MANUALS

FOLDERS = ("guides", "reference", "news", "support", "products", "blog")
FAN_OUT = 10
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]


@cache
def sentences() -> list[str]:
    found = set()
    for package in MANUALS.values():
        for file in unpacked(*package).rglob("*.html"):
            for paragraph in LexborHTMLParser(file.read_text()).css("p"):
                found.update(re.split(r"(?<=\.) ", " ".join(paragraph.text().split())))
    return sorted(text for text in found if 40 < len(text) < 250 and text[0].isupper())


def path_of(number: int) -> str:
    folder = FOLDERS[number % len(FOLDERS)]
    return f"/{folder}/{number // 1000}/{rare_word(number)}.html" if number else "/"


def rare_word(number: int) -> str:
    """Spell the number with syllables for digits, three of them at least."""
    word = ""
    while number or len(word) < 6:
        number, digit = divmod(number, len(SYLLABLES))
        word += SYLLABLES[digit]
    return word


@cache
def title_of(number: int) -> str:
    words = re.findall(r"[A-Za-z]{3,}", random.Random(number).choice(sentences()))
    return " ".join([*words[-4:], rare_word(number)]).capitalize()


@cache
def link_to(number: int) -> str:
    return f'<li><a href="{path_of(number)}">{title_of(number)}</a></li>'


def page_of(number: int, pages: int) -> str:
    rng = random.Random(f"page {number}")

    def links(numbers: list[int]) -> str:
        return f"<ul>{''.join(link_to(n) for n in numbers if n < pages)}</ul>"

    def section(at: int) -> str:
        rare = rare_word(int(rng.paretovariate(0.3)) % 300_000)
        text = html.escape(" ".join(rng.choices(sentences(), k=7)))
        return f'<h2 id="s{at}">{title_of(rng.randrange(10**4))}</h2><p>{text} See {rare}.</p>'

    children = [FAN_OUT * number + step for step in range(1, FAN_OUT + 1)]
    related = [rng.randrange(pages) for _ in range(5 if children[0] < pages else 15)]
    return (
        f'<!doctype html><html lang="en"><head><title>{title_of(number)} | Acme</title></head>'
        f"<body><header><nav>{links(list(range(25)))}</nav></header>"
        f"<main><h1>{title_of(number)}</h1>{''.join(map(section, range(4)))}"
        f"{links(children + related)}<p>Was this page helpful? Tell us what you think.</p></main>"
        "<footer>Acme makes everything. All rights reserved.</footer></body></html>"
    )


def on_disk(pages: int) -> Path:
    """The site's folder, written on first use."""
    root = CACHE / f"generated-{pages}"
    if not (root / "index.html").exists():
        write(root, pages)
    return root


def write(root: Path, pages: int) -> None:
    """Write the site on all cores. The home page comes last, and so shows that it is complete."""
    sentences()  # the manuals are downloaded once, and not by each process
    write_page = partial(_write_page, root, pages)
    with multiprocessing.Pool() as pool:
        pool.map(write_page, range(1, pages), chunksize=1000)
    write_page(0)


def _write_page(root: Path, pages: int, number: int) -> None:
    file = root / (path_of(number)[1:] or "index.html")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(page_of(number, pages))
