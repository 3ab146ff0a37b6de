"""Load the word lists of wordfreq, which has the common words and names of about 40 languages."""

from functools import cache

from sitesearch.index.tokenizer import fold

# Where wordfreq's code for a language is not the one in a page's `lang`.
_WORDFREQ_CODES = {"no": "nb", "nn": "nb", "bs": "sh", "hr": "sh", "sr": "sh", "tl": "fil"}


@cache
def frequencies(language: str) -> dict[str, float]:
    """Return each common word of the language, folded, with its share of all text.

    A common word makes up at least a millionth of the text. A language with no list has none.
    """
    import wordfreq

    code = _WORDFREQ_CODES.get(language, language)
    if code not in wordfreq.available_languages("small"):
        return {}
    # The rarest come first, so that a commoner word with the same folded form replaces them.
    words = reversed(wordfreq.get_frequency_dict(code, "small").items())
    return {fold(word): frequency for word, frequency in words}


def zipf_values(language: str, lowest: float) -> dict[str, float]:
    """Return the language's words down to a point of the Zipf scale, each with its own value.

    They are case-folded, but keep their accents. The whole list would take five times the memory.
    """
    import wordfreq

    files = wordfreq.available_languages("small") | wordfreq.available_languages("large")
    # The list at position n has the words whose frequency is 10 ** (-n / 100).
    lists = wordfreq.read_cBpack(files[language])[: round(100 * (9 - lowest))]
    return {word: zipf for n, words in enumerate(lists) for zipf in [9 - n / 100] for word in words}
