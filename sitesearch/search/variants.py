"""Other ways to write a run of the query's words: "wi-fi" as "wifi", "2.1" as "v2.1"."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from sitesearch.index.words import is_unspaced
from sitesearch.search.syntax import Parsed
from sitesearch.search.tuning import Synonym
from sitesearch.search.vocabulary import Vocabulary

_LONGEST_QUERY = 4  # words; with more, the others find the page
_VERSION = re.compile(r"(?<![\w.])[vV]?[0-9]+(?:\.[0-9]+)+")


def guesses(query: str, parsed: Parsed) -> list[Synonym]:
    """Each has one alternative, which no page need have."""
    return [*_versions(query, parsed), *_joined(parsed)]


def confirmed(
    guessed: Sequence[Synonym], parsed: Parsed, synonyms: Sequence[Synonym], vocabulary: Vocabulary
) -> list[Synonym]:
    """The guesses that the site bears out, where nothing is quoted or has a synonym."""
    taken = {place for run in (*parsed.phrases, *(s.places for s in synonyms)) for place in run}
    found = []
    for guess in guessed:
        first, second = parsed.words[guess.places.start : guess.places.start + 2]
        # "a part" is not "apart", though "on-line" is "online".
        is_spaced = second.before.isspace()
        if (
            taken.isdisjoint(guess.places)
            and all(map(vocabulary.spelled, guess.alternatives[0]))
            and not (is_spaced and vocabulary.is_filler(first))
        ):
            found.append(guess)
            taken.update(guess.places)
    return found


def _versions(query: str, parsed: Parsed) -> Iterator[Synonym]:
    for version in _VERSION.finditer(query):
        places = [n for n, w in enumerate(parsed.words) if w.start in range(*version.span())]
        if len(places) > 1:
            first, *rest = (parsed.words[place].text for place in places)
            other = first[1:] if first.startswith("v") else f"v{first}"
            yield Synonym(range(places[0], places[-1] + 1), ((other, *rest),))


def _joined(parsed: Parsed) -> Iterator[Synonym]:
    texts = [word.text for word in parsed.words] if len(parsed.words) <= _LONGEST_QUERY else []
    for place, (first, second) in enumerate(pairwise(texts)):
        if first[-1].isalpha() and not (is_unspaced(first) or is_unspaced(second)):
            yield Synonym(range(place, place + 2), ((first + second,),))
