import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesearch.model import address

PIECES = [
    *"/.%?&=#; \\éa1",
    "..",
    "%2e",
    "%41",
    "%c3%a9",
    "utm_x=1",
    "//",
    "http://",
    "\0",
    "[",
    ":",
]
references = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)
BASE = "http://example.com/d/page?x=/y"


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        ("a b", "http://example.com/d/a%20b"),
        (" /t\n", "http://example.com/t"),
        ("/caf%c3%a9#top", "http://example.com/caf%C3%A9"),
        ("/café", "http://example.com/caf%C3%A9"),
        ("/%7Euser/100%", "http://example.com/~user/100%25"),
        ("/a/%2e%2e/admin", "http://example.com/admin"),
        ("/a%2Fb", "http://example.com/a%2Fb"),
        ("..\\up", "http://example.com/up"),
        ("?b=2&utm_source=x&a=1&PHPSESSID=f", "http://example.com/d/page?b=2&a=1"),
        ("/t;jsessionid=AB.n3?sid=12", "http://example.com/t?sid=12"),
        ("/t?sid=0123456789abcdef0123", "http://example.com/t"),
        ("HTTPS://Bücher.DE.:443", "https://xn--bcher-kva.de/"),
        ("//user:secret@example.com:81/", "http://example.com:81/"),
        ("http://[::1]:80/x", "http://[::1]/x"),
        ("a//b;", "http://example.com/d/a//b;"),
        ("", BASE),
        ("file://example.com/etc/hostname", None),
        ("javascript:void(0)", None),
        ("http://[oops", None),
        ("http://example.com:99999/", None),
    ],
)
def test_a_link_has_one_spelling(reference, expected):
    assert address.resolve(BASE, reference) == expected


@given(references)
def test_normalising_twice_changes_nothing(reference):
    if url := address.resolve(BASE, reference):
        assert url.isascii() and " " not in url and "#" not in url
        assert address.normalise(url) == url


@given(references)
def test_a_link_and_a_location_lead_to_the_same_address(reference):
    joined = address.join(BASE, reference)
    assert address.resolve(BASE, reference) == (joined and address.normalise(joined))


@given(st.sampled_from(["http://a.example", "https://a-b.example:8443", "http://a:80"]), references)
def test_the_shortcuts_for_plain_addresses_change_nothing(origin, rest):
    url = origin + rest
    assert address.as_given(url) == address.as_given(f" {url}")  # the space rules a shortcut out
    assert address.normalise(url) == address.normalise(f" {url}")


def test_a_location_keeps_its_session_id_and_its_escapes():
    assert address.join(BASE, "/%7ea;jsessionid=1?utm_x=2#f") == (
        "http://example.com/%7ea;jsessionid=1?utm_x=2"
    )
