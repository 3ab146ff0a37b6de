"""The Scrapy settings of the project. A user's settings module starts by importing these:

    from sitesearch.crawl.settings import *

The add-on adds sitesearch's own components to whatever that module puts in the tables below.
"""

from copy import deepcopy as _deepcopy
from typing import Any as _Any

BOT_NAME = "sitesearch"
ADDONS = {"sitesearch.crawl.addon.Addon": 100}
COMMANDS_MODULE = "sitesearch.crawl.commands"
SPIDER_MODULES = ["sitesearch.crawl.spiders"]

DOWNLOADER_MIDDLEWARES: dict[_Any, int | None] = {}
SPIDER_MIDDLEWARES: dict[_Any, int | None] = {}
ITEM_PIPELINES: dict[_Any, int | None] = {}
EXTENSIONS: dict[_Any, int | None] = {}

# Tells a settings module that imports this one from that of an unrelated Scrapy project.
SITESEARCH_SETTINGS = True

# A copy, because a user's module may change the lists and tables above in place.
defaults = _deepcopy({name: value for name, value in dict(globals()).items() if name.isupper()})
