"""The task that reviews the alerts, and starts a process to send them."""

import asyncio
import logging
import time

from sitesearch.alerts.launcher import Order, retry_pauses, send_in_background
from sitesearch.alerts.outbox import waiting_messages
from sitesearch.alerts.review import Reviewer
from sitesearch.alerts.wording import Message
from sitesearch.catalog.access import installation
from sitesearch.catalog.monitoring.alerts import DELIVERY_PROBLEM
from sitesearch.model.errors import CatalogError
from sitesearch.web.service import Service

logger = logging.getLogger(__name__)

_REVIEW_SECONDS, _EXIT_SECONDS = 3, 0.2


async def send_alerts(service: Service) -> None:
    """A new message is sent at once, and one that a receiver did not take after a pause."""
    if not service.environment.alert_urls:
        return
    reviewer, pauses, retry_at = Reviewer(service.catalog), retry_pauses(), 0.0
    # None at first, so that the sender runs once and a wrong URL is reported as the service starts.
    tried: set[Message] | None = None
    last_problem = ""

    def review() -> set[Message]:
        reviewer.review()
        return {each.message for outbox in waiting_messages(service.catalog) for each in outbox}

    while True:
        try:
            waiting = await asyncio.to_thread(review)
            if tried is None or waiting - tried:
                pauses, retry_at = retry_pauses(), 0
            if tried is None or (waiting and time.monotonic() >= retry_at):
                problem = await _run_sender(service)
                if problem and problem != last_problem:
                    logger.error("Alerts are not delivered. %s", problem)
                tried, last_problem, retry_at = waiting, problem, time.monotonic() + next(pauses)
        except CatalogError:
            pass  # the scheduler logs the outage, and the next review finds all that this one would
        await asyncio.sleep(_REVIEW_SECONDS)


async def _run_sender(service: Service) -> str:
    """Return why it failed, or "". If the service stops meanwhile, the sender finishes alone."""
    order = Order(for_service=True)
    sender = await asyncio.to_thread(send_in_background, service.environment, order)
    while (status := sender.exit_status()) is None:
        await asyncio.sleep(_EXIT_SECONDS)
    if status:
        return f"Their process ended with status {status}. To see why, run: sitesearch alerts send"
    return await asyncio.to_thread(installation.get, service.catalog, DELIVERY_PROBLEM) or ""
