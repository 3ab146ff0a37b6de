"""Read an import file as rows. Each is a page to store, an address to delete, or a problem."""

import json
import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from sitesearch.extract.feeds import read_entries
from sitesearch.extract.imports.columns import Cells, Record, RecordReader
from sitesearch.extract.imports.csv_records import csv_records
from sitesearch.extract.imports.formats import DateOrder, ValueFormats
from sitesearch.extract.imports.json_records import json_records, sent_records
from sitesearch.extract.imports.pages import page_from_html, page_of
from sitesearch.extract.imports.source import Source, SourceText
from sitesearch.model.address import resolve, route_of, split
from sitesearch.model.errors import Unreadable
from sitesearch.model.page import Page

_HEAD_LENGTH = 100_000  # the characters by which the format is detected
_JSON = re.compile(r'\s*(\[\s*)?\{\s*"|\s*\[\s*\]\s*$')
_JSON_FEED = re.compile(r'"version"\s*:\s*"https?:[\\/]+jsonfeed\.org')
_FEED_ENTRY = re.compile(
    r"(?s)<!\[CDATA\[.*?(?:\]\]>|\Z)|<!--.*?(?:-->|\Z)|(<(?:item|entry)[\s/>])"
)
# JSON Lines after a stray line. In a cell of CSV, the quotation mark would be doubled.
_JSON_LINE = re.compile(r'\n[ \t]*\{ *"[^"]')
_JSON_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[{}]')
_RELATIVE_URL_REMEDY = (
    "give the full address, starting with https://, or name the site with --site URL "
    "(over HTTP, ?site=URL)"
)
_DRAFT_OUTCOME = (
    "so it is kept out of search, as if it were deleted. If it is public, rename that column."
)


class Row(Struct, frozen=True):
    """The result of reading one row. Exactly one of `page`, `delete` and `problem` is set."""

    line: int  # where the row starts in the file, from 1
    page: Page | None = None
    delete: str = ""
    problem: str = ""  # the cause and the remedy, to follow "FILE line N: "
    # Whether it has that column. Without it, a page keeps the groups that it has.
    names_groups: bool = False
    refused_url: str = ""  # the address of a row with a problem, if it has a good one
    unpublished_mark: str = ""  # why it deletes, if it does so as a draft and not by asking to

    @property
    def url(self) -> str:
        return self.page.url if self.page else self.delete or self.refused_url

    @property
    def warnings(self) -> tuple[str, ...]:
        """How a row that is accepted does less than it says."""
        if self.unpublished_mark:
            return (f"{self.url[:200]}: its {self.unpublished_mark}, {_DRAFT_OUTCOME}",)
        return self.page.problems if self.page else ()


class TooManyRows(Unreadable):
    """A request has more rows than are taken at once."""


def read_rows(
    source: Source, name: str, *, base_url: str = "", date_order: DateOrder | None = None
) -> Iterator[Row]:
    """Detect the format of the file called `name`, and yield its rows in order.

    Relative addresses start from `base_url`. If the file as a whole cannot be read, Unreadable is
    raised before any row is yielded.
    """
    text = SourceText(source)
    head = text.read(_HEAD_LENGTH)
    if head.lstrip().startswith("<") or _JSON_FEED.search(head, 0, 1000):
        yield from _feed_rows(text.read(), base_url)
        return
    looks_like_json = _JSON.match(head) or _JSON_LINE.search(head, 0, 1000)
    is_csv = not (looks_like_json or name.lower().endswith(("json", ".jsonl")))

    def read_records() -> Iterator[Record]:
        return csv_records(text.lines) if is_csv else json_records(text.lines(newline=None))

    is_broken = not is_csv and all(record.problem for record in read_records())
    if is_broken and (first := next(read_records(), None)):
        raise Unreadable(f"line {first.line}: {first.problem}")
    records: RecordReader = read_records
    if text.failed_encoding:
        records = partial(_refusing_undecoded, records, text.failed_encoding)
    yield from _rows(records, base_url, date_order, is_csv)


