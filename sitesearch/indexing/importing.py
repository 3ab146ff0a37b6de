"""Importing a file of documents that an owner has exported from another system."""

from collections.abc import Callable, Iterable

from sitesearch.catalog.db.database import Catalog, batches
from sitesearch.catalog.sites import registry
from sitesearch.extract.imports import Row
from sitesearch.indexing.flushing import flush_or_fail
from sitesearch.indexing.ownership import require_engine
from sitesearch.indexing.postprocessing import postprocess
from sitesearch.indexing.row_writer import RowWriter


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
        for batch in batches(rows):
            for row, refusal in zip(batch, self._writer.write(batch), strict=True):
                for problem in (refusal,) if refusal else row.warnings:
                    self._report_problem(row.line, problem)
        touched = [writer.site for writer in self._writer.page_writers.values()]
        for site in touched:
            postprocess(self._catalog, site, analyse=False)
        for collection in {site.settings.collection for site in touched}:
            flush_or_fail(self._catalog, collection)
