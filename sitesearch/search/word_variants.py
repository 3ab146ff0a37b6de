"""Expand a query with other ways to write its words: "wi-fi" as "wifi", "2.1" as "v2.1".

A variant is returned as a `Synonym`, so ranking treats it like one of the owner's synonyms.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from sitesearch.index.tokenizer import is_unspaced
from sitesearch.search.query_parser import ParsedQuery
from sitesearch.search.tuning import Synonym
from sitesearch.search.vocabulary import Vocabulary

_MAX_WORDS_FOR_JOINING = 4  # in a longer query, the other words are enough to find the page
_VERSION = re.compile(r"(?<![\w.])[vV]?[0-9]+(?:\.[0-9]+)+")


def candidates(query: str, parsed: ParsedQuery) -> list[Synonym]:
    """Return the possible variants, each with one alternative, without checking the index."""
    return [*_version_variants(query, parsed), *_joined_variants(parsed)]


def confirmed_variants(
    variants: Sequence[Synonym],
    parsed: ParsedQuery,
    synonyms: Sequence[Synonym],
    vocabulary: Vocabulary,
) -> list[Synonym]:
    """Keep the variants whose words are indexed and that overlap no quote or synonym."""
    taken = {
        position
        for span in (*parsed.phrases, *(s.positions for s in synonyms))
        for position in span
    }
    found = []
    for variant in variants:
        first, second = parsed.words[variant.positions.start : variant.positions.start + 2]
        # "a part" is not "apart", though "on-line" is "online".
        is_spaced = second.before.isspace()
        if (
            taken.isdisjoint(variant.positions)
            and all(map(vocabulary.exact_doc_freq, variant.alternatives[0]))
            and not (is_spaced and vocabulary.is_stop_word(first))
        ):
            found.append(variant)
            taken.update(variant.positions)
    return found


def _version_variants(query: str, parsed: ParsedQuery) -> Iterator[Synonym]:
    """Yield each version number with its leading "v" added or removed."""
    for version in _VERSION.finditer(query):
        positions = [n for n, w in enumerate(parsed.words) if w.start in range(*version.span())]
        if len(positions) > 1:
            first, *rest = (parsed.words[position].text for position in positions)
            other = first[1:] if first.startswith("v") else f"v{first}"
            yield Synonym(range(positions[0], positions[-1] + 1), ((other, *rest),))


def _joined_variants(parsed: ParsedQuery) -> Iterator[Synonym]:
    """Yield each pair of adjacent words, written as one word."""
    texts = (
        [word.text for word in parsed.words] if len(parsed.words) <= _MAX_WORDS_FOR_JOINING else []
    )
    for position, (first, second) in enumerate(pairwise(texts)):
        if first[-1].isalpha() and not (is_unspaced(first) or is_unspaced(second)):
            yield Synonym(range(position, position + 2), ((first + second,),))
