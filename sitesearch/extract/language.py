"""Find a page's language: the one that it declares, or else the one detected in its text."""

import re

SAMPLE_LENGTH = 1000  # characters of text that are enough to detect a language

_TAG = re.compile(r"\s*([a-z]{2,3})(?![a-z])")
_UNDETERMINED = {"und", "zxx", "mul", "mis"}
_MIN_FOREIGN_SHARE = 0.05
_WORD = re.compile(r"[^\W\d_]+")
# The commonest words of English, and of the other languages that can go a while without accents.
_ENGLISH = frozenset(re.findall(r"\w+", """
    the and of to is for with that this from which you your not are be by or it can when has have
"""))  # fmt: skip
_OTHERS = frozenset(re.findall(r"\w+", """
    der die das und ist ein eine nicht mit von zu den de het een van en zijn niet voor
    la le les des du et est un une dans pour el los las del que con por para una es
    il di che della sono da em os um uma com och att som det og er av af til ikke ja ei ovat
    yang dan ini untuk ang ng mga sa na wa ya kwa je se od nie jest ve bir bu ile az egy
"""))  # fmt: skip


def primary_subtag(tag: str) -> str:
    """Return the language of a tag such as pt-BR or PT_br, or "" if the tag names none."""
    match = _TAG.match(tag.lower())
    return match[1] if match and match[1] not in _UNDETERMINED else ""


def language_of(declared: str, text: str) -> str:
    """Return the primary subtag of `declared`, else the language detected in `text`, else ""."""
    return primary_subtag(declared) or _detect(text[:SAMPLE_LENGTH])


def _detect(sample: str) -> str:
    words = _WORD.findall(sample.lower())
    # The model takes half a second and 100 MB to load, and mistakes code and lists of names for
    # rare languages. So it is asked only about text that shows signs of not being English.
    english = sum(word in _ENGLISH for word in words)
    others = sum(word in _OTHERS or not word.isascii() for word in words)
    if others <= english or others < _MIN_FOREIGN_SHARE * len(words):
        return "en" if english else ""
    import py3langid

    return primary_subtag(py3langid.classify(sample)[0])
