"""The markup of other site search products. Supporting one more means adding rows here."""

from enum import Enum, auto

from msgspec import Struct


class Mark(Enum):
    ONLY = auto()  # a page that has such regions is indexed by them alone
    KEEP = auto()  # indexed, even inside a cut or a sidebar
    CUT = auto()


class Switch(Struct, frozen=True):
    """A pair of comments, as regular expressions, and what is off between them."""

    off: str
    on: str
    text: bool = False
    link_text: bool = False
    links: bool = False


class FieldMarkup(Struct, frozen=True):
    """Elements that give fields. With no value in `source`, it is their `content` or their text."""

    selector: str
    source: str  # the attribute that names the fields
    # One match for each field, with a group for its `name`, and one for its `value` or for the
    # `attribute` that holds that.
    pattern: str = r"(?P<name>.+)"
    type: str = ""  # the attribute that gives the type


_ST = r"(?i)^st:(?!robots$)(?P<name>.+)"
_PAGEFIND = r"(?s)(?P<name>[^\s,:\[][^,:\[]*)(?:\[(?P<attribute>[^\]]*)\]?|:(?P<value>.*))?"
_ADDSEARCH = r"(?P<name>[^;=]+)=?(?P<value>[^;]*)"

# Every attribute and class below begins like one of these. Other pages are spared the selectors.
ATTRIBUTE_TRACE = rb"data-(?:swiftype|pagefind|elastic|addsearch|sj)"
CLASS_TRACE = rb"robots-nocontent"

# Where one element has several marks, the last row wins.
REGIONS: tuple[tuple[str, Mark], ...] = (
    ("[data-swiftype-index~=true i]", Mark.ONLY),
    ("[data-pagefind-body]", Mark.ONLY),
    ("[data-elastic-include]", Mark.KEEP),
    ("[data-addsearch~=include i]", Mark.KEEP),
    ("[data-swiftype-index~=false i]", Mark.CUT),
    ("[data-pagefind-ignore]", Mark.CUT),
    ("[data-elastic-exclude]", Mark.CUT),
    ("[data-addsearch~=exclude i]", Mark.CUT),
    ("[data-sj-noindex]", Mark.CUT),
    ("[class~=robots-nocontent i]", Mark.CUT),
)

# This takes the whole page out of the index.
NOINDEX = "meta[data-sj-noindex]"

SWITCHES = (
    Switch("eri-no-index", r"/\s*eri-no-index", text=True),
    Switch("eri-no-follow", r"/\s*eri-no-follow", links=True),
    Switch(r"googleoff\s*:\s*(?:index|all)", r"googleon\s*:\s*(?:index|all)", text=True),
    Switch(r"googleoff\s*:\s*anchor", r"googleon\s*:\s*(?:anchor|all)", link_text=True),
)

# A <meta> among these has a class, or a name that begins like this.
META_TRACES = ("st:", "addsearch-")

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

# Names of fields that stand for a part of the document itself.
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
