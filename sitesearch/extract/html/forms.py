"""Filling in a page's login form, as a browser that runs no scripts would."""

from collections.abc import Collection, Mapping

import lxml.html
from msgspec import Struct

from sitesearch.model import address

_ALERTS = (
    "//*[@role='alert' or contains(@class, 'error') or contains(@id, 'error')"
    " or contains(@class, 'alert-danger')][not(self::input or self::body or self::html)]"
)


class Submission(Struct, frozen=True):
    """What submitting a form sends, and where."""

    url: str
    values: list[tuple[str, str]]
    is_multipart: bool


class FormPage:
    """An HTML page that may have a login form."""

    def __init__(self, html: str, url: str) -> None:
        parser = lxml.html.HTMLParser(encoding="utf-8")
        self._root = lxml.html.document_fromstring(f"<html>{html}".encode(errors="replace"), parser)
        base = self._root.xpath("string(//base/@href)")
        self._url, self._base = url, address.join(url, base) or url

    @property
    def has_scripts(self) -> bool:
        return bool(self._root.xpath("//script"))

    @property
    def input_names(self) -> list[str]:
        """The names of the inputs that a visitor fills in."""
        typed = "//input[not(@type='hidden' or @type='submit')]/@name"
        return list(dict.fromkeys(map(str, self._root.xpath(typed))))

    @property
    def alert(self) -> str:
        """The page's first error message, if it marks one as such."""
        texts = (" ".join(node.text_content().split()) for node in self._root.xpath(_ALERTS))
        return next((text for text in texts if 0 < len(text) <= 300), "")

    def has_form(self, names: Collection[str]) -> bool:
        return self._form(names) is not None

    def fill(self, fields: Mapping[str, str]) -> Submission | None:
        """Submit the form that has these inputs, with its other values and its default button.

        Returns None if there is no such form, or if it relies on a script to be sent.
        """
        form = self._form(fields)
        if form is None or form.method != "POST" or form.get("onsubmit"):
            return None
        buttons = form.xpath(".//input[@type='submit'] | .//button[not(@type) or @type='submit']")
        button = buttons[0].attrib if buttons else {}
        action = button.get("formaction") or form.get("action", "").strip()
        if (url := address.join(self._base, action) if action else self._url) is None:
            return None
        values = [(name, value) for name, value in _values(form) if name not in fields]
        if button.get("name") and button["name"] not in fields:
            values.append((button["name"], button.get("value", "")))
        return Submission(url, [*values, *fields.items()], "multipart" in form.get("enctype", ""))

    def _form(self, names: Collection[str]) -> lxml.html.FormElement | None:
        """Of several forms with these inputs, a registration form has more to be filled in."""
        forms = [form for form in self._root.forms if set(names) <= set(form.inputs.keys())]
        return min(forms, key=_typed_inputs, default=None)


def _values(form: lxml.html.FormElement) -> list[tuple[str, str]]:
    """lxml leaves out an input that has no value, which a browser sends as empty."""
    is_text = "not(@type) or @type='text' or @type='hidden' or @type='email' or @type='password'"
    empty = form.xpath(f".//input[not(@value or @disabled)][{is_text}]/@name")
    return [*form.form_values(), *((str(name), "") for name in empty)]


def _typed_inputs(form: lxml.html.FormElement) -> int:
    return len(form.xpath(".//input[not(@type='hidden' or @type='checkbox' or @type='submit')]"))
