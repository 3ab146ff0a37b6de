"""Expand a query with other ways to write its words: "wi-fi" as "wifi", "2.1" as "v2.1".

A variant is returned as a `Synonym`, so ranking treats it like one of the owner's synonyms.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from msgspec import structs

from sitesearch.index import punctuation
from sitesearch.index.tokenizer import is_unspaced
from sitesearch.search.query_parser import ParsedQuery
from sitesearch.search.synonyms import Synonym, Words
from sitesearch.search.vocabulary import Vocabulary
from sitesearch.search.word_splits import (
    VERY_COMMON_ZIPF,
    compound_parts,
    first_on_site,
    possible_splits,
    split,
)

_MAX_WORDS_FOR_JOINING = 4  # in a longer query, the other words are enough to find the page
_MAX_ALTERNATIVES = 10  # of the owner's synonyms, for a whole query
_MAX_ALTERNATIVES_TRIED = 20
_MIN_INFLECTED_LENGTH = 5
# British and American spelling: what comes before, the two forms, and what may follow.
_ENGLISH_SPELLINGS = (
    ("[a-z]{3}", ("our", "or"), "(s|ed|ing|ite|ites|ful|able|hood)?"),
    ("[a-z]{3}[iy]", ("s", "z"), "(e|es|ed|er|ers|ing|ation|ations)"),
    ("[a-z]{2}[bt]", ("re", "er"), "s?"),
    ("[a-z]{3}log", ("ue", ""), "s?"),
    ("[a-z]{3}en", ("c", "s"), "es?"),
    ("gram", ("me", ""), "s?"),
)
_RESPELLINGS = [
    (re.compile(f"(?<={before}){one}(?={after}$)"), other)
    for before, forms, after in _ENGLISH_SPELLINGS
    for one, other in (forms, forms[::-1])
]


def candidates(parsed: ParsedQuery) -> list[Synonym]:
    """Return the possible variants, without checking the index."""
    return [
        *_spaced_codes(parsed),
        *_punctuated_variants(parsed),
        *_joined_variants(parsed),
        *_respellings(parsed),
    ]


def confirmed_variants(
    variants: Sequence[Synonym], parsed: ParsedQuery, skipped: set[int], vocabulary: Vocabulary
) -> list[Synonym]:
    """Keep the variants that are on the site, and add splits. No two of them overlap.

    The words at the positions in `skipped` get none.
    """
    taken, found = set(skipped), []
    for variant in variants:
        if taken.isdisjoint(variant.positions) and (kept := _on_site(variant, parsed, vocabulary)):
            found.append(kept)
            taken.update(variant.positions)
    for position, word in enumerate(parsed.words):
        if position in taken:
            continue
        # Spelling correction splits any other word that the site lacks.
        is_code = _has_digit(word.text) and len(parsed.words) <= _MAX_WORDS_FOR_JOINING
        is_missing = not vocabulary.doc_freq(word.text) and (
            is_code or vocabulary.is_real_word(word)
        )
        spaced = split(word.text, vocabulary) if is_missing else ()
        if (parts := compound_parts(word, vocabulary)) or spaced:
            found.append(Synonym(range(position, position + 1), (spaced,) if spaced else (), parts))
    return found


def as_written_on_site(
    synonyms: Sequence[Synonym], query: Sequence[str], vocabulary: Vocabulary
) -> list[Synonym]:
    """Replace the alternatives of the owner's synonyms by the forms in which pages have them."""
    found, remaining = [], _MAX_ALTERNATIVES
    for synonym in synonyms:
        tried = synonym.alternatives[:_MAX_ALTERNATIVES_TRIED] if remaining else ()
        possible = (form for words in tried for form in (words, *_other_punctuations(words)))
        vocabulary.look_up(word for form in possible for word in form)
        forms = dict.fromkeys(form for words in tried for form in _site_forms(words, vocabulary))
        forms.pop(tuple(query[position] for position in synonym.positions), None)
        found.append(Synonym(synonym.positions, tuple(islice(forms, remaining))))
        remaining -= len(found[-1].alternatives)
    return found


