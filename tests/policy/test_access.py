"""Who may read a page, by its own groups, its path and the site's `access`."""

from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sitesearch.model.access import audience_of, covers, may_read
from sitesearch.model.fetch import PageRecord
from sitesearch.model.site import Site
from sitesearch.model.verdict import Reason
from sitesearch.policy.access import AccessRules

ROOT = "https://example.com"
GROUPS = {
    "/hr/": ("hr", "board"),
    "/hr/jobs/": ("public",),
    "*.pdf$": ("public",),
    "/news/": ("public",),
}


def audience(path="/a", site=(), **record):
    page = PageRecord(id="", url=ROOT + path, reason=Reason.INDEXED, **record)
    access = AccessRules(Site(url=ROOT, **dict(site))).of(page)
    assert bool(access.audience) == bool(access.cause) == bool(access.remedy)
    return access.audience


@pytest.mark.parametrize(
    ("access", "reason", "expected"),
    [("auto", "", ""), ("auto", "x", "members"), ("public", "x", ""), ("members", "", "members")],
)
def test_access_decides_where_no_group_is_given(access, reason, expected):
    assert audience(site={"access": access}, private_reason=reason) == expected


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("/hr/pay", "board\nhr"),
        ("/hr/jobs/1", ""),
        ("/hr/pay.pdf", "board\nhr"),
        ("/news/1", ""),
        ("/hr", "board\nhr"),
        ("/HR/Pay", "board\nhr"),
        ("/NEWS/1", "members"),
        ("/other", "members"),
    ],
)
def test_a_pattern_publishes_inside_a_private_one_only_if_it_extends_it(path, expected):
    assert audience(path, {"groups": GROUPS}, private_reason="x") == expected


def test_a_pages_own_groups_come_first():
    assert audience("/news/1", {"groups": GROUPS, "access": "public"}, groups="vip") == "vip"
    assert audience("/hr/pay", {"groups": GROUPS}, groups="public") == ""


def test_a_second_address_is_as_private_as_its_canonical_page():
    assert audience("/node/12", {"groups": GROUPS}, canonical=f"{ROOT}/hr/pay") == "board\nhr"
    public = f"{ROOT}/news/1"
    assert (
        audience("/node/9", {"groups": GROUPS}, canonical=public, private_reason="x") == "members"
    )


def test_what_a_nested_site_makes_private_is_private_in_the_other():
    def of(own, other, **record):
        page = PageRecord(id="", url=f"{ROOT}/hr/pay", reason=Reason.INDEXED, **record)
        return AccessRules(own, [other]).of(page).audience

    outer, inner = partial(Site, url=ROOT), partial(Site, url=f"{ROOT}/hr/")
    assert of(inner(), outer(access="members")) == of(outer(), inner(access="members")) == "members"
    assert of(inner(), outer(groups=GROUPS)) == "board\nhr"
    assert of(inner(access="public"), outer(access="members")) == ""
    assert of(inner(), outer(access="public"), private_reason="x") == "members"


def test_an_imported_row_is_private_on_a_site_with_credentials():
    assert audience(imported=True) == ""
    assert audience(site={"auth": "LOGIN"}, imported=True) == "members"


names = st.frozensets(st.sampled_from("abc"))


@given(names, names, names)
def test_a_reader_of_a_covered_audience_reads_the_wider_one(wider, narrower, visitor):
    wider, narrower = audience_of(wider), audience_of(narrower)
    assert not (covers(wider, narrower) and may_read(visitor, narrower)) or may_read(visitor, wider)
