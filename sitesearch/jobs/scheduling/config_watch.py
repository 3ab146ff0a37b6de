"""Taking edits of sitesearch.toml into the catalog, while a process runs."""

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.sites import registry
from sitesearch.model.errors import ConfigError


class FileWatch:
    """While the file is broken, its last good settings hold, and `problem` says why."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._followed: tuple[int, ...] | None = None
        self.problem = ""

    @property
    def is_behind(self) -> bool:
        return self._stamp() != self._followed

    def follow(self) -> bool:
        """False if the file is as it was."""
        if (stamp := self._stamp()) == self._followed:
            return False
        try:
            registry.all_sites(self._catalog)
            self.problem = ""
        except ConfigError as error:
            self.problem = f"{error} Until then, its last good settings hold."
        self._followed = stamp
        return True

    def _stamp(self) -> tuple[int, ...] | None:
        if (path := self._catalog.environment.config_file) is None:
            return None
        try:
            found = path.stat()
        except OSError:
            return ()
        return found.st_ino, found.st_size, found.st_ctime_ns
