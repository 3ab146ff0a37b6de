"""Decide which of a query's terms only cling to a word, and need not be on a page.

Those are elided articles, endings after an apostrophe, and the n-grams that reach into a particle
or across two words of a script without spaces.
"""

import re
from collections.abc import Collection, Sequence
from itertools import groupby, pairwise

from msgspec import Struct

from sitesearch.index import tokenizer
from sitesearch.index.punctuation import APOSTROPHES
from sitesearch.search import segmentation
from sitesearch.search.query_parser import QueryWord
from sitesearch.search.synonyms import Words

# For each language, the folded words that lose their vowel before an apostrophe.
_ELIDED = {
    "ca": re.compile("[dlmnst]"),
    "fr": re.compile("[cdjlmnst]|(jus|lors|puis|quoi)?qu"),
    "ga": re.compile("[bdm]"),
    "it": re.compile("[cdlmstv]|un|gl|(a|co|da|de|ne|su|que)(ll|gl)|quest|nessun|ciascun"),
    "oc": re.compile("[dlmnst]|qu"),
}
# For each language, what can follow an apostrophe as an ending or a pronoun.
_ENCLITIC = {"ca": re.compile("[lmnst]|ls|ns|hi|ho"), "tr": re.compile("[a-z]+")}


class Attachments(Struct):
    """What a query's languages say about its terms."""

    positions: set[int]  # of the attached terms
    # The terms of each word that was found in a run without spaces. A word of one character is a
    # term that the run's own n-grams do not include.
    segments: list[Words]


def find_attachments(words: Sequence[QueryWord], languages: Collection[str]) -> Attachments:
    """Find the attached terms by the rules of the collection's languages."""
    found = Attachments(_at_apostrophes(words, languages), [])
    for _, group in groupby(enumerate(words), lambda each: each[1].start):
        positions = [position for position, _ in group]
        first = words[positions[0]]
        if not tokenizer.is_unspaced(first.text):
            continue
        # A run can be longer than the number of terms that a query may have.
        run = tokenizer.fold(first.typed)[: len(positions) + len(first.text) - 1]
        content = segmentation.content_words(run, languages, is_suffix=first.before.isalnum())
        if content is not None:
            segments = [terms for word in content if (terms := tuple(tokenizer.tokenize(word)))]
            inside = {term for terms in segments for term in terms}
            found.positions.update(at for at in positions if words[at].text not in inside)
            found.segments += segments
    # A query of nothing but function words means just those.
    is_empty = len(found.positions) == len(words) and not found.segments
    return Attachments(set(), []) if is_empty else found


def bare_form(words: Sequence[QueryWord], languages: Collection[str]) -> Words:
    """Return the terms of one typed word, without an article before it or particles after it."""
    if "ko" in languages and words[0].start == words[-1].start:
        bare = segmentation.without_particles(tokenizer.fold(words[0].typed))
        return tuple(tokenizer.tokenize(bare)[: len(words)])
    attached = _at_apostrophes(words, languages) & {0, len(words) - 1}
    return tuple(word.text for at, word in enumerate(words) if at not in attached)


def _at_apostrophes(words: Sequence[QueryWord], languages: Collection[str]) -> set[int]:
    found = set()
    for at, (first, second) in enumerate(pairwise(words)):
        if second.start != first.start + len(first.typed) + 1 or second.before not in APOSTROPHES:
            continue
        if any(_ELIDED[code].fullmatch(first.text) for code in _ELIDED if code in languages):
            found.add(at)
        elif any(_ENCLITIC[code].fullmatch(second.text) for code in _ENCLITIC if code in languages):
            found.add(at + 1)
    return found
