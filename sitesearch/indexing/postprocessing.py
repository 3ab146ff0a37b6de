"""The work that needs a whole site at once: its template, deduplication and link analysis.

Each step compares the catalog with what it should hold, so a step that is killed can simply be run
again.
"""

from msgspec.structs import replace

from sitesearch.catalog.db.database import Catalog, batches
from sitesearch.catalog.db.locks import lock
from sitesearch.catalog.monitoring import events
from sitesearch.catalog.sites import sites
from sitesearch.catalog.sites.readers import access_rules
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import backlinks, contents, pages, pending, variants
from sitesearch.extract.packing import digest_of, fingerprint, unpack_page
from sitesearch.extract.template import SAMPLE_SIZE, learn_template
from sitesearch.indexing.dating import date_pages
from sitesearch.indexing.link_analysis import analyse_links
from sitesearch.model.document import page_id
from sitesearch.model.page import Template
from sitesearch.model.verdict import Reason
from sitesearch.policy.deduplication import Deduplication
from sitesearch.policy.variants import find_variants


def postprocess(catalog: Catalog, site: StoredSite, *, analyse: bool) -> None:
    """Deduplicate the site's pages, if any have changed since that was last done.

    With `analyse`, also analyse the site: learn its template and compute its backlinks. The
    backlinks are also computed if a page's readers have changed, since its link texts are indexed
    with other pages.
    """
    with catalog.read() as connection:
        revisions = sites.revisions(connection, site.id)
    if analyse and revisions.analysed != revisions.current:
        with lock(catalog, f"analyse {site.id}"):
            relearn_template(catalog, site)
            analyse_links(catalog, site, _deduplicate(catalog, site))
        with catalog.write() as connection:
            sites.update(connection, site.id, analysed_revision=revisions.current)
    elif revisions.deduplicated != revisions.current:
        dedup = _deduplicate(catalog, site)
        with catalog.read() as connection:
            audiences = backlinks.audiences(connection, site.id)
            outdated = sum(dedup.audience(url) != audience for url, audience in audiences)
        if outdated:
            del dedup  # or a large site's pages would be in memory twice
            with lock(catalog, f"analyse {site.id}"):
                analyse_links(catalog, site, _deduplicate(catalog, site))


def relearn_template(catalog: Catalog, site: StoredSite) -> None:
    """Learn the site's template from a sample of its pages, and apply it to all of them."""
    with catalog.read() as connection:
        sample = contents.sample(connection, site.id, SAMPLE_SIZE)
    template = learn_template([unpack_page(page) for page in sample])
    with catalog.write() as connection:
        sites.set_template(connection, site.id, template)
    _update_fingerprints(catalog, site, template)


def _update_fingerprints(catalog: Catalog, site: StoredSite, template: Template) -> None:
    """Fingerprint pages under this template, and mark as pending those whose text it changes."""
    template_digest, after = digest_of(template), ""
    while True:
        with catalog.write() as connection:
            sites.lock_row(connection, site.id)
            rows = contents.with_outdated_template(connection, site.id, template_digest, after, 300)
            if not rows:
                return
            changes, changed_ids = [], []
            for after, reason, old, page in rows:
                new = fingerprint(unpack_page(page), template)
                changes.append(
                    {"page": after, "fingerprint": new, "template_digest": template_digest}
                )
                if new != old and reason is Reason.INDEXED:
                    changed_ids.append(after)
            pages.update_many(connection, site.id, changes)
            pending.add_pages(connection, site.id, changed_ids)


def _deduplicate(catalog: Catalog, site: StoredSite) -> Deduplication:
    """Work out which pages are duplicates or variants, and store the verdicts that changed."""
    with lock(catalog, f"deduplicate {site.id}"):
        with catalog.read() as connection:
            revision = sites.revisions(connection, site.id).current
            rules = access_rules(connection, site.id)
            dedup = Deduplication(pages.dedup_candidates(connection, site.id), rules)
        outdated = (url for url in dedup.pages if _is_outdated(dedup, url))
        for urls in batches(outdated):
            _save_verdicts(catalog, site, dedup, urls)
        _save_variants(catalog, site, dedup)
        date_pages(catalog, site.id)  # before the revision is stored, so that a kill repeats it
        with catalog.write() as connection:
            sites.update(connection, site.id, deduplicated_revision=revision)
    return dedup


def _save_variants(catalog: Catalog, site: StoredSite, dedup: Deduplication) -> None:
    wanted = find_variants(dedup)
    with catalog.read() as connection:
        outdated = variants.outdated(connection, site.id, wanted)
    for batch in batches(outdated):
        with catalog.write() as connection:
            sites.lock_row(connection, site.id)
            urls = pages.existing(connection, site.id, batch)
            variants.save(connection, site.id, {url: wanted.get(url) for url in urls})
            pending.add_pages(connection, site.id, [*map(page_id, urls)])


def _is_outdated(dedup: Deduplication, url: str) -> bool:
    """Whether a page's stored verdict differs from the one that deduplication now gives."""
    page = dedup.pages[url]
    if not page.eligible:
        return False
    verdict = dedup.verdict(url)
    now = verdict.reason, verdict.target, dedup.faults.get(url, "")
    return (page.reason, page.target, page.canonical_fault) != now


def _save_verdicts(
    catalog: Catalog, site: StoredSite, dedup: Deduplication, urls: list[str]
) -> None:
    with catalog.write() as connection:
        sites.lock_row(connection, site.id)
        changes, changed_ids, verdicts = [], [], []
        for url, page in pages.find(connection, site.id, urls).items():
            # Another run has just removed it from the index, or an import has replaced it.
            if not page.eligible or page.imported != dedup.pages[url].imported:
                continue
            verdict = dedup.verdict(url)
            changes.append(
                {
                    "page": page.id,
                    "reason": verdict.reason,
                    "evidence": verdict.evidence,
                    "target": verdict.target,
                    "canonical_fault": dedup.faults.get(url, ""),
                }
            )
            updated = replace(page, reason=verdict.reason, evidence=verdict.evidence)
            verdicts.append((page, updated, verdict.reason))
            if (page.reason is Reason.INDEXED) != (verdict.reason is Reason.INDEXED):
                changed_ids.append(page_id(url))
        pages.update_many(connection, site.id, changes)
        pending.add_pages(connection, site.id, changed_ids)
        events.add_verdict_changes(connection, site, 0, verdicts)
