"""Who may read each of a site's pages, and why."""

from typing import Protocol

from msgspec import Struct

from sitesearch.model.access import MEMBERS, PUBLIC, Audience, audience_of, groups_in
from sitesearch.model.site import Site
from sitesearch.policy.rules import Rule

_PUBLISH_BY_SETTINGS = (
    f'To publish such pages, as a paywalled newspaper might, set access to "{PUBLIC}", or give '
    f'their path the group "{PUBLIC}" in groups. The search key then reads their full text.'
)


class AccessFields(Protocol):
    """The fields of a page record that decide who may read the page."""

    @property
    def url(self) -> str: ...
    @property
    def imported(self) -> bool: ...
    @property
    def groups(self) -> str: ...
    @property
    def private_reason(self) -> str: ...


class Access(Struct, frozen=True):
    """Who may read a page. A private one has its cause, and how its owner can publish it."""

    audience: Audience = ""
    cause: str = ""
    remedy: str = ""

    def describe(self) -> str:
        """Say whom a private page is for, and why."""
        names = groups_in(self.audience)
        whom = f"the group{'s' * (len(names) > 1)} {', '.join(names)}"
        return f"It is private, for {whom}. {self.cause}"


_OPEN = Access()


class AccessRules:
    """A site's `access` and `groups` settings, compiled."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._patterns = [
            (Rule("groups", pattern), audience_of(groups))
            for pattern, groups in site.groups.items()
        ]

    def of(self, page: AccessFields) -> Access:
        """The page's own groups come first, then those of its path, and then `access`."""
        if page.groups:
            source = "Its imported row" if page.imported else "One of your Scrapy components"
            remedy = f'To publish such a page, give it the group "{PUBLIC}" there.'
            return _access(audience_of(groups_in(page.groups)), f"{source} says so.", remedy)
        if self._patterns and (found := self._best_pattern(page.url)):
            remedy = f'To publish such pages, give their path the group "{PUBLIC}" in groups.'
            return _access(found[1], f"It matches {found[0]}.", remedy)
        if self._site.access == "members":
            return Access(MEMBERS, f'The site\'s access is "{MEMBERS}".', _PUBLISH_BY_SETTINGS)
        if self._site.access == "public":
            return _OPEN
        if page.imported and self._site.has_credentials:
            cause = "It was imported into a site that has credentials, and its row has no groups."
            return Access(MEMBERS, cause, _PUBLISH_BY_SETTINGS)
        if page.private_reason and not page.imported:
            return Access(MEMBERS, page.private_reason, _PUBLISH_BY_SETTINGS)
        return _OPEN

    def _best_pattern(self, url: str) -> tuple[Rule, Audience] | None:
        """A pattern gives way to one that extends it. Of the others, a private one comes first."""
        matching = [each for each in self._patterns if each[0].matches(url)]
        texts = [rule.text for rule, _ in matching]
        narrowest = (
            each
            for each in matching
            if not any(text != each[0].text and text.startswith(each[0].text) for text in texts)
        )
        return max(narrowest, key=lambda each: (bool(each[1]), len(each[0].text)), default=None)


def _access(audience: Audience, cause: str, remedy: str) -> Access:
    return Access(audience, cause, remedy) if audience else _OPEN
