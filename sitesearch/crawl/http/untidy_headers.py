"""Rewrite a response's header section so that a strict parser reads what a browser would."""

import re

_TOKEN = rb"[A-Za-z0-9!#$%&'*+.^_`|~-]+"
_FIELD = re.compile(rb"(%s)[ \t]*:(.*)" % _TOKEN, re.DOTALL)
_CONTROLS = re.compile(rb"[\x00-\x08\x0a-\x1f\x7f]")
_FOLD = re.compile(rb"\r?\n[ \t]+")
_VERSION = re.compile(rb"(?i)HTTP/(?:(1\.0)|[\d.]*)[ \t]+(\d{3})\b[ \t]*")
_LENGTH = re.compile(rb"\d{1,18}")
# What nearly every server sends, and what therefore needs no rewriting.
_PLAIN_FIELDS = rb"(?:\r\n(?!content-length|transfer-encoding)%s: [ -~]*+)*+" % _TOKEN
_WELL_FORMED = re.compile(
    rb"(?-i:HTTP)/1\.[01] \d{3} [ -~]*+%s(?:\r\ncontent-length: (\d{1,18})%s)?\r"
    % (_PLAIN_FIELDS, _PLAIN_FIELDS),
    re.IGNORECASE,
)


def tidy(head: bytes) -> tuple[bytes, int | None]:
    """Return the status line and the valid headers, and the length that they give the body.

    A line that is no header is left out. So is a Content-Length that is not a number, or that
    chunked encoding overrides.
    """
    if plain := _WELL_FORMED.fullmatch(head):
        return head + b"\n\r\n", None if plain[1] is None else int(plain[1])
    status, *lines = _FOLD.sub(b" ", head).split(b"\n")
    if start := _VERSION.match(status):
        status = b"HTTP/%s %s %s" % (start[1] or b"1.1", start[2], status[start.end() :])
    kept, is_chunked = [status.strip()], False
    lengths: set[int] = set()
    for line in lines:
        if not (field := _FIELD.fullmatch(line)):
            continue
        name, value = field[1].lower(), _CONTROLS.sub(b" ", field[2]).strip()
        if name == b"content-length":
            parts = (part.strip() for part in value.split(b","))
            lengths.update(int(part) for part in parts if _LENGTH.fullmatch(part))
        elif name == b"transfer-encoding":
            is_chunked = is_chunked or b"chunked" in value.lower()
        else:
            kept.append(b"%s: %s" % (field[1], value))
    if is_chunked:
        kept.append(b"Transfer-Encoding: chunked")
        lengths.clear()
    # Browsers refuse lengths that disagree, and so does the parser.
    kept += [b"Content-Length: %d" % length for length in lengths]
    return b"\r\n".join([*kept, b"", b""]), max(lengths, default=None)
