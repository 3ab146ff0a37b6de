"""Diagnosing one URL, by comparing a live fetch of it with what the catalog holds.

Nothing here judges a page. The verdicts come from a dry run of the crawl and from `Deduplication`,
so a diagnosis cannot disagree with a crawl.
"""

import time
from collections.abc import Sequence
from contextlib import closing

from msgspec import Struct
from msgspec.structs import replace

from sitesearch.catalog.db.database import Catalog, Connection
from sitesearch.catalog.scheduling import runs
from sitesearch.catalog.sites import seeds, sites
from sitesearch.catalog.sites.readers import access_rules
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import backlinks, documents, pages, pending
from sitesearch.catalog.urls.documents import timestamp
from sitesearch.explain import remedies
from sitesearch.explain.checks import Check, checks_for
from sitesearch.explain.outcomes import Outcome, outcome_of_indexed
from sitesearch.extract.compose import main_text, removed_template_text
from sitesearch.extract.packing import unpack_page
from sitesearch.index import open_index
from sitesearch.indexing import ownership
from sitesearch.model.access import groups_in
from sitesearch.model.document import page_id
from sitesearch.model.errors import EngineRefused, EngineUnavailable
from sitesearch.model.fetch import FetchResult, PageRecord
from sitesearch.model.verdict import Action, Reason, Verdict
from sitesearch.policy.access import AccessRules
from sitesearch.policy.decider import decide
from sitesearch.policy.deduplication import DedupCandidate, Deduplication

_INDEX_FAILED = "The index could not be asked for it."
_DIFFERS = "The index differs from the catalog for this page."


class StoredVerdict(Struct, frozen=True):
    """What the catalog holds about the URL from its last check."""

    reason: Reason
    evidence: str
    failure: str
    last_fetched: str | None
    last_changed: str | None


class Diagnosis(Struct, frozen=True, kw_only=True):
    """Whether a URL is indexed, why, and what its owner can do about it."""

    url: str
    indexed: bool  # whether the index holds it now
    reason: Reason
    evidence: str
    remedy: str
    outcome: Outcome = "not-indexed"
    site: str | None = None
    checks: Sequence[Check] = ()
    redirects: Sequence[str] = ()  # the whole redirect chain, starting at this URL
    stored: StoredVerdict | None = None
    link_count: int = 0
    linked_from: Sequence[str] = ()
    listed_in: Sequence[str] = ()
    title: str = ""
    text: str = ""  # the text that would be indexed
    template: Sequence[str] = ()  # the blocks that were left out as the site's template
    notes: Sequence[str] = ()
    groups: Sequence[str] = ()  # who alone finds it, if it is private

    @property
    def headline(self) -> str:
        """The words that follow the URL in the first line of a diagnosis."""
        if self.outcome == "kept":
            return f"is still indexed, but could not be checked: {self.reason}"
        if self.reason is Reason.INDEXED:
            if self.outcome == "unknown":
                return "is in the catalog"
            return "is indexed" if self.indexed else "is not in the index"
        return f"is {'still indexed, but now' if self.indexed else 'not indexed'}: {self.reason}"


def off_site(url: str, evidence: str) -> Diagnosis:
    """Return the diagnosis of a URL that belongs to no site."""
    reason = Reason.OFF_SITE
    remedy = remedies.remedy(reason, url)
    return Diagnosis(
        url=url,
        indexed=False,
        reason=reason,
        evidence=evidence,
        remedy=remedy,
        checks=checks_for(reason),
    )


