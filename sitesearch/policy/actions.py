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
_SCRIPT = re.compile(r"(?i)\.(?:php\d?|as[ph]x?|jspa?|cfm|cgi|pl|do|action)$")
_STATIC_PAGE = re.compile(r"(?i)\.html?$")
_FILE = re.compile(r"\.[A-Za-z][A-Za-z0-9]{1,4}$")
_WORD = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])|\d+")
_ID = re.compile(r"\d+|(?=.*\d)[0-9a-f-]{8,}")
_COMMAND_KEY = re.compile(r"(?:\w+ )?(?:action|act|do|op|cmd|command|task|mode|method|event)|a")
_NONCE_KEY = re.compile(
    r".*nonce|.*[cx]srf.*|sesskey|sectok|form ?(?:key|token)|token"
    r"|(?:authenticity|atl|security|request verification) ?token"
)
_DOCUMENTATION = re.compile(
    r"(?i)docs?|documentation|help|hilfe|aide|ayuda|faqs?|kb|knowledge.?base|manuals?|guides?"
    r"|reference|tutorials?|learn|how.?to|support|handbook|glossary"
)
_EDITORIAL = re.compile(r"(?i)blog|news|wiki|articles?|tags?|category|topics")
# Where merely opening a page makes a draft or takes a lock.
_ADMINISTRATION = re.compile(r"/wp-admin(?:/(?!admin-ajax\.php|load-s(?:cript|tyle)s\.php)|$)")


def _as_name(verb: str) -> re.Pattern[str]:
    """Match a verb alone, or with one word before or after it, as in "delete account"."""
    return re.compile(rf"(?:\w+ )?(?:{verb})|(?:{verb}) \w+(?: \d+)?")


_LOG_OUT_NAME, _LOG_IN_NAME, _ACT_NAME = map(_as_name, (_LOG_OUT, _LOG_IN, _ACT))
_LOG_OUT_TEXT = re.compile(rf"(?:{_LOG_OUT})(?: now| here)?")
_ACT_TEXT, _COMMAND = re.compile(_ACT), _as_name(f"{_ACT}|{_COMMANDS}")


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


def why_it_acts(url: str) -> str:
    """Say what shows that fetching the URL would log out or change something, or return ""."""
    if is_logout_address(url):
        return "Its address says that it logs out"
    folders, parameters = _parts(url)
    if name := _named_in_path(folders, parameters, _ACT_NAME):
        return f'Its address says "{name}"'
    is_file = bool(folders and _FILE.search(_STATIC_PAGE.sub("", _SCRIPT.sub("", folders[-1]))))
    for key, value in parameters:
        if _ACT_NAME.fullmatch(key) or (_COMMAND_KEY.fullmatch(key) and _COMMAND.fullmatch(value)):
            return f'Its address says "{value if _COMMAND_KEY.fullmatch(key) else key}"'
        # A file's token is for downloading it. Joomla has its nonce in a parameter's name.
        is_nonce = _NONCE_KEY.fullmatch(key) or re.fullmatch("[0-9a-f]{32}", key.replace(" ", ""))
        if is_nonce and value and not is_file:
            return "Its address carries a nonce, as links that change something do"
    if _ADMINISTRATION.search(address.split(url)[1].partition("?")[0]):
        return "It is a screen for administering the site"
    return ""


def is_logout_address(url: str) -> bool:
    return _says(url, _LOG_OUT_NAME)


def is_login_address(url: str) -> bool:
    return _says(url, _LOG_IN_NAME, whole_path=False)


def is_logout_text(text: str) -> bool:
    return len(text) <= 40 and bool(_LOG_OUT_TEXT.fullmatch(_words(text.casefold())))


def links_that_act(links: Iterable[tuple[str, str]]) -> tuple[str, ...]:
    """Return the URLs of those links whose text, such as "Sign out", says that they act.

    An article may be called "Delete", so that counts only for an address with an id or a query.
    """
    found = []
    for url, text in links:
        logs_out = is_logout_text(text)
        if logs_out or (len(text) <= 40 and _ACT_TEXT.fullmatch(_words(text.casefold()))):
            folders, parameters = _parts(url)
            has_id = bool(parameters) or any(map(_ID.fullmatch, folders))
            is_article = not parameters and any(map(_DOCUMENTATION.fullmatch, folders))
            if (logs_out or has_id) and (folders or parameters) and not is_article:
                found.append(url)
    return tuple(dict.fromkeys(found))


def _says(url: str, name: re.Pattern[str], *, whole_path: bool = True) -> bool:
    """Whether the URL's path, or a parameter that is not a search, is named so."""
    folders, parameters = _parts(url)
    if _named_in_path(folders, parameters, name, whole_path=whole_path):
        return True
    return any(
        name.fullmatch(key) or (_COMMAND_KEY.fullmatch(key) and name.fullmatch(value))
        if whole_path
        else _COMMAND_KEY.fullmatch(key) and name.fullmatch(value)
        for key, value in parameters
    )


def _named_in_path(
    folders: list[str],
    parameters: list[tuple[str, str]],
    name: re.Pattern[str],
    *,
    whole_path: bool = True,
) -> str:
    """Return the segment of the path that has this name, unless the page is an article about it."""
    for at in range(0 if whole_path else max(len(folders) - 1, 0), len(folders)):
        segment = folders[at]
        words = _words(_STATIC_PAGE.sub("", _SCRIPT.sub("", segment)).removeprefix("Special:"))
        if _FILE.search(segment) and not (_SCRIPT.search(segment) or _STATIC_PAGE.search(segment)):
            continue
        if name.fullmatch(words) and not _is_article(folders, at, bool(parameters), words):
            return segment[:60]
    return ""


def _is_article(folders: list[str], at: int, has_query: bool, words: str) -> bool:
    segment, before, after = folders[at], folders[:at], folders[at + 1 :]
    has_id = any(map(_ID.fullmatch, before[-1:] + after))
    if has_query or _SCRIPT.search(segment) or segment.startswith("Special:"):
        return False
    if _STATIC_PAGE.search(folders[-1]):
        return bool(before) or not _LOG_OUT_TEXT.fullmatch(words)
    # A wiki or a help desk that is mounted in such a folder has its own logout right there.
    if len(before) == 1 and _LOG_OUT_TEXT.fullmatch(words) and not after:
        return False
    if any(map(_DOCUMENTATION.fullmatch, before)):
        return not has_id
    is_dated = len(before) > 1 and bool(re.fullmatch(r"(?:19|20)\d\d(?:/\d\d){1,2}", _date(before)))
    return not after and (is_dated or any(map(_EDITORIAL.fullmatch, before[-1:])))


def _date(folders: list[str]) -> str:
    """Return the numbers at the end of the folders, as in the path of a blog's post."""
    return "".join(re.findall(r"(?:^|/)(\d+(?:/\d+)*)$", "/".join(folders[-4:])))


def _parts(url: str) -> tuple[list[str], list[tuple[str, str]]]:
    """Return the segments of the path, and the words of each parameter's name and value.

    A route, also one that a parameter gives as in index.php?route=account/logout, adds segments.
    """
    path, _, query = address.split(address.route_as_path(url))[1].partition("?")
    pairs = parse_qsl(query, keep_blank_values=True)
    routes = [value for key, value in pairs if key in ("route", "r", "title", "page", "controller")]
    segments = unquote("/".join([path, *routes])).split("/")
    folders = [segment.partition(";")[0][:200] for segment in segments if segment]
    return folders, [(_words(key[:200]), _words(value[:200])) for key, value in pairs]


def _words(text: str) -> str:
    return " ".join(_WORD.findall(text)).lower()