def _on_site(variant: Synonym, parsed: ParsedQuery, vocabulary: Vocabulary) -> Synonym | None:
    """Return the variant with only the alternatives that pages have, or None if it is of no use."""
    first, *rest = words = [parsed.words[position] for position in variant.positions]
    # "a part" is not "apart", though "on-line" is "online".
    if rest and rest[0].before.isspace() and vocabulary.is_stop_word(first):
        return None
    # "e-mails" finds "email". A guess such as "web site" for "website" needs just that form.
    is_long = sum(len(word.text) for word in words) >= _MIN_INFLECTED_LENGTH
    is_punctuated = rest and not rest[0].before.isspace()
    doc_freq = vocabulary.doc_freq if is_punctuated and is_long else vocabulary.exact_doc_freq
    present = tuple(each for each in variant.alternatives if all(map(doc_freq, each)))
    # Pages that have a code's pieces apart are worth listing only if none has the code itself.
    is_code = variant.is_code and bool(
        present or variant.version or vocabulary.has_phrase([word.text for word in words])
    )
    is_useful = present or is_code
    return structs.replace(variant, alternatives=present, is_code=is_code) if is_useful else None


def _other_punctuations(words: Words) -> list[Words]:
    if len(words) == 1:
        return possible_splits(words[0])
    return [] if (joined := "".join(words)).isdigit() else [(joined,)]


def _site_forms(words: Words, vocabulary: Vocabulary) -> Iterator[Words]:
    if vocabulary.stemmed_phrases(words):
        yield words
    other = first_on_site(_other_punctuations(words), vocabulary)
    # "U.S." without its dots is a word of its own.
    if other and not (len(other) == 1 and vocabulary.zipf(other[0]) >= VERY_COMMON_ZIPF):
        yield other


def _punctuated_variants(parsed: ParsedQuery) -> Iterator[Synonym]:
    """Yield each punctuated word as one word, and each version with its "v" added or removed."""
    for run in parsed.punctuated:
        first, *rest = (parsed.words[position].text for position in run.positions)
        alternatives: list[Words] = [(run.joined,)] if run.joined else []
        if run.version:
            alternatives.append((first[1:] if first.startswith("v") else f"v{first}", *rest))
        is_code = _has_digit("".join([first, *rest]))
        yield Synonym(run.positions, tuple(alternatives), is_code=is_code, version=run.version)


def _spaced_codes(parsed: ParsedQuery) -> Iterator[Synonym]:
    """Yield a query such as "978 1 23456 789 7" or "ZK 2000-XR4" as one word."""
    texts = [word.text for word in parsed.words]
    is_one_run = any(run.version or len(run.positions) == len(texts) for run in parsed.punctuated)
    if len(texts) > 1 and not is_one_run and all(t.isascii() and t.isalnum() for t in texts):
        joined = punctuation.joined("-".join(texts))
        yield from [Synonym(range(len(texts)), ((joined,),))] if _has_digit(joined) else ()


def _has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def _joined_variants(parsed: ParsedQuery) -> Iterator[Synonym]:
    """Yield each pair of adjacent words, written as one word."""
    texts = (
        [word.text for word in parsed.words] if len(parsed.words) <= _MAX_WORDS_FOR_JOINING else []
    )
    for position, (first, second) in enumerate(pairwise(texts)):
        if first[-1].isalpha() and not (is_unspaced(first) or is_unspaced(second)):
            yield Synonym(range(position, position + 2), ((first + second,),))


def _respellings(parsed: ParsedQuery) -> Iterator[Synonym]:
    """Yield each word in the other English spelling: "colour" as "color", and the reverse."""
    for position, word in enumerate(parsed.words):
        for pattern, replacement in _RESPELLINGS:
            if (other := pattern.sub(replacement, word.text, 1)) != word.text:
                yield Synonym(range(position, position + 1), ((other,),))
