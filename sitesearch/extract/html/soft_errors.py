"""Recognise a "not found" page or a login form that is served with status 200."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from sitesearch.extract.html.login_forms import is_login_page
from sitesearch.extract.html.parsing.dom import DomTree, clean_text
from sitesearch.extract.html.soft_error_words import (
    NOTICE_WORDS,
    PAGE_WORDS,
    THING_WORDS,
    not_found_pattern,
    to_visitor_pattern,
)
from sitesearch.model import address
from sitesearch.model.page import Block, SoftError

# A page with more than this has content of its own. Prose is the blocks that are longer than the
# links and labels which a "not found" page may list.
_MAX_BLOCKS, _MAX_PROSE, _MIN_PROSE_BLOCK = 80, 1000, 80
_MAX_PROSE_OF_NOTICE, _MAX_TEXT_OF_NOTICE = 400, 600  # the text is all that is not a link
_OPENING_BLOCKS = 4
_MAX_NOTICE = 160  # characters of the title, heading or sentence that says "not found"
_TITLE_SEPARATOR = re.compile(r" [-–—·»«‹›•/] | ?(?:[|｜]|::) ?")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s|[。！]")
_WORD = re.compile(r"[^\s!-/:-@\[-`{-~¡¿«»–—“”„…、。，：！]+")
_ACRONYM = re.compile(r"\b[A-Z]{2}\b")  # such as "IP", which is no particle
_ECHOED_ADDRESS = re.compile(r"(?<!\S)[\"'“„«(]?(?:https?:/)?/\S+")


def soft_error_of(tree: DomTree, url: str, title: str, blocks: Sequence[Block]) -> SoftError:
    """Say what the page stands in for, given its title and main text."""
    if len(blocks) > _MAX_BLOCKS:
        return ""
    prose = sum([size for block in blocks if (size := len(block.text)) >= _MIN_PROSE_BLOCK])
    if prose > _MAX_PROSE:
        return ""
    headings = [block for block in blocks if block.level]
    heading = min(headings, key=lambda block: block.level).text if headings else ""
    parts = _TITLE_SEPARATOR.split(title[: 2 * _MAX_NOTICE])
    if prose <= _MAX_PROSE_OF_NOTICE and _is_not_found(tree, url, parts, heading, blocks):
        return "" if tree.body.css_matches("pre") else "not-found"
    # Beside the heading of a login box, the page's own comes first or ranks higher.
    return "login" if is_login_page(tree, [*parts, heading], blocks) else ""


def _is_not_found(
    tree: DomTree, url: str, title: list[str], heading: str, blocks: Sequence[Block]
) -> bool:
    """Whether the page is named by a "not found" notice, or opens with one.

    A page that is in doubt is kept here. The crawl may still find it to be like a made-up address.
    """
    texts = [block.text for block in blocks if block.text != heading]
    # A later part of a title may be the site's name, which could be "404".
    names = [heading, title[0], *(part for part in title[1:] if _is_about_a_page(part))]
    if not (notices := list(filter(_is_notice, names))):
        return not texts[_OPENING_BLOCKS:] and _opens_with_notice(heading, texts[:2] or title)
    links = {clean_text(link.text()) for link in tree.body.css("a,button")}
    texts = [text for text in texts if text not in links]
    if sum(map(len, texts)) > _MAX_TEXT_OF_NOTICE:
        return False
    sentences = _sentences(texts[:_OPENING_BLOCKS])
    if not texts or any(map(_speaks_to_visitor, sentences)):
        return True
    if _is_asked_for(url, notices[0]):
        return all(_is_about_a_page(each) and _is_notice(each) for each in sentences)
    # "404" may be a bus, and "File not found" the subject of an article.
    return any(map(_is_notice, sentences)) or any(
        _is_about_a_page(each) or _speaks_to_visitor(each) or each.lower().startswith("this ")
        for each in notices
    )


def _opens_with_notice(heading: str, texts: list[str]) -> bool:
    """Whether a page opens with a notice, which under a heading of its own must be unmistakable."""
    notices = filter(_is_notice, _sentences(texts))
    if _has_only_notice_words(heading):
        return any(_is_about_a_page(each) or _has_any(THING_WORDS, each) for each in notices)
    return any(_is_about_a_page(each) and _speaks_to_visitor(each) for each in notices)


def _sentences(texts: list[str]) -> list[str]:
    """Return the first two sentences of each text."""
    return [each for text in texts for each in _SENTENCE_END.split(text)[:2] if each]


def _is_notice(text: str) -> bool:
    """Whether a text says "not found" or "404" and nothing else, unlike "How to mend a 404"."""
    if len(text) > _MAX_NOTICE:
        return False
    text = _ECHOED_ADDRESS.sub(" ", text.replace("’", "'"))
    rest, count = not_found_pattern().subn(" ", text.lower())
    if count:
        return _has_only_notice_words(rest) and (text.isupper() or not _ACRONYM.search(text))
    return "404" in text and "404" in (words := _WORD.findall(rest)) and {*words} <= NOTICE_WORDS


def _has_only_notice_words(text: str) -> bool:
    # Two letters of an alphabet make an article or a particle, but two ideographs make a noun.
    return all(
        word in NOTICE_WORDS
        or (len(word) <= 2 and word < "\u2e80" and not word.isdecimal() and word != "my")
        for word in _WORD.findall(text.lower())
    )


def _speaks_to_visitor(text: str) -> bool:
    return to_visitor_pattern().search(text.lower().replace("’", "'")) is not None


def _is_about_a_page(text: str) -> bool:
    return _has_any(PAGE_WORDS, text) or bool(re.search("ページ|[页頁]|หน้า", text))


def _has_any(words: frozenset[str], text: str) -> bool:
    return not words.isdisjoint(_WORD.findall(text.lower()))


def _is_asked_for(url: str, notice: str) -> bool:
    """Whether the address names the notice, as that of an article about this error would."""
    in_address = set(_WORD.findall(unquote(address.split(url)[1]).lower()))
    words = set(_WORD.findall(notice.lower()))
    return "404" in in_address or (bool(words - {"404"}) and words - {"404"} <= in_address)
