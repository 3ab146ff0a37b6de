"""The decider: how a fetch result changes a page record, and whether that change is risky."""

from collections.abc import Container
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import asdict, replace

from sitesearch.model.document import page_id
from sitesearch.model.fetch import NOT_COMPARED, FetchResult, PageRecord, Validators
from sitesearch.model.verdict import Action, Reason

FAILURE_GRACE_PERIOD = 7 * 86400.0  # an indexed page that keeps failing is removed after this long
# A fetch result is stale if the page record has a later check. If that check is later by more than
# this many seconds, it was stamped by a wrong clock, and the result counts after all.
_MAX_RESULT_DELAY = 600.0
_CLEARED_CONTENT = dict.fromkeys(
    (
        "digest",
        "fingerprint",
        "template_digest",
        "soft_error_hash",
        "title",
        "problems",
        "language",
        "version",
        "translation_key",
        "groups",
        "canonical_fault",
    ),
    "",
)


class Risk(StrEnum):
    """Why a change is staged for the guard to review, and not applied at once."""

    REMOVAL = "removal"  # an eligible page would be removed
    REPLACEMENT = "replacement"  # an indexed page now seems to be another page altogether
    ARRIVAL = "arrival"  # a new page would be added that may be a login or maintenance page


class Decision(Struct, frozen=True):
    """What the page writer should do with one fetch result."""

    page: PageRecord  # the page record to store
    needs_flush: bool = False  # the page's document in the index must be written or deleted
    keeps_content: bool = True  # False if the stored content is out of date and must be deleted
    risk: Risk | None = None  # None if the change is safe to apply at once


def decide(
    record: PageRecord | None,
    result: FetchResult,
    read_hashes: Container[str] = (),
    staged_hashes: Container[str] = (),
) -> Decision:
    """Decide what a fetch result means for the page's record, which is None for a new URL.

    `read_hashes` holds the soft-error hashes of the pages that the run has read so far, and
    `staged_hashes` those of the changes that it has staged.
    """
    verdict = result.verdict
    old = record or PageRecord(id=page_id(result.url), url=result.url, reason=verdict.reason)
    is_stale = 0 < old.checked_at - result.at < _MAX_RESULT_DELAY
    # An imported row always counts, even if a crawl has checked the page a moment after it.
    if not result.imported and (is_stale or old.imported):
        return Decision(old)
    # A 304 confirms the status that the page had.
    status = old.status if result.status == 304 else result.status
    page = replace(old, found_on=result.found_on or old.found_on, status=status)
    if verdict.action is Action.SKIP and old.eligible:
        return Decision(old)
    if verdict.action is Action.INDEX:
        decision = _decide_index(page, result, read_hashes, staged_hashes)
    else:
        decision = _decide_other(page, result)
    return _with_private_reason(decision, old, _private_reason(old, result))


def decide_while_staged(record: PageRecord | None, result: FetchResult) -> Decision | None:
    """Decide on the part of a staged change that cannot wait: that the page has become private."""
    if not (record and result.private_reason) or record.private_reason:
        return None
    return _with_private_reason(Decision(record), record, result.private_reason)


def _private_reason(old: PageRecord, result: FetchResult) -> str:
    """Only a result that is about the stored text, or replaces it, can make a page public."""
    found, content = result.private_reason, result.content
    if result.imported:  # a row must not publish the private page that it replaces
        return old.private_reason if old.eligible else ""
    if found or result.verdict.action is Action.KEEP:
        return found or old.private_reason
    if found is not None:
        return found
    return (
        f"{NOT_COMPARED} yet." if content and content.digest != old.digest else old.private_reason
    )


def _with_private_reason(decision: Decision, old: PageRecord, reason: str) -> Decision:
    if reason == old.private_reason:
        return decision
    has_new_readers = old.reason is Reason.INDEXED and not (reason and old.private_reason)
    page = replace(decision.page, private_reason=reason)
    return replace(decision, page=page, needs_flush=decision.needs_flush or has_new_readers)


