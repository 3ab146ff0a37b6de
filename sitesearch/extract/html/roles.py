"""What an element is for, judged by its tag, its ARIA role and the words in its class and id."""

import re
from enum import IntEnum
from functools import lru_cache
from string import ascii_uppercase

from sitesearch.extract.html.tree import Node


class Role(IntEnum):
    """Where an element has several signs, the highest one counts."""

    FLOW = 1  # a paragraph, heading, cell or the like
    ARTICLE = 2
    STRUCTURE = 3  # tabs, accordions, tables, code and notes: content wherever they stand
    MENU = 4  # noise if it consists of links
    CONTROLS = 5  # noise unless it holds prose
    EXTRA = 6  # noise unless it is a large part of the page
    ASIDE = 7  # the site's frame, unless it stands in the flow of the text
    DIALOG = 8  # the site's frame, unless it holds details of the main content
    HEADER = 9  # the site's frame, unless it heads an article or section
    FRAME = 10
    MAIN = 11


INSIDE_TEXT = (Role.FLOW, Role.STRUCTURE)
TEXT_TAGS = {"p", "pre", "ul", "ol", "dl", "table", "blockquote", "hr", "h1", "h2", "h3", "h4"}


def _by_name(names: dict[Role, str]) -> dict[str, Role]:
    return {name: role for role, listed in names.items() for name in listed.split()}


_TAGS = _by_name(
    {
        Role.FLOW: "p li td th dt dd h1 h2 h3 h4 h5 h6 tr tbody thead",
        Role.ARTICLE: "article",
        Role.STRUCTURE: "table pre dl details",
        Role.MENU: "menu",
        Role.CONTROLS: "fieldset",
        Role.EXTRA: "form button",
        Role.ASIDE: "aside",
        Role.DIALOG: "dialog",
        Role.HEADER: "header",
        Role.FRAME: "nav footer noscript",
        Role.MAIN: "main",
    }
)
_ARIA = _by_name(
    {
        Role.STRUCTURE: "tab tablist tabpanel note doc-footnote doc-endnotes doc-tip doc-notice",
        Role.EXTRA: "toolbar listbox",
        Role.ASIDE: "complementary",
        Role.DIALOG: "dialog alertdialog",
        Role.HEADER: "banner",
        Role.FRAME: "navigation contentinfo search menu menubar",
        Role.MAIN: "main",
    }
)
# A word anywhere in a name, as in "post-share-buttons" or "shareButtons".
_WORDS = _by_name(
    {
        Role.STRUCTURE: "tab tabs accordion faq footnote footnotes note admonition callout topic "
        "tip warning caution danger specs specifications",
        Role.MENU: "menu nav navigation posts pagination popular tags prev links account",
        Role.CONTROLS: "dropdown filter filters facets controls userinfo recommendations "
        "stars vote likes sort loader",
        Role.EXTRA: "navbar footer sidebar breadcrumb breadcrumbs submenu subnav topbar masthead "
        "pager skip toolbar share sharing social related recommended trending recent similar "
        "newsletter subscribe signup login feedback comments respond byline author "
        "modal popup popover lightbox offcanvas tooltip announcement copyright "
        "ad ads advertisement sponsored cookie consent gdpr",
    }
)
# A whole name, which unlike "layout-sidebar-left" cannot be meant for a wrapper of the content.
_WHOLE_NAME = re.compile(
    r"(?i)(?P<FRAME>(?:(?:site|main|global|page|top|primary|nav)[-_]?)?"
    r"(?:footer|nav|navbar|navigation|breadcrumbs?)|navheader"
    r"|[\w-]{0,20}(?:cookie|consent|gdpr)s?[-_]*(?:banner|bar|notice|consent|popup|modal|sdk).*)"
    r"|(?P<HEADER>(?:site|main|global)[-_]?header|masthead)"
    r"|(?P<ASIDE>(?:(?:left|right)[-_]?)?sidebar)"
    r"|(?P<EXTRA>(?:message|post|user)[-_]?signature|(?:message-)?user[-_]?extras)"
    r"|(?P<ARTICLE>(?:entry|post|article)[-_]*(?:content|body))"
)
# These tell a state, a subject or a style, as in "has-sidebar", "tag-social" or "md:footer".
_NO_ROLE = re.compile(
    r"(?:has|with|no|is|js|show|hide|tag|category)[-_]|.*(?:[:\[.]|enabled|-title$)"
    r"|(?:card|panel|blockquote|table)[-_]+footer"
)
# A short run of letters beside digits or capitals is part of a hash, and a word only by chance.
_WORD = re.compile(r"[A-Z]?[a-z]{3,}|(?<![^-_])[A-Za-z]+(?![^-_])")
_NEVER_NAMED = {"td", "th", "dt", "dd", "tr", "tbody", "thead", "pre"}
_AMBIGUOUS = {"aside", "button"}  # also notes and the labels of tabs
_OPENERS = {"aria-expanded", "aria-controls", "data-toggle", "data-bs-toggle"}
_LONGEST_NAMES = 400
_SEPARATORS = bytes.maketrans(b"-_0123456789" + ascii_uppercase.encode(), b" " * 38)
_KEYWORDS = {
    *_WORDS,
    "header",
    "navheader",
    "navfooter",
    "signature",
    "extras",
    "entry",
    "post",
    "article",
}
_ENCODED_KEYWORDS = {word.encode() for word in _KEYWORDS}
# What is left of "postShare" when it is cut at its capitals.
_BEHEADED_KEYWORDS = _ENCODED_KEYWORDS | {word[1:] for word in _ENCODED_KEYWORDS}


