"""Who may read each of a site's pages, and why."""

from collections.abc import Sequence
from typing import Protocol

from msgspec import Struct
from msgspec.structs import replace

from sitesearch.model.access import MEMBERS, PUBLIC, Audience, audience_of, groups_in
from sitesearch.model.site import Site
from sitesearch.policy.rules import Rule
from sitesearch.policy.scope import Scope

_PUBLISH_BY_SETTINGS = (
    f'To publish such pages, as a paywalled newspaper might, set access to "{PUBLIC}", or give '
    f'their path the group "{PUBLIC}" in groups. The search key then reads their full text.'
)


class AccessFields(Protocol):
    """The fields of a page record that decide who may read the page."""

    @property
    def url(self) -> str: ...
    @property
    def canonical(self) -> str: ...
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
    """A site's `access` and `groups` settings, compiled.

    `overlapping` are the collection's sites that lie within this one or around it. What one of them
    makes private is private here too, unless a site further in has a rule of its own for it.
    """

    def __init__(self, site: Site, overlapping: Sequence[Site] = ()) -> None:
        self.site = site
        ruling = (each for each in (site, *overlapping) if each.groups or each.access != "auto")
        self._rules = sorted(map(_SiteRules, ruling), key=lambda each: -len(each.scope.folder))

    @property
    def hides_by_settings(self) -> bool:
        """Whether a page can be private although its record does not say so."""
        return bool(self._rules) or self.site.has_credentials

    def of(self, page: AccessFields) -> Access:
        """The page's own groups come first, then the settings, and then what the crawl found."""
        if page.groups:
            source = "Its imported row" if page.imported else "One of your Scrapy components"
            remedy = f'To publish such a page, give it the group "{PUBLIC}" there.'
            return _access(audience_of(groups_in(page.groups)), f"{source} says so.", remedy)
        for rules in self._rules:
            if rules.site is self.site:
                if access := rules.of(page):
                    return access
            elif rules.scope.contains(page.url) and (access := rules.of(page)) and access.audience:
                cause = f"The site {rules.scope.root} has this page too. {access.cause}"
                return replace(access, cause=cause)
        if page.imported and self.site.has_credentials:
            cause = "It was imported into a site that has credentials, and its row has no groups."
            return Access(MEMBERS, cause, _PUBLISH_BY_SETTINGS)
        if page.private_reason:
            return Access(MEMBERS, page.private_reason, _PUBLISH_BY_SETTINGS)
        return _OPEN


class _SiteRules:
    """What the settings of one site say of a page."""

    def __init__(self, site: Site) -> None:
        self.site, self.scope = site, Scope(site.url)
        self._patterns = [_Pattern(text, audience_of(names)) for text, names in site.groups.items()]

    def of(self, page: AccessFields) -> Access | None:
        remedy = f'To publish such pages, give their path the group "{PUBLIC}" in groups.'
        if found := self._best_pattern(page.url):
            return _access(found.audience, f"It matches {found.rule}.", remedy)
        # A page often has a second address, such as /node/12, which its owner does not think of.
        if page.canonical and self.scope.contains(page.canonical):
            found = self._best_pattern(page.canonical)
            if found and found.audience:
                return Access(found.audience, f"Its canonical link matches {found.rule}.", remedy)
        if self.site.access == "members":
            return Access(MEMBERS, f'The site\'s access is "{MEMBERS}".', _PUBLISH_BY_SETTINGS)
        return _OPEN if self.site.access == "public" else None

    def _best_pattern(self, url: str) -> "_Pattern | None":
        """A pattern gives way to one that extends it. Of the others, a private one comes first."""
        matching = {each.rule.text: each for each in self._patterns if each.matches(url)}
        narrowest = (
            each
            for text, each in matching.items()
            if not any(other != text and other.startswith(text) for other in matching)
        )
        return max(narrowest, key=lambda p: (bool(p.audience), len(p.rule.text)), default=None)


class _Pattern:
    """One pattern of `groups`, with the audience of its pages."""

    def __init__(self, text: str, audience: Audience) -> None:
        self.rule, self.audience = Rule("groups", text), audience
        self._in_lower_case = self.rule if text.startswith("re:") else Rule("groups", text.lower())

    def matches(self, url: str) -> bool:
        """Many servers give /hr/ as /hr and /HR/ too, so a private pattern covers those."""
        if self.rule.matches(url):
            return True
        path, mark, query = url.lower().partition("?")
        spellings = url.lower(), f"{path}/{mark}{query}"
        return bool(self.audience) and any(map(self._in_lower_case.matches, spellings))


def _access(audience: Audience, cause: str, remedy: str) -> Access:
    return Access(audience, cause, remedy) if audience else _OPEN
