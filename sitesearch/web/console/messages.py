"""Reasons and advice, worded for someone who has a browser and no terminal."""

import re

from msgspec import Struct

from sitesearch.model.verdict import Reason


class Label(Struct, frozen=True):
    name: str
    tone: str  # good, plain, warn or bad
    meaning: str


REASONS = {
    Reason.INDEXED: Label("Indexed", "good", "Visitors can find these pages."),
    Reason.OFF_SITE: Label("Off the site", "plain", "They lie outside the site's host or folder."),
    Reason.PATH_RULE: Label("Path rule", "plain", "One of your path rules keeps them out."),
    Reason.ROBOTS_TXT: Label("robots.txt", "plain", "The site's robots.txt forbids fetching them."),
    Reason.NOINDEX: Label("Noindex", "plain", "A tag or header asks that they be left out."),
    Reason.CANONICAL: Label("Canonical", "plain", "Each names another page as its main version."),
    Reason.DUPLICATE: Label("Duplicate", "plain", "Another page has the same title and text."),
    Reason.REDIRECT: Label("Redirect", "plain", "They lead on to other addresses."),
    Reason.GONE: Label("Gone", "bad", "The server says that there are no such pages."),
    Reason.FORBIDDEN: Label("Forbidden", "warn", "The server does not let the crawler see them."),
    Reason.FETCH_FAILED: Label("Fetch failed", "bad", "The server failed, or did not answer."),
    Reason.UNSUPPORTED_TYPE: Label("Unsupported type", "plain", "They are not pages or documents."),
    Reason.UNREADABLE: Label("Unreadable", "bad", "These files are broken or encrypted."),
    Reason.TOO_LARGE: Label("Too large", "warn", "They are over a size limit in the settings."),
    Reason.EMPTY: Label("Empty", "warn", "They have no text to index."),
    Reason.NEEDS_JAVASCRIPT: Label("Needs JavaScript", "warn", "No browser has rendered them."),
    Reason.TRAP: Label("Trap", "warn", "They look like an endless series of addresses."),
    Reason.LIMIT: Label("Over the limit", "warn", "The crawl reached its page limit first."),
    Reason.NOT_LINKED: Label("Not linked", "warn", "No page, sitemap or feed leads to them."),
    Reason.DROPPED: Label("Dropped", "plain", "One of your pipelines or middlewares drops them."),
}

# Each command that a message can end in, and what does the same here.
_COMMANDS = {
    r"run: sitesearch update .*": "press “Index page”.",
    r"with: sitesearch update .*": "with “Index page”.",
    r"run: sitesearch confirm .*": "confirm it from the site's overview.",
    r"with: sitesearch diagnose .*": "under “Diagnose”.",
    r"what `sitesearch user-agent [^`]*` prints": "the signed User-Agent from “Keys”",
    r": sitesearch crawl .*": " under “Sites”.",
    r" List them with: sitesearch tuning show": "",
    r"-a auth=NAME": "the site's “Login” setting",
}


def without_commands(message: str) -> str:
    for command, replacement in _COMMANDS.items():
        message = re.sub(command, replacement, message)
    return message


def under_a_field(key: str, message: str) -> str:
    """The field already shows which setting it is, and what was typed."""
    message = re.sub(rf"""^{key} is (wrong|empty|'.*?'|".*?")\. """, "", message)
    message = re.sub(rf"^{key} (?=holds|must|names|has)", "It ", message)
    message = message.replace("Give seconds, or a time", "Give a time")
    bounds = {">=": "at least", "<=": "at most", ">": "more than"}
    return re.sub(r"Expected (?:int|float) (>=|<=|>)", lambda m: f"Give {bounds[m[1]]}", message)
