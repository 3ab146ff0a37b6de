"""Many rows at once are stored and found as they are one by one."""

from sitesearch.catalog.sites import registry
from sitesearch.catalog.urls import pages, pending
from sitesearch.model.document import page_id
from sitesearch.model.fetch import PageRecord
from sitesearch.model.verdict import Reason


def record(number, title):
    url = f"https://example.com/{number}"
    return PageRecord(
        id=page_id(url),
        url=url,
        reason=list(Reason)[number % 5],
        title=title,
        eligible=number % 2 == 0,
        failing_since=number / 2 or None,
    )


def test_the_values_of_many_rows_are_converted_for_their_columns(catalog):
    site = registry.ensure_host_site(catalog, "https://example.com/", "default")
    expected = {each.url: each for each in (record(n, f"é\ufffd{n}") for n in range(30))}

    with catalog.write() as connection:
        pages.save(connection, site.id, [record(n, "old") for n in range(30)])
        pages.save(connection, site.id, [record(n, f"é\ud800{n}") for n in range(30)])
        assert pages.find(connection, site.id, [*expected, "https://example.com/x"]) == expected


def test_clearing_many_pending_rows_keeps_those_that_changed_meanwhile(catalog):
    with catalog.write() as connection:
        pending.add(connection, "default", 1, map(str, range(30)))
        stamps = pending.stamps_after(connection, "default", "", None)
        pending.clear(connection, "default", stamps | {"7": 0})
        assert list(pending.stamps_after(connection, "default", "", None)) == ["7"]
