"""`/healthz`, for load balancers and supervisors."""

from fastapi import APIRouter, Request

from sitesearch.catalog.sites import collections
from sitesearch.model.site import DEFAULT_COLLECTION
from sitesearch.web.responses import JsonResponse
from sitesearch.web.service import service_of

router = APIRouter(tags=["Service"])


@router.head("/healthz", include_in_schema=False)
@router.get("/healthz")
async def health(request: Request) -> JsonResponse:
    """200 when both the catalog and the search engine answer, and otherwise 503."""
    service = service_of(request)

    def check() -> None:
        collections.index_identity(service.catalog, DEFAULT_COLLECTION)
        service.searcher(DEFAULT_COLLECTION).index.count()

    await service.run_limited(request, check)
    return JsonResponse({"status": "ok"})
