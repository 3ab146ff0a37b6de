"""The answers that a run has counted without knowing that its credentials worked."""

from typing import NamedTuple

from sitesearch.crawl.frontier.entry import FrontierEntry

_MAX_CANDIDATES = 8  # of each kind


class _Answer(NamedTuple):
    url: str
    found_on: str
    depth: int
    follow: bool
    is_page: bool


class UncheckedAnswers:
    """They are kept by the number of their session, until a check shows that it still works."""

    def __init__(self) -> None:
        self._by_session: dict[int, list[_Answer]] = {}
        self.asking_url = ""  # the first that asked to log in, and is not for administrators

    def __bool__(self) -> bool:
        return bool(self._by_session)

    def add(self, number: int, entry: FrontierEntry, *, is_page: bool) -> None:
        answer = _Answer(entry.url, entry.found_on, entry.depth, entry.follow, is_page)
        self._by_session.setdefault(number, []).append(answer)

    def confirm(self, number: int) -> None:
        self._by_session.pop(number, None)

    def candidates(self) -> list[str]:
        """The URLs that a new session is most likely to open: the last refusals and pages."""
        answers = [answer for each in self._by_session.values() for answer in each]
        kinds = ([a.url for a in answers if a.is_page is is_page] for is_page in (False, True))
        return [url for urls in kinds for url in urls[-_MAX_CANDIDATES:]]

    def take_ended(self, present: int) -> list[FrontierEntry]:
        """Remove the answers of the sessions before this one, and return entries for them."""
        ended = [self._by_session.pop(n) for n in list(self._by_session) if n != present]
        return [
            FrontierEntry(answer.url, answer.found_on, answer.depth, follow=answer.follow)
            for answers in ended
            for answer in answers
        ]
