"""Telling a real page from the answer that a site gives to any address at all."""

import re
import secrets
import string
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, groupby
from urllib.parse import unquote_plus

from sitesearch.model import address
from sitesearch.model.page import Page

_WORD = re.compile(r"[^\W_]+")
_EXTENSION = re.compile(r"\.[A-Za-z]{2,5}$")
MAX_SHARED = 0.5  # the most of a real page's phrases that the answer to any address may have
_ECHO, _MIN_WORDS_AROUND_ECHO = "*", 4
_MAX_NOTICE_WORDS, _MAX_REPEATED_NOTICE_WORDS = 35, 120


def made_up_name() -> str:
    return "".join(secrets.choice(string.ascii_lowercase) for _ in range(12))


def may_be_a_notice(page: Page, *, is_repeated: bool = False) -> bool:
    """Whether a page is very short, or has "404" or its own address in it, as a notice would.

    One that `is_repeated` at a second address may be longer.
    """
    text, path = _text_of(page), address.split(page.url)[1]
    limit = _MAX_REPEATED_NOTICE_WORDS if is_repeated else _MAX_NOTICE_WORDS
    is_short = len(text.split(maxsplit=limit)) <= limit
    names_error = "404" in text or "not found" in page.title.lower()
    return is_short or names_error or (len(path) > 1 and path in text)


def is_the_same(page: Page, other: Page | None) -> bool:
    """Whether two pages have one title and text, except for numbers and their own addresses."""
    if other is None:
        return False
    urls = (unquote_plus(address.split(each.url)[1]) for each in (page, other))
    echoed = {word for url in urls for word in _words(url)}
    return _phrases(_text_of(page), echoed) == _phrases(_text_of(other), echoed)


def made_up_addresses(url: str, name: str) -> Iterator[str]:
    """Yield addresses like this one that cannot exist, since they hold the random `name`."""
    origin, rest = address.split(url)
    path, mark, query = rest.partition("?")
    folder, _, last = path.rstrip("/").rpartition("/")
    if last:
        extension = "".join(_EXTENSION.findall(last))
        yield f"{origin}{folder}/{name}{extension}{'/' * path.endswith('/')}{mark}{query}"
    if query:
        made_up = "&".join(f"{part.partition('=')[0]}={name}" for part in query.split("&"))
        yield f"{origin}{path}?{made_up}"


def is_much_the_same(
    text: str, other: str, urls: tuple[str, str], site_texts: Sequence[str] = ()
) -> bool:
    """Whether a page's text is much like the answer to a made-up address.

    `urls` are the addresses of the two, whose words are ignored, as numbers are. So is what most of
    `site_texts` have in common, such as a menu.
    """
    own_address, other_address = (set(_words(unquote_plus(address.split(u)[1]))) for u in urls)
    echoed = own_address | other_address
    counts = Counter(phrase for each in site_texts for phrase in _phrases(each, echoed))
    common = {phrase for phrase, count in counts.items() if 2 * count > len(site_texts)}
    own, others = (_phrases(each, echoed) - common for each in (text, other))
    if not own or len(own & others) > MAX_SHARED * len(own):
        return bool(own or not others)
    # The rest of the answer may vary, as suggestions do, but not the words around the address.
    around_echo = {phrase for phrase in others if _ECHO in phrase}
    wording = {*chain(*around_echo)} - {*chain(*common), _ECHO}
    is_echo = not (other_address - own_address).isdisjoint(_words(other))
    return is_echo and len(wording) >= _MIN_WORDS_AROUND_ECHO and around_echo <= own


def _text_of(page: Page) -> str:
    return " ".join([page.title, page.description, *(block.text for block in page.blocks)])


def _words(text: str) -> list[str]:
    return [word for word in _WORD.findall(text.casefold()) if not word.isdecimal()]


def _phrases(text: str, echoed: set[str]) -> set[tuple[str, ...]]:
    """Return each run of three words, or the whole text if it is shorter.

    Echoed words that follow each other count as one, whichever they are.
    """
    words = [word for word, _ in groupby(_ECHO if w in echoed else w for w in _words(text))]
    return {tuple(words[at : at + 3]) for at in range(max(len(words) - 2, min(len(words), 1)))}
