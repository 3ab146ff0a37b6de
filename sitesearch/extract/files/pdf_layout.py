"""PDF layout analysis: rebuild headings and paragraphs from the printed lines."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from sitesearch.model.page import Block

_HEADING_SCALE = 1.15  # a heading's font is over this many times the commonest size
_LINE_SPACING = 1.6  # a gap of over this many times the font size starts a new paragraph
_MAX_HEADING_LENGTH = 200
LINE_END_HYPHEN = "\ufffe"  # how pdfium writes a hyphen at the end of a line
# pdfium marks only the plain hyphen. Old text layers made by OCR have "¬" for one.
_HYPHENS = "-\xad\u2010\u2011\u2012\u2043\u2212\u058a\u2e17\ufe63\uff0d¬"
_HYPHEN_AT_LINE_END = re.compile(rf"[{_HYPHENS}](?<=\w.)\n(?=\w)")
# After these words a hyphen stands for the end of a compound, as in "Ein- und Ausgang".
_CONJUNCTIONS = ("und", "oder", "sowie", "bzw", "och", "og", "eller")
# Chinese and Japanese have no spaces, so neither a line break nor OCR may add one.
_UNSPACED = "[\u3001-\u30ff\u3400-\u9fff\uff01-\uff60]"
_BREAK_IN_UNSPACED_TEXT = re.compile(rf"\n(?<={_UNSPACED}\n)(?={_UNSPACED})")
SPACE_IN_UNSPACED_TEXT = re.compile(rf"(?<={_UNSPACED}) (?={_UNSPACED})")
_BROKEN_WORD = re.compile(rf"\b(\w++){LINE_END_HYPHEN}(\w+)")
_COMMON_WORD = 1e-5  # the least share of English text that each half of a compound has
_ENDINGS = ("able", "ability", "age", "ally", "hood", "ing", "less", "ship", "ward", "wise")
_NUMBER = re.compile(r"\b\d{1,4}\b")
_LEADER = re.compile(r"(?:\. ?){5,}")  # the dots in a table of contents
# TeX prints an accent as a character of its own, before its letter.
_ACCENTS = {"¨": "\u0308", "´": "\u0301", "ˆ": "\u0302", "˜": "\u0303", "˚": "\u030a"}
_LOOSE_ACCENT = re.compile("(?i)[¨´ˆ˜˚][aeiou]|˜n")
_BULLETS = tuple("•◦▪‣●■\uf0b7\uf0a7")


class Line(Struct, frozen=True, gc=False):
    """One printed line of a PDF, with its font size and its height on the page."""

    text: str
    size: float
    top: float  # the baselines of its first and last character, which differ after a hyphen
    bottom: float


def layout_blocks(pages: list[list[Line]]) -> list[Block]:
    """Join each page's lines into paragraphs, and treat those in a large font as headings.

    Each heading, and the first block of each page after the first, gets the anchor `page=N`.
    """
    pages = list(_without_running_headers(pages))
    _mend_page_breaks(pages)
    usual = usual_size(pages)
    sizes = {line.size for lines in pages for line in lines}
    large = sorted((size for size in sizes if size > usual * _HEADING_SCALE), reverse=True)
    levels = {size: min(rank, 6) for rank, size in enumerate(large, 1)}
    texts = [[(lines[0].size, _joined(lines)) for lines in _paragraphs(page)] for page in pages]
    whole_text = " ".join(text for page in texts for _, text in page)
    words = set(re.findall(r"[\w\ufffe-]+", whole_text.lower()))

    blocks = []
    for number, paragraphs in enumerate(texts, 1):
        for position, (size, text) in enumerate(paragraphs):
            if LINE_END_HYPHEN in text:
                text = _BROKEN_WORD.sub(lambda m: _rejoined(m[1], m[2], words), text)
            text = _LOOSE_ACCENT.sub(lambda m: m[0][1] + _ACCENTS[m[0][0]], text)
            text, is_contents = _LEADER.subn(" ", text)
            is_heading = len(text) <= _MAX_HEADING_LENGTH and re.search(r"[^\W\d]{2}", text)
            level = levels.get(size, 0) if is_heading and not is_contents else 0
            anchor = f"page={number}" if level or (number > 1 and not position) else ""
            blocks.append(Block(text.replace(LINE_END_HYPHEN, "-"), level, anchor))
    return blocks


def usual_size(pages: list[list[Line]]) -> float:
    """Return the font size that most of the text has, or 0 if there is no text."""
    sizes: Counter[float] = Counter()
    for lines in pages:
        for line in lines:
            sizes[line.size] += len(line.text)
    return max(sizes, key=sizes.__getitem__, default=0)


def _paragraphs(lines: list[Line]) -> Iterator[list[Line]]:
    paragraph: list[Line] = []
    for line in lines:
        if paragraph and not _continues(paragraph[-1], line):
            yield paragraph
            paragraph = []
        paragraph.append(line)
    if paragraph:
        yield paragraph


def _joined(lines: list[Line]) -> str:
    """Join a paragraph's lines, with LINE_END_HYPHEN wherever a hyphen ends one."""
    text = "\n".join(line.text for line in lines)
    text = _HYPHEN_AT_LINE_END.sub(LINE_END_HYPHEN, text).replace("\xad ", "")
    text = _BREAK_IN_UNSPACED_TEXT.sub("", text)
    return text.replace("\n", " ").replace("\u2010", "-").replace("\u2011", "-")


