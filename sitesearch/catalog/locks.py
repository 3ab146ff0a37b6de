"""Locks between processes. They end with their holder, so none is ever stale."""

import fcntl
import hashlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

import sqlalchemy as sa
from sqlalchemy.exc import DBAPIError

from sitesearch.catalog.database import Catalog
from sitesearch.model.errors import CatalogError


def lock(catalog: Catalog, name: str, *, wait: bool = True) -> AbstractContextManager[bool]:
    """Hold the named lock. It gives False when another holds it and `wait` is off."""
    digest = hashlib.sha256(name.encode()).digest()[:8]
    return (_advisory_lock if catalog.shared else _file_lock)(catalog, digest, wait)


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
def _advisory_lock(catalog: Catalog, digest: bytes, wait: bool) -> Iterator[bool]:
    key = sa.cast(int.from_bytes(digest, signed=True), sa.BigInteger)
    with catalog.read() as connection:
        connection.execution_options(isolation_level="AUTOCOMMIT")
        take = sa.func.pg_advisory_lock if wait else sa.func.pg_try_advisory_lock
        held = connection.scalar(sa.select(take(key))) is not False
        try:
            yield held
        finally:
            if held:
                with suppress(DBAPIError):  # a lost connection has let go already
                    connection.execute(sa.select(sa.func.pg_advisory_unlock(key)))
