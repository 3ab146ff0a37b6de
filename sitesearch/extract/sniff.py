"""Content sniffing: detect a response's format from its bytes, since its header may be wrong."""

import re
import zlib
from enum import StrEnum
from urllib.parse import unquote

from w3lib.encoding import html_to_unicode

from sitesearch.model.address import split


class ContentKind(StrEnum):
    """The format of a response, which decides the reader that it goes to."""

    HTML = "html"
    TEXT = "text"
    MARKDOWN = "markdown"
    PDF = "pdf"
    DOCX = "docx"
    PPTX = "pptx"
    XLSX = "xlsx"
    DOC = "doc"
    PPT = "ppt"
    XLS = "xls"
    ODT = "odt"
    ODP = "odp"
    ODS = "ods"
    RTF = "rtf"
    EPUB = "epub"
    SITEMAP = "sitemap"
    FEED = "feed"
    UNSUPPORTED = "unsupported"


_OFFICE = "application/vnd.openxmlformats-officedocument."
_OPENDOCUMENT = "application/vnd.oasis.opendocument."
INDEXED_FORMATS = "HTML, PDF, Microsoft Office, OpenDocument, RTF, EPUB, Markdown and plain text"
FILE_TYPES = {
    ContentKind.TEXT: "text/plain",
    ContentKind.MARKDOWN: "text/markdown",
    ContentKind.PDF: "application/pdf",
    ContentKind.DOCX: _OFFICE + "wordprocessingml.document",
    ContentKind.PPTX: _OFFICE + "presentationml.presentation",
    ContentKind.XLSX: _OFFICE + "spreadsheetml.sheet",
    ContentKind.DOC: "application/msword",
    ContentKind.PPT: "application/vnd.ms-powerpoint",
    ContentKind.XLS: "application/vnd.ms-excel",
    ContentKind.ODT: _OPENDOCUMENT + "text",
    ContentKind.ODP: _OPENDOCUMENT + "presentation",
    ContentKind.ODS: _OPENDOCUMENT + "spreadsheet",
    ContentKind.RTF: "application/rtf",
    ContentKind.EPUB: "application/epub+zip",
}
GZIP = b"\x1f\x8b"
OLE = b"\xd0\xcf\x11\xe0"  # old Office files, and new ones that have a password
_ZIP = b"PK\x03\x04"
_LEADING_BYTES = b"\xef\xbb\xbf \r\n"  # a byte order mark and blank lines, which a script may print
_SNIFF_LENGTH = 4096

_DECLARED = {name: kind for kind, name in FILE_TYPES.items()} | {
    "text/html": ContentKind.HTML,
    "application/xhtml+xml": ContentKind.HTML,
    "text/x-markdown": ContentKind.MARKDOWN,
    "text/rtf": ContentKind.RTF,
    "text/x-rst": ContentKind.TEXT,
    "application/x-pdf": ContentKind.PDF,
    "application/rss+xml": ContentKind.FEED,
    "application/atom+xml": ContentKind.FEED,
    "application/feed+json": ContentKind.FEED,
}
_GENERIC_TYPE = re.compile(r"[^/]*|\*/\*|.*(octet-?stream|unknown|download|binary).*")
_MEDIA = ("image/", "audio/", "video/", "font/")
_TEXTS = (ContentKind.TEXT, ContentKind.MARKDOWN)
_DOCUMENTS = tuple(kind for kind in FILE_TYPES if kind not in _TEXTS)
# OpenDocument and EPUB files start with their type, in an entry that is not compressed.
_STATED_TYPES = {
    FILE_TYPES[kind].encode(): kind
    for kind in (ContentKind.ODT, ContentKind.ODP, ContentKind.ODS, ContentKind.EPUB)
}
# The name of each old Office format's main stream, as the file's directory spells it.
_OLE_STREAMS = {
    kind: f"{name}\0".encode("utf-16-le").ljust(64, b"\0")
    for kind, name in (
        (ContentKind.DOC, "WordDocument"),
        (ContentKind.PPT, "PowerPoint Document"),
        (ContentKind.XLS, "Workbook"),
    )
}
_OFFICE_FOLDERS = {b"word": ContentKind.DOCX, b"ppt": ContentKind.PPTX, b"xl": ContentKind.XLSX}
_OFFICE_ENTRY = re.compile(rb"PK\x01\x02.{42}(word|ppt|xl)/", re.S)
_DOCUMENT_FIRST_ENTRY = re.compile(
    rb"(?i)/?(\[|_rels|doc[PM]|custom|word/|ppt/|xl/|metadata/"
    rb"|mimetype|meta-inf/|(content|styles|meta|settings)\.xml|oe?b?ps/|epub/)"
)
_BINARY_SIGNATURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....(WEBP|WAVE|AVI )|\0...ftyp|\x1aE\xdf\xa3|OggS\0"
    rb"|ID3[\2-\4]|fLaC|wOF[F2]|II\*\0|MM\0\*|\x7fELF|MZ.\0|Rar!\x1a|7z\xbc\xaf|\xfd7zXZ|BZh\d1AY"
    rb"|\xd0\xcf\x11\xe0",
    re.S,
)
_CONTROL = re.compile("[\x00-\x06\x0e-\x19\x1c-\x1f]")
_ROOT = re.compile(
    r"(?is)(?:[\s\ufeff]+|<\?.*?>|<!--.*?-->|<!doctype\s+(?!html)(?:[^>\[]|\[.*?\])*+>)*+"
    r"<(?:!doctype\s+|[\w-]+:)?([a-z][\w-]*)[\s/>]"
)
_HTML_DOCTYPE = re.compile(rb"(?i)(?:\xef\xbb\xbf)?\s*+(?:<\?xml[^<>]*+>\s*+)?<!doctype html")
_HTML_TAG = re.compile(r"(?i)<(!doctype html|html|head|body|title|meta|div|h1|p|a|table)[\s>]")
_JSON = re.compile(r'\s*(\[\s*)*\{\s*"')
_ADDRESSES = re.compile(r"(?i)(\s*https?://\S++)++\s*")

