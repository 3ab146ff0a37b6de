"""The words and phrases that best characterise some pages."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from importlib.resources import files
from itertools import pairwise

from sitesearch.index import words
from sitesearch.index.analysis import Field, bare
from sitesearch.index.clauses import Best, Clause, Everything, Fixed, Prefix
from sitesearch.model.document import Document
from sitesearch.model.query import CloudTerm
from sitesearch.search.stopwords import is_stop_word
from sitesearch.search.vocabulary import Vocabulary

SAMPLE = 100  # pages
_OPENING = 900  # characters of each body
_SEARCHED = 30_000
_HEADINGS = 12
_CANDIDATES = 200
_ENOUGH = 60
_KEYWORD, _TITLE, _HEADING, _TEXT = 10.0, 4.0, 2.0, 1.0
_PHRASE = 1.6
# Words with only spaces between them; then what may be words in Japanese and Chinese.
_WORD = r"[^\W\d][\w\u0300-\u036f\u0900-\u0963+#]*"
_RUN = re.compile(f"{_WORD}(?:[ '’-]{_WORD})*")
_UNSPACED_WORD = re.compile("[\u30a1-\u30fa\u30fc]{3,12}|[\u4e00-\u9fff]{2,4}|[\uac00-\ud7a3]{2,6}")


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
    tally = _Tally(documents, asked)
    known = {stem for word in asked for stem in vocabulary.stems(word)}
    candidates = [key for key in tally.candidates() if not known.issuperset(key.split())]
    texts = {key: tally.text(key) for key in candidates[:_CANDIDATES]}
    spelled = {key: words.split(text) for key, text in texts.items()}
    vocabulary.learn(word for each in spelled.values() for word in each)
    scores = {}
    for key, each in spelled.items():
        pages = min(map(vocabulary.count, each), default=0)
        if pages and not tally.is_template(key, pages, vocabulary.pages):
            rarity = math.log(vocabulary.pages / pages) + 0.1
            scores[key] = tally.weights[key] * min(rarity, 3) * tally.support(key)
    ranked = sorted(scores, key=lambda key: (-scores[key], key))
    chosen = _distinct(ranked, tally, known)[:limit]
    return [
        CloudTerm(texts[key], round(math.sqrt(scores[key] / scores[chosen[0]]), 3))
        for key in chosen
    ]


class _Tally:
    """Candidates by their stems. Each page counts once, by where the term stands in it."""

    def __init__(self, documents: Sequence[Document], asked: Sequence[str]) -> None:
        self.sampled = len(documents)
        self.weights: dict[str, float] = defaultdict(float)
        self.pages: Counter[str] = Counter()
        self._keywords: set[str] = set()
        self._texts: dict[str, Counter[str]] = defaultdict(Counter)
        excerpts = [_lines(document, asked) for document in documents]
        repeated = Counter(line for lines in excerpts for line in lines)
        common = max(3, len(documents) // 20)
        for rank, (document, lines) in enumerate(zip(documents, excerpts, strict=True)):
            own = {line for line in lines if repeated[line] <= common}
            self._add(document, own, 1 / (1 + rank / 8) if asked else 1)

    def candidates(self) -> list[str]:
        """What several pages share, or all that there is where they share too little."""
        shared = [key for key, pages in self.pages.items() if pages > 1 or key in self._keywords]
        if len(shared) < _ENOUGH:
            shared += [key for key in self.pages if " " not in key]
        return sorted(set(shared), key=lambda key: (-self.weights[key], key))

    def text(self, key: str) -> str:
        """The commonest spelling; in lower case if any page has it so."""
        spellings = self._texts[key]
        commonest = min(spellings, key=lambda text: (-spellings[text], text))
        return commonest.lower() if commonest.lower() in spellings else commonest

    def support(self, key: str) -> float:
        """One page's word may be chance, and so may two pages' phrase."""
        if " " in key and self.pages[key] > 2:
            return _PHRASE
        is_chance = " " in key or self.pages[key] == 1
        return 0.4 if is_chance and key not in self._keywords else 1

    def is_template(self, key: str, pages: int, all_pages: int) -> bool:
        share = self.pages[key] / self.sampled if " " in key else pages / all_pages
        return all_pages >= 10 and share > 0.8 and pages / all_pages > 0.8

    def _add(self, document: Document, lines: set[str], share: float) -> None:
        key_of = _keys(words.stemmer_name(document.language))
        found: dict[str, float] = {}
        for weight, texts in (
            (_TEXT, lines),
            (_HEADING, lines & bare([document.description, *document.headings[:_HEADINGS]])),
            (_TITLE, bare([document.title])),
        ):
            for key, text in set(_terms("\n".join(texts), key_of)):
                found[key] = weight
                self._texts[key][text] += 1
        for keyword in document.keywords[:20]:
            if len(keyword) <= 40 and (key := " ".join(filter(None, map(key_of, keyword.split())))):
                found[key] = _KEYWORD
                self._keywords.add(key)
                self._texts[key][keyword] += 1
        self.pages.update(found.keys())
        for key, weight in found.items():
            self.weights[key] += weight * share


def _lines(document: Document, asked: Sequence[str]) -> set[str]:
    """The description, the headings, and the text where the query is first met."""
    body = document.body
    at = body[:_SEARCHED].lower().find(max(asked, key=len)) if asked else 0
    start = body.rfind("\n", 0, max(at, 0)) + 1
    opening = body[start : start + _OPENING]
    if start + _OPENING < len(body):
        opening = opening.rpartition(" ")[0] or opening
    return bare([document.description, *document.headings[:_HEADINGS], *opening.split("\n")])


def _terms(text: str, key_of: Callable[[str], str]) -> Iterator[tuple[str, str]]:
    """Each word and each pair of neighbours that is free of stop words, with its key."""
    if not text.isascii():
        yield from ((word, word) for word in _UNSPACED_WORD.findall(text))
        text = text.replace("\u00ad", "")
    for run in _RUN.findall(text):
        spellings = run.replace("'", " ").replace("’", " ").split()
        keyed = list(zip(map(key_of, spellings), spellings, strict=True))
        yield from (term for term in keyed if term[0])
        for (first, left), (second, right) in pairwise(keyed):
            if first and second and first != second:
                yield f"{first} {second}", f"{left} {right}"


def _distinct(ranked: Sequence[str], tally: _Tally, asked: set[str]) -> list[str]:
    """Of a phrase and a word that is seldom seen outside it, keep one.

    That is the word if the rest of the phrase is already in the query.
    """
    spare = set()
    for phrase in (key for key in ranked if " " in key):
        for word in set(phrase.split()).intersection(ranked):
            if tally.pages[phrase] >= 0.8 * tally.pages[word]:
                says_no_more = asked.intersection(phrase.split()) or tally.support(phrase) < 1
                spare.add(phrase if says_no_more else word)
    return [key for key in ranked if key not in spare]


@cache
def _keys(stemmer: str) -> Callable[[str], str]:
    """From a spelling to its stems, or to nothing for a word that says nothing."""
    vague = set(files(__package__).joinpath("vague_words.txt").read_text().split())

    def key_of(spelling: str) -> str:
        lower = spelling.lower()
        short = len(lower) < 3 and lower.isalpha() and not (spelling.isupper() and len(lower) == 2)
        if short or len(lower) > 30 or lower in vague or is_stop_word(lower, stemmer):
            return ""
        if any(map(words.is_unspaced, parts := words.split(lower))):
            return ""
        return "-".join(map(words.stemmer(stemmer), parts))

    return words.Memo(key_of, 50_000).__getitem__
