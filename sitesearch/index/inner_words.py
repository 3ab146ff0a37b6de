"""Find the words inside a word, by which it is also indexed and highlighted."""

from itertools import combinations

from sitesearch.index import tokenizer
from sitesearch.index.languages.attached_prefixes import other_readings
from sitesearch.index.languages.compounds import split_compound
from sitesearch.index.punctuation import Span


def inner_words(word: str, stemmer: str) -> list[Span]:
    """Return the words that a word holds in the stemmer's language, with their offsets in it.

    A compound holds its parts, and the shorter compounds that they make. A Hebrew or Arabic name
    holds what may follow its prefixes.
    """
    if readings := other_readings(tokenizer.fold(word), stemmer):
        return [Span(0, len(word), reading) for reading in readings]
    letters = word.lower().replace("\u00ad", "")  # long words often have soft hyphens
    if not (parts := split_compound(letters, stemmer)):
        return []
    offsets = [at for at, letter in enumerate(word) if letter != "\u00ad"]
    runs = [(part, part) for part in parts] + list(combinations(parts, 2))
    return [
        Span(
            offsets[first.start],
            offsets[last.end - 1] + 1,
            tokenizer.fold(letters[first.start : last.start] + last.word),
        )
        for first, last in runs
        if (first, last) != (parts[0], parts[-1])
    ]
