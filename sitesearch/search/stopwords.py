"""Recognise stop words, such as "the" and "of", in each language that has a list."""

import re
from collections.abc import Callable
from functools import cache

from sitesearch.index.tokenizer import snowball_name

# Tantivy's English list lacks question words such as "how", so English has its own list.
_ENGLISH = re.compile(
    "a|an|and|are|as|at|be|by|can|could|did|do|does|for|from|how|i|if|in|is|it|me|my|of|on|or"
    "|should|that|the|there|this|to|was|we|what|when|where|which|who|why|will|with|would|you|your"
)


def is_stop_word(word: str, stemmer: str) -> bool:
    """Tell whether `word` is a stop word in the stemmer's language.

    The word must be in lower case, and must still have its accents.
    """
    if snowball_name(stemmer) == "english":
        return bool(_ENGLISH.fullmatch(word))
    return not _without_stop_words(stemmer)(word)


@cache
def _without_stop_words(stemmer: str) -> Callable[[str], list[str]]:
    import tantivy

    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.raw())
    try:
        return builder.filter(tantivy.Filter.stopword(stemmer)).build().analyze
    except ValueError:  # Tantivy has no list for this language
        return str.split
