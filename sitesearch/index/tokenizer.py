"""Fold and tokenize text, and name the stemmer of each language.

Documents and queries go through these functions for both engines, so the engines cannot disagree
about what a word is.
"""

import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache

MAX_WORD_LENGTH = 64
DEFAULT_LANGUAGE = "en"

# Thai, Lao, Burmese and Khmer. Their characters are letters, so two of them say too little.
_UNSPACED_ALPHABETS = "\u0e01-\u0e3a\u0e40-\u0e4e\u0e81-\u0ecd\u1000-\u103f\u1780-\u17d3"
# Scripts that put no spaces between words, and Korean, which attaches particles to its words.
UNSPACED = (
    f"{_UNSPACED_ALPHABETS}\u1100-\u11ff\u3005-\u3007"
    "\u3041-\u309f\u30a1-\u30fa\u30fc-\u30ff\u3131-\u318e\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U000323af"
)
# Characters that folding removes: accents and vowel points, then soft hyphens, joiners and
# direction marks.
_IGNORED = (
    "\u0300-\u036f\u0591-\u05bd\u05bf-\u05c2\u05c7\u0640\u064b-\u065f\u0670"
    "\u00ad\u200c-\u200f\u2060\ufe00-\ufe0f\ufeff"
)
_LETTER = f"[^\\W\u02bc{UNSPACED}]"  # or a digit; `re` counts the apostrophe U+02BC as a letter
_INDIC = "\u0900-\u0963\u0966-\u0dff"  # `re` does not count their vowel signs as letters
WORD = re.compile(
    f"[{UNSPACED}]+"
    "|[A-Za-z]#(?![A-Za-z_])"
    f"|(?![{_IGNORED}])(?:{_LETTER}+|[{_INDIC}{_IGNORED}]+)++(?:(?<=[A-Za-z])\\+\\+)?"
)
_IS_UNSPACED = re.compile(f"[{UNSPACED}]")
_IS_UNSPACED_ALPHABET = re.compile(f"[{_UNSPACED_ALPHABETS}]")
# One part of an identifier, as divided by underscores, digits and changes of case.
PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![^\W\dA-Z_²³])|[A-Z]?[^\W\dA-Z_²³]+|\d+")
_MAX_PARTS = 8
_NOT_ASCII = re.compile("[^\x00-\x7f]+")
_MARKS = re.compile(f"(?!(?<=и)\u0306)[{_IGNORED}]")  # й is a letter of its own
# Superscript digits mark a footnote, unless they make a unit or a name such as km² or I²C.
_FOOTNOTE_MARK = re.compile(r"[⁰¹²³⁴-⁹](?:(?<![A-Za-z][²³])|(?<=[^\W\d_]{3}.))[⁰¹²³⁴-⁹]*")
_PLAIN_LETTERS = str.maketrans(
    {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "ı": "i"}
    | dict.fromkeys("™℠", " ")  # these would decompose into letters of the word before them
)

_STEMMERS = {
    "ar": "arabic", "ca": "catalan", "cs": "czech", "da": "danish", "de": "german", "el": "greek",
    "es": "spanish", "et": "estonian", "eu": "basque", "fa": "persian", "fi": "finnish",
    "fr": "french", "ga": "irish", "hi": "hindi", "hu": "hungarian", "hy": "armenian",
    "id": "indonesian", "it": "italian", "lt": "lithuanian", "nb": "norwegian", "ne": "nepali",
    "nl": "dutch", "nn": "norwegian", "no": "norwegian", "pl": "polish", "pt": "portuguese",
    "ro": "romanian", "ru": "russian", "sr": "serbian", "sv": "swedish", "ta": "tamil",
    "tr": "turkish",
}  # fmt: skip
# Languages that have rules of their own in `stemming` or `languages`, but no Snowball stemmer.
_OTHER_STEMMERS = {"he": "hebrew", "is": "icelandic", "ja": "japanese", "zh": "chinese"}


class Memo(dict[str, str]):
    """A bounded cache of a function's results.

    When `__getitem__` is called through `map`, a hit runs no Python code, unlike a cached call.
    """

    def __init__(self, function: Callable[[str], str], size: int = 100_000) -> None:
        self._function = function
        self._size = size

    def __missing__(self, key: str) -> str:
        value = self._function(key)
        if len(key) <= MAX_WORD_LENGTH:
            if len(self) >= self._size:
                self.clear()
            self[key] = value
        return value


def fold(text: str) -> str:
    """Return `text` without case, accents, footnote marks or invisible characters.

    Line breaks are kept.
    """
    if text.isascii():
        return text.lower()
    return _NOT_ASCII.sub(lambda run: _folded[run[0]], _FOOTNOTE_MARK.sub("", text.lower()))


def is_unspaced(word: str) -> bool:
    """Tell whether the word starts in a script that is indexed as character n-grams."""
    return not word.isascii() and bool(_IS_UNSPACED.match(word))


def ngram_length(run: str) -> int:
    """Return how many characters make one term in this run of an unspaced script."""
    return 3 if _IS_UNSPACED_ALPHABET.match(run) else 2


def tokenize(text: str) -> list[str]:
    """Return the folded words of `text`. A run of an unspaced script gives character n-grams."""
    words: list[str] = []
    for word in WORD.findall(fold(text)):
        if is_unspaced(word):
            words += _ngrams(word, ngram_length(word))
        else:
            words.append(word[:MAX_WORD_LENGTH])
    return words


def identifier_parts(word: str) -> list[str]:
    """Return the folded parts of an identifier such as `get_user` or `getUser`.

    A plain word has no parts. The parts of a run of an unspaced script are its n-grams of one
    character fewer, by which shorter words are found.
    """
    if is_unspaced(word):
        folded, length = fold(word), ngram_length(word) - 1
        return list(dict.fromkeys(_ngrams(folded, length))) if len(folded) > length else []
    found = PART.findall(word := word if word.isascii() else _FOOTNOTE_MARK.sub("", word))
    if found == [word] or len(found) > _MAX_PARTS or (len(found) == 1 and len(found[0]) == 1):
        return []
    if word.isascii() and len(word) <= MAX_WORD_LENGTH:
        return list(map(str.lower, found))
    # Marks and invisible characters lie inside a word, and do not divide it.
    if not word.isascii() and not word.replace("_", "").isalnum():
        return []
    return [fold(part)[:MAX_WORD_LENGTH] for part in found]


@lru_cache(maxsize=1000)
def language_code(tag: str) -> str:
    """Return the language of a tag, such as "de" for "de-AT". No language counts as English."""
    found = re.match("[a-z]{2,3}(?![a-z])", tag.lower())
    return found[0] if found else DEFAULT_LANGUAGE


def stemmer_name(language: str) -> str:
    """Return the name of the stemmer for a language tag.

    A language with no stemmer gets the English one, since its text often holds English words.
    """
    code = language_code(language)
    return _STEMMERS.get(code) or _OTHER_STEMMERS.get(code, "english")


def snowball_name(stemmer: str) -> str:
    """Return the name of the Snowball algorithm that a stemmer uses."""
    return "english" if stemmer in _OTHER_STEMMERS.values() else stemmer


def _ngrams(run: str, length: int) -> list[str]:
    return [run[at : at + length] for at in range(max(len(run) - length, 0) + 1)]


def _fold_run(run: str) -> str:
    plain = unicodedata.normalize("NFKD", run.translate(_PLAIN_LETTERS)).casefold()
    return unicodedata.normalize("NFC", _MARKS.sub("", plain).translate(_PLAIN_LETTERS))


_folded = Memo(_fold_run, 50_000)
