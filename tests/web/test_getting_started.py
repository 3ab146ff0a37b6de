"""The steps of docs/getting-started.md, apart from the installation and those that need root."""

import re
import shlex

import httpx

from tests.support.console import Owner, text_of
from tests.support.doc_examples import examples
from tests.support.pages import page
from tests.support.product import Product
from tests.support.proxies import documented_nginx
from tests.support.serving import serving

PAGE, PUBLIC = "getting-started.md", "https://search.example.com"
CERTIFICATES = "/etc/letsencrypt/live/search.example.com"
NGINX_CHANGES = {
    "listen [::]:443 ssl;": "",
    f"{CERTIFICATES}/fullchain.pem": "tls.crt",
    f"{CERTIFICATES}/privkey.pem": "tls.key",
}


def test_the_steps_lead_to_a_public_search_and_a_private_console(tmp_path, site):
    site.routes = {
        "/": page("home", "/contact", "/archive/1999"),
        "/contact": page("contact", body="<p>Our opening hours are short.</p>"),
        "/archive/1999": page("archive"),
    }
    options = re.search("ExecStart=.*sitesearch serve (.*)", examples(PAGE, "ini")[0].text)[1]
    lines = (line for each in examples(PAGE, "sh") for line in each.text.splitlines())
    commands = [
        shlex.split(re.sub(r" (https://)?example\.com", f" {site.url}", line))[1:]
        for line in lines
        if line.startswith("sitesearch ")
    ]
    product = Product(tmp_path)
    printed = {command[0]: product.output(*command) for command in commands}
    assert "/contact" in printed["search"] and "3  indexed" in printed["report"]
    assert "/contact is indexed" in printed["diagnose"]

    with (
        serving(tmp_path, *options.split()) as service,
        documented_nginx(PAGE, service.url, NGINX_CHANGES) as proxy,
        httpx.Client(base_url=proxy, verify=False, trust_env=False) as visitor,
    ):
        key = service.key()
        code = examples(PAGE, "html")[0].text.replace("SEARCH_KEY", key).splitlines()
        assert [line for line in printed["keys"].splitlines() if line.startswith("<")] == code

        assert visitor.get("/api/v1/search", params={"key": key}).json()["total"] == 2
        ping = visitor.post("/api/v1/ping", params={"key": key}, json={"url": f"{site.url}/"})
        assert ping.status_code == 202
        closed = "/console", "/console/login", "/metrics", "/api/v1/admin/sites"
        assert {visitor.get(path).status_code for path in closed} == {403}

        # The console is opened on loopback, and yet its code has the public address.
        owner = Owner(service)
        box, instant = (owner.get(f"collections/default/{path}") for path in ("box", "instant"))
        assert f"{text_of(box, '#button')} {text_of(instant, '#snippet')}" == " ".join(code)
        assert "Arriving" in text_of(instant) and "only on this computer" not in text_of(instant)
        admin = {"Authorization": f"Bearer {service.keys()['admin']}"}
        answer = service.http.get("/api/v1/admin/collections/default/embed-code", headers=admin)
        assert answer.json()["search_page"].startswith(f"{PUBLIC}/search?")
