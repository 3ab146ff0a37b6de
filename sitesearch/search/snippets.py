"""The passage of a page that best shows why it matched, with the words marked."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from itertools import chain, islice
from os.path import commonprefix

from sitesearch.index import tokenizer
from sitesearch.model.document import Document, Section

SNIPPET_LENGTH = 220
_CONTEXT_BEFORE = 60  # how much may stand before the first marked word
_MAX_OFFSETS = 8  # how many occurrences of a word are weighed
_MAX_FALLBACK_OFFSETS = 1000  # and how many are looked at if none of those is the word
# Factors for a place: with the whole query, in a heading, and the most that `_prominence` gives
_PHRASE_BOOST, _HEADING_BOOST, _MAX_PROMINENCE = 1.5, 1.35, 1.3
_UNPUNCTUATED_LINE_END = re.compile(r"\n(?<![.!?:;,。！？]\n)")
_SENTENCE_END = re.compile(r"\n|[.!?:]\s|[。！？]")
_FOLD_LATIN_1 = bytes(
    ord(tokenizer.fold(chr(b))[:1].encode("ascii", "replace") or "?") for b in range(256)
)


class Highlighter:
    """Made for one query and one language."""

    def __init__(self, idfs: Mapping[str, float], prefix: str, language: str) -> None:
        """`rarities` holds the folded words in the query's order."""
        self._stem = tokenizer.stemmer(stemmer := tokenizer.stemmer_name(language))
        self._endings_vary = stemmer != "english"
        self._stems = set(map(self._stem, idfs))
        self._prefix = prefix
        self._phrase = " ".join(idfs)
        # What every form of a word begins with. Looking for that is far cheaper than stemming.
        self._roots = {self._root(word): idf for word, idf in idfs.items()}
        self._marked = tokenizer.Memo(self._mark_chunk).__getitem__

    def mark(self, text: str) -> str:
        """`text` as HTML."""
        text = " ".join(text.split())
        folded = tokenizer.fold(text)
        if len(folded) != len(text):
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

    def snippet_for(self, document: Document) -> tuple[str, Section | None]:
        """The snippet as HTML, and the section that it comes from."""
        body = document.body
        text_start = _text_start(document)
        # Someone who asks for a page by its title wants the whole page.
        title_matches = self._has_all_words(document.title)
        at = self._best_offset(document, text_start, title_matches)
        section = None if at is None or title_matches else _section_at(document, at)
        if section is None and self._has_all_words(document.description):
            return self._excerpt(document.description, 0), None
        if at is None:
            return self._excerpt(document.description or body[text_start:] or body, 0), None
        floor = max(at - _CONTEXT_BEFORE, section.start if section else text_start)
        ends = [end.end() for end in _SENTENCE_END.finditer(body, max(floor - 1, 0), at)]
        if ends or floor == 0:
            return self._excerpt(body, ends[-1] if ends else 0), section
        return "… " + self._excerpt(body, body.find(" ", floor, at) + 1 or floor), section

    def _best_offset(self, document: Document, text_start: int, take_first: bool) -> int | None:
        """Where in the body, from `opening` on, the best match is, or else the `first` good one."""
        body = document.body
        folded = _roughly_folded(body)
        if not body.isascii() and not all(root in folded for root in self._roots):
            folded = tokenizer.fold(body)
        present = {root: idf for root, idf in self._roots.items() if root in folded}
        rarest = sorted(present, key=present.__getitem__, reverse=True)[:2]
        headings = [] if take_first else self._heading_offsets(document, folded, rarest, text_start)
        best, best_score = None, 0.0
        highest = sum(present.values()) * (_PHRASE_BOOST if self._phrase in folded else 1)
        for at in chain(headings, self._candidate_offsets(folded, rarest, text_start)):
            if best_score >= highest * (
                1 if take_first else _HEADING_BOOST if at in headings else _MAX_PROMINENCE
            ):
                break
            window = folded[max(at - _CONTEXT_BEFORE, 0) : at + SNIPPET_LENGTH - _CONTEXT_BEFORE]
            score = sum([idf for other, idf in present.items() if other in window])
            score *= _PHRASE_BOOST if self._phrase in window else 1
            if not take_first and score * _HEADING_BOOST > best_score:
                score *= _HEADING_BOOST if at in headings else self._prominence(folded, at)
            if score > best_score and self._is_match(folded, at):
                best, best_score = at, score
        if best is None:
            best = self._fallback_offset(body, folded, rarest, text_start)
        if best is None or len(folded) == len(body):
            return best
        return _original_offset(body, folded, best)

    def _prominence(self, folded: str, at: int) -> float:
        """A label or a defined term is a short line, or starts its line."""
        start = folded.rfind("\n", 0, at) + 1
        end = folded.find("\n", at)
        short = 0 <= end - start <= len(self._phrase) + 25
        return 1 + 0.2 * short + 0.1 * (at - start < 12)

    def _heading_offsets(
        self, document: Document, folded: str, roots: Sequence[str], text_start: int
    ) -> list[int]:
        """Where the rarest word stands in a section's heading."""
        if not roots or len(folded) != len(document.body):
            return []
        offsets = (
            folded.find(roots[0], s.start, s.start + len(s.title)) for s in document.sections
        )
        return [at for at in offsets if at >= text_start][:_MAX_OFFSETS]

    def _candidate_offsets(
        self, folded: str, roots: Sequence[str], text_start: int
    ) -> Iterator[int]:
        """The first few of the whole query, of each root, and of each root that starts a line."""
        for needle in dict.fromkeys([self._phrase, *roots, *(f"\n{root}" for root in roots)]):
            at = text_start - 1 - (text_start > 0 and needle.startswith("\n"))
            for _ in range(_MAX_OFFSETS if roots else 0):
                if (at := folded.find(needle, at + 1)) < 0:
                    break
                yield at + needle.startswith("\n")

    def _fallback_offset(
        self, body: str, folded: str, roots: Sequence[str], text_start: int
    ) -> int | None:
        """For a root that mostly lies inside other words, as "c" does, or in an identifier."""
        for root in roots:
            for found in islice(
                re.compile(re.escape(root)).finditer(folded, text_start), _MAX_FALLBACK_OFFSETS
            ):
                at = found.start()
                is_camel_case = body[at - 1 : at].islower() and body[at : at + 1].isupper()
                if self._is_match(folded, at) or (is_camel_case and len(folded) == len(body)):
                    return at
        return None

    def _is_match(self, folded: str, at: int) -> bool:
        if folded[at - 1 : at].isalpha() and not tokenizer.is_unspaced(folded[at]):
            return tokenizer.is_unspaced(folded[at - 1])
        word = tokenizer.WORD.match(folded, at, at + tokenizer.MAX_WORD_LENGTH)
        return word is not None and "<" in self._marked(word[0])

    def _has_all_words(self, text: str) -> bool:
        folded = tokenizer.fold(text)
        if not text or not all(root in folded for root in self._roots):
            return False
        return not self._roots or "<" in self.mark(text)

    def _excerpt(self, text: str, start: int) -> str:
        end, more = start + SNIPPET_LENGTH, ""
        if end < len(text):
            space = max(text.rfind(" ", end - 30, end), text.rfind("\n", end - 30, end))
            end, more = space if space > 0 else end, " …"
        return self.mark(_UNPUNCTUATED_LINE_END.sub(" · ", text[start:end].strip())) + more

    def _mark_chunk(self, chunk: str) -> str:
        if chunk.isascii() and chunk.isalpha() and chunk[1:].islower():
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
                for at in range(*word.span()):
                    for end in (at + 1, at + 2):
                        if tokenizer.fold(chunk[at:end]) in self._roots:
                            yield at, end
            elif self._matches(tokenizer.fold(word[0])[: tokenizer.MAX_WORD_LENGTH]):
                yield word.span()
            elif any(map(self._matches, tokenizer.identifier_parts(word[0]))):
                for part in tokenizer.PART.finditer(chunk, *word.span()):
                    if self._matches(tokenizer.fold(part[0])):
                        yield part.span()

    def _matches(self, word: str) -> bool:
        return self._stem(word) in self._stems or word.startswith(self._prefix or " ")

    def _root(self, word: str) -> str:
        stem = self._stem(word)
        root = commonprefix([word, stem])  # noqa: RUF071
        # The stem "polici" has the forms "policy" and "policies".
        # Other languages change a last letter more freely: "cheval" and "chevaux".
        varies = (root.endswith("i") and root != word) or self._endings_vary
        return root[:-1] if varies and len(root) > 3 else root or word


