"""A site's selectors, tried before any page is fetched."""

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from sitesearch.extract.html.fields.selectors import parsel_document
from sitesearch.extract.values import FIELD_NAME, FIELD_NAME_RULE, MAX_FIELDS
from sitesearch.model.errors import ConfigError
from sitesearch.model.site import Site


def check_selectors(site: Site) -> None:
    """Raise a ConfigError that names the first bad selector or field name."""
    for key, selectors in (("include", site.include), ("exclude", site.exclude)):
        for selector in selectors:
            _check_css(key, selector)
    if len(site.fields) > MAX_FIELDS:
        raise ConfigError(f"fields has {len(site.fields)} entries. Keep it to {MAX_FIELDS}.")
    for name, rule in site.fields.items():
        if not FIELD_NAME.fullmatch(name):
            raise ConfigError(f"{name!r} cannot name a field. Use {FIELD_NAME_RULE}.")
        if bool(rule.css) == bool(rule.xpath):
            raise ConfigError(f"fields.{name} needs either css or xpath. Give one of the two.")
        if rule.css:
            _check_css(f"fields.{name}.css", rule.css)
        else:
            _check_xpath(f"fields.{name}.xpath", rule.xpath)


def _check_css(key: str, selector: str) -> None:
    if "::" in selector:
        raise ConfigError(
            f"{key} has {selector!r}, but a selector must match elements. Leave out the :: part: "
            "a field takes the text of each match, or the attribute that its `attribute` names."
        )
    try:
        LexborHTMLParser("").css(selector)
    except (SelectolaxError, ValueError) as error:
        raise ConfigError(
            f"{key} has {selector!r}, which is not a CSS selector. "
            'Write one such as "main" or "div.sidebar".'
        ) from error


def _check_xpath(key: str, xpath: str) -> None:
    try:
        parsel_document("<p>").xpath(xpath)
    except ValueError as error:
        raise ConfigError(
            f"{key} has {xpath!r}, which is not an XPath 1.0 expression. "
            "Write one such as \"//span[@class='price']\"."
        ) from error
