"""Crawling as an OAuth 2 client."""

import itertools
import json
import secrets

from tests.support.logins import crawl, form_of, sorted_pages, stored_bytes
from tests.support.pages import Reply, page

SECRET = "a long client secret"


def test_a_token_is_renewed_and_a_refused_client_removes_nothing(site, other, product):
    valid, issued, accepted, uses = set(), [], [SECRET], itertools.count(1)
    paths = [f"/{n}" for n in range(12)]

    def token(hit):
        wanted = {"grant_type": "client_credentials", "scope": "read", "audience": "docs"}
        form = form_of(hit)
        if not (wanted.items() <= form.items() and form.get("client_secret") in accepted):
            return Reply('{"error": "invalid_client"}', "application/json", 401)
        issued.append(secrets.token_urlsafe(24))
        valid.add(f"Bearer {issued[-1]}")
        answer = {"access_token": issued[-1], "token_type": "Bearer", "expires_in": "3600"}
        return Reply(json.dumps(answer), "application/json")

    def guarded(hit):
        given = hit.headers["Authorization"]
        if given and next(uses) == 8:
            valid.clear()
        if given not in valid or hit.path == "/admin":
            return Reply(status=401)
        return page(f"page {hit.path}", *paths, "/admin", body=f"<p>You sent {given}</p>")

    other.routes["/token"], site.fallback = token, guarded
    product.env |= {"ID": "crawler", "SECRET": SECRET}
    product.config.write_text(
        f'[[sites]]\nurl = "{site.url}"\nsources = ["links"]\n[sites.oauth]\n'
        f'token_url = "{other.url}/token"\nclient_id = "ID"\nclient_secret = "SECRET"\n'
        'scope = "read"\nparameters = { audience = "docs" }'
    )
    log = crawl(product, site)
    assert sorted_pages(product) == (set(), {"/", *paths}) and 2 <= len(issued) <= 5
    sent_to_site, sent_to_other = (str([h.headers.items() for h in s.hits]) for s in (site, other))
    everywhere = log + stored_bytes(product) + product.output("export") + sent_to_other
    assert not [each for each in (SECRET, *issued) if each in everywhere]
    assert "Basic" not in sent_to_site and "UID/" not in sent_to_other

    accepted.clear()
    other.hits.clear()
    assert "(invalid_client)" in crawl(product, site, succeeds=False)
    assert len(other.hits) == 2 and sorted_pages(product) == (set(), {"/", *paths})
