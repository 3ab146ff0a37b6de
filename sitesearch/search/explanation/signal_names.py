"""Put a leaf of a ranking query into plain words. docs/search.md lists the signals."""

from sitesearch.index.analysis import Field, NameKind, custom_term
from sitesearch.index.clauses import Bool, Clause, ConstantScore, DisMax, Phrase, Prefix, Term
from sitesearch.search.analysed_query import AnalysedQuery
from sitesearch.search.tuning import custom_field_weights

_FIELDS = {
    Field.TEXT: "in the text",
    Field.TITLE: "in the title",
    Field.HEADINGS: "in the headings",
    Field.LINKS: "in the texts of links to it",
    Field.KEYWORDS: "in the keywords",
    Field.SUMMARY: "in the description",
    Field.WORDS: "spelled exactly so",
    Field.TITLE_WORDS: "spelled exactly so in the title",
}
_PREFIXES = {
    Field.TITLE_WORDS: "starts a word of the title",
    Field.LABEL_WORDS: "starts a word of a heading, a term or a keyword",
    Field.NAMES: "starts its title, a term that it defines or a link to it",
}
_NAMES = {
    NameKind.TITLE: "the whole title",
    NameKind.DEFINED_TERM: "a term that it defines",
    NameKind.SIGNATURE: "a function that it defines",
    NameKind.LEADING_DOT: "with a leading dot",
    NameKind.LINK: "the whole text of a link to it",
    NameKind.SHORT_LINE: "a whole line",
}
_WITHOUT_WORDS = {
    Field.ID: "near in meaning",
    Field.PERIODS: "recent",
    Field.FLAGS: "a listing with the words in its title",
}


class SignalNames:
    """Names the signals of one query."""

    def __init__(self, query: AnalysedQuery) -> None:
        # Both the owner's synonyms and other spellings, such as "wifi" for "wi-fi".
        shown = {
            word: f"{word} (for {' '.join(query.words[at] for at in synonym.positions)})"
            for synonym in query.synonyms
            for words in (*synonym.alternatives, synonym.parts)
            for word in words
            if word != synonym.version
        } | {word: word for word in query.words}
        stems = query.vocabulary.stems
        self._words = {stem: text for word, text in shown.items() for stem in stems(word)} | shown
        self._custom = {custom_term(name, ""): name for name in custom_field_weights(query.tuning)}

    def of(self, leaf: Clause) -> tuple[str, str]:
        """Return the name of the leaf's signal, and the words that it is about."""
        match leaf:
            # The alternatives of one signal differ only in their stems, so the first serves.
            case ConstantScore(inner) | DisMax((inner, *_)) | Bool((inner, *_)):
                return self.of(inner)
            case Phrase(_, stems):
                return "side by side", self._typed(*stems)
            case Prefix(field, text):
                return _PREFIXES.get(field, "starts a word"), text.rpartition(":")[2]
            case Term(Field.NAMES, text):
                kind, _, name = text.partition(":")
                return _NAMES[NameKind(kind)], self._typed(*name.split("-"))
            case Term(Field.CUSTOM, text):
                field_hash, _, stem = text.partition(":")
                return f"in {self._custom[f'{field_hash}:']}", self._typed(stem)
            case Term(field, text) if field in _FIELDS:
                return _FIELDS[field], self._typed(text)
            case Term(field) if field in _WITHOUT_WORDS:
                return _WITHOUT_WORDS[field], ""
            case _:
                return "as every page that is listed", ""

    def _typed(self, *stems: str) -> str:
        return " ".join(self._words.get(stem, stem) for stem in stems)
