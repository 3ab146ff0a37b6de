"""Calling a user's callbacks and errbacks for the responses that Scrapy would give them."""

import inspect
from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any, cast

from scrapy import Request, Spider
from scrapy.http import Response
from scrapy.spidermiddlewares.httperror import HttpError
from scrapy.utils.misc import arg_to_iter
from twisted.python.failure import Failure

from sitesearch.crawl.frontier.entry import FrontierEntry


def call_callbacks(
    spider: Spider, response: Response, entry: FrontierEntry
) -> Iterator[AsyncIterator[Any]]:
    """The outputs of each callback in turn. None gets a redirect or an error unasked."""
    request = entry.request
    if request and (200 <= response.status < 300 or _handles_status(spider, request, response)):
        yield outputs_of(request.callback or spider.parse, response, **request.cb_kwargs)
    elif request and request.errback and response.status >= 400:
        failure = cast("Any", Failure)(HttpError(response, "Ignoring non-200 response"))
        failure.request = request
        yield outputs_of(request.errback, failure)
    # A request with a callback of its own still leads to a page, like any link.
    has_been_offered = request and request.callback in (None, spider.parse)
    if entry.is_page and entry.store and not (entry.is_parsed or has_been_offered):
        yield outputs_of(spider.parse, response)


async def outputs_of(
    callback: Callable[..., Any], argument: Any, /, **keywords: Any
) -> AsyncIterator[Any]:
    """What a callback gives, be it a function, a coroutine or a generator of either kind."""
    given = callback(argument, **keywords)
    if inspect.isawaitable(given):
        given = await given
    if isinstance(given, AsyncIterator):
        async for output in given:
            yield output
    else:
        for output in arg_to_iter(given):
            yield output


def _handles_status(spider: Spider, request: Request, response: Response) -> bool:
    """Whether the user's code has asked for such a response, in one of Scrapy's usual ways."""
    own = getattr(spider, "handle_httpstatus_list", ())
    statuses = request.meta.get("handle_httpstatus_list", own)
    return bool(request.meta.get("handle_httpstatus_all")) or response.status in statuses
