"""Sending messages to all receivers at once, so that none waits for another.

Only a process that does not crawl or serve may call these functions. They change its proxy
variables, and a receiver can keep them waiting.
"""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from msgspec import Struct

from sitesearch.alerts.outbox import Outbox, forget_ended, waiting_messages
from sitesearch.alerts.wording import Message
from sitesearch.catalog.access import installation
from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.db.locks import lock
from sitesearch.catalog.monitoring.alerts import DELIVERY_PROBLEM
from sitesearch.config.environment import Environment, replace_crawl_proxy
from sitesearch.model.errors import SitesearchError

Send = Callable[[Message], None]

DELIVERY_LOCK = "alerts delivery"
_TEST = Message(
    "sitesearch: This is a test",
    "Alerts reach this receiver. It is told when a crawl fails, a hold begins, a login stops "
    "working or many pages are withdrawn, and when that is over.",
    is_trouble=False,
)


class Delivery(Struct, frozen=True):
    """How it went with one receiver."""

    receiver: str  # its name, or "" if its URL is wrong
    sent: int
    problem: str


def deliver(catalog: Catalog, *, check_urls: bool = False) -> list[Delivery]:
    """Send what waits. A receiver's messages stop at the first that it does not take.

    Apprise is loaded only if a message waits, or for `check_urls`.
    """

    def send_waiting(url: str, send: Send) -> None:
        outbox = Outbox(catalog, url)
        for waiting in outbox.waiting():
            send(waiting.message)
            outbox.note_sent(waiting)

    with lock(catalog, DELIVERY_LOCK):
        last_problem = installation.get(catalog, DELIVERY_PROBLEM) or ""
        is_due = check_urls or last_problem or any(waiting_messages(catalog))
        deliveries = _with_each_receiver(catalog.environment, send_waiting) if is_due else []
        if (problem := problems_of(deliveries)) != last_problem:
            installation.put(catalog, DELIVERY_PROBLEM, problem)
        forget_ended(catalog, time.time())
    return deliveries


def send_test(environment: Environment) -> list[Delivery]:
    """Send a test message to every receiver. Nothing is stored."""
    return _with_each_receiver(environment, lambda _, send: send(_TEST))


def problems_of(deliveries: list[Delivery]) -> str:
    return "\n".join(delivery.problem for delivery in deliveries if delivery.problem)


def _with_each_receiver(
    environment: Environment, work: Callable[[str, Send], None]
) -> list[Delivery]:
    from sitesearch.alerts.receivers import Receiver

    def attempt(number: int, url: str) -> Delivery:
        name, sent = "", 0

        def send(message: Message) -> None:
            nonlocal sent
            receiver.send(message)
            sent += 1

        try:
            receiver = Receiver(number, url)
            name = receiver.name
            work(url, send)
        except SitesearchError as error:
            return Delivery(name, sent, str(error))
        return Delivery(name, sent, "")

    replace_crawl_proxy(environment)
    urls = environment.alert_urls
    with ThreadPoolExecutor(len(urls)) as threads:
        return list(threads.map(attempt, range(1, len(urls) + 1), urls))
