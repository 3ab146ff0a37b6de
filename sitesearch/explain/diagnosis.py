"""Sets what the crawl's own code made of a live page beside what the catalog holds.

Nothing here judges a page. The verdicts come from a rehearsal of the crawl, and from `Folding`.
"""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from sitesearch.catalog.db.database import Catalog, Connection
from sitesearch.catalog.scheduling import runs
from sitesearch.catalog.sites import seeds, sites
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import backlinks, pages, pending, staged_changes
from sitesearch.catalog.urls.documents import timestamp
from sitesearch.explain import remedies
from sitesearch.extract.compose import main_text, removed
from sitesearch.extract.packing import unpack_page
from sitesearch.model.document import page_id
from sitesearch.model.fetch import FetchResult, PageRecord
from sitesearch.model.verdict import Action, Reason, Verdict
from sitesearch.policy.decider import decide
from sitesearch.policy.deduplication import DedupCandidate, Deduplication

# The checks in the order in which the crawl makes them, with the reasons that each can give.
_CHECKS = {
    "Within the site": (Reason.OFF_SITE,),
    "Allowed by the path rules": (Reason.PATH_RULE,),
    "Allowed by robots.txt": (Reason.ROBOTS_TXT,),
    "Within the limits": (Reason.TRAP, Reason.LIMIT),
    "Answered with a page": (Reason.GONE, Reason.FORBIDDEN, Reason.FETCH_FAILED, Reason.REDIRECT),
    "Readable": (Reason.UNSUPPORTED_TYPE, Reason.TOO_LARGE, Reason.UNREADABLE),
    "Rendered, if it needs to be": (Reason.NEEDS_JAVASCRIPT,),
    "Not marked noindex": (Reason.NOINDEX,),
    "Has text": (Reason.EMPTY,),
    "Kept by your Scrapy components": (Reason.DROPPED,),
    "Not a variant of another page": (Reason.CANONICAL,),
    "Not a duplicate": (Reason.DUPLICATE,),
    "Found by the crawl": (Reason.NOT_LINKED,),
}


class Check(Struct, frozen=True):
    name: str
    passed: bool | None  # None when an earlier check had failed


class Stored(Struct, frozen=True):
    reason: Reason
    evidence: str
    failure: str
    last_fetched: str | None
    last_changed: str | None


class Diagnosis(Struct, frozen=True, kw_only=True):
    url: str
    indexed: bool  # whether the index holds it now
    reason: Reason
    evidence: str
    remedy: str
    site: str | None = None
    checks: Sequence[Check] = ()
    redirects: Sequence[str] = ()  # the whole chain, from this URL on
    stored: Stored | None = None
    link_count: int = 0
    linked_from: Sequence[str] = ()
    listed_in: Sequence[str] = ()
    title: str = ""
    text: str = ""  # what would be indexed
    template: Sequence[str] = ()  # the blocks that were left out as the site's template
    notes: Sequence[str] = ()

    @property
    def headline(self) -> str:
        """What follows the URL in the first line."""
        if self.reason is Reason.INDEXED:
            return "is indexed" if self.indexed else "is not in the index yet"
        return f"is {'still indexed, but now' if self.indexed else 'not indexed'}: {self.reason}"


def off_site(url: str, evidence: str) -> Diagnosis:
    reason = Reason.OFF_SITE
    remedy = remedies.remedy(reason, url)
    return Diagnosis(
        url=url,
        indexed=False,
        reason=reason,
        evidence=evidence,
        remedy=remedy,
        checks=_checks(reason),
    )


