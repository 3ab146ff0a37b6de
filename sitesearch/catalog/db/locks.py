"""Named locks between processes. A lock ends with its process, so none is ever stale."""

import fcntl
import hashlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError

from sitesearch.catalog.db.database import Catalog
from sitesearch.model.errors import CatalogError

_IS_HELD = sa.text(
    "SELECT EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND granted AND pid = :pid "
    "AND (classid::bigint << 32 | objid::bigint) = :key)"
)


def lock(
    catalog: Catalog, name: str, *, wait: bool = True, fence: bool = False
) -> AbstractContextManager[bool]:
    """Hold the named lock for a `with` block, which is told whether it got the lock.

    The block gets False only when another holder has the lock and `wait` is off.

    On PostgreSQL a lock also ends when its connection is lost, and another process may then take
    it. With `fence`, every write through this `catalog` fails from then until the block is left.
    """
    digest = hashlib.sha256(name.encode()).digest()[:8]
    if catalog.shared:
        return _advisory_lock(catalog, int.from_bytes(digest, signed=True), wait, fence)
    return _file_lock(catalog, digest, wait)


@contextmanager
def _file_lock(catalog: Catalog, digest: bytes, wait: bool) -> Iterator[bool]:
    path = catalog.environment.folder("locks") / digest.hex()
    try:
        file = path.open("a")
    except OSError as error:
        raise CatalogError(
            f"{path} cannot be written: {error.strerror}. Mend that, then run this again."
        ) from error
    with file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
            held = True
        except BlockingIOError:
            held = False
        yield held


@contextmanager
def _advisory_lock(catalog: Catalog, number: int, wait: bool, fence: bool) -> Iterator[bool]:
    key = sa.cast(number, sa.BigInteger)
    with catalog.read() as connection:
        connection.execution_options(isolation_level="AUTOCOMMIT")
        acquire = sa.func.pg_advisory_lock if wait else sa.func.pg_try_advisory_lock
        held = connection.scalar(sa.select(acquire(key))) is not False
        check = None
        if held and fence:
            check = partial(_require_held, connection.scalar(sa.func.pg_backend_pid()), number)
            catalog.fences.append(check)
        try:
            yield held
        finally:
            if check:
                catalog.fences.remove(check)
            if held:
                with suppress(DBAPIError):  # a lost connection has already released the lock
                    connection.execute(sa.select(sa.func.pg_advisory_unlock(key)))


def _require_held(pid: int | None, key: int, connection: sa.Connection) -> None:
    if not connection.scalar(_IS_HELD, {"pid": pid, "key": key}):
        raise CatalogError(
            "The connection to PostgreSQL that held this run's lock was lost, so another run may "
            "have taken over. This one has stopped. Nothing is lost: the next goes on from here."
        )
