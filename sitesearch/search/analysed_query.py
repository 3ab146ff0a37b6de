"""A query with all that the index and the owner's synonyms say about its words."""

import math

from msgspec import structs

from sitesearch.index.tokenizer import is_unspaced
from sitesearch.model.collection import Tuning
from sitesearch.search import spelling, word_variants
from sitesearch.search.attached_words import bare_form, find_attachments
from sitesearch.search.query_parser import parse
from sitesearch.search.synonyms import find_synonyms
from sitesearch.search.vocabulary import Vocabulary

# A word's importance falls from 1 to the lowest as it gets commoner in its language, between these
# two points of the Zipf scale. A site's own IDF cannot tell that "give" says less than "grant".
_RARE_ZIPF, _COMMON_ZIPF, _LOWEST_IMPORTANCE = 3.5, 7.0, 0.2


class AnalysedQuery:
    """Parses a query, and looks up its words' statistics, synonyms and variants."""

    def __init__(self, text: str, tuning: Tuning, vocabulary: Vocabulary) -> None:
        self.text, self.tuning, self.vocabulary = text, tuning, vocabulary
        parsed = parse(text)
        self.words = [word.text for word in parsed.words]
        variants = word_variants.candidates(parsed)
        others = (
            *parsed.excluded,
            *(each for variant in variants for each in variant.alternatives),
        )
        versions = (run.version for run in parsed.punctuated if run.version)
        vocabulary.look_up([*self.words, *versions, *(word for each in others for word in each)])

        bare = [bare_form(words, vocabulary.languages) for words in parsed.unquoted_exclusions]
        excluded = tuple(dict.fromkeys([*parsed.excluded, *filter(None, bare)]))
        self.parsed = structs.replace(parsed, excluded=excluded)
        attachments = find_attachments(parsed.words, vocabulary.languages)
        self._attached, self.segments = attachments.positions, attachments.segments
        vocabulary.look_up(word for each in (*bare, *self.segments) for word in each)

        synonyms = find_synonyms(self.words, tuning, vocabulary.stemmers)
        # A version number is whole in a phrase too.
        quoted = parsed.quoted.difference(*(r.positions for r in parsed.punctuated if r.version))
        skipped = quoted.union(self._attached, *(each.positions for each in synonyms))
        self.synonyms = word_variants.as_written_on_site(synonyms, self.words, vocabulary)
        self.synonyms += word_variants.confirmed_variants(variants, parsed, skipped, vocabulary)

        free = [word for at, word in enumerate(parsed.words) if at not in self._attached]
        content = [word.text for word in free if not vocabulary.is_stop_word(word)]
        # A short query such as "order by" needs all its words. A longer one such as "how do I
        # order" needs only its content words, which are those that are not stop words.
        required = content if content and len(self.words) > 2 else [word.text for word in free]
        in_segments = [word for segment in self.segments for word in segment]
        self.required_words = list(dict.fromkeys([*required, *in_segments]))
        has_content = content or in_segments
        self.stop_words = set(self.words).difference(content, in_segments) if has_content else set()

    @property
    def bare_words(self) -> list[str]:
        """The words without an attached article at their start or a particle at their end."""
        free = [at for at in range(len(self.words)) if at not in self._attached]
        return self.words[free[0] : free[-1] + 1] if free else self.required_words

    def highlighted_words(self, prefix: str) -> list[str]:
        """Return the words to highlight. `prefix` is the last one if that is unfinished."""
        return [word for wording in self.wordings(prefix) for word in wording]

    def wordings(self, prefix: str) -> list[list[str]]:
        """Return the query's words as typed, and then with each synonym or variant in its place."""
        versions = {at: s.version for s in self.synonyms if s.version for at in s.positions}
        quoted = self.parsed.quoted
        typed = {
            position: versions.get(position, word)
            for position, word in enumerate(self.words)
            if position in quoted or word in (*self.required_words, prefix)
        }
        derived = [word for word in self.required_words if word not in self.words]
        wordings = [[*typed.values(), *derived]]
        for synonym in self.synonyms:
            rest = [word for position, word in typed.items() if position not in synonym.positions]
            alternatives = (a for a in synonym.alternatives if len(a) == 1 or not synonym.version)
            wordings += [[*rest, *derived, *a] for a in (*alternatives, synonym.parts) if a]
        return wordings

    def corrected(self, *, skip_last: bool = False) -> "AnalysedQuery":
        """Return the query with its typos corrected.

        Quoted words are never corrected. Nor are the words of a synonym, which the owner chose.
        """
        skipped = self.parsed.quoted.union(*(synonym.positions for synonym in self.synonyms))
        skipped |= self._attached
        skipped |= {len(self.words) - 1} if skip_last else set()
        text = spelling.correct(self.text, self.parsed, self.vocabulary, skipped)
        return self if text == self.text else AnalysedQuery(text, self.tuning, self.vocabulary)

    def importance(self, word: str) -> float:
        """Return how much a word says beside the query's other words, from 0.2 to 1."""
        if len(self.words) == 1:
            return 1
        if word in self.stop_words:
            return _LOWEST_IMPORTANCE
        if is_unspaced(word):
            return 1
        rarity = (_COMMON_ZIPF - self.vocabulary.zipf(word)) / (_COMMON_ZIPF - _RARE_ZIPF)
        return min(max(rarity, _LOWEST_IMPORTANCE), 1)

    def weight(self, words: list[str]) -> float:
        """Return the BM25 score of an average page that has each of these words once.

        Constant scores are multiples of it, so that they keep their proportion in every query.
        """
        return math.fsum(self.importance(word) * self.vocabulary.idf(word) for word in words)
