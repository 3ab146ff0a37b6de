"""How a fetch result changes a page record, and which changes are staged."""

from msgspec.structs import replace

from sitesearch.model.fetch import FetchResult, PackedContent
from sitesearch.model.verdict import INDEXED, Action, Reason, Verdict
from sitesearch.policy import responses
from sitesearch.policy.decider import FAILURE_GRACE_PERIOD, Risk, decide

URL = "http://example.com/a"


def fetched(verdict=INDEXED, at=0.0, text="text", title="Title"):
    content = (
        PackedContent(b"", b"", text + title, text, "", text, title) if verdict is INDEXED else None
    )
    return FetchResult(url=URL, verdict=verdict, at=at, content=content)


RECORD = decide(None, fetched()).page


def test_a_failing_page_is_kept_for_a_week_and_a_success_starts_the_week_again():
    failure = responses.failure("500")
    failing = decide(RECORD, fetched(failure, 10)).page
    assert decide(failing, fetched(failure, FAILURE_GRACE_PERIOD)).page.reason is Reason.INDEXED
    late = decide(failing, fetched(failure, FAILURE_GRACE_PERIOD + 10))
    assert (late.page.reason, late.risk) == (Reason.FETCH_FAILED, Risk.REMOVAL)
    assert decide(failing, fetched(at=20)).page.failing_since is None


def test_only_the_owners_own_rule_removes_a_page_without_the_guard():
    assert decide(RECORD, fetched(responses.status_verdict(404))).risk is Risk.REMOVAL
    by_rule = decide(RECORD, fetched(Verdict(Action.REMOVE, Reason.PATH_RULE)))
    assert by_rule.needs_flush and by_rule.risk is None


def test_a_limit_keeps_an_indexed_page_and_a_crawl_keeps_an_imported_one():
    assert decide(RECORD, fetched(Verdict(Action.SKIP, Reason.LIMIT))).page is RECORD
    imported = replace(RECORD, imported=True)
    assert decide(imported, fetched(responses.status_verdict(404))).page is imported


def test_a_fetch_result_older_than_the_last_check_changes_nothing():
    newer = decide(RECORD, fetched(at=10, text="newer")).page
    assert decide(newer, fetched(at=9)).page is newer


def test_an_edit_is_applied_at_once_and_a_replacement_is_staged():
    assert not decide(RECORD, fetched()).needs_flush
    edit = decide(RECORD, fetched(text="edited"))
    assert edit.needs_flush and edit.risk is None
    assert decide(RECORD, fetched(text="sorry", title="Down")).risk is Risk.REPLACEMENT
    assert decide(RECORD, fetched(text="sorry"), read_hashes={"sorry"}).risk is Risk.REPLACEMENT
