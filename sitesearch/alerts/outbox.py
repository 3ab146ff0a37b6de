"""The messages that a receiver has yet to get."""

from collections import defaultdict

from msgspec import Struct

from sitesearch.alerts.wording import Message, closing_message, opening_message
from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.monitoring import alerts
from sitesearch.catalog.monitoring.alerts import Alert
from sitesearch.config.secret import derive, load_secret

KEEP_ENDED = 7 * 86400.0  # seconds for which an ended alert waits for a receiver that is down


class Waiting(Struct, frozen=True):
    """A message, with the alerts whose beginning or end it tells of."""

    message: Message
    alerts: tuple[Alert, ...]


class Outbox:
    """One receiver's messages. The catalog knows the receiver only by a keyed hash of its URL."""

    def __init__(self, catalog: Catalog, url: str) -> None:
        self._catalog = catalog
        self._receiver = derive(load_secret(catalog.environment), f"receiver {url}").hex()[:16]

    def waiting(self) -> list[Waiting]:
        """List the messages in the order in which they must be sent."""
        with self._catalog.read() as connection:
            stored = alerts.list_all(connection)
            has_end = alerts.delivered_to(connection, self._receiver)
        # What one review found of one site makes one message, and good news comes before bad.
        groups: defaultdict[tuple[float, int, bool], list[Alert]] = defaultdict(list)
        for alert in stored:
            if alert.ended_at and not alert.end_text:
                continue
            if alert.id not in has_end:
                groups[alert.opened_at, alert.site_id, True].append(alert)
            if alert.ended_at and not has_end.get(alert.id):
                # The clocks of two machines must not put an alert's end before its beginning.
                ended_at = max(alert.ended_at, alert.opened_at + 0.001)
                groups[ended_at, alert.site_id, False].append(alert)
        return [
            Waiting((opening_message if is_opening else closing_message)(group), tuple(group))
            for (_, _, is_opening), group in sorted(groups.items())
        ]

    def note_sent(self, sent: Waiting) -> None:
        has_end = not sent.message.is_trouble
        with self._catalog.write() as connection:
            alerts.note_delivery(connection, self._receiver, sent.alerts, has_end=has_end)


def waiting_messages(catalog: Catalog) -> list[list[Waiting]]:
    """List the messages that wait, for each receiver."""
    return [Outbox(catalog, url).waiting() for url in catalog.environment.alert_urls]


def forget_ended(catalog: Catalog, now: float) -> None:
    """Delete the ended alerts that every receiver has got, or that are too old to matter."""
    with catalog.read() as connection:
        ended = [(each, each.ended_at) for each in alerts.list_all(connection) if each.ended_at]
    unsent = {a.id for box in waiting_messages(catalog) for each in box for a in each.alerts}
    for alert, ended_at in ended:
        if alert.id not in unsent or now - ended_at > KEEP_ENDED:
            with catalog.write() as connection:
                alerts.delete(connection, alert)
