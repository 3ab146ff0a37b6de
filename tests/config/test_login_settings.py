"""The settings for logging in, and for who may read a site's pages."""

import pytest

from sitesearch.catalog.sites import registry
from sitesearch.config.site import with_settings
from sitesearch.model.errors import ConfigError
from sitesearch.model.site import Login, OAuth, Site

SITE = Site(url="https://example.com/docs/")
FORM = {"url": "/login", "fields": {"password": "CRAWL_PASSWORD"}}
CLIENT = {"token_url": "https://id.example/token", "client_id": "ID", "client_secret": "SECRET"}


def test_they_are_read_from_text_as_from_tables_and_blank_text_takes_them_away():
    site = with_settings(
        SITE,
        {
            "login": '{"url": "/login", "fields": {"pw": "PW"}, "hosts": ["SSO.example"]}',
            "oauth": CLIENT,
            "access": "Members",
            "groups": '{"/hr/": ["hr", "Vorstand Süd"], "*.pdf$": "staff"}',
        },
    )
    assert site.login == Login("https://example.com/login", {"pw": "PW"}, ("https://sso.example",))
    assert site.oauth == OAuth(**CLIENT)
    assert site.access == "members" and site.has_credentials
    assert site.groups == {"/hr/": ("hr", "Vorstand Süd"), "*.pdf$": ("staff",)}
    assert with_settings(site, {}) == site
    assert with_settings(site, dict.fromkeys(("login", "oauth", "access", "groups"), "")) == SITE


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"access": "private"}, "auto, public and members"),
        ({"groups": {"/hr/": []}}, "names no group"),
        ({"groups": {"/hr/": [" "]}}, "1 to 100 characters"),
        ({"groups": {"/hr/": ["x" * 101]}}, "1 to 100 characters"),
        ({"groups": {"/hr/": ["a\nb"]}}, "no control character"),
        ({"groups": {"hr": ["hr"]}}, "would match no path"),
        ({"groups": "hr"}, "An example"),
        ({"login": "hunter2!"}, "An example"),
        ({"login": {"url": "/login"}}, "missing required field fields"),
        ({"login": FORM | {"fields": {}}}, "must name each input"),
        ({"login": FORM | {"fields": {"pw": "hunter2!"}}}, "login.fields.pw must be the name"),
        ({"login": FORM | {"fields": {"pw": "SITESEARCH_SECRET"}}}, "must never be sent"),
        ({"headers": {"X-Key": "SITESEARCH_EMBEDDINGS_API_KEY"}}, "must never be sent"),
        ({"cookies": "SITESEARCH_ALERTS"}, "must never be sent"),
        ({"login": FORM | {"url": "https://me:hunter2!@example.com/"}}, "user name or password"),
        ({"login": FORM | {"url": "http://example.com/login"}}, "unencrypted"),
        ({"login": FORM | {"url": "example.com/login"}}, "starts with /"),
        ({"login": FORM | {"hosts": ["*.example.com"]}}, "whole host names"),
        ({"oauth": CLIENT | {"client_secret": "hunter2!"}}, "oauth.client_secret must be"),
        ({"oauth": CLIENT | {"parameters": {"client_secret": "hunter2!"}}}, "sent anyway"),
        ({"oauth": CLIENT, "auth": "LOGIN"}, "Keep one"),
    ],
)
def test_a_wrong_one_is_refused_with_the_remedy_and_without_repeating_a_secret(given, said):
    with pytest.raises(ConfigError, match=said) as raised:
        registry.check(with_settings(SITE, given))
    assert "hunter2" not in str(raised.value)
