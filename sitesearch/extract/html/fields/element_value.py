"""The value that a matched element gives to a field."""

from sitesearch.extract.html.parsing.dom import Node, attribute, clean_text
from sitesearch.extract.html.parsing.text_blocks import visible_text

RawField = tuple[str, str, str]  # the field's name, one value as text, and the field's type


def element_value(node: Node, field_type: str) -> str:
    """Return an element's text, or the attribute that holds the value of a date, meta or image."""
    if field_type == "date" and (moment := attribute(node, "datetime")):
        return moment
    if source := {"meta": "content", "img": "src"}.get(node.tag or ""):
        return clean_text(attribute(node, source))
    return clean_text(node.text()) if node.tag == "title" else visible_text(node)
