"""The work that needs the whole site at once: its template, its folds and its link texts.

Each step compares the catalog with what should be, so one that is killed is simply done again.
"""

from msgspec.structs import replace

from sitesearch.catalog.db.database import Catalog, batches
from sitesearch.catalog.db.locks import lock
from sitesearch.catalog.monitoring import events
from sitesearch.catalog.sites import sites
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import contents, pages, pending
from sitesearch.extract.packing import digest_of, fingerprint, unpack_page
from sitesearch.extract.template import SAMPLE_SIZE, learn
from sitesearch.indexing.link_analysis import analyse_links
from sitesearch.model.document import page_id
from sitesearch.model.page import Template
from sitesearch.model.verdict import Reason
from sitesearch.policy.deduplication import Deduplication


def postprocess(catalog: Catalog, site: StoredSite, *, survey: bool) -> None:
    """Fold duplicates and variants. A `survey` also learns the template and the link texts."""
    with catalog.read() as connection:
        revisions = sites.revisions(connection, site.id)
    survey = survey and revisions.surveyed != revisions.current
    if survey:
        with lock(catalog, f"survey {site.id}"):
            relearn_template(catalog, site)
            analyse_links(catalog, site, _fold(catalog, site))
        with catalog.write() as connection:
            sites.update(connection, site.id, analysed_revision=revisions.current)
    elif revisions.folded != revisions.current:
        _fold(catalog, site)


def relearn_template(catalog: Catalog, site: StoredSite) -> None:
    with catalog.read() as connection:
        sample = contents.sample(connection, site.id, SAMPLE_SIZE)
    template = learn([unpack_page(page) for page in sample])
    with catalog.write() as connection:
        sites.set_template(connection, site.id, template)
    _recut(catalog, site, template)


def _recut(catalog: Catalog, site: StoredSite, template: Template) -> None:
    """Take new fingerprints under this template, and republish the pages whose text it changes."""
    template_digest, after = digest_of(template), ""
    while True:
        with catalog.write() as connection:
            sites.lock_row(connection, site.id)
            rows = contents.under_other_template(connection, site.id, template_digest, after, 300)
            if not rows:
                return
            changes, republished = [], []
            for after, reason, old, page in rows:
                new = fingerprint(unpack_page(page), template)
                changes.append(
                    {"page": after, "fingerprint": new, "template_digest": template_digest}
                )
                if new != old and reason is Reason.INDEXED:
                    republished.append(after)
            pages.amend(connection, site.id, changes)
            pending.add(connection, site.settings.collection, site.id, republished)


def _fold(catalog: Catalog, site: StoredSite) -> Deduplication:
    with lock(catalog, f"fold {site.id}"):
        with catalog.read() as connection:
            revision = sites.revisions(connection, site.id).current
            folding = Deduplication(pages.candidates(connection, site.id), site.scope)
        outdated = (url for url in folding.pages if _outdated(folding, url))
        for urls in batches(outdated):
            _refold(catalog, site, folding, urls)
        with catalog.write() as connection:
            sites.update(connection, site.id, deduplicated_revision=revision)
    return folding


def _outdated(folding: Deduplication, url: str) -> bool:
    page = folding.pages[url]
    if not page.eligible:
        return False
    verdict = folding.verdict(url)
    now = verdict.reason, verdict.target, folding.faults.get(url, "")
    return (page.reason, page.target, page.canonical_fault) != now


def _refold(catalog: Catalog, site: StoredSite, folding: Deduplication, urls: list[str]) -> None:
    with catalog.write() as connection:
        sites.lock_row(connection, site.id)
        changes, moved, verdicts = [], [], []
        for url, page in pages.find(connection, site.id, urls).items():
            if not page.eligible:  # another run has just taken it out
                continue
            verdict = folding.verdict(url)
            changes.append(
                {
                    "page": page.id,
                    "reason": verdict.reason,
                    "evidence": verdict.evidence,
                    "target": verdict.target,
                    "canonical_fault": folding.faults.get(url, ""),
                }
            )
            folded = replace(page, reason=verdict.reason, evidence=verdict.evidence)
            verdicts.append((page, folded, verdict.reason))
            if (page.reason is Reason.INDEXED) != (verdict.reason is Reason.INDEXED):
                moved.append(page_id(url))
        pages.amend(connection, site.id, changes)
        pending.add(connection, site.settings.collection, site.id, moved)
        events.note_verdicts(connection, site, 0, verdicts)
