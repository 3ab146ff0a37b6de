"""Refusing a pin or a boost that would change nothing, and saying what an accepted one does.

Tuning may come before a site's first crawl. It is then accepted, with a note that says so.
"""

import shlex
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.explain.tuning_targets import PinTarget, TuningTargets
from sitesearch.model.address import normalise_page
from sitesearch.model.errors import ConfigError
from sitesearch.model.wording import pluralize


def check_pin(targets: TuningTargets, typed: str, *, allow_new_site: bool) -> PinTarget:
    """Return the page to pin for an address or a path, or raise a ConfigError."""
    found = {url: targets.page(url) for url in _full_urls(targets, typed)}
    indexed = {each.url: each for each in found.values() if each.url}
    if len(indexed) > 1 or (len(found) > 1 and not indexed):
        count = "Several" if indexed else "None"
        verb = "have a page" if indexed else "has an indexed page"
        raise ConfigError(
            f"{count} of the collection's sites {verb} at {typed}. Write the address in full."
        )
    if target := next(iter(indexed.values()), None):
        private = f" {target.url} is private, so only its readers see it." * target.is_private
        return replace(target, note=(target.note + private).strip())
    ((url, target),) = found.items()
    if not target.is_unknown:
        raise ConfigError(f"{target.note} Only a page that this collection indexes can be pinned.")
    sites = [site for site in targets.sites if site.scope.contains(url)]
    if cause := _why_ahead_of_crawl(targets, sites, url, allow_new_site):
        return PinTarget(url, f"{cause}, so the pin changes nothing until {url} is indexed.")
    raise ConfigError(
        f"{target.note} Check the address, or see why with: sitesearch diagnose {shlex.quote(url)}"
    )


def check_boost(
    targets: TuningTargets, prefix: str, all_prefixes: Iterable[str], *, allow_new_site: bool
) -> str:
    """Say which pages get the boost of a path or a URL, or raise a ConfigError."""
    if covered := targets.count_covered(prefix):
        boosted = targets.count_boosted(all_prefixes)[prefix]
        others = f" A more specific boost decides for {covered - boosted:,} more."
        return f"It applies to {pluralize(boosted, 'page')}." + others * (boosted < covered)
    sites, url = targets.sites_for(prefix), normalise_page(prefix)
    if url and not sites and (other := targets.other_collection(url)):
        raise ConfigError(f"{url} belongs to the collection {other}, and not to this one.")
    if (url or sites or not targets.sites) and (
        cause := _why_ahead_of_crawl(targets, sites, prefix, allow_new_site)
    ):
        return f"{cause}, so it applies to no page so far."
    raise ConfigError(
        f"No indexed page's {'address' if url else 'path'} starts with {prefix}, so the boost "
        "would change nothing. Check its spelling and its capitals."
    )


def _full_urls(targets: TuningTargets, typed: str) -> list[str]:
    """List the URLs that the text may mean. A path may be on any of the collection's hosts."""
    texts = [targets.with_scheme(typed)]
    if typed.startswith("/"):
        texts = list({s.scope.authority: s.scope.origin + typed for s in targets.sites}.values())
    if urls := [url for text in texts if (url := normalise_page(text))]:
        return urls
    raise ConfigError(f"{typed!r} is not a page's address. Write it in full, with https://.")


def _why_ahead_of_crawl(
    targets: TuningTargets, sites: Sequence[StoredSite], address: str, allow_new_site: bool
) -> str:
    """Say why the address may yet get pages, or return "" if its `sites` have been crawled.

    An address that is on none of the collection's sites is refused, unless one is still to come.
    """
    if sites:
        waiting = next(filter(targets.awaits_crawl, sites), None)
        return f"No crawl of {waiting.scope.root} has finished yet" if waiting else ""
    if not targets.sites:
        return "The collection has no site yet"
    if allow_new_site:
        return "Its site has not been added yet"
    raise ConfigError(f"{address} is on none of this collection's sites. Add its site first.")
