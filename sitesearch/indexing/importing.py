"""Importing a file of documents that an owner has exported from another system."""

from collections.abc import Callable, Iterable

from sitesearch.catalog.db.database import Catalog, batches
from sitesearch.catalog.sites import registry
from sitesearch.extract.imports import Row
from sitesearch.indexing.flushing import flush_or_fail
from sitesearch.indexing.ownership import require_engine
from sitesearch.indexing.postprocessing import postprocess
from sitesearch.indexing.row_writer import RowWriter
from sitesearch.model.document import page_id
from sitesearch.policy.scope import authority

_SORTED_ROWS = 20_000
_TRANSACTION_ROWS = 2000


class Importer:
    """Stores imported rows as pages, and flushes them to the index.

    `report_problem` is called with a line number and a message for each faulty row or value.
    """

    def __init__(
        self, catalog: Catalog, collection: str, report_problem: Callable[[int, str], None]
    ) -> None:
        self._catalog, self._report_problem = catalog, report_problem
        self._writer = RowWriter(catalog, registry.all_sites(catalog), collection)
        self.counts = self._writer.counts

    def load(self, rows: Iterable[Row]) -> None:
        """Store the rows, then postprocess and flush every site that they touched."""
        require_engine(self._catalog)
        for window in batches(rows, _SORTED_ROWS):
            self._store(window)
            window.clear()  # or it would be kept while the next is read
        touched = [writer.site for writer in self._writer.page_writers.values()]
        for site in touched:
            postprocess(self._catalog, site, analyse=False)
        for collection in {site.settings.collection for site in touched}:
            flush_or_fail(self._catalog, collection)

    def _store(self, rows: list[Row]) -> None:
        refusals: dict[int, str] = {}
        for positions in batches(_storing_order(rows), _TRANSACTION_ROWS):
            batch = [rows[at] for at in positions]
            refusals.update(zip(positions, self._writer.write(batch), strict=True))
        for at, row in enumerate(rows):
            for problem in (refusals[at],) if refusals[at] else row.warnings:
                self._report_problem(row.line, problem)
        for writer in self._writer.page_writers.values():
            writer.forget_pages()


def _storing_order(rows: list[Row]) -> list[int]:
    """Return the rows' positions by page id, so that a transaction changes few of the disk's pages.

    Rows for the same URL keep their order. The first page of each host stays ahead of its others,
    because a new site takes its address from that one.
    """
    hosts, keys = set[str](), []
    for row in rows:
        host = (url := row.url) and authority(url)
        keys.append(page_id(url) if host in hosts else "")
        if row.page:
            hosts.add(host)
    return sorted(range(len(rows)), key=keys.__getitem__)
