"""From HTML to a Page."""

from sitesearch.extract.html.page import read_html
from sitesearch.extract.html.selectors import check_selectors

__all__ = ["check_selectors", "read_html"]
