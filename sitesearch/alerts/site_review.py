"""The rules by which one site's alerts begin and end. docs/alerts.md lists them."""

import shlex
from dataclasses import dataclass, field

from msgspec.structs import replace

from sitesearch.alerts import failures, withdrawals, wording
from sitesearch.alerts.failures import CRAWL, Failure
from sitesearch.catalog.db.database import Connection
from sitesearch.catalog.monitoring.alerts import Alert, AlertKind
from sitesearch.catalog.scheduling import run_evidence
from sitesearch.catalog.scheduling.jobs import Job
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.catalog.urls import private_pages
from sitesearch.explain.holds import describe_hold
from sitesearch.model.errors import ErrorCode
from sitesearch.model.run import Run, RunStatus
from sitesearch.policy.guard import WINDOW

WITHDRAWAL_LIFETIME = 30 * 86400.0  # pages that are not back by then were meant to go
POLLS_GIVEN_UP_AFTER = 86400.0  # a failed poll is repeated sooner, unless it has been turned off
_NO_MESSAGE = ""


@dataclass
class SiteState:
    """What the catalog shows of one site."""

    site: StoredSite
    latest: dict[str, Run] = field(default_factory=dict)  # its latest run of each spider
    job: Job | None = None  # that of its full crawl
    failed_start: Failure | None = None
    is_crawling: bool = False
    held: int = 0
    is_holding: bool = False  # a run that holds changes has yet to end
    removed_at: float = 0  # when pages were last removed, if they are yet to be counted


@dataclass
class Changes:
    """What a review has decided."""

    opened: list[Alert] = field(default_factory=list)
    ended: list[tuple[Alert, str]] = field(default_factory=list)  # each with its last message
    continued: list[Alert] = field(default_factory=list)  # as another kind, with no message


@dataclass(frozen=True)
class SiteReview:
    """Compares a site's state with its open alerts, and adds what should change to `changes`."""

    connection: Connection
    state: SiteState
    open_alerts: dict[AlertKind, Alert]
    changes: Changes
    now: float

    def run(self) -> None:
        if not self._review_crawls():
            self._review_polls()
        self._review_hold()
        self._review_withdrawals()

    def _review_crawls(self) -> bool:
        """Return whether the site's crawl or its login is failing. The two share one alert."""
        state, open_alerts = self.state, self.open_alerts
        alert = open_alerts.get(AlertKind.LOGIN) or open_alerts.get(AlertKind.CRAWL)
        found = [*failures.crawl_failures(state.latest, state.job, self.now)]
        found += filter(None, [state.failed_start])
        if not (alert or found):
            return False
        succeeded_at = self._succeeded_at(CRAWL)
        current = [failure for failure in found if failure.at > succeeded_at]
        if alert and succeeded_at > alert.occurred_at and not current:
            if not self._is_flapping(CRAWL):
                self.changes.ended.append((alert, wording.CRAWL_SUCCEEDED))
            return False
        refused = [failure for failure in current if failure.has(ErrorCode.LOGIN_REFUSED)]
        if alert is None and current:
            self._begin_failure(max(refused or current, key=lambda failure: failure.at))
        elif alert and alert.kind is AlertKind.CRAWL and refused:
            # Whoever is waiting for the site to come back must learn that waiting will not help.
            self.changes.ended.append((alert, _NO_MESSAGE))
            self._begin_failure(refused[0])
        return bool(alert or current)

    def _begin_failure(self, failure: Failure) -> None:
        polls = self.open_alerts.get(AlertKind.POLL)
        if polls and polls.text.startswith(self._cause_of(failure)):
            self.changes.continued.append(replace(polls, kind=failure.kind, occurred_at=failure.at))
        else:
            self._open(failure.kind, self._text_of(failure), failure.at)

    def _review_polls(self) -> None:
        if alert := self.open_alerts.get(AlertKind.POLL):
            (spider,) = alert.subjects
            last = self.state.latest.get(spider)
            quiet = max(POLLS_GIVEN_UP_AFTER, 2 * self.state.site.settings.poll)
            is_failing = last and last.status is RunStatus.FAILED
            if self._succeeded_at(spider) > alert.occurred_at and not is_failing:
                if not self._is_flapping(spider):
                    self.changes.ended.append((alert, wording.POLL_SUCCEEDED))
            elif self._succeeded_at(CRAWL) > (last.heartbeat_at if last else 0) + quiet:
                self.changes.ended.append((alert, wording.POLLS_GIVEN_UP))
            return
        failure = failures.poll_failure(self.connection, self.state.latest)
        if failure and failure.at > self._succeeded_at(CRAWL):
            self._open(AlertKind.POLL, self._text_of(failure), failure.at, failure.spider)

    def _review_hold(self) -> None:
        state, root = self.state, shlex.quote(self.state.site.scope.root)
        if alert := self.open_alerts.get(AlertKind.HOLD):
            if not self._has_hold_ended(alert):
                return
            self.changes.ended.append((alert, wording.HOLD_ENDED[alert.decision]))
        is_settled = state.held and not state.is_holding
        if is_settled and (hold := describe_hold(self.connection, state.site.id)):
            cause = wording.shareable(hold.summary, is_private=self._is_private())
            text = (
                f"{cause} {hold.figures}\nThe index keeps those pages as they were. If the site "
                "is at fault, mend it and crawl again. If it was meant, run: "
                f"sitesearch confirm {root}"
            )
            self._open(AlertKind.HOLD, text, self.now)

    def _has_hold_ended(self, alert: Alert) -> bool:
        state = self.state
        if not alert.decision:
            # The end of a crawl drops one set of held changes before it holds the next.
            return not (state.held or state.is_crawling)
        # No review need have come between the owner's decision and the next run that holds.
        later = (run for run in state.latest.values() if run.heartbeat_at > alert.occurred_at)
        return not state.held or any(run.counts.held for run in later)

    def _review_withdrawals(self) -> None:
        alert = self.open_alerts.get(AlertKind.WITHDRAWAL)
        if alert and withdrawals.are_back(self.connection, alert):
            self.changes.ended.append((alert, wording.PAGES_BACK))
            return
        age = self.now - alert.occurred_at if alert else None
        # Until the window has passed, the count would include the pages of the open alert.
        is_due = self.state.removed_at and (age is None or age > WINDOW)
        new = is_due and withdrawals.withdrawal_alert(self.connection, self.state.site, self.now)
        if alert and age and (new or age > WITHDRAWAL_LIFETIME):
            self.changes.ended.append((alert, _NO_MESSAGE))
        if new:
            self.changes.opened.append(new)

    def _open(self, kind: AlertKind, text: str, at: float, *subjects: str) -> None:
        site = self.state.site
        about = Alert(site_id=site.id, root=site.scope.root, kind=kind, occurred_at=at, text=text)
        self.changes.opened.append(replace(about, subjects=subjects))

    def _succeeded_at(self, spider: str) -> float:
        return run_evidence.last_success(self.connection, self.state.site.id, spider)

    def _is_flapping(self, spider: str) -> bool:
        return failures.is_flapping(self.connection, self.state.site.id, spider, self.now)

    def _text_of(self, failure: Failure) -> str:
        cause = self._cause_of(failure)
        return f"{cause}\n{wording.FLAPPING}" if self._is_flapping(failure.spider) else cause

    def _cause_of(self, failure: Failure) -> str:
        return wording.cause_of(failure.problems, is_private=self._is_private())

    def _is_private(self) -> bool:
        site, settings = self.state.site, self.state.site.settings
        if settings.has_credentials or settings.groups or settings.access == "members":
            return True
        return any(True for _ in private_pages.of_site(self.connection, site.id))
