"""Web Bot Auth. The vectors are those of cloudflare/web-bot-auth, with RFC 9421's test key."""

import base64
from datetime import UTC, datetime
from types import SimpleNamespace

import httpx
import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from http_message_signatures import HTTPMessageVerifier, algorithms

from sitesearch.config.site import with_settings
from sitesearch.crawl.http.credentials import Credentials
from sitesearch.crawl.http.signing import SigningKey
from sitesearch.model.errors import ConfigError
from sitesearch.model.site import Site
from tests.support.pages import page, redirect, sitemap, text, xml

AGENT = "https://signature-agent.test"
TEST_KEY = SigningKey(base64.urlsafe_b64decode("n4Ni-HpISpVObnQMW0wOhCKROaIKqKtW_2ZYb2p9KcU="))
TIMES = {
    "created": datetime.fromtimestamp(1735689600, UTC),
    "expires": datetime.fromtimestamp(4889289600, UTC),
}
DIRECTORY = "/.well-known/http-message-signatures-directory"


def test_a_request_is_signed_as_in_the_draft():
    nonce = (
        "n9p433xm+NJ3ph3upfBIGmsuwHw387YV7Q/F+6BSpGCVjYCqQw6rznNA8PVVLySrAWsv0hQtFioQb6E1YsauiA=="
    )
    url = "https://example.com/path/to/resource"
    assert TEST_KEY.request_headers(url, AGENT, "dictionary", "sig2", nonce=nonce, **TIMES) == {
        "Signature-Agent": 'sig2="https://signature-agent.test"',
        "Signature-Input": 'sig2=("@authority" "signature-agent";key="sig2");created=1735689600;'
        'keyid="poqkLGiymh_W0uP6PZFw-dvez3QJT5SolqXBCW38r0U";alg="ed25519";expires=4889289600;'
        f'nonce="{nonce}";tag="web-bot-auth"',
        "Signature": "sig2=:CGokAoY/FrPpyuzTe1Fb2kLTAH9Idw6qSFd1+D77r1firsMRCxeuLu5e6O+ek3zQgDMAzji"
        "XtLVfqE00xnABCQ==:",
    }


def test_a_request_is_signed_as_in_cloudflares_manual():
    nonce = (
        "e8N7S2MFd/qrd6T2R3tdfAuuANngKI7LFtKYI/vowzk4lAZYadIX6wW25MwG7DCT9RUKAJ0qVkU0mEeLElW1qg=="
    )
    times = TIMES | {"expires": datetime.fromtimestamp(1735693200, UTC)}
    url = "https://example.com/path/to/resource"
    assert TEST_KEY.request_headers(url, AGENT, "string", "sig2", nonce=nonce, **times) == {
        "Signature-Agent": '"https://signature-agent.test"',
        "Signature-Input": 'sig2=("@authority" "signature-agent");created=1735689600;'
        'keyid="poqkLGiymh_W0uP6PZFw-dvez3QJT5SolqXBCW38r0U";alg="ed25519";expires=1735693200;'
        f'nonce="{nonce}";tag="web-bot-auth"',
        "Signature": "sig2=:jdq0SqOwHdyHr9+r5jw3iYZH6aNGKijYp/EstF4RQTQdi5N5YYKrD+mCT1HA1nZDsi6nJKu"
        "HxUi/5Syp3rLWBA==:",
    }


@pytest.mark.parametrize(
    ("settings", "sent"),
    [({}, f'"{AGENT}"'), ({"signature_form": "dictionary"}, f'sig1="{AGENT}"')],
)
def test_the_agent_is_a_string_unless_a_site_asks_for_a_dictionary(catalog, settings, sent):
    site = with_settings(Site(url="https://example.com/"), {"signature_agent": AGENT, **settings})
    assert Credentials(catalog, site).headers_for(site.url)["Signature-Agent"] == sent


def test_the_directory_is_signed_as_in_the_test_vector():
    headers = TEST_KEY.directory_headers(AGENT, **TIMES)
    assert headers["Content-Digest"] == "sha-256=:CADMT2aBdV/rqQr/NIru64ERQkCobVvllA4V0fLFDu0=:"
    assert headers["Signature"] == (
        "binding0=:yiHq0TXrbpzbmlttAQMpYoAufitFJUWuNsakB7QQMoN0EHbo5o51bZRVR8az/ptTWCwllix9clrKXfGK"
        "wdPzBg==:"
    )


@pytest.mark.parametrize("url", ["http://[::1]:81/", "https://a_b.example/%zz [é]?|", "http://a/"])
def test_any_address_that_is_crawled_can_be_signed(url):
    assert TEST_KEY.request_headers(url, AGENT, "string")["Signature"].startswith("sig1=:")


def test_signatures_go_only_where_the_token_goes(catalog):
    site = Site(url="https://example.com/", signature_agent=AGENT)
    credentials = Credentials(catalog, site)
    urls = ["https://www.example.com/a", "http://example.com/a", "https://cdn.example.com/a"]
    assert [url for url in urls if "Signature" in credentials.headers_for(url)] == urls[:1]
    assert "Signature" not in Credentials(catalog, Site(url=site.url)).headers_for(site.url)


@pytest.mark.parametrize("typed", ["Signature-Agent.test", f"{AGENT}:443/", AGENT + DIRECTORY])
def test_the_agent_is_read_as_an_origin(typed):
    assert with_settings(Site(url="a.example"), {"signature_agent": typed}).signature_agent == AGENT


@pytest.mark.parametrize("typed", ["http://a.example", f"{AGENT}/search", 'https://a"b.example'])
def test_an_agent_that_verifiers_would_ignore_is_refused(typed):
    with pytest.raises(ConfigError, match="public https address"):
        with_settings(Site(url="a.example"), {"signature_agent": typed})


def test_a_site_can_verify_a_crawl_with_the_published_key(product, site, other):
    other.routes = {"/map.xml": xml(sitemap(f"{site.url}/moved"))}
    site.routes = {
        "/robots.txt": text(f"Sitemap: {other.url}/map.xml"),
        "/": page("home"),
        "/moved": redirect("/a"),
        "/a": page("apple"),
    }
    product.configure(site.url, signature_agent=AGENT)
    product.output("crawl")
    with product.serve() as service:
        directory = httpx.get(service.url + DIRECTORY, headers={"Host": "impostor.example"})
    assert directory.headers["Content-Type"] == "application/http-message-signatures-directory+json"
    keys = {
        key["kid"]: Ed25519PublicKey.from_public_bytes(base64.urlsafe_b64decode(key["x"] + "="))
        for key in directory.json()["keys"]
    }
    resolver = SimpleNamespace(resolve_public_key=keys.__getitem__)
    verify = HTTPMessageVerifier(
        signature_algorithm=algorithms.ED25519, key_resolver=resolver
    ).verify

    directory.request = httpx.Request("GET", AGENT + DIRECTORY)
    assert verify(directory, expect_tag="http-message-signatures-directory", body=directory.content)
    # The other requests are anonymous, to see which pages are public.
    signed = [hit for hit in site.hits if "UID/" in hit.headers["User-Agent"]]
    assert {hit.path for hit in signed} >= site.routes.keys()
    for hit in signed:
        request = SimpleNamespace(method="GET", url=site.url + hit.path, headers=dict(hit.headers))
        assert verify(request, expect_tag="web-bot-auth")
    assert other.hits and not any("Signature" in hit.headers for hit in other.hits)
