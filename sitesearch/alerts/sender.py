"""The work of the sender process, which outlives the crawl or the command that starts it."""

import time
from contextlib import closing, suppress
from itertools import islice

import msgspec
from msgspec.structs import replace

from sitesearch.alerts.delivery import DELIVERY_LOCK, deliver
from sitesearch.alerts.failures import Failure
from sitesearch.alerts.launcher import Order, retry_pauses
from sitesearch.alerts.outbox import waiting_messages
from sitesearch.alerts.review import Reviewer
from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.db.locks import lock
from sitesearch.catalog.db.schema import open_catalog
from sitesearch.catalog.scheduling import runs
from sitesearch.catalog.sites import registry
from sitesearch.config.environment import load_environment
from sitesearch.model.errors import ConfigError
from sitesearch.model.run import RunStatus

RETRIES = 5  # after which a message waits for the next crawl, or for the service


def carry_out(encoded_order: bytes) -> None:
    order = msgspec.json.decode(encoded_order, type=Order)
    with closing(open_catalog(load_environment())) as catalog:
        if order.for_service:
            deliver(catalog, check_urls=True)
            return
        if order.run_id:
            _record_death(catalog, order.run_id)
        Reviewer(catalog).review(failed_starts=_failed_starts(catalog, order))
        if _wait_for_turn(catalog):
            deliver(catalog)
            _keep_trying(catalog)


def _record_death(catalog: Catalog, run_id: int) -> None:
    """Mark the run as interrupted, if its process has ended without storing how the run ended."""
    with catalog.write() as connection:
        for run in runs.alive(connection, 0):
            if run.id == run_id:
                dead = replace(run, status=RunStatus.INTERRUPTED, finished_at=run.heartbeat_at)
                runs.finish(connection, dead)


def _failed_starts(catalog: Catalog, order: Order) -> dict[int, Failure]:
    if order.failed_start:
        domain, problem = order.failed_start
        with suppress(ConfigError):  # it is no address, and so no known site's
            return {registry.resolve(catalog, domain).id: Failure(time.time(), (problem,))}
    return {}


def _wait_for_turn(catalog: Catalog) -> bool:
    """Wait until no delivery is under way. Return False at once if another process waits already.

    That one then sends this one's messages too, so senders do not pile up behind a slow receiver.
    """
    with lock(catalog, "alerts queue", wait=False) as is_next:
        if is_next:
            with lock(catalog, DELIVERY_LOCK):
                pass
        return is_next


def _keep_trying(catalog: Catalog) -> None:
    """One process stays for this, however many crawls end while a receiver is down."""
    with lock(catalog, "alerts retry", wait=False) as is_held:
        for pause in islice(retry_pauses(), RETRIES if is_held else 0):
            if not any(waiting_messages(catalog)):
                return
            time.sleep(pause)
            deliver(catalog)
