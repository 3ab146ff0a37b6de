"""Which staged changes the guard holds."""

import pytest
from msgspec.structs import replace

from sitesearch.model.verdict import Reason
from sitesearch.policy.decider import Risk
from sitesearch.policy.guard import SiteHealth, StagedChange, review


def removals(count, target=""):
    return [
        StagedChange(f"/{n}", Risk.REMOVAL, Reason.GONE, "", target.format(n), "", str(n), True)
        for n in range(count)
    ]


def health(indexed, intact_pages, start_failed=False, start="/"):
    return SiteHealth(
        indexed=indexed,
        intact_pages=intact_pages,
        start_failed=start_failed,
        start_chain=[start] if start else [],
        whole_site=True,
    )


def test_a_small_site_may_move_but_not_vanish_behind_a_login():
    assert review(removals(5, "/en/{}"), health(5, 0, start="/0")) is None
    assert review(removals(5, "/login?next={}"), health(7, 2, start="/0"))


@pytest.mark.parametrize(
    ("count", "site", "held"),
    [
        (10, health(12, 2), False),
        (11, health(44, 33), False),
        (11, health(43, 32), True),
        (1, health(100, 99, start_failed=True), True),
        (3, health(3, 1, start="/0"), True),
        (3, health(6, 3, start="/0"), False),
        (2, health(30, 28, start=""), False),
        (2, health(2, 0, start=""), True),
    ],
)
def test_when_the_guard_holds_removals(count, site, held):
    assert (review(removals(count), site) is not None) == held


def test_one_text_in_place_of_many_is_held_but_a_site_of_new_titles_is_not():
    same = [
        StagedChange(f"/{n}", Risk.REPLACEMENT, Reason.INDEXED, "", "", "down", str(n), True)
        for n in range(3)
    ]
    assert "one and the same" in review(same, health(3, 0)).cause
    renamed = [replace(change, soft_error_hash=f"new {change.url}") for change in same]
    assert review(renamed, health(3, 3)) is None
