"""Choose among Tesseract's installed languages, since each one that it tries costs time."""

import re
from collections.abc import Iterable

from sitesearch.extract.language import language_of

MAX_TOGETHER = 3
_ENGLISH = "eng"
# This leaves out the data for orientation, equations, whole scripts, and old or vertical writing.
_LANGUAGE = re.compile(r"(?!osd|equ)[a-z]{3}(_(sim|tra|latn|cyrl))?")
# For each script that Tesseract tells apart, the languages that best read an unknown text in it.
_FIRST_TRIES = {
    "Latin": "eng", "Cyrillic": "rus ukr bul srp bel mkd kaz", "Arabic": "ara fas urd",
    "Han": "chi_sim chi_tra jpn", "Japanese": "jpn", "Katakana": "jpn", "Hiragana": "jpn",
    "Korean": "kor", "Hangul": "kor", "Hebrew": "heb yid", "Greek": "ell", "Thai": "tha",
    "Devanagari": "hin mar nep", "Bengali": "ben", "Tamil": "tam", "Telugu": "tel",
    "Kannada": "kan", "Malayalam": "mal",
}  # fmt: skip


def usable(data_files: Iterable[str]) -> list[str]:
    """Return the data files that are languages. English comes last, as Tesseract always has it."""
    return sorted(filter(_LANGUAGE.fullmatch, data_files), key=lambda name: name == _ENGLISH)


def for_script(installed: list[str], script: str) -> list[str]:
    """Return the languages in which to read a page of which only the script is known."""
    wanted = [name for name in _FIRST_TRIES.get(script, "").split() if name in installed]
    return _with_english(wanted, installed) or installed[:MAX_TOGETHER]


def for_text(installed: list[str], text: str) -> list[str]:
    """Return the languages for a file that has this text, or none if its own is not installed."""
    from langcodes import Language

    def code(tag: str) -> str | None:
        return Language.get({"nb": "no", "nn": "no"}.get(tag, tag)).language

    language = code(language_of("", text) or "und")
    own = [name for name in installed if code(name[:3]) == language]
    return _with_english(own, installed) if own else []


def _with_english(languages: list[str], installed: list[str]) -> list[str]:
    """Add English, for the names and addresses that texts in every language have."""
    english = [_ENGLISH] if _ENGLISH in installed else []
    return list(dict.fromkeys(languages[: MAX_TOGETHER - 1] + english))
