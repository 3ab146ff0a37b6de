"""Take a file's address from that of a viewer which shows it."""

import re
from urllib.parse import unquote

from sitesearch.model.address import resolve

# Viewers, as patterns for their address up to the parameter that names the file.
_VIEWERS = (
    r"(?i)https?://(?:docs|drive)\.google\.com/(?:a/[^/?]+/)?(?:gview|viewer|viewerng/viewer)"
    r"\?(?:[^&]*&)*?url=([^&#]+)"
    r"|https?://view\.officeapps\.live\.com/op/(?:view|embed)\.aspx\?(?:[^&]*&)*?src=([^&#]+)"
    # PDF.js, which sites and their plug-ins host under many names
    r"|(?=[^?#]*(?:/viewer\.html|/web/viewer\.|pdf[.-]?js))[^?#]*[?#](?:[^&#]*[&#])*?file=([^&#]+)"
    r"|[^?#]*/viewerjs/(?:index\.html)?(?:\?[^#]*)?#(.+)"
)
_FILE = re.compile(r"/|\.[A-Za-z]\w{1,4}(?:$|\?)")  # unlike an id, which only the viewer can read
_MAX_VIEWER_URL = 4096


def viewed_file(url: str, fragment: str) -> str | None:
    """Return the file that a viewer's URL or its fragment names, or None if it is no viewer's."""
    whole = f"{url}#{fragment}"
    may_be_one = "file=" in whole or "url=" in url or "src=" in url or "viewerjs/" in url.lower()
    if not (may_be_one and len(whole) <= _MAX_VIEWER_URL and (viewer := re.match(_VIEWERS, whole))):
        return None
    if not _FILE.search(reference := unquote(viewer[viewer.lastindex or 0])):
        return None
    # Google's and Office's viewers take an address without its scheme.
    if viewer.lastindex in (1, 2) and "//" not in reference:
        reference = f"http://{reference}"
    return resolve(url, reference)
