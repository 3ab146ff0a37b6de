"""Verifying IndexNow keys, without letting strangers make us hammer a site."""

import asyncio
import hashlib
import logging
import math
import time

from starlette.exceptions import HTTPException

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.scheduling import pings
from sitesearch.catalog.sites import sites
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.model.errors import ConfigError
from sitesearch.policy.scope import authority
from sitesearch.web.server.rate_limit import LOCAL, RateLimiter

logger = logging.getLogger(__name__)

TRUST_SECONDS = 3600.0  # how long a verified key is accepted without a new fetch


class KeyVerifier:
    """Fetches a site's IndexNow key file, under rate limits, and remembers the valid keys."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._running_checks: dict[str, asyncio.Task[None]] = {}
        self._tries_by_client = RateLimiter(per_second=1 / 120, burst=5)
        self._tries_by_host = RateLimiter(per_second=1 / 30, burst=10)

    async def verify(self, site: StoredSite, location: str, key: str, client: str) -> None:
        """Raise an HTTPException unless the site publishes the key at `location`.

        Concurrent callers with the same key and location share one fetch.
        """
        digest = hashlib.sha256(f"{key} {location}".encode()).hexdigest()
        if digest not in self._running_checks:
            check = asyncio.create_task(self._check(site, location, key, digest, client))
            check.add_done_callback(lambda _: self._running_checks.pop(digest))
            self._running_checks[digest] = check
        await asyncio.shield(self._running_checks[digest])

    async def _check(
        self, site: StoredSite, location: str, key: str, digest: str, client: str
    ) -> None:
        verified_at = await asyncio.to_thread(self._read_verified_at, site, digest)
        if verified_at and time.time() - verified_at < TRUST_SECONDS:
            return
        from sitesearch.jobs.pings.indexnow_key import SiteUnavailable, holds_key

        # A key that was valid before is exempt from the limits, so strangers cannot lock it out.
        if not verified_at:
            if client != LOCAL:
                self._tries_by_client.require(client)
            self._tries_by_host.require(authority(location))
        try:
            if (wait := site.not_before - time.time()) > 0:
                raise SiteUnavailable(
                    f"The site has asked us to stay away for {math.ceil(wait)} s."
                )
            valid = await holds_key(self._catalog, site, location, key)
        except SiteUnavailable as error:
            if not verified_at:
                message = f"The key file cannot be read. {error} Try again later."
                raise HTTPException(429, message, {"Retry-After": "60"}) from None
            valid = True
        except ConfigError as error:
            logger.error("IndexNow cannot reach %s. %s", site.scope.root, error)
            raise HTTPException(503, "The key cannot be checked. The log says why.") from None
        if valid or verified_at:
            await asyncio.to_thread(
                self._store_verified_at, site, digest, time.time() if valid else None
            )
        if not valid:
            raise HTTPException(403, f"The key is not valid. Publish it, alone, in {location}")

    def _read_verified_at(self, site: StoredSite, digest: str) -> float | None:
        with self._catalog.read() as connection:
            return pings.key_verified_at(connection, site.id, digest)

    def _store_verified_at(self, site: StoredSite, digest: str, at: float | None) -> None:
        with self._catalog.write() as connection:
            if sites.lock_row(connection, site.id):
                pings.set_key_verified(connection, site.id, digest, at)
