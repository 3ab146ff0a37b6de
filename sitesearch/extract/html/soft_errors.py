"""Recognise a "not found" page or a login form that is served with status 200."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

from sitesearch.extract.html.login_forms import is_login_page
from sitesearch.extract.html.parsing.dom import DomTree
from sitesearch.extract.html.soft_error_words import NOTICE_WORDS, PAGE_WORDS, not_found_pattern
from sitesearch.model import address
from sitesearch.model.page import Block, SoftError

# A page with more than this has content of its own. Prose is the blocks that are longer than the
# links and labels which a "not found" page may list.
_MAX_BLOCKS, _MAX_PROSE, _MIN_PROSE_BLOCK = 80, 1000, 80
_MAX_PROSE_OF_NOTICE = 400
_MAX_NOTICE = 160  # characters of the title, heading or sentence that says "not found"
_TITLE_SEPARATOR = re.compile(r" [-–—·»«‹›•/] | ?(?:[|｜]|::) ?")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s|[。！]")
_WORD = re.compile(r"[^\s!-/:-@\[-`{-~¡¿«»–—“”„…、。，：！]+")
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
    if prose <= _MAX_PROSE_OF_NOTICE and _is_not_found(url, parts, heading, blocks):
        return "" if tree.body.css_matches("pre") else "not-found"
    # Beside the heading of a login box, the page's own comes first or ranks higher.
    return "login" if is_login_page(tree, [*parts, heading], blocks) else ""


def _is_not_found(url: str, title: list[str], heading: str, blocks: Sequence[Block]) -> bool:
    """Whether the page is named by a "not found" notice, or has no name and opens with one."""
    texts = [block.text for block in blocks if block.text != heading]
    sentences = [each for text in texts[:2] for each in _SENTENCE_END.split(text)[:2]]
    # A later part of a title may be the site's name, which could be "404".
    names = [heading, title[0], *(part for part in title[1:] if _is_about_a_page(part))]
    notice = next((name for name in names if _is_notice(name)), "")
    if notice and not _is_asked_for(url, notice):
        return True
    if not notice and (texts[4:] or not _has_only_notice_words(heading.lower())):
        return False
    if notice and not texts:
        return True
    return any(_is_about_a_page(each) and _is_notice(each) for each in sentences or title)


def _is_notice(text: str) -> bool:
    """Whether a text says "not found" or "404" and nothing else, unlike "How to mend a 404"."""
    if len(text) > _MAX_NOTICE:
        return False
    text = _ECHOED_ADDRESS.sub(" ", text.lower().replace("’", "'"))
    rest, count = not_found_pattern().subn(" ", text)
    if count:
        return _has_only_notice_words(rest)
    return "404" in (words := _WORD.findall(text)) and NOTICE_WORDS.issuperset(words)


def _has_only_notice_words(text: str) -> bool:
    # Two letters of an alphabet make an article or a particle, but two ideographs make a noun.
    return all(
        word in NOTICE_WORDS or (len(word) <= 2 and word < "\u2e80" and not word.isdecimal())
        for word in _WORD.findall(text)
    )


def _is_about_a_page(text: str) -> bool:
    return not PAGE_WORDS.isdisjoint(_WORD.findall(text.lower())) or bool(
        re.search("ページ|[页頁]|หน้า", text)
    )


def _is_asked_for(url: str, notice: str) -> bool:
    """Whether the address names the notice, as that of an article about this error would."""
    in_address = set(_WORD.findall(unquote(address.split(url)[1]).lower()))
    words = set(_WORD.findall(notice.lower()))
    return "404" in in_address or (bool(words - {"404"}) and words - {"404"} <= in_address)
