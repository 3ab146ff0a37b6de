"""A site remembers the settings module and the spider that crawl it, and every run uses them.

Otherwise a scheduled crawl, a ping or a command in another folder would undo a user's filter.
"""

import logging
from types import ModuleType

from scrapy import Spider
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, Settings
from scrapy.utils.misc import load_object

from sitesearch.catalog.sites.sites import StoredSite
from sitesearch.crawl.addon import PROCESS_DEFAULTS
from sitesearch.crawl.project.components import name_of, user_classes
from sitesearch.crawl.project.settings_module import changes_crawl, import_settings, settings_from
from sitesearch.crawl.spiders.arguments import Arguments, declared_arguments
from sitesearch.model.errors import ConfigError
from sitesearch.model.site import ScrapyProject

logger = logging.getLogger(__name__)

# The process has acted on these already, so they stay when a site's own module is loaded.
_PROCESS_SETTINGS = ("LOG_", "ASYNCIO_", "TWISTED_")


class ProjectNeeded(ConfigError):
    """A run lacks what its site remembers. The runner starts it again with `project`."""

    def __init__(self, root: str, project: ScrapyProject) -> None:
        self.project = project
        names = " and ".join(filter(None, [project.settings_module, project.spider]))
        self.remedy = (
            f"{root} is crawled with {names}, so nothing was fetched. Run this in the folder of "
            "its scrapy.cfg, or put that folder on PYTHONPATH. To do without it from now on, run: "
            f"sitesearch crawl {root} -a reset_project=true"
        )
        super().__init__(f"{root} is crawled with {names}. Start the run with: scrapy crawl")


def check_project(
    site: StoredSite, spider: type, settings: BaseSettings, arguments: Arguments, *, full: bool
) -> ScrapyProject:
    """What the site is to remember of this run. Raises ProjectNeeded if the run lacks any."""
    stored = ScrapyProject() if arguments.reset_project else site.project
    name = settings.get("SETTINGS_MODULE") or ""
    module = name if name and changes_crawl(name) else ""
    own_spider = name_of(spider) if user_classes(spider) else ""
    given = {key: str(value) for key, value in arguments.attributes.items()}
    # A job or an update is started with whatever module its service or its shell happens to have.
    may_replace = bool(module) and full and not (arguments.job or arguments.keep_project)
    lacks_module = stored.settings_module not in ("", name) and not may_replace
    lacks_spider = bool(stored.spider) and not own_spider
    same_spider = own_spider in ("", stored.spider)
    remembered = stored.arguments if same_spider else {}
    lacks_arguments = remembered.keys() & declared_arguments(spider) - given.keys()
    if lacks_module or lacks_spider or lacks_arguments:
        needed = ScrapyProject(
            stored.settings_module if lacks_module else "",
            stored.spider if lacks_spider else "",
            remembered,
        )
        raise ProjectNeeded(site.scope.root, needed)
    for old, new in ((stored.settings_module, module), (stored.spider, own_spider)):
        if old and new and old != new:
            logger.warning("%s is now crawled with %s, and not with %s.", site.scope.root, new, old)
    return ScrapyProject(module, own_spider, given)


def load_project(
    needed: ProjectNeeded, spider: type[Spider], settings: Settings, arguments: dict[str, object]
) -> tuple[type[Spider], Settings, dict[str, object]]:
    """The spider, settings and arguments of a run, completed by what its site remembers."""
    project = needed.project
    if project.settings_module:
        settings = _with_module(settings, import_settings(project.settings_module, needed.remedy))
    if project.spider:
        try:
            subclass = load_object(project.spider)
        except Exception as error:  # a module may raise anything
            raise ConfigError(
                f"The spider {project.spider} cannot be loaded: {error}. {needed.remedy}"
            ) from None
        # A poll or a ping chooses its own pages, and parses them as the user's subclass does.
        bases = (subclass,) if issubclass(subclass, spider) else (spider, subclass)
        spider = type(spider.__name__, bases, {"__module__": spider.__module__})
    declared = declared_arguments(spider)
    remembered = {key: value for key, value in project.arguments.items() if key in declared}
    return spider, settings, remembered | arguments


def _with_module(current: Settings, module: ModuleType) -> Settings:
    """The settings of `module`, in the place of those of the module that the command began with."""
    settings = settings_from(module)
    settings.update(PROCESS_DEFAULTS, "addon")
    for name in current:
        priority = current.getpriority(name) or 0
        if priority >= SETTINGS_PRIORITIES["cmdline"] or name.startswith(_PROCESS_SETTINGS):
            settings.set(name, current[name], "cmdline")
    return settings
