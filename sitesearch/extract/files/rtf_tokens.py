"""Split Rich Text Format into its tokens, and keep the tables that turn them into characters."""

import re
from collections.abc import Iterator

_TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32})(-?\d{1,10})? ?|\\'([0-9a-fA-F]{2})|\\(.)|([{}])|([^\\{}\r\n]+)", re.S
)

# The control words and symbols that stand for a character.
CHARACTERS = {
    "tab": " ", "line": " ", "~": " ", "emspace": " ", "enspace": " ", "qmspace": " ", "_": "-",
    "emdash": "—", "endash": "–", "bullet": "•", "lquote": "‘", "rquote": "’", "ldblquote": "“",
    "rdblquote": "”", "zwnj": "\u200c", "zwj": "\u200d",
}  # fmt: skip
# The encoding of each \fcharset. A font with another one uses the document's encoding.
CHARSETS = {
    77: "mac_roman", 128: "cp932", 129: "cp949", 130: "johab", 134: "gbk", 136: "cp950",
    161: "cp1253", 162: "cp1254", 163: "cp1258", 177: "cp1255", 178: "cp1256", 186: "cp1257",
    204: "cp1251", 222: "cp874", 238: "cp1250",
}  # fmt: skip


def tokens(body: bytes) -> Iterator[tuple[str, int | None] | bytes]:
    """Yield text as bytes, and each brace, control word or symbol as its name and its number."""
    position = 0
    while token := _TOKEN.search(body, position):
        position = token.end()
        word, number, hexadecimal, symbol, brace, text = token.groups()
        if word == b"bin":  # that many raw bytes follow
            position += max(int(number or 0), 0)
        elif hexadecimal:
            yield bytes([int(hexadecimal, 16)])
        elif text or symbol in (b"\\", b"{", b"}"):
            yield text or symbol
        else:
            yield (word or symbol or brace).decode("latin-1"), int(number) if number else None
