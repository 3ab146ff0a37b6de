"""The links that a logged-in crawl must not follow, because fetching them logs out or acts."""

import re
from collections.abc import Iterable
from urllib.parse import parse_qsl, unquote

from sitesearch.model import address
from sitesearch.model.site import Site
from sitesearch.model.verdict import Action, Reason, Verdict
from sitesearch.policy.rules import Rule

# The patterns match words in lower case that are joined by single spaces.
_LOG_OUT = (
    r"(?:log|sign) ?(?:me )?(?:out|off)|end ?session|abmelden|abmeldung|ausloggen|uitloggen"
    r"|afmelden|(?:se |me )?d[eé]connect(?:er|ion)|d[eé]connexion|cerrar ?sesi[oó]n|salir|sair"
    r"|desconectar|esci|disconnetti|logg?a? ?ut|log ud|wyloguj(?: się)?|kirjaudu ulos|выйти|выход"
    r"|ログアウト|退出登录|登出|로그아웃"
)
_LOG_IN = r"(?:log|sign) ?(?:in|on)|sso|anmelden|connexion|inloggen|iniciar ?sesi[oó]n"
_ACT = (
    r"delete|del|destroy|remove|erase|purge|(?:un)?trash|revoke|deactivate|disable|cancel"
    r"|unsubscribe|(?:un)?approve|reject|unpublish|toggle|unfollow|unwatch|(?:up|down)vote|unlike"
    r"|mark (?:all )?(?:as )?(?:un)?read|add to (?:cart|basket|wishlist)|impersonate|switch user"
    r"|l[oö]e?schen|supprimer|eliminar|borrar|verwijderen"
)
# These are common in the paths of pages, and act only as the value of a parameter like "action".
_COMMANDS = (
    r"edit|add|new|create|save|update|reset|clear|empty|publish|archive|close|lock|unlock|move"
    r"|watch|subscribe|follow|like|vote|accept|decline|ban|block|activate|enable|restore|revert"
    r"|rollback|spam|duplicate|clone|join|leave|send"
)
# What stands beside the verb in the name of a route.
_OBJECTS = (
    r"(?:account|user|member|customer|profile|session|post|page|item|entry|record|row|comment|file"
    r"|message|order|product|photo|image|attachment|task|event|booking|subscription|key|token)s?"
    r"|wp|admin|auth|sso|saml|oidc|cas|do|all|now|me|confirm"
)
_SCRIPT = re.compile(r"(?i)\.(?:php\d?|as[ph]x?|jspa?|cfm|cgi|pl|do|action)$")
_STATIC_PAGE = re.compile(r"(?i)\.html?$")
_FILE = re.compile(r"\.[A-Za-z][A-Za-z0-9]{1,4}$")
_WORD = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])|\d+")
_ID = re.compile(r"\d+|(?=.*\d)[0-9a-f-]{8,}")
_COMMAND_KEY = re.compile(r"(?:\w+ )?(?:action|act|do|op|cmd|command|task|mode|method|event)|a")
# These are matched without spaces. Joomla has its nonce in a parameter's name.
_NONCE_KEY = re.compile(
    r".*nonce|.*[cx]srf.*|sesskey|sectok|formkey|[0-9a-f]{32}"
    r"|(?:form|authenticity|atl|security|requestverification)?token"
)
_DATE = re.compile(r"\b(?:19|20)\d\d(?:/\d\d){1,2}$")
_DOCUMENTATION = re.compile(
    r"(?i)docs?|documentation|help|hilfe|aide|ayuda|faqs?|kb|knowledge.?base|manuals?|guides?"
    r"|reference|tutorials?|learn|how.?to|support|handbook|glossary|developers?"
    r"|api.?(?:docs?|reference)|commands|statements|endpoints"
)
_EDITORIAL = re.compile(r"(?i)blog|news|wiki|articles?|tags?|category|topics")
# Where merely opening a page makes a draft or takes a lock.
_ADMINISTRATION = re.compile(r"/wp-admin(?:/(?!admin-ajax\.php|load-s(?:cript|tyle)s\.php)|$)")


