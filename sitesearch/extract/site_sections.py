"""Find a page's section of its site: the first folder that is no language, version or date.

A folder's name is often not enough. /it/ holds the Italian pages of one site and the computing help
of another, and /current/ may be for current students. There the page's language and version decide.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

# The codes that seldom abbreviate anything else. Their folders may hold pages in another language:
# those that are not translated yet, and downloads.
_PLAIN_LANGUAGE = re.compile("bg|da|de|el|en|es|fi|fr|hu|ja|ko|nb|nl|pl|pt|ro|ru|sk|sv|th|tr|vi|zh")
# English is the likeliest language of many small territories, whose codes include "ai" and "tv".
_ENGLISH_COUNTRIES = ("au", "ca", "gb", "ie", "nz", "uk", "us")
_LOCALE = re.compile(r"([a-z]{2,3})(?:[-_](?:hans|hant|latn|cyrl))?(?:[-_]([a-z]{2}|\d{3}))?")
_VERSION_NUMBER = re.compile(r"(?:v|version-)\d+(?:\.(?:\d+|x))*|\d{1,3}(?:\.(?:\d+|x))+")
_DATE_OR_ID = re.compile(r"\d+(?:[-_]\d+)*")  # as in /2024/05/ and /2024-05-31/
_VERSIONS_AFTER_LANGUAGE = ("latest", "stable")  # as in /en/latest/, even if it is the only one


def site_section(folders: Sequence[str], language: str, versions: Sequence[str]) -> str:
    """Return the folder that is the page's section, or "". `versions` names its version."""
    names = [folder.lower() for folder in folders]
    # A country may come before the language, as in /ch/de/.
    start = 2 if len(names) > 1 and len(names[0]) == 2 and names[1] == language else 0
    has_language = start > 0
    for folder, name in zip(folders[start:], names[start:], strict=True):
        if not has_language and _names_language(name, language):
            has_language = True
        elif not (
            folder in versions
            or _VERSION_NUMBER.fullmatch(name)
            or _DATE_OR_ID.fullmatch(name)
            or (has_language and name in _VERSIONS_AFTER_LANGUAGE)
        ):
            return folder
    return ""


@lru_cache(maxsize=1000)
def _names_language(folder: str, language: str) -> bool:
    """Tell whether a folder, such as de, pt-br, ch-fr or jp, stands for a language."""
    if not (locale := _LOCALE.fullmatch(folder)):
        return False
    first, second = locale.groups()
    if _PLAIN_LANGUAGE.fullmatch(first) or first == language:
        return True
    if len(first) > 2 or not language:
        return False
    return second in (first, language) if second else _language_of_country(first) == language


def _language_of_country(code: str) -> str:
    if code in _ENGLISH_COUNTRIES:
        return "en"
    from langcodes import Language

    likeliest = Language.make(territory=code.upper()).maximize().language
    return likeliest if likeliest and likeliest != "en" else ""
