"""The words and short phrases of some pages, counted by their stems."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import cache
from importlib.resources import files

from sitesearch.index import words
from sitesearch.index.analysis import bare
from sitesearch.model.document import Document
from sitesearch.search.stopwords import is_stop_word

HEADINGS = 12  # of each page
_KEYWORD, _TITLE, _HEADING, _TEXT = 5.0, 4.0, 2.0, 1.0
# Words with only spaces between them; then what may be words in Japanese and Chinese.
_WORD = r"[^\W\d][\w\u0300-\u036f\u0900-\u0963+#]*"
_RUN = re.compile(f"{_WORD}(?:[ '’-]{_WORD})*")
_UNSPACED_WORD = re.compile("[\u30a1-\u30fa\u30fc]{3,12}|[\u4e00-\u9fff]{2,4}|[\uac00-\ud7a3]{2,6}")


class Tally:
    """A term's key is its stems. Each page counts once, by where the term stands in it."""

    def __init__(self) -> None:
        self.sampled = 0
        self.weights: dict[str, float] = defaultdict(float)
        self.pages: dict[str, list[int]] = defaultdict(list)
        self.keywords: set[str] = set()
        self.labels: set[str] = set()  # the terms that some title, heading or keyword holds
        self._spellings: dict[str, list[str]] = defaultdict(list)
        self._prose: list[str] = []
        self._capitalises_nouns = False

    def add(self, document: Document, lines: Collection[str], share: float) -> None:
        """`lines` are those of the page's text and headings that count."""
        key_of = _keys(stemmer := words.stemmer_name(document.language))
        self._capitalises_nouns |= stemmer == "german"
        labels = bare([document.description, *document.headings[:HEADINGS]]).intersection(lines)
        found: dict[str, float] = {}
        self._prose.append(prose := "\n".join(set(lines) - labels))
        for weight, part in (
            (_TEXT, prose),
            (_HEADING, "\n".join(labels)),
            (_TITLE, "\n".join(bare([document.title]))),
        ):
            for key, text in set(_terms(part, key_of)):
                found[key] = weight
                self._spellings[key].append(text)
        for keyword in document.keywords[:20]:
            if len(keyword) <= 40 and (key := _keyword_key(keyword, key_of)):
                found[key] = _KEYWORD
                self.keywords.add(key)
                self._spellings[key] += [keyword] * int(_KEYWORD)
        for key, weight in found.items():
            self.weights[key] += weight * share
            self.pages[key].append(self.sampled)
            if weight > _TEXT:
                self.labels.add(key)
        self.sampled += 1

    def spelling(self, key: str) -> str:
        counts = Counter(self._spellings[key])
        return min(counts, key=lambda text: (-counts[text], text))

    def text(self, key: str) -> str:
        """The commonest spelling, without the capitals that only headings and sentences gave it."""
        commonest = self.spelling(key)
        spelled, keys = commonest.split(), key.split()
        if len(spelled) != len(keys) or (len(keys) > 1 and commonest.isupper()):
            return commonest
        plain = [self._uncapitalised(*each) for each in zip(spelled, keys, strict=True)]
        return commonest if any(map(str.istitle, plain)) else " ".join(plain)

    def _uncapitalised(self, word: str, key: str) -> str:
        spellings = self._spellings.get(key, ())
        if sum(map(str.islower, spellings)) > len(spellings) / (8 if word.istitle() else 4):
            return word.lower()
        if not word[1:].islower() or self._capitalises_nouns:
            return word
        in_a_sentence = re.compile(f" {re.escape(word)}(?<=[a-z,] .{{{len(word)}}})")
        return word if any(map(in_a_sentence.search, self._prose)) else word.lower()


def _keyword_key(keyword: str, key_of: Callable[[str], str]) -> str:
    """Its stop words stay: "day out" is not "day"."""
    spelled = keyword.split()
    if not any(key_of(word) or words.is_unspaced(word) for word in spelled):
        return ""
    return " ".join(key_of(word) or word.lower() for word in spelled)


def _terms(text: str, key_of: Callable[[str], str]) -> Iterator[tuple[str, str]]:
    """Each run of one to three words that is free of stop words, with its key."""
    if not text.isascii():
        yield from ((word, word) for word in _UNSPACED_WORD.findall(text))
        text = text.replace("\u00ad", "")
    for run in _RUN.findall(text):
        last = pair = ("", "")
        for word in run.replace("'", " ").replace("’", " ").split():
            if not (key := key_of(word)) or key == last[0]:
                last = pair = ("", "")
                continue
            yield key, word
            if pair[0]:
                yield f"{pair[0]} {key}", f"{pair[1]} {word}"
            if last[0]:
                yield (pair := (f"{last[0]} {key}", f"{last[1]} {word}"))
            last = key, word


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
