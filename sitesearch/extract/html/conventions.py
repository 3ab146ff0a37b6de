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
    """Elements that give a field. Its value is their `content` attribute, or else their text."""

    selector: str
    name: str  # the attribute that names the field
    type: str = ""  # the attribute that gives its type
    prefix: str = ""  # what the name starts with
    value: str = "content"


# Every attribute and class below begins like one of these. Other pages are spared the selectors.
ATTRIBUTE_TRACE = rb"data-(?:swiftype|pagefind|elastic|addsearch|sj)"
CLASS_TRACE = rb"robots-nocontent"

# Where one element has several marks, the last row wins.
REGIONS: tuple[tuple[str, Mark], ...] = (
    ("[data-swiftype-index=true i]", Mark.ONLY),
    ("[data-pagefind-body]", Mark.ONLY),
    ("[data-elastic-include]", Mark.KEEP),
    ("[data-addsearch=include i]", Mark.KEEP),
    ("[data-swiftype-index=false i]", Mark.CUT),
    ("[data-pagefind-ignore]", Mark.CUT),
    ("[data-elastic-exclude]", Mark.CUT),
    ("[data-addsearch=exclude i]", Mark.CUT),
    ("[data-sj-noindex]", Mark.CUT),
    (".robots-nocontent", Mark.CUT),
)

SWITCHES = (
    Switch("eri-no-index", r"/\s*eri-no-index", text=True),
    Switch("eri-no-follow", r"/\s*eri-no-follow", links=True),
    Switch(r"googleoff\s*:\s*(?:index|all)", r"googleon\s*:\s*(?:index|all)", text=True),
    Switch(r"googleoff\s*:\s*anchor", r"googleon\s*:\s*(?:anchor|all)", link_text=True),
)

FIELDS = (
    FieldMarkup("meta.swiftype[name]", "name", type="data-type"),
    FieldMarkup("[data-swiftype-name]", "data-swiftype-name", type="data-swiftype-type"),
    FieldMarkup('meta[property^="st:" i]', "property", prefix="st:"),
    FieldMarkup('meta[name^="st:" i]', "name", prefix="st:"),
    FieldMarkup("meta.elastic[name]", "name"),
    FieldMarkup("[data-elastic-name]", "data-elastic-name"),
    FieldMarkup("[data-sj-field]:not([data-sj-value])", "data-sj-field"),
    FieldMarkup("[data-sj-field][data-sj-value]", "data-sj-field", value="data-sj-value"),
)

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
}
