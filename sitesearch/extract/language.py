"""A page's language: the one that it declares, else the one that its text is written in."""

import re

SAMPLE_LENGTH = 1000  # characters of text that are enough to tell

_TAG = re.compile(r"\s*([a-z]{2,3})(?![a-z])")
_UNDETERMINED = {"und", "zxx", "mul", "mis"}
_WORD = re.compile(r"[^\W\d_]+")
# Common in English, and no common word of another language.
_ENGLISH = re.compile(r"\b(?:the|and|with|that|this|from|which|you|your|not|when|its|has|have)\b")
_ENGLISH_SHARE = 0.04
_FEWEST_LETTERS = 40


def primary_subtag(tag: str) -> str:
    """ "pt" for "pt-BR" or "PT_br", and "" for whatever names no language."""
    match = _TAG.match(tag.lower())
    return match[1] if match and match[1] not in _UNDETERMINED else ""


def language_of(declared: str, text: str) -> str:
    """The primary subtag of `declared`, else the language of `text`; "" when neither tells."""
    return primary_subtag(declared) or _detect(text[:SAMPLE_LENGTH])


def _detect(sample: str) -> str:
    words = _WORD.findall(sample)
    letters = "".join(words)
    # The model takes half a second and 100 MB to load, which an English site is spared.
    if letters.isascii():
        if len(_ENGLISH.findall(sample.lower())) > _ENGLISH_SHARE * len(words):
            return "en"
        if len(letters) < _FEWEST_LETTERS:
            return ""
    import py3langid

    return primary_subtag(py3langid.classify(sample)[0])
