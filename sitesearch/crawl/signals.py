"""Signals that sitesearch's components send, beside Scrapy's own."""

# Nothing more will be fetched, and the item pipelines have closed. Argument: `reason`, as for
# Scrapy's `spider_closed`, which is sent only after the handlers of this one have finished.
fetching_ended = object()

# The index has been brought up to date with the run's pages, as far as that was possible.
index_updated = object()