_MARKDOWN_EXTENSION = re.compile(r"md|markdown|mdown|mkd")
_TEXT_EXTENSION = re.compile(r"|te?xt|rst|adoc|php|aspx?|ashx|jsp|cgi|cfm|do")
_CODE_EXTENSION = re.compile(
    r"css|s[ac]ss|less|[cm]?jsx?|tsx?|map|jsonl?|ndjson|ya?ml|toml|ini|cfg|conf|env|lock|xml|xs[dl]"
    r"|[ct]sv|sql|log|dat|pyi?|ipynb|rb|pm|go|rs|java|kt|swift|[ch](pp)?|cc|cs|lua|(ba|z)?sh|bat"
    r"|ps1|diff|patch|pem|crt|key|pub|asc|sig|md5|sha\d+(sum)?|ics|vcf|vtt|srt|m3u8?|svg"
)
_UNWANTED_EXTENSION = re.compile(
    r"png|jpe?g|gif|webp|avif|heic|bmp|ico|tiff?|svgz?|psd|eps|mp[34]|m4[av]|wav|flac|og[gv]|opus"
    r"|aac|avi|mkv|webm|wm[av]|mpe?g|flv|woff2?|[ot]tf|eot|rar|7z|tar|tgz|bz2|xz|zst|zip|exe|msi"
    r"|dmg|deb|rpm|apk|whl|jar|appimage|css|m?js|wasm"
)
# Wikis and code browsers show a page about a file at an address that ends in the file's name.
_PAGE_ABOUT_A_FILE = re.compile(r"(?i):|/(wiki|blob|blame|tree|browse|view|commits?|tags?|src)/")
_ASSET = re.compile(r"(?i)/(_?static|assets|js|css|scripts|styles|dist|_next)/|[.-](min|bundle)\.")


def sniff_content_kind(body: bytes, url: str, content_type: str) -> ContentKind:
    """Detect a response's format from its bytes, its Content-Type and its URL's extension."""
    media_type = _media_type(content_type)
    declared = _DECLARED.get(media_type)
    extension = _extension(url)
    head = body[:_SNIFF_LENGTH]
    if declared is ContentKind.HTML and _HTML_DOCTYPE.match(head):
        return ContentKind.HTML
    if head.startswith(GZIP):
        inside = _sniff_text(_text(_gunzipped(head)))
        return (
            ContentKind.SITEMAP
            if inside in (ContentKind.SITEMAP, ContentKind.FEED)
            else ContentKind.UNSUPPORTED
        )
    if _is_pdf(head, declared is ContentKind.PDF or extension == "pdf"):
        return ContentKind.PDF
    if head.startswith((_ZIP, OLE)):
        claimed = ContentKind(extension) if extension in _DOCUMENTS else declared
        found = _zip_kind(body) if head.startswith(_ZIP) else _ole_kind(body, claimed)
        # The reader of the kind that the URL or header claims can say what is wrong with the file.
        return found or (claimed if claimed and claimed in _DOCUMENTS else ContentKind.UNSUPPORTED)
    if head.lstrip(_LEADING_BYTES).startswith(b"{\\rtf"):
        return ContentKind.RTF
    if _BINARY_SIGNATURE.match(head):
        return ContentKind.UNSUPPORTED

    text = _text(head)
    found = _sniff_text(text)
    if declared is ContentKind.HTML:
        # A page may open with stray JSON that a script printed, but data does not end in a tag.
        is_stray = not root_tag(text) and body[-200:].rstrip().endswith(b">")
        return found if found and not is_stray else ContentKind.HTML
    if (
        declared is ContentKind.TEXT
        and _CODE_EXTENSION.fullmatch(extension)
        and found in (None, ContentKind.HTML)
    ):
        return ContentKind.UNSUPPORTED
    if found:
        return found
    is_generic = _GENERIC_TYPE.fullmatch(media_type)
    if _MARKDOWN_EXTENSION.fullmatch(extension) and (is_generic or declared is ContentKind.TEXT):
        declared = ContentKind.MARKDOWN
    if declared and declared in _TEXTS:
        return ContentKind.UNSUPPORTED if _is_binary(text) else declared
    if declared in _OLE_STREAMS:  # servers give these types to CSV and other exports too
        return ContentKind.UNSUPPORTED
    if declared:
        return declared
    if not is_generic or _is_binary(text) or _CODE_EXTENSION.fullmatch(extension):
        return ContentKind.UNSUPPORTED
    if extension in ("html", "htm", "xhtml") or (_ROOT.match(text) and _HTML_TAG.search(text)):
        return ContentKind.HTML
    return ContentKind.TEXT if _TEXT_EXTENSION.fullmatch(extension) else ContentKind.UNSUPPORTED