class _Names:
    """The ways in which an address names one kind of action."""

    def __init__(self, verb: str) -> None:
        self.in_code = self._with(verb, r"\w+")
        # In a page's slug, two words may be a title, such as "cancel-culture" or "sign-out-sheet".
        self._in_slug = self._with(verb, _OBJECTS)

    def in_path(self, folders: list[str], *, has_query: bool) -> str:
        """Return the segment that has such a name, unless the page is an article about it."""
        for at, segment in enumerate(folders):
            words = _words(_without_page_suffix(segment).removeprefix("Special:"))
            has_id = has_query or any(map(_ID.fullmatch, folders[at + 1 :]))
            is_code = _SCRIPT.search(segment) or segment.startswith("Special:")
            if is_code or (has_id and re.search("_|[a-z][A-Z]", segment)):
                is_named = bool(self.in_code.fullmatch(words))
            else:
                is_named = bool(self._in_slug.fullmatch(words))
                is_named = is_named and (has_query or not _is_article(folders, at, words))
            if is_named and not _is_file(segment):
                return segment[:60]
        return ""

    def in_command(self, parameters: list[tuple[str, str]]) -> str:
        """Return the value of a parameter such as "action", if it has such a name."""
        commands = (value for key, value in parameters if _COMMAND_KEY.fullmatch(key))
        return next(filter(self.in_code.fullmatch, commands), "")

    def in_address(self, url: str) -> str:
        """Return the words by which the path, a command or a parameter's name has such a name."""
        folders, parameters = _parts(url)
        return (
            self.in_path(folders, has_query=bool(parameters))
            or self.in_command(parameters)
            or next(filter(self.in_code.fullmatch, (key for key, _ in parameters)), "")
        )

    @staticmethod
    def _with(verb: str, other: str) -> re.Pattern[str]:
        """Match the verb alone, or with one other word beside it, as in "delete account"."""
        return re.compile(rf"(?:(?:(?:{other}) )?(?:{verb})|(?:{verb}) (?:{other}))(?: \d+)?")


_LOGS_OUT, _LOGS_IN, _ACTS, _IS_COMMAND = map(_Names, (_LOG_OUT, _LOG_IN, _ACT, _COMMANDS))
_LOG_OUT_TEXT, _ACT_TEXT = re.compile(rf"(?:{_LOG_OUT})(?: now| here)?"), re.compile(_ACT)
_MAX_LINK_TEXT = 40


class ActionLinks:
    """Judges a URL by its address, and by the texts of the links that have led to it."""

    def __init__(self, site: Site) -> None:
        self._safe = [Rule("safe_links", pattern) for pattern in site.safe_links]
        self._has_form = site.login is not None
        self._by_text: set[str] = set()

    def add(self, urls: Iterable[str]) -> None:
        """Note the URLs that `links_that_act` has found in a page."""
        self._by_text.update(urls)

    def check(self, url: str) -> Verdict | None:
        """Return the verdict that forbids fetching the URL, or None if it may be fetched."""
        cause = why_it_acts(url)
        if not cause and url in self._by_text:
            cause = "The text of a link to it says that it logs out or changes something"
        # Some login pages end the session of whoever opens them.
        if not cause and self._has_form and is_login_address(url):
            cause = "It is a login page"
        if not cause or any(rule.matches(url) for rule in self._safe):
            return None
        evidence = f"{cause}, so the crawler does not open it while it is logged in."
        return Verdict(Action.REMOVE, Reason.ACTION_LINK, evidence)

    def check_seed_file(self, url: str) -> Verdict | None:
        """Do as `check` does for a sitemap or a feed, whose address may well carry a token."""
        return self.check(url) if is_logout_address(url) else None


