"""Read a Markdown file as it would be shown, and its front matter as metadata."""

import re

from markdown_it import MarkdownIt

from sitesearch.extract.files.characters import without_non_printing
from sitesearch.extract.files.embedded_html import html_blocks
from sitesearch.extract.files.text import text_blocks
from sitesearch.model.page import Block

# YAML between two lines of dashes, or TOML between two of pluses. It starts with a key.
_FRONT_MATTER = re.compile(
    r"(?s)(---|\+\+\+) *\n(?=(?:#[^\n]*\n|\n)*+[\w-]+ *[:=])(.*?)\n\1 *(\n|$)"
)
# A value may go on in indented lines.
_ENTRY = re.compile(r"(?m)^(title|description|date) *[:=] *(?:[>|][+-]?$)?(.*(?:\n[ \t].*)*)")
_MAX_RENDERED_LENGTH = 2_000_000  # rendering takes seconds a megabyte; more is read as plain text
_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def read_markdown(text: str) -> tuple[list[Block], dict[str, str]]:
    """Return the blocks without their markup, and metadata under the names of Office files."""
    text = re.sub(r"\r\n?", "\n", without_non_printing(text)).replace("\xa0", " ").lstrip("\n")
    metadata = {}
    if front_matter := _FRONT_MATTER.match(text):
        text = text[front_matter.end() :]
        for key, value in _ENTRY.findall(front_matter[2]):
            unquoted = re.sub(r"""(?s)^(["'])(.*)\1$""", r"\2", value.strip())
            metadata["created" if key == "date" else key] = unquoted
    if len(text) > _MAX_RENDERED_LENGTH:
        return list(text_blocks(text)), metadata
    return html_blocks(_PARSER.render(text).encode(), "text/html; charset=utf-8"), metadata
