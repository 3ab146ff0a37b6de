"""Classify an element by its tag, its ARIA role and the words in its class and id."""

import re
from enum import IntEnum
from functools import lru_cache
from string import ascii_uppercase

from sitesearch.extract.html.parsing.dom import Node


class Role(IntEnum):
    """What an element is for. If the evidence suggests several roles, the highest value wins."""

    TEXT = 1  # a paragraph, heading, cell or the like
    ARTICLE = 2
    STRUCTURED = 3  # tabs, accordions, tables, code and notes: content wherever they stand
    MENU = 4  # boilerplate if it consists of links
    CONTROLS = 5  # boilerplate unless it holds prose
    UNLIKELY = 6  # Readability's "unlikely candidate": boilerplate unless it is much of the page
    ASIDE = 7  # site-wide, unless it stands in the flow of the text
    DIALOG = 8  # site-wide, unless it holds details of the main content
    HEADER = 9  # site-wide, unless it heads an article or section
    SITE_WIDE = 10  # navigation, footers, cookie banners and the like, which every page has
    MAIN = 11


CONTENT_ROLES = (Role.TEXT, Role.STRUCTURED)
TEXT_TAGS = {"p", "pre", "ul", "ol", "dl", "table", "blockquote", "hr", "h1", "h2", "h3", "h4"}
# The classes by which WordPress and others give a post's tags, which may be any word
TAXONOMY_CLASS = re.compile(r"(?<!\S)(?:tag|category|topic)-\S+")


def _by_name(names: dict[Role, str]) -> dict[str, Role]:
    return {name: role for role, listed in names.items() for name in listed.split()}


