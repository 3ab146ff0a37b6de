"""Why a search's hits rank as they do. `sitesearch search --explain --json` prints these."""

from msgspec import Struct

from sitesearch.model.query import SearchAnswer


class Signal(Struct, frozen=True):
    """One of the amounts that add up to a page's score."""

    name: str  # such as "in the title"
    words: str  # those that matched, or "" if the signal is not about particular words
    score: float


class HitExplanation(Struct, frozen=True):
    """A hit's score is the sum of its signals, times each of its factors."""

    url: str
    signals: list[Signal]  # the highest first
    factors: dict[str, float]  # by their reasons
    notes: list[str]  # what else decided its place, such as a pin


class ExplainedAnswer(Struct, frozen=True):
    """A search's answer, with an explanation for each of its hits, in their order."""

    answer: SearchAnswer
    explanations: list[HitExplanation]
    request: str  # what the engine was asked for the hits, or "" if it was not asked
