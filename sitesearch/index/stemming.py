"""Reduce a folded word to the stem that its inflections share, in each language."""

import re
from collections.abc import Callable
from functools import cache, partial

import Stemmer

from sitesearch.index.languages import portuguese
from sitesearch.index.languages.attached_prefixes import without_prefixes
from sitesearch.index.languages.scripts import in_one_script
from sitesearch.index.tokenizer import fold, is_unspaced, snowball_name

_Stem = Callable[[str], str]

# Accents are removed before stemming, so that they never affect matching. The stemmers recognise
# these endings only with their accents, so those are put back first.
_ACCENTED_ENDINGS = {
    "french": {"ee": "ée", "ees": "ées", "iere": "ière", "ieres": "ières"},
    "portuguese": {"cao": "ção", "ao": "ão", "avel": "ável", "ivel": "ível"},
    "polish": {"ow": "ów"},
    "czech": {"ach": "ách", "ych": "ých", "ich": "ích"},
}
_ARABIC_PREFIX_LETTERS, _ARABIC_PLAIN_LETTER = ("و", "ف", "ب", "ك", "ل", "ال"), "ج"


@cache
def stemmer(name: str) -> _Stem:
    """Return a function from a folded word to its stem. It leaves identifiers unchanged."""
    stem = _snowball(snowball_name(name))
    match name:
        case "arabic":
            return partial(_arabic_stem, stem)
        case "dutch":  # Snowball takes the "s" of "fiets" for an ending, but not that of "fietsen"
            return lambda word: stem(stem(word) if word.endswith("tsen") else word)
        case "hebrew":
            return lambda word: stem(without_prefixes(word, name))
        case "portuguese":
            return lambda word: stem(portuguese.singular(word))
        case "chinese" | "japanese":
            return lambda word: in_one_script(word, name) if is_unspaced(word) else stem(word)
        case _:
            return stem


def _snowball(name: str) -> _Stem:
    snowball = Stemmer.Stemmer(name, 0).stemWord
    endings = _ACCENTED_ENDINGS.get(name, {})
    ending = re.compile(f"({'|'.join(endings)})$")

    def stem(word: str) -> str:
        if len(word) < 3 or "_" in word or (not word[-1].isalpha() and word.isascii()):
            return word
        if endings:
            word = ending.sub(lambda found: endings[found[0]], word)
        return fold(snowball(word)) or word

    return stem


def _arabic_stem(stem: _Stem, word: str) -> str:
    """Remove the prefixes by the word list, and leave only the suffixes to Snowball.

    Snowball takes the first letter of فندق (hotel) for a prefix, but not when the article comes
    before it. So a letter that is never a prefix stands in for such a first letter.
    """
    word = without_prefixes(word, "arabic")
    if len(word) > 4 and word.endswith("ات"):  # Snowball knows this plural only after the article
        word = f"{word[:-2]}ة"
    if word.startswith(_ARABIC_PREFIX_LETTERS):
        return word[0] + stem(_ARABIC_PLAIN_LETTER + word[1:])[1:]
    return stem(word)
