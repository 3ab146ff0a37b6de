"""Put a printed line of right-to-left text into reading order.

A PDF holds glyphs where they are printed. This undoes the Unicode bidirectional algorithm, as far
as the printed order allows: numbers and runs of Latin words keep their left-to-right order.
"""

import re
import unicodedata

RIGHT_TO_LEFT = re.compile(
    "[\u05d0-\u05f2\u0620-\u064a\u066e-\u06d3\u0710-\u07a5\ufb1d-\ufdff\ufe70-\ufefc]"
)

# Each glyph is matched as one letter: Left-to-right, Right-to-left, a Number, a Separator in a
# number, a Hyphen or plus, a Unit such as %, a Bracket, or a space for anything else.
_CLASSES = {"L": "L", "R": "R", "AL": "R", "EN": "N", "AN": "N", "CS": "S", "ES": "H", "ET": "U"}
_LATIN = r"(?:N+[SH]?)*+L(?:[^RB]*[LN]|[^RB]*B[^RB]*[LN][^RB]*B)*"
_LEFT_TO_RIGHT_RUN = re.compile(rf"{_LATIN}|U?N+(?:[SH]N+)*U?")
# After Arabic letters, a hyphen or a unit is no part of a number.
_LEFT_TO_RIGHT_RUN_IN_ARABIC = re.compile(rf"{_LATIN}|N+(?:SN+)*")
_RIGHT_TO_LEFT_RUN = re.compile(r"R(?:[^L]*R)?")
_OPENING, _CLOSING = "([{«", ")]}»"
_TO_OPENING, _TO_CLOSING = str.maketrans(_CLOSING, _OPENING), str.maketrans(_OPENING, _CLOSING)
_BRACKETS = f"[{re.escape(_OPENING + _CLOSING)}]+"
_BRACKET_BEFORE_WORD = re.compile(rf"(?<!\S){_BRACKETS}(?=\w)")
_BRACKET_AFTER_WORD = re.compile(rf"(?<=\S){_BRACKETS}(?![^\s.,:;!?،؛؟])")


def right_to_left_share(text: str) -> float:
    """Return the share of the letters in `text` that are written from right to left."""
    return len(RIGHT_TO_LEFT.findall(text)) / (sum(map(str.isalpha, text)) or 1)


def reading_order(glyphs: list[str], page_share: float) -> str:
    """Return the text of a line whose `glyphs` are listed from left to right.

    `page_share` is the `right_to_left_share` of the page. It helps to tell which way a mixed line
    runs.
    """
    printed = "".join(glyphs)
    if not RIGHT_TO_LEFT.search(printed):
        return printed
    classes = "".join(map(_class_of, glyphs))
    is_arabic = any(unicodedata.bidirectional(character) == "AL" for character in printed)
    embedded = _LEFT_TO_RIGHT_RUN_IN_ARABIC if is_arabic else _LEFT_TO_RIGHT_RUN
    if right_to_left_share(printed) + page_share / 2 > 0.75:
        spans = [(0, len(glyphs))]
    else:
        spans = [run.span() for run in _RIGHT_TO_LEFT_RUN.finditer(classes)]
    ordered = list(glyphs)
    for start, end in spans:
        for run in embedded.finditer(classes, start, end):  # these are reversed twice
            ordered[run.start() : run.end()] = reversed(ordered[run.start() : run.end()])
        ordered[start:end] = reversed(ordered[start:end])
    # Some programs store a mirrored bracket by its shape and others by its meaning, so its place
    # decides which it is.
    text = _BRACKET_BEFORE_WORD.sub(lambda found: found[0].translate(_TO_OPENING), "".join(ordered))
    return _BRACKET_AFTER_WORD.sub(lambda found: found[0].translate(_TO_CLOSING), text)


def _class_of(glyph: str) -> str:
    if glyph[0] in _OPENING + _CLOSING:
        return "B"
    return _CLASSES.get(unicodedata.bidirectional(glyph[0]), " ")
