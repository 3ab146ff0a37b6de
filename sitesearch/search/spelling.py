"""Typos, corrected from the site's own words. A word that any page has is never touched."""

import math
from collections.abc import Container, Sequence

from sitesearch.index import words
from sitesearch.index.clauses import Sum
from sitesearch.search.stopwords import is_stop_word
from sitesearch.search.syntax import Parsed, Word
from sitesearch.search.vocabulary import Vocabulary

_SHORTEST = 4
_SHORTEST_FOR_TWO_SLIPS = 8
_MAX_TYPOS = 4
_MAX_CANDIDATES = 6


def correct(query: str, parsed: Parsed, vocabulary: Vocabulary, spared: Container[int]) -> str:
    """`query` with its unknown words replaced. `spared` holds the places of words to leave."""
    known = [word.text for word in parsed.words if vocabulary.exists(word.text)]
    unknown = [
        word
        for place, word in enumerate(parsed.words)
        if place not in spared
        and word.text not in known
        and not (words.is_unspaced(word.text) or vocabulary.is_filler(word))
    ]
    end = len(query)
    for word in reversed(unknown[:_MAX_TYPOS]):
        # One typed word can fold into several, as ½ does.
        if word.start < end and (better := _replacement(word, known, vocabulary)):
            query = query[: word.start] + better + query[word.start + len(word.typed) :]
            end = word.start
    return query


def _replacement(word: Word, context: Sequence[str], vocabulary: Vocabulary) -> str:
    text = word.text
    letters = sum(map(str.isalpha, text))
    closest = _closest(text, 1, context, vocabulary) if letters >= _SHORTEST else ""
    # "email" is "e-mail" rather than a slip for "mail". A last "s" is only a plural or a slip.
    if closest and (closest not in (text[1:], text[:-1]) or text == f"{closest}s"):
        return closest
    return (
        _in_parts(word, vocabulary)
        or _in_halves(text, vocabulary)
        or closest
        or (_closest(text, 2, context, vocabulary) if letters >= _SHORTEST_FOR_TWO_SLIPS else "")
    )


def _closest(typo: str, distance: int, context: Sequence[str], vocabulary: Vocabulary) -> str:
    # Another number is another product, version or error code, and no slip of spelling.
    similar = vocabulary.index.similar(typo, distance)
    candidates = sorted(word for word in similar if _digits(word) == _digits(typo))
    if distance > 1:  # or "replication" would become "application"
        candidates = [word for word in candidates if word[0] == typo[0]]
    vocabulary.learn(candidates)
    scores = {
        word: math.log(vocabulary.spelled(word)) + _likeness(typo, word)
        for word in candidates
        if vocabulary.spelled(word)
    }
    best = sorted(scores, key=scores.__getitem__, reverse=True)[:_MAX_CANDIDATES]
    if context and len(best) > 1:
        company = sorted(context, key=vocabulary.count)[:2]
        for word in best:
            together = Sum(must=tuple(map(vocabulary.any_form, (word, *company))))
            scores[word] += 2 * math.log(vocabulary.matches(together) + 0.1)
    return max(best, key=scores.__getitem__, default="")


def _likeness(typo: str, word: str) -> float:
    """People drop or swap letters more often than they change them, and seldom the first."""
    letters = iter(word)
    dropped = all(letter in letters for letter in typo)
    return 2 * (dropped or sorted(typo) == sorted(word)) + 2 * (typo[0] == word[0])


def _in_parts(word: Word, vocabulary: Vocabulary) -> str:
    """An identifier that no page has whole, such as `user_name`."""
    parts = words.parts(word.typed)
    return " ".join(parts) if parts and _is_phrase(parts, vocabulary) else ""


def _in_halves(text: str, vocabulary: Vocabulary) -> str:
    """Two words that lost the space, hyphen, dot or apostrophe between them."""
    cuts = range(1, len(text)) if text.isalpha() and len(text) >= _SHORTEST else ()
    halves = sorted(((text[:cut], text[cut:]) for cut in cuts), key=lambda h: -min(map(len, h)))
    # "apart" and "atone" are words of their own, which this site happens to lack.
    halves = [h for h in halves if len(h[0]) > 2 or not is_stop_word(h[0], words.DEFAULT_STEMMER)]
    vocabulary.learn(half for pair in halves for half in pair)
    real = (pair for pair in halves if vocabulary.spelled(pair[0]) and vocabulary.count(pair[1]))
    return next((" ".join(pair) for pair in real if _is_phrase(pair, vocabulary)), "")


def _is_phrase(texts: Sequence[str], vocabulary: Vocabulary) -> bool:
    vocabulary.learn(texts)
    return bool(vocabulary.phrases(texts) and vocabulary.matches(vocabulary.in_a_row(texts)))


def _digits(word: str) -> list[str]:
    return [character for character in word if character.isdigit()]
