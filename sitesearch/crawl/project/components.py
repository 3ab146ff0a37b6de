"""A user's own components: finding them, noticing when they change, and naming one that raised."""

import ast
import inspect
import json
import logging
import sys
import traceback
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import resolve_name
from types import ModuleType
from typing import Any

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, default_settings
from scrapy.utils.misc import load_object

from sitesearch.crawl.exceptions import InvalidItem
from sitesearch.crawl.internals.project import DISPATCHING_MODULES
from sitesearch.extract.packing import digest
from sitesearch.model.errors import ConfigError
from sitesearch.model.site import ScrapyProject

logger = logging.getLogger(__name__)

MAX_MESSAGE = 300  # characters of an exception's message that are kept

_TABLES = ("DOWNLOADER_MIDDLEWARES", "SPIDER_MIDDLEWARES", "ITEM_PIPELINES")
_FRAMEWORK = ("sitesearch", "scrapy", "builtins", "abc", "typing")
_SPIDER = "sitesearch.crawl.spiders.base"
# The modules that only pass a request, a response or an item on to the next component.
_CALLERS = (
    *DISPATCHING_MODULES,
    "sitesearch.crawl.http.downloads",
    "sitesearch.crawl.internals.crawler",
    "sitesearch.crawl.internals.downloader",
    "sitesearch.crawl.pipelines.manager",
    "sitesearch.crawl.runner",
    "sitesearch.crawl.spidermiddlewares.",
    "sitesearch.crawl.spiders.callbacks",
)
# These differ between the ways of starting a run, and have no bearing on a page.
_NOT_OWN_SETTINGS = ("PROJECT", "SETTINGS_MODULE", "LOG_")


@dataclass(frozen=True)
class UserCode:
    """What a run must know of the user's components and spider."""

    digest: str = ""  # changes when they could treat a page otherwise; empty if there are none
    reads_responses: bool = False  # one of them is given responses, and so needs their bodies
    yields_output: bool = False  # one of them is a spider or a spider middleware


def inspect_user_code(spider: type, settings: BaseSettings, project: ScrapyProject) -> UserCode:
    """Raises ConfigError for a component that cannot be imported."""
    tables = {name: _enabled(settings, name) for name in _TABLES}
    _enabled(settings, "EXTENSIONS")
    sources = {"project": project.settings_module, "spider": project.spider}
    remembered = {SETTINGS_PRIORITIES[level] for level, source in sources.items() if source}
    for name in _TABLES:
        if tables[name] and settings.getpriority(name) not in remembered:
            logger.warning(
                "%s lasts for this run alone, and the next will undo its work. Put it in a "
                "settings module, which the site remembers.",
                name,
            )
    own_spider = user_classes(spider)
    components = [*own_spider, *(component for table in tables.values() for component in table)]
    if not components:
        return UserCode()
    # Their behaviour may also rest on the modules that they import, and on settings of their own.
    own_settings = {
        name: settings[name]
        for name in sorted(settings)
        if name not in vars(default_settings) and not name.startswith(_NOT_OWN_SETTINGS)
    }
    described = json.dumps(
        [[name_of(each) for each in components], sorted(project.arguments.items()), own_settings],
        default=_as_json,
        skipkeys=True,
    )
    code = _sources(each.__module__ for one in components for each in user_classes(one))
    yields_output = bool(own_spider or tables["SPIDER_MIDDLEWARES"])
    return UserCode(
        digest=digest(described.encode(), *code),
        reads_responses=yields_output
        or any(hasattr(each, "process_response") for each in tables["DOWNLOADER_MIDDLEWARES"]),
        yields_output=yields_output,
    )


def user_classes(cls: type) -> list[type]:
    """The class and its ancestors, without those of sitesearch, Scrapy and Python."""
    return [each for each in cls.__mro__ if each.__module__.partition(".")[0] not in _FRAMEWORK]


def name_of(cls: type) -> str:
    """The import path of a class, or of the user's class that it was derived from at run time."""
    named = next(iter(user_classes(cls)), cls)
    return f"{named.__module__}.{named.__qualname__}"


def raised_by(error: BaseException) -> str:
    """The import path of the component that raised an exception, read from its traceback.

    That is the first class or function that Scrapy or sitesearch handed control to.
    """
    for frame, _ in traceback.walk_tb(error.__traceback__):
        module, instance = frame.f_globals.get("__name__", ""), frame.f_locals.get("self")
        if module.startswith(_CALLERS) or (module == _SPIDER and frame.f_code.co_name != "parse"):
            continue
        if isinstance(error, InvalidItem) and module.startswith("sitesearch."):
            break
        if instance is None or module.startswith("sitesearch."):
            return f"{module}.{frame.f_code.co_qualname}"
        return name_of(type(instance))
    # An item is found to be invalid only after the component that spoiled it has returned.
    return "A component of yours" if isinstance(error, InvalidItem) else "sitesearch.crawl"


def describe_error(error: BaseException) -> str:
    """A sentence that names an exception, and the component that raised it."""
    detail = f"{type(error).__name__}: {str(error)[:MAX_MESSAGE]}".rstrip(".: ")
    return f"{raised_by(error)} raised {detail}."


def _enabled(settings: BaseSettings, table: str) -> list[type]:
    """The components that a table turns on, in their order, other than sitesearch's own."""
    loaded = {}
    for path, order in settings[table].items():
        try:
            loaded[load_object(path)] = order
        except (ImportError, NameError, ValueError, SyntaxError) as error:
            raise ConfigError(
                f"{table} names {path}, which cannot be imported: {error}. Mend that name, or put "
                "its folder on PYTHONPATH."
            ) from None
    enabled = (each for each, order in loaded.items() if order is not None)
    return sorted(enabled, key=loaded.__getitem__)


def _sources(modules: Iterable[str]) -> list[bytes]:
    """The source of these modules, and of the user's own modules that they import, by name."""
    found, waiting = dict[str, str](), list(modules)
    while waiting:
        if (name := waiting.pop()) not in found:
            found[name] = ""
            with suppress(KeyError, OSError, TypeError):  # it has no source
                found[name] = inspect.getsource(sys.modules[name])
                waiting += filter(_is_project_module, _imports(found[name], sys.modules[name]))
    return [found[name].encode() for name in sorted(found)]


def _imports(source: str, module: ModuleType) -> Iterator[str]:
    """Each name that the source imports, and that could be a module."""
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):
                base = resolve_name("." * node.level + (node.module or ""), module.__package__)
                yield from (base, *(f"{base}.{alias.name}" for alias in node.names))


def _is_project_module(name: str) -> bool:
    """Whether a module is imported, and is part of neither Python, a library nor sitesearch."""
    file = getattr(sys.modules.get(name), "__file__", None) or ""
    is_library = "-packages/" in file or name.partition(".")[0] in sys.stdlib_module_names
    return bool(file) and not is_library and name.partition(".")[0] != "sitesearch"


def _as_json(value: Any) -> Any:
    """A setting's value in a form that is the same in every process."""
    if isinstance(value, set | frozenset):
        return sorted(map(str, value))
    return dict(value) if isinstance(value, Mapping) else getattr(value, "pattern", "")
