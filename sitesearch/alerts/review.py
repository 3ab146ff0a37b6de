"""Opening and ending alerts, so that they match what the catalog shows of the sites."""

import time
from collections import defaultdict
from collections.abc import Mapping

from sitesearch.alerts import failures, wording
from sitesearch.alerts.failures import Failure
from sitesearch.alerts.site_review import Changes, SiteReview, SiteState
from sitesearch.catalog.db.database import Catalog, Connection
from sitesearch.catalog.db.locks import lock
from sitesearch.catalog.db.transfer import snapshot
from sitesearch.catalog.monitoring import alerts, totals
from sitesearch.catalog.monitoring.alerts import NO_SITE, Alert, AlertKind
from sitesearch.catalog.scheduling import jobs, run_evidence, runs
from sitesearch.catalog.scheduling.jobs import Job, JobKind
from sitesearch.catalog.sites import sites
from sitesearch.catalog.urls import applied_changes

MAX_NODE_WAIT = 120.0  # seconds for which Scrapyd may be away, as for a restart
_SPIDERS = [kind.spider for kind in JobKind]


class Reviewer:
    """Any number of processes may review one catalog, and each alert is still opened once."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        # By site id: the time of the last removal that has been counted. Counting is costly.
        self._counted: dict[int, float] = {}

    def review(self, now: float | None = None, failed_starts: Mapping[int, Failure] = {}) -> None:
        """`failed_starts` are crawls that were refused before they stored a run, by site id."""
        with lock(self._catalog, "alerts review"):
            now, changes = now or time.time(), Changes()
            with snapshot(self._catalog) as connection:
                open_alerts: defaultdict[int, dict[AlertKind, Alert]] = defaultdict(dict)
                for alert in alerts.list_all(connection):
                    if alert.ended_at is None:
                        open_alerts[alert.site_id][alert.kind] = alert
                ids = {*open_alerts, *failed_starts, *self._sites_in_doubt(connection, now)}
                states = {site.id: SiteState(site) for site in sites.list_all(self._catalog, ids)}
                all_jobs = jobs.list_all(connection, ids)
                self._read_states(connection, states, all_jobs, now)
                for site_id, state in states.items():
                    state.failed_start = failed_starts.get(site_id)
                    SiteReview(connection, state, open_alerts.pop(site_id, {}), changes, now).run()
                no_node = open_alerts.pop(NO_SITE, {}).get(AlertKind.NO_NODE)
                _review_nodes(connection, all_jobs, no_node, changes, now)
            for of_removed_site in open_alerts.values():
                changes.ended += [(each, wording.SITE_REMOVED) for each in of_removed_site.values()]
            self._store(changes, now)
        self._counted |= {i: state.removed_at for i, state in states.items() if state.removed_at}

    def _sites_in_doubt(self, connection: Connection, now: float) -> set[int]:
        """Return the ids of the sites that could get an alert. The others need no review."""
        removed_at = applied_changes.latest_by_site(connection, now)
        return {
            *runs.unsettled_sites(connection, _SPIDERS),
            *jobs.unsettled_sites(connection),
            *totals.held_by_site(connection),
            *(site_id for site_id, at in removed_at.items() if at != self._counted.get(site_id)),
        }

    def _read_states(
        self, connection: Connection, states: dict[int, SiteState], all_jobs: list[Job], now: float
    ) -> None:
        """Fill in the states, with the same few queries however many sites there are."""
        latest, alive = defaultdict(list), defaultdict(list)
        for run in runs.latest_of_spiders(connection, _SPIDERS, states):
            latest[run.site_id].append(run)
        for run in runs.alive(connection, now - runs.HEARTBEAT_TIMEOUT):
            alive[run.site_id].append(run)
        crawl_jobs = {job.site_id: job for job in all_jobs if job.kind is JobKind.CRAWL}
        held, held_by_run = totals.held_by_site(connection), totals.held_by_run(connection)
        removed_at = applied_changes.latest_by_site(connection, now)
        for site_id, state in states.items():
            state.latest = {run.spider: run for run in latest[site_id]}
            state.job, state.held = crawl_jobs.get(site_id), held[site_id]
            state.is_crawling = any(run.spider == failures.CRAWL for run in alive[site_id])
            state.is_holding = any(held_by_run[run.id] for run in alive[site_id])
            at = removed_at.get(site_id, 0)
            is_removing = any(run.started_at < at for run in alive[site_id])
            state.removed_at = 0 if is_removing or at == self._counted.get(site_id) else at

    def _store(self, changes: Changes, now: float) -> None:
        if not (changes.opened or changes.ended or changes.continued):
            return
        with self._catalog.write() as connection:
            for alert, text in changes.ended:
                alerts.end(connection, alert, text, now)
            for alert in changes.opened:
                alerts.add(connection, alert, now)
            for alert in changes.continued:
                alerts.set_kind(connection, alert)


def _review_nodes(
    connection: Connection, all_jobs: list[Job], alert: Alert | None, changes: Changes, now: float
) -> None:
    """With nowhere to run jobs, the installation has one alert, and not each of its sites."""
    if alert:
        if run_evidence.any_job_ran(connection, alert.occurred_at):
            changes.ended.append((alert, wording.JOBS_RUN))
    elif failure := failures.scheduler_failure(connection, all_jobs, now - MAX_NODE_WAIT):
        text = wording.cause_of(failure.problems, is_private=False)
        changes.opened.append(
            Alert(site_id=NO_SITE, root="", kind=AlertKind.NO_NODE, occurred_at=now, text=text)
        )