def diagnose(
    catalog: Catalog, site: StoredSite, url: str, live: Sequence[FetchResult], *, has_robots: bool
) -> Diagnosis:
    """Diagnose a URL of a site.

    `live` holds the fetch results of a dry run of that URL, and `has_robots` says whether that run
    learned the rules of the URL's robots.txt.
    """
    # A run compares a page with what a visitor gets only if the crawler may see more than one.
    live = [replace(each, private_reason=each.private_reason or "") for each in live]
    by_url = {fetched.url: fetched for fetched in live}
    fetched = by_url[url]
    with catalog.read() as connection:
        record = pages.find(connection, site.id, [url]).get(url)
        rules = access_rules(connection, site.id) if site.id else AccessRules(site.settings)
        verdict, notes = fetched.verdict, []
        if verdict.action is Action.INDEX:
            dedup = _deduplicate_with(connection, site, rules, live)
            verdict = dedup.verdict(url)
            if fault := dedup.faults.get(url):
                notes.append(f"Its canonical link is ignored: {fetched.canonical} {fault}.")
        result = _explain_verdict(connection, site, url, verdict, record)
        result = _with_index_state(catalog, connection, site, result)
        result = _with_outcome(connection, site, result, record, fetched)
        notes += result.notes
        links = backlinks.find(connection, site.id, [url]).get(url, backlinks.Backlinks())
        listed_in = seeds.listed_in(connection, site.id, url)
        template = sites.template(connection, site.id)
    found_on = (
        [record.found_on] if record and record.found_on and record.found_on not in listed_in else []
    )
    if fetched.content:
        page = unpack_page(fetched.content.page)
        title, text = main_text(page, template)
        result = replace(
            result, title=title, text=text, template=removed_template_text(page, template)
        )
        notes += page.problems
        if (
            record
            and result.indexed
            and not result.remedy
            and record.digest != fetched.content.digest
        ):
            notes.append("It has changed since it was indexed.")
            result = replace(result, remedy=remedies.remedy(remedies.OUT_OF_DATE, url))
    if result.reason is Reason.FETCH_FAILED and not has_robots:
        result = replace(result, checks=checks_for(Reason.ROBOTS_TXT))
    result = _with_access(replace(result, notes=notes), rules, record, fetched)
    return replace(
        result,
        site=site.scope.root,
        redirects=_redirects(url, by_url),
        stored=record and _stored(record),
        link_count=links.count or len(found_on),
        linked_from=links.referrers or found_on,
        listed_in=listed_in,
    )


def _explain_verdict(
    connection: Connection,
    site: StoredSite,
    url: str,
    verdict: Verdict,
    record: PageRecord | None,
) -> Diagnosis:
    """Choose the reason, evidence and remedy from the live verdict and the page record."""
    reason, evidence = verdict.reason, verdict.evidence
    advice: Reason | str = reason
    indexed = record is not None and record.reason is Reason.INDEXED
    checks = checks_for(reason)
    if record and record.imported:
        reason, evidence, advice = Reason.INDEXED, "It was imported, and crawls leave it alone.", ""
    elif reason is Reason.INDEXED and record is None:
        reason = advice = Reason.NOT_LINKED
        evidence, checks = _why_undiscovered(connection, site), checks_for(reason)
    elif reason is Reason.INDEXED and record and record.reason in (Reason.TRAP, Reason.LIMIT):
        reason = advice = record.reason
        evidence, checks = record.evidence, checks_for(reason)
    elif reason is Reason.INDEXED and record and not indexed:
        reason, advice = record.reason, remedies.OUT_OF_DATE
        evidence = f"It would be indexed now. At the last check: {record.evidence}"
    elif reason is Reason.INDEXED:
        evidence = "It passes every check."
    remedy = remedies.remedy(advice, url, site.scope.root)
    return Diagnosis(
        url=url, indexed=indexed, reason=reason, evidence=evidence, remedy=remedy, checks=checks
    )


def _with_outcome(
    connection: Connection,
    site: StoredSite,
    result: Diagnosis,
    record: PageRecord | None,
    fetched: FetchResult,
) -> Diagnosis:
    """Say whether the page stays in the index, and whether crawls of its site have to wait."""
    outcome: Outcome = "indexed" if result.indexed else "not-indexed"
    notes = [*result.notes]
    if result.evidence == _INDEX_FAILED:
        outcome = "unknown"
    elif result.indexed and result.reason is not Reason.INDEXED:
        outcome, note = outcome_of_indexed(connection, site.id, record, fetched)
        notes += filter(None, [note])
    if outcome == "held":
        result = replace(result, remedy=remedies.remedy(remedies.HELD, result.url, site.scope.root))
    if site.not_before > time.time():
        until = timestamp(site.not_before)
        notes.append(f"The site has asked the crawler to stay away until {until}. Crawls wait.")
    return replace(result, outcome=outcome, notes=notes)


