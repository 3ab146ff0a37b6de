"""Blanking the secrets that a page repeats, so that they are neither stored nor published."""

import re
from collections import deque
from urllib.parse import quote, unquote

from sitesearch.policy.tokens import has_token

SECRET_NAME = re.compile(
    "(?i)token|secret|sess|passw|authoriz|jwt|[cx]srf|(key|auth|pass|sid|login|access)(?![a-z])"
)
# Up to three words, with a date or a version before or after them.
_PLAIN = re.compile(r"([\d.-]{1,11})?[^\W\d_]+([_./+ -][^\W\d_]+){0,2}([_.-]\d{1,4}){0,3}")
_ADDRESS = re.compile(r"(https?://[^\s/?]++)(\S*[^\s.,:])")  # without a sentence's punctuation
_PARAMETER = re.compile("(?<![^&])([^&=]*)=([^&]*)")
_SHORTEST_SECRET = 12  # a shorter value may be an ordinary word, which a page has a right to
_REMEMBERED = 16  # values of a secret that keeps changing, such as a session cookie


def is_secret(name: str, value: str) -> bool:
    """Whether a header's or a cookie's value is a secret, and not a choice like an edition."""
    return len(value) >= _SHORTEST_SECRET and bool(
        SECRET_NAME.search(name) or has_token(value) or not _PLAIN.fullmatch(value)
    )


def without_secrets(message: str) -> str:
    """Return a message for a log, without what looks like a secret in its addresses."""

    def parameter(found: re.Match[str]) -> str:
        name, value = found.groups()
        return f"{name}=…" if SECRET_NAME.search(name) or has_token(value) else found[0]

    def address(found: re.Match[str]) -> str:
        path, mark, query = found[2].partition("?")
        path = "/".join("…" if has_token(segment) else segment for segment in path.split("/"))
        return found[1] + path + mark + _PARAMETER.sub(parameter, query)

    return _ADDRESS.sub(address, message)


class Redactor:
    """Puts a placeholder for each secret in a response, and the secret back in a link."""

    def __init__(self) -> None:
        self._placeholders: dict[bytes, bytes] = {}  # the longest secret comes first
        self._in_links: dict[str, str] = {}  # by placeholder
        self._numbers: dict[str, int] = {}
        self._values: dict[str, deque[str]] = {}

    def add(self, name: str, secret: str, *, in_links: bool = True) -> None:
        """Add a secret. All values of one name and length get the same placeholder."""
        if secret in (values := self._values.setdefault(name, deque())):
            return
        values.append(secret)
        if len(values) > _REMEMBERED:
            del self._placeholders[values.popleft().encode()]
        number = self._numbers.setdefault(name, len(self._numbers))
        # A placeholder is as long as its secret, because a PDF finds its parts by their offsets.
        placeholder = f"x{number}x".rjust(len(secret.encode()), "x")
        self._placeholders[secret.encode()] = placeholder.encode()
        self._placeholders = dict(sorted(self._placeholders.items(), key=lambda p: -len(p[0])))
        if in_links:
            self._in_links[placeholder] = secret

    def add_changing(self, name: str, secret: str, *, in_links: bool = True) -> None:
        """Add the latest value of a secret, as it is spelled in a text and in an address."""
        for number, spelling in enumerate((secret, quote(secret, safe=""), unquote(secret))):
            if spelling.encode() not in self._placeholders:
                self.add(f"{name} {number}", spelling, in_links=in_links)

    def redact(self, data: bytes) -> bytes:
        for secret, placeholder in self._placeholders.items():
            data = data.replace(secret, placeholder)
        return data

    def restore(self, url: str) -> str:
        for placeholder in sorted(self._in_links, key=len, reverse=True):
            url = url.replace(placeholder, quote(self._in_links[placeholder], "%/:@!$&'()*+,;="))
        return url