def _decide_other(old: PageRecord, result: FetchResult) -> Decision:
    """Decide on a page whose verdict is not to index it."""
    verdict, page = result.verdict, old
    if verdict.action is Action.KEEP:
        since = result.at if old.failing_since is None else old.failing_since
        page = replace(page, failure=verdict.evidence, failing_since=since, checked_at=result.at)
        # A component's failure says nothing against the page, however long it lasts.
        is_tolerated = (
            verdict.reason is Reason.COMPONENT_ERROR or result.at - since < FAILURE_GRACE_PERIOD
        )
        if old.eligible and is_tolerated:
            return Decision(page)
    else:
        page = replace(page, failure="", failing_since=None, checked_at=result.at)
    return _decide_removal(page, result)


def _decide_index(
    old: PageRecord, result: FetchResult, read_hashes: Container[str], staged_hashes: Container[str]
) -> Decision:
    """Decide on a page whose verdict is to index it."""
    content = result.content
    if content is None and not old.eligible:
        # Another run removed the page while this one found it unchanged. Clearing the validators
        # makes the next crawl fetch it in full.
        return Decision(replace(old, **asdict(Validators())))
    page = replace(
        old,
        **asdict(result.validators),
        eligible=True,
        imported=result.imported,
        canonical=result.canonical,
        failure="",
        failing_since=None,
        checked_at=result.at,
        eligible_at=result.at,
    )
    if content is None:
        return Decision(page)
    # A record from before version 4 lacks these, even where its digest is the same.
    page = replace(
        page,
        language=content.language,
        version=content.version,
        translation_key=content.translation_key,
        groups="\n".join(content.groups),
    )
    # Deduplication never folds an imported page, so it is indexed even if it was a duplicate.
    is_arrival = not old.eligible or result.imported != old.imported
    if content.digest == old.digest and not is_arrival:
        return Decision(page)
    page = replace(
        page,
        digest=content.digest,
        fingerprint=content.fingerprint,
        template_digest=content.template_digest,
        soft_error_hash=content.soft_error_hash,
        title=content.title,
        problems="\n".join(content.problems),
        changed_at=result.at,
    )
    if is_arrival:
        page = replace(page, reason=Reason.INDEXED, evidence="", target="", canonical_fault="")
        may_be_soft_error = result.displaces or page.soft_error_hash in staged_hashes
        return Decision(page, needs_flush=True, risk=Risk.ARRIVAL if may_be_soft_error else None)
    replaced = page.soft_error_hash != old.soft_error_hash and (
        page.title != old.title or page.soft_error_hash in read_hashes
    )
    return Decision(
        page, page.reason is Reason.INDEXED, risk=Risk.REPLACEMENT if replaced else None
    )


def _decide_removal(old: PageRecord, result: FetchResult) -> Decision:
    """Decide on a page that must leave the index, or stay out of it."""
    verdict = result.verdict
    # A header on a 304 can remove a page. The validators are then cleared, because further 304s
    # would hide that the page may be indexed again.
    validators = Validators() if old.eligible and result.content is None else result.validators
    page = replace(
        old,
        **asdict(validators),
        **_CLEARED_CONTENT,
        reason=verdict.reason,
        evidence=verdict.evidence,
        target=verdict.target,
        eligible=False,
        imported=False,
        canonical="",
    )
    # The guard never holds a removal that the owner asks for, whether by a path rule or by a
    # changed component that now drops the page.
    is_new_code = old.extraction_hash not in ("", result.validators.extraction_hash)
    by_owner = verdict.reason is Reason.PATH_RULE or (
        verdict.reason is Reason.DROPPED and is_new_code
    )
    risky = old.eligible and not by_owner
    return Decision(
        page,
        needs_flush=old.reason is Reason.INDEXED,
        keeps_content=bool(validators.body_digest),
        risk=Risk.REMOVAL if risky else None,
    )
