"""The routes that try path rules and robots.txt files on a site's pages, and store nothing."""

from typing import Annotated

import msgspec
from msgspec import UNSET, Meta, Struct, UnsetType

from sitesearch.admin import robots
from sitesearch.admin.robots import MAX_TESTED_URLS, UrlTest
from sitesearch.admin.sites import preview_path_rules
from sitesearch.explain.preview import Change, Preview
from sitesearch.web.keyed.admin.paging import Listing, Paging
from sitesearch.web.keyed.call import Call
from sitesearch.web.keyed.inputs import Input
from sitesearch.web.keyed.router import admin_router

router = admin_router("Rules")


class Rules(Input):
    """Path rules. A list that is left out stays as the site has it."""

    allow: list[str] | UnsetType = UNSET
    deny: list[str] | UnsetType = UNSET
    noindex: list[str] | UnsetType = UNSET


class RobotsFile(Input):
    """A robots.txt. With no `text`, it is the one that the last crawl read."""

    text: str | None = None


class RobotsTrial(RobotsFile):
    urls: Annotated[tuple[str, ...], Meta(max_length=MAX_TESTED_URLS)] = ()


class RobotsText(Struct, frozen=True):
    text: str


class Effects(Struct, frozen=True):
    """The pages that would be added and removed, and those that another site would keep."""

    added: Listing[Change]
    removed: Listing[Change]
    kept: Listing[Change]
    warnings: list[str]


class RobotsEffects(Struct, frozen=True):
    effects: Effects
    urls: list[UrlTest]


@router.route("POST", "/sites/{site_id}/rules/preview")
def preview_rules(call: Call, query: Paging, body: Rules) -> Effects:
    """Say what other path rules would do to the pages that searches find."""
    return _effects(preview_path_rules(call.catalog, call.site, msgspec.to_builtins(body)), query)


@router.route("GET", "/sites/{site_id}/robots")
def get_robots(call: Call) -> RobotsText:
    """Show the site's robots.txt as the last crawl read it."""
    return RobotsText(robots.stored_robots(call.catalog, call.site))


@router.route("POST", "/sites/{site_id}/robots/preview")
def preview_robots(call: Call, query: Paging, body: RobotsTrial) -> RobotsEffects:
    """Say what a robots.txt would do to the site's pages, and to some further addresses."""
    test = robots.try_robots(call.catalog, call.site, _text(call, body), body.urls)
    return RobotsEffects(_effects(test.preview, query), test.urls)


@router.route("POST", "/sites/{site_id}/robots/draft")
def draft_robots(call: Call, body: RobotsFile) -> RobotsText:
    """Add a group for this crawler to a robots.txt, which says what the path rules say."""
    return RobotsText(robots.draft_robots(call.site, _text(call, body)))


def _text(call: Call, file: RobotsFile) -> str:
    return robots.stored_robots(call.catalog, call.site) if file.text is None else file.text


def _effects(preview: Preview, paging: Paging) -> Effects:
    added, removed, kept = map(paging.cut, (preview.added, preview.removed, preview.kept))
    return Effects(added, removed, kept, preview.warnings)
