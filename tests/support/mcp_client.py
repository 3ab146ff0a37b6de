"""The MCP SDK's own client, for tests that are not asynchronous."""

import json
from collections.abc import Iterator
from contextlib import asynccontextmanager, contextmanager

import httpx2
from anyio.from_thread import start_blocking_portal
from mcp import Client
from mcp.client.streamable_http import streamable_http_client


class Agent:
    """A connected client. It checks each result against its tool's output schema."""

    def __init__(self, portal, client: Client) -> None:
        self._portal, self._client = portal, client

    def tools(self):
        return {tool.name: tool for tool in self._portal.call(self._client.list_tools).tools}

    def result(self, tool: str, **arguments):
        return self._portal.call(self._client.call_tool, tool, arguments)

    def call(self, tool: str, **arguments) -> dict:
        result = self.result(tool, **arguments)
        assert not result.is_error, result.content
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    def error(self, tool: str, **arguments) -> str:
        result = self.result(tool, **arguments)
        assert result.is_error, result.content
        return result.content[0].text

    def titles(self, query: str, **arguments) -> list[str]:
        return [each["title"] for each in self.call("search", query=query, **arguments)["results"]]


@contextmanager
def connected(server, **options) -> Iterator[Agent]:
    """Connect to anything that the SDK's `Client` takes."""
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(Client(server, **options)) as client,
    ):
        yield Agent(portal, client)


@asynccontextmanager
async def over_http(url: str, credential: str, **headers: str):
    """The transport to a server's URL, with a search key or a token."""
    headers["Authorization"] = f"Bearer {credential}"
    async with (
        httpx2.AsyncClient(headers=headers, verify=False, trust_env=False, timeout=60) as http,
        streamable_http_client(url, http_client=http) as streams,
    ):
        yield streams
