"""Alerts, and which receivers have been told of each. An alert outlives its site."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from typing import Literal

import msgspec
import sqlalchemy as sa

from sitesearch.catalog.db.database import FreeText, metadata, store

NO_SITE = 0  # the site id of an alert that is about the whole installation
DELIVERY_PROBLEM = "alerts problem"  # the installation's value that says why a delivery failed


class AlertKind(StrEnum):
    """What is wrong. A site has at most one open alert of each kind. The values are stored."""

    CRAWL = "crawl"
    LOGIN = "login"
    POLL = "poll"
    HOLD = "hold"
    WITHDRAWAL = "withdrawal"
    NO_NODE = "no-node"


class Alert(msgspec.Struct, frozen=True, kw_only=True):
    """One trouble, from the message that reports it to the message that it is over."""

    id: int = 0
    site_id: int
    root: str  # the site's address
    kind: AlertKind
    occurred_at: float  # only what happens after this can end the alert
    text: str  # the cause and the remedy
    # What is looked at to tell that it is over: a poll's spider, or some withdrawn pages' URLs.
    subjects: tuple[str, ...] = ()
    decision: str = ""  # what the owner has done about a hold
    opened_at: float = 0
    ended_at: float | None = None
    end_text: str = ""  # empty if the alert ends with no message


alerts = sa.Table(
    "alerts",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("site_id", sa.Integer, nullable=False),
    sa.Column("root", sa.Text, nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("occurred_at", sa.Float, nullable=False),
    sa.Column("text", FreeText, nullable=False),
    sa.Column("subjects", sa.JSON, nullable=False),
    sa.Column("decision", sa.Text, nullable=False),
    sa.Column("opened_at", sa.Float, nullable=False),
    sa.Column("ended_at", sa.Float),
    sa.Column("end_text", FreeText, nullable=False),
    sqlite_autoincrement=True,
)
alert_deliveries = sa.Table(
    "alert_deliveries",
    metadata,
    sa.Column("alert_id", sa.ForeignKey(alerts.c.id, ondelete="CASCADE"), primary_key=True),
    sa.Column("receiver", sa.Text, primary_key=True),  # a keyed hash of its URL
    sa.Column("has_end", sa.Boolean, nullable=False),
)


def list_all(connection: sa.Connection) -> list[Alert]:
    """List the open alerts, and the ended ones that are still kept, the oldest first."""
    rows = connection.execute(alerts.select().order_by(alerts.c.id))
    return [msgspec.convert(row, Alert, from_attributes=True) for row in rows]


def add(connection: sa.Connection, alert: Alert, now: float) -> int:
    """Store an alert as opened at this time, and return its new id."""
    values = msgspec.to_builtins(alert) | {"opened_at": now}
    del values["id"]
    return int(
        connection.execute(alerts.insert().values(values).returning(alerts.c.id)).scalar_one()
    )


@contextmanager
def keeping_open_alerts(connection: sa.Connection) -> Iterator[None]:
    """Carry the open alerts over a restore, in the place of the backup's for the same sites.

    Their receivers have been told of them, and wait to hear of their end.
    """
    kept = [alert for alert in list_all(connection) if alert.ended_at is None]
    deliveries = connection.execute(alert_deliveries.select()).all()
    yield
    connection.execute(alerts.delete().where(alerts.c.site_id.in_({a.site_id for a in kept})))
    for alert in kept:
        added = msgspec.structs.replace(alert, id=add(connection, alert, alert.opened_at))
        for row in deliveries:
            if row.alert_id == alert.id:
                note_delivery(connection, row.receiver, [added], has_end=False)


def end(connection: sa.Connection, alert: Alert, text: str, now: float) -> None:
    connection.execute(alerts.update().filter_by(id=alert.id).values(ended_at=now, end_text=text))


def set_kind(connection: sa.Connection, alert: Alert) -> None:
    """Store that an open alert goes on as another kind, from its new `occurred_at`."""
    update = alerts.update().filter_by(id=alert.id)
    connection.execute(update.values(kind=alert.kind.value, occurred_at=alert.occurred_at))


def note_decision(
    connection: sa.Connection, site_id: int, decision: Literal["confirmed", "dismissed"], now: float
) -> None:
    """Record what the owner does about the site's hold, for the message that ends its alert."""
    update = alerts.update().filter_by(site_id=site_id, kind=AlertKind.HOLD.value, ended_at=None)
    connection.execute(update.values(decision=decision, occurred_at=now))


def delete(connection: sa.Connection, alert: Alert) -> None:
    connection.execute(alerts.delete().filter_by(id=alert.id))


def delivered_to(connection: sa.Connection, receiver: str) -> dict[int, bool]:
    """Return the ids of the alerts that a receiver has got, each with whether it got the end."""
    rows = connection.execute(alert_deliveries.select().filter_by(receiver=receiver))
    return {row.alert_id: row.has_end for row in rows}


def note_delivery(
    connection: sa.Connection, receiver: str, delivered: Iterable[Alert], *, has_end: bool
) -> None:
    rows = [{"alert_id": each.id, "receiver": receiver, "has_end": has_end} for each in delivered]
    store(connection, alert_deliveries, rows)
