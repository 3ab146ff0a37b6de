"""What is known of a language's words, whatever the site: which are real, and how common.

wordfreq has the common words of about 40 languages, with names and brands. simplemma's dictionaries
have the rare ones of about 50. Each list is loaded when it is first needed.
"""

import math
import threading
from collections.abc import Iterable, Mapping

from sitesearch.index.languages.word_lists import frequencies
from sitesearch.index.tokenizer import fold

# Where simplemma's code for a language is not the one in a page's `lang`.
_SIMPLEMMA_CODES = {"no": "nb", "bs": "hbs", "hr": "hbs", "sr": "hbs"}
_UNSPACED_LANGUAGES = ("ja", "ko", "zh")  # their queries are cut into n-grams, and not into words
_NEVER = 1e-9  # the frequency of a word that no list has

_dictionary_lock = threading.Lock()  # or each waiting search would load its own copy


def has_word_list(language: str) -> bool:
    """Tell whether a query's words can be looked up for the language."""
    return language not in _UNSPACED_LANGUAGES and bool(frequencies(language))


def is_common_word(word: str, languages: Iterable[str]) -> bool:
    """Tell whether a folded word makes up at least a millionth of the text of some language."""
    return any(word in frequencies(language) for language in languages)


def lemmas(word: str, languages: Iterable[str]) -> set[str]:
    """Return a word's dictionary form, folded, in each of the languages that has the word.

    The word must still have its accents.
    """
    import simplemma
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    codes = (_SIMPLEMMA_CODES.get(language, language) for language in languages)
    with _dictionary_lock:
        return {
            fold(simplemma.lemmatize(word.lower(), code, low_memory=True))
            for code in codes
            if code in SUPPORTED_LANGUAGES and simplemma.is_known(word.lower(), code, True)
        }


def zipf(word: str, shares: Mapping[str, float]) -> float:
    """Return how common a folded word is in a mix of languages, each with its share of the text.

    The Zipf scale is the logarithm of occurrences in a billion words: "the" is near 8, "library"
    near 5, and a word that no list has is 0.
    """
    frequency = sum(share * frequencies(code).get(word, 0) for code, share in shares.items())
    return math.log10(max(frequency, _NEVER) / _NEVER)
