"""Loading edits of sitesearch.toml into the catalog while a process runs."""

from sitesearch.catalog.db.database import Catalog
from sitesearch.catalog.sites import registry
from sitesearch.model.errors import ConfigError


class ConfigWatch:
    """Watches the configuration file for changes.

    While the file is broken, its last good settings stay in force, and `problem` says why.
    """

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._loaded_stamp: tuple[int, ...] | None = None
        self.problem = ""

    @property
    def has_changed(self) -> bool:
        """Whether the file has changed since it was last loaded."""
        return self._stamp() != self._loaded_stamp

    def reload(self) -> bool:
        """Load the file into the catalog if it has changed. Returns whether it had."""
        if (stamp := self._stamp()) == self._loaded_stamp:
            return False
        try:
            registry.all_sites(self._catalog)
            self.problem = ""
        except ConfigError as error:
            self.problem = f"{error} Until then, its last good settings hold."
        self._loaded_stamp = stamp
        return True

    def _stamp(self) -> tuple[int, ...] | None:
        if (path := self._catalog.environment.config_file) is None:
            return None
        try:
            found = path.stat()
        except OSError:
            return ()
        return found.st_ino, found.st_size, found.st_ctime_ns
