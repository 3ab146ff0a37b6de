"""Signs the User-Agent and adds the site's credentials, for requests to the site alone."""

from scrapy import Request
from scrapy.http import Response

from sitesearch.crawl.fetching import headers
from sitesearch.crawl.session import Component
from sitesearch.crawl.visit import lead_of

ACCEPT = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"


class IdentityMiddleware(Component):
    """Cookies that the site sets last for one chain of redirects, as a consent bounce needs.

    Kept longer, a visit to one page, such as a language switch, would change all later ones.
    """

    def process_request(self, request: Request) -> None:
        request.headers.setdefault("Accept", ACCEPT)
        given = dict(self.session.credentials.headers_for(request.url))
        if chosen := request.meta.get("browser_cookies"):  # by the browser, for this address
            given["Cookie"] = "; ".join(filter(None, [given.get("Cookie"), chosen]))
        lead = lead_of(request)
        if lead and lead.cookies and self.session.gate.scope.trusts(request.url):
            pairs = [given.get("Cookie"), *map("=".join, lead.cookies.items())]
            given["Cookie"] = "; ".join(filter(None, pairs))
        request.headers.update(given)

    def process_response(self, request: Request, response: Response) -> Response:
        if (lead := lead_of(request)) and response.status >= 300:
            for cookie in headers(response, "Set-Cookie"):
                name, _, value = cookie.partition(";")[0].strip().partition("=")
                lead.cookies[name] = value
        body = self.session.credentials.redact(response.body)
        return response if body is response.body else response.replace(body=body)
