"""What an address says about a login."""

import pytest

from sitesearch.policy.sessions import is_for_administrators, says_refused


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        *((path, True) for path in ("/admin", "/admin/users", "/blog/wp-admin/", "/admin.php")),
        *((path, False) for path in ("/members/", "/admin-guide", "/badminton", "/?next=/admin")),
    ],
)
def test_addresses_for_administrators(path, expected):
    assert is_for_administrators(f"https://admin.example.com{path}") == expected


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        *((path, True) for path in ("/?login=failed", "/?error", "/?login_error=1&next=/")),
        *((path, False) for path in ("/", "/error", "/?error=0", "/?error=&login=ok")),
    ],
)
def test_addresses_that_report_a_refusal(path, expected):
    assert says_refused(f"https://example.com{path}") == expected
