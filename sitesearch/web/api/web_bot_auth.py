"""The key directory of Web Bot Auth, from which sites verify the crawler's signatures."""

from fastapi import APIRouter, Request, Response

from sitesearch.catalog.sites import sites
from sitesearch.config.secret import load_secret
from sitesearch.web.service import service_of

router = APIRouter(tags=["Service"])

MEDIA_TYPE = "application/http-message-signatures-directory+json"


@router.get("/.well-known/http-message-signatures-directory", response_class=Response)
async def directory(request: Request) -> Response:
    """The crawler's public key. The answer is signed once a site has a `signature_agent`."""
    service = service_of(request)
    origin = f"https://{request.headers.get('host', '').lower().removesuffix(':443')}"

    def respond() -> Response:
        from sitesearch.crawl.http.signing import SigningKey

        key = SigningKey.from_secret(load_secret(service.environment))
        signing = sites.with_signature_agent(service.catalog)
        headers = {"Cache-Control": "max-age=3600"}
        # Only a configured origin is signed for. If any Host were, another domain could pass the
        # crawler's key off as its own.
        if agents := {site.settings.signature_agent for site in signing}:
            headers |= key.directory_headers(origin if origin in agents else min(agents))
        return Response(key.directory, headers=headers, media_type=MEDIA_TYPE)

    return await service.run_limited(request, respond)