def read_sent_rows(
    body: bytes, max_rows: int, *, base_url: str = "", date_order: DateOrder | None = None
) -> Iterator[Row]:
    """Read the JSON array or JSON Lines that a program has sent, with a Row for each element.

    Unreadable or TooManyRows is raised before any row's text is extracted.
    """
    try:
        text = body.decode(json.detect_encoding(body)).strip()
    except UnicodeDecodeError as error:
        raise Unreadable(f"byte {error.start:,} is not UTF-8; send it in that encoding") from None
    records = list(islice(sent_records(text), max_rows + 1))
    if len(records) > max_rows:
        raise TooManyRows(f"it has over {max_rows:,} rows; send them in several requests")
    return _rows(partial(iter, records), base_url, date_order, is_csv=False)


def _refusing_undecoded(records: RecordReader, encoding: str) -> Iterator[Record]:
    problem = f"some of its bytes are not {encoding}; save the file as UTF-8"
    for record in records():
        is_undecoded = any("\ufffd" in str(cell) for cell in record.cells.values())
        yield replace(record, problem=problem) if is_undecoded else record


def _rows(
    records: RecordReader, base_url: str, date_order: DateOrder | None, is_csv: bool
) -> Iterator[Row]:
    formats = ValueFormats(records, date_order, is_csv)
    for record in records():
        try:
            yield _row(record, base_url, formats, is_csv)
        except ValueError as error:
            yield Row(record.line, problem=str(error))


def _row(record: Record, base_url: str, formats: ValueFormats, is_csv: bool) -> Row:
    if record.problem:
        return Row(record.line, problem=record.problem)
    cells = Cells(record.cells)
    url = _absolute_url(cells.text("url"), base_url)
    try:
        if cells.is_deletion():
            return Row(record.line, delete=url)
        if mark := cells.unpublished_mark():  # it may have been published before
            return Row(record.line, delete=url, unpublished_mark=mark)
        page = page_of(url, cells, formats, is_csv)
        return Row(record.line, page, names_groups=bool(cells.column("groups")))
    except ValueError as error:
        # A JSON array may be one long line, so the line alone does not find the row.
        return Row(record.line, problem=f"{url[:200]}: {error}", refused_url=url)


def _absolute_url(given: str, base_url: str) -> str:
    if not given:
        raise ValueError('it has no address; give one under "url"')
    scheme, _, host = split(base_url)[0].partition("//")
    # "example.com/page" is not a path below the site.
    has_host = host and given.partition("/")[0].removeprefix("www.") == host.removeprefix("www.")
    if url := resolve(base_url, f"{scheme}//{given}" if has_host else given):
        return url + route_of(given)
    raise ValueError(f"{given[:200]!r} is not a full web address; {_RELATIVE_URL_REMEDY}")


def _feed_rows(text: str, base_url: str) -> Iterator[Row]:
    lines = _entry_lines(text)
    for entry in read_entries(text, base_url):
        line = next(lines, 1)
        if not entry.is_public:
            continue
        if entry.url:
            yield Row(line, page_from_html(entry.as_html(), entry.url))
        else:
            yield Row(
                line, problem=f"the entry {entry.title[:60]!r} has no link; {_RELATIVE_URL_REMEDY}"
            )


def _entry_lines(text: str) -> Iterator[int]:
    """Yield the line number of each feed entry, which the feed parsers do not report."""
    line, counted = 1, 0
    for start in _xml_starts(text) if text.lstrip().startswith("<") else _json_starts(text):
        line += text.count("\n", counted, start)
        counted = start
        yield line


def _xml_starts(text: str) -> Iterator[int]:
    return (found.start() for found in _FEED_ENTRY.finditer(text) if found[1])


def _json_starts(text: str) -> Iterator[int]:
    depth = 0
    for token in _JSON_TOKEN.finditer(text, max(0, text.find('"items"'))):
        if token[0] == "{" and depth == 0:
            yield token.start()
        depth += (token[0] == "{") - (token[0] == "}")