def _roughly_folded(text: str) -> str:
    """Ten times as quick as `fold`, and as good for most words of Western languages."""
    return text.encode("latin-1", "replace").translate(_FOLD_LATIN_1).decode("latin-1")


def _text_start(document: Document) -> int:
    """Where the body begins, after a first line that only repeats the title."""
    first, line_end, _ = document.body[: len(document.title) + 1].partition("\n")
    return len(first) + 1 if line_end and first in document.title else 0


def _section_at(document: Document, at: int) -> Section | None:
    """The last heading before `at` that can be linked to, unless it is the page's own."""
    passed = bisect_right(document.sections, at, key=lambda section: section.start)
    linked = next((s for s in reversed(document.sections[:passed]) if s.anchor), None)
    if linked and linked is document.sections[0] and linked.title in document.title:
        return None
    return linked


def _original_offset(body: str, folded: str, at: int) -> int:
    """Where a place in the folded text lies in the body. Folding keeps the lines."""
    rest = body.split("\n", folded.count("\n", 0, at))[-1]
    offset = at - folded.rfind("\n", 0, at) - 1
    estimate = offset
    for _ in range(3):
        estimate = max(estimate + offset - len(tokenizer.fold(rest[:estimate])), 0)
    return min(len(body) - len(rest) + estimate, len(body) - 1)
