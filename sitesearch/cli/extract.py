"""`sitesearch extract`: what would be indexed from saved files."""

import gc
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from sitesearch.cli.options import JsonOption
from sitesearch.cli.output import echo, print_json
from sitesearch.model.errors import ConfigError, Unreadable

if TYPE_CHECKING:
    from sitesearch.model.page import Page
    from sitesearch.model.site import Site

commands = typer.Typer()

_CONTENT_TYPES = {
    ".html": "text/html",
    ".htm": "text/html",
    ".xhtml": "application/xhtml+xml",
}
_SHOWN_FIELDS = (
    "title", "description", "keywords", "language", "image", "published_at", "modified_at",
)  # fmt: skip


@commands.command()
def extract(
    files: Annotated[list[str], typer.Argument(help="Pages, or files such as PDFs and documents.")],
    as_json: JsonOption = False,
    settings: Annotated[
        list[str] | None,
        typer.Option("-a", "--set", metavar="KEY=VALUE", help="A setting, such as exclude=.ad"),
    ] = None,
) -> None:
    """Show what would be indexed from saved pages and files."""
    from sitesearch.config.site import read_arguments, with_settings
    from sitesearch.extract.html import check_selectors
    from sitesearch.model.site import Site

    if url := next((name for name in files if name.startswith(("http://", "https://"))), None):
        raise ConfigError(
            f"{url} is an address, and extract reads saved files. Download it first, or see the "
            f"live page's text with: sitesearch diagnose {shlex.quote(url)}"
        )
    site = with_settings(Site(url="http://localhost/"), read_arguments(settings or ()))
    check_selectors(site)
    # Parsing a page makes thousands of objects and no cycles, so collecting often is wasted time.
    gc.set_threshold(50_000)
    failed = False
    for path in map(Path, files):
        record = _extract_record(path, site)
        if "error" in record:
            failed = True
            echo(f"{record['file']} cannot be read: {record['error']}", err=True)
        if as_json:
            print_json(record)
        elif "error" not in record:
            echo(_format_record(record))
    raise typer.Exit(int(failed))


def _extract_record(path: Path, site: "Site") -> dict[str, Any]:
    from urllib.parse import quote, urljoin

    import msgspec

    from sitesearch.extract.compose import compose
    from sitesearch.model.page import Template
    from sitesearch.model.terminal import printable

    name = printable(str(path))
    try:
        page = _parse_file(path, urljoin(site.url, quote(printable(path.name))), site)
    except (OSError, Unreadable) as error:
        return {"file": name, "body": "", "error": getattr(error, "strerror", None) or str(error)}
    document = msgspec.to_builtins(compose(page, Template(), site=site.url, crawled_at=""))
    return {"file": name, **document, "needs_javascript": page.shell, "problems": page.problems}


def _parse_file(path: Path, url: str, site: "Site") -> "Page":
    from sitesearch.extract.html import read_html
    from sitesearch.extract.reader import read_page
    from sitesearch.extract.sniff import ContentKind, sniff_content_kind

    max_size = max(site.max_file_size, site.max_page_size)
    with path.open("rb") as file:
        # `read` first allocates as much memory as it is asked for, so ask for the file's size. A
        # pipe reports a size of 0.
        body = file.read(min(path.stat().st_size or max_size, max_size) + 1)
    content_type = _CONTENT_TYPES.get(path.suffix.lower(), "")
    kind = sniff_content_kind(body, url, content_type)
    limit = "max_page_size" if kind is ContentKind.HTML else "max_file_size"
    if len(body) > (size := getattr(site, limit)):
        raise Unreadable(f"it is over {size:,} bytes; raise that with -a {limit}=SIZE")
    if kind is ContentKind.HTML:
        return read_html(body, url, content_type, site, with_links=False)

    from sitesearch.crawl.workers.tesseract import Tesseract

    return read_page(body, url, content_type, site, kind, ocr=Tesseract(site))


def _format_record(record: dict[str, Any]) -> str:
    values = [(name, record[name]) for name in _SHOWN_FIELDS if record[name]]
    values += [(f"fields.{name}", value) for name, value in record["fields"].items()]
    values += [("problem", problem) for problem in record["problems"]]
    if record["needs_javascript"]:
        values.append(("note", "Scripts would fill this page, so a crawl renders it first."))
    lines = [
        f"{name}: {', '.join(map(str, value)) if isinstance(value, list | tuple) else value}"
        for name, value in values
    ]
    return "\n".join([f"== {record['file']}", *lines, "", record["body"], ""])
