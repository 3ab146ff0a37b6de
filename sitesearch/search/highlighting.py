"""Find and mark a query's words in a text, wherever the index would find them."""

import re
import unicodedata
from collections.abc import Collection, Iterator
from html import escape
from os.path import commonprefix

from sitesearch.index import punctuation, stemming, tokenizer
from sitesearch.index.inner_words import inner_words
from sitesearch.index.languages.attached_prefixes import without_prefixes
from sitesearch.index.languages.scripts import in_one_script

_JOINER = re.compile(f"[{re.escape(punctuation.JOINERS)}]")
_MAX_NGRAM_CHARACTERS = 4  # a half-width katakana and its voicing mark are two characters


class Marker:
    """Marks the words of one query in the text of one language."""

    def __init__(self, words: Collection[str], prefix: str, language: str) -> None:
        """`words` are folded. Words that start with `prefix` are marked too, unless it is empty."""
        self._stemmer = tokenizer.stemmer_name(language)
        self._stem = stemming.stemmer(self._stemmer)
        self._stems = set(map(self._stem, words))
        self._versions = [f"{word}." for word in words if "." in word]
        self._prefix = prefix
        self._roots = set(map(self.root, words))
        self._has_unspaced = any(map(tokenizer.is_unspaced, words))
        self._marked = tokenizer.Memo(self._mark_chunk).__getitem__

    def fold(self, text: str) -> str:
        """Fold a text so that the roots can be found in it."""
        folded = tokenizer.fold(text)
        return in_one_script(folded, self._stemmer) if self._has_unspaced else folded

    def root(self, word: str) -> str:
        """Return the start that a word's inflections are expected to share.

        Searching a page for the roots is far cheaper than stemming the page.
        """
        if tokenizer.is_unspaced(word):
            return in_one_script(word, self._stemmer)
        word = without_prefixes(word, self._stemmer)
        root = commonprefix([word, self._stem(word)])  # noqa: RUF071
        # The stem "polici" has the forms "policy" and "policies".
        # Other languages change a last letter more freely: "cheval" and "chevaux".
        varies = (root.endswith("i") and root != word) or self._stemmer != "english"
        return root[:-1] if varies and len(root) > 3 and "." not in root else root or word

    def mark(self, text: str) -> str:
        """Return `text` as escaped HTML, with the matching words in `<mark>` elements."""
        text = " ".join(text.split())
        folded = self.fold(text)
        bare = without_joiners(folded)
        is_punctuated = any(bare.count(root) > folded.count(root) for root in self._roots)
        if is_punctuated or len(folded) != len(text):
            return " ".join(map(self._marked, text.split()))
        starts = set()
        for root in self._roots:
            at = -1
            while (at := folded.find(root, at + 1)) >= 0:
                starts.add(text.rfind(" ", 0, at) + 1)
        html, done = "", 0
        for start in sorted(starts):
            chunk = text[start : end if (end := text.find(" ", start)) > 0 else None]
            html += escape(text[done:start]) + self._marked(chunk)
            done = start + len(chunk)
        return html + escape(text[done:])

    def has_match(self, chunk: str) -> bool:
        """Tell whether anything would be marked in a run of text that has no spaces."""
        return "<" in self._marked(chunk)

    def _mark_chunk(self, chunk: str) -> str:
        """Highlight one run of text that has no spaces, merging matches that touch or overlap."""
        is_plain = chunk.isascii() and chunk.isalpha() and chunk[1:].islower()
        if is_plain and self._stemmer == "english":
            return f"<mark>{chunk}</mark>" if self._matches(chunk.lower()) else chunk
        html, done = "", 0
        for start, end in sorted(self._spans(chunk)):
            if start < done or (done and start == done):
                html = html.removesuffix("</mark>")
            else:
                html += escape(chunk[done:start]) + "<mark>"
            html += escape(chunk[max(start, done) : end]) + "</mark>"
            done = max(done, end)
        return html + escape(chunk[done:])

    def _spans(self, chunk: str) -> Iterator[tuple[int, int]]:
        for word in tokenizer.WORD.finditer(chunk):
            if tokenizer.is_unspaced(word[0]):
                yield from self._ngram_spans(chunk, *word.span())
            elif self._matches(tokenizer.fold(word[0])[: tokenizer.MAX_WORD_LENGTH]):
                yield word.span()
            else:
                yield from self._inner_spans(chunk, word)
        if _JOINER.search(chunk, 1, len(chunk) - 1):
            yield from self._punctuated_spans(chunk)

    def _ngram_spans(self, chunk: str, start: int, end: int) -> Iterator[tuple[int, int]]:
        for at in range(start, end if self._has_unspaced else start):
            is_half_width = "\uff66" <= chunk[at] <= "\uff9f"
            most = _MAX_NGRAM_CHARACTERS if is_half_width else tokenizer.ngram_length(chunk[at])
            for stop in range(at + 1, min(at + most, end) + 1):
                if self.fold(chunk[at:stop]) in self._roots:
                    yield _with_marks(chunk, at, stop)

    def _inner_spans(self, chunk: str, word: re.Match[str]) -> Iterator[tuple[int, int]]:
        if any(map(self._matches, tokenizer.identifier_parts(word[0]))):
            for part in tokenizer.PART.finditer(chunk, *word.span()):
                if self._matches(tokenizer.fold(part[0])):
                    yield part.span()
        if any(root in tokenizer.fold(word[0]) for root in self._roots):
            for start, end, inner in inner_words(word[0], self._stemmer):
                if self._matches(inner):
                    yield word.start() + start, word.start() + end

    def _punctuated_spans(self, chunk: str) -> Iterator[tuple[int, int]]:
        for start, end, joined in punctuation.joined_words(chunk):
            # The prefix "wi" marks only the first half of "Wi-Fi".
            first = _JOINER.split(tokenizer.fold(chunk[start:end]))[0]
            is_begun = len(self._prefix) > len(first) and joined.startswith(self._prefix)
            if is_begun or self._stem(joined) in self._stems:
                yield start, end
        for start, end, version in punctuation.versions(chunk) if self._versions else ():
            if f"{version}.".startswith(tuple(self._versions)):
                yield start, end

    def _matches(self, word: str) -> bool:
        return self._stem(word) in self._stems or (
            bool(self._prefix)
            and any(
                w.startswith(self._prefix) for w in (word, without_prefixes(word, self._stemmer))
            )
        )


def without_joiners(text: str) -> str:
    """Remove the punctuation that can stand inside a word. This is faster than `translate`."""
    for joiner in punctuation.JOINERS:
        text = text.replace(joiner, "")
    return text


def _with_marks(text: str, start: int, end: int) -> tuple[int, int]:
    """Widen a span so that it parts no letter from its vowel signs and tone marks."""
    while start and unicodedata.category(text[start]).startswith("M"):
        start -= 1
    while end < len(text) and unicodedata.category(text[end]).startswith("M"):
        end += 1
    return start, end