def diagnose(
    catalog: Catalog, site: StoredSite, url: str, live: Sequence[FetchResult]
) -> Diagnosis:
    by_url = {seen.url: seen for seen in live}
    seen = by_url[url]
    with catalog.read() as connection:
        known = pages.find(connection, site.id, [url]).get(url)
        verdict, notes = seen.verdict, []
        if verdict.action is Action.INDEX:
            folding = _fold(connection, site, live)
            verdict = folding.verdict(url)
            if fault := folding.faults.get(url):
                notes.append(f"Its canonical link is ignored: {seen.canonical} {fault}.")
        result = _conclude(connection, site, url, verdict, known)
        links = backlinks.find(connection, site.id, [url]).get(url, backlinks.Backlinks())
        listed_in = seeds.listed_in(connection, site.id, url)
        template = sites.template(connection, site.id)
    found_on = (
        [known.found_on] if known and known.found_on and known.found_on not in listed_in else []
    )
    if seen.content:
        page = unpack_page(seen.content.page)
        title, text = main_text(page, template)
        result = replace(result, title=title, text=text, template=removed(page, template))
        notes += page.problems
        if known and result.indexed and not result.remedy and known.digest != seen.content.digest:
            notes.append("It has changed since it was indexed.")
            result = replace(result, remedy=remedies.remedy(remedies.OUT_OF_DATE, url))
    return replace(
        result,
        site=site.scope.root,
        redirects=_redirects(url, by_url),
        stored=known and _stored(known),
        link_count=links.count or len(found_on),
        linked_from=links.referrers or found_on,
        listed_in=listed_in,
        notes=notes,
    )


def _conclude(
    connection: Connection,
    site: StoredSite,
    url: str,
    verdict: Verdict,
    known: PageRecord | None,
) -> Diagnosis:
    reason, evidence = verdict.reason, verdict.evidence
    advice: Reason | str = reason
    indexed = known is not None and known.reason is Reason.INDEXED
    checks = _checks(reason)
    if known and known.imported:
        reason, evidence, advice = Reason.INDEXED, "It was imported, and crawls leave it alone.", ""
    elif reason is Reason.INDEXED and known is None:
        reason = advice = Reason.NOT_LINKED
        evidence, checks = _why_unmet(connection, site), _checks(reason)
    elif reason is Reason.INDEXED and known and known.reason in (Reason.TRAP, Reason.LIMIT):
        reason = advice = known.reason
        evidence, checks = known.evidence, _checks(reason)
    elif reason is Reason.INDEXED and known and not indexed:
        reason, advice = known.reason, remedies.OUT_OF_DATE
        evidence = f"It would be indexed now. At the last check: {known.evidence}"
    elif reason is Reason.INDEXED:
        evidence = "It passes every check."
    elif indexed and any(held.url == url for held in staged_changes.held(connection, site.id)):
        advice = remedies.HELD
    refusal = pending.refusal(connection, site.settings.collection, page_id(url))
    if reason is Reason.INDEXED and refusal is not None:
        indexed, advice = False, remedies.PENDING
        evidence = f"It is in the catalog, and waits to be sent to the index. {refusal}".strip()
    remedy = remedies.remedy(advice, url, site.scope.root)
    return Diagnosis(
        url=url, indexed=indexed, reason=reason, evidence=evidence, remedy=remedy, checks=checks
    )


def _why_unmet(connection: Connection, site: StoredSite) -> str:
    last = next(iter(runs.history(connection, site.id, "site", limit=1)), None)
    if last is None:
        return "It would be indexed, but its site has not been crawled yet."
    evidence = "It would be indexed, but nothing links to it: no crawled page, sitemap or feed."
    if last.counts.over_limit:
        return f"{evidence} The last crawl ended at max_pages, perhaps before it came to a link."
    return f"{evidence} The last crawl did not finish." if last.resumable else evidence


def _fold(connection: Connection, site: StoredSite, live: Sequence[FetchResult]) -> Deduplication:
    """The site as it would be if what was just seen were stored."""
    fresh = (decide(None, seen).page for seen in live if seen.verdict.action is not Action.KEEP)
    fields = DedupCandidate.__struct_fields__
    overlay = [DedupCandidate(*(getattr(page, name) for name in fields)) for page in fresh]
    return Deduplication([*pages.candidates(connection, site.id), *overlay], site.scope)


def _checks(reason: Reason) -> list[Check]:
    checks, failed = [], False
    for name, reasons in _CHECKS.items():
        checks.append(Check(name, None if failed else reason not in reasons))
        failed = failed or reason in reasons
    return checks


def _redirects(url: str, live: dict[str, FetchResult]) -> list[str]:
    chain = [url]
    while (seen := live.get(chain[-1])) and seen.verdict.target and chain[-1] not in chain[:-1]:
        chain.append(seen.verdict.target)
    return chain if len(chain) > 1 else []


def _stored(known: PageRecord) -> Stored:
    fetched = timestamp(known.checked_at) if known.status or known.failure else None
    changed = timestamp(known.changed_at) if known.changed_at else None
    return Stored(known.reason, known.evidence, known.failure, fetched, changed)
