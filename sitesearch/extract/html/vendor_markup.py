"""The markup that other site search products define, and that sitesearch honours too.

To support one more product, add rows to the tables here.
"""

from enum import Enum, auto

from msgspec import Struct


class RegionMark(Enum):
    """What a piece of markup asks for the text of its element."""

    INCLUDE_ONLY = auto()  # a page that has such regions is indexed by them alone
    INCLUDE = auto()  # the text is indexed, even inside an excluded region or a sidebar
    EXCLUDE = auto()


class CommentPair(Struct, frozen=True):
    """Two HTML comments that switch something off for the part of the page between them.

    `off` and `on` are regular expressions for the comments. The flags say what is switched off:
    indexing the text, using link text, or following links.
    """

    off: str
    on: str
    text: bool = False
    link_text: bool = False
    links: bool = False


class FieldMarkup(Struct, frozen=True):
    """One way in which elements declare custom fields.

    If the `source` attribute gives only a field's name, the value is the element's `content`
    attribute or its text.
    """

    selector: str
    source: str  # the attribute that names the fields
    # This matches once in `source` for each field. It has a group for the field's `name`, and may
    # have one for its `value` or for the `attribute` that holds the value.
    pattern: str = r"(?P<name>.+)"
    type: str = ""  # the attribute that gives the type


_ST = r"(?i)^st:(?!robots$)(?P<name>.+)"
_PAGEFIND = r"(?s)(?P<name>[^\s,:\[][^,:\[]*)(?:\[(?P<attribute>[^\]]*)\]?|:(?P<value>.*))?"
_ADDSEARCH = r"(?P<name>[^;=]+)=?(?P<value>[^;]*)"

# Every attribute and class below begins in one of these ways. The selectors are not run on a page
# whose source has neither.
ATTRIBUTE_PREFIX_PATTERN = rb"data-(?:swiftype|pagefind|elastic|addsearch|sj)"
CLASS_PREFIX = b"robots-nocontent"

# Where one element has several marks, the last row wins.
REGIONS: tuple[tuple[str, RegionMark], ...] = (
    ("[data-swiftype-index~=true i]", RegionMark.INCLUDE_ONLY),
    ("[data-pagefind-body]", RegionMark.INCLUDE_ONLY),
    ("[data-elastic-include]", RegionMark.INCLUDE),
    ("[data-addsearch~=include i]", RegionMark.INCLUDE),
    ("[data-swiftype-index~=false i]", RegionMark.EXCLUDE),
    ("[data-pagefind-ignore]", RegionMark.EXCLUDE),
    ("[data-elastic-exclude]", RegionMark.EXCLUDE),
    ("[data-addsearch~=exclude i]", RegionMark.EXCLUDE),
    ("[data-sj-noindex]", RegionMark.EXCLUDE),
    ("[class~=robots-nocontent i]", RegionMark.EXCLUDE),
)

# This takes the whole page out of the index.
NOINDEX = "meta[data-sj-noindex]"

COMMENT_PAIRS = (
    CommentPair("eri-no-index", r"/\s*eri-no-index", text=True),
    CommentPair("eri-no-follow", r"/\s*eri-no-follow", links=True),
    CommentPair(r"googleoff\s*:\s*(?:index|all)", r"googleon\s*:\s*(?:index|all)", text=True),
    CommentPair(r"googleoff\s*:\s*anchor", r"googleon\s*:\s*(?:anchor|all)", link_text=True),
)

# Every <meta> that FIELDS matches has a class, or a name with one of these prefixes.
META_NAME_PREFIXES = ("st:", "addsearch-")

FIELDS = (
    FieldMarkup("meta.swiftype[name]", "name", type="data-type"),
    FieldMarkup("[data-swiftype-name]", "data-swiftype-name", type="data-swiftype-type"),
    FieldMarkup('meta[property^="st:" i]', "property", _ST),
    FieldMarkup('meta[name^="st:" i]', "name", _ST),
    FieldMarkup("meta.elastic[name]", "name"),
    FieldMarkup("[data-elastic-name]", "data-elastic-name"),
    FieldMarkup("[data-sj-field]", "data-sj-field"),
    FieldMarkup("[data-pagefind-meta]", "data-pagefind-meta", _PAGEFIND),
    FieldMarkup("[data-pagefind-filter]", "data-pagefind-filter", _PAGEFIND),
    FieldMarkup("meta[name=addsearch-custom-field i]", "content", _ADDSEARCH, type="data-type"),
)
VALUE_ATTRIBUTES = ("content", "data-sj-value")
TYPE_ALIASES = {"": "string", "double": "float"}

# A custom field with one of these names sets a standard field of the document instead.
STANDARD_FIELDS = {
    "title": "title",
    "body": "body",
    "description": "description",
    "keywords": "keywords",
    "image": "image",
    "language": "language",
    "published_at": "published_at",
    "modified_at": "modified_at",
    "updated_at": "modified_at",
    "published_time": "published_at",
    "modified_time": "modified_at",
}
