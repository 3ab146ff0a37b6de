"""Turn the Portuguese plurals that Snowball's stemmer misses into their singulars."""

import re

from sitesearch.index.languages.word_lists import frequencies

# The folded endings of plurals, and those that their singulars can have, the regular one first.
_SINGULAR_ENDINGS = {
    "oes": ("ao", "oe"),
    "aes": ("ao", "ae"),
    "aos": ("ao",),
    "ais": ("al",),
    "eis": ("el", "il", "ei"),
    "ois": ("ol", "oi"),
    "uis": ("ul",),
    "is": ("il",),
    "ns": ("m", "n"),
}
_PLURAL = re.compile(f"(.+?)({'|'.join(_SINGULAR_ENDINGS)})")
_NOT_PLURALS = re.compile("[mpc]ais|(?:ja|de)mais|seis|dois|(?:de)?pois|caos")


def singular(word: str) -> str:
    """Return the singular of a folded word such as "inscricoes" or "papeis", or else the word."""
    if _NOT_PLURALS.fullmatch(word) or not (found := _PLURAL.fullmatch(word)):
        return word
    base, ending = found.groups()
    options = [base + each for each in _SINGULAR_ENDINGS[ending]]
    likeliest = max(options, key=lambda option: frequencies("pt").get(option, 0))
    # Most words in a bare "is", such as "lapis" and "taxis", have no form in "il".
    return word if ending == "is" and likeliest not in frequencies("pt") else likeliest
