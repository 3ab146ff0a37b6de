"""Reasons, problems and errors, worded for an owner who has a browser and no terminal."""

import re
from collections.abc import Iterable

from msgspec import Struct

from sitesearch.model.errors import ErrorCode
from sitesearch.model.run import Problem
from sitesearch.model.verdict import Reason
from sitesearch.web.console.rewording import without_commands


class ReasonLabel(Struct, frozen=True):
    """How the console names, colours and explains one reason."""

    name: str
    tone: str  # the CSS class that colours it: good, plain, warn or bad
    meaning: str


REASONS = {
    Reason.INDEXED: ReasonLabel("Indexed", "good", "Visitors can find these pages."),
    Reason.OFF_SITE: ReasonLabel(
        "Off the site", "plain", "They lie outside the site's host or folder."
    ),
    Reason.PATH_RULE: ReasonLabel("Path rule", "plain", "One of your path rules keeps them out."),
    Reason.ACTION_LINK: ReasonLabel(
        "Action link", "plain", "Opening them while logged in could log out or change something."
    ),
    Reason.ROBOTS_TXT: ReasonLabel(
        "robots.txt", "plain", "The site's robots.txt forbids fetching them."
    ),
    Reason.NOINDEX: ReasonLabel("Noindex", "plain", "A tag or header asks that they be left out."),
    Reason.CANONICAL: ReasonLabel(
        "Canonical", "plain", "Each names another page as its main version."
    ),
    Reason.DUPLICATE: ReasonLabel(
        "Duplicate", "plain", "Another page has the same title and text."
    ),
    Reason.REDIRECT: ReasonLabel("Redirect", "plain", "They lead on to other addresses."),
    Reason.GONE: ReasonLabel("Gone", "bad", "The server says that there are no such pages."),
    Reason.FORBIDDEN: ReasonLabel(
        "Forbidden", "warn", "The server does not let the crawler see them."
    ),
    Reason.SOFT_404: ReasonLabel(
        "Soft 404", "bad", 'They are "not found" pages, though the server reports success.'
    ),
    Reason.LOGIN_FORM: ReasonLabel("Login form", "plain", "They only ask the visitor to log in."),
    Reason.FETCH_FAILED: ReasonLabel(
        "Fetch failed", "bad", "The server failed, or did not answer."
    ),
    Reason.UNSUPPORTED_TYPE: ReasonLabel(
        "Unsupported type", "plain", "They are not pages or documents."
    ),
    Reason.UNREADABLE: ReasonLabel("Unreadable", "bad", "These files are broken or encrypted."),
    Reason.TOO_LARGE: ReasonLabel(
        "Too large", "warn", "They are over a size limit in the settings."
    ),
    Reason.EMPTY: ReasonLabel("Empty", "warn", "They have no text to index."),
    Reason.NEEDS_JAVASCRIPT: ReasonLabel(
        "Needs JavaScript", "warn", "No browser has rendered them."
    ),
    Reason.TRAP: ReasonLabel("Trap", "warn", "They look like an endless series of addresses."),
    Reason.LIMIT: ReasonLabel(
        "Over the limit", "warn", "The crawl reached its limit on pages or depth first."
    ),
    Reason.NOT_LINKED: ReasonLabel("Not linked", "warn", "No page, sitemap or feed leads to them."),
    Reason.DROPPED: ReasonLabel(
        "Dropped", "plain", "One of your pipelines or middlewares drops them."
    ),
    Reason.COMPONENT_ERROR: ReasonLabel(
        "Component error", "bad", "A pipeline or middleware failed on them."
    ),
}

# The console's own remedy for each code that has a single one. It replaces the lines that follow a
# message's first line, which gives the cause.
_REMEDIES = {
    ErrorCode.CHANGES_HELD: "If the site is at fault, mend it and crawl again. If it was meant, "
    "confirm it from the site's overview.",
}


def problems_text(problems: Iterable[Problem]) -> str:
    """The problems of a run or a job, each with a remedy that works in the console."""
    return "\n".join(_problem_text(problem) for problem in problems)


def with_problem(notice: str, problem: Problem | None) -> str:
    """A notice of success, followed by the problem that kept the change from the index, if any."""
    return f"{notice} {_problem_text(problem)}" if problem else notice


def _problem_text(problem: Problem) -> str:
    if remedy := _REMEDIES.get(problem.code):
        cause = problem.message.partition("\n")[0]
        return f"{without_commands(cause)}\n{remedy}"
    return without_commands(problem.message)


def field_error_text(key: str, message: str) -> str:
    """Shorten a setting's error for display under its field, which shows the name and value."""
    message = re.sub(rf"""^{key} is (wrong|empty|'.*?'|".*?")\. """, "", message)
    message = re.sub(rf"^{key}\S* (?=holds|must|names|has)", "It ", message)
    message = message.replace("Give seconds, or a time", "Give a time")
    message = re.sub(r"^fields\.(\S+)", r"The field \1", message)
    message = re.sub(r"(?<=Expected float )(\S+ \d+)\.0", r"\1 seconds", message)
    bounds = {">=": "at least", "<=": "at most", ">": "more than"}
    return re.sub(r"Expected (?:int|float) (>=|<=|>)", lambda m: f"Give {bounds[m[1]]}", message)
