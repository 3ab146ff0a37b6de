"""Remembering when each site is next due, so that the idle ones need not be read every time."""

import math

from sitesearch.catalog.db.database import Catalog
from sitesearch.jobs.scheduling import schedule
from sitesearch.jobs.scheduling.schedule import MINUTE, SCHEDULED, ScheduleState
from sitesearch.jobs.scheduling.state import read_states

# Another process may change a site's schedule, so all sites are read again after this many seconds
# for each site, and at least once a minute. The cost then stays the same up to 1,200 sites.
REREAD_AFTER_PER_SITE = 0.05


class Agenda:
    """Finds the sites that have a job due."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._due_at: dict[int, float] = {}  # by site id
        self._read_all_at = -math.inf

    def due_sites(self, now: float) -> list[ScheduleState]:
        """Return the states of the sites that have a job due, or one that waits."""
        reread_after = min(REREAD_AFTER_PER_SITE * len(self._due_at), MINUTE)
        if self._read_all_at <= now < self._read_all_at + reread_after:
            ids = [site_id for site_id, at in self._due_at.items() if at <= now]
            states = read_states(self._catalog, ids) if ids else []
        else:
            states = read_states(self._catalog)
            self._due_at, self._read_all_at = {}, now
        for state in states:
            times = (schedule.next_due(state, kind, now) for kind in SCHEDULED)
            self._due_at[state.site.id] = min(filter(None, times), default=math.inf)
        return [state for state in states if self._due_at[state.site.id] <= now]

    def reread(self, site_id: int) -> None:
        """Have a site read again, because one of its jobs has ended."""
        self._due_at[site_id] = -math.inf

    def reread_all(self) -> None:
        self._read_all_at = -math.inf
