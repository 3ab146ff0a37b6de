"""Read a PDF, Office or plain text file into a Page. These are the steps that all formats share."""

import re
from collections.abc import Iterable

from w3lib.encoding import html_to_unicode

from sitesearch.extract.files.characters import clean_file_text
from sitesearch.extract.files.titles import title_of
from sitesearch.extract.language import language_of
from sitesearch.extract.sniff import FILE_TYPES, ContentKind
from sitesearch.extract.values import MAX_STRING, MAX_VALUES, normalise_space, parse_or_report
from sitesearch.model.errors import Unreadable
from sitesearch.model.page import Block, Page
from sitesearch.model.site import Site

_NO_TEXT = "The PDF holds no text. If it is a scan, add a text layer to it with an OCR program."


def read_file(body: bytes, url: str, content_type: str, site: Site, kind: ContentKind) -> Page:
    """Read a file's text and metadata. Raises Unreadable if it is damaged, locked or too large."""
    try:
        found, metadata = _content(body, content_type, site.max_file_size, kind)
        blocks = _cleaned(found, site.max_file_size)
    except (Unreadable, ImportError):
        raise
    except MemoryError as error:
        raise Unreadable("reading it takes too much memory; raise file_memory") from error
    except BaseException as error:
        # A panic in a Rust library is not an Exception.
        if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
            raise
        cause = normalise_space(str(error))[:200] or type(error).__name__
        raise Unreadable(
            f"it is damaged or no {kind.name} file ({cause}); save it again"
        ) from error

    metadata = {name: clean_file_text(value[:MAX_STRING]) for name, value in metadata.items()}
    keywords = map(str.strip, re.split("[,;]", metadata.get("keywords", "")))
    longest = sorted((block.text for block in blocks), key=len, reverse=True)[:8]
    problems = [_NO_TEXT] if kind is ContentKind.PDF and not blocks else []
    return Page(
        url=url,
        content_type=FILE_TYPES[kind],
        # The first row of a sheet names its columns, not the file.
        title=title_of(metadata.get("title", ""), () if kind is ContentKind.XLSX else blocks, url),
        description=metadata.get("description") or metadata.get("subject", ""),
        keywords=tuple(filter(None, keywords))[:MAX_VALUES],
        blocks=blocks,
        # The language that a file states is mostly that of the program that wrote it.
        language=language_of("", " ".join(longest)),
        published_at=parse_or_report("published_at", metadata.get("created", ""), "date", problems)
        or "",
        modified_at=parse_or_report("modified_at", metadata.get("modified", ""), "date", problems)
        or "",
        problems=tuple(problems),
    )


def _content(
    body: bytes, content_type: str, limit: int, kind: ContentKind
) -> tuple[Iterable[Block], dict[str, str]]:
    """Return a file's blocks and metadata. A format's library is imported only when needed."""
    if kind is ContentKind.TEXT:
        from sitesearch.extract.files.text import text_blocks

        return text_blocks(html_to_unicode(content_type, body)[1]), {}
    if kind is ContentKind.PDF:
        from sitesearch.extract.files.pdf import read_pdf

        return read_pdf(body, limit)

    from sitesearch.extract.files import docx, pptx, xlsx
    from sitesearch.extract.files.office_package import OfficePackage

    package = OfficePackage(body, limit)
    if kind is ContentKind.XLSX:
        return xlsx.xlsx_blocks(body), package.properties()
    read_blocks = docx.docx_blocks if kind is ContentKind.DOCX else pptx.pptx_blocks
    return read_blocks(package), package.properties()


def _cleaned(blocks: Iterable[Block], limit: int) -> tuple[Block, ...]:
    kept = []
    size = 0
    for block in blocks:
        # A sheet can show one stored string in a million cells.
        if (size := size + len(block.text)) > limit:
            raise Unreadable(f"its text is over {limit:,} characters; raise max_file_size")
        if text := clean_file_text(block.text):
            kept.append(Block(text, block.level, block.anchor))
    return tuple(kept)
