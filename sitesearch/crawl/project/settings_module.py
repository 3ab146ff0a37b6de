"""Finding and loading the Scrapy settings module, for the commands that are not Scrapy's own."""

import importlib.util
import logging
import os
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from types import ModuleType

from scrapy.settings import Settings

from sitesearch.config.environment import scrapy_project, scrapy_settings_module
from sitesearch.crawl import settings as default_settings
from sitesearch.crawl.addon import enable_addon
from sitesearch.crawl.internals.project import read_scrapy_cfg
from sitesearch.model.errors import ConfigError

logger = logging.getLogger(__name__)

IMPORT_LINE = "from sitesearch.crawl.settings import *"


def project_settings() -> Settings:
    """The defaults, with the module that SCRAPY_SETTINGS_MODULE or scrapy.cfg names on top."""
    is_explicit = bool(scrapy_settings_module())
    with suppress(FileNotFoundError):  # the working folder has been deleted
        read_scrapy_cfg(scrapy_project())
    if not (name := scrapy_settings_module()):
        return settings_from(None)
    try:
        module = import_settings(name, "Mend it, or name another in SCRAPY_SETTINGS_MODULE.")
    except ConfigError:
        if is_explicit or _may_be_ours(name):
            raise
    else:
        if getattr(module, "SITESEARCH_SETTINGS", False):
            return settings_from(module)
        if is_explicit:
            raise ConfigError(f"The settings module {name} must start with: {IMPORT_LINE}")
    # The command was run in the folder of an unrelated Scrapy project.
    logger.warning("%s in scrapy.cfg is not used, since it lacks: %s", name, IMPORT_LINE)
    return settings_from(None)


def has_user_settings() -> bool:
    """Whether a run that this process starts gets a settings module that changes the crawl."""
    was_named = bool(scrapy_settings_module())
    try:
        name = project_settings().get("SETTINGS_MODULE")
    except ConfigError:
        return True  # the run reports it
    finally:
        # Reading scrapy.cfg sets this, and the run would take it for the user's explicit choice.
        if not was_named:
            os.environ.pop("SCRAPY_SETTINGS_MODULE", None)
    return bool(name) and changes_crawl(name)


def settings_from(module: ModuleType | None) -> Settings:
    settings = Settings()
    settings.setdict(deepcopy(default_settings.defaults), "project")
    if module:
        settings.setmodule(module, "project")
        settings.set("SETTINGS_MODULE", module.__name__, "project")
    enable_addon(settings)
    return settings


def _may_be_ours(name: str) -> bool:
    """For a module that cannot be imported: False if its source does not mention sitesearch."""
    with suppress(ImportError, OSError):
        if (spec := importlib.util.find_spec(name)) and spec.origin:
            return b"sitesearch" in Path(spec.origin).read_bytes()
    return True


def import_settings(name: str, remedy: str) -> ModuleType:
    try:
        return importlib.import_module(name)
    except Exception as error:  # a module may raise anything
        cause = f"{type(error).__name__}: {error}"
        raise ConfigError(
            f"The settings module {name} cannot be loaded: {cause}. {remedy}"
        ) from None


def changes_crawl(name: str) -> bool:
    """Whether an imported settings module changes more than logging.

    One that does not, such as the checkout's profiles, counts as no module of a user's.
    """
    return default_settings.defaults != {
        key: value
        for key, value in vars(importlib.import_module(name)).items()
        if key.isupper() and not key.startswith("LOG_")
    }
