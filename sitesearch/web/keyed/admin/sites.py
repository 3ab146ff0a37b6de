"""The routes that list, add, change and remove sites."""

from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import asdict

from sitesearch.admin import addresses, moves
from sitesearch.admin import sites as use_cases
from sitesearch.admin.access import AccessSummary, access_summary
from sitesearch.admin.site_states import PageCounts, SiteState, count_pages, site_states
from sitesearch.admin.sites import SiteChange
from sitesearch.catalog.monitoring import totals
from sitesearch.catalog.sites import collections, sites
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.config.site import read_settings
from sitesearch.explain.setting_warnings import SettingWarning, setting_warnings
from sitesearch.jobs.scheduling.control import CrawlState
from sitesearch.model.errors import ConfigError
from sitesearch.model.run import Problem
from sitesearch.model.site import DEFAULT_COLLECTION, Site
from sitesearch.web.api.openapi import Schema, schema_of
from sitesearch.web.keyed.admin.paging import Filtered, Listing
from sitesearch.web.keyed.call import Call
from sitesearch.web.keyed.inputs import Input
from sitesearch.web.keyed.router import admin_router

router = admin_router("Sites")


class SiteRecord(Struct, frozen=True):
    """A site. Its settings leave out defaults, and name credentials only by their variables."""

    id: int
    root: str
    collection: str
    settings: Site
    from_file: bool
    scheduled: bool


class SiteSummary(SiteRecord, frozen=True):
    indexed: int
    held: int
    crawl: CrawlState


class SiteDetails(SiteRecord, frozen=True):
    pages: PageCounts
    held: int
    crawl: CrawlState
    warnings: list[SettingWarning]


class SavedSite(SiteRecord, frozen=True):
    """A site after a change. `flush_problem` says why the index does not show that yet."""

    warnings: list[SettingWarning]
    flush_problem: Problem | None


class ChangedSite(SavedSite, frozen=True):
    """After a move, the search box on the site still has the key of the collection `moved_from`."""

    moved_from: str | None


class SiteFilter(Filtered):
    collection: Annotated[str, Meta(description="Only this collection's sites.")] = ""
    troubled: Annotated[bool, Meta(description="Only sites with a failure or a hold.")] = False


class FirstCrawl(Input):
    crawl: Annotated[bool, Meta(description="With false, nothing is fetched yet.")] = True


class Recrawl(Input):
    crawl: Annotated[bool, Meta(description="Begin a crawl with the new settings.")] = False


class NewAddress(Input):
    url: str
    discard_pages: Annotated[
        bool, Meta(description="Agree that the pages at the old address leave the index.")
    ] = False


def _settings_body(title: str, *required: str) -> Schema:
    properties = {
        key: {"anyOf": [schema, {"type": ["string", "null"]}]}
        for key, schema in schema_of(Site)["properties"].items()
    }
    schema = {
        "title": title,
        "type": "object",
        "description": 'A setting may also be text, such as "12h", or null for the default.',
        "properties": properties | {key: {"type": "string"} for key in required},
        "required": list(required),
    }
    return {"required": True, "content": {"application/json": {"schema": schema}}}


@router.route("GET", "/sites")
def list_sites(call: Call, query: SiteFilter) -> Listing[SiteSummary]:
    """List the sites by address."""
    catalog = call.catalog
    if query.collection:
        found = sites.in_collection(catalog, collections.require(catalog, query.collection).name)
    else:
        found = sites.list_all(catalog)
    states = site_states(catalog, (s for s in found if query.q.lower() in s.settings.url.lower()))
    page = query.cut([state for state in states if state.is_troubled or not query.troubled])
    with catalog.read() as connection:
        indexed = totals.indexed_by_site(connection, [state.site.id for state in page.items])
    items = [SiteSummary(**_state(state), indexed=indexed[state.site.id]) for state in page.items]
    return query.listing(items, page.total)


@router.route("POST", "/sites", status=201, requestBody=_settings_body("NewSite", "url"))
def add_site(call: Call, query: FirstCrawl, body: dict[str, Any]) -> SavedSite:
    """Add a site with its settings, and start its crawl."""
    settings = _with_defaults(body)
    read = read_settings(settings)
    if not read.get("url"):
        raise ConfigError('url is missing. Give it as in {"url": "https://example.com/"}.')
    collection = read.get("collection", DEFAULT_COLLECTION)
    site = use_cases.add_site(call.catalog, read["url"], collection, settings, crawl=query.crawl)
    return _saved(SiteChange(site, warnings=setting_warnings(call.catalog, site)))


@router.route("GET", "/sites/{site_id}")
def get_site(call: Call) -> SiteDetails:
    """Show a site with its settings, its crawl and the numbers of its pages."""
    return SiteDetails(
        **_state(call.site_state),
        pages=count_pages(call.catalog, call.site),
        warnings=setting_warnings(call.catalog, call.site),
    )


@router.route("GET", "/sites/{site_id}/access")
def get_access(call: Call) -> AccessSummary:
    """Count the pages of each group, and say whether the site's credentials are set."""
    return access_summary(call.catalog, call.site)


@router.route("PATCH", "/sites/{site_id}", requestBody=_settings_body("SiteChanges"))
def change_site(call: Call, query: Recrawl, body: dict[str, Any]) -> ChangedSite:
    """Replace the given settings, and keep the others. A new `collection` moves the site."""
    changes, former = _with_defaults(body), call.site.settings.collection
    saved = _saved(use_cases.change_site(call.catalog, call.site, changes, crawl=query.crawl))
    return ChangedSite(**asdict(saved), moved_from=None if saved.collection == former else former)


@router.route("PUT", "/sites/{site_id}/address")
def change_address(call: Call, body: NewAddress) -> SavedSite:
    """Give a site another address. On another host or in another folder, it gets a new id."""
    return _saved(
        addresses.change_address(
            call.catalog, call.site, body.url, discard_pages=body.discard_pages
        )
    )


@router.route("DELETE", "/sites/{site_id}/move")
def end_move_reminder(call: Call) -> SiteRecord:
    """Say that a moved site's pages now hold its new collection's search key."""
    moves.mark_code_pasted(call.catalog, call.site)
    return SiteRecord(**_record(call.site))


@router.route("DELETE", "/sites/{site_id}")
def remove_site(call: Call) -> SavedSite:
    """Forget a site, and take its pages out of the index. The answer is the site as it was."""
    return _saved(use_cases.remove_site(call.catalog, call.site))


def _with_defaults(settings: dict[str, Any]) -> dict[str, Any]:
    """The use cases take empty text for a setting's default, where JSON has null."""
    return {key: "" if value is None else value for key, value in settings.items()}


def _record(site: StoredSite) -> dict[str, Any]:
    record = SiteRecord(
        site.id,
        site.scope.root,
        site.settings.collection,
        site.settings,
        site.from_file,
        site.scheduled,
    )
    return asdict(record)


def _state(state: SiteState) -> dict[str, Any]:
    return {**_record(state.site), "held": state.held, "crawl": state.crawl}


def _saved(change: SiteChange) -> SavedSite:
    return SavedSite(
        **_record(change.site), warnings=change.warnings, flush_problem=change.flush_problem
    )
