from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response


class DraftMiddleware:
    """Leaves out the pages that the CMS marks as drafts."""

    def process_response(self, request: Request, response: Response) -> Response:
        if response.css("body.draft"):
            raise IgnoreRequest("it is a draft")
        return response