def _with_access(
    result: Diagnosis, rules: AccessRules, record: PageRecord | None, fetched: FetchResult
) -> Diagnosis:
    """Say who finds the page and why, and whether the next fetch would change that."""
    live = decide(record, fetched).page
    if not (page := record if record and record.eligible else live).eligible:
        return result
    access, notes = rules.of(page), [*result.notes]
    if access.audience:
        notes += [access.describe(), access.remedy]
    if live.eligible and (now := rules.of(live)).audience != access.audience:
        notes.append(
            f"From its next fetch on: {now.describe()}"
            if now.audience
            else "Anyone gets it now, so its next fetch makes it public."
        )
    return replace(result, notes=notes, groups=groups_in(access.audience))


def _with_index_state(
    catalog: Catalog, connection: Connection, site: StoredSite, result: Diagnosis
) -> Diagnosis:
    """Correct a diagnosis that was made from the catalog by what the index really holds."""
    collection, url, id = site.settings.collection, result.url, page_id(result.url)
    try:
        with closing(open_index(catalog.environment, collection)) as index:
            is_searchable = ownership.is_searchable(catalog, collection, index)
            stored = index.digests(id).get(id) if is_searchable else None
    except (EngineUnavailable, EngineRefused) as error:
        if result.reason is Reason.INDEXED:
            return replace(result, indexed=False, evidence=_INDEX_FAILED, remedy=str(error))
        return replace(result, notes=[f"{_INDEX_FAILED} {error}"])
    result = replace(result, indexed=stored is not None)
    refusal = pending.refusal(connection, collection, id)
    if refusal is not None:
        fault = f"A change of it is in the catalog, and waits to be sent to the index. {refusal}"
    elif stored != documents.digests(connection, collection, ids=[id]).get(id):
        fault = "The catalog has it, but the index has lost it." if stored is None else _DIFFERS
    else:
        return result
    remedy = remedies.remedy(remedies.PENDING, url)
    if result.reason is Reason.INDEXED:
        return replace(result, evidence=fault.strip(), remedy=remedy)
    return replace(result, notes=[f"{fault.strip()} {remedy}"])


def _why_undiscovered(connection: Connection, site: StoredSite) -> str:
    """Explain why no crawl has found a page that passes every check."""
    last = next(iter(runs.history(connection, site.id, "site", limit=1)), None)
    if last is None:
        return "It would be indexed, but its site has not been crawled yet."
    evidence = "It would be indexed, but nothing links to it: no crawled page, sitemap or feed."
    if last.counts.over_limit:
        return f"{evidence} The last crawl ended at max_pages, perhaps before it came to a link."
    return f"{evidence} The last crawl did not finish." if last.resumable else evidence


def _deduplicate_with(
    connection: Connection, site: StoredSite, rules: AccessRules, live: Sequence[FetchResult]
) -> Deduplication:
    """Deduplicate the site as if the live fetch results had been stored."""
    fresh = (
        decide(None, fetched).page for fetched in live if fetched.verdict.action is not Action.KEEP
    )
    fields = DedupCandidate.__struct_fields__
    overlay = [DedupCandidate(*(getattr(page, name) for name in fields)) for page in fresh]
    return Deduplication([*pages.dedup_candidates(connection, site.id), *overlay], rules)


def _redirects(url: str, live: dict[str, FetchResult]) -> list[str]:
    chain = [url]
    while (
        (fetched := live.get(chain[-1])) and fetched.verdict.target and chain[-1] not in chain[:-1]
    ):
        chain.append(fetched.verdict.target)
    return chain if len(chain) > 1 else []


def _stored(record: PageRecord) -> StoredVerdict:
    fetched = timestamp(record.checked_at) if record.status or record.failure else None
    changed = timestamp(record.changed_at) if record.changed_at else None
    return StoredVerdict(record.reason, record.evidence, record.failure, fetched, changed)
