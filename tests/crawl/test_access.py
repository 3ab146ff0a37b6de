"""Secured sites, and where secrets may go."""

import asyncio
import base64
import ssl
import subprocess

import aiohttp
import pytest

from sitesearch.crawl.http.connections import Connections, PrivateAddress, is_public
from sitesearch.model.site import Site as Settings
from tests.support.pages import Reply, page, redirect, sitemap, text, xml

SECRETS = {
    "LOGIN": "me:open-sesame",
    "KEY": "a-long-api-key-value",
    "COOKIES": "sid=abc123abc123abc",
}


def test_the_token_and_credentials_open_their_site_and_reach_nothing_else(site, other, product):
    product.env |= SECRETS
    agent = product.output("user-agent", site.url).strip()
    wanted = {
        "User-Agent": agent,
        "Authorization": f"Basic {base64.b64encode(SECRETS['LOGIN'].encode()).decode()}",
        "X-Api-Key": SECRETS["KEY"],
        "Cookie": SECRETS["COOKIES"],
    }
    inside = {
        "/robots.txt": redirect(f"{other.url}/robots.txt"),
        "/map": redirect(f"{other.url}/map"),
        "/": page("home", body=f"You sent {agent} and {SECRETS['KEY']} and {SECRETS['COOKIES']}."),
        "/a": page("listed"),
    }
    other.routes = {
        "/robots.txt": text(f"Sitemap: {site.url}/map"),
        "/map": xml(sitemap(f"{site.url}/a")),
    }

    def gate(hit):
        passes = all(hit.headers[name] == value for name, value in wanted.items())
        return inside[hit.path] if passes else Reply(status=403)

    site.fallback = gate
    arguments = [
        f"domain={site.url}",
        "auth=LOGIN",
        "cookies=COOKIES",
        'headers={"X-Api-Key":"KEY"}',
    ]
    done = product.run("scrapy", "crawl", "site", "-L", "DEBUG", *(f"-a{a}" for a in arguments))
    assert done.returncode == 0, done.stderr
    assert set(product.documents()) == {"/", "/a"}
    stored = b"".join(path.read_bytes() for path in (product.folder / "data").glob("catalog*"))
    seen = [
        done.stderr,
        product.output("export"),
        str(stored),
        *(str(h.headers) for h in other.hits),
    ]
    secrets = [agent.partition("UID/")[2][:-1], wanted["Authorization"], *SECRETS.values()]
    assert other.hits and not [secret for secret in secrets for place in seen if secret in place]
    assert product.output("user-agent", site.url, "--rotate").strip() != agent


def test_tls_is_verified_and_a_ca_bundle_admits_an_intranet(site, product, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), *names], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    accept = site.server.get_request

    def accept_tls():
        connection, address = accept()
        return context.wrap_socket(connection, server_side=True), address

    site.server.get_request = accept_tls
    site.routes = {"/": page("home")}
    bare = site.url.removeprefix("http://")
    refused = product.try_crawl(bare)
    assert refused.returncode and "ca_bundle" in refused.stderr and not site.hits
    assert set(product.crawl(bare, ca_bundle=str(certificate))) == {"/"}


def test_a_public_site_cannot_send_us_to_a_private_address(other):
    async def fetch():
        connections = Connections(Settings(url="https://example.com/"))
        connections._site_is_private = False  # which spares the test a look-up of that name
        try:
            await (await connections.client_for(other.url, proxied=False)).get(other.url)
        finally:
            await connections.close()

    with pytest.raises(aiohttp.ClientConnectorError) as refusal:
        asyncio.run(fetch())
    assert isinstance(refusal.value.os_error, PrivateAddress) and not other.hits
    assert not is_public("::ffff:127.0.0.1")


def test_a_proxy_from_the_environment_is_used(site, other, product):
    other.routes = {f"{site.url}/": page("proxied")}
    product.env |= {"http_proxy": other.url, "no_proxy": ""}
    assert product.crawl(site.url)["/"]["title"] == "proxied" and not site.hits
