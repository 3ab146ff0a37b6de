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
    PDF = "pdf"
    DOCX = "docx"
    PPTX = "pptx"
    XLSX = "xlsx"
    SITEMAP = "sitemap"
    FEED = "feed"
    UNSUPPORTED = "unsupported"


_OFFICE = "application/vnd.openxmlformats-officedocument."
FILE_TYPES = {
    ContentKind.TEXT: "text/plain",
    ContentKind.PDF: "application/pdf",
    ContentKind.DOCX: _OFFICE + "wordprocessingml.document",
    ContentKind.PPTX: _OFFICE + "presentationml.presentation",
    ContentKind.XLSX: _OFFICE + "spreadsheetml.sheet",
}
GZIP = b"\x1f\x8b"
OLE = b"\xd0\xcf\x11\xe0"  # old Office files, and new ones that have a password
_ZIP = b"PK\x03\x04"
_SNIFF_LENGTH = 4096

_DECLARED = {name: kind for kind, name in FILE_TYPES.items()} | {
    "text/html": ContentKind.HTML,
    "application/xhtml+xml": ContentKind.HTML,
    "text/markdown": ContentKind.TEXT,
    "text/x-markdown": ContentKind.TEXT,
    "text/x-rst": ContentKind.TEXT,
    "application/x-pdf": ContentKind.PDF,
    "application/rss+xml": ContentKind.FEED,
    "application/atom+xml": ContentKind.FEED,
    "application/feed+json": ContentKind.FEED,
}
_GENERIC_TYPE = re.compile(r"[^/]*|\*/\*|.*(octet-?stream|unknown|download|binary).*")
_MEDIA = ("image/", "audio/", "video/", "font/")
_DOCUMENTS = (ContentKind.PDF, ContentKind.DOCX, ContentKind.PPTX, ContentKind.XLSX)
_OFFICE_FOLDERS = {b"word": ContentKind.DOCX, b"ppt": ContentKind.PPTX, b"xl": ContentKind.XLSX}
_OFFICE_ENTRY = re.compile(rb"PK\x01\x02.{42}(word|ppt|xl)/", re.S)
_OFFICE_FIRST_ENTRY = re.compile(rb"(?i)/?(\[|_rels|doc[PM]|custom|word/|ppt/|xl/|metadata/)")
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
_HTML_TAG = re.compile(r"(?i)<(!doctype html|html|head|body|title|meta|div|h1|p|a|table)[\s>]")
_JSON = re.compile(r'\s*(\[\s*)*\{\s*"')
_ADDRESSES = re.compile(r"(?i)(\s*https?://\S++)++\s*")

_TEXT_EXTENSION = re.compile(r"|te?xt|md|markdown|rst|adoc|php|aspx?|ashx|jsp|cgi|cfm|do")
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
    if declared is ContentKind.HTML and head[:14].lower() == b"<!doctype html":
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
    if head.startswith(_ZIP) and (office := _office_kind(body)):
        return office
    if head.startswith((_ZIP, OLE)):
        # The reader of the kind that the URL or header claims can say what is wrong with the file.
        claimed = ContentKind(extension) if extension in _DOCUMENTS else declared
        return claimed if claimed and claimed in _DOCUMENTS else ContentKind.UNSUPPORTED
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
    if declared is ContentKind.TEXT:
        return ContentKind.UNSUPPORTED if _is_binary(text) else ContentKind.TEXT
    if declared:
        return declared
    if (
        not _GENERIC_TYPE.fullmatch(media_type)
        or _is_binary(text)
        or _CODE_EXTENSION.fullmatch(extension)
    ):
        return ContentKind.UNSUPPORTED
    if extension in ("html", "htm", "xhtml") or (_ROOT.match(text) and _HTML_TAG.search(text)):
        return ContentKind.HTML
    return ContentKind.TEXT if _TEXT_EXTENSION.fullmatch(extension) else ContentKind.UNSUPPORTED


def is_unsupported_body(content_type: str, head: bytes) -> bool:
    """Tell whether a body that starts with `head` is certainly in no format that can be read."""
    media_type = _media_type(content_type)
    declared = _DECLARED.get(media_type)
    head = _gunzipped(head)
    if _BINARY_SIGNATURE.match(head) and not head.startswith(OLE):
        return True
    if declared in _DOCUMENTS or b"%PDF-" in head:
        return False
    if head.startswith(_ZIP):
        first_entry = head[30:]
        return len(first_entry) > 10 and not _OFFICE_FIRST_ENTRY.match(first_entry)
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
    return (
        b"%PDF-" in head[:1024] if expected else head.lstrip(b"\xef\xbb\xbf \r\n")[:5] == b"%PDF-"
    )


def _office_kind(body: bytes) -> ContentKind | None:
    """Detect an Office format from the names at the start of the zip archive's directory."""
    end = body.rfind(b"PK\x05\x06", -66_000)
    start = max(0, end - int.from_bytes(body[end + 12 : end + 16], "little") - 100)
    entry = _OFFICE_ENTRY.search(body, start, start + 200_000)
    return _OFFICE_FOLDERS[entry[1]] if entry else None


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
