"""What an owner can do about each reason."""

import shlex

from sitesearch.extract.sniff import INDEXED_FORMATS
from sitesearch.model import address
from sitesearch.model.verdict import Reason

_THEN = ", then run: sitesearch update {quoted}"
_REMEDIES = {
    Reason.INDEXED: "",
    Reason.OFF_SITE: "To index it, add its site: sitesearch crawl {origin}",
    Reason.PATH_RULE: "Change that rule in the site's settings" + _THEN,
    Reason.ACTION_LINK: "If it is an ordinary page, add its path to the site's safe_links" + _THEN,
    Reason.ROBOTS_TXT: 'Narrow that rule, or add "Allow: {path}"' + _THEN,
    Reason.NOINDEX: "Take that directive out" + _THEN,
    Reason.CANONICAL: "If it should be a result of its own, make its canonical link name it"
    + _THEN,
    Reason.DUPLICATE: "If it should be a result of its own, give it its own title or text" + _THEN,
    Reason.REDIRECT: "Searches find the page that it leads to. If that is wrong, mend the redirect"
    + _THEN,
    Reason.GONE: "Restore the page, or mend the links to it" + _THEN,
    Reason.FORBIDDEN: "Allow-list what `sitesearch user-agent {origin}` prints, or give the "
    "crawler a login with the login, oauth, auth, headers or cookies setting" + _THEN,
    Reason.SOFT_404: "Restore the page, or mend the links to it. If it is a real page, give it a "
    "title and text of its own" + _THEN,
    Reason.LOGIN_FORM: "To index what lies behind it, give the crawler a login with the login, "
    "auth, headers or cookies setting" + _THEN,
    Reason.FETCH_FAILED: "Wait for the next crawl, or mend the server" + _THEN,
    Reason.UNSUPPORTED_TYPE: f"Only {INDEXED_FORMATS} are indexed. Publish it as one of those, or "
    "load its text with: sitesearch import FILE",
    Reason.UNREADABLE: "Save the file again without a password, or raise the limit named" + _THEN,
    Reason.TOO_LARGE: "Raise that limit in the site's settings" + _THEN,
    Reason.EMPTY: "Give it text, or check the region markup and the include and exclude settings"
    + _THEN,
    Reason.NEEDS_JAVASCRIPT: "Have it rendered, or send its text in the HTML" + _THEN,
    Reason.TRAP: "If it is a real page, list it in a sitemap, raise the limit named, or run: "
    "sitesearch update {quoted}",
    Reason.LIMIT: "Raise that limit, or leave out what is not wanted with a deny rule, then crawl.",
    Reason.DROPPED: "If it should be indexed, change that component" + _THEN,
    Reason.COMPONENT_ERROR: "Mend that component" + _THEN,
    Reason.NOT_LINKED: "Link to it, list it in a sitemap, or run: sitesearch update {quoted}",
}
# The remedies for states that are not reasons.
OUT_OF_DATE = "Bring the index up to date with: sitesearch update {quoted}"
HELD = "If the change is meant, run: sitesearch confirm {origin}"
PENDING = (
    "The service or the next crawl updates the index. To do so now, run: sitesearch update {quoted}"
)


def remedy(advice: Reason | str, url: str, root: str = "") -> str:
    """Return the remedy for a reason, or one of the texts above, filled in for this URL."""
    origin, path = address.split(url)
    text = _REMEDIES[advice] if isinstance(advice, Reason) else advice
    return text.format(quoted=shlex.quote(url), path=path, origin=shlex.quote(root or origin))