def role_of(node: Node, opens_with_heading: bool, subject: frozenset[str]) -> Role | None:
    """`subject` is from the page's heading: on a page about cookies, that word marks content."""
    tag = node.tag or ""
    role = _TAGS.get(tag)
    if tag == "button" and _is_a_label(node):
        role = None
    if tag in _NEVER_NAMED or not (attributes := node.attributes):
        return role
    names = attributes.get("class")
    if tag == "form" and names and "product" in names:  # it holds the price and the sizes
        return None
    # The id of a section names what it is about, as a generated one in capitals does.
    if (name := attributes.get("id")) and not (opens_with_heading or tag == "p" or name.isupper()):
        names = f"{names or ''} {name}"
        if name == "header" and not role:  # as a class, it heads any box
            return Role.HEADER
    named = _named(names[:_LONGEST_NAMES], subject) if names else None
    if "role" in attributes and (aria := _ARIA.get(attributes["role"] or "")):
        named = aria if aria is Role.STRUCTURE else max(named or aria, aria)
    if not named or not role:
        return named or role
    if tag == "article" and named <= Role.EXTRA:
        return role  # its classes tell its author, state and tags
    return named if named > role or (named is Role.STRUCTURE and tag in _AMBIGUOUS) else role


def _is_a_label(button: Node) -> bool:
    """Whether it is a word in a sentence, or names a tab or a fold."""
    attributes = button.attributes
    if not _OPENERS.isdisjoint(attributes) or "collaps" in (attributes.get("class") or ""):
        return True
    parent = button.parent
    role = role_of(parent, False, frozenset()) if parent and parent.tag != "button" else None
    return role is Role.STRUCTURE or (
        role is Role.FLOW and parent is not None and parent.tag != "li"
    )


def subject_of(heading: str) -> frozenset[str]:
    """The words of `heading` that could be mistaken for the name of a role."""
    words = re.findall("[a-z]+", heading.lower())
    forms = (form for word in words for form in (word, word + "s", word.removesuffix("s")))
    return frozenset(form for form in forms if form in _WORDS and _WORDS[form] >= Role.MENU)


@lru_cache(maxsize=8192)
def _named(names: str, subject: frozenset[str]) -> Role | None:
    if not _may_hold_keyword(names):
        return None
    if "nav-tabs" in names:  # Bootstrap's, which always has the class "nav" as well
        return Role.STRUCTURE
    return max(filter(None, [_name(name, subject) for name in names.split()]), default=None)


@lru_cache(maxsize=8192)
def _name(name: str, subject: frozenset[str]) -> Role | None:
    if not _may_hold_keyword(name):
        return None
    words = {word.lower() for word in _WORD.findall(name)} & _KEYWORDS
    if not words or _NO_ROLE.match(name):
        return None
    if (whole := _WHOLE_NAME.fullmatch(name)) and whole.lastgroup:
        return Role[whole.lastgroup]
    return max((_WORDS[word] for word in words - subject if word in _WORDS), default=None)


def _may_hold_keyword(names: str) -> bool:
    """Most names hold none, which takes no loop or pattern to find out."""
    encoded = names.encode()
    if names.islower():
        return not _ENCODED_KEYWORDS.isdisjoint(encoded.translate(_SEPARATORS).split())
    pieces = (encoded + b" " + encoded.lower()).translate(_SEPARATORS).split()
    return not _BEHEADED_KEYWORDS.isdisjoint(pieces)
