"""The owner's path rules: allow, deny and noindex."""

import re
from collections.abc import Iterable
from urllib.parse import unquote

from sitesearch.model import address
from sitesearch.model.errors import ConfigError
from sitesearch.model.site import Site
from sitesearch.model.verdict import Action, Reason, Verdict
from sitesearch.policy.patterns import Wildcard, normalise_path


class Rule:
    """One pattern from a site's settings. `key` names the setting that holds it."""

    def __init__(self, key: str, text: str) -> None:
        self.key, self.text = key, text
        self._pattern = self._compile(text.strip())

    def __str__(self) -> str:
        return f'the {self.key} rule "{self.text}"'

    def matches(self, url: str) -> bool:
        """A route matches as it is written, and also as if it were a path."""
        return self._matches(url) or ("#" in url and self._matches(address.route_as_path(url)))

    def _matches(self, url: str) -> bool:
        path = address.split(url)[1]
        if isinstance(self._pattern, Wildcard):
            return self._pattern.matches(normalise_path(path))
        return bool(self._pattern.search(path) or self._pattern.search(unquote(path)))

    def _compile(self, text: str) -> Wildcard | re.Pattern[str]:
        if text.startswith("re:") and text != "re:":
            try:
                return re.compile(text.removeprefix("re:"))
            except (re.error, OverflowError) as error:
                raise ConfigError(
                    f'{self.key} holds "{text}", which is not a regular expression: {error}. '
                    "Mend it, or put a backslash before a character that is meant as itself."
                ) from None
        if text.startswith(("http://", "https://")):
            text = address.split(text)[1]
        if not text.startswith(("/", "*")):
            raise ConfigError(
                f'{self.key} holds "{text}", which would match no path. Start a pattern with / '
                'or *, as in "/admin/" or "*.pdf$", or with re: for a regular expression.'
            )
        return Wildcard(text)


class PathRules:
    """A site's compiled path rules, including those that say which pages are rendered."""

    def __init__(self, site: Site) -> None:
        self.allow = _compile(site, "allow")
        self.deny = _compile(site, "deny")
        self.noindex = _compile(site, "noindex")
        self._render = site.render
        self._render_always = _compile(site, "render_always")
        self._render_never = _compile(site, "render_never")

    def before_fetch(self, url: str, *, is_start: bool = False) -> Verdict | None:
        """Return the verdict that forbids fetching the URL, or None if it may be fetched.

        The start page is fetched even if no allow rule matches it.
        """
        rule = _first_match(self.deny, url)
        if rule is None and "#" in url:
            rule = _first_match(self.deny, address.without_route(url))
        if rule:
            return _rejection(f"It matches {rule}.")
        if self.allow and not is_start and not _first_match(self.allow, url):
            patterns = ", ".join(f'"{rule.text}"' for rule in self.allow)
            return _rejection(f"It matches none of the allow rules: {patterns}.")
        return None

    def before_index(self, url: str) -> Verdict | None:
        """Return the verdict that forbids indexing the URL, or None if it may be indexed.

        A page that a noindex rule matches is still fetched for its links.
        """
        if rule := _first_match(self.noindex, url):
            return self.before_fetch(url) or _rejection(f"It matches {rule}.")
        return self.before_fetch(url)

    def render_mode(self, url: str) -> str:
        """Return whether the page is rendered in a browser: "auto", "always" or "never"."""
        if _first_match(self._render_never, url):
            return "never"
        return "always" if _first_match(self._render_always, url) else self._render


def have_same_rules(one: Site, other: Site) -> bool:
    """Whether two sets of settings keep the same pages out of the index."""
    return (one.allow, one.deny, one.noindex) == (other.allow, other.deny, other.noindex)


def _compile(site: Site, key: str) -> list[Rule]:
    return [Rule(key, text) for text in getattr(site, key)]


def _first_match(rules: Iterable[Rule], url: str) -> Rule | None:
    for rule in rules:
        if rule.matches(url):
            return rule
    return None


def _rejection(evidence: str) -> Verdict:
    return Verdict(Action.REMOVE, Reason.PATH_RULE, evidence)
