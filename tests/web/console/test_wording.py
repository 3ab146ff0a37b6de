"""The console words messages with its own labels, and its inputs hold every setting."""

import ast
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import sitesearch
from sitesearch.model.site import Site
from sitesearch.web.console.form_fields import find_field
from sitesearch.web.console.rewording import without_commands

PACKAGE = Path(sitesearch.__file__).parent
# The packages whose messages reach a screen, and their parts that speak only to a terminal.
SHOWN = ("admin", "crawl", "explain", "extract", "policy", "jobs", "catalog/sites")
TERMINAL_ONLY = re.compile("crawl/(commands|project|spiders|addon|extensions/summary)|imports/")
KEYS = "|".join(key for key in Site.__struct_fields__ if "_" in key)
FOREIGN = re.compile(
    rf"\b({KEYS})\b|\b(login|oauth)\.[a-z]|\b(deny|allow|noindex) rule|-a \w+="
    r"|(: |`)sitesearch [a-z]"
)


def sentences(file):
    """Each text in a module that is no docstring, with a word in the place of each value."""
    nodes = list(ast.walk(ast.parse(file.read_text())))
    skipped = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
    for node in nodes:
        if isinstance(node, ast.JoinedStr):
            skipped |= set(map(id, node.values))
            yield "".join(p.value if isinstance(p, ast.Constant) else "X" for p in node.values)
        elif isinstance(node, ast.Constant) and id(node) not in skipped:
            yield str(node.value)


def test_no_message_that_reaches_a_screen_keeps_a_key_or_a_command():
    files = [file for folder in SHOWN for file in (PACKAGE / folder).rglob("*.py")]
    texts = [
        text
        for file in files
        if not TERMINAL_ONLY.search(file.as_posix())
        for text in sentences(file)
        if " " in text and not text.startswith("#") and FOREIGN.search(text)
    ]
    assert len(texts) > 40
    assert [shown for shown in map(without_commands, texts) if FOREIGN.search(shown)] == []


@pytest.mark.parametrize(
    "text",
    [
        "It has the same title and text as https://example.com/max_pages?a=login.url.",
        'It now has the title "max_pages".',
        "The login is refused.",
    ],
)
def test_addresses_titles_and_plain_words_stay_as_they_are(text):
    assert without_commands(text) == text


def test_every_setting_but_the_address_has_an_input():
    parts = {"login": "login.url", "oauth": "oauth.scope"}
    assert [key for key in Site.__struct_fields__ if not find_field(parts.get(key, key))] == ["url"]


names = st.text("ab/=:, {", min_size=1, max_size=6)


@given(st.dictionaries(names, st.lists(names, min_size=1, max_size=2).map(tuple), max_size=3))
def test_any_groups_read_back_from_their_input_as_they_were(groups):
    _, field = find_field("groups")
    read = field.value(field.text(Site(url="", groups=groups)))
    assert {pattern: tuple(members) for pattern, members in read.items()} == groups
