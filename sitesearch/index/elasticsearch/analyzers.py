"""The analyzers with which the server itself stems text, for queries that do not come from us.

An open index cannot be given another analyzer, and each one that it defines makes creating it
slower. So the subfields use the server's built-in analyzers, which need no plugin.
"""

from typing import Any

from sitesearch.index.tokenizer import DEFAULT_LANGUAGE, language_code

MAX_QUERY_WORDS = 32  # the search template reads no more, which bounds its number of clauses
_MAX_FUZZY_WORDS = 4

WORDS_ANALYZER = "query_words"  # a query's words as they were typed, without English stop words
FUZZY_ANALYZER = "query_long_words"  # the first few of them that are long enough to have a typo
NAME_ANALYZER = "whole_name"  # one term for a whole short text, whatever the order of its words

# The languages for which the server has both an analyzer and a stemmer of this name.
_STEMMED = {
    "ar": "arabic", "bg": "bulgarian", "ca": "catalan", "cs": "czech", "da": "danish",
    "de": "german", "es": "spanish", "et": "estonian", "eu": "basque", "fi": "finnish",
    "fr": "french", "hu": "hungarian", "id": "indonesian", "it": "italian", "lt": "lithuanian",
    "lv": "latvian", "nl": "dutch", "no": "norwegian", "pt": "portuguese", "ro": "romanian",
    "ru": "russian", "sv": "swedish", "tr": "turkish",
}  # fmt: skip
# The analyzer of each language's subfields. The built-in "english" has Porter's older stemmer.
ANALYZERS = _STEMMED | {
    "bn": "bengali", "el": "greek", "en": "en_stems", "fa": "persian", "ga": "irish",
    "gl": "galician", "hi": "hindi", "hy": "armenian", "ja": "cjk", "ko": "cjk", "th": "thai",
    "zh": "cjk",
}  # fmt: skip
_TITLE_STEMMERS = _STEMMED | {"en": "porter2"}
_WITH_ELISION = ("ca", "fr", "it")
_SAME_AS = {"nb": "no", "nn": "no"}
_QUESTION_WORDS = "can could did do does from how i me my should we what when where which who why"


def subfield_language(tag: str) -> str:
    """Return the language of the subfields that serve a page. It is English if no other does."""
    code = language_code(tag)
    return _SAME_AS.get(code, code if code in ANALYZERS else DEFAULT_LANGUAGE)


def page_languages(language: str) -> list[str]:
    """Return the language codes of the pages that a subfield's language is meant for."""
    return [language, *(code for code, same in _SAME_AS.items() if same == language)]


def title_analyzer(language: str) -> str:
    """Name the analyzer that indexes each word both as it stands and as its stem."""
    return f"{language}_title" if language in _TITLE_STEMMERS else "standard"


def query_analyzer(language: str) -> str:
    """Name the analyzer for a visitor's query. The English one also drops question words."""
    return "en_query" if language == "en" else ANALYZERS[language]


def analysis_settings() -> dict[str, Any]:
    """Return the `analysis` settings of an index."""
    filters = {
        "question_words": {"type": "stop", "stopwords": _QUESTION_WORDS.split()},
        "first_words": {"type": "limit", "max_token_count": MAX_QUERY_WORDS},
        "first_few_words": {"type": "limit", "max_token_count": _MAX_FUZZY_WORDS},
        "long_words": {"type": "length", "min": 5, "max": 30},
        "also_folded": {"type": "asciifolding", "preserve_original": True},
        **{f"{k}_stem": {"type": "stemmer", "language": v} for k, v in _TITLE_STEMMERS.items()},
    }
    chains = {
        ANALYZERS["en"]: "stop asciifolding en_stem",
        query_analyzer("en"): "stop question_words asciifolding en_stem",
        WORDS_ANALYZER: "stop question_words first_words",
        FUZZY_ANALYZER: "stop question_words long_words first_few_words",
        NAME_ANALYZER: "asciifolding en_stem fingerprint",
    }
    for code in _TITLE_STEMMERS:
        elision = "elision" if code in _WITH_ELISION else ""
        chains[title_analyzer(code)] = (
            f"{elision} keyword_repeat {code}_stem also_folded remove_duplicates"
        )
    analyzers = {
        name: {"tokenizer": "standard", "filter": ["lowercase", *chain.split()]}
        for name, chain in chains.items()
    }
    return {"filter": filters, "analyzer": analyzers}
