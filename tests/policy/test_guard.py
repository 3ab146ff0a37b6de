"""Which staged changes the guard holds."""

import pytest
from msgspec.structs import replace

from sitesearch.model.fetch import StartPage
from sitesearch.model.verdict import Reason
from sitesearch.policy.decider import Risk
from sitesearch.policy.guard import SiteHealth, StagedChange, review
from sitesearch.policy.responses import LIKE_ANY_ADDRESS

HOME = StartPage(url="/", title="Home", soft_error_hash="home", links=tuple("abcdefgh"))
NOTICE = StartPage(url="/", title="Back soon", soft_error_hash="notice", links=("status",))
REASONS = {404: Reason.GONE, 401: Reason.FORBIDDEN, 403: Reason.FORBIDDEN, 200: Reason.NOINDEX}
REASONS |= {0: Reason.ROBOTS_TXT, 302: Reason.REDIRECT}


def removals(count, status=404, target="", first=0):
    return [
        StagedChange(
            f"/{n}", Risk.REMOVAL, REASONS[status], "", target.format(n), "", str(n), True, status
        )
        for n in range(first, first + count)
    ]


def replacements(count, text="notice", first=0):
    return [
        StagedChange(
            f"/{n}", Risk.REPLACEMENT, Reason.INDEXED, "", "", text.format(n), str(n), True
        )
        for n in range(first, first + count)
    ]


def health(indexed, intact=1, start=HOME, **more):
    return SiteHealth(indexed=indexed, intact_pages=intact, start=start, usual_start=HOME, **more)


@pytest.mark.parametrize(
    ("count", "status", "indexed", "held"),
    [
        (10, 404, 14, False),
        (11, 404, 44, False),
        (11, 404, 43, True),
        (10, 404, 11, True),
        (5, 404, 6, True),
        (4, 404, 5, False),
        (99, 401, 100, False),
        (99, 200, 100, False),
        (99, 0, 100, False),
        (75, 403, 100, False),
        (76, 403, 100, True),
    ],
)
def test_how_many_pages_a_healthy_site_may_lose(count, status, indexed, held):
    assert (review(removals(count, status), health(indexed)) is not None) == held


def test_withdrawn_pages_go_while_others_are_held():
    gone = removals(20)
    hold = review(gone + removals(10, 401, first=20), health(50))
    assert hold.urls == {change.url for change in gone} and not hold.is_outage


@pytest.mark.parametrize(
    "site",
    [
        health(100, 99, start=None, start_failed=True),
        health(100, 99, start=NOTICE),
        health(100, 0, start=replace(NOTICE, url="/login")),
        health(100, 99, start=replace(HOME, noindex=True)),
        health(100, 99, start=StartPage(url="/", title="", soft_error_hash="", links=())),
    ],
)
@pytest.mark.parametrize("status", [404, 401, 200])
def test_nothing_goes_while_the_start_page_is_not_well_even_for_the_owner(site, status):
    hold = review(removals(1, status), site, requested=["/0"])
    assert hold.is_outage and hold.urls == {"/0"}


def test_a_start_page_with_a_new_title_or_address_is_still_well():
    for start in (replace(HOME, title="Sale", soft_error_hash="sale"), replace(HOME, url="/en/")):
        assert review(removals(1), health(100, 0, start=start)) is None


def test_a_small_site_may_move_but_not_vanish_behind_a_login():
    assert review(removals(5, 302, "/en/{}"), health(5, 0, replace(HOME, url="/en/"))) is None
    login = replace(HOME, url="/login?next=/")
    assert review(removals(4, 302, "/login?next={}"), health(7, 2, login)).is_outage


def test_components_may_drop_any_share_of_a_site_but_not_all_with_its_start_page():
    dropped = [replace(change, reason=Reason.DROPPED) for change in removals(30)]
    assert review(dropped, health(31)) is None
    assert review([*dropped, replace(dropped[0], url="/")], health(31, 0)).is_outage


def test_a_site_with_no_start_page_must_show_another_sign_of_health():
    assert review(removals(2), health(2, 0, start=None)).is_outage
    assert review(removals(20, 401), health(30, 10, start=None)) is None
    assert review(removals(20, 401), health(30, 0, start=None, whole_site=False))


@pytest.mark.parametrize("losses", [removals, replacements])
def test_the_losses_of_earlier_runs_count_but_not_against_the_owner(losses):
    last = losses(1, first=10)
    assert review(last, health(31), applied=losses(9)) is None
    assert review(last, health(30), applied=losses(10)).urls == {"/10"}
    assert review(last, health(40), held=losses(10)).urls == {"/10"}
    assert review(last, health(40), held=losses(10), requested=["/10"]) is None


def test_a_held_page_stays_held_unless_the_site_withdraws_it():
    for status, held in ((404, True), (401, False)):
        changes = [replace(change, awaits_owner=True) for change in removals(1, status)]
        assert (review(changes, health(100, 99)) is not None) == held


def test_one_text_in_place_of_many_is_held_but_a_site_of_new_titles_is_not():
    assert "one and the same" in review(replacements(3), health(3, 0)).cause
    assert review(replacements(3, "new {}"), health(3, 0)) is None
    same_template = replace(HOME, soft_error_hash="notice")
    assert review(replacements(1), health(100, 99, same_template)).is_outage


def test_most_pages_showing_the_answer_to_any_address_may_be_an_outage():
    gone = [replace(change, reason=Reason.SOFT_404) for change in removals(8)]
    alike = [replace(change, evidence=LIKE_ANY_ADDRESS.evidence) for change in gone]
    assert review(gone, health(12, intact=4)) is None
    assert "one and the same text" in review(alike, health(12, intact=4)).cause
    assert review(alike, health(40, intact=32)) is None
