"""Cut one word of a query into the words that pages write apart."""

from collections.abc import Sequence
from itertools import combinations, pairwise

from sitesearch.index.languages.compound_grammars import GRAMMARS
from sitesearch.index.languages.compounds import split_compound
from sitesearch.index.tokenizer import fold, identifier_parts, is_unspaced, stemmer_name
from sitesearch.search import lexicon
from sitesearch.search.query_parser import QueryWord
from sitesearch.search.synonyms import Words
from sitesearch.search.vocabulary import Vocabulary

VERY_COMMON_ZIPF = 6.0
_MAX_ABBREVIATION = 5  # letters
_MAX_CODE_PARTS = 5
_GROUPED_DIGITS = range(7, 15)  # the lengths of telephone numbers, article numbers and ISBNs
_MAX_GROUPINGS_TRIED = 16  # each can cost a request to the engine


def split(word: str, vocabulary: Vocabulary) -> Words:
    """Return the parts of a word that pages write with a space, hyphen, dot or apostrophe."""
    if word.isdigit():
        return _digit_groups(word, vocabulary)
    # "apart", "atone" and "notable" are words of their own, which this site happens to lack.
    options = [
        parts
        for parts in possible_splits(word)
        if len(parts) > 2 or not word.isalpha() or vocabulary.zipf(parts[0]) < VERY_COMMON_ZIPF
    ]
    vocabulary.look_up(part for parts in options for part in parts)
    return first_on_site(options, vocabulary)


def possible_splits(word: str) -> list[Words]:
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


def _digit_groups(number: str, vocabulary: Vocabulary) -> Words:
    """Return the groups in which a page writes a long number, as in "978 3 16 148410 0".

    There are too many ways to try them all, so a start is continued only if some page has it.
    """
    if len(number) not in _GROUPED_DIGITS:
        return ()
    offsets = range(len(number) + 1)
    vocabulary.look_up(number[start:end] for start, end in combinations(offsets, 2))
    starts: list[Words] = [()]
    for _ in range(_MAX_GROUPINGS_TRIED):
        if not starts:
            break
        groups = starts.pop()
        if len(groups) > 1 and not vocabulary.has_phrase(groups):
            continue
        if not (rest := number[sum(map(len, groups)) :]):
            return groups
        following = (rest[:end] for end in range(1, len(rest) + 1))
        starts += [(*groups, group) for group in following if vocabulary.exact_doc_freq(group)]
    return ()


def compound_parts(word: QueryWord, vocabulary: Vocabulary) -> Words:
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


def first_on_site(options: Sequence[Words], vocabulary: Vocabulary) -> Words:
    present = (parts for parts in options if vocabulary.exact_doc_freq(parts[0]))
    return next(filter(vocabulary.has_phrase, present), ())
