"""The check page: one that members see otherwise than others, and so shows if a login works."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from sitesearch.crawl.frontier.entry import Identity
from sitesearch.crawl.members.side_fetch import SideFetcher
from sitesearch.extract.sniff import ContentKind
from sitesearch.model.fetch import FetchResult
from sitesearch.policy import privacy
from sitesearch.policy.sessions import Outline, outline


@dataclass(frozen=True)
class CheckPage:
    url: str
    is_exempt: bool
    as_member: Outline
    logged_out_text: str = ""  # the digest of that text, if nothing else tells the two apart
    # Others are refused it. A mere difference may come from a cookie that outlives the session.
    is_reliable: bool = False

    async def works(self, fetcher: SideFetcher) -> bool | None:
        """Whether the login works at present, or None if the page cannot be fetched."""
        result = await _read(fetcher, self.url, Identity.MEMBER, self.is_exempt)
        if privacy.is_inconclusive(result):
            return None
        is_logged_out = bool(self.logged_out_text) and _text(result) == self.logged_out_text
        return outline(result) == self.as_member and not is_logged_out


@dataclass
class Search:
    """The outcome of looking for a check page."""

    found: CheckPage | None = None
    answers: list[FetchResult] = field(default_factory=list)  # those that the member got
    has_failed: bool = False  # a page that might have served could not be fetched


async def find_check_page(
    fetcher: SideFetcher, urls: Iterable[str], exempt: Iterable[str] = ()
) -> Search:
    """Fetch pages with and without the login, until one is found that only the login opens.

    `exempt` are those of the URLs that the site's rules do not apply to.
    """
    search, exempt = Search(), set(exempt)
    for url in dict.fromkeys(filter(None, urls)):
        if fetcher.context.credentials.restore(url) != url:
            continue  # the address itself holds a credential
        page = await _try(fetcher, url, url in exempt, search)
        if page and (page.is_reliable or not search.found):
            search.found = page
            if page.is_reliable:
                break
    return search


async def _try(fetcher: SideFetcher, url: str, is_exempt: bool, search: Search) -> CheckPage | None:
    member = await _read(fetcher, url, Identity.MEMBER, is_exempt)
    search.answers.append(member)
    search.has_failed |= privacy.is_inconclusive(member)
    # A login page may send those who are logged in on to the site.
    if not (ours := outline(member)).is_page and not (is_exempt and ours.target):
        return None
    # Where the token is the only credential, it is the token that is checked.
    visitor = Identity.LOGGED_OUT if fetcher.context.credentials.has_login else Identity.ANONYMOUS
    other = await _read(fetcher, url, visitor, is_exempt)
    if privacy.is_inconclusive(other):
        search.has_failed = True
        return None
    theirs = outline(other)
    if ours != theirs:
        if not ours.is_page and theirs.target:
            return None
        is_reliable = ours.is_page and not theirs.is_page and member.kind == ContentKind.HTML
        return CheckPage(url, is_exempt, ours, is_reliable=is_reliable)
    if (text := _text(other)) in ("", _text(member)):
        return None
    is_steady = text == _text(await _read(fetcher, url, visitor, is_exempt))
    return CheckPage(url, is_exempt, ours, text) if is_steady else None


async def _read(fetcher: SideFetcher, url: str, identity: Identity, is_exempt: bool) -> FetchResult:
    return await fetcher.read(await fetcher.fetch(url, identity, is_exempt=is_exempt))


def _text(result: FetchResult) -> str:
    return result.content.digest if result.content else ""
