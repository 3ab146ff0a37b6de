"""Keep a query's matches to some of a page's fields, as Swiftype's `search_fields` asks."""

from collections.abc import Collection, Sequence

from sitesearch.index.analysis import Field, custom_term
from sitesearch.index.clauses import (
    Bool,
    Clause,
    ConstantScore,
    DisMax,
    IndexQuery,
    Prefix,
    TermSet,
)
from sitesearch.index.doc_values import qualified_field
from sitesearch.index.interface import IndexReader
from sitesearch.search.tuning import WEIGHTED_FIELDS

_MIN_STEM, _MAX_SUFFIX = 3, 4


class SearchedFields:
    """The fields in which a word counts as a match.

    The index holds the body only together with the other fields. So with "body" among the names, as
    with no names, every field is searched.
    """

    def __init__(self, names: Collection[str] = ()) -> None:
        """Each name is a key of WEIGHTED_FIELDS, "body" or a custom field's."""
        self.are_all = not names or "body" in names
        self.have_title = self.are_all or "title" in names
        self._standard = [WEIGHTED_FIELDS[name] for name in names if name in WEIGHTED_FIELDS]
        self._custom = [qualified_field(name) for name in names if name not in WEIGHTED_FIELDS]

    def are_in(self, index: IndexReader) -> bool:
        """Tell whether each of the custom fields has text on some page."""
        words = (Prefix(Field.CUSTOM, custom_term(field, "")) for field in self._custom)
        return all(index.search(IndexQuery(clause=each, limit=0)).total for each in words)

    def with_stems(self, clause: Clause, stems: Sequence[str]) -> Clause:
        """Match and score as `clause` does, if each of the stems is in one of the fields."""
        if self.are_all:
            return clause
        return _requiring(clause, *(self._any_of([stem]) for stem in stems))

    def with_prefix(self, clause: Clause, prefix: str) -> Clause:
        """Match and score as `clause` does, if a word in one of the fields starts with `prefix`."""
        if self.are_all:
            return clause
        starts = [Prefix(field, prefix) for field in self._standard]
        starts += [Prefix(Field.CUSTOM, custom_term(field, prefix)) for field in self._custom]
        if self.have_title:
            starts.append(Prefix(Field.TITLE_WORDS, prefix))
        # Only the title's words are indexed whole. Elsewhere, "runni" has passed the stem "run".
        lengths = range(max(len(prefix) - _MAX_SUFFIX, _MIN_STEM), len(prefix))
        stems = self._any_of([prefix[:length] for length in lengths], but=Field.TITLE)
        return _requiring(clause, DisMax((*starts, stems)))

    def _any_of(self, stems: Sequence[str], but: Field | None = None) -> Clause:
        custom = tuple(custom_term(field, stem) for field in self._custom for stem in stems)
        sets = [TermSet(field, tuple(stems)) for field in self._standard if field != but]
        return DisMax(tuple(each for each in (*sets, TermSet(Field.CUSTOM, custom)) if each.texts))


ALL_FIELDS = SearchedFields()


def _requiring(clause: Clause, *conditions: Clause) -> Clause:
    return Bool(must=(clause, *(ConstantScore(each, 0) for each in conditions)))
