"""Read the documents that an owner exports from their CMS as JSON Lines, CSV or a feed."""

from sitesearch.extract.imports.formats import DateOrder
from sitesearch.extract.imports.rows import Row, TooManyRows, read_rows, read_sent_rows

__all__ = ["DateOrder", "Row", "TooManyRows", "read_rows", "read_sent_rows"]
