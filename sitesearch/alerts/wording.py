"""What a message says. Its readers need not be allowed to see the site's private pages."""

import re
import shlex
from collections.abc import Iterable, Sequence

from msgspec import Struct

from sitesearch.catalog.monitoring.alerts import NO_SITE, Alert, AlertKind
from sitesearch.catalog.urls.documents import timestamp
from sitesearch.model.errors import ErrorCode
from sitesearch.model.run import Problem
from sitesearch.model.terminal import printable

MAX_CAUSE = 1200  # characters; chat services refuse a text of a few thousand
_LONG_AGO = 3600.0  # seconds

SITE_REMOVED = "The site was removed, so this no longer matters."
CRAWL_SUCCEEDED = "A crawl of the whole site has succeeded."
POLL_SUCCEEDED = "A poll has succeeded."
POLLS_GIVEN_UP = "These polls are no longer made, and a crawl of the whole site has succeeded."
FLAPPING = (
    "This is not the first such failure within a day. So the alert stays open, with no further "
    "message, until the site has stopped failing again and again."
)
PAGES_BACK = "The pages that were withdrawn are back."
JOBS_RUN = "Jobs run again."
HOLD_ENDED = {  # by the owner's decision
    "confirmed": "The hold was confirmed, and its changes were carried out.",
    "dismissed": "The hold was dismissed. The next crawl looks at those pages again.",
    "": "The guard no longer holds any change, and nothing waits for your decision.",
}
# The title when an alert begins, and when it ends. Of several in one message, the first gives it.
_TITLES = {
    AlertKind.LOGIN: ("The login to {} has stopped working", "The login to {} works again"),
    AlertKind.CRAWL: ("The crawl of {} failed", "The crawl of {} works again"),
    AlertKind.HOLD: ("Changes to {} are held", "The hold on {} has ended"),
    AlertKind.WITHDRAWAL: ("Many pages of {} were withdrawn", "The pages of {} are back"),
    AlertKind.POLL: ("The polls of {} keep failing", "The polls of {} work again"),
    AlertKind.NO_NODE: ("No crawl can start", "Crawls start again"),
}
_LOGIN_IN_URL = re.compile(r"(?<=://)[^\s/]*@")
_QUERY = re.compile(r"(https?://[^\s?;#]+)[?;#]\S*?(?=[.,]?(?:\s|$))")
_QUOTATION = re.compile(r'(?<=[,:] )".*"', re.DOTALL)  # of a page's title or error message
_REFUSED_PAGE = re.compile(r"^(The search engine refused \S+): .*\n", re.DOTALL)
# What chat services read as a tag, a mention or a link's label, even in plain text.
_MARKUP = {"<": "\u2039", ">": "\u203a", "@": "\uff20", "](": "] ("}


class Message(Struct, frozen=True):
    """What a receiver is sent, as plain text."""

    title: str
    body: str
    is_trouble: bool


def cause_of(problems: Iterable[Problem], *, is_private: bool) -> str:
    """Return the problems' causes and remedies, without what may be private or secret.

    With `is_private`, the site has pages that are not public, so none of its text is quoted.
    """
    return "\n".join(shareable(_summary(each), is_private=is_private) for each in problems)


def shareable(text: str, *, is_private: bool) -> str:
    """Cut the logins and queries from the addresses in a text, since they may hold tokens."""
    text = _QUERY.sub(r"\1", _LOGIN_IN_URL.sub("", text))
    text = _QUOTATION.sub('"…"', text) if is_private else text
    # The cause comes first and the remedy last, so the middle is what a long text loses.
    half = MAX_CAUSE // 2
    return f"{text[:half]} … {text[-half:]}" if len(text) > MAX_CAUSE else text


def title_of(alert: Alert) -> str:
    return _TITLES[alert.kind][0].format(alert.root)


def opening_message(alerts: Sequence[Alert]) -> Message:
    """Compose the message for those of a site's alerts that began together."""
    first, *_ = alerts = _in_order(alerts)
    footer = f"This was noticed at {timestamp(first.opened_at)}."
    if first.opened_at - first.occurred_at > _LONG_AGO:  # as when alerts have just been turned on
        footer = f"This happened at {timestamp(first.occurred_at)}. {footer.replace('This', 'It')}"
    if first.site_id != NO_SITE:
        footer += f" For details, run: sitesearch report {shlex.quote(first.root)}"
    paragraphs = [*(alert.text for alert in alerts), footer]
    return _message(first.root, title_of(first), paragraphs, is_trouble=True)


def closing_message(alerts: Sequence[Alert]) -> Message:
    """Compose the message for those of a site's alerts that ended together."""
    first, *_ = alerts = _in_order(alerts)
    title = "{} was removed" if first.end_text == SITE_REMOVED else _TITLES[first.kind][1]
    if first.end_text == POLLS_GIVEN_UP:
        title = "The polls of {} have stopped"
    ends = [f"This ends the alert of {timestamp(a.opened_at)}: {title_of(a)}" for a in alerts]
    paragraphs = [*dict.fromkeys(alert.end_text for alert in alerts), "\n".join(ends)]
    return _message(first.root, title.format(first.root), paragraphs, is_trouble=False)


def _summary(problem: Problem) -> str:
    """An exception's text, or a search server's, may quote any page or any secret."""
    text = problem.message
    if problem.code is ErrorCode.COMPONENT_FAILED:
        raised = re.match(r"\S+ raised \w+", text)
        what = raised[0] if raised else "A component failed"
        return f"{what}. The crawl's log has the details. Mend it, and crawl again."
    if problem.code in (ErrorCode.JOB_FAILED, ErrorCode.NO_NODE) and "Traceback" in text:
        return "A job ended with an exception. The console shows it. Mend it, and crawl again."
    return _REFUSED_PAGE.sub(r"\1. The crawl's log has its answer.\n", text)


def _in_order(alerts: Iterable[Alert]) -> list[Alert]:
    return sorted(alerts, key=lambda alert: list(_TITLES).index(alert.kind))


def _message(root: str, title: str, paragraphs: Iterable[str], *, is_trouble: bool) -> Message:
    def inert(text: str) -> str:
        # The site's address is the owner's own, and must stay as it is for the commands to work.
        return root.join(map(_without_markup, text.split(root) if root else [text]))

    return Message(inert(f"sitesearch: {title}"), inert("\n\n".join(paragraphs)), is_trouble)


def _without_markup(text: str) -> str:
    for markup, lookalike in _MARKUP.items():
        text = text.replace(markup, lookalike)
    return printable(text)
