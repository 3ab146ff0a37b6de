import pytest
from msgspec.structs import replace

from sitesearch.model.fetch import FetchResult, PackedContent
from sitesearch.model.verdict import INDEXED, Action, Reason, Verdict
from sitesearch.policy import responses
from sitesearch.policy.decider import FAILURE_PATIENCE, Risk, decide
from sitesearch.policy.guard import SiteHealth, StagedChange, review
from sitesearch.policy.throttle import Throttle

URL = "http://example.com/a"


def seen(verdict=INDEXED, at=0.0, text="text", title="Title"):
    content = (
        PackedContent(b"", b"", text + title, text, "", text, title) if verdict is INDEXED else None
    )
    return FetchResult(url=URL, verdict=verdict, at=at, content=content)


KNOWN = decide(None, seen()).page


def test_a_failing_page_is_kept_for_a_week_and_a_success_starts_the_week_again():
    failure = responses.failure("500")
    failing = decide(KNOWN, seen(failure, 10)).page
    assert decide(failing, seen(failure, FAILURE_PATIENCE)).page.reason is Reason.INDEXED
    late = decide(failing, seen(failure, FAILURE_PATIENCE + 10))
    assert (late.page.reason, late.risk) == (Reason.FETCH_FAILED, Risk.REMOVAL)
    assert decide(failing, seen(at=20)).page.failing_since is None


def test_only_the_owners_own_rule_removes_a_page_without_the_guard():
    assert decide(KNOWN, seen(responses.status_verdict(404))).risk is Risk.REMOVAL
    by_rule = decide(KNOWN, seen(Verdict(Action.REMOVE, Reason.PATH_RULE)))
    assert by_rule.needs_flush and by_rule.risk is None


def test_a_limit_and_a_crawl_leave_alone_what_they_have_no_say_over():
    assert decide(KNOWN, seen(Verdict(Action.SKIP, Reason.LIMIT))).page is KNOWN
    imported = replace(KNOWN, imported=True)
    assert decide(imported, seen(responses.status_verdict(404))).page is imported


def test_an_answer_that_was_overtaken_by_a_newer_one_changes_nothing():
    newer = decide(KNOWN, seen(at=10, text="newer")).page
    assert decide(newer, seen(at=9)).page is newer


def test_an_edit_lands_at_once_and_a_replacement_waits():
    assert not decide(KNOWN, seen()).needs_flush
    edit = decide(KNOWN, seen(text="edited"))
    assert edit.needs_flush and edit.risk is None
    assert decide(KNOWN, seen(text="sorry", title="Down")).risk is Risk.REPLACEMENT
    assert decide(KNOWN, seen(text="sorry"), met={"sorry"}).risk is Risk.REPLACEMENT


def removals(count, target=""):
    return [
        StagedChange(f"/{n}", Risk.REMOVAL, Reason.GONE, "", target.format(n), "", str(n), True)
        for n in range(count)
    ]


def health(indexed, survivors, start_failed=False, start="/"):
    return SiteHealth(
        indexed=indexed,
        survivors=survivors,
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
    renamed = [replace(proposal, soft_error_hash=f"new {proposal.url}") for proposal in same]
    assert review(renamed, health(3, 3)) is None


def test_overload_slows_every_request_until_the_site_recovers():
    throttle = Throttle()
    assert throttle.wait(0, 0) == throttle.wait(0, 0) == 0
    for _ in range(8):  # eight requests that were under way together count once
        throttle.note_overload(1, sent_at=0, status=429, retry_after=2)
    assert throttle.wait(1, 0) == 2
    assert throttle.wait(3, 0) == 0
    assert throttle.wait(3, 0) == pytest.approx(0.1)
    for _ in range(30):
        throttle.note_success()
    assert throttle.wait(3, 0) == 0


@pytest.mark.parametrize(
    ("header", "seconds"),
    [("120", 120), ("Thu, 01 Jan 1970 00:01:40 GMT", 60), ("soon", 0), ("-5", 0)],
)
def test_retry_after_is_seconds_or_a_date(header, seconds):
    assert responses.retry_after(header, now=40) == seconds
