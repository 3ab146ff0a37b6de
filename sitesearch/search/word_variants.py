"""Expand a query with other ways to write its words: "wi-fi" as "wifi", "2.1" as "v2.1".

A variant is returned as a `Synonym`, so ranking treats it like one of the owner's synonyms.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations, islice, pairwise

from msgspec import structs

from sitesearch.index import punctuation
from sitesearch.index.languages.compound_grammars import GRAMMARS
from sitesearch.index.languages.compounds import split_compound
from sitesearch.index.tokenizer import fold, identifier_parts, is_unspaced, stemmer_name
from sitesearch.search import lexicon
from sitesearch.search.query_parser import ParsedQuery, QueryWord
from sitesearch.search.synonyms import Synonym, Words
from sitesearch.search.vocabulary import Vocabulary

_MAX_WORDS_FOR_JOINING = 4  # in a longer query, the other words are enough to find the page
_MAX_ALTERNATIVES = 10  # of the owner's synonyms, for a whole query
_MAX_ALTERNATIVES_TRIED = 20
_MAX_ABBREVIATION = 5  # letters
_VERY_COMMON_ZIPF = 6.0
_MAX_CODE_PARTS = 5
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
        is_missing = not vocabulary.doc_freq(word.text) and (
            _has_digit(word.text) or vocabulary.is_real_word(word)
        )
        spaced = split(word.text, vocabulary) if is_missing else ()
        if (parts := _compound_parts(word, vocabulary)) or spaced:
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


def split(word: str, vocabulary: Vocabulary) -> Words:
    """Return the parts of a word that pages write with a space, hyphen, dot or apostrophe."""
    # "apart", "atone" and "notable" are words of their own, which this site happens to lack.
    options = [
        parts
        for parts in _possible_splits(word)
        if len(parts) > 2 or not word.isalpha() or vocabulary.zipf(parts[0]) < _VERY_COMMON_ZIPF
    ]
    vocabulary.look_up(part for parts in options for part in parts)
    return _first_on_site(options, vocabulary)


def _possible_splits(word: str) -> list[Words]:
    """Return the ways to cut a word: at its digits, or else in two or into its letters."""
    if is_unspaced(word):
        return []
    if not word.isalpha():
        return _regroupings(identifier_parts(word))
    halves: list[Words] = [(word[:at], word[at:]) for at in range(1, len(word)) if len(word) > 3]
    halves.sort(key=lambda parts: -min(map(len, parts)))
    return halves + ([tuple(word)] if 2 < len(word) <= _MAX_ABBREVIATION else [])


def _regroupings(parts: Sequence[str]) -> list[Words]:
    """Return the ways to write a code's parts as two words or more, the most words first."""
    if not 1 < len(parts) <= _MAX_CODE_PARTS:
        return [tuple(parts)] if len(parts) > 1 else []
    return [
        tuple("".join(parts[start:end]) for start, end in pairwise((0, *cuts, len(parts))))
        for count in reversed(range(1, len(parts)))
        for cuts in combinations(range(1, len(parts)), count)
    ]


def _on_site(variant: Synonym, parsed: ParsedQuery, vocabulary: Vocabulary) -> Synonym | None:
    """Return the variant with only the alternatives that pages have, or None if it is of no use."""
    first, *rest = words = [parsed.words[position] for position in variant.positions]
    # "a part" is not "apart", though "on-line" is "online".
    if rest and rest[0].before.isspace() and vocabulary.is_stop_word(first):
        return None
    present = tuple(a for a in variant.alternatives if all(map(vocabulary.exact_doc_freq, a)))
    # Pages that have a code's pieces apart are worth listing only if none has the code itself.
    is_code = variant.is_code and bool(
        present or variant.version or vocabulary.has_phrase([word.text for word in words])
    )
    is_useful = present or is_code
    return structs.replace(variant, alternatives=present, is_code=is_code) if is_useful else None


def _compound_parts(word: QueryWord, vocabulary: Vocabulary) -> Words:
    """Return the parts of a compound, if some page has them all.

    A common compound has a meaning of its own: "Handschuh" (glove) is not "Hand" and "Schuh".
    """
    languages = [code for code in vocabulary.main_languages if stemmer_name(code) in GRAMMARS]
    if not languages or lexicon.is_common_word(word.text, vocabulary.main_languages):
        return ()
    for language in languages:
        found = split_compound(word.typed.lower(), stemmer_name(language))
        vocabulary.look_up(parts := tuple(fold(part.word) for part in found))
        if parts and vocabulary.count_matches(vocabulary.all_words_clause(parts)):
            return parts
    return ()


def _first_on_site(options: Sequence[Words], vocabulary: Vocabulary) -> Words:
    present = (parts for parts in options if vocabulary.exact_doc_freq(parts[0]))
    return next(filter(vocabulary.has_phrase, present), ())


def _other_punctuations(words: Words) -> list[Words]:
    if len(words) == 1:
        return _possible_splits(words[0])
    return [] if (joined := "".join(words)).isdigit() else [(joined,)]


def _site_forms(words: Words, vocabulary: Vocabulary) -> Iterator[Words]:
    if vocabulary.stemmed_phrases(words):
        yield words
    other = _first_on_site(_other_punctuations(words), vocabulary)
    # "U.S." without its dots is a word of its own.
    if other and not (len(other) == 1 and vocabulary.zipf(other[0]) >= _VERY_COMMON_ZIPF):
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
    if (
        len(texts) > 1
        and not is_one_run
        and _has_digit(joined := punctuation.joined("-".join(texts)))
    ):
        yield Synonym(range(len(texts)), ((joined,),))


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
