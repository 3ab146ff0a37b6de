"""The tools as a server of the MCP SDK, and its two transports."""

import logging
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import msgspec
from mcp import MCPError, types
from mcp.server import Server
from mcp.server.stdio import stdio_server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from starlette.types import Receive, Scope, Send

from sitesearch.model.errors import SitesearchError
from sitesearch.model.query import BadRequest
from sitesearch.search.page_lookup import site_urls
from sitesearch.web.mcp import fetch_tool, search_tool
from sitesearch.web.mcp.reader import Reader
from sitesearch.web.responses import EXPECTED_ERRORS, describe_error

# Does some blocking work with the agent's reader, in a thread, and returns its result.
WithReader = Callable[[Callable[[Reader], Any]], Awaitable[Any]]

MAX_BODY_BYTES = 64 * 1024
_NAMED_SITES = 8
_VERSION = version("sitesearch")
_READ_ONLY = types.ToolAnnotations(
    read_only_hint=True, destructive_hint=False, idempotent_hint=True, open_world_hint=False
)

# The SDK's warnings are about clients' malformed messages, and may quote them.
logging.getLogger("mcp").setLevel(logging.ERROR)


@dataclass(frozen=True)
class _Tool:
    title: str
    description: str  # "{sites}" stands for the sites that the agent can read
    arguments: type[msgspec.Struct]
    output: type[msgspec.Struct]
    run: Callable[[Reader, Any], msgspec.Struct]


_TOOLS = {
    "search": _Tool(
        "Search the site",
        search_tool.DESCRIPTION,
        search_tool.SearchArguments,
        search_tool.SearchOutput,
        search_tool.search,
    ),
    "fetch": _Tool(
        "Read a page",
        fetch_tool.DESCRIPTION,
        fetch_tool.FetchArguments,
        fetch_tool.FetchOutput,
        fetch_tool.fetch,
    ),
}


def create_server(with_reader: WithReader) -> Server[Any]:
    """Return a server whose tools read what `with_reader` gives them."""

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        try:
            sites = await with_reader(lambda reader: site_urls(reader.index))
        except SitesearchError:  # a client may not list the tools again after an outage
            sites = []
        return types.ListToolsResult(tools=[_described(name, sites) for name in _TOOLS])

    async def call_tool(context: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        if not (tool := _TOOLS.get(call.name)):
            raise MCPError(types.INVALID_PARAMS, "There is no such tool. Use search or fetch.")
        try:
            arguments = _parse_arguments(tool, call.arguments or {})
            output = await with_reader(lambda reader: tool.run(reader, arguments))
        except EXPECTED_ERRORS as error:
            message = types.TextContent(text=describe_error(error)[1])
            return types.CallToolResult(content=[message], is_error=True)
        # Some clients give their model the one form and some the other, so both hold everything.
        text = msgspec.json.encode(output).decode()
        return types.CallToolResult(
            content=[types.TextContent(text=text)], structured_content=msgspec.json.decode(text)
        )

    server = Server(
        "sitesearch",
        version=_VERSION,
        instructions="Find passages with search, read on with fetch, and cite the links they give.",
        on_list_tools=list_tools,
        on_call_tool=call_tool,
        # Otherwise the SDK lists the tools before each call, to check headers that none declares.
        get_tool_input_schema=lambda name: None,
    )
    server.middleware.clear()  # its traces could hold queries and private text
    return server


async def answer_http(server: Server[Any], scope: Scope, receive: Receive, send: Send) -> None:
    """Answer one HTTP request with JSON. Nothing is kept, so any instance can answer the next.

    The SDK's checks of Host and Origin stay off. They protect a server that trusts whoever can
    reach it, while here each request must carry a key, which a browser never adds by itself.
    """
    manager = StreamableHTTPSessionManager(
        server, json_response=True, stateless=True, max_request_body_size=MAX_BODY_BYTES
    )
    async with manager.run():
        await manager.handle_request(scope, receive, send)


async def serve_stdio(server: Server[Any]) -> None:
    """Serve until standard input ends. Meanwhile the SDK sends any other output to stderr."""
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())


def _described(name: str, sites: list[str]) -> types.Tool:
    """Describe a tool. Naming the sites lets a model tell when this server is the one to ask."""
    tool, named = _TOOLS[name], ", ".join(site[:100] for site in sites[:_NAMED_SITES])
    others = " and other sites" if len(sites) > _NAMED_SITES else ""
    return types.Tool(
        name=name,
        title=tool.title,
        description=tool.description.format(sites=named and f" of {named}{others}"),
        input_schema=_schema(tool.arguments),
        output_schema=_schema(tool.output),
        annotations=_READ_ONLY,
    )


def _schema(record: type) -> dict[str, Any]:
    """Return a record's JSON Schema with the record at its root, as the protocol requires."""
    _, records = msgspec.json.schema_components([record])
    root: dict[str, Any] = records.pop(record.__name__)
    return root | {"$defs": records} if records else root


def _parse_arguments(tool: _Tool, given: dict[str, Any]) -> msgspec.Struct:
    # Models often send null for an argument that they mean to leave out, and "5" for 5.
    present = {name: value for name, value in given.items() if value is not None}
    try:
        return msgspec.convert(present, tool.arguments, strict=False)
    except msgspec.ValidationError as error:
        required, *optional = tool.arguments.__struct_fields__
        raise BadRequest(
            f"The arguments are wrong: {str(error)[:200]}. Give {required}, and optionally "
            f"{', '.join(optional)}."
        ) from None
