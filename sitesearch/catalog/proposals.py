"""Removals and replacements that wait for the guard, or that it holds for the owner."""

from collections.abc import Iterable, Sequence

import msgspec
import sqlalchemy as sa

from sitesearch.catalog.database import FreeText, batches, metadata, store
from sitesearch.catalog.sites import site_column
from sitesearch.model.document import page_id
from sitesearch.model.observation import Observation
from sitesearch.model.verdict import Reason
from sitesearch.policy.decider import Risk
from sitesearch.policy.guard import Proposal

proposals = sa.Table(
    "proposals",
    metadata,
    site_column(),
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("run_id", sa.Integer, nullable=False),
    sa.Column("held", sa.Boolean, nullable=False),
    sa.Column("url", sa.Text, nullable=False),
    sa.Column("risk", sa.Text, nullable=False),
    sa.Column("reason", sa.Text, nullable=False),
    sa.Column("evidence", FreeText, nullable=False),
    sa.Column("target", sa.Text, nullable=False),
    sa.Column("likeness", sa.Text, nullable=False),
    sa.Column("old_likeness", sa.Text, nullable=False),
    sa.Column("was_indexed", sa.Boolean, nullable=False),
    sa.Column("observation", sa.LargeBinary, nullable=False),
)


def save(
    connection: sa.Connection,
    site_id: int,
    run_id: int,
    rows: Iterable[tuple[Proposal, Observation]],
) -> None:
    values = [
        {
            **msgspec.to_builtins(proposal),
            "site_id": site_id,
            "id": page_id(proposal.url),
            "run_id": run_id,
            "held": False,
            "observation": msgspec.msgpack.encode(observation),
        }
        for proposal, observation in rows
    ]
    store(connection, proposals, values)


def of_run(connection: sa.Connection, site_id: int, run_id: int) -> list[Proposal]:
    return _select(connection, site_id, proposals.c.run_id == run_id)


def held(connection: sa.Connection, site_id: int) -> list[Proposal]:
    return _select(connection, site_id, proposals.c.held)


def any_for(connection: sa.Connection, site_id: int) -> bool:
    return bool(connection.scalar(sa.select(sa.exists().where(proposals.c.site_id == site_id))))


def observations(connection: sa.Connection, site_id: int, urls: Sequence[str]) -> list[Observation]:
    stored = connection.scalars(sa.select(proposals.c.observation).where(_rows(site_id, urls)))
    return [msgspec.msgpack.decode(packed, type=Observation) for packed in stored]


def hold(connection: sa.Connection, site_id: int, urls: Iterable[str]) -> None:
    for batch in batches(urls):
        connection.execute(proposals.update().where(_rows(site_id, batch)).values(held=True))


def drop(connection: sa.Connection, site_id: int, urls: Iterable[str]) -> None:
    for batch in batches(urls):
        connection.execute(proposals.delete().where(_rows(site_id, batch)))


def drop_earlier(connection: sa.Connection, site_id: int, run_id: int) -> None:
    """A run that has looked at the whole site makes out of date what others proposed before it."""
    earlier = proposals.c.site_id == site_id, proposals.c.run_id < run_id
    connection.execute(proposals.delete().where(*earlier))


def _rows(site_id: int, urls: Sequence[str]) -> sa.ColumnElement[bool]:
    return sa.and_(proposals.c.site_id == site_id, proposals.c.id.in_([*map(page_id, urls)]))


def _select(
    connection: sa.Connection, site_id: int, which: sa.ColumnElement[bool]
) -> list[Proposal]:
    query = sa.select(*(proposals.c[name] for name in Proposal.__struct_fields__))
    query = query.where(proposals.c.site_id == site_id, which).order_by(proposals.c.url)
    return [
        Proposal(url, Risk(risk), Reason(reason), *rest)
        for url, risk, reason, *rest in connection.execute(query)
    ]
