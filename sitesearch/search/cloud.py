"""The words and phrases that best characterise some pages."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from sitesearch.index import words
from sitesearch.index.analysis import Field, bare
from sitesearch.index.clauses import Best, Clause, Everything, Fixed, Prefix
from sitesearch.model.document import Document
from sitesearch.model.query import CloudTerm
from sitesearch.search.tally import HEADINGS, Tally
from sitesearch.search.vocabulary import Vocabulary

BEST = 100  # pages of a query
SAMPLE = 300  # pages of a collection
_TEXT = 75_000  # characters of all the bodies together
_TEXT_OF_ONE = 6000
_SEARCHED = 30_000
_SHARED_LINES = 20
_CANDIDATES = 200
_ENOUGH = 60
_PHRASE = 1.5
_CHANCE = 0.4
_REPEAT = 0.15


def sample_of(pages: int) -> Clause:
    """A fair sample of that many pages: the ones whose ids, which are hashes, come first."""
    if pages <= SAMPLE:
        return Everything()
    digits = math.ceil(math.log(pages / SAMPLE, 16)) + 1
    prefixes = range(16**digits * SAMPLE // pages)
    return Fixed(Best(tuple(Prefix(Field.ID, f"{p:0{digits}x}") for p in prefixes)), 1)


def terms(
    documents: Sequence[Document], asked: Sequence[str], vocabulary: Vocabulary, limit: int
) -> list[CloudTerm]:
    tally = _tally(documents, asked, vocabulary)
    known = {stem for word in asked for stem in vocabulary.stems(word)}
    spelled = {key: words.split(tally.spelling(key)) for key in _candidates(tally, known)}
    vocabulary.learn(word for each in spelled.values() for word in each)
    scores = {}
    for key, each in spelled.items():
        pages = min(map(vocabulary.count, each), default=0)
        if pages and not _is_template(tally, key, pages / vocabulary.pages, vocabulary.pages):
            rarity = _rarity(pages, vocabulary.pages, bool(asked))
            scores[key] = tally.weights[key] * rarity * _support(tally, key)
    for key in _repeats(scores, tally, known):
        scores[key] *= _REPEAT
    chosen = sorted(scores, key=lambda key: (-scores[key], key))[:limit]
    return [
        CloudTerm(tally.text(key), round(math.sqrt(scores[key] / scores[chosen[0]]), 3))
        for key in chosen
    ]


def _tally(documents: Sequence[Document], asked: Sequence[str], vocabulary: Vocabulary) -> Tally:
    length = min(_TEXT // max(len(documents), 1), _TEXT_OF_ONE)
    excerpts = [_lines(document, asked, length) for document in documents]
    counts = Counter(line for lines in excerpts for line in lines)
    shared = {line for line, count in counts.items() if count > max(3, len(documents) // 40)}
    commonest = sorted(shared, key=lambda line: (-counts[line], line))[:_SHARED_LINES]
    telling = _not_site_wide(commonest, vocabulary) if len(documents) < vocabulary.pages else set()
    tally = Tally()
    for rank, (document, lines) in enumerate(zip(documents, excerpts, strict=True)):
        # A line that just these pages share says something of them, but only once.
        tally.add(document, lines - shared | lines & telling, 1 / (1 + rank / 12) if asked else 1)
        telling -= lines
    return tally


def _lines(document: Document, asked: Sequence[str], length: int) -> set[str]:
    """The description, the headings, and the text where the query is first met."""
    body = document.body
    at = body[:_SEARCHED].lower().find(max(asked, key=len)) if asked and len(body) > length else 0
    start = body.rfind("\n", 0, max(at, 0)) + 1
    opening = body[start : start + length]
    if start + length < len(body):
        opening = opening.rpartition(" ")[0] or opening
    return bare([document.description, *document.headings[:HEADINGS], *opening.split("\n")])


def _not_site_wide(lines: Iterable[str], vocabulary: Vocabulary) -> set[str]:
    """The lines with a word that a fair part of the collection lacks."""
    spelled = {line: words.split(line)[:20] for line in lines}
    vocabulary.learn(word for each in spelled.values() for word in each)
    most = 0.75 * vocabulary.pages
    return {line for line, each in spelled.items() if any(vocabulary.count(w) < most for w in each)}


def _candidates(tally: Tally, asked: set[str]) -> list[str]:
    """What several pages share, or all that there is where they share too little."""
    keys = tally.keywords | {key for key, pages in tally.pages.items() if len(pages) > 1}
    if len(keys) < _ENOUGH:
        keys |= {key for key in tally.pages if " " not in key}
    new = (key for key in keys if not asked.issuperset(key.split()))
    return sorted(new, key=lambda key: (-tally.weights[key], key))[:_CANDIDATES]


def _rarity(pages: int, all_pages: int, for_query: bool) -> float:
    """A query's results are told from the other pages. A collection is what its pages share."""
    if for_query:
        return min(math.log(all_pages / pages) + 0.25, 3)
    # On a small site the common words are its subject. On a large one, many are just language.
    return math.pow(min(math.log1p(all_pages / pages), 2.5), min(math.log10(all_pages) / 3, 1))


def _support(tally: Tally, key: str) -> float:
    """One page's term may be chance, and so may two pages' phrase, unless the owner chose it."""
    pages, is_phrase = len(tally.pages[key]), " " in key
    if is_phrase and pages > 2:
        return _PHRASE
    if key in tally.keywords:
        return 1 if pages > 1 else 0.7
    if is_phrase or pages == 1:
        return _CHANCE
    return 1 if key in tally.labels else 0.7


def _is_template(tally: Tally, key: str, share: float, all_pages: int) -> bool:
    """`share` is the part of the collection that has the term's rarest word."""
    in_sample = len(tally.pages[key]) / tally.sampled if " " in key else 1
    return all_pages >= 10 and share > 0.8 and in_sample > 0.8


def _repeats(scores: Mapping[str, float], tally: Tally, asked: set[str]) -> set[str]:
    """The terms that add little: parts that are seldom seen outside their phrases.

    Where a phrase may be chance, or adds only the query's words to its part, it is the phrase.
    """
    repeats = set()
    inside: dict[str, set[int]] = defaultdict(set)
    for phrase in (key for key in scores if " " in key):
        stems, pages = phrase.split(), tally.pages[phrase]
        for part in {*stems, " ".join(stems[:2]), " ".join(stems[-2:])} - {phrase}:
            if part not in scores:
                continue
            adds_nothing = asked.issuperset(set(stems).difference(part.split()))
            if _support(tally, phrase) == _CHANCE or (adds_nothing and phrase not in tally.labels):
                repeats.add(phrase)
            else:
                inside[part].update(pages)
    return repeats | {p for p, pages in inside.items() if len(pages) >= 0.7 * len(tally.pages[p])}