def is_unsupported_body(content_type: str, head: bytes) -> bool:
    """Tell whether a body that starts with `head` is certainly in no format that can be read."""
    media_type = _media_type(content_type)
    declared = _DECLARED.get(media_type)
    head = _gunzipped(head)
    if _BINARY_SIGNATURE.match(head):
        return not head.startswith(OLE)
    if declared in _DOCUMENTS or b"%PDF-" in head:
        return False
    if head.startswith(_ZIP):
        first_entry = head[30:]
        return len(first_entry) > 10 and not _DOCUMENT_FIRST_ENTRY.match(first_entry)
    if declared is ContentKind.HTML:
        return False
    text = _text(head)
    if media_type.startswith(_MEDIA):
        return _sniff_text(text) in (None, ContentKind.UNSUPPORTED)
    return len(head) > 32 and _is_binary(text)


def is_unsupported_url(url: str) -> bool:
    """Tell whether `url` is so plainly a picture, archive or the like that it needs no request."""
    path, _, query = unquote(split(url)[1]).partition("?")
    extension = "tar" if path.lower().endswith(".tar.gz") else _extension(url)
    if not _UNWANTED_EXTENSION.fullmatch(extension) or _PAGE_ABOUT_A_FILE.search(path):
        return False
    if extension in ("js", "mjs", "css"):  # Node.js and Animate.css are subjects of pages too
        return bool(_ASSET.search(path))
    return not query or bool(re.fullmatch(r"((v|ver|w|h|width|height)=)?[\d.]+", query))


def root_tag(text: str) -> str:
    """Return the lower-case local name of the first element, or "" if `text` is not markup."""
    return root[1].lower() if (root := _ROOT.match(text)) else ""


def _sniff_text(text: str) -> ContentKind | None:
    """Return the kind that the start of a text shows by itself, or None if it shows none."""
    root = root_tag(text)
    if root in ("urlset", "sitemapindex"):
        return ContentKind.SITEMAP
    if root in ("rss", "feed") or (root == "rdf" and "<channel" in text):
        return ContentKind.FEED
    if root in ("html", "head", "body"):
        return ContentKind.HTML
    if _JSON.match(text):
        return ContentKind.FEED if "jsonfeed.org" in text else ContentKind.UNSUPPORTED
    whole_lines = text if len(text) < 1000 else text.rpartition("\n")[0]
    return ContentKind.SITEMAP if _ADDRESSES.fullmatch(whole_lines) else None


def _is_pdf(head: bytes, expected: bool) -> bool:
    # Viewers skip what a script printed before the file, but a text may also mention "%PDF-".
    return b"%PDF-" in head[:1024] if expected else head.lstrip(_LEADING_BYTES)[:5] == b"%PDF-"


def _zip_kind(body: bytes) -> ContentKind | None:
    """Detect a zipped format from the type that it states, or the names in its directory."""
    for media_type, kind in _STATED_TYPES.items():
        if body.startswith(b"mimetype", 30) and media_type in body[:200]:
            return kind
    end = body.rfind(b"PK\x05\x06", -66_000)
    start = max(0, end - int.from_bytes(body[end + 12 : end + 16], "little") - 100)
    entry = _OFFICE_ENTRY.search(body, start, start + 200_000)
    if entry:
        return _OFFICE_FOLDERS[entry[1]]
    return ContentKind.EPUB if body.find(b"META-INF/container.xml", start) > 0 else None


def _ole_kind(body: bytes, claimed: ContentKind | None) -> ContentKind | None:
    """Detect an old Office format from the names of its streams.

    A file also has the streams of the files that are embedded in it, mostly after its own.
    """
    places = {kind: at for kind, name in _OLE_STREAMS.items() if (at := body.find(name)) > 0}
    return claimed if claimed in places else min(places, key=places.__getitem__, default=None)


def _gunzipped(head: bytes) -> bytes:
    for _ in range(2):
        if head.startswith(GZIP):
            try:
                head = zlib.decompressobj(31).decompress(head, _SNIFF_LENGTH)
            except zlib.error:
                break
    return head


def _text(head: bytes) -> str:
    return html_to_unicode("text/plain; charset=latin1", head)[1]


def _is_binary(text: str) -> bool:
    return len(_CONTROL.findall(text)) * 50 > len(text)


def _media_type(content_type: str) -> str:
    return re.split("[;,]", content_type)[0].strip().lower()


def _extension(url: str) -> str:
    _, dot, extension = split(url)[1].partition("?")[0].rpartition("/")[2].rpartition(".")
    return extension.lower() if dot else ""
