"""Read an HTML page into a Page. The steps are in `page.read_html`."""

from sitesearch.extract.html.page import read_html
from sitesearch.extract.html.selector_checks import check_selectors

__all__ = ["check_selectors", "read_html"]
