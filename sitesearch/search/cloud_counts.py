"""Count the candidate terms of the word cloud: words and short phrases, grouped by stem."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import cache
from importlib.resources import files

from sitesearch.index import stemming, tokenizer
from sitesearch.index.analysis import clean_labels
from sitesearch.model.document import Document
from sitesearch.search.stopwords import is_stop_word

HEADINGS_PER_PAGE = 12
_KEYWORD_WEIGHT, _TITLE_WEIGHT, _HEADING_WEIGHT, _TEXT_WEIGHT = 5.0, 4.0, 2.0, 1.0
# Sequences of words that no punctuation interrupts, apart from hyphens and apostrophes.
_WORD = r"[^\W\d][\w\u0300-\u036f\u0900-\u0963+#]*"
_WORD_SEQUENCE = re.compile(f"{_WORD}(?:[ '’-]{_WORD})*")
# Runs of Japanese, Chinese or Korean characters that are likely to be words.
_UNSPACED_WORD = re.compile("[\u30a1-\u30fa\u30fc]{3,12}|[\u4e00-\u9fff]{2,4}|[\uac00-\ud7a3]{2,6}")


class TermCounts:
    """The weights, pages and spellings of the terms in a set of pages.

    A term's key is its stems. Each page counts a term once, with the weight of the most prominent
    place that has it: meta keywords, title, headings and description, or text.
    """

    def __init__(self) -> None:
        self.page_count = 0
        self.weights: dict[str, float] = defaultdict(float)
        self.pages: dict[str, list[int]] = defaultdict(list)
        self.keywords: set[str] = set()
        self.in_labels: set[str] = set()  # the terms in some title, heading, description or keyword
        self._spellings: dict[str, list[str]] = defaultdict(list)
        self._prose: list[str] = []
        self._capitalises_nouns = False

    def add(self, document: Document, lines: Collection[str], page_weight: float) -> None:
        """Count one page's terms, with their weights multiplied by `page_weight`.

        Of the page's description, headings and body, only what is in `lines` is counted.
        """
        key_of = _key_function(stemmer := tokenizer.stemmer_name(document.language))
        self._capitalises_nouns |= stemmer == "german"
        labels = clean_labels(
            [document.description, *document.headings[:HEADINGS_PER_PAGE]]
        ).intersection(lines)
        found: dict[str, float] = {}
        self._prose.append(prose := "\n".join(set(lines) - labels))
        for weight, part in (
            (_TEXT_WEIGHT, prose),
            (_HEADING_WEIGHT, "\n".join(labels)),
            (_TITLE_WEIGHT, "\n".join(clean_labels([document.title]))),
        ):
            for key, text in set(_ngrams(part, key_of)):
                found[key] = weight
                self._spellings[key].append(text)
        for keyword in document.keywords[:20]:
            if len(keyword) <= 40 and (key := _keyword_key(keyword, key_of)):
                found[key] = _KEYWORD_WEIGHT
                self.keywords.add(key)
                self._spellings[key] += [keyword] * int(_KEYWORD_WEIGHT)
        for key, weight in found.items():
            self.weights[key] += weight * page_weight
            self.pages[key].append(self.page_count)
            if weight > _TEXT_WEIGHT:
                self.in_labels.add(key)
        self.page_count += 1

    def commonest_spelling(self, key: str) -> str:
        counts = Counter(self._spellings[key])
        return min(counts, key=lambda text: (-counts[text], text))

    def display_text(self, key: str) -> str:
        """Return the term's commonest spelling, for the cloud to show.

        Capitals that come only from headings or from the start of a sentence are removed.
        """
        commonest = self.commonest_spelling(key)
        words, keys = commonest.split(), key.split()
        if len(words) != len(keys) or (len(keys) > 1 and commonest.isupper()):
            return commonest
        plain = [self._natural_case(*each) for each in zip(words, keys, strict=True)]
        return commonest if any(map(str.istitle, plain)) else " ".join(plain)

    def _natural_case(self, word: str, key: str) -> str:
        """Return the word in lower case, unless the pages use it as a name or an acronym."""
        spellings = self._spellings.get(key, ())
        if sum(map(str.islower, spellings)) > len(spellings) / (8 if word.istitle() else 4):
            return word.lower()
        if not word[1:].islower() or self._capitalises_nouns:
            return word
        in_a_sentence = re.compile(f" {re.escape(word)}(?<=[a-z,] .{{{len(word)}}})")
        return word if any(map(in_a_sentence.search, self._prose)) else word.lower()


def _keyword_key(keyword: str, key_of: Callable[[str], str]) -> str:
    """Return the key of a meta keyword. Stop words stay in it, since "day out" is not "day"."""
    words = keyword.split()
    if not any(key_of(word) or tokenizer.is_unspaced(word) for word in words):
        return ""
    return " ".join(key_of(word) or word.lower() for word in words)


def _ngrams(text: str, key_of: Callable[[str], str]) -> Iterator[tuple[str, str]]:
    """Yield the key and spelling of each run of one to three words that has no stop word."""
    if not text.isascii():
        yield from ((word, word) for word in _UNSPACED_WORD.findall(text))
        text = text.replace("\u00ad", "")
    for sequence in _WORD_SEQUENCE.findall(text):
        last = pair = ("", "")
        for word in sequence.replace("'", " ").replace("’", " ").split():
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
def _key_function(stemmer: str) -> Callable[[str], str]:
    """Return a cached function from a word to its key.

    The key is "" for a word that does not belong in a cloud, such as a stop word or a vague word.
    """
    vague = set(files(__package__).joinpath("vague_words.txt").read_text().split())

    def key_of(spelling: str) -> str:
        lower = spelling.lower()
        short = len(lower) < 3 and lower.isalpha() and not (spelling.isupper() and len(lower) == 2)
        if short or len(lower) > 30 or lower in vague or is_stop_word(lower, stemmer):
            return ""
        if any(map(tokenizer.is_unspaced, parts := tokenizer.tokenize(lower))):
            return ""
        return "-".join(map(stemming.stemmer(stemmer), parts))

    return tokenizer.Memo(key_of, 50_000).__getitem__
