"""Take a file's address from that of a viewer which shows it."""

import re
from urllib.parse import unquote

from sitesearch.model.address import resolve

# Viewers, as patterns for their address up to the parameter that names the file.
_VIEWERS = re.compile(
    r"https?://(?:docs|drive)\.google\.com/(?:a/[^/?]+/)?(?:gview|viewer|viewerng/viewer)"
    r"\?(?:[^&]*&)*?url=([^&]+)"
    r"|https?://view\.officeapps\.live\.com/op/(?:view|embed)\.aspx\?(?:[^&]*&)*?src=([^&]+)"
    # PDF.js, which sites and their plug-ins host under many names
    r"|(?=[^?]*(?:/viewer\.html|/web/viewer\.|pdf[.-]?js))[^?]*\?(?:[^&]*&)*?file=([^&]+)",
    re.IGNORECASE,
)
_MAX_VIEWER_URL = 4096


def viewed_file(url: str) -> str:
    """Return the file that a viewer's URL names, or `url` itself if it is no viewer's."""
    may_be_one = "file=" in url or "url=" in url or "src=" in url
    if not (may_be_one and len(url) <= _MAX_VIEWER_URL and (viewer := _VIEWERS.match(url))):
        return url
    reference = unquote(viewer[viewer.lastindex or 0])
    # Google's and Office's viewers take an address without its scheme.
    if viewer.lastindex in (1, 2) and "//" not in reference:
        reference = f"http://{reference}"
    return resolve(url, reference) or url
