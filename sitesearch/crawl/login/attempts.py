"""The limit on refused logins, which holds across all of a site's runs."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from msgspec.structs import replace

from sitesearch.catalog.access import refused_logins
from sitesearch.catalog.db.locks import lock
from sitesearch.catalog.scheduling import jobs
from sitesearch.catalog.scheduling.jobs import JobKind
from sitesearch.crawl.component import Component
from sitesearch.crawl.exceptions import RequestCancelled
from sitesearch.crawl.login.errors import LoginRefused
from sitesearch.crawl.waiting import is_set_within

MAX_REFUSALS = 2
_LOCK_INTERVAL = 0.2


class LoginAttempts(Component):
    """After two refusals, a login is tried only if it has changed or the owner starts a crawl."""

    @property
    def record(self) -> refused_logins.LoginRecord:
        context, credentials = self.context, self.context.credentials
        site, session = context.settings, credentials.session
        secrets = credentials.basic_login, session and (session.fields, session.client)
        return refused_logins.load(
            context.catalog, context.site.scope, (site.login, site.oauth, secrets)
        )

    def check_allowed(self) -> None:
        """Raise LoginRefused if this run may not try the login."""
        record = self.record
        if record.refusals >= MAX_REFUSALS and not self._is_owners_crawl():
            raise LoginRefused(
                "The login was not tried again, so that the account is not locked. Mend its "
                "credentials, or run `sitesearch crawl` to try them once more. The last attempt "
                f"gave: {record.cause}"
            )

    @asynccontextmanager
    async def one_run_at_a_time(self) -> AsyncIterator[None]:
        """Keep the site's other runs from logging in, so that they learn of a refusal first."""
        name = f"login {self.context.site.scope.key}"
        while True:
            with lock(self.context.catalog, name, wait=False) as is_held:
                if is_held:
                    yield
                    return
            if await is_set_within(self.result.halted, _LOCK_INTERVAL):
                raise RequestCancelled

    async def note_refusal(self, cause: str, count: int = 1) -> None:
        record = self.record
        await self._save(replace(record, refusals=record.refusals + count, cause=cause))

    async def note_success(self, *, needs_browser: bool = False) -> None:
        record = self.record
        needs_browser |= record.needs_browser
        if (new := replace(record, refusals=0, cause="", needs_browser=needs_browser)) != record:
            await self._save(new)

    async def _save(self, record: refused_logins.LoginRecord) -> None:
        context = self.context
        await asyncio.to_thread(refused_logins.save, context.catalog, context.site.scope, record)

    def _is_owners_crawl(self) -> bool:
        run = self.context.run
        # An update or a diagnosis may come from a script, as often as a page is published.
        if run is None or not self.context.full:
            return False
        if not run.job:
            return True
        with self.context.catalog.read() as connection:
            job = jobs.get(connection, run.site_id, JobKind.CRAWL)
        return job.id == run.job and job.requested
