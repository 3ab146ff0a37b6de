"""How a run ended, in words for whoever started it."""

import shlex
from collections.abc import Iterator, Sequence

from msgspec import Struct

from sitesearch.catalog.sites.seeds import SeedFile
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls.documents import timestamp
from sitesearch.model.fetch import PageRecord
from sitesearch.model.run import Run, RunStatus
from sitesearch.model.site import DEFAULT_COLLECTION
from sitesearch.model.terminal import printable
from sitesearch.model.verdict import Reason

MAX_LISTED = 5
_OPENINGS = {
    RunStatus.SUCCEEDED: "Crawled {root} in {seconds:.1f} s.",
    RunStatus.FAILED: "The crawl of {root} failed.",
    RunStatus.PAUSED: "The crawl of {root} is paused.",
    RunStatus.STOPPED: "The crawl of {root} was stopped.",
}


class Outcome(Struct, frozen=True):
    site: StoredSite
    run: Run
    index_location: str
    failures: dict[str, str]  # the first few pages, and what went wrong with each
    sources: Sequence[SeedFile]
    named: Sequence[PageRecord]  # the pages that were asked for by name, as they now stand


def summarise(outcome: Outcome) -> str:
    lines = _about_pages(outcome) if outcome.named else _about_site(outcome)
    return printable("\n".join(lines))


def asked_to_wait(until: float) -> str:
    return (
        f"The site asked us, with Retry-After, to stay away until {timestamp(until)}. "
        "Nothing was removed. Crawl again after that."
    )


def _about_pages(outcome: Outcome) -> Iterator[str]:
    for page in sorted(outcome.named, key=lambda page: page.url):
        if page.failure and page.eligible:
            yield f"{page.url} stays as it was. {page.failure}"
        elif page.reason is Reason.INDEXED:
            yield f"{page.url} is {'in the catalog' if outcome.run.counts.pending else 'indexed'}."
        else:
            yield f"{page.url} is not indexed: {page.reason}. {page.evidence}"
    if outcome.run.message:
        yield outcome.run.message


def _about_site(outcome: Outcome) -> Iterator[str]:
    run, root = outcome.run, outcome.site.scope.root
    seconds = (run.finished_at or 0) - run.started_at
    yield _OPENINGS[run.status].format(root=root, seconds=seconds)
    if run.counts.reasons:
        yield from _counts(outcome)
    if run.message:
        yield run.message
    if run.resumable and run.status is not RunStatus.FAILED:
        yield "The next crawl goes on from here."
    if run.status is RunStatus.SUCCEEDED:
        collection = outcome.site.settings.collection
        option = "" if collection == DEFAULT_COLLECTION else f" --collection {collection}"
        yield f'\nSearch it:              sitesearch search{option} "some words"'
        yield "Put a search box on it: sitesearch serve"
        yield f"See what was left out:  sitesearch report {shlex.quote(root)}"


def _counts(outcome: Outcome) -> Iterator[str]:
    counts = outcome.run.counts
    skipped = dict(counts.reasons)
    indexed = skipped.pop(Reason.INDEXED, 0)
    skipped.pop(Reason.FETCH_FAILED, None)
    if counts.over_limit:
        skipped[Reason.LIMIT] = counts.over_limit
    news = {"changed": counts.changed, "removed": counts.removed, "unchanged": counts.unchanged}
    details = [f"{count:,} {name}" for name, count in news.items() if count]
    yield f"  Indexed  {indexed:,}" + (f" ({', '.join(details)})" if details else "")
    if skipped:
        by_reason = ", ".join(f"{count:,} {reason}" for reason, count in skipped.items())
        yield f"  Skipped  {sum(skipped.values()):,} ({by_reason})"
    yield f"  Failed   {counts.failed:,}"
    for url, failure in outcome.failures.items():
        yield f"           {url}: {failure}"
    for source in [source for source in outcome.sources if source.problem][:MAX_LISTED]:
        yield f"  Warning  The {source.kind} {source.url}: {source.problem}"
    if counts.over_limit:
        limit = outcome.site.settings.max_pages
        yield f"  Warning  The crawl ended at max_pages, {limit:,}. Raise it with -a max_pages=N."
    if outcome.index_location:
        yield f"  Index    {outcome.index_location}"