def why_it_acts(url: str) -> str:
    """Say what shows that fetching the URL would log out or change something, or return ""."""
    if is_logout_address(url):
        return "Its address says that it logs out"
    folders, parameters = _parts(url)
    if name := _ACTS.in_address(url) or _IS_COMMAND.in_command(parameters):
        return f'Its address says "{name}"'
    has_nonce = any(
        value and _NONCE_KEY.fullmatch(key.replace(" ", "")) for key, value in parameters
    )
    if has_nonce and not (folders and _is_file(folders[-1])):  # whose token is for downloading it
        return "Its address carries a nonce, as links that change something do"
    if _ADMINISTRATION.search(address.split(url)[1].partition("?")[0]):
        return "It is a screen for administering the site"
    return ""


def is_logout_address(url: str) -> bool:
    return bool(_LOGS_OUT.in_address(url))


def is_login_address(url: str) -> bool:
    folders, parameters = _parts(url)
    name = _LOGS_IN.in_path(folders, has_query=bool(parameters))
    return bool((name and name == folders[-1]) or _LOGS_IN.in_command(parameters))


def is_logout_text(text: str) -> bool:
    return len(text) <= _MAX_LINK_TEXT and bool(_LOG_OUT_TEXT.fullmatch(_words(text.casefold())))


def links_that_act(links: Iterable[tuple[str, str]]) -> tuple[str, ...]:
    """Return the URLs of those links whose text, such as "Sign out", says that they act.

    An article may be called "Delete", so that counts only for an address with an id or a query.
    """
    found = []
    for url, text in links:
        words = _words(text.casefold()) if len(text) <= _MAX_LINK_TEXT else ""
        if (logs_out := _LOG_OUT_TEXT.fullmatch(words)) or _ACT_TEXT.fullmatch(words):
            folders, parameters = _parts(url)
            has_id = bool(parameters) or any(map(_ID.fullmatch, folders))
            is_documentation = len(folders) > 2 and any(map(_DOCUMENTATION.fullmatch, folders))
            is_page = not parameters and (is_documentation or address.split(url)[1] == "/")
            if (logs_out or has_id) and not is_page:
                found.append(url)
    return tuple(dict.fromkeys(found))


def _is_article(folders: list[str], at: int, words: str) -> bool:
    """Whether the place of a segment, which has these words, shows it to be a page's title."""
    before, after = folders[:at], folders[at + 1 :]
    is_logout = bool(_LOG_OUT_TEXT.fullmatch(words))
    if _STATIC_PAGE.search(folders[-1]):
        return bool(before) or not is_logout
    # A wiki or a help desk that is mounted in such a folder has its own logout right there.
    if is_logout and len(before) == 1 and not after:
        return False
    if any(map(_DOCUMENTATION.fullmatch, before)):
        return not any(map(_ID.fullmatch, before[-1:] + after))
    is_post = _DATE.search("/".join(before)) or any(map(_EDITORIAL.fullmatch, before[-1:]))
    return bool(is_post) and not after


def _is_file(segment: str) -> bool:
    return bool(_FILE.search(_without_page_suffix(segment)))


def _without_page_suffix(segment: str) -> str:
    return _STATIC_PAGE.sub("", _SCRIPT.sub("", segment))


def _parts(url: str) -> tuple[list[str], list[tuple[str, str]]]:
    """Return the segments of the path, and the words of each parameter's name and value.

    A route, also one that a parameter gives as in index.php?route=account/logout, adds segments.
    So does a host such as docs.example.com.
    """
    path, _, query = address.split(address.route_as_path(url))[1].partition("?")
    pairs = parse_qsl(query, keep_blank_values=True)
    routes = [value for key, value in pairs if key in ("route", "r", "title", "page", "controller")]
    subdomain = url.split("/")[2].partition(".")[0]
    section = subdomain if _DOCUMENTATION.fullmatch(subdomain) else ""
    segments = unquote("/".join([section, path, *routes])).split("/")
    folders = [segment.partition(";")[0][:200] for segment in segments if segment]
    return folders, [(_words(key[:200]), _words(value[:200])) for key, value in pairs]


def _words(text: str) -> str:
    return " ".join(_WORD.findall(text)).lower()
