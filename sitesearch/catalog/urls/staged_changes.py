"""Staged changes: risky changes that wait for the guard, or that it holds for the owner."""

from collections.abc import Iterable, Sequence

import msgspec
import sqlalchemy as sa

from sitesearch.catalog.db.database import FreeText, batches, metadata, store
from sitesearch.catalog.sites.sites import site_column
from sitesearch.extract.packing import digest_of
from sitesearch.model.document import page_id
from sitesearch.model.fetch import FetchResult
from sitesearch.model.verdict import Reason
from sitesearch.policy.decider import Risk
from sitesearch.policy.guard import Hold, StagedChange

staged_changes = sa.Table(
    "staged_changes",
    metadata,
    site_column(),
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("run_id", sa.Integer, nullable=False),
    sa.Column("held", sa.Boolean, nullable=False, default=False),
    sa.Column("url", sa.Text, nullable=False),
    sa.Column("risk", sa.Text, nullable=False),
    sa.Column("reason", sa.Text, nullable=False),
    sa.Column("evidence", FreeText, nullable=False),
    sa.Column("target", sa.Text, nullable=False),
    sa.Column("soft_error_hash", sa.Text, nullable=False),
    sa.Column("old_soft_error_hash", sa.Text, nullable=False),
    sa.Column("was_indexed", sa.Boolean, nullable=False),
    sa.Column("status", sa.Integer, nullable=False),
    sa.Column("awaits_owner", sa.Boolean, nullable=False, default=False),
    sa.Column("cause", FreeText, nullable=False, default=""),  # why the guard last held it
    sa.Column("fetch_result", sa.LargeBinary, nullable=False),
)


class HeldChange(msgspec.Struct, frozen=True):
    """One change that waits for the owner."""

    url: str
    risk: Risk
    reason: Reason  # the verdict that confirming it would give the page
    evidence: str
    cause: str  # a clause that says why the guard holds it, or "" if an earlier release held it
    was_indexed: bool

    @property
    def why_held(self) -> str:
        return f"The guard holds this change{f', because {self.cause}' if self.cause else ''}."


def save(
    connection: sa.Connection,
    site_id: int,
    run_id: int,
    rows: Iterable[tuple[StagedChange, FetchResult]],
) -> None:
    """Stage these changes, each with the fetch result from which it can be applied later.

    A page that is held stays held, with its newer change.
    """
    values = [
        {
            **msgspec.to_builtins(change),
            "site_id": site_id,
            "id": page_id(change.url),
            "run_id": run_id,
            "fetch_result": msgspec.msgpack.encode(result),
        }
        for change, result in rows
    ]
    for row in values:
        del row["awaits_owner"]
    store(connection, staged_changes, values)


def of_run(connection: sa.Connection, site_id: int, run_id: int) -> list[StagedChange]:
    """List the changes that one run has staged."""
    return _select(connection, site_id, staged_changes.c.run_id == run_id)


def held(connection: sa.Connection, site_id: int) -> list[StagedChange]:
    """List the site's changes that the guard holds."""
    return _select(connection, site_id, staged_changes.c.held)


def held_with_causes(
    connection: sa.Connection, site_id: int, urls: Sequence[str] | None = None
) -> list[HeldChange]:
    """List the site's held changes for its owner, or only those of one batch of URLs."""
    rows = staged_changes.c.site_id == site_id if urls is None else _rows(site_id, urls)
    query = sa.select(*(staged_changes.c[name] for name in HeldChange.__struct_fields__))
    query = query.where(rows, staged_changes.c.held).order_by(staged_changes.c.url)
    return [
        HeldChange(url, Risk(risk), Reason(reason), *rest)
        for url, risk, reason, *rest in connection.execute(query)
    ]


def digest(changes: Iterable[HeldChange | StagedChange]) -> str:
    """Return a hash that tells this list of changes from any other, even one of the same length."""
    return digest_of(sorted((change.url, change.risk, change.reason) for change in changes))


def any_for(connection: sa.Connection, site_id: int) -> bool:
    """Whether the site has any staged change."""
    return bool(
        connection.scalar(sa.select(sa.exists().where(staged_changes.c.site_id == site_id)))
    )


def fetch_results(
    connection: sa.Connection, site_id: int, urls: Sequence[str]
) -> list[FetchResult]:
    """Return the fetch results that were staged for one batch of URLs."""
    stored = connection.scalars(
        sa.select(staged_changes.c.fetch_result).where(_rows(site_id, urls))
    )
    return [msgspec.msgpack.decode(packed, type=FetchResult) for packed in stored]


def hold(connection: sa.Connection, site_id: int, decided: Hold) -> None:
    """Mark as held the staged changes that the guard has decided to hold."""
    marks = {"held": True, "cause": decided.cause}
    if not decided.is_outage:
        marks["awaits_owner"] = True
    for batch in batches(decided.urls):
        connection.execute(staged_changes.update().where(_rows(site_id, batch)).values(marks))


def discard(connection: sa.Connection, site_id: int, urls: Iterable[str]) -> None:
    """Keep their run from applying the changes of these URLs. Those that are held stay held."""
    for batch in batches(urls):
        rows = _rows(site_id, batch)
        connection.execute(staged_changes.delete().where(rows, ~staged_changes.c.held))
        connection.execute(staged_changes.update().where(rows).values(run_id=0))


def drop(connection: sa.Connection, site_id: int, urls: Iterable[str]) -> None:
    """Delete the staged changes of these URLs."""
    for batch in batches(urls):
        connection.execute(staged_changes.delete().where(_rows(site_id, batch)))


def drop_earlier(connection: sa.Connection, site_id: int, run_id: int) -> None:
    """Delete what earlier runs staged, which a run over the whole site has made out of date.

    A stored page that awaits the owner stays held, since that run could not check it.
    """
    row = staged_changes.c
    is_obsolete = sa.or_(~row.awaits_owner, row.risk == Risk.ARRIVAL.value)
    earlier = row.site_id == site_id, row.run_id < run_id
    connection.execute(staged_changes.delete().where(*earlier, is_obsolete))


def _rows(site_id: int, urls: Sequence[str]) -> sa.ColumnElement[bool]:
    return sa.and_(
        staged_changes.c.site_id == site_id, staged_changes.c.id.in_([*map(page_id, urls)])
    )


def _select(
    connection: sa.Connection, site_id: int, which: sa.ColumnElement[bool]
) -> list[StagedChange]:
    query = sa.select(*(staged_changes.c[name] for name in StagedChange.__struct_fields__))
    query = query.where(staged_changes.c.site_id == site_id, which).order_by(staged_changes.c.url)
    return [
        StagedChange(url, Risk(risk), Reason(reason), *rest)
        for url, risk, reason, *rest in connection.execute(query)
    ]
