"""Check a site's selectors and field names, so that a mistake shows before any page is fetched."""

from selectolax.lexbor import LexborHTMLParser, SelectolaxError

from sitesearch.extract.html.fields.selectors import has_pseudo_element, parsel_document
from sitesearch.extract.values import FIELD_NAME, FIELD_NAME_RULE, MAX_FIELDS
from sitesearch.model.errors import ConfigError
from sitesearch.model.site import FieldRule, Site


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
        if has_pseudo_element(rule.css):
            _check_parsel_css(f"fields.{name}.css", rule)
        elif rule.css:
            _check_css(f"fields.{name}.css", rule.css)
        else:
            _check_xpath(f"fields.{name}.xpath", rule.xpath)


def _check_css(key: str, selector: str) -> None:
    if has_pseudo_element(selector):
        raise ConfigError(
            f"{key} has {selector!r}, but it must match elements. Leave out the :: part: "
            "only the selector of a field takes ::text or ::attr(name)."
        )
    try:
        LexborHTMLParser("").css(selector)
    except (SelectolaxError, ValueError) as error:
        raise ConfigError(
            f"{key} has {selector!r}, which is not a CSS selector. "
            'Write one such as "main" or "div.sidebar".'
        ) from error


def _check_parsel_css(key: str, rule: FieldRule) -> None:
    try:
        parsel_document("<p>").css(rule.css)
    # The first two are the base classes of the errors of cssselect, which parsel lets through.
    except (SyntaxError, RuntimeError, ValueError) as error:
        raise ConfigError(
            f"{key} has {rule.css!r}, which parsel cannot use ({error}). Write a CSS selector "
            'that ends in ::text or ::attr(name), such as "h1::text" or "a::attr(href)".'
        ) from error
    if rule.attribute:
        raise ConfigError(
            f"{key} has {rule.css!r}, and the field also has attribute = {rule.attribute!r}. "
            "Each says which value to take, so leave out either attribute or the :: part."
        )


def _check_xpath(key: str, xpath: str) -> None:
    try:
        parsel_document("<p>").xpath(xpath)
    except ValueError as error:
        raise ConfigError(
            f"{key} has {xpath!r}, which is not an XPath 1.0 expression. "
            "Write one such as \"//span[@class='price']\"."
        ) from error
