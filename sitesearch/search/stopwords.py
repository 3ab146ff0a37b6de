"""Words that only hold a sentence together."""

import re
from collections.abc import Callable
from functools import cache

# Tantivy's English list lacks the words of a question.
_ENGLISH = re.compile(
    "a|an|and|are|as|at|be|by|can|could|did|do|does|for|from|how|i|if|in|is|it|me|my|of|on|or"
    "|should|that|the|there|this|to|was|we|what|when|where|which|who|why|will|with|would|you|your"
)


def is_stop_word(word: str, stemmer: str) -> bool:
    """`word` is in lower case, with its accents."""
    if stemmer == "english":
        return bool(_ENGLISH.fullmatch(word))
    return not _without_stop_words(stemmer)(word)


@cache
def _without_stop_words(stemmer: str) -> Callable[[str], list[str]]:
    import tantivy

    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.raw())
    try:
        return builder.filter(tantivy.Filter.stopword(stemmer)).build().analyze
    except ValueError:  # it has no list for this language
        return str.split
