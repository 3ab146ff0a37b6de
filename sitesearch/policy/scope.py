"""A site's scope: the URLs on its host and port, from the start folder down.

A host's twins, which are the same host with or without www and by http or https, count as that
host.
"""

import re
from functools import lru_cache

from sitesearch.model import address
from sitesearch.model.verdict import Action, Reason, Verdict

_FILE = re.compile(
    r"(?i).*\.([sx]?html?|php\d?|aspx?|jsp|cfm|cgi|pl|do|action|xml|txt|gz|rss|atom|rdf|json|pdf)"
)
_INDEX_FILE = re.compile(r"(?i)(index|default)\.([sx]?html?|php\d?|aspx?|jsp|cfm)")
_ENCODED_TRAVERSAL = re.compile(r"(?i)(/|%2F|%5C)\.\.(%2F|%5C|;|/|$)")


@lru_cache(maxsize=256)  # several components ask about each request
def authority(url: str) -> str:
    """Return the host and port that a URL shares with its www and http/https twins."""
    return url.split("/", 3)[2].removeprefix("www.")


class Scope:
    """Tells which URLs belong to the site that has this start URL.

    With `whole_host`, the scope is the whole host and not only the start folder.
    """

    def __init__(self, start: str, *, whole_host: bool = False) -> None:
        self.origin, rest = address.split(start)
        self.authority = authority(start)
        path, _, query = rest.partition("?")
        parent, _, name = path.rpartition("/")
        in_parent = not name or _FILE.fullmatch(name)
        folder = f"{parent}/" if in_parent else f"{path}/"

        self.root = self.origin + folder  # the URL that names the site in messages and documents
        self.key = self.authority + folder  # identifies the site, however its URL is spelled
        self.folder = "/" if whole_host else folder
        # `starts` holds the start URLs to try, in order. /docs and /docs/index.html mean /docs/,
        # and are tried as typed only if that is not served.
        means_folder = not query and (not in_parent or _INDEX_FILE.fullmatch(name))
        self.starts = (self.root, start) if means_folder else (start,)

    def on_host(self, url: str) -> bool:
        """Whether the URL is on the site's host or a twin, in any folder."""
        return authority(url) == self.authority

    def contains(self, url: str) -> bool:
        if not self.on_host(url):
            return False
        if self.folder == "/":
            return True
        path = address.split(address.without_route(url))[1].partition("?")[0]
        return f"{path}/".startswith(self.folder) and not _ENCODED_TRAVERSAL.search(path)

    def trusts(self, url: str) -> bool:
        """Whether the site's token and credentials may be sent with a request for this URL."""
        downgrade = self.origin.startswith("https:") and not url.startswith("https:")
        return self.on_host(url) and not downgrade

    def is_home(self, url: str) -> bool:
        """Whether the URL is the home page of the host or of the start folder."""
        path = address.split(url)[1]
        parent, _, name = path.rpartition("/")
        folder = f"{parent}/" if not name or _INDEX_FILE.fullmatch(name) else f"{path}/"
        return self.on_host(url) and folder in ("/", self.folder)

    def check(self, url: str) -> Verdict | None:
        """Return the off-site verdict, or None if the URL is in scope."""
        if self.contains(url):
            return None
        where = "outside the start folder of" if self.on_host(url) else "on another host than"
        return Verdict(Action.SKIP, Reason.OFF_SITE, f"It is {where} the site {self.root}.")