ROLES_BY_TAG = _by_name(
    {
        Role.TEXT: "p li td th dt dd h1 h2 h3 h4 h5 h6 tr tbody thead",
        Role.ARTICLE: "article",
        Role.STRUCTURED: "table pre dl details",
        Role.MENU: "menu",
        Role.CONTROLS: "fieldset",
        Role.UNLIKELY: "form button",
        Role.ASIDE: "aside",
        Role.DIALOG: "dialog",
        Role.HEADER: "header",
        Role.SITE_WIDE: "nav footer noscript",
        Role.MAIN: "main",
    }
)
_ARIA = _by_name(
    {
        Role.STRUCTURED: "tab tablist tabpanel note doc-footnote doc-endnotes doc-tip doc-notice",
        Role.UNLIKELY: "toolbar listbox",
        Role.ASIDE: "complementary",
        Role.DIALOG: "dialog alertdialog",
        Role.HEADER: "banner",
        Role.SITE_WIDE: "navigation contentinfo search menu menubar",
        Role.MAIN: "main",
    }
)
# These words count anywhere in a class name or id, as in "post-share-buttons" or "shareButtons".
_WORDS = _by_name(
    {
        Role.STRUCTURED: "tab tabs accordion faq footnote footnotes note admonition callout topic "
        "tip warning caution danger specs specifications",
        Role.MENU: "menu nav navigation posts pagination popular tags prev links account",
        Role.CONTROLS: "dropdown filter filters facets controls userinfo recommendations "
        "stars vote likes sort loader loading spinner skeleton badge badges refinement refinements",
        Role.UNLIKELY: "navbar footer sidebar breadcrumb breadcrumbs submenu subnav topbar "
        "masthead pager skip toolbar share sharing social related recommended trending recent "
        "similar newsletter subscribe signup login feedback comments respond byline author "
        "modal popup popover lightbox offcanvas tooltip announcement copyright "
        "ad ads advertisement sponsored cookie consent gdpr disclaimer disclaimers",
    }
)
_BOILERPLATE_WORDS = frozenset(word for word, role in _WORDS.items() if role >= Role.MENU)
_LETTERS = re.compile("[a-z]+")
# These must be the whole name. That is stronger evidence, because a longer name such as
# "layout-sidebar-left" may belong to a wrapper of the content. Each group is named after a Role.
_WHOLE_NAME = re.compile(
    r"(?i)(?P<SITE_WIDE>(?:(?:site|main|global|page|top|primary|nav)[-_]?)?"
    r"(?:footer|nav|navbar|navigation|breadcrumbs?)|navheader|printfooter"
    r"|[\w-]{0,20}(?:cookie|consent|gdpr)s?[-_]*(?:banner|bar|notice|consent|popup|modal|sdk).*)"
    r"|(?P<HEADER>(?:site|main|global)[-_]?header|masthead)"
    r"|(?P<ASIDE>(?:(?:left|right)[-_]?)?sidebar)"
    r"|(?P<UNLIKELY>(?:message|post|user|ipsEntry)[-_]*signature|(?:message-)?user[-_]?extras"
    r"|postprofile|tool-tip(?:[-_].*)?)"
    r"|(?P<ARTICLE>(?:entry|post|article)[-_]*(?:content|body))"
)
# These names give a state, a topic or a style, as in "has-sidebar", "tag-social" or "md:footer".
_NO_ROLE = re.compile(
    r"(?:has|with|no|is|js|show|hide|tag|category)[-_]|anchor[A-Z]|.*(?:[:\[.]|enabled|-title$|-hover$)"
    r"|(?:panel|blockquote|table)[-_]+footer|.*card.*footer"
)
# A short run of letters beside digits or capitals is part of a hash, and a word only by chance.
_WORD = re.compile(r"[A-Z]?[a-z]{3,}|(?<![^-_])[A-Za-z]+(?![^-_])")
JUDGED_BY_TAG = {"td", "th", "dt", "dd", "tr", "tbody", "thead", "pre"}
_AMBIGUOUS = {"aside", "button"}  # these tags are also used for notes and the labels of tabs
_TOGGLE_ATTRIBUTES = {"aria-expanded", "aria-controls", "data-toggle", "data-bs-toggle"}
_MAX_NAMES_LENGTH = 400
_SEPARATORS = bytes.maketrans(b"-_0123456789" + ascii_uppercase.encode(), b" " * 38)
_KEYWORDS = {
    *_WORDS,
    "header",
    "navheader",
    "navfooter",
    "printfooter",
    "signature",
    "postprofile",
    "extras",
    "entry",
    "post",
    "article",
}
_ENCODED_KEYWORDS = {word.encode() for word in _KEYWORDS}
# Splitting "postShare" at its capitals leaves "hare", so a keyword counts without its initial.
_CAMEL_CASE_KEYWORDS = _ENCODED_KEYWORDS | {word[1:] for word in _ENCODED_KEYWORDS}


def role_of(
    node: Node, opens_with_heading: bool, topic: frozenset[str], attributes: dict[str, str | None]
) -> Role | None:
    """Return the role of an element, or None if nothing suggests one.

    `topic` holds words of the page's main heading, which are ignored in class names and ids: on a
    page about cookies, the class "cookie" marks content. `attributes` are the element's, which
    are slow to read twice.
    """
    tag = node.tag or ""
    role = ROLES_BY_TAG.get(tag)
    if tag == "button" and _is_a_label(node):
        role = None
    if tag in JUDGED_BY_TAG or not attributes:
        return role
    names = attributes.get("class")
    if tag == "form" and names and "product" in names:  # it holds the price and sizes
        return None
    # The id of a section names its topic and not its role. So does a generated id in capitals.
    if (name := attributes.get("id")) and not (opens_with_heading or tag == "p" or name.isupper()):
        names = f"{names or ''} {name}"
        if name == "header" and not role:  # a class "header" may be the header of any box
            return Role.HEADER
    named = _role_of_names(names[:_MAX_NAMES_LENGTH], topic) if names else None
    if "role" in attributes and (aria := _ARIA.get(attributes["role"] or "")):
        named = aria if aria is Role.STRUCTURED else max(named or aria, aria)
    elif attributes.get("aria-modal") == "true":
        named = Role.DIALOG
    if not named or not role:
        return named or role
    if tag == "article" and named <= Role.UNLIKELY:
        return role  # an article's classes name its author, state and tags
    return named if named > role or (named is Role.STRUCTURED and tag in _AMBIGUOUS) else role