def _mend_page_breaks(pages: list[list[Line]]) -> None:
    """Move the rest of a word that is broken over two pages back to the first of them."""
    for lines, following in pairwise(pages):
        if not (lines and following and following[0].text[0].islower()):
            continue
        last, first = lines[-1], following[0]
        if _HYPHEN_AT_LINE_END.search(f"{last.text[-3:]}\n{first.text[0]}"):
            rest, _, text = first.text.partition(" ")
            lines.append(replace(last, text=rest, top=last.bottom))
            following[:1] = [replace(first, text=text)] if text else []


def _continues(above: Line, line: Line) -> bool:
    """Tell whether `line` belongs to the same paragraph as the line above it."""
    if line.text.startswith(_BULLETS) or abs(above.size - line.size) > 0.12 * line.size:
        return False
    is_close = 0 <= above.bottom - line.top <= _LINE_SPACING * line.size
    return is_close or (line.text[0].islower() and above.text[-1] not in ".!?:")


def _rejoined(left: str, right: str, words: set[str]) -> str:
    """Rejoin a word that a line break split, with a hyphen if the file's `words` suggest one."""
    joined, compound = left + right, f"{left}-{right}"
    if joined.lower() in words:
        return joined
    if right in _CONJUNCTIONS:
        return f"{left}- {right}"
    are_words = all(len(half) > 3 and half.lower() in words for half in (left, right))
    is_one_case = joined.isalpha() and (right.islower() or joined.isupper())
    is_compound = compound.lower() in words or are_words or not is_one_case
    return compound if is_compound or _is_english_compound(left.lower(), right.lower()) else joined


def _is_english_compound(left: str, right: str) -> bool:
    """Whether two halves are common words, and are not one together, as in "self-employed"."""
    if min(len(left), len(right)) < 3 or right in _ENDINGS or not (left + right).isascii():
        return False
    import wordfreq

    shares = wordfreq.get_frequency_dict("en", "small")
    rarer = min(shares.get(left, 0), shares.get(right, 0))
    return rarer >= _COMMON_WORD and shares.get(left + right, 0) < _COMMON_WORD / 5


def _without_running_headers(pages: list[list[Line]]) -> Iterator[list[Line]]:
    """Keep only the first copy of each running header and footer, and drop bare page numbers."""
    edges = [
        {at: _running_forms(lines[at].text, number) for at in _edge_lines(lines)}
        for number, lines in enumerate(pages)
    ]
    counts = Counter(form for page in edges for form in set().union(*page.values()))
    running = {form for form, count in counts.items() if count >= max(3, len(pages) / 3)}
    seen: set[str] = set()
    for lines, forms in zip(pages, edges, strict=True):
        repeats = {at: found for at in forms if (found := forms[at] & running)}
        dropped = {at for at in repeats if repeats[at] & seen or lines[at].text.isdigit()}
        seen.update(*repeats.values())
        yield [line for at, line in enumerate(lines) if at not in dropped]


def _edge_lines(lines: list[Line]) -> set[int]:
    """Return the indexes of the lines that could be a page's header or footer."""
    if not lines:
        return set()
    heights = [line.top for line in lines]
    return {0, len(lines) - 1, heights.index(max(heights)), heights.index(min(heights))}


def _running_forms(text: str, page: int) -> set[str]:
    """Return the forms under which a line is compared with the lines of other pages.

    One is the line itself. In each of the others, a number that may be the page number is replaced
    by its distance from `page`, which is the same on every page.
    """
    return {text} | {
        f"{text[: number.start()]}\0{int(number[0]) - page}\0{text[number.end() :]}"
        for number in _NUMBER.finditer(text[:_MAX_HEADING_LENGTH])
        if abs(int(number[0]) - page) < 40
    }
