"""Tell a page that is a login form from a page that merely has one beside its own text."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from sitesearch.extract.html.parsing.dom import DomTree, Node, attribute, clean_text
from sitesearch.extract.html.soft_error_words import log_in_pattern
from sitesearch.model.page import Block

# The most characters that a login page has outside its form: if its title or heading says what it
# is, and if only its form or its text does.
_MAX_TEXT_IF_NAMED, _MAX_TEXT = 800, 200
_MAX_NAME_WORDS = 6
_MAX_FIELDS, _MAX_LINKS, _MAX_DEPTH = 5, 100, 30
_PASSWORD = "input[type=password i]"
_USER_NAME = "input[autocomplete~=username i]"  # on a page that asks for the password afterwards
_BUTTON = "button,input[type=submit i],input[type=button i],input[type=image i]"
_ASIDE_TAGS = frozenset({"aside", "nav", "header", "footer", "dialog", "details"})
_ASIDE_ROLES = frozenset({"complementary", "navigation", "banner", "contentinfo", "dialog"})
_ASIDE_NAME = re.compile(
    r"(?i)side|widget|modal|pop-?(?:up|over)|dropdown|drawer|offcanvas|menu|nav|header|footer"
    r"|topbar|(?<!overflow-)hidden|display: ?none"
)


def is_login_page(tree: DomTree, names: Sequence[str], blocks: Sequence[Block]) -> bool:
    """Judge a page by its main text, and by `names`: its heading and the parts of its title."""
    may_have_form = tree.find_all("input") and (
        tree.source_contains(b"password") or tree.source_contains(b"username")
    )
    if not may_have_form or tree.body.css_matches("pre"):
        return False
    is_named = any(_says_log_in(name) and len(name.split()) <= _MAX_NAME_WORDS for name in names)
    fields = tree.body.css(f"{_PASSWORD},{_USER_NAME}" if is_named else _PASSWORD)
    for field in fields[:_MAX_FIELDS]:
        if (form := _form_of(field)) is None or _sets_a_password(form, field):
            continue
        inside = "".join(clean_text(form.text()).split())
        beside = [block for block in blocks if "".join(block.text.split()) not in inside]
        text = " ".join(block.text for block in beside if not block.level)
        if _is_set_aside(form):
            is_login = is_named and not text
        elif is_named:
            is_login = len(text) <= _MAX_TEXT_IF_NAMED
        else:
            is_login = len(text) <= _MAX_TEXT and (
                not beside
                or _opens_by_asking_to_log_in(form, beside)
                or (_logs_in(form) and (not text or _is_under_the_heading(form, tree)))
            )
        if is_login:
            return True
    return False


def _says_log_in(text: str) -> bool:
    return log_in_pattern().search(text.lower()) is not None


def _opens_by_asking_to_log_in(form: Node, beside: Sequence[Block]) -> bool:
    """Whether the first line asks to log in here, unlike "Have an account? <a>Log in</a>"."""
    first = next((block.text for block in beside if not block.level), "")
    for link in (form.parent or form).css("a[href]")[:_MAX_LINKS]:
        if _says_log_in(text := clean_text(link.text())):
            first = first.replace(text, "", 1)
    return _says_log_in(first)


def _logs_in(form: Node) -> bool:
    """Whether a form says that it logs in: by its button, or by markup that is in no language."""
    return (
        _button_says_log_in(form)
        or form.css_matches("input[autocomplete~=current-password i]")
        or _says_log_in(attribute(form, "action").partition("?")[0].rstrip("/").rpartition("/")[2])
    )


def _button_says_log_in(form: Node) -> bool:
    """Judge the button that submits the form. Others may show the password or open another form."""
    buttons = form.css(_BUTTON)
    submits = (each for each in buttons if attribute(each, "type").lower() != "button")
    button = next(submits, buttons[-1] if buttons else None)
    return button is not None and _says_log_in(
        button.text().strip() or attribute(button, "alt") or attribute(button, "value")
    )


def _is_under_the_heading(form: Node, tree: DomTree) -> bool:
    """Whether the form follows the page's heading in one box, and is not in another column."""
    heading = "h1" if tree.body.css_matches("h1") else "h2"
    box = next((n for n in _ancestors(form) if n.tag in ("main", "article")), form.parent)
    first = box.css_first(f"{heading},{_PASSWORD}") if box else None
    return first is not None and first.tag == heading


def _form_of(field: Node) -> Node | None:
    """Return the field's form. An app may have none, and then it is the box with the button."""
    ancestors = list(_ancestors(field))
    form = next((node for node in ancestors if node.tag == "form"), None)
    # ASP.NET puts the whole page in one form.
    if form is not None and not form.css_matches("input[name=__VIEWSTATE],main,article,nav"):
        return form
    return next((node for node in ancestors if node.css_matches(_BUTTON)), None)


def _sets_a_password(form: Node, field: Node) -> bool:
    """Whether the form registers an account or changes a password."""
    # Some login forms call their password new, to keep browsers from filling it in.
    is_new = "new-password" in attribute(field, "autocomplete").lower()
    return len(form.css(_PASSWORD)) > 1 or (is_new and not _button_says_log_in(form))


def _is_set_aside(form: Node) -> bool:
    """Whether the form is in a sidebar, a menu or a pop-up, and so not what the page is for."""
    for node in (form, *_ancestors(form)):
        # An element around the whole page names its layout, as in "has-sidebar".
        if node.tag in ("main", "body") or node.css_matches("h1"):
            return False
        if (
            node.tag in _ASIDE_TAGS
            or attribute(node, "role") in _ASIDE_ROLES
            or "hidden" in node.attrs
            or any(_ASIDE_NAME.search(attribute(node, name)) for name in ("id", "class", "style"))
        ):
            return True
    return False


def _ancestors(node: Node) -> Iterator[Node]:
    def upwards(parent: Node | None) -> Iterator[Node]:
        while parent is not None and parent.tag != "html":
            yield parent
            parent = parent.parent

    return islice(upwards(node.parent), _MAX_DEPTH)
