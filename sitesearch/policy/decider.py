"""What an observation does to a page's stored state."""

from collections.abc import Container
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import asdict, replace

from sitesearch.model.document import page_id
from sitesearch.model.fetch import FetchResult, PageRecord, Validators
from sitesearch.model.verdict import Action, Reason

FAILURE_PATIENCE = 7 * 86400.0
_SLOWEST_ANSWER = 600.0  # a check that is further ahead than this was stamped by a wrong clock
_NO_CONTENT = dict.fromkeys(
    (
        "digest",
        "fingerprint",
        "template_digest",
        "soft_error_hash",
        "title",
        "problems",
        "canonical_fault",
    ),
    "",
)


class Risk(StrEnum):
    """Why a change waits for the guard."""

    REMOVAL = "removal"
    REPLACEMENT = "replacement"  # an indexed page now reads as another page altogether
    ARRIVAL = "arrival"  # a new page that may be a login or maintenance page


class Decision(Struct, frozen=True):
    page: PageRecord  # the row to store
    needs_flush: bool = False  # the index must hear of it
    keeps_content: bool = True  # False when what was stored of the response is out of date
    risk: Risk | None = None


def decide(
    known: PageRecord | None,
    seen: FetchResult,
    met: Container[str] = (),
    suspect: Container[str] = (),
) -> Decision:
    """`met` holds the likenesses that the run has read so far, and `suspect` those that wait."""
    verdict = seen.verdict
    old = known or PageRecord(id=page_id(seen.url), url=seen.url, reason=verdict.reason)
    overtaken = 0 < old.checked_at - seen.at < _SLOWEST_ANSWER
    if overtaken or (old.imported and not seen.imported):
        return Decision(old)
    # A 304 confirms the status that the page had.
    status = old.status if seen.status == 304 else seen.status
    page = replace(old, found_on=seen.found_on or old.found_on, status=status)
    if verdict.action is Action.INDEX:
        return _index(page, seen, met, suspect)
    if verdict.action is Action.SKIP and old.eligible:
        return Decision(old)
    if verdict.action is Action.KEEP:
        since = seen.at if old.failing_since is None else old.failing_since
        page = replace(page, failure=verdict.evidence, failing_since=since, checked_at=seen.at)
        # A component's failure says nothing against the page, however long it lasts.
        is_excused = verdict.reason is Reason.COMPONENT_ERROR or seen.at - since < FAILURE_PATIENCE
        if old.eligible and is_excused:
            return Decision(page)
    else:
        page = replace(page, failure="", failing_since=None, checked_at=seen.at)
    return _leave_out(page, seen)


def _index(
    old: PageRecord, seen: FetchResult, met: Container[str], suspect: Container[str]
) -> Decision:
    content = seen.content
    if content is None and not old.eligible:
        # Another run took the page out while this one found it unchanged. Read it afresh next time.
        return Decision(replace(old, **asdict(Validators())))
    page = replace(
        old,
        **asdict(seen.validators),
        eligible=True,
        imported=seen.imported,
        canonical=seen.canonical,
        failure="",
        failing_since=None,
        checked_at=seen.at,
        eligible_at=seen.at,
    )
    if content is None or content.digest == old.digest:
        return Decision(page)
    page = replace(
        page,
        digest=content.digest,
        fingerprint=content.fingerprint,
        template_digest=content.template_digest,
        soft_error_hash=content.soft_error_hash,
        title=content.title,
        problems="\n".join(content.problems),
        changed_at=seen.at,
    )
    if not old.eligible:
        page = replace(page, reason=Reason.INDEXED, evidence="", target="")
        doubtful = seen.displaces or page.soft_error_hash in suspect
        return Decision(page, needs_flush=True, risk=Risk.ARRIVAL if doubtful else None)
    replaced = page.soft_error_hash != old.soft_error_hash and (
        page.title != old.title or page.soft_error_hash in met
    )
    return Decision(
        page, page.reason is Reason.INDEXED, risk=Risk.REPLACEMENT if replaced else None
    )


def _leave_out(old: PageRecord, seen: FetchResult) -> Decision:
    verdict = seen.verdict
    # A header on a 304 can take a page out. Its return must not hide behind the next 304.
    validators = Validators() if old.eligible and seen.content is None else seen.validators
    page = replace(
        old,
        **asdict(validators),
        **_NO_CONTENT,
        reason=verdict.reason,
        evidence=verdict.evidence,
        target=verdict.target,
        eligible=False,
        imported=False,
        canonical="",
    )
    # A removal that the owner's own rule asks for is never held, nor one by a changed component.
    is_new_code = seen.validators.extraction_hash != old.extraction_hash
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
