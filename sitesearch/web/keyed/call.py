"""One request whose key has been accepted."""

import re
from functools import cached_property

from starlette.exceptions import HTTPException
from starlette.requests import Request

from sitesearch.admin.site_states import SiteState, site_states
from sitesearch.catalog.sites import collections, sites
from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.model.collection import Collection
from sitesearch.model.errors import ConfigError
from sitesearch.web.service import service_of

_COMPRESSIONS = ("gzip", "deflate", "br", "zstd")
_NO_SITE = "No site has that id. GET /api/v1/admin/sites lists the sites."


class Call:
    """Gives an endpoint the service, and the site or collection that its path or key names.

    The properties block, and answer 404 for what does not exist.
    """

    def __init__(self, request: Request, key_collection: str) -> None:
        self.request, self.service = request, service_of(request)
        self.catalog = self.service.catalog
        self.collection_name: str = key_collection or request.path_params.get("collection", "")

    async def body(self) -> bytes:
        """Read the body, or answer 413 or 415."""
        # Some clients wrongly put a charset in this header, which does no harm.
        if self.request.headers.get("content-encoding", "").lower() in _COMPRESSIONS:
            message = "The body is compressed. Send it as it is, with no Content-Encoding."
            raise HTTPException(415, message, {"Accept-Encoding": "identity"})
        return await self.request.body()

    @cached_property
    def site(self) -> StoredSite:
        given = self.request.path_params["site_id"]
        if re.fullmatch("[0-9]{1,9}", given) and (site := sites.get(self.catalog, int(given))):
            return site
        raise HTTPException(404, _NO_SITE)

    @property
    def site_state(self) -> SiteState:
        for state in site_states(self.catalog, [self.site]):
            return state
        raise HTTPException(404, _NO_SITE)

    @cached_property
    def collection(self) -> Collection:
        try:
            return collections.require(self.catalog, self.collection_name)
        except ConfigError as error:
            raise HTTPException(404, str(error)) from None
