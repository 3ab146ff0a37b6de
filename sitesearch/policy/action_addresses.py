"""What the address of a page shows about whether fetching it logs in, logs out or acts."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from sitesearch.model import address
from sitesearch.policy import action_words as vocabulary
from sitesearch.policy.action_words import words_of

_SCRIPT = re.compile(r"(?i)\.(?:php\d?|as[ph]x?|jspa?|cfm|cgi|pl|do|action)$")
_STATIC_PAGE = re.compile(r"(?i)\.html?$")
_FILE = re.compile(r"\.[A-Za-z][A-Za-z0-9]{1,4}$")
_IDENTIFIER = re.compile("_|[a-z][A-Z]")
_ID = re.compile(r"\d+|(?=.*\d)[0-9a-f-]{8,}")
_DATE = re.compile(r"\b(?:19|20)\d\d(?:/\d\d){0,2}$")
_DOCUMENTATION = re.compile(
    r"(?i)docs?|documentation|help|hilfe|aide|ayuda|faqs?|kb|knowledge.?base|manuals?|guides?"
    r"|reference|tutorials?|learn|how.?to|support|handbook|glossary|developers?"
    r"|api.?(?:docs?|reference)|commands|statements|endpoints"
)
_EDITORIAL = re.compile(r"(?i)blog|news|wiki|articles?|tags?|category|topics")

# Kinds of parameter, by the words of their names
_ROUTE_KEYS = ("route", "r", "title", "page", "controller")
_COMMAND_KEY = re.compile(r"(?:\w+ )?(?:action|act|do|op|cmd|command|method)")
_VAGUE_COMMAND_KEY = re.compile(r"(?:\w+ )?(?:task|mode|event)|a")
_DISPLAY_KEY = re.compile(
    r"lang|language|locale|hl|paged?|version|sort|order|tab|(?:utm|show|hide|include|with) .*"
)
_TOPIC_KEY = re.compile(
    r"[qsk]|query|search.*|(?:term|keyword|tag|topic|label)s?|category|highlight|title|from|ref"
    r"|reason|source|utm .*"
)
# These are matched without spaces. Joomla has its nonce in a parameter's name.
_NONCE_KEY = re.compile(
    r".*nonce|.*[cx]srf.*|sesskey|sectok|formkey|[0-9a-f]{32}"
    r"|(?:form|authenticity|atl|security|requestverification)?token"
)


class Sign(NamedTuple):
    """The part of an address that names an action."""

    name: str
    is_certain: bool  # False if an article could have the same address


def _named(verb: str, other: str) -> re.Pattern[str]:
    """Match the verb alone, or with one other word beside it, as in "delete account"."""
    return re.compile(rf"(?:(?:(?:{other}) )?(?:{verb})|(?:{verb}) (?:{other}))(?: \d+)?")


class _Verb:
    """The ways in which an address names one kind of action."""

    def __init__(self, clear: str, vague: str) -> None:
        self.in_code = _named(f"{clear}|{vague}", r"\w+")
        # In a page's slug, two words may be a title, such as "cancel-culture" or "sign-out-sheet".
        self.in_slug = _named(f"{clear}|{vague}", vocabulary.OBJECTS)
        self.vague = re.compile(vague)


_LOG_OUT = _Verb(vocabulary.CLEAR_LOG_OUT, vocabulary.VAGUE_LOG_OUT)
_LOG_IN = _Verb(vocabulary.CLEAR_LOG_IN, vocabulary.VAGUE_LOG_IN)
_ACT = _Verb(vocabulary.CLEAR_ACT, vocabulary.VAGUE_ACT)
_LOG_OUT_PHRASE = re.compile(rf"(?:{vocabulary.CLEAR_LOG_OUT})(?: (?:{vocabulary.AFTER_LOG_OUT}))?")
_ENDS_IN_LOG_OUT = re.compile(rf"(?:\w+ ){{1,4}}(?:{vocabulary.CLEAR_LOG_OUT})")
_DELETE_ANYTHING = re.compile(rf"(?:{vocabulary.DELETE}) \w+")
_COMMAND = _named(vocabulary.COMMANDS, r"\w+")
_BARE_COMMAND, _END_SESSION = re.compile(vocabulary.COMMANDS), re.compile(vocabulary.END_SESSION)
_ACCOUNT, _OBJECT = (re.compile(f"(?i){w}") for w in (vocabulary.ACCOUNTS, vocabulary.OBJECTS))


class _Segment(NamedTuple):
    """A segment of a path, with those around it."""

    text: str
    words: str
    before: list[str]
    after: list[str]

    @property
    def is_code(self) -> bool:
        return bool(_SCRIPT.search(self.text)) or self.text.startswith("Special:")

    @property
    def is_documentation(self) -> bool:
        return _any(_DOCUMENTATION, self.before)

    @property
    def is_post(self) -> bool:
        is_dated = _DATE.search("/".join(self.before[-3:]))
        return bool(is_dated or _any(_EDITORIAL, self.before[-1:])) and not self.after

    @property
    def is_folder(self) -> bool:
        """Whether it is followed by what may be the name of a page within it."""
        return not all(_ID.fullmatch(each) or _OBJECT.fullmatch(each) for each in self.after)


class ParsedAddress:
    """A URL's segments, and the words of each parameter's name and value.

    A route that a parameter gives, as in index.php?route=account/logout, adds segments. So does a
    host such as docs.example.com.
    """

    def __init__(self, url: str) -> None:
        path, _, query = address.split(address.route_as_path(url))[1].partition("?")
        pairs = parse_qsl(query, keep_blank_values=True)
        keys = (*_ROUTE_KEYS, "q") if path in ("/", "/index.php") else _ROUTE_KEYS
        routes = [value for key, value in pairs if key in keys and not value.isdecimal()]
        subdomain = url.split("/")[2].partition(".")[0]
        section = subdomain if _DOCUMENTATION.fullmatch(subdomain) else ""
        segments = unquote("/".join([section, path, *routes])).split("/")
        self.folders = [segment.partition(";")[0][:200] for segment in segments if segment][-20:]
        self._parameters = [(words_of(key[:200]), words_of(value[:200])) for key, value in pairs]
        # Those that may say what to act on, unlike a language or a page's number.
        self.arguments = [key for key, _ in self._parameters if not _DISPLAY_KEY.fullmatch(key)]

    @property
    def has_id(self) -> bool:
        return bool(self.arguments) or _any(_ID, self.folders)

    @property
    def is_documentation(self) -> bool:
        return _any(_DOCUMENTATION, self.folders[:-1])

    @property
    def has_nonce(self) -> bool:
        """A file's token does not count, since it is for downloading it."""
        keys = (key.replace(" ", "") for key, value in self._parameters if value)
        return _any(_NONCE_KEY, keys) and not any(map(_is_file, self.folders[-1:]))

    def logout_sign(self) -> Sign | None:
        values = (value for key, value in self._parameters if not _TOPIC_KEY.fullmatch(key))
        name = self._in_parameters(_LOG_OUT) or next(filter(_LOG_OUT_PHRASE.fullmatch, values), "")
        return Sign(name, True) if name else _strongest(map(self._logs_out, self._segments()))

    def action_sign(self) -> Sign | None:
        commands = self._commands(are_vague_keys_read=len(self.arguments) > 1 or self._has_path_id)
        name = self._in_parameters(_ACT) or next(filter(_COMMAND.fullmatch, commands), "")
        return Sign(name, True) if name else _strongest(map(self._acts, self._segments()))

    def login_sign(self) -> Sign | None:
        if name := next(filter(_LOG_IN.in_code.fullmatch, self._commands()), ""):
            return Sign(name, True)
        return _strongest(self._logs_in(each) for each in self._segments() if not each.after)

    @property
    def _has_path_id(self) -> bool:
        return _any(_ID, self.folders)

    def _logs_out(self, segment: _Segment) -> Sign | None:
        words, before = segment.words, segment.before
        if segment.is_code and _LOG_OUT.in_code.fullmatch(words):
            return Sign(segment.text, True)
        if _END_SESSION.fullmatch(words) and before[-1:] in (["session"], ["sessions"]):
            return Sign(segment.text, True)
        is_identifier = _IDENTIFIER.search(segment.text) and (
            _LOG_OUT.in_code.fullmatch(words) or _ENDS_IN_LOG_OUT.fullmatch(words)
        )
        is_plain = _LOG_OUT.in_slug.fullmatch(words) or _LOG_OUT_PHRASE.fullmatch(words)
        if not (is_plain or is_identifier):
            return None
        if _LOG_OUT.vague.fullmatch(words):
            is_topic = segment.is_folder or segment.is_documentation or segment.is_post
            return None if is_topic and not self.arguments else Sign(segment.text, False)
        if self.arguments or not (segment.is_documentation or segment.is_post):
            return Sign(segment.text, bool(is_plain or self.arguments))
        # A wiki or a help desk that is mounted in such a folder has its own logout there.
        is_api = "api" in before or _STATIC_PAGE.search(self.folders[-1])
        is_mounted = is_plain and (len(before) == 1 or _any(_ACCOUNT, before[-1:]))
        return Sign(segment.text, False) if is_mounted and not is_api else None

    def _acts(self, segment: _Segment) -> Sign | None:
        words, before = segment.words, segment.before
        has_id = bool(self.arguments) or _any(_ID, segment.after)
        is_code = segment.is_code or (has_id and _IDENTIFIER.search(segment.text))
        if (_ACT.in_code if is_code else _ACT.in_slug).fullmatch(words) and (is_code or has_id):
            return Sign(segment.text, True)
        if has_id and _DELETE_ANYTHING.fullmatch(words):
            return Sign(segment.text, False)
        if segment.is_post or (before and _STATIC_PAGE.search(self.folders[-1])):
            return None
        follows_id = _any(_ID, before[-1:])
        if not _ACT.in_slug.fullmatch(words):
            is_command = follows_id and not segment.after and _BARE_COMMAND.fullmatch(words)
            return Sign(segment.text, False) if is_command and not self.is_documentation else None
        if follows_id:
            return Sign(segment.text, not segment.is_documentation)
        is_noun = _ACT.vague.fullmatch(words) and not _any(_OBJECT, before[-2:])
        return None if is_noun or segment.is_documentation else Sign(segment.text, False)

    def _logs_in(self, segment: _Segment) -> Sign | None:
        is_code = segment.is_code or (self.arguments and _IDENTIFIER.search(segment.text))
        if not (_LOG_IN.in_code if is_code else _LOG_IN.in_slug).fullmatch(segment.words):
            return None
        if is_code or self.arguments:
            return Sign(segment.text, True)
        if segment.is_documentation or segment.is_post or _STATIC_PAGE.search(segment.text):
            return None
        return Sign(segment.text, not _LOG_IN.vague.fullmatch(segment.words))

    def _segments(self) -> Iterator[_Segment]:
        for at, text in enumerate(self.folders):
            if not _is_file(text):
                words = words_of(_without_page_suffix(text).removeprefix("Special:"))
                yield _Segment(text, words, self.folders[:at], self.folders[at + 1 :])

    def _commands(self, *, are_vague_keys_read: bool = True) -> Iterator[str]:
        """Yield the value of each parameter such as "action"."""
        for key, value in self._parameters:
            is_vague = are_vague_keys_read and _VAGUE_COMMAND_KEY.fullmatch(key)
            if is_vague or _COMMAND_KEY.fullmatch(key):
                yield value

    def _in_parameters(self, verb: _Verb) -> str:
        return next(filter(verb.in_code.fullmatch, (*self._commands(), *self.arguments)), "")


def _strongest(signs: Iterable[Sign | None]) -> Sign | None:
    return max(filter(None, signs), key=lambda sign: sign.is_certain, default=None)


def _any(pattern: re.Pattern[str], texts: Iterable[str]) -> bool:
    return any(map(pattern.fullmatch, texts))


def _is_file(segment: str) -> bool:
    return bool(_FILE.search(_without_page_suffix(segment)))


def _without_page_suffix(segment: str) -> str:
    return _STATIC_PAGE.sub("", _SCRIPT.sub("", segment))
