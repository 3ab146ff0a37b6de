"""A spider's `-a` arguments: which are the site's settings, and which a subclass's own."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from sitesearch.config import values
from sitesearch.config.site import KEYS, did_you_mean
from sitesearch.crawl.project.components import user_classes
from sitesearch.model.errors import ConfigError

_SITE_ARGUMENTS = (*KEYS, "domain")
_SCRAPY_ATTRIBUTES = ("name", "custom_settings", "start_urls", "allowed_domains")


@dataclass(frozen=True)
class Arguments:
    site: dict[str, Any]  # those that name the site, its settings or its pages
    attributes: dict[str, Any]  # those that a user's subclass declares
    job: str
    until: float
    reset_project: bool


def split_arguments(spider: type, given: Mapping[str, Any]) -> Arguments:
    """A class attribute that has the name of a site's setting is that setting's default."""
    declared = declared_arguments(spider)
    site = {name: getattr(spider, name) for name in _SITE_ARGUMENTS if getattr(spider, name, None)}
    attributes = {}
    for name, value in given.items():
        if name in declared:
            attributes[name] = value
        elif not name.startswith("_"):
            site[name] = value
    try:
        until = float(site.pop("until", 0) or 0)
    except ValueError:
        raise ConfigError("until is not a number. Give seconds since the epoch.") from None
    try:
        reset = values.boolean(str(site.pop("reset_project", False)))
    except ValueError as error:
        raise ConfigError(f"reset_project cannot be read. {error}.") from None
    return Arguments(site, attributes, str(given.get("_job", "")), until, reset)


def declared_arguments(spider: type) -> set[str]:
    """The class attributes of a user's subclass, and the parameters of its `__init__`."""
    names: set[str] = set()
    for each in user_classes(spider):
        own = vars(each)
        names.update(inspect.get_annotations(each))
        names.update(n for n, v in own.items() if not (callable(v) or hasattr(v, "__get__")))
        if "__init__" in own:
            _, *parameters = inspect.signature(own["__init__"]).parameters.values()
            names.update(
                p.name for p in parameters if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)
            )
    reserved = (*_SITE_ARGUMENTS, *_SCRAPY_ATTRIBUTES)
    return {name for name in names if not name.startswith("_") and name not in reserved}


def check_site_keys(spider: type, arguments: Mapping[str, Any]) -> None:
    for name in arguments:
        if name.lower().replace("-", "_") not in KEYS:
            hint = did_you_mean(name, [*_SITE_ARGUMENTS, *declared_arguments(spider)])
            raise ConfigError(f"{name!r} is not an argument of this spider. {hint}")
