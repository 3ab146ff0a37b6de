"""Find where a page's text matches a query, and which of the matches is the best to show."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice

from sitesearch.index import punctuation, tokenizer
from sitesearch.model.document import Document
from sitesearch.search.highlighting import Marker, without_joiners

# The characters that a snippet shows of the text around a match, and the most of them before it.
SNIPPET_LENGTH, CONTEXT_BEFORE = 220, 60
_MAX_OFFSETS = 8  # how many occurrences of a word are scored as the snippet's position
_MAX_FALLBACK_OFFSETS = 1000  # how many are tried if none of those is a real match
# Factors for the score of an offset: near the whole query as a phrase, in a heading, and the
# highest that `_prominence` returns.
_PHRASE_BOOST, _HEADING_BOOST, _MAX_PROMINENCE = 1.5, 1.35, 1.3
_SPACE = re.compile(r"\s")
_ANY_JOINER = f"[{re.escape(punctuation.JOINERS)}]?"
_FOLD_LATIN_1 = bytes(
    ord(tokenizer.fold(chr(b))[:1].encode("ascii", "replace") or "?") for b in range(256)
)


class MatchFinder:
    """Finds the words of one query in the pages of one language.

    It searches the folded text for each word's root, which is fast, and then has the marker confirm
    that a word stands there which would be highlighted.
    """

    def __init__(
        self, marker: Marker, idfs: Mapping[str, float], wordings: Sequence[Sequence[str]]
    ) -> None:
        """`wordings` are the sets of words that each make up the query, the typed ones first."""
        self._marker = marker
        self._phrase = " ".join(dict.fromkeys(wordings[0]))
        self._wordings = [set(map(self._marker.root, wording)) for wording in wordings]
        self._roots = {self._marker.root(word): idf for word, idf in idfs.items()}
        self._folded_matches: dict[str, bool] = {}

    def is_in_page(self, document: Document) -> bool:
        """Tell whether the page's own text has every query word, so that they can be shown."""
        text = f"{document.title}\n{document.description}\n{document.body}"
        folded, present = self._find_roots(text)
        return any(
            all(self._fallback_offset(text, folded, [present[r]], 0) is not None for r in roots)
            for roots in self._wordings
            if roots <= present.keys()
        )

    def is_in_text(self, text: str) -> bool:
        """Tell whether `text` has the root of every query word, and at least one real match."""
        present = self._find_roots(text)[1].keys()
        if not text or not any(roots <= present for roots in self._wordings):
            return False
        return not self._roots or "<" in self._marker.mark(text)

    def best_offset(self, document: Document, text_start: int, take_first: bool) -> int | None:
        """Return the offset of the best match in the body from `text_start` on, if there is one.

        With `take_first`, prominence is ignored and the first good match wins.
        """
        body = document.body
        folded, spellings = self._find_roots(body)
        present = {spelling: self._roots[root] for root, spelling in spellings.items()}
        rarest = sorted(present, key=present.__getitem__, reverse=True)[:2]
        headings = [] if take_first else self._heading_offsets(document, folded, rarest, text_start)
        best, best_score = None, 0.0
        highest = sum(present.values()) * (_PHRASE_BOOST if self._phrase in folded else 1)
        for at in chain(headings, self._candidate_offsets(folded, rarest, text_start)):
            if best_score >= highest * (
                1 if take_first else _HEADING_BOOST if at in headings else _MAX_PROMINENCE
            ):
                break
            window = folded[max(at - CONTEXT_BEFORE, 0) : at + SNIPPET_LENGTH - CONTEXT_BEFORE]
            score = sum([idf for other, idf in present.items() if other in window])
            score *= _PHRASE_BOOST if self._phrase in window else 1
            if not take_first and score * _HEADING_BOOST > best_score:
                score *= _HEADING_BOOST if at in headings else self._prominence(folded, at)
            if score > best_score and self._is_match(body, folded, at):
                best, best_score = at, score
        if best is None:
            best = self._fallback_offset(body, folded, rarest, text_start)
        if best is None or len(folded) == len(body):
            return best
        return _original_offset(body, folded, best)

    def _find_roots(self, text: str) -> tuple[str, dict[str, str]]:
        """Return the text folded, and each root that it has, with its spelling there."""
        folded = _roughly_folded(text)
        if all(root in folded for root in self._roots):
            return folded, {root: root for root in self._roots}
        folded = folded if text.isascii() else self._marker.fold(text)
        present, bare = {}, without_joiners(folded)
        for root in self._roots:
            if root in folded:
                present[root] = root
            elif root in bare and (
                found := re.search(_ANY_JOINER.join(map(re.escape, root)), folded)
            ):
                present[root] = found[0]  # "wi-fi" for "wifi"
        return folded, present

    def _prominence(self, folded: str, at: int) -> float:
        """Return a factor that favours a match in a short line, or at the start of a line.

        Such a match is likely to be a label or a defined term.
        """
        start = folded.rfind("\n", 0, at) + 1
        end = folded.find("\n", at)
        short = 0 <= end - start <= len(self._phrase) + 25
        return 1 + 0.2 * short + 0.1 * (at - start < 12)

    def _heading_offsets(
        self, document: Document, folded: str, roots: Sequence[str], text_start: int
    ) -> list[int]:
        """Return the offsets at which the rarest word occurs in section headings."""
        if not roots or len(folded) != len(document.body):
            return []
        offsets = (
            folded.find(roots[0], s.start, s.start + len(s.title)) for s in document.sections
        )
        return [at for at in offsets if at >= text_start][:_MAX_OFFSETS]

    def _candidate_offsets(
        self, folded: str, roots: Sequence[str], text_start: int
    ) -> Iterator[int]:
        """Yield the first few offsets of the whole query, of each root, and of each at a line
        start.
        """
        for needle in dict.fromkeys([self._phrase, *roots, *(f"\n{root}" for root in roots)]):
            at = text_start - 1 - (text_start > 0 and needle.startswith("\n"))
            for _ in range(_MAX_OFFSETS if roots else 0):
                if (at := folded.find(needle, at + 1)) < 0:
                    break
                yield at + needle.startswith("\n")

    def _fallback_offset(
        self, body: str, folded: str, roots: Sequence[str], text_start: int
    ) -> int | None:
        """Scan further for a match, when none of the candidate offsets was one.

        That happens for a root that mostly occurs inside other words, as "c" does.
        """
        for root in roots:
            for found in islice(
                re.compile(re.escape(root)).finditer(folded, text_start), _MAX_FALLBACK_OFFSETS
            ):
                if self._is_match(body, folded, found.start()):
                    return found.start()
        return None

    def _is_match(self, body: str, folded: str, at: int) -> bool:
        """Tell whether a word that would be highlighted stands at this offset in `folded`."""
        if tokenizer.is_unspaced(folded[at]):
            return self._marker.has_match(folded[at : at + tokenizer.ngram_length(folded[at])])
        if len(folded) == len(body):
            return self._marker.has_match(_chunk_at(body, at))
        # Only the body has the accents and capitals that show a word's parts.
        if (chunk := _chunk_at(folded, at)) not in self._folded_matches:
            original = _chunk_at(body, _original_offset(body, folded, at))
            self._folded_matches[chunk] = any(map(self._marker.has_match, (chunk, original)))
        return self._folded_matches[chunk]


def _chunk_at(text: str, at: int) -> str:
    """Return the run of text without spaces that holds an offset, or the part of it nearby."""
    reach = tokenizer.MAX_WORD_LENGTH
    before, after = text[max(at - reach, 0) : at], text[at : at + reach]
    return _SPACE.split(before)[-1] + _SPACE.split(after, 1)[0]


def _roughly_folded(text: str) -> str:
    """Fold ten times as fast as `fold`, and as well for most words of Western languages."""
    return text.encode("latin-1", "replace").translate(_FOLD_LATIN_1).decode("latin-1")


def _original_offset(body: str, folded: str, at: int) -> int:
    """Map an offset in the folded text back to the body.

    Folding keeps the line breaks, so only the offset within the line has to be estimated.
    """
    rest = body.split("\n", folded.count("\n", 0, at))[-1]
    offset = at - folded.rfind("\n", 0, at) - 1
    estimate = offset
    for _ in range(3):
        estimate = max(estimate + offset - len(tokenizer.fold(rest[:estimate])), 0)
    return min(len(body) - len(rest) + estimate, len(body) - 1)
