"""Which pages are translations or versions of one page, as of the latest deduplication."""

import sqlalchemy as sa

from sitesearch.catalog.urls.pages import page_table

variants = page_table("variants", sa.Column("variant", sa.Text, nullable=False))  # JSON
