"""Patterns for paths, as robots.txt writes them: a prefix, `*` for anything, `$` for the end."""

import re
from urllib.parse import quote

_ESCAPE = re.compile("%[0-9A-Fa-f]{2}")
_UNRESERVED = re.compile("[A-Za-z0-9._~-]")
_PLAIN = re.compile("[A-Za-z0-9._~/?=&-]*")


def normalise_path(path: str) -> str:
    """Normalise the escapes in a path and query, for both sides of a match (RFC 9309, 2.2.2)."""
    if _PLAIN.fullmatch(path):
        return path
    quoted = quote(path, "%/:@!&'()+,;=?[]", errors="surrogateescape")
    return _ESCAPE.sub(_normalise_escape, quoted)


class Wildcard:
    """One compiled path pattern."""

    def __init__(self, text: str) -> None:
        self.anchored = text.endswith("$")  # the pattern must match up to the path's end
        self.parts = [normalise_path(part) for part in text.removesuffix("$").split("*")]
        # In robots.txt, the longest match wins.
        self.length = len("*".join(self.parts)) + self.anchored

    def matches(self, path: str) -> bool:
        """Whether the pattern matches a path that `normalise_path` has returned.

        Unlike a regular expression, this takes linear time.
        """
        first, *rest = self.parts
        if not path.startswith(first):
            return False
        at = len(first)
        if not rest:
            return not self.anchored or at == len(path)
        for part in rest:
            found = path.find(part, at)
            if found < 0:
                return False
            at = found + len(part)
        return not self.anchored or path.endswith(rest[-1])


def _normalise_escape(escape: re.Match[str]) -> str:
    character = chr(int(escape[0][1:], 16))
    return character if _UNRESERVED.match(character) else escape[0].upper()