def is_only_named(node: Node, role: Role) -> bool:
    """Tell whether `role` is one of boilerplate, and nothing but a class or id suggests it."""
    return (
        Role.MENU <= role < Role.MAIN
        and ROLES_BY_TAG.get(node.tag or "", Role.TEXT) < Role.MENU
        and node.attributes.get("role") not in _ARIA
    )


def _is_a_label(button: Node) -> bool:
    """Tell whether a button is a word in a sentence or a question, or labels a tab or a panel."""
    attributes = button.attributes
    if not _TOGGLE_ATTRIBUTES.isdisjoint(attributes) or "collaps" in (
        attributes.get("class") or ""
    ):
        return True
    if button.text().rstrip().endswith("?"):
        return True
    parent = button.parent
    role = (
        role_of(parent, False, frozenset(), parent.attributes)
        if parent and parent.tag != "button"
        else None
    )
    return role is Role.STRUCTURED or (
        role is Role.TEXT and parent is not None and parent.tag != "li"
    )


def tag_and_class(node: Node) -> tuple[str | None, ...]:
    """Return an element's tag and first class, which the items of one kind share."""
    return node.tag, *(node.attributes.get("class") or "").split()[:1]


def words_in_names(node: Node) -> frozenset[str]:
    """Return the words of an element's class names and id, except names that give a state."""
    attributes = node.attributes
    names = f"{attributes.get('class') or ''} {attributes.get('id') or ''}"
    return _words_in(names[:_MAX_NAMES_LENGTH])


@lru_cache(maxsize=8192)
def _words_in(names: str) -> frozenset[str]:
    telling = (name for name in names.split() if not _NO_ROLE.match(name))
    return frozenset(word.lower() for name in telling for word in _WORD.findall(name))


def topic_words(heading: str) -> frozenset[str]:
    """Return the words of `heading` that would suggest boilerplate in a class name or id."""
    words = _LETTERS.findall(heading.lower())
    return _BOILERPLATE_WORDS.intersection(
        [form for word in words for form in (word, word + "s", word.removesuffix("s"))]
    )


@lru_cache(maxsize=8192)
def _role_of_names(names: str, topic: frozenset[str]) -> Role | None:
    """Return the highest role that a space-separated list of class names and ids suggests."""
    if not _may_hold_keyword(names):
        return None
    if "nav-tabs" in names:  # Bootstrap's, which always has the class "nav" as well
        return Role.STRUCTURED
    return max(filter(None, [_role_of_name(name, topic) for name in names.split()]), default=None)


@lru_cache(maxsize=8192)
def _role_of_name(name: str, topic: frozenset[str]) -> Role | None:
    if not _may_hold_keyword(name):
        return None
    words = {word.lower() for word in _WORD.findall(name)} & _KEYWORDS
    if not words or _NO_ROLE.match(name):
        return None
    if (whole := _WHOLE_NAME.fullmatch(name)) and whole.lastgroup:
        return Role[whole.lastgroup]
    return max((_WORDS[word] for word in words - topic if word in _WORDS), default=None)


def _may_hold_keyword(names: str) -> bool:
    """Quickly rule out names that contain no keyword, as most do, with no loop or regex."""
    encoded = names.encode()
    if names.islower():
        return not _ENCODED_KEYWORDS.isdisjoint(encoded.translate(_SEPARATORS).split())
    pieces = (encoded + b" " + encoded.lower()).translate(_SEPARATORS).split()
    return not _CAMEL_CASE_KEYWORDS.isdisjoint(pieces)
