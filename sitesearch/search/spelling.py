"""Correct typos in a query, by replacing them with words of the site.

A word that any page has is never changed, nor is a real word of the language, unless it is a rare
inflection that is a letter short of a very common word. An edit is one letter added, dropped or
changed, or two adjacent letters swapped.
"""

import math
from collections.abc import Container, Sequence

from sitesearch.index import tokenizer
from sitesearch.search import word_splits
from sitesearch.search.query_parser import ParsedQuery, QueryWord
from sitesearch.search.vocabulary import Vocabulary

_MIN_LETTERS = 4
_MIN_LETTERS_FOR_TWO_EDITS = 8
_MAX_TYPOS = 4
_MAX_CANDIDATES = 6
_VERY_COMMON_ZIPF = 4.2  # over 15 times as common as any word that counts as rare


def correct(
    query: str, parsed: ParsedQuery, vocabulary: Vocabulary, skipped: Container[int]
) -> str:
    """Return `query` with its unknown words corrected, except at the positions in `skipped`."""
    known = [word.text for word in parsed.words if vocabulary.exists(word.text)]
    unknown = [
        word
        for position, word in enumerate(parsed.words)
        if position not in skipped
        and word.text not in known
        and not (tokenizer.is_unspaced(word.text) or vocabulary.is_stop_word(word))
    ]
    end = len(query)
    for word in reversed(unknown[:_MAX_TYPOS]):
        # One typed word can fold into several, as ½ does.
        if word.start < end and (better := _replacement(word, known, vocabulary)):
            query = query[: word.start] + better + query[word.start + len(word.typed) :]
            end = word.start
    return query


def _replacement(word: QueryWord, context: Sequence[str], vocabulary: Vocabulary) -> str:
    """Return the best correction of an unknown word, or "" if there is none."""
    if (text := word.text).isdigit():
        return ""
    if vocabulary.is_real_word(word):
        return _with_dropped_letter(text, vocabulary) if vocabulary.is_rare_inflection(word) else ""
    letters = sum(map(str.isalpha, text))
    closest = _closest(text, 1, context, vocabulary) if letters >= _MIN_LETTERS else ""
    # A correction that only drops the first or last letter comes after splitting: "xaxis" is
    # "x-axis" rather than a typo for "axis". But a last "s" is only a plural or a typo.
    if closest and (closest not in (text[1:], text[:-1]) or text == f"{closest}s"):
        return closest
    return (
        _split_identifier(word, vocabulary)
        or " ".join(word_splits.split(text, vocabulary))
        or closest
        or (_closest(text, 2, context, vocabulary) if letters >= _MIN_LETTERS_FOR_TWO_EDITS else "")
    )


def _closest(typo: str, max_edits: int, context: Sequence[str], vocabulary: Vocabulary) -> str:
    """Return the likeliest indexed word within `max_edits` edits of the typo, or "".

    Candidates are scored by their document frequency, the kind of edit, and how often they occur on
    a page with the query's known words, which are in `context`.
    """
    # Digits are never corrected: another number means another product, version or error code.
    similar = vocabulary.index.fuzzy_words(typo, max_edits)
    candidates = sorted(word for word in similar if _digits(word) == _digits(typo))
    if max_edits > 1:  # or "replication" would become "application"
        candidates = [word for word in candidates if word[0] == typo[0]]
    vocabulary.look_up(candidates)
    scores = {
        word: math.log(vocabulary.exact_doc_freq(word)) + _edit_likelihood(typo, word)
        for word in candidates
        if vocabulary.exact_doc_freq(word)
    }
    best = sorted(scores, key=scores.__getitem__, reverse=True)[:_MAX_CANDIDATES]
    if context and len(best) > 1:
        rarest_context = sorted(context, key=vocabulary.doc_freq)[:2]
        for word in best:
            together = vocabulary.all_words_clause((word, *rarest_context))
            scores[word] += 2 * math.log(vocabulary.count_matches(together) + 0.1)
    return max(best, key=scores.__getitem__, default="")


def _with_dropped_letter(rare: str, vocabulary: Vocabulary) -> str:
    """Return the very common word that a rare inflection is a letter short of, or "".

    Dictionaries list every possible inflection, but "polices" is nearly always meant as "policies".
    """
    longer = (word for word in vocabulary.index.fuzzy_words(rare, 1) if len(word) > len(rare))
    common = sorted(word for word in longer if vocabulary.zipf(word) >= _VERY_COMMON_ZIPF)
    vocabulary.look_up(common)
    # A letter at either end is seldom dropped, and often makes another word.
    inner = (word for word in common if rare not in word and vocabulary.exact_doc_freq(word))
    return max(inner, key=vocabulary.zipf, default="")


def _edit_likelihood(typo: str, word: str) -> float:
    """Score how likely it is that someone who meant `word` typed `typo`.

    People drop or swap letters more often than they change them, and seldom mistype the first.
    """
    letters = iter(word)
    dropped = all(letter in letters for letter in typo)
    return 2 * (dropped or sorted(typo) == sorted(word)) + 2 * (typo[0] == word[0])


def _split_identifier(word: QueryWord, vocabulary: Vocabulary) -> str:
    """Split an unknown identifier such as `user_name`, if a page has its parts as a phrase."""
    parts = tokenizer.identifier_parts(word.typed)
    vocabulary.look_up(parts)
    return " ".join(parts) if parts and vocabulary.has_phrase(parts) else ""


def _digits(word: str) -> list[str]:
    return [character for character in word if character.isdigit()]
