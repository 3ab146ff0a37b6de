"""The links that a logged-in crawl must not follow, because fetching them logs out or acts."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from sitesearch.model import address
from sitesearch.model.site import Site
from sitesearch.model.verdict import Action, Reason, Verdict
from sitesearch.policy import action_words as vocabulary
from sitesearch.policy.action_addresses import ParsedAddress
from sitesearch.policy.action_words import words_of
from sitesearch.policy.rules import Rule

# Where merely opening a page makes a draft or takes a lock.
_ADMINISTRATION = re.compile(r"/wp-admin(?:/(?!admin-ajax\.php|load-s(?:cript|tyle)s\.php)|$)")
_MAX_LINK_TEXT = 60
_CLAUSE_END = re.compile(r"[(),?|（）]| [-–—] ")
_LOG_OUT_TEXT = re.compile(
    rf"{vocabulary.VAGUE_LOG_OUT}"
    rf"|(?:{vocabulary.CLEAR_LOG_OUT})(?: (?:{vocabulary.AFTER_LOG_OUT}))?"
)
_LOG_OUT_NAME = re.compile(rf"(?:{vocabulary.CLEAR_LOG_OUT}) (\w+)(?: \w+)?")
_ACT_TEXT = re.compile(
    rf"{vocabulary.ACT}|(?:{vocabulary.CLEAR_ACT}) "
    rf"(?:{vocabulary.OBJECTS}|(?:this|these|my|all|selected|from)(?: \w+){{0,2}})"
)


class _Cause(NamedTuple):
    sentence: str
    is_certain: bool = True  # False if an article could have the same address


class ActionLinks:
    """Judges a URL by its address, and by the texts of the links that have led to it.

    An address that may also be an article's is fetched only if a sitemap or a feed lists it.
    """

    def __init__(self, site: Site) -> None:
        self._safe = [Rule("safe_links", pattern) for pattern in site.safe_links]
        self._login = site.login
        self._by_text: set[str] = set()
        self._listed: set[int] = set()  # hashes, which take less memory than URLs
        self._doubted: set[str] = set()  # refused for want of being listed
        self.was_listed: Callable[[str], bool] = lambda url: False  # in an earlier run

    def add(self, urls: Iterable[str]) -> None:
        """Note the URLs that `links_that_act` has found in a page."""
        self._by_text.update(urls)

    def note_listed(self, url: str) -> bool:
        """Note that a sitemap or a feed lists the URL. True if that overturns a refusal."""
        self._listed.add(hash(url))
        was_doubted = url in self._doubted
        self._doubted.discard(url)
        return was_doubted and self.check(url) is None

    def check(self, url: str) -> Verdict | None:
        """Return the verdict that forbids fetching the URL, or None if it may be fetched."""
        causes = self._causes(url)
        if not causes or any(rule.matches(url) for rule in self._safe):
            return None
        cause = max(causes, key=lambda cause: cause.is_certain)
        if not cause.is_certain:
            if hash(url) in self._listed or self.was_listed(url):
                return None
            self._doubted.add(url)
        unlisted = "" if cause.is_certain else " and no sitemap lists it"
        evidence = (
            f"{cause.sentence}{unlisted}, so the crawler does not open it while it is logged in."
        )
        return Verdict(Action.REMOVE, Reason.ACTION_LINK, evidence)

    def check_seed_file(self, url: str) -> Verdict | None:
        """Do as `check` does for a sitemap or a feed, whose address may well carry a token."""
        return self.check(url) if is_logout_address(url) else None

    def _causes(self, url: str) -> list[_Cause]:
        parsed = ParsedAddress(url)
        causes = _causes_in_address(url, parsed)
        if url in self._by_text:
            causes.append(_Cause("A link to it says that it logs out or changes something"))
        # Some login pages end the session of whoever opens them.
        if self._login and (sign := parsed.login_sign()):
            causes.append(_Cause("It is a login page", sign.is_certain or url == self._login.url))
        return causes


def why_it_acts(url: str) -> str:
    """Say what shows that fetching the URL would log out or change something, or return ""."""
    return next((cause.sentence for cause in _causes_in_address(url, ParsedAddress(url))), "")


def is_logout_address(url: str) -> bool:
    return ParsedAddress(url).logout_sign() is not None


def is_login_address(url: str) -> bool:
    return ParsedAddress(url).login_sign() is not None


def is_logout_text(text: str) -> bool:
    """Whether a link's text or one of its clauses, as in "Not you? Log out", says to log out."""
    clauses = _CLAUSE_END.split(text.lower()) if len(text) <= _MAX_LINK_TEXT else []
    return any(_LOG_OUT_TEXT.fullmatch(words_of(clause)) for clause in clauses)


def links_that_act(links: Iterable[tuple[str, str]]) -> tuple[str, ...]:
    """Return the URLs of those links whose text, such as "Sign out", says that they act."""
    return tuple(dict.fromkeys(url for url, text in links if _says_it_acts(url, text)))


def _says_it_acts(url: str, text: str) -> bool:
    words = words_of(text.lower()) if len(text) <= _MAX_LINK_TEXT else ""
    logs_out, with_name = is_logout_text(text), _LOG_OUT_NAME.fullmatch(words)
    if not (logs_out or with_name or _ACT_TEXT.fullmatch(words)):
        return False
    parsed = ParsedAddress(url)
    is_manual = parsed.is_documentation and (len(parsed.folders) > 2 or not logs_out)
    if not parsed.arguments and (is_manual or address.split(url)[1] == "/"):
        return False
    if with_name and not logs_out:
        # "Log out Jane" acts. The address of "Sign-out sheet" has that title in it, or an id.
        return not (parsed.has_id or parsed.is_documentation or with_name[1] in url.lower())
    # An article may be called "Delete", so that counts only for an address with an id.
    return logs_out or parsed.has_id


def _causes_in_address(url: str, parsed: ParsedAddress) -> list[_Cause]:
    causes = []
    if sign := parsed.logout_sign():
        causes.append(_Cause("Its address says that it logs out", sign.is_certain))
    if sign := parsed.action_sign():
        causes.append(_Cause(f'Its address says "{sign.name[:60]}"', sign.is_certain))
    if parsed.has_nonce:
        causes.append(_Cause("Its address carries a nonce, as links that change something do"))
    if _ADMINISTRATION.search(address.split(url)[1].partition("?")[0]):
        causes.append(_Cause("It is a screen for administering the site"))
    return causes
